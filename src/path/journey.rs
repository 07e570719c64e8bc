//! An agent's order with its route.

use bevy::ecs::lifecycle::HookContext;
use bevy::ecs::world::DeferredWorld;
use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::{Corridor, PathRequest, Purpose};
use crate::agent::{Transition, Walker};
use crate::grid::{Floor, LinkId};
use crate::orders::{Assignment, Order};
use crate::scheduler::{PathScheduler, Priority, Ticket};
use crate::search::{Goals, Outline, Route, Tiles};

/// How well a route still serves.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Wear {
    /// Seconds since it was asked for.
    pub age: f32,
    /// How far the goal has moved since.
    pub drift: f32,
    /// Whether to plan again at the next chance.
    pub is_outdated: bool,
}

/// An agent's route and how it is getting on, in cells. It comes with [`Agent`](crate::Agent), and
/// is read-only.
#[derive(Component, Clone, Debug, Default)]
#[component(on_remove = withdraw, clone_behavior = Ignore)]
pub struct Journey {
    pub(crate) assignment: Assignment,
    pub(crate) corridor: Corridor,
    pub(super) pending: Option<Box<PathRequest>>,
    pub(super) wear: Wear,
    /// Seconds left on a link, which fall below 0 while it waits for room; and the link.
    pub(super) crossing: (f32, u32),
}

pub(crate) type ExactJourney = (Assignment, Corridor, Option<Box<PathRequest>>, Wear, (f32, u32));

fn withdraw(mut world: DeferredWorld, context: HookContext) {
    let ticket = world.get::<Journey>(context.entity).and_then(|journey| journey.pending.as_ref()?.ticket);
    if let (Some(ticket), Some(mut scheduler)) = (ticket, world.get_resource_mut::<PathScheduler>()) {
        scheduler.cancel(ticket);
    }
}

impl Journey {
    /// The route that it is following; empty if it has none.
    pub fn route(&self) -> &Route {
        self.corridor.route()
    }

    /// The waypoints that it has yet to pass.
    #[inline]
    pub fn ahead(&self) -> &[Vec2] {
        self.corridor.ahead()
    }

    /// What its order asks the scheduler for.
    pub fn request(&self, walker: &Walker) -> Option<(Goals, Priority)> {
        self.assignment.order().map(|order| (order.goals(walker.radius()), order.priority))
    }

    /// The tick at which it asked for a route that has not yet come.
    #[inline]
    pub fn waiting_since(&self) -> Option<u64> {
        self.pending.as_ref().map(|pending| pending.since_tick)
    }

    /// Seconds for which it has got no nearer to its goal. They pass more slowly for a body that takes over a
    /// second to walk its own width.
    #[inline]
    pub fn stalled(&self) -> f32 {
        self.corridor.stalled()
    }

    /// Whether it is neither waiting for a better route nor about to ask for one.
    #[inline]
    pub(crate) fn is_final(&self) -> bool {
        self.pending.is_none() && !self.wear.is_outdated
    }

    /// Whether it is to plan again, and has yet to ask.
    pub(crate) fn is_outdated(&self) -> bool {
        self.pending.is_none() && self.wear.is_outdated
    }

    #[inline]
    pub(crate) fn route_age(&self) -> f32 {
        self.wear.age
    }

    #[inline]
    pub(crate) fn age(&mut self, seconds: f32) {
        self.wear.age += seconds;
    }

    /// Has it plan again at its next chance.
    pub(crate) fn outdate(&mut self) {
        self.wear.is_outdated = true;
    }

    pub(crate) fn restart_age(&mut self) {
        self.wear.age = 0.0;
    }

    pub(crate) fn seconds_on_link(&self) -> f32 {
        self.crossing.0
    }

    /// The link that it is on, or was last.
    pub(crate) fn link(&self) -> LinkId {
        LinkId(self.crossing.1)
    }

    pub(crate) fn resume_crossing(&mut self, seconds: f32, link: LinkId) {
        self.crossing = (seconds, link.0);
    }

    pub(crate) fn set_seconds_on_link(&mut self, seconds: f32) {
        self.crossing.0 = seconds;
    }

    /// Makes a request, in place of any that is being searched for.
    pub(crate) fn ask(&mut self, purpose: Purpose, tick: u64, scheduler: &mut PathScheduler) {
        self.cancel_request(scheduler);
        (self.pending, self.wear) =
            (Some(Box::new(PathRequest { ticket: None, since_tick: tick, purpose })), default());
    }

    pub(crate) fn await_answer(&mut self, ticket: Ticket) {
        self.pending.iter_mut().for_each(|pending| pending.ticket = Some(ticket));
    }

    pub(crate) fn cancel_request(&mut self, scheduler: &mut PathScheduler) {
        if let Some(ticket) = self.pending.take().and_then(|pending| pending.ticket) {
            scheduler.cancel(ticket);
        }
    }

    pub(crate) fn drop_route(&mut self, scheduler: &mut PathScheduler) {
        self.cancel_request(scheduler);
        let is_cut_off = self.assignment.order().is_some_and(Order::is_cut_off);
        self.corridor.clear(if is_cut_off { Tiles::ALL } else { Tiles::default() });
        self.wear.is_outdated = false;
    }

    pub(crate) fn install(&mut self, route: Route, walker: &mut Walker, floor: &Floor) {
        let outline = Outline::of(&route);
        self.install_outlined(route, outline, walker, floor);
    }

    pub(super) fn install_outlined(&mut self, route: Route, mut outline: Outline, walker: &mut Walker, floor: &Floor) {
        if !walker.life().is_ordered() {
            // On its way home, it must still hear of a way opening to its goal.
            outline.tiles = Tiles::ALL;
        }
        self.corridor.start(route, outline, walker.footing(), floor);
        walker.apply(Transition::GotRoute);
    }

    pub(crate) fn to_exact(&self) -> ExactJourney {
        let Self { assignment, corridor, pending, wear, crossing } = self.clone();
        (assignment, corridor, pending, wear, crossing)
    }

    pub(crate) fn from_exact((assignment, corridor, pending, wear, crossing): ExactJourney) -> Self {
        Self { assignment, corridor, pending, wear, crossing }
    }
}
