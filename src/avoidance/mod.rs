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
//!
//! The kernels are inlined whole, so that they are compiled for each instruction set. On wasm there
//! is only one, and the larger parts stay apart: unoptimised, their one frame would overflow the stack.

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
pub use sort::PILE;
pub use threads::{OneThread, Threads};

use crate::grid::Floor;
use crate::prefetch::prefetch;
use band::Band;
use sort::{Sorted, Traits};
pub(crate) use threads::for_each;

/// How many bodies make one piece of work for a thread.
const BAND: usize = 2048;
/// How often the contacts between bands and those within them take turns.
const ROUNDS: usize = 3;
/// How many bodies ahead scattered memory is asked for.
const LOOK_AHEAD: usize = 32;
const MOST_SEAM_BRAKINGS: usize = 32;

/// What a step is taken in.
pub struct Surroundings<'a> {
    /// For each zone, the floors that its bodies name. Bodies of different zones never meet.
    pub zones: &'a [Vec<&'a Floor>],
    /// How bodies avoid each other.
    pub settings: AvoidanceSettings,
    /// The length of the step, in seconds.
    pub seconds: f32,
    /// Whether to use the processor's widest vectors.
    pub simd: bool,
}

impl Surroundings<'_> {
    fn zone_sizes(&self) -> impl Iterator<Item = IVec2> {
        self.zones.iter().map(|floors| floors.first().map_or(IVec2::ZERO, |floor| floor.area().max))
    }

    #[inline]
    fn floor_of(&self, traits: &Traits) -> Option<&Floor> {
        self.zones[usize::from(traits.tag.zone())].get(usize::from(traits.floor)).copied()
    }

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

/// The bands of one step, with what they write.
struct Work<'a> {
    bands: &'a mut [Band],
    velocities: &'a mut [Vec2],
    steps: &'a mut [Step],
    threads: &'a dyn Threads,
}

impl Work<'_> {
    /// In parallel, each band with its number and its own part of the arrays.
    fn on_bands(&mut self, job: impl Fn(usize, &mut Band, &mut [Vec2], &mut [Step]) + Sync) {
        let parts = self.bands.iter_mut().zip(self.velocities.chunks_mut(BAND).zip(self.steps.chunks_mut(BAND)));
        for_each(self.threads, parts.enumerate(), |(number, (band, (velocities, steps)))| {
            job(number, band, velocities, steps)
        });
    }

    /// One band after another, each with all velocities.
    fn on_seams(&mut self, mut job: impl FnMut(&Band, &mut [Vec2])) {
        self.bands.iter().for_each(|band| job(band, self.velocities));
    }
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
    /// Works out one step for every member of a crowd; read them with [`step_of`](Self::step_of).
    ///
    /// The members come in piles of at most [`PILE`], and are read where they lie. A member's *slot*
    /// is `PILE` times the number of its pile, plus its place there. `body_of` is called several
    /// times for each, with that slot.
    pub fn step<T: Sync>(
        &mut self,
        piles: &[&[T]],
        body_of: impl Fn(&T, usize) -> Body + Sync,
        around: &Surroundings,
        threads: &dyn Threads,
    ) {
        assert!(piles.iter().all(|pile| pile.len() <= PILE), "a pile has more than {PILE} members");
        self.sorted.fill(piles, body_of, around, threads);
        self.resolve(around, threads);
    }

    fn resolve(&mut self, around: &Surroundings, threads: &dyn Threads) {
        let Self { sorted, velocities, steps, bands } = self;
        let count = sorted.len();
        velocities.resize(count, Vec2::ZERO);
        steps.resize(count, Step::default());
        bands.resize_with(bands.len().max(count.div_ceil(BAND)), Band::default);
        let (sorted, bands) = (&*sorted, &mut bands[..count.div_ceil(BAND)]);

        let mut work = Work { bands, velocities, steps, threads };

        work.on_bands(|number, band, velocities, steps| {
            band.clear(number * BAND..number * BAND + velocities.len());
            dispatch!(around.level(), simd => steer::steer(simd, sorted, around, band, velocities, steps));
            band.add_walls(sorted, around);
            band.solve(velocities);
        });
        for _ in 1..ROUNDS {
            work.on_seams(Band::solve_seams);
            work.on_bands(|_, band, velocities, _| band.solve(velocities));
        }
        work.on_seams(Band::solve_seams);
        work.on_bands(|_, band, velocities, steps| band.finish(sorted, around, velocities, steps));
        // Braking at a seam can leave a body's neighbours within its band too fast, and so on.
        let mut braked = vec![false; work.bands.len()];
        for _ in 0..MOST_SEAM_BRAKINGS {
            braked.fill(false);
            work.on_seams(|band, velocities| band.brake_seams(velocities, |rank| braked[rank / BAND] = true));
            if !braked.contains(&true) {
                break;
            }
            work.on_bands(|number, band, velocities, steps| {
                if braked[number] {
                    band.brake(velocities, steps);
                }
            });
        }
        work.bands.iter().for_each(|band| band.feel_seams(work.steps));
    }

    /// The step of the body in a slot in the last call; `None` if it was left out. It is quickest in
    /// rising order.
    #[inline]
    pub fn step_of(&self, slot: usize) -> Option<Step> {
        let mut step = self.steps[self.sorted.rank_of(slot)?];
        prefetch(self.sorted.rank_of(slot + LOOK_AHEAD).and_then(|rank| self.steps.get(rank)));
        // Adding zero turns -0 into 0, on which instruction sets differ.
        step.velocity += 0.0;
        Some(step)
    }

    /// The deepest overlap before the last step, as a share of the two radii.
    pub fn deepest_overlap(&self) -> f32 {
        self.bands.iter().take(self.sorted.len().div_ceil(BAND)).map(|band| band.deepest).fold(0.0, f32::max)
    }

    /// The neighbours that the body in a slot saw in the last step.
    pub fn neighbours_of(&self, slot: usize, settings: &AvoidanceSettings) -> Vec<Neighbour> {
        let Some(rank) = self.sorted.rank_of(slot) else { return Vec::new() };
        dispatch!(Level::new(), simd => steer::explain(simd, &self.sorted, settings, rank))
    }
}
