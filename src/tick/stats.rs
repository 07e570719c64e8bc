//! Figures about the simulation.

use std::time::Duration;

use bevy::diagnostic::{Diagnostic, DiagnosticPath, Diagnostics, RegisterDiagnostic};
use bevy::platform::time::Instant;
use bevy::prelude::*;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::Xxh3;

use super::ThrongSystems;
use crate::agent::Walker;
use crate::scheduler::PathScheduler;

/// Longer waits for a route are counted as this long.
const LONGEST_WAIT: usize = 1 << 16;

/// How the last tick went. The scheduler's counts are on [`PathScheduler`].
///
/// The main figures also appear as Bevy diagnostics, under `throng/`.
#[derive(Resource, Clone, Debug, Default, Serialize, Deserialize)]
pub struct Stats {
    /// How many ticks have run.
    pub ticks: u64,
    /// The time that each of [`ThrongSystems::ALL`] took.
    #[serde(skip)]
    pub stage_times: [Duration; 6],
    /// The deepest overlap of two agents, as a share of their radii together.
    pub overlap: f32,
    /// The longest that a route delivered in this tick was waited for, in ticks.
    pub longest_wait: u64,
    /// How many routes since the start were waited for 0, 1, 2… ticks.
    pub waits: Vec<u64>,
    #[serde(skip)]
    pub(super) stage_began: Option<Instant>,
}

impl Stats {
    /// The diagnostic for [`tick_time`](Self::tick_time), in milliseconds.
    pub const TICK_MS: DiagnosticPath = DiagnosticPath::const_new("throng/tick_ms");
    /// The diagnostic for [`overlap`](Self::overlap).
    pub const OVERLAP: DiagnosticPath = DiagnosticPath::const_new("throng/overlap");
    /// The diagnostic for [`longest_wait`](Self::longest_wait).
    pub const ROUTE_WAIT_TICKS: DiagnosticPath = DiagnosticPath::const_new("throng/route_wait_ticks");
    /// The diagnostic for [`PathScheduler::pending`].
    pub const PENDING_REQUESTS: DiagnosticPath = DiagnosticPath::const_new("throng/pending_requests");
    /// The diagnostic for [`PathScheduler::cache_bytes`].
    pub const CACHE_BYTES: DiagnosticPath = DiagnosticPath::const_new("throng/cache_bytes");

    /// The time that the whole tick took.
    pub fn tick_time(&self) -> Duration {
        self.stage_times.iter().sum()
    }

    /// The wait in ticks that a share, from 0 to 1, of all routes stayed within.
    pub fn wait_percentile(&self, share: f64) -> u64 {
        let mut above = (self.waits.iter().sum::<u64>() as f64 * share).ceil() as u64;
        let is_passed = |&count: &u64| {
            above = above.saturating_sub(count);
            above == 0
        };
        self.waits.iter().position(is_passed).unwrap_or(0) as u64
    }

    pub(super) fn note_wait(&mut self, ticks: u64) {
        let index = (ticks as usize).min(LONGEST_WAIT);
        self.waits.resize(self.waits.len().max(index + 1), 0);
        self.waits[index] += 1;
        self.longest_wait = self.longest_wait.max(ticks);
    }
}

/// A system that ends the timing of one stage and begins that of the next.
pub(super) fn time_stage(stage: ThrongSystems) -> impl FnMut(ResMut<Stats>) {
    move |mut stats| {
        let now = Instant::now();
        stats.stage_times[stage as usize] = stats.stage_began.replace(now).map_or(Duration::ZERO, |began| now - began);
    }
}

/// A hash of every agent's exact position and velocity. Peers in lockstep compare it.
pub fn state_hash(world: &mut World) -> u64 {
    let mut walkers: Vec<&Walker> = world.query::<&Walker>().iter(world).collect();
    walkers.sort_unstable_by_key(|walker| walker.id());
    let mut hash = Xxh3::new();
    for walker in walkers {
        for number in [walker.position(), walker.velocity()].iter().flat_map(Vec2::to_array) {
            hash.update(&number.to_le_bytes());
        }
    }
    hash.digest()
}

type Reading = fn(&Stats, &PathScheduler) -> f64;

const DIAGNOSTICS: [(DiagnosticPath, Reading); 5] = [
    (Stats::TICK_MS, |stats, _| stats.tick_time().as_secs_f64() * 1e3),
    (Stats::OVERLAP, |stats, _| stats.overlap.into()),
    (Stats::ROUTE_WAIT_TICKS, |stats, _| stats.longest_wait as f64),
    (Stats::PENDING_REQUESTS, |_, scheduler| scheduler.pending() as f64),
    (Stats::CACHE_BYTES, |_, scheduler| scheduler.cache_bytes() as f64),
];

pub(super) fn add_diagnostics(app: &mut App) {
    for (path, _) in DIAGNOSTICS {
        app.register_diagnostic(Diagnostic::new(path));
    }
    app.add_systems(Last, |mut diagnostics: Diagnostics, stats: Res<Stats>, scheduler: Res<PathScheduler>| {
        for (path, read) in DIAGNOSTICS {
            diagnostics.add_measurement(&path, || read(&stats, &scheduler));
        }
    });
}
