//! What the mechanisms remember of one agent.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::Groups;
use super::escape::Escape;
use super::pibt::Turn;
use super::resting::Rest;
use super::surround::Approach;
use super::traffic::Reviews;
use crate::agent::{Walker, dice};
use crate::grid::Floor;

/// How readily walkers give way, against 1 for one that is getting on well.
const GOING_HOME: f32 = 3.0;

#[derive(Component, Clone, Default, Serialize, Deserialize)]
#[component(clone_behavior = Ignore)]
pub(crate) struct CrowdState {
    pub rest: Rest,
    pub escape: Escape,
    pub turn: Turn,
    pub reviews: Reviews,
    pub approach: Approach,
}

impl CrowdState {
    pub fn on_order(&mut self, tick: u64) {
        self.turn.restart(tick);
        self.rest.forget_home();
        self.approach = default();
    }

    /// Its walk is over, and it belongs at `place` if it has one.
    pub fn on_order_ended(&mut self, walker: &Walker, place: Option<Vec2>, groups: &Groups) {
        self.rest.settle(walker, place, groups);
    }

    pub fn on_sheet_changed(&mut self, by: Vec2, floor: &Floor) {
        self.turn.shift(by);
        self.rest.shift(by, floor);
    }

    pub fn on_route_lost(&mut self) {
        self.rest.disturb();
        self.reviews = default();
    }

    /// That of a walker who has been `stalled` for some seconds. Impatience makes it firmer, and by a
    /// different amount for each, which breaks ties.
    #[inline]
    pub fn inverse_mass(&self, walker: &Walker, stalled: f32) -> f32 {
        let is_ordered = walker.life().is_ordered();
        let temper = if is_ordered { 1.5 + 3.0 * dice(walker.id(), 0) } else { 0.0 };
        let role = if is_ordered { 1.0 } else { GOING_HOME };
        walker.body().inverse_mass * role / (1.0 + temper * stalled.min(2.0))
    }
}
