//! A body as the solver sees it, and what it may be told.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use crate::avoidance::{Role, withstands};
use crate::crowd::way::{self, Step, Way};
use crate::grid::{Area, Floor, cell_of};

/// What a body is to do until the next round.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) enum Move {
    /// Steer for itself.
    #[default]
    Go,
    /// The same, at this share of its pace, so as to reach a narrow place in its turn.
    Merge(f32),
    /// The same, though it will have to wait further on.
    Approach,
    /// Make for the middle of the next spot, which is kept clear for it.
    Step(Vec2),
    Wait(Vec2),
    Yield {
        aim: Vec2,
        to: u32,
    },
}

pub(super) struct Mover<'a> {
    pub id: u32,
    pub floor: &'a Floor,
    pub position: Vec2,
    /// That of its sheet.
    pub shift: Vec2,
    pub radius: f32,
    pub speed: f32,
    /// The share of that at which it is going.
    pub momentum: f32,
    pub aim: Vec2,
    pub way: Way,
    pub goal: Option<IVec2>,
    /// 0 is none.
    pub group: u32,
    pub role: Role,
    pub is_frozen: bool,
    pub is_stuck: bool,
    pub is_ordered: bool,
    /// The tick at which it set out, and the seconds for which it has now been refused.
    pub since: u32,
    pub waited: f32,
}

impl Mover<'_> {
    #[inline]
    pub fn spot(&self) -> IVec2 {
        self.way[0].spot
    }

    /// The squares that it covers on a spot, which are the same for all on every sheet.
    #[inline]
    pub fn area(&self, spot: IVec2) -> Area {
        let (grain, span) = (self.floor.grain(), self.floor.span());
        let middle = self.floor.home(spot + span / 2);
        let min = (middle - span / 2 + (grain.min(span) - 1) / 2) >> grain.ilog2();
        Area { min, max: min + (span >> grain.ilog2()).max(1) }
    }

    /// The squares under the middle of its body.
    pub fn core(&self) -> Area {
        let (own, unit) = (cell_of(self.position), self.floor.grain() as f32);
        let middle = self.position + (self.floor.home(own) - own).as_vec2();
        Area::spanning((middle - self.radius * 0.6) / unit, (middle + self.radius * 0.6) / unit)
    }

    /// The time that it takes for some steps.
    #[inline]
    pub fn seconds(&self, steps: f32) -> f32 {
        steps * way::stride(self.floor) as f32 / self.speed
    }

    /// Where another is, on its own sheet.
    #[inline]
    pub fn view_of(&self, other: &Self) -> Vec2 {
        other.position + (self.shift - other.shift)
    }

    /// Whether it will neither wait nor make way for another.
    #[inline]
    pub fn withstands(&self, other: &Self) -> bool {
        withstands((self.id, self.role), (other.id, other.role))
    }

    /// Whether another on the same spot would be in the way of a step.
    #[inline]
    pub fn runs_into(&self, other: &Self, step: IVec2) -> bool {
        (self.view_of(other) - self.position).dot(step.as_vec2()) > 1.5 * self.radius
    }

    pub fn nearest_step(&self, way: &[Step], place: Vec2) -> usize {
        let distance = |&index: &usize| self.floor.centre(way[index].spot).distance_squared(place).to_bits();
        (0..way.len()).min_by_key(distance).unwrap_or(0)
    }

    /// The first step of its way that is narrow.
    #[inline]
    pub fn entry(&self) -> Option<usize> {
        self.way.iter().position(|step| step.is_narrow)
    }

    /// Whether it is in a narrow place, or too near to stop.
    #[inline]
    pub fn is_inside(&self) -> bool {
        self.way[0].is_narrow || self.waited == 0.0 && self.way.get(1).is_some_and(|step| step.is_narrow)
    }
}
