//! An agent's present order, and how it comes to have another.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::{Destination, Goal, Order, Targets, nudge};
use crate::agent::{AgentError, Outcome, Walker};
use crate::entity_bits::EntityBits;
use crate::search::Planner;
use crate::world::{Clock, NavGrid};

/// Triggered on an agent exactly once for each order that it has taken up, unless it is despawned
/// first.
///
/// A [`Destination`] stays on its agent. After `Partial`, `Unreachable` or `Blocked` it is taken up again, as a new
/// order, when a way opens; so is a chase or a flight that is more than three cells out of range. Remove the component
/// to give up.
#[derive(EntityEvent, Clone, Copy, Debug)]
#[non_exhaustive]
pub struct OrderEnded {
    /// The agent.
    pub entity: Entity,
    /// How it ended.
    pub outcome: Outcome,
    /// What the order was [tagged](Destination::tagged) with, or else 0.
    pub tag: u32,
    /// The entity that it was making for, or the first of those that it fled from. That may be gone.
    pub target: Option<Entity>,
}

impl OrderEnded {
    pub(crate) fn of(entity: Entity, outcome: Outcome, destination: &Destination) -> Self {
        Self { entity, outcome, tag: destination.terms.tag, target: destination.targets().next() }
    }
}

/// Numbers destinations, and lists the agents whose destinations have to be read again.
#[derive(Resource, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Inbox {
    last_serial: u32,
    pub to_read: Vec<EntityBits>,
}

impl Inbox {
    pub fn reread(&mut self, entity: Entity) {
        self.to_read.push(EntityBits(entity));
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Assignment {
    order: Option<Order>,
    /// The serial number of the destination that it has taken up.
    serial: u32,
}

/// What a destination comes to.
pub(crate) enum Reading {
    /// The agent goes on as it was.
    Unchanged,
    /// The same, since it has arrived where the destination leads.
    Fulfilled,
    /// Its target is gone. It may be the very order that is under way.
    Void { is_same: bool },
    /// The order takes the place of the present one, or `goes_on` from it as its next stop.
    New { order: Order, goes_on: bool },
}

/// What a look at a goal may call for.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Chase {
    /// Its target is gone, and another stop follows or none does.
    PassOn,
    GiveUp,
    /// The order had ended, and the agent is out of range or the target has moved off.
    SetOut,
}

impl Assignment {
    #[inline]
    pub fn order(&self) -> Option<&Order> {
        self.order.as_ref()
    }

    /// The order, unless it has ended.
    #[inline]
    pub fn live(&self) -> Option<&Order> {
        self.order().filter(|order| order.outcome.is_none())
    }

    #[inline]
    pub fn outcome(&self) -> Option<Outcome> {
        self.order()?.outcome
    }

    pub fn has_taken_up(&self, destination: &Destination) -> bool {
        destination.serial != 0 && destination.serial == self.serial
    }

    /// Counts a destination as dealt with; with none, any that comes is new.
    pub fn take_up(&mut self, destination: Option<&Destination>) {
        self.serial = destination.map_or(0, |destination| destination.serial);
    }

    /// Takes a destination up, and drops from it the stop that has been passed.
    pub fn read(
        &mut self,
        destination: &mut Destination,
        walker: &Walker,
        grid: &NavGrid,
        targets: &Targets,
        inbox: &mut Inbox,
        clock: &Clock,
    ) -> Result<Reading, AgentError> {
        let known = self.has_taken_up(destination);
        if !known {
            inbox.last_serial = inbox.last_serial % (Destination::RECALLED - 1) + 1;
            (destination.serial, self.serial) = (inbox.last_serial, inbox.last_serial);
        } else if self.order().is_none_or(|order| !order.suspended) {
            return Ok(Reading::Unchanged);
        }
        let stops = &mut destination.stops;
        let is_under_way = |stop: &Goal| self.order().is_some_and(|order| order.leads_to(stop, grid));
        let is_done = |stop: &Goal| match stop {
            Goal::Target(_) | Goal::Targets(_) if !stop.targets().iter().any(|it| targets.contains(it.0)) => true,
            _ => self.outcome() == Some(Outcome::Arrived) && is_under_way(stop),
        };
        let done = (stops.len() > 1 && is_done(&stops[0])).then(|| stops.remove(0));
        let goes_on = known || done.as_ref().is_some_and(is_under_way);
        let stop = stops.first().ok_or(AgentError::NoGoal)?;
        let is_same = is_under_way(stop);
        let Some(mut order) = Order::new(stop, destination.terms, walker, grid, targets, clock)? else {
            return Ok(Reading::Void { is_same: goes_on || is_same });
        };
        order.passing = stops.len() > 1;
        let is_there = || order.is_in_range(walker.position(), grid.planner(walker.body().planner.class).floor());
        match self.order.as_mut().filter(|old| !old.suspended && is_same && old.has_terms_of(&order)) {
            Some(old) if old.outcome.is_none() => {
                old.passing = order.passing;
                old.special.iter_mut().for_each(|special| special.is_quiet = false);
                Ok(Reading::Unchanged)
            }
            Some(old) if old.outcome == Some(Outcome::Arrived) && !order.passing && is_there() => {
                Ok(Reading::Fulfilled)
            }
            _ => Ok(Reading::New { order, goes_on }),
        }
    }

    /// Returns the last order's goal, if the new one is merely that moved a little.
    pub fn replace(&mut self, order: Order, grid: &NavGrid) -> Option<Vec2> {
        let is_simple = |order: &Order| order.points().len() == 1 && !order.is_flight();
        let old = self.order().filter(|old| is_simple(old) && is_simple(&order) && !old.suspended);
        let old = old.map(|old| old.goal).filter(|old| old.distance(order.goal) <= nudge(grid.grain()));
        self.order = Some(order);
        old
    }

    /// Makes the order live again.
    pub fn revive(&mut self) -> Option<&Order> {
        let order = self.order.as_mut()?;
        if let Some(special) = order.special.as_deref_mut() {
            special.is_quiet |= order.outcome == Some(Outcome::Arrived) && !order.passing;
            special.posts.clear();
            special.pursuit.iter_mut().for_each(|pursuit| pursuit.anchor = order.goal);
        }
        (order.outcome, order.way_round) = (None, None);
        Some(order)
    }

    /// Whether its order ended for want of a way, and there now is one.
    pub fn has_found_a_way(&self, walker: &Walker, planner: &Planner) -> bool {
        self.order().is_some_and(|order| order.is_cut_off() && order.is_reachable(walker, planner))
    }

    pub fn review_places(&mut self, walker: &Walker, grid: &NavGrid) -> bool {
        self.order.as_mut().is_some_and(|order| order.outcome.is_none() && order.review_places(walker, grid))
    }

    pub fn set_way_round(&mut self, class: Option<u16>) {
        self.order.iter_mut().for_each(|order| order.way_round = class);
    }

    /// Has its routes lead to one of these places in range, rather than to any.
    pub fn set_posts(&mut self, posts: Vec<Vec2>) {
        if let Some(special) = self.order.as_mut().and_then(|order| order.special.as_deref_mut()) {
            special.posts = posts;
        }
    }

    /// How far its target has moved since this last told, if that is more than `least`.
    #[inline]
    pub fn take_shift(&mut self, least: f32) -> Option<Vec2> {
        let order = self.order.as_mut()?;
        let special = order.special.as_deref_mut()?;
        let pursuit = special.pursuit.as_mut().filter(|pursuit| pursuit.anchor.distance(order.goal) > least)?;
        special.posts.clear();
        Some(order.goal - std::mem::replace(&mut pursuit.anchor, order.goal))
    }

    /// Ends the order, and returns what the game has yet to hear of that.
    pub fn end(&mut self, entity: Entity, outcome: Outcome) -> Option<OrderEnded> {
        let order = self.order.as_mut().filter(|order| order.is_open() || order.outcome.is_none())?;
        let is_news = order.is_open() || outcome != Outcome::Arrived;
        order.outcome = Some(outcome);
        if let Some(special) = order.special.as_deref_mut() {
            special.is_quiet = false;
            special.pursuit.iter_mut().for_each(|pursuit| pursuit.anchor = order.goal);
        }
        is_news.then_some(OrderEnded { entity, outcome, tag: order.tag, target: order.target() })
    }

    /// Lets an agent that has arrived at a point stay wherever it is put.
    pub fn let_go(&mut self) {
        if let Some(special) = self.order.as_mut().and_then(|order| order.special.as_deref_mut()) {
            special.reach.take_if(|_| special.pursuit.is_none());
        }
    }

    pub fn clear(&mut self) {
        self.order = None;
    }

    /// Counts the stop as passed if another follows, and says whether one does.
    pub fn pass_stop(&mut self) -> bool {
        let order = self.order.as_mut().filter(|order| order.passing);
        order.map(|order| (order.outcome, order.suspended) = (Some(Outcome::Arrived), true)).is_some()
    }

    /// Has the destination read again when the agent is back on a grid, unless it has arrived.
    pub fn suspend(&mut self) {
        if let Some(order) = self.order.as_mut().filter(|order| order.outcome != Some(Outcome::Arrived)) {
            order.suspended = true;
        }
    }

    /// Looks where its goal has got to. One that has gathered there is content within `leash` of it.
    #[inline]
    pub fn chase(
        &mut self,
        walker: &Walker,
        leash: impl FnOnce() -> f32,
        grid: &NavGrid,
        targets: &Targets,
        clock: &Clock,
    ) -> Option<Chase> {
        let order = self.order.as_mut().filter(|order| order.reach().is_some())?;
        let last_seen = order.goal;
        if !order.look(walker, grid, targets, clock) {
            return Some(if order.passing && order.is_open() { Chase::PassOn } else { Chase::GiveUp });
        }
        let (position, planner) = (walker.position(), grid.planner(walker.body().planner.class));
        let (has_moved, anchor) = (order.goal != last_seen, order.pursuit().map_or(order.goal, |it| it.anchor));
        let sets_out = match order.outcome.filter(|_| !order.suspended)? {
            Outcome::Arrived if order.is_in_range(position, planner.floor()) => false,
            Outcome::Arrived if order.reach_to_enter().is_some() => true,
            Outcome::Arrived => has_moved && position.distance(order.goal) > leash() + walker.radius(),
            _ => {
                has_moved && (anchor.distance(order.goal) > nudge(grid.grain()) || order.is_reachable(walker, planner))
            }
        };
        sets_out.then_some(Chase::SetOut)
    }

    pub fn map_targets(&mut self, map: impl Fn(Entity) -> Entity) {
        let pursuit = self.order.as_mut().and_then(|order| order.special.as_deref_mut()?.pursuit.as_mut());
        pursuit.into_iter().flat_map(|it| &mut it.targets).for_each(|target| target.0 = map(target.0));
    }
}
