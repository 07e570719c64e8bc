//! Looks along a route for places with walls on both sides.

use bevy::prelude::*;

use super::Situation;
use crate::grid::{Floor, cell_of};

/// How far ahead a walker looks for passages, in cells.
const RANGE: usize = 9;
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

/// The next few cells of a walker's way.
pub(crate) struct Passages<'a> {
    samples: [Sample; RANGE],
    count: usize,
    /// The index of the narrowest passage, and of those the nearest.
    pub(super) throat: Option<usize>,
    pub(super) beyond: LookAhead<'a>,
}

impl<'a> Passages<'a> {
    #[inline]
    pub fn ahead_of(now: &Situation<'a>) -> Self {
        let (mut samples, mut count, mut beyond) = ([Sample::default(); RANGE], 0, LookAhead::of(now));
        // A passage has a wall within half its width, which quickly rules out most open ground.
        if now.floor.may_have_wall(now.walker.position(), (RANGE as i32 + WIDEST / 2) as f32 - 2.0) {
            for (slot, sample) in samples.iter_mut().zip(&mut beyond) {
                (*slot, count) = (sample, count + 1);
            }
        }
        let widths = samples[..count].iter().enumerate().filter_map(|(index, it)| Some((it.section?.width(), index)));
        Self { samples, count, throat: widths.min().map(|(_, index)| index), beyond }
    }

    #[inline]
    pub(super) fn samples(&self) -> &[Sample] {
        &self.samples[..self.count]
    }

    /// The width of the throat.
    #[inline]
    pub fn narrowest(&self) -> Option<i32> {
        Some(self.samples[self.throat?].section?.width())
    }
}

/// A point of the way ahead.
#[derive(Clone, Copy, Default)]
pub(super) struct Sample {
    pub point: Vec2,
    pub heading: Vec2,
    /// The narrower passage that is crossed there, if any is.
    pub section: Option<Section>,
}

/// The way through some waypoints, a cell's length at a time.
#[derive(Clone)]
pub(super) struct LookAhead<'a> {
    floor: &'a Floor,
    waypoints: &'a [Vec2],
    point: Vec2,
    heading: Vec2,
    /// The length left of the leg that `point` is on.
    left: f32,
    from: Vec2,
    stride: f32,
}

impl<'a> LookAhead<'a> {
    pub fn new(floor: &'a Floor, position: Vec2, waypoints: &'a [Vec2]) -> Self {
        Self { floor, waypoints, point: position, heading: Vec2::ZERO, left: 0.0, from: position, stride: 1.0 }
    }

    /// As far as the end of a walker's route, or its next link.
    #[inline]
    pub fn of(now: &Situation<'a>) -> Self {
        Self::new(now.floor, now.walker.position(), now.journey.corridor.ahead_on_foot())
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

impl Iterator for LookAhead<'_> {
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
