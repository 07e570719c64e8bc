//! An agent's present order, and how it comes to have another.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::order::{SLACK, Special};
use super::{Destination, Goal, NUDGE, Order, Targets};
use crate::agent::{AgentError, Outcome, Walker};
use crate::entity_bits::EntityBits;
use crate::search::Planner;
use crate::world::NavGrid;

/// Triggered on an agent exactly once for each order that it has taken up, unless it is despawned
/// first.
///
/// A [`Destination`] stays on its agent. After `Partial`, `Unreachable` or
/// `Blocked` it is taken up again, as a new order, when a way opens; so is a chase when the target
/// moves off. Remove the component to give up.
#[derive(EntityEvent, Clone, Copy, Debug)]
#[non_exhaustive]
pub struct OrderEnded {
    /// The agent.
    pub entity: Entity,
    /// How it ended.
    pub outcome: Outcome,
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
    /// Its target is gone. It may be the very order that is under way.
    Void { is_same: bool },
    /// The order takes the place of the present one, or `goes_on` from it as its next stop.
    New { order: Order, goes_on: bool },
}

/// What a look at a target comes to.
pub(crate) enum Chase {
    Unchanged,
    /// It is gone, and another stop follows or none does.
    PassOn,
    GiveUp,
    /// The order had ended, and the target has moved off.
    SetOut,
    /// The goal has moved from here.
    Moved(Vec2),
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
            Goal::Target(target) if !targets.contains(target.0) => true,
            _ => self.outcome() == Some(Outcome::Arrived) && is_under_way(stop),
        };
        let done = (stops.len() > 1 && is_done(&stops[0])).then(|| stops.remove(0));
        let goes_on = known || done.as_ref().is_some_and(is_under_way);
        let stop = stops.first().ok_or(AgentError::NoGoal)?;
        let is_same = is_under_way(stop);
        let Some(mut order) = Order::new(stop, destination.terms, walker, grid, targets)? else {
            return Ok(Reading::Void { is_same: goes_on || is_same });
        };
        order.passing = stops.len() > 1;
        match &mut self.order {
            Some(old) if old.outcome.is_none() && !old.suspended && is_same && old.has_terms_of(&order) => {
                old.passing = order.passing;
                Ok(Reading::Unchanged)
            }
            _ => Ok(Reading::New { order, goes_on }),
        }
    }

    /// Returns the last order's goal, if the new one is merely that moved a little.
    pub fn replace(&mut self, order: Order) -> Option<Vec2> {
        let (goal, is_one_point) = (order.goal, order.points().len() == 1);
        let old = self.order.replace(order).filter(|old| is_one_point && old.points().len() == 1 && !old.suspended)?;
        (old.goal.distance(goal) <= NUDGE).then_some(old.goal)
    }

    /// Makes the order live again.
    pub fn revive(&mut self) -> Option<&Order> {
        let order = self.order.as_mut()?;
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

    /// Ends the order, and says whether the game has yet to hear of that.
    pub fn end(&mut self, outcome: Outcome) -> bool {
        self.order.as_mut().filter(|order| order.is_open()).map(|order| order.outcome = Some(outcome)).is_some()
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

    /// Looks where its target has got to. One that has arrived is content within `leash` of it.
    pub fn chase(&mut self, walker: &Walker, leash: f32, grid: &NavGrid, targets: &Targets) -> Chase {
        let (position, radius) = (walker.position(), walker.radius());
        let Some(order) = &mut self.order else { return Chase::Unchanged };
        let Some(goal) = order.sighting(grid, targets) else {
            return if order.passing && order.is_open() { Chase::PassOn } else { Chase::GiveUp };
        };
        let (old, planner) = (order.goal, grid.planner(walker.body().planner.class));
        // One that stopped behind others of its pack is as near as it can get.
        let reach = SLACK * radius + if leash > order.range + SLACK * radius { leash } else { order.range };
        let chase = match order.outcome {
            _ if order.suspended || old == goal => return Chase::Unchanged,
            None => Chase::Moved(old),
            Some(Outcome::Arrived) if position.distance(goal) <= reach => return Chase::Unchanged,
            Some(Outcome::Arrived) => Chase::SetOut,
            Some(_) if old.distance(goal) > NUDGE || planner.is_reachable(position, goal, radius) => Chase::SetOut,
            Some(_) => return Chase::Unchanged,
        };
        order.goal = goal;
        chase
    }

    pub fn map_target(&mut self, map: impl Fn(Entity) -> Entity) {
        if let Some(Special::Target(target, _)) = self.order.as_mut().and_then(|order| order.special.as_deref_mut()) {
            target.0 = map(target.0);
        }
    }
}
