//! Random buildings of square floors and ramps, against a flood fill over those.

use std::collections::BTreeSet;

use bevy::prelude::*;
use rand::seq::IndexedRandom;
use rand::{Rng, RngExt};
use throng::maps::level::{BakeSettings, Patch};
use throng::prelude::*;
use throng::scenario::{Side, Solid};
use throng::search::RouteStatus;

use super::{baked, ramp, slab, triangles};
use crate::game::{Game, dice, for_each_seed};

/// The side of a square and the height of a storey.
const SIZE: Vec3 = vec3(4.1, 2.9, 4.1);
const SIDES: [(IVec3, Side); 4] =
    [(IVec3::X, Side::PlusX), (IVec3::Z, Side::PlusZ), (IVec3::NEG_X, Side::MinusX), (IVec3::NEG_Z, Side::MinusZ)];

struct Building {
    floors: Vec<IVec3>,
    /// The square that each rises from, and its side.
    ramps: Vec<(IVec3, usize)>,
}

impl Building {
    fn new(dice: &mut impl Rng) -> Self {
        let squares = || Area::new(0, 0, 8, 8).cells();
        let mut ramps = Vec::new();
        // The ends of two ramps that touch, if only at a corner, might be joined.
        for square in squares().filter(|square| square % 2 == IVec2::ZERO) {
            ramps.extend(
                dice.random_bool(0.7)
                    .then(|| (ivec3(square.x, dice.random_range(0..3), square.y), dice.random_range(0..4))),
            );
        }
        let is_free = |it: &IVec3| !ramps.iter().any(|ramp| [ramp.0, ramp.0 + IVec3::Y].contains(it));
        let all = (0..4).flat_map(|y| squares().map(move |square| ivec3(square.x, y, square.y)));
        let floors = all.filter(is_free).filter(|_| dice.random_bool(0.7)).collect();
        Self { floors, ramps }
    }

    fn solids(&self) -> Vec<Solid> {
        let plan = |square: IVec3| [square.x as f32 * SIZE.x, square.z as f32 * SIZE.z, SIZE.x, SIZE.z];
        let height = |square: IVec3| square.y as f32 * SIZE.y;
        let ramps =
            self.ramps.iter().map(|&(it, side)| ramp([height(it), height(it) + SIZE.y], plan(it), SIDES[side].1));
        self.floors.iter().map(|&it| slab(height(it), plan(it))).chain(ramps).collect()
    }

    fn reached_from(&self, first: IVec3) -> BTreeSet<[i32; 3]> {
        let (mut reached, mut open) = (BTreeSet::new(), vec![first]);
        while let Some(square) = open.pop() {
            if self.floors.contains(&square) && reached.insert(square.to_array()) {
                open.extend(SIDES.map(|side| square + side.0));
                let stairs = self.ramps.iter().map(|&(it, side)| [it - SIDES[side].0, it + SIDES[side].0 + IVec3::Y]);
                open.extend(stairs.filter(|ends| ends.contains(&square)).flatten());
            }
        }
        reached
    }

    /// Compares what can be reached, and has a few walk there.
    fn check(&self, game: &mut Game, dice: &mut impl Rng) {
        let (middle, agent) = (|square: IVec3| (square.as_vec3() + vec3(0.5, 0.0, 0.5)) * SIZE, Agent::default());
        let mut walkers = Vec::new();
        for &from in self.floors.sample(dice, 12).collect::<Vec<_>>() {
            let reached = self.reached_from(from);
            for &to in &self.floors {
                let is_reached = reached.contains(&to.to_array());
                assert_eq!(game.grid().is_reachable(&agent, middle(from), middle(to)), is_reached, "{from} to {to}");
                assert_eq!(
                    game.grid().route(&agent, middle(from), middle(to)).status == RouteStatus::Found,
                    is_reached
                );
            }
            let to = **reached.iter().collect::<Vec<_>>().choose(dice).unwrap();
            walkers.push(game.march(middle(from), middle(to.into())));
        }
        game.until_arrived_on(&self.solids(), 120.0, &walkers);
        walkers.into_iter().for_each(|walker| _ = game.despawn(walker));
    }
}

#[test]
fn all_that_is_joined_is_walked_as_floors_come_and_go() {
    for_each_seed(0..6, |seed| {
        let dice = &mut dice(seed);
        let mut building = Building::new(dice);
        let (mut game, mut gone) = (Game::new(baked(&building.solids())), Vec::new());
        building.check(&mut game, dice);
        let mut has_outgrown = false;
        for round in 0..16 {
            let square = match round < 10 {
                true => *gone.push_mut(building.floors.swap_remove(dice.random_range(0..building.floors.len()))),
                false => *building.floors.push_mut(gone.swap_remove(0)),
            };
            let corners = [square, square + 1].map(|corner| corner.as_vec3() * SIZE);
            let patch = Patch::bake(&triangles(&building.solids()), corners, &BakeSettings::default()).unwrap();
            if patch.apply(&mut game.grid()).is_err() {
                assert!(!std::mem::replace(&mut has_outgrown, true), "it is outgrown again and again");
                **game.grid() = baked(&building.solids());
            }
            game.tick();
        }
        building.check(&mut game, dice);
    });
}
