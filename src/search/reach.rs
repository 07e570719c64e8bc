//! The places from which a body is in range of something.

use std::f32::consts::FRAC_PI_2;

use glam::{IVec2, Vec2};
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use crate::grid::{Area, Floor, cell_of, cells_along, centre_of};

/// The most places along one rim.
const MOST_PLACES: f32 = 256.0;
/// How far apart two bodies stand on a rim, in radii.
const ABREAST: f32 = 2.08;
/// How far apart the places are that a search may end at, in cells.
const FINE: f32 = 0.7;
/// Where a line of fire is needed, a search may also end at these shares of the range.
const INNER_RIMS: [f32; 3] = [0.7, 0.4, 0.15];

/// A box, which may be just a point, with the distances from it at which a body's centre is in range.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Part {
    pub corners: [Vec2; 2],
    /// The distance at which the body bumps into it; 0 if it is no obstacle.
    pub solid: f32,
    pub least: f32,
    /// Infinite in a flight.
    pub most: f32,
}

impl Part {
    #[inline]
    pub fn nearest(&self, place: Vec2) -> Vec2 {
        place.max(self.corners[0]).min(self.corners[1])
    }

    #[inline]
    pub fn distance(&self, place: Vec2) -> f32 {
        self.nearest(place).distance(place)
    }

    /// The distances between which a body of `radius` stands, so that a nudge leaves it in range.
    #[inline]
    fn band(&self, radius: f32) -> [f32; 2] {
        let inner = self.least.max(self.solid);
        let margin = radius.min((self.most - inner) / 2.0);
        [if self.least > 0.0 { inner + margin } else { 0.0 }, self.most - margin]
    }

    /// Places at a `distance` all round it, evenly and at least `spacing` apart.
    fn rim(&self, distance: f32, spacing: f32) -> impl Iterator<Item = Vec2> + use<> {
        // Round a corner, the straight line between two places is shorter than the arc.
        let bend = spacing / (2.0 * distance);
        let ([min, max], arc) = (self.corners, FRAC_PI_2 * distance / (1.0 + bend * bend / 5.0));
        let length = 2.0 * (max - min).element_sum() + 4.0 * arc;
        let count = (length / spacing).clamp(1.0, MOST_PLACES) as u32;
        (0..count).map(move |nth| {
            let (mut along, mut corner, mut out) = (length * nth as f32 / count as f32, max.with_y(min.y), Vec2::X);
            for side in [max.y - min.y, max.x - min.x].into_iter().cycle().take(4) {
                let straight = along.min(side);
                (corner, along) = (corner + out.perp() * straight, along - straight);
                if along < arc {
                    return corner + out.rotate(part_of_a_right_angle(along / arc)) * distance;
                }
                (along, out) = (along - arc, out.perp());
            }
            corner + out * distance
        })
    }
}

/// A direction, without the library's sine, which differs between machines.
#[inline]
fn part_of_a_right_angle(share: f32) -> Vec2 {
    let sine = |it: f32| it * (FRAC_PI_2 - it * it * (0.6425 - 0.0717 * it * it));
    Vec2::new(sine(1.0 - share), sine(share)).normalize()
}

/// What may not lie between a body and what it reaches.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Barrier {
    Nothing,
    /// Whatever stops its fire.
    Cover,
    /// Whatever stops the body itself.
    Wall,
}

/// A body is in range where it is near enough to any part, and far enough from all.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Reach {
    /// Never empty.
    pub parts: SmallVec<Part, 2>,
    pub barrier: Barrier,
    /// That of the body.
    pub radius: f32,
}

impl Reach {
    #[inline]
    pub fn is_flight(&self) -> bool {
        self.parts[0].most.is_infinite()
    }

    #[inline]
    pub fn contains(&self, place: Vec2, floor: &Floor) -> bool {
        let is_apart = |part: &Part| !floor.are_on_one_sheet(place, part.nearest(place));
        self.parts.iter().all(|part| part.least == 0.0 || part.distance(place) >= part.least || is_apart(part))
            && self.parts.iter().any(|part| {
                part.distance(place) <= part.most && (self.is_flight() || self.is_in_sight(part, place, floor))
            })
    }

    fn is_in_sight(&self, part: &Part, place: Vec2, floor: &Floor) -> bool {
        let bars = |cell| if self.barrier == Barrier::Wall { floor.is_wall(cell) } else { floor.stops_fire(cell) };
        let end = part.nearest(place);
        // The target's own cells hide nothing.
        let is_own =
            |cell: IVec2| cell == cell_of(end) || self.parts.iter().any(|it| it.distance(centre_of(cell)) == 0.0);
        let is_in_the_way = |&(cell, share): &(IVec2, f32)| share < 0.999 && bars(cell);
        floor.are_on_one_sheet(place, end)
            && (self.barrier == Barrier::Nothing
                || cells_along([place, end]).find(is_in_the_way).is_none_or(|(cell, _)| is_own(cell)))
    }

    /// How far a place is outside its range, or inside if that is negative.
    #[inline]
    pub fn gap(&self, place: Vec2) -> f32 {
        let too_far = self.parts.iter().map(|part| part.distance(place) - part.most).fold(f32::INFINITY, f32::min);
        let limited = self.parts.iter().filter(|part| part.least > 0.0);
        limited.map(|part| part.least - part.distance(place)).fold(too_far, f32::max)
    }

    /// The part that a body at `place` is nearest to reaching or, in a flight, has most to fear from.
    #[inline]
    pub fn nearest_part(&self, place: Vec2) -> &Part {
        let gap = |part: &Part| part.distance(place) - if self.is_flight() { part.least } else { part.most };
        self.parts.iter().min_by(|a, b| gap(a).total_cmp(&gap(b))).expect("there are parts")
    }

    /// The nearest place that is well in range of that part, walls aside.
    #[inline]
    pub fn project(&self, place: Vec2) -> Vec2 {
        let part = self.nearest_part(place);
        let (from, [least, most]) = (part.nearest(place), part.band(self.radius));
        let distance = from.distance(place);
        match (least..=most).contains(&distance) {
            true => place,
            false => from + (place - from).normalize_or(Vec2::X) * distance.max(least).min(most),
        }
    }

    /// The way further into range for a body at `place`, if it can take a step of its own width there.
    pub fn inward(&self, place: Vec2) -> Option<Vec2> {
        let part = self.nearest_part(place);
        let (way, distance) = (part.nearest(place) - place).normalize_and_length();
        (distance > part.least.max(part.solid) + 2.0 * self.radius).then_some(way)
    }

    /// Where bodies stand side by side along its edge. They may be in walls, or out of sight.
    pub fn posts(&self) -> impl Iterator<Item = Vec2> {
        self.rims(ABREAST * self.radius, &[])
    }

    /// Where a search may end, which may likewise be of no use.
    pub(super) fn ends(&self) -> impl Iterator<Item = Vec2> {
        let inner = if self.barrier == Barrier::Cover { &INNER_RIMS[..] } else { &[] };
        let middles = self.parts.iter().map(|part| part.corners[0].midpoint(part.corners[1]));
        self.rims(FINE, inner).chain(middles)
    }

    fn rims(&self, spacing: f32, inner: &[f32]) -> impl Iterator<Item = Vec2> {
        self.parts.iter().flat_map(move |part| {
            let [least, most] = part.band(self.radius);
            let others = inner.iter().map(move |share| share * most).chain([least]);
            let others = others.filter(move |&it| it >= least && it > part.solid && it < most);
            std::iter::once(most).chain(others).flat_map(move |distance| part.rim(distance, spacing))
        })
    }

    /// Whether it is a disc with nothing in it, so that the way to its middle is the way into range.
    pub fn is_open(&self, floor: &Floor) -> bool {
        let &[Part { corners: [min, max], least, most, .. }] = &self.parts[..] else { return false };
        let area = Area::spanning(min - most - self.radius, max + most + self.radius).intersection(floor.area());
        least == 0.0 && !floor.has_wall(area) && (self.barrier != Barrier::Cover || !floor.has_cover(area))
    }
}
