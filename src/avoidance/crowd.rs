//! One step of a whole crowd: the order of its parts, and how threads share them.

use fearless_simd::{Level, dispatch};
use glam::Vec2;

use super::band::Band;
use super::control::{Control, Hold};
use super::driving::Drivers;
use super::sort::{CHUNK, LOOK_AHEAD, Sorted};
use super::steer::{self, Neighbour};
use super::threads::{Threads, for_each};
use super::{AvoidanceSettings, Body, Step, Surroundings};
use crate::prefetch::prefetch;

/// How many bodies make one piece of work for a thread.
const BAND: usize = 2048;
/// How often the contacts between bands and those within them take turns.
const ROUNDS: usize = 3;
const MOST_SEAM_BRAKINGS: usize = 32;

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
    drivers: Option<Box<Drivers>>,
}

impl Crowd {
    /// Works out one step for every body. Read them with [`step_of`](Self::step_of): a body's *slot*
    /// is its index in `bodies`.
    pub fn step(&mut self, bodies: &[Body], around: &Surroundings, threads: &dyn Threads) {
        self.step_chunks(&bodies.chunks(CHUNK).collect::<Vec<_>>(), |&body, _| body, &mut [], around, threads);
    }

    /// Has bodies on their way keep a gap, as a share of their radii.
    pub(super) fn set_cushion(&mut self, cushion: f32) {
        self.sorted.cushion = cushion;
    }

    /// The same for members of any type, which saves copying them into one slice.
    ///
    /// The members come in chunks of at most [`CHUNK`], and are read where they lie. A member's *slot*
    /// is `CHUNK` times the number of its chunk, plus its place there. `body_of` is called several
    /// times for each, with that slot. The `controls` may come in any order.
    pub(crate) fn step_chunks<T: Sync>(
        &mut self,
        chunks: &[&[T]],
        body_of: impl Fn(&T, usize) -> Body + Sync,
        controls: &mut [Control],
        around: &Surroundings,
        threads: &dyn Threads,
    ) {
        assert!(chunks.iter().all(|chunk| chunk.len() <= CHUNK), "a chunk has more than {CHUNK} members");
        self.sorted.fill(chunks, body_of, controls, around, threads);
        let ranks: Vec<_> = controls.iter().map(|control| self.sorted.find(control)).collect();
        self.apply_controls(controls, &ranks, around, threads);
        self.resolve(around, threads);
        for (control, rank) in controls.iter().zip(ranks).filter_map(|(control, rank)| Some((control, rank?))) {
            if self.sorted.traits[rank].hold == Hold::Fixed {
                // Two fixed bodies have no contact.
                self.steps[rank] = control.vehicle.and_then(|it| it.felt).unwrap_or(self.steps[rank]);
                self.steps[rank].velocity = control.vehicle.map_or(Vec2::ZERO, |it| it.chassis.velocity);
            }
        }
    }

    fn apply_controls(
        &mut self,
        controls: &mut [Control],
        ranks: &[Option<usize>],
        around: &Surroundings,
        threads: &dyn Threads,
    ) {
        let mut present: Vec<_> = ranks.iter().zip(controls).filter_map(|(&rank, it)| Some((rank?, it))).collect();
        present.sort_unstable_by_key(|&(rank, _)| rank);
        present.iter().for_each(|(rank, control)| control.amend(*rank, &mut self.sorted, around.seconds));
        present.retain(|(_, control)| control.vehicle.is_some());
        if !present.is_empty() {
            self.drivers.get_or_insert_default().drive(present.into_iter(), &mut self.sorted, around, threads);
        }
        self.sorted.held.sort_unstable_by_key(|held| held.rank);
    }

    fn resolve(&mut self, around: &Surroundings, threads: &dyn Threads) {
        let Self { sorted, velocities, steps, bands, .. } = self;
        let count = sorted.len();
        velocities.resize(count, Vec2::ZERO);
        steps.resize(count, Step::default());
        bands.resize_with(bands.len().max(count.div_ceil(BAND)), Band::default);
        let (sorted, bands) = (&*sorted, &mut bands[..count.div_ceil(BAND)]);

        let mut work = Work { bands, velocities, steps, threads };

        work.on_bands(|number, band, velocities, steps| {
            band.clear(number * BAND..number * BAND + velocities.len());
            dispatch!(around.level(), simd => steer::steer(simd, sorted, around, band, velocities, steps));
            band.apply_holds(sorted, around.seconds, velocities);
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
        work.bands.iter().for_each(|band| band.report_seams(work.steps));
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
