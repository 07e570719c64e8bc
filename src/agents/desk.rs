//! Where agents hand in requests and report outcomes: the serial side of a tick.

use bevy::ecs::entity_disabling::Disabled;
use bevy::ecs::lifecycle::HookContext;
use bevy::ecs::query::QueryData;
use bevy::ecs::system::SystemParam;
use bevy::ecs::world::DeferredWorld;
use bevy::prelude::*;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::gridlock::Gridlocks;
use super::groups::{Group, Groups};
use super::journey::{Home, Pending, Purpose};
use super::order::Order;
use super::rank::Rank;
use super::snapshot::Progress;
use super::walker::Mode;
use super::{AgentError, AgentState, Journey, OrderEnded, Outcome, Rejected, Walker};
use crate::saved::Saved;
use crate::scheduler::PathScheduler;
use crate::search::Tiles;
use crate::{Settings, Stats};

/// The number of the running tick, its length, and the settings that it runs under.
#[derive(Resource, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Clock {
    pub tick: u64,
    pub seconds: f32,
    pub settings: Settings,
}

impl Clock {
    /// How many ticks make up a time.
    pub fn ticks(&self, seconds: f32) -> u64 {
        (seconds / self.seconds).ceil() as u64
    }
}

/// Agents that need attention in the next tick.
#[derive(Resource, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Backlog {
    pub walkers_numbered: u32,
    pub orders_numbered: u32,
    /// Their components have come or gone.
    pub to_admit: Vec<Saved>,
    /// Their destinations have to be read again.
    pub to_order: Vec<Saved>,
    /// They want routes.
    pub to_plan: Vec<Saved>,
    /// How far they had got in a save that another version wrote, by id.
    pub recalled: FxHashMap<u32, Progress>,
}

pub(super) fn number_walker(mut world: DeferredWorld, context: HookContext) {
    let Some(mut backlog) = world.get_resource_mut::<Backlog>() else { return };
    backlog.walkers_numbered = backlog.walkers_numbered.wrapping_add(1);
    let id = backlog.walkers_numbered;
    if let Some(mut walker) = world.get_mut::<Walker>(context.entity) {
        walker.id = id;
    }
}

pub(super) fn readmit(mut world: DeferredWorld, context: HookContext) {
    if let Some(mut backlog) = world.get_resource_mut::<Backlog>() {
        backlog.to_admit.push(Saved(context.entity));
    }
}

pub(super) fn reorder(mut world: DeferredWorld, context: HookContext) {
    if let Some(mut backlog) = world.get_resource_mut::<Backlog>() {
        backlog.to_order.push(Saved(context.entity));
    }
}

/// No system saw what happened to an agent while it was disabled.
pub(super) fn take_back(
    enabled: On<Remove, Disabled>,
    agents: Query<(), (With<Walker>, With<Disabled>)>,
    mut backlog: ResMut<Backlog>,
) {
    if agents.contains(enabled.entity) {
        backlog.to_admit.push(Saved(enabled.entity));
        backlog.to_order.push(Saved(enabled.entity));
    }
}

pub(super) fn withdraw(mut world: DeferredWorld, context: HookContext) {
    let ticket = world.get::<Journey>(context.entity).and_then(|journey| journey.pending.as_ref()?.ticket);
    if let (Some(ticket), Some(mut scheduler)) = (ticket, world.get_resource_mut::<PathScheduler>()) {
        scheduler.cancel(ticket);
    }
}

#[derive(SystemParam)]
pub(super) struct Desk<'w, 's> {
    pub clock: Res<'w, Clock>,
    pub scheduler: ResMut<'w, PathScheduler>,
    pub backlog: ResMut<'w, Backlog>,
    pub groups: ResMut<'w, Groups>,
    pub gridlocks: ResMut<'w, Gridlocks>,
    pub stats: ResMut<'w, Stats>,
    pub commands: Commands<'w, 's>,
}

impl Desk<'_, '_> {
    pub fn reject(&mut self, entity: Entity, error: AgentError) {
        warn!("entity {entity}: {error}");
        self.commands.trigger(Rejected { entity, error });
    }
}

#[derive(QueryData)]
#[query_data(mutable)]
pub(super) struct Traveller {
    pub entity: Entity,
    pub walker: &'static mut Walker,
    pub journey: &'static mut Journey,
    pub state: &'static mut AgentState,
}

/// Those of `entities` that are agents, once each and in the order of their ids. Neither a query
/// nor a list of changes has the same order on every machine.
pub(super) fn in_order(entities: impl IntoIterator<Item = Entity>, agents: &Query<Traveller>) -> Vec<Entity> {
    let numbered = entities.into_iter().filter_map(|entity| Some((agents.get(entity).ok()?.walker.id, entity)));
    let mut numbered: Vec<_> = numbered.collect();
    numbered.sort_unstable_by_key(|&(id, _)| id);
    numbered.dedup();
    numbered.into_iter().map(|(_, entity)| entity).collect()
}

impl TravellerItem<'_, '_> {
    /// Asks for a route at the next dispatch, in place of any that is being searched for.
    pub fn ask(&mut self, purpose: Purpose, desk: &mut Desk) {
        self.cancel_request(desk);
        self.journey.pending = Some(Box::new(Pending { ticket: None, since_tick: desk.clock.tick, purpose }));
        (self.journey.outdated, self.journey.drift, self.journey.route_age) = (false, 0.0, 0.0);
        desk.backlog.to_plan.push(Saved(self.entity));
    }

    pub fn cancel_request(&mut self, desk: &mut Desk) {
        if let Some(ticket) = self.journey.pending.take().and_then(|pending| pending.ticket) {
            desk.scheduler.cancel(ticket);
        }
    }

    /// Drops its route and its request. A crossing is finished first.
    pub fn halt(&mut self, desk: &mut Desk) {
        self.cancel_request(desk);
        let journey = &mut *self.journey;
        journey.drop_route();
        let cut_off = journey.order.as_ref().is_some_and(Order::is_cut_off);
        self.walker.tiles = if cut_off { Tiles::ALL } else { Tiles::default() };
        if self.walker.mode != Mode::Crossing {
            journey.timer = 0.0;
            self.walker.stand();
        }
    }

    /// Reports how the order ended, unless it has already ended.
    pub fn report(&mut self, outcome: Outcome, desk: &mut Desk) {
        if let Some(order) = self.journey.order.as_mut().filter(|order| order.is_open()) {
            order.outcome = Some(outcome);
            desk.commands.trigger(OrderEnded { entity: self.entity, outcome });
        }
    }

    /// Ends the order here.
    pub fn end(&mut self, outcome: Outcome, desk: &mut Desk) {
        let (position, radius) = (self.walker.position, self.walker.radius);
        let gathered = matches!(outcome, Outcome::Arrived | Outcome::Partial);
        let place = self.journey.route.waypoints.last().copied().filter(|_| gathered);
        let pack_radius = desk.groups.get(self.walker.group).map_or(0.0, Group::pack_radius);
        let leash = |place: Vec2| (position.distance(place) + Home::PLAY * radius + pack_radius / 8.0).max(pack_radius);
        self.journey.home = place.map(|place| Box::new(Home::new(place, leash(place))));
        if !gathered {
            self.walker.group = 0;
        }
        (self.walker.settled, self.journey.rank) = (true, Rank::IDLE);
        self.report(outcome, desk);
        self.halt(desk);
        self.show(match outcome {
            Outcome::Arrived => AgentState::Arrived,
            Outcome::Partial => AgentState::Partial,
            Outcome::Unreachable => AgentState::Unreachable,
            Outcome::Blocked => AgentState::Blocked,
            Outcome::Cancelled | Outcome::Invalid => AgentState::Idle,
        });
        if matches!(outcome, Outcome::Cancelled | Outcome::Invalid) {
            (self.journey.order, self.walker.chasing) = (None, false);
        }
    }

    /// Starts on the order from where it stands.
    pub fn set_out(&mut self, desk: &mut Desk) {
        self.halt(desk);
        let Some(order) = &mut self.journey.order else { return };
        order.outcome = None;
        (self.walker.group, self.walker.settled) = (order.group(), false);
        self.journey.rank = Rank::ordered(desk.clock.tick, self.walker.id);
        self.journey.home = None;
        self.show(AgentState::Planning);
        self.ask(Purpose::Route, desk);
    }

    /// Sets the public state, which says nothing of a walk home.
    pub fn show(&mut self, state: AgentState) {
        if !self.journey.homing && self.walker.mode != Mode::Off {
            self.state.set_if_neq(if self.walker.frozen && state.is_busy() { AgentState::Paused } else { state });
        }
    }
}
