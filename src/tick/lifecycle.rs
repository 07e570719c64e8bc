//! Starts and ends walks, and keeps every part of an agent in step with its life.

use bevy::ecs::query::{QueryData, QueryFilter};
use bevy::ecs::system::SystemParam;
use bevy::prelude::*;

use crate::agent::{AgentError, Outcome, Phase, Rejected, Transition, Walker};
use crate::crowd::{CrowdState, Groups};
use crate::entity_bits::EntityBits;
use crate::orders::Inbox;
use crate::path::{self, Journey, Purpose, Requests};
use crate::scheduler::PathScheduler;
use crate::search::{Planner, RouteStatus};
use crate::world::Clock;

#[derive(QueryData)]
#[query_data(mutable)]
pub(super) struct AgentParts {
    pub entity: Entity,
    pub walker: &'static mut Walker,
    pub journey: &'static mut Journey,
    pub crowd: &'static mut CrowdState,
}

pub(super) type AgentMut<'w, 's> = AgentPartsItem<'w, 's>;

/// Those of `entities` that are agents, once each and in the order of their ids. Neither a query
/// nor a list of changes has the same order on every machine.
pub(super) fn in_order<F: QueryFilter>(
    entities: impl IntoIterator<Item = Entity>,
    agents: &Query<AgentParts, F>,
) -> Vec<Entity> {
    let numbered = entities.into_iter().filter_map(|entity| Some((agents.get(entity).ok()?.walker.id(), entity)));
    let mut numbered: Vec<_> = numbered.collect();
    numbered.sort_unstable_by_key(|&(id, _)| id);
    numbered.dedup();
    numbered.into_iter().map(|(_, entity)| entity).collect()
}

#[derive(SystemParam)]
pub(super) struct Lifecycle<'w, 's> {
    pub clock: Res<'w, Clock>,
    pub scheduler: ResMut<'w, PathScheduler>,
    pub requests: ResMut<'w, Requests>,
    pub inbox: ResMut<'w, Inbox>,
    pub groups: ResMut<'w, Groups>,
    pub commands: Commands<'w, 's>,
}

impl Lifecycle<'_, '_> {
    /// Asks for a route at the next dispatch.
    pub fn ask(&mut self, agent: &mut AgentMut, purpose: Purpose) {
        agent.journey.ask(purpose, self.clock.tick, &mut self.scheduler);
        self.requests.0.push(EntityBits(agent.entity));
    }

    /// Drops its route and its request. A crossing is finished first.
    pub fn halt(&mut self, agent: &mut AgentMut) {
        agent.journey.drop_route(&mut self.scheduler);
        agent.crowd.on_route_lost();
        agent.walker.lose_route();
    }

    /// Starts on the order from where it stands.
    pub fn set_out(&mut self, agent: &mut AgentMut) {
        self.halt(agent);
        let Some(group) = agent.journey.assignment.revive().map(|order| order.group(&agent.walker, &default())) else {
            return;
        };
        agent.walker.apply(Transition::Ordered);
        agent.walker.join_group(group);
        agent.crowd.on_order(self.clock.tick);
        self.ask(agent, Purpose::Route);
    }

    /// Goes on to a goal that has moved a little from `old`.
    pub fn follow_goal(&mut self, agent: &mut AgentMut, old: Vec2, planner: &Planner) {
        path::drag_goal(old, &mut agent.walker, &mut agent.journey, planner, &mut self.scheduler);
        self.regroup(agent);
    }

    /// Has it gather with those whose routes end where its own does.
    pub fn regroup(&mut self, agent: &mut AgentMut) {
        let Some(order) = agent.journey.assignment.live() else { return };
        let (before, group) = (agent.walker.body().group, order.group(&agent.walker, agent.journey.route()));
        if group != before && group != 0 && order.target().is_none() && self.groups.get(before).is_some() {
            self.groups.watch(group);
        }
        agent.walker.join_group(group);
    }

    /// Does what is due at the end of a route.
    pub fn finish_route(&mut self, agent: &mut AgentMut) {
        let is_found = agent.journey.route().status == RouteStatus::Found;
        match agent.journey.assignment.live() {
            None => self.give_up_walk(agent),
            Some(order) if is_found || order.passing => self.arrive(agent),
            Some(_) => self.end(agent, Outcome::Partial),
        }
    }

    /// Passes a stop, or ends the order at its last.
    pub fn arrive(&mut self, agent: &mut AgentMut) {
        if agent.journey.assignment.pass_stop() {
            self.inbox.reread(agent.entity)
        } else {
            self.end(agent, Outcome::Arrived)
        }
    }

    /// Ends the order here.
    pub fn end(&mut self, agent: &mut AgentMut, outcome: Outcome) {
        let has_gathered = matches!(outcome, Outcome::Arrived | Outcome::Partial);
        let place = agent.journey.route().waypoints.last().copied().filter(|_| has_gathered);
        agent.crowd.on_order_ended(&agent.walker, place, &self.groups);
        if !has_gathered {
            agent.walker.join_group(0);
        }
        self.report(agent, outcome);
        agent.walker.apply(Transition::OrderEnded(outcome));
        self.halt(agent);
        if matches!(outcome, Outcome::Cancelled | Outcome::Invalid) {
            agent.journey.assignment.clear();
            agent.walker.set_chasing(false);
        }
    }

    /// Tells the game how the order ended, unless it has been told.
    pub fn report(&mut self, agent: &mut AgentMut, outcome: Outcome) {
        if let Some(news) = agent.journey.assignment.end(agent.entity, outcome) {
            self.commands.trigger(news);
        }
    }

    pub fn go_home(&mut self, agent: &mut AgentMut) {
        if agent.crowd.rest.home().is_some() && agent.journey.ahead().is_empty() {
            self.ask(agent, Purpose::Route);
        }
    }

    /// Ends a walk that no order asked for.
    pub fn give_up_walk(&mut self, agent: &mut AgentMut) {
        self.halt(agent);
    }

    pub fn after_teleport(&mut self, agent: &mut AgentMut) {
        agent.crowd.rest.forget_home();
        if agent.journey.assignment.order().is_some_and(|order| order.outcome != Some(Outcome::Arrived)) {
            return self.set_out(agent);
        }
        agent.journey.assignment.let_go();
        agent.walker.join_group(0);
        self.give_up_walk(agent);
    }

    /// It has missed any edit of the map, and any answer, that came while it was disabled.
    pub fn catch_up(&mut self, agent: &mut AgentMut, planner: &Planner) {
        agent.walker.apply(Transition::Disturbed);
        if agent.journey.assignment.has_found_a_way(&agent.walker, planner) {
            self.set_out(agent);
        } else if agent.walker.life().is_ordered() || agent.journey.waiting_since().is_some() {
            self.ask(agent, Purpose::Route);
        }
    }

    pub fn enter_grid(&mut self, agent: &mut AgentMut) {
        agent.walker.apply(Transition::Admitted);
        agent.walker.begin_update(self.clock.tick);
        agent.walker.update_soon();
        agent.crowd.on_order_ended(&agent.walker, None, &self.groups);
        self.inbox.reread(agent.entity);
    }

    /// Its order is taken up again if it comes back.
    pub fn leave_grid(&mut self, agent: &mut AgentMut) {
        agent.walker.apply(Transition::LostGrid);
        agent.walker.join_group(0);
        self.halt(agent);
        agent.journey.assignment.suspend();
    }

    pub fn refuse(&mut self, agent: &mut AgentMut, error: AgentError) {
        self.leave_grid(agent);
        if agent.walker.life().phase() != Phase::Invalid {
            agent.walker.apply(Transition::Refused);
            Rejected::report(agent.entity, error, &mut self.commands);
        }
    }
}
