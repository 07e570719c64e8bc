//! Turns the velocities that bodies want into steps that keep them apart and out of walls.
//!
//! One [`Crowd::step`] has four parts:
//!
//! 1. Bodies are sorted along the rows of a uniform grid, so that neighbours are close in memory.
//! 2. Sixteen at a time, they find their nearest neighbours and steer round them.
//! 3. Bodies that would still touch share out the correction.
//! 4. Walls cut short whatever is left.
//!
//! The work is cut into bands of a fixed size and the vectors have a fixed width, so neither the
//! thread count nor the processor changes a bit of the result.

mod band;
mod body;
mod contact;
mod lanes;
mod layout;
mod neighbours;
mod orca;
mod settings;
mod sort;
mod steer;
mod threads;
mod walls;

use fearless_simd::{Level, dispatch};
use glam::{IVec2, Vec2};

pub use body::{Body, Meets, Presence, Step};
pub use orca::HalfPlane;
pub use settings::{AvoidanceMode, AvoidanceSettings, MAX_NEIGHBOURS};
pub use threads::{OneThread, Threads};

use crate::grid::Floor;
use band::Band;
use sort::Sorted;
pub(crate) use threads::for_each;

/// How many bodies make one piece of work for a thread.
const BAND: usize = 2048;
/// How often the contacts between bands and those within them take turns.
const ROUNDS: usize = 3;

/// What a step is taken in.
pub struct Surroundings<'a> {
    /// The size of each zone. Bodies of different zones never meet.
    pub zones: &'a [IVec2],
    /// The floors that bodies name.
    pub floors: &'a [&'a Floor],
    /// How bodies avoid each other.
    pub settings: AvoidanceSettings,
    /// The length of the step, in seconds.
    pub seconds: f32,
    /// Whether to use the processor's widest vectors.
    pub simd: bool,
}

impl Surroundings<'_> {
    fn level(&self) -> Level {
        if self.simd { Level::new() } else { Level::fallback() }
    }
}

/// A neighbour as one body saw it.
#[derive(Clone, Copy, Debug)]
pub struct Neighbour {
    /// Where it was.
    pub position: Vec2,
    /// Its radius.
    pub radius: f32,
    /// The velocities that ORCA allowed on account of it.
    pub allowed: HalfPlane,
}

/// The working memory of avoidance. It carries nothing from one step to the next.
#[derive(Default)]
pub struct Crowd {
    sorted: Sorted,
    velocities: Vec<Vec2>,
    steps: Vec<Step>,
    bands: Vec<Band>,
}

impl Crowd {
    /// Works out one step for every body; read them with [`step_of`](Self::step_of).
    pub fn step(&mut self, bodies: &[Body], around: &Surroundings, threads: &dyn Threads) {
        let Self { sorted, velocities, steps, bands } = self;
        sorted.fill(bodies, around, threads);
        let count = sorted.len();
        velocities.resize(count, Vec2::ZERO);
        steps.resize(count, Step::default());
        bands.resize_with(bands.len().max(count.div_ceil(BAND)), Band::default);
        let (sorted, bands) = (&*sorted, &mut bands[..count.div_ceil(BAND)]);

        for round in 1..=ROUNDS {
            let work = bands.iter_mut().zip(velocities.chunks_mut(BAND).zip(steps.chunks_mut(BAND))).enumerate();
            for_each(threads, work, |(number, (band, (velocities, steps)))| {
                if round == 1 {
                    band.clear(number * BAND..number * BAND + velocities.len());
                    dispatch!(around.level(), simd => steer::steer(simd, sorted, around, band, velocities, steps));
                    band.add_walls(sorted, around);
                }
                band.solve(velocities);
                if round == ROUNDS {
                    band.finish(sorted, around, velocities, steps);
                }
            });
            for band in bands.iter() {
                if round < ROUNDS { band.solve_seams(velocities) } else { band.finish_seams(velocities, steps) }
            }
        }
    }

    /// The step of the body at `index` in the last call; `None` if it was left out.
    #[inline]
    pub fn step_of(&self, index: usize) -> Option<Step> {
        let step = self.steps[self.sorted.rank_of(index)?];
        // Adding zero turns -0 into 0, on which instruction sets differ.
        Some(Step { velocity: step.velocity + 0.0, ..step })
    }

    /// The deepest overlap before the last step, as a share of the two radii.
    pub fn deepest_overlap(&self) -> f32 {
        self.bands.iter().take(self.sorted.len().div_ceil(BAND)).map(|band| band.deepest).fold(0.0, f32::max)
    }

    /// The neighbours that the body at `index` saw in the last step.
    pub fn neighbours_of(&self, index: usize, settings: &AvoidanceSettings) -> Vec<Neighbour> {
        let Some(rank) = self.sorted.rank_of(index) else { return Vec::new() };
        dispatch!(Level::new(), simd => steer::explain(simd, &self.sorted, settings, rank))
    }
}
