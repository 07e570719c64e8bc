//! Crowds that share a goal. Each aims as a whole for the disc that it will fill, so that those in
//! front walk on to make room, and nobody has to squeeze towards a single point.

use bevy::prelude::*;
use glam::{DMat2, I64Vec2};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::agent::{Walker, dice};
use crate::path::Journey;

/// Sums are kept in whole parts of a cell, which add up alike in any order.
const PARTS: f32 = 64.0;
/// In bulks: the radius of the disc that a group aims for, and of the one that counts as there.
const AIMED_AT: f32 = 1.25;
const ACCEPTED: f32 = 1.35;
/// A group is a stream if the disc that it aims for is under the first share of its length, and not if it is over the second.
const STREAM: [f32; 2] = [0.45, 0.7];
/// Added to the variance of a group, in bulks squared. It limits how far a thin stream is widened.
const BLUR: f64 = 0.015;
/// The horizon is this many bulks and cells from the goal.
const SOON_BULKS: f32 = 7.0;
const SOON_CELLS: f32 = 4.0;

/// Where those of a group who will soon arrive stand, and how many they are.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(crate) struct Group {
    centre: Vec2,
    /// Takes their spread about that centre to the spread of an even disc of radius 1.
    rounding: Mat2,
    /// The radius of a disc with the area of all their bodies.
    bulk: f32,
    /// The same for every member, near or far.
    whole_bulk: f32,
    /// The last tick at which one of them was seen on its way.
    last_coming: Option<u64>,
    coming: bool,
    /// The share of them that has arrived.
    filled: f32,
}

impl Group {
    /// How near the goal a member has to be to count as there.
    pub fn pack_radius(self) -> f32 {
        self.bulk * ACCEPTED
    }

    /// Whether a member is about to arrive.
    pub fn is_gathering(self) -> bool {
        self.coming
    }

    /// The tick since which all have been there, if they have only now come together.
    pub fn gathered_since(self) -> Option<u64> {
        self.last_coming.filter(|_| !self.coming)
    }

    /// How near the goal a member has to be to need room there.
    pub fn horizon(self) -> f32 {
        SOON_BULKS * self.whole_bulk + SOON_CELLS
    }

    /// A member's place relative to the goal: where it stands in the group, reshaped to fit.
    pub fn offset(self, walker: &Walker) -> Vec2 {
        (self.rounding * (walker.on_plan() - self.centre)).clamp_length_max(1.0) * (self.bulk * AIMED_AT)
    }

    /// The same for one that cannot push its way in. If the group comes as a stream along a `heading`, each takes a
    /// lane of its own, and goes as far as the disc has yet to be filled from the far side.
    pub fn parking(self, offset: Vec2, heading: Vec2, id: u32) -> Vec2 {
        let radius = self.bulk * AIMED_AT;
        let compactness = (self.rounding * heading).length() * radius;
        let strung_out = ((STREAM[1] - compactness) / (STREAM[1] - STREAM[0])).clamp(0.0, 1.0);
        // More take the middle lanes, which are longer.
        let lane = (0.7 * dice(id, 4) + 0.3 * dice(id, 5)) * 2.0 - 1.0;
        offset.lerp(
            heading.rotate(vec2((1.0 - lane * lane).sqrt() * (1.0 - 2.0 * self.filled), lane)) * radius,
            strung_out,
        )
    }
}

#[derive(Default)]
struct Sums {
    before: Group,
    members: u32,
    awake: bool,
    whole_areas: i64,
    near: i64,
    arrived: i64,
    coming: bool,
    places: I64Vec2,
    /// Of x², xy and y².
    products: [i128; 3],
    areas: i64,
}

impl Sums {
    fn add(&mut self, walker: &Walker, journey: &Journey) {
        let (place, area) =
            ((walker.on_plan() * PARTS).as_i64vec2(), (walker.radius() * walker.radius() * PARTS * PARTS) as i64 + 1);
        self.members += 1;
        self.awake |= !walker.is_asleep();
        self.whole_areas += area;
        let is_coming = walker.life().is_ordered();
        if !is_coming
            || !journey.ahead().is_empty() && journey.corridor.left(walker.position()) <= self.before.horizon()
        {
            self.near += 1;
            self.coming |= is_coming;
            self.arrived += i64::from(!is_coming);
            self.places += place;
            for (sum, product) in
                self.products.iter_mut().zip([place.x * place.x, place.x * place.y, place.y * place.y])
            {
                *sum += i128::from(product);
            }
            self.areas += area;
        }
    }

    fn group(&self, now: u64) -> Group {
        let count = self.near.max(1) as f64;
        let centre = self.places.as_dvec2() / count;
        let [bulk, whole_bulk] = [self.areas, self.whole_areas].map(|areas| (areas as f64).sqrt());
        let [xx, xy, yy] = self.products.map(|sum| sum as f64 / count);
        let blur = 1.0 + bulk * bulk * BLUR;
        let (xx, xy, yy) = (xx - centre.x * centre.x + blur, xy - centre.x * centre.y, yy - centre.y * centre.y + blur);
        // The inverse square root of that covariance. A disc's deviation is half of its radius.
        let root = (xx * yy - xy * xy).max(1.0).sqrt();
        let rounding =
            DMat2::from_cols_array(&[yy + root, -xy, -xy, xx + root]) / (2.0 * root * (xx + yy + 2.0 * root).sqrt());
        Group {
            last_coming: self.coming.then_some(now).or(self.before.last_coming),
            coming: self.coming,
            filled: (self.arrived as f64 / count) as f32,
            centre: centre.as_vec2() / PARTS,
            rounding: rounding.as_mat2() * PARTS,
            bulk: bulk as f32 / PARTS,
            whole_bulk: whole_bulk as f32 / PARTS,
        }
    }
}

/// The groups known to have more than one member. Most goals are somebody's alone.
#[derive(Resource, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Groups(FxHashMap<u32, Group>);

impl Groups {
    #[inline]
    pub fn get(&self, group: u32) -> Option<Group> {
        self.0.get(&group).copied()
    }

    /// Has a group measured from now on.
    pub fn watch(&mut self, group: u32) {
        self.0.entry(group).or_default();
    }

    /// Measures the groups afresh, and forgets those that have come to rest.
    pub fn measure<'a>(&mut self, now: u64, agents: impl Iterator<Item = (&'a Walker, &'a Journey)>) {
        if self.0.is_empty() {
            return;
        }
        let sums = |group: Group| Sums { before: group, ..default() };
        let mut all: FxHashMap<u32, Sums> = self.0.drain().map(|(name, group)| (name, sums(group))).collect();
        for (walker, journey) in agents {
            if let Some(sums) = all.get_mut(&walker.body().group) {
                sums.add(walker, journey);
            }
        }
        self.0.extend(
            all.iter().filter(|(_, sums)| sums.awake && sums.members > 1).map(|(&name, sums)| (name, sums.group(now))),
        );
    }
}
