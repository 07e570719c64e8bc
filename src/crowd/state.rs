//! What the mechanisms remember of one agent.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::Groups;
use super::gridlock::Membership;
use super::lanes::Precedence;
use super::resting::Rest;
use super::right_of_way::RightOfWay;
use super::traffic::Reviews;
use crate::agent::{Walker, dice};

/// How readily walkers give way, against 1 for one that is getting on well.
const WAITING: f32 = 10.0;
const GOING_HOME: f32 = 3.0;
const LEAVING_A_PASSAGE: f32 = 1.0 / 4.0;
/// It has to get out of a corner past the very one that it is making room for.
const RETREATING: f32 = 1.0 / 32.0;

#[derive(Component, Clone, Default, Serialize, Deserialize)]
pub(crate) struct CrowdState {
    pub right_of_way: RightOfWay,
    pub rest: Rest,
    pub precedence: Precedence,
    pub gridlock: Membership,
    pub reviews: Reviews,
}

impl CrowdState {
    pub fn on_order(&mut self, walker: &Walker, tick: u64) {
        self.right_of_way.on_order(walker.id(), tick);
        self.rest.forget_home();
    }

    /// Its walk is over, and it belongs at `place` if it has one.
    pub fn on_order_ended(&mut self, walker: &Walker, place: Option<Vec2>, groups: &Groups) {
        self.right_of_way.on_idle();
        self.rest.settle(walker, place, groups);
    }

    pub fn on_route_lost(&mut self) {
        self.right_of_way.on_route_lost();
        self.rest.disturb();
        self.reviews = default();
    }

    /// That of a walker who has been `stalled` for some seconds. Impatience makes it firmer, and by a
    /// different amount for each, which breaks ties.
    #[inline]
    pub fn inverse_mass(&self, walker: &Walker, stalled: f32) -> f32 {
        let is_ordered = walker.life().is_ordered();
        let temper = if is_ordered { 1.5 + 3.0 * dice(walker.id(), 0) } else { 0.0 };
        let role = match () {
            () if self.right_of_way.is_waiting() => WAITING,
            () if self.right_of_way.is_retreating() => RETREATING,
            () if !is_ordered => GOING_HOME,
            () if self.precedence.holds() => LEAVING_A_PASSAGE,
            () => 1.0,
        };
        walker.body().inverse_mass * role / (1.0 + temper * stalled.min(2.0))
    }
}
