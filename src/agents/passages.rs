//! Looks along a route for places with walls on both sides.

use bevy::prelude::*;

use super::Journey;
use crate::grid::{Floor, cell_of};

/// Anything wider is open ground.
const WIDEST: i32 = 20;
/// A passage is crossed, not merely skirted, if this much of the heading goes through it.
const SQUARELY: f32 = 0.3;

/// The widest passage in which two bodies of `radius` cannot pass each other.
#[inline]
pub(super) fn single_file_width(radius: f32) -> i32 {
    ((4.1 * radius) as i32).min(WIDEST)
}

/// A line of free cells from wall to wall, which a route crosses.
#[derive(Clone, Copy, Debug)]
pub(super) struct Section {
    /// The axis that it is crossed along, and whether that is in the rising direction.
    pub axis: usize,
    pub forward: bool,
    /// Its coordinate on that axis.
    pub line: i32,
    /// Where the walls are on the other axis.
    pub walls: (i32, i32),
}

impl Section {
    #[inline]
    pub fn width(self) -> i32 {
        self.walls.1 - self.walls.0
    }

    #[inline]
    pub fn is_single_file(self, radius: f32) -> bool {
        self.width() <= single_file_width(radius)
    }

    pub fn heading(self) -> Vec2 {
        Vec2::AXES[self.axis] * if self.forward { 1.0 } else { -1.0 }
    }

    pub fn middle(self) -> Vec2 {
        Vec2::AXES[self.axis] * (self.line as f32 + 0.5)
            + Vec2::AXES[1 - self.axis] * (self.walls.0 + self.walls.1) as f32 / 2.0
    }

    /// Whether both lie in one straight corridor.
    pub fn continues(self, other: Self) -> bool {
        (self.axis, self.walls) == (other.axis, other.walls)
    }
}

/// A quick test that rules out most open ground: a passage has a wall within half its width.
#[inline]
pub(super) fn may_have_passages(floor: &Floor, position: Vec2, look_ahead: usize) -> bool {
    floor.may_have_wall(position, (look_ahead as i32 + WIDEST / 2) as f32 - 2.0)
}

/// A point of the way ahead.
#[derive(Clone, Copy, Default)]
pub(super) struct Sample {
    pub point: Vec2,
    pub heading: Vec2,
    /// The narrower passage that is crossed there, if any is.
    pub section: Option<Section>,
}

/// The way ahead, a cell's length at a time, as far as the route's end or its next link.
pub(super) struct Lookout<'a> {
    floor: &'a Floor,
    waypoints: &'a [Vec2],
    point: Vec2,
    heading: Vec2,
    /// The length left of the leg that `point` is on.
    left: f32,
    from: Vec2,
    stride: f32,
}

impl<'a> Lookout<'a> {
    pub fn new(floor: &'a Floor, position: Vec2, journey: &'a Journey) -> Self {
        let link = journey.route.hops.iter().find(|hop| hop.waypoint >= journey.next());
        let waypoints = link.map_or(journey.ahead(), |hop| &journey.route.waypoints[journey.next()..=hop.waypoint]);
        Self { floor, waypoints, point: position, heading: Vec2::ZERO, left: 0.0, from: position, stride: 1.0 }
    }

    /// Goes on in longer strides, which may miss a thin wall's door.
    pub fn by_strides_of(self, stride: f32) -> Self {
        Self { stride, ..self }
    }

    /// The points alone, which costs less.
    pub fn points(mut self) -> impl Iterator<Item = Vec2> {
        std::iter::from_fn(move || self.advance())
    }

    #[inline(always)]
    fn advance(&mut self) -> Option<Vec2> {
        while self.left <= 0.0 {
            let &to = self.waypoints.split_off_first()?;
            let (heading, length) = (to - self.from).normalize_and_length();
            (self.point, self.heading) = (self.from - heading * self.left, heading);
            (self.from, self.left) = (to, self.left + length);
        }
        let point = self.point;
        self.point += self.heading * self.stride;
        self.left -= self.stride;
        Some(point)
    }
}

impl Iterator for Lookout<'_> {
    type Item = Sample;

    #[inline(always)]
    fn next(&mut self) -> Option<Sample> {
        let point = self.advance()?;
        let (heading, cell) = (self.heading, cell_of(point));
        let crossed = |axis: usize| {
            let walls = (heading[axis].abs() >= SQUARELY).then(|| self.floor.gap(cell, 1 - axis, WIDEST))??;
            Some(Section { axis, forward: heading[axis] > 0.0, line: cell[axis], walls })
        };
        let section = match (crossed(0), crossed(1)) {
            (Some(a), Some(b)) => Some(if b.width() < a.width() { b } else { a }),
            (a, b) => a.or(b),
        };
        Some(Sample { point, heading, section })
    }
}
