//! Crowds that share a goal. Each aims as a whole for the disc that it will fill, so that those in
//! front walk on to make room, and nobody has to squeeze towards a single point.

use bevy::prelude::*;
use glam::I64Vec2;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::{Journey, Walker};

/// Sums are kept in whole parts of a cell, which add up alike in any order.
const PARTS: f32 = 64.0;
/// In bulks: the radius of the disc that a group aims for, and of the one that counts as there.
const AIMED_AT: f32 = 1.25;
const ACCEPTED: f32 = 1.35;
/// The horizon is this many bulks and cells from the goal.
const SOON_BULKS: f32 = 7.0;
const SOON_CELLS: f32 = 4.0;

/// Where those of a group who will soon arrive stand, and how many they are.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(super) struct Group {
    centre: Vec2,
    /// The radius of an even disc that is as spread out.
    spread: f32,
    /// The radius of a disc with the area of all their bodies.
    bulk: f32,
    /// The same for every member, near or far.
    whole_bulk: f32,
}

impl Group {
    /// How near the goal a member has to be to count as there.
    pub fn pack_radius(self) -> f32 {
        self.bulk * ACCEPTED
    }

    /// How near the goal a member has to be to need room there.
    pub fn horizon(self) -> f32 {
        SOON_BULKS * self.whole_bulk + SOON_CELLS
    }

    /// A member's place relative to the goal: where it stands in the group, shrunk to fit.
    pub fn offset(self, position: Vec2) -> Vec2 {
        let radius = self.bulk * AIMED_AT;
        ((position - self.centre) * (radius / self.spread).min(1.0)).clamp_length_max(radius)
    }
}

#[derive(Default)]
struct Sums {
    soon: f32,
    members: u32,
    awake: bool,
    whole_areas: i64,
    near: i64,
    places: I64Vec2,
    squares: i128,
    areas: i64,
}

impl Sums {
    fn add(&mut self, walker: &Walker, journey: &Journey) {
        let (place, area) =
            ((walker.position * PARTS).as_i64vec2(), (walker.radius * walker.radius * PARTS * PARTS) as i64 + 1);
        self.members += 1;
        self.awake |= !walker.is_asleep();
        self.whole_areas += area;
        if walker.settled || !journey.ahead().is_empty() && journey.left(walker.position) <= self.soon {
            self.near += 1;
            self.places += place;
            self.squares += i128::from(place.length_squared());
            self.areas += area;
        }
    }

    fn group(&self) -> Group {
        let count = self.near.max(1) as f64;
        let centre = self.places.as_dvec2() / count;
        let variance = (self.squares as f64 / count - centre.length_squared()).max(1.0);
        let [spread, bulk, whole_bulk] =
            [2.0 * variance, self.areas as f64, self.whole_areas as f64].map(|it| it.sqrt() as f32 / PARTS);
        Group { centre: centre.as_vec2() / PARTS, spread, bulk, whole_bulk }
    }
}

/// The groups known to have more than one member. Most goals are somebody's alone.
#[derive(Resource, Clone, Default, Serialize, Deserialize)]
pub(super) struct Groups(FxHashMap<u32, Group>);

impl Groups {
    #[inline]
    pub fn get(&self, group: u32) -> Option<Group> {
        self.0.get(&group).copied()
    }

    /// Has a group measured from now on.
    pub fn watch(&mut self, group: u32) {
        self.0.entry(group).or_insert(Group { spread: 1.0, ..default() });
    }

    /// Measures the groups afresh, and forgets those that have come to rest.
    pub fn measure<'a>(&mut self, agents: impl Iterator<Item = (&'a Walker, &'a Journey)>) {
        if self.0.is_empty() {
            return;
        }
        let sums = |group: Group| Sums { soon: group.horizon(), ..default() };
        let mut all: FxHashMap<u32, Sums> = self.0.drain().map(|(name, group)| (name, sums(group))).collect();
        for (walker, journey) in agents {
            if let Some(sums) = all.get_mut(&walker.group) {
                sums.add(walker, journey);
            }
        }
        self.0.extend(
            all.iter().filter(|(_, sums)| sums.awake && sums.members > 1).map(|(&name, sums)| (name, sums.group())),
        );
    }
}
