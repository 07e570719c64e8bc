//! The reference shelf.

mod errand;
mod guards;
mod navmesh;
mod reactions;
mod search;

use rand::rngs::Xoshiro256PlusPlus as Rng;
use rand::{RngExt, SeedableRng};
use throng::grid::{Grid, Terrain};

/// One generator for each of `count` cases.
fn cases(count: u64) -> impl Iterator<Item = (u64, Rng)> {
    (0..count).map(|seed| (seed, Rng::seed_from_u64(seed)))
}

fn below(rng: &mut Rng, limit: usize) -> usize {
    rng.random_range(0..limit as u32) as usize
}

/// Each cell is drawn from `terrains`.
fn scattered(rng: &mut Rng, width: u32, height: u32, terrains: &[Terrain]) -> Grid {
    Grid::from_fn(width, height, |_| terrains[below(rng, terrains.len())]).unwrap()
}
