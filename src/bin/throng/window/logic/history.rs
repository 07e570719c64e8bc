//! The figures of recent ticks: what the plots show, and the CSV holds.

use std::collections::VecDeque;

use throng::{AgentState, ThrongSystems};

use crate::output::percentile;

/// Five minutes of ticks.
pub const KEPT: usize = 9000;

/// One tick. Times are in milliseconds, and counts are of this tick alone.
#[derive(Clone, Copy, Debug, Default)]
pub struct Sample {
    pub tick: u64,
    pub agents: usize,
    /// The whole tick, with the scenario's behaviours.
    pub tick_ms: f32,
    pub stage_ms: [f32; ThrongSystems::ALL.len()],
    /// The frame in which the tick reached the screen.
    pub frame_ms: f32,
    /// Gathering the crowd for that frame, and uploading it.
    pub draw_ms: f32,
    pub queue: usize,
    /// The longest that a route delivered in this tick was waited for, in ticks.
    pub wait: u64,
    pub requests: u64,
    pub searches: u64,
    pub expansions: u64,
    pub cache_hits: u64,
    pub cache_bytes: usize,
    pub overlap: f32,
    pub states: [u32; AgentState::ALL.len()],
}

impl Sample {
    fn columns(&self) -> Vec<(String, String)> {
        let plain: [(&str, &dyn ToString); 13] = [
            ("tick", &self.tick),
            ("agents", &self.agents),
            ("frame_ms", &self.frame_ms),
            ("draw_ms", &self.draw_ms),
            ("tick_ms", &self.tick_ms),
            ("queue", &self.queue),
            ("wait_ticks", &self.wait),
            ("requests", &self.requests),
            ("searches", &self.searches),
            ("expansions", &self.expansions),
            ("cache_hits", &self.cache_hits),
            ("cache_bytes", &self.cache_bytes),
            ("overlap", &self.overlap),
        ];
        let plain = plain.into_iter().map(|(name, value)| (name.to_owned(), value.to_string()));
        let stages =
            ThrongSystems::ALL.iter().zip(self.stage_ms).map(|(it, ms)| (format!("{it:?}_ms"), ms.to_string()));
        let states = AgentState::ALL.iter().zip(self.states).map(|(it, count)| (format!("{it:?}"), count.to_string()));
        plain.chain(stages).chain(states).map(|(name, value)| (name.to_lowercase(), value)).collect()
    }
}

/// The median and the 99th percentile.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Spread {
    pub p50: f32,
    pub p99: f32,
}

impl Spread {
    pub fn of(values: impl Iterator<Item = f32>) -> Self {
        let mut values: Vec<f32> = values.collect();
        values.sort_unstable_by(f32::total_cmp);
        Self { p50: percentile(&values, 50), p99: percentile(&values, 99) }
    }
}

#[derive(Default)]
pub struct History {
    samples: VecDeque<Sample>,
    frames: VecDeque<f32>,
}

pub fn push_within<T>(queue: &mut VecDeque<T>, item: T, most: usize) {
    queue.drain(..(queue.len() + 1).saturating_sub(most));
    queue.push_back(item);
}

impl History {
    pub fn push(&mut self, sample: Sample) {
        push_within(&mut self.samples, sample, KEPT);
    }

    /// Frames go on while ticks are paused, so they are kept apart.
    pub fn push_frame(&mut self, ms: f32) {
        push_within(&mut self.frames, ms, 120);
    }

    pub fn frames(&self) -> impl Iterator<Item = f32> {
        self.frames.iter().copied()
    }

    /// The last `count` ticks, oldest first.
    pub fn last(&self, count: usize) -> impl Iterator<Item = &Sample> + Clone {
        self.samples.range(self.samples.len().saturating_sub(count)..)
    }

    pub fn latest(&self) -> Sample {
        self.samples.back().copied().unwrap_or_default()
    }

    /// The mean over the last `count` ticks.
    pub fn mean(&self, count: usize, value: impl Fn(&Sample) -> f32) -> f32 {
        self.last(count).fold(0.0, |sum, sample| sum + value(sample)) / self.last(count).count().max(1) as f32
    }

    /// The mean tick over the last second or so of work, however few ticks that is.
    pub fn recent_tick_ms(&self) -> f32 {
        let mut spent = 0.0;
        let within = |sample: &&Sample| {
            let before = spent;
            spent += sample.tick_ms;
            before < 1000.0
        };
        self.mean(self.samples.iter().rev().take(30).take_while(within).count(), |sample| sample.tick_ms)
    }

    /// A heading, and a row for each tick.
    pub fn to_csv(&self) -> anyhow::Result<Vec<u8>> {
        let mut table = csv::Writer::from_writer(Vec::new());
        table.write_record(Sample::default().columns().into_iter().map(|(name, _)| name))?;
        for sample in &self.samples {
            table.write_record(sample.columns().into_iter().map(|(_, value)| value))?;
        }
        Ok(table.into_inner()?)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn history(times: impl IntoIterator<Item = f32>) -> History {
        let mut history = History::default();
        (1..).zip(times).for_each(|(tick, tick_ms)| history.push(Sample { tick, tick_ms, ..Sample::default() }));
        history
    }

    #[test]
    fn percentiles_go_by_nearest_rank() {
        assert_eq!(Spread::of((1..=200).rev().map(|it| it as f32)), Spread { p50: 100.0, p99: 198.0 });
        assert_eq!(Spread::of([9.0, 1.0, 4.0].into_iter()), Spread { p50: 4.0, p99: 9.0 });
        assert_eq!(Spread::of(std::iter::empty()), Spread::default());
    }

    #[test]
    fn only_the_newest_ticks_are_kept() {
        let history = history([1.0; KEPT + 5]);
        assert!(history.last(usize::MAX).map(|sample| sample.tick).eq(6..=KEPT as u64 + 5));
    }

    #[test]
    fn one_very_slow_tick_shows_at_once() {
        assert_eq!(history([2.0; 100].into_iter().chain([3000.0])).recent_tick_ms(), 3000.0);
        assert_eq!(history([3000.0].into_iter().chain([2.0; 30])).recent_tick_ms(), 2.0);
    }

    #[test]
    fn the_csv_reads_back_by_column_name() -> anyhow::Result<()> {
        let mut history = history([1.5]);
        let mut sample = Sample { tick: 2, tick_ms: 0.25, ..Sample::default() };
        (sample.stage_ms[ThrongSystems::Avoid as usize], sample.states[AgentState::Walking as usize]) = (0.125, 7);
        history.push(sample);
        let bytes = history.to_csv()?;
        let rows: Vec<std::collections::BTreeMap<String, f32>> =
            csv::Reader::from_reader(&bytes[..]).deserialize().collect::<Result<_, _>>()?;
        let read: Vec<_> =
            rows.iter().map(|row| ["tick", "tick_ms", "avoid_ms", "walking"].map(|it| row[it])).collect();
        assert_eq!(read, [[1.0, 1.5, 0.0, 0.0], [2.0, 0.25, 0.125, 7.0]]);
        Ok(())
    }
}
