//! Crowds that share a goal. Each aims as a whole for the disc that it will fill, so that those in
//! front walk on to make room, and nobody has to squeeze towards a single point.

use bevy::prelude::*;
use glam::I64Vec2;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::Walker;
use crate::knob;

/// Sums are kept in whole parts of a cell, which add up alike in any order.
const PARTS: f32 = 64.0;

/// Where a group stands and how large it is.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(super) struct Group {
    centre: Vec2,
    /// The radius of an even disc that is as spread out.
    spread: f32,
    /// The radius of a disc with the area of all its bodies.
    bulk: f32,
}

impl Group {
    /// How near the goal a member has to be to count as there.
    pub fn pack_radius(self) -> f32 {
        self.bulk / knob!(PACKING, 0.55).sqrt()
    }

    /// A member's place relative to the goal: where it stands in the group, shrunk to fit.
    pub fn offset(self, position: Vec2) -> Vec2 {
        let radius = self.bulk * knob!(FILL, 1.1);
        ((position - self.centre) * (radius / self.spread).min(1.0)).clamp_length_max(radius)
    }
}

#[derive(Default)]
struct Sums {
    members: i64,
    under_way: bool,
    places: I64Vec2,
    squares: i128,
    areas: i64,
}

/// The groups known to have more than one member. Most goals are somebody's alone.
#[derive(Resource, Clone, Default, Serialize, Deserialize)]
pub(super) struct Groups(FxHashMap<u32, Option<Group>>);

impl Groups {
    #[inline]
    pub fn get(&self, group: u32) -> Option<Group> {
        *self.0.get(&group)?
    }

    /// Has a group measured from now on.
    pub fn watch(&mut self, group: u32) {
        self.0.entry(group).or_default();
    }

    /// Measures the groups afresh, and forgets those that have come to rest.
    pub fn measure<'a>(&mut self, walkers: impl Iterator<Item = &'a Walker>) {
        if self.0.is_empty() {
            return;
        }
        let mut all: FxHashMap<u32, Sums> = self.0.keys().map(|&group| (group, Sums::default())).collect();
        for walker in walkers {
            if let Some(sums) = all.get_mut(&walker.group) {
                let place = (walker.position * PARTS).as_i64vec2();
                sums.members += 1;
                sums.under_way |= !walker.is_asleep();
                sums.places += place;
                sums.squares += i128::from(place.length_squared());
                sums.areas += (walker.radius * walker.radius * PARTS * PARTS) as i64 + 1;
            }
        }
        self.0.clear();
        for (group, sums) in all.into_iter().filter(|(_, sums)| sums.under_way && sums.members > 1) {
            let centre = sums.places.as_dvec2() / sums.members as f64;
            let variance = (sums.squares as f64 / sums.members as f64 - centre.length_squared()).max(1.0);
            let (spread, bulk) = ((2.0 * variance).sqrt() as f32 / PARTS, (sums.areas as f32).sqrt() / PARTS);
            self.0.insert(group, Some(Group { centre: centre.as_vec2() / PARTS, spread, bulk }));
        }
    }
}
