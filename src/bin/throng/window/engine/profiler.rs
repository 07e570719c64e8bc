//! Measures each tick, for the panel's figures and plots.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use bevy::prelude::*;
use throng::{AgentState, PathScheduler, SchedulerTotals, Stats};

use crate::window::logic::history::{KEPT, Sample, push_within};

pub(super) struct Profiler {
    /// When the last tick ended, and how long it took.
    ended: Instant,
    took: Duration,
    /// The scheduler's totals after that tick.
    totals: SchedulerTotals,
    samples: VecDeque<Sample>,
}

impl Profiler {
    pub fn new() -> Self {
        Self { ended: Instant::now(), took: Duration::ZERO, totals: default(), samples: VecDeque::new() }
    }

    /// Takes a sample of the tick that has just ended.
    pub fn record(&mut self, world: &mut World, began: Instant) {
        (self.ended, self.took) = (Instant::now(), began.elapsed());
        let sample = self.sample(world);
        push_within(&mut self.samples, sample, KEPT);
    }

    /// When it ended, and how long it took.
    pub fn last_tick(&self) -> (Instant, Duration) {
        (self.ended, self.took)
    }

    pub fn take_samples(&mut self) -> Vec<Sample> {
        self.samples.drain(..).collect()
    }

    fn sample(&mut self, world: &mut World) -> Sample {
        let mut states = [0; AgentState::ALL.len()];
        world.query::<&AgentState>().iter(world).for_each(|&state| states[state as usize] += 1);

        let (stats, scheduler) = (world.resource::<Stats>(), world.resource::<PathScheduler>());
        let (now, before) = (scheduler.totals(), std::mem::replace(&mut self.totals, scheduler.totals()));
        Sample {
            tick: stats.ticks,
            agents: states.iter().sum::<u32>() as usize,
            tick_ms: self.took.as_secs_f32() * 1e3,
            stage_ms: stats.stage_times.map(|time| time.as_secs_f32() * 1e3),
            queue: scheduler.pending(),
            wait: stats.longest_wait,
            requests: now.requests - before.requests,
            searches: now.searches - before.searches,
            expansions: now.expansions - before.expansions,
            cache_hits: now.cache_hits - before.cache_hits,
            cache_bytes: scheduler.cache_bytes(),
            overlap: stats.overlap,
            states,
            ..default()
        }
    }
}
