//! "Find my limit": doubles the crowd until ticks no longer fit real time, then bisects.

use throng::ThrongSystems;

use super::count::rounded;
use super::history::Sample;

/// Ticks left out after each change, while newcomers get going.
const SETTLING: usize = 15;
const MEASURED: usize = 20;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Decision {
    /// Set the crowd to this many, and go on.
    Try(usize),
    /// The largest crowd that fitted.
    Limit(usize),
}

pub struct LimitSearch {
    budget_ms: f32,
    most: usize,
    fits: usize,
    fails: Option<usize>,
    trying: usize,
    last_queue: usize,
    ticks: Vec<f32>,
}

impl LimitSearch {
    /// It tries no crowd larger than `most`.
    pub fn new(budget_ms: f32, most: usize) -> Self {
        Self { budget_ms, most, fits: 0, fails: None, trying: most.min(2000), last_queue: 0, ticks: Vec::new() }
    }

    /// The largest crowd that has fitted so far.
    pub fn fits(&self) -> usize {
        self.fits
    }

    /// Whether it has come back to that crowd, to see that it still fits.
    pub fn is_rechecking(&self) -> bool {
        self.trying == self.fits
    }

    /// While the scheduler works off the newcomers' requests, a tick counts only if it would have
    /// been too slow without waiting for their searches.
    pub fn feed(&mut self, &Sample { agents, queue, tick_ms, stage_ms, .. }: &Sample) -> Decision {
        let is_catching_up = queue < std::mem::replace(&mut self.last_queue, queue) && queue > agents / 100;
        let counted = if is_catching_up { tick_ms - stage_ms[ThrongSystems::Collect as usize] } else { tick_ms };
        if is_catching_up && counted <= self.budget_ms {
            // It takes back a slow one, so that only a run of them fails a crowd.
            self.ticks.pop();
        } else if agents == self.trying {
            self.ticks.push(counted);
        }
        let spent: f32 = self.ticks.iter().skip(SETTLING).sum();
        let hopeless = self.ticks.len() >= 3 && self.ticks.iter().rev().take(3).all(|&it| it > 8.0 * self.budget_ms);
        if hopeless || spent > self.budget_ms * MEASURED as f32 {
            self.fails = Some(self.trying);
            self.fits = if self.is_rechecking() { self.fits / 2 } else { self.fits };
        } else if self.ticks.len() == SETTLING + MEASURED {
            self.fits = self.trying;
        } else {
            return Decision::Try(self.trying);
        }
        self.ticks.clear();
        let is_confirmed = self.fits == self.trying || self.fits == 0;
        self.trying = self.fails.map_or((self.fits * 2).min(self.most), |fails| rounded(self.fits.midpoint(fails)));
        let near_enough = self.fails.is_some_and(|fails| fails - self.fits <= self.fits / 10 || fails == self.trying);
        if near_enough || self.trying == self.fits {
            // A crowd gets dearer as it jams, so the answer must still hold at the end.
            self.trying = self.fits;
            if is_confirmed {
                return Decision::Limit(self.fits);
            }
        }
        Decision::Try(self.trying)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::window::logic::count::MOST;

    /// Runs it on a machine whose tick time depends on the count, and on the ticks since it changed.
    fn limit(tick_ms: impl Fn(usize, usize) -> f32) -> usize {
        let (mut search, mut count, mut age) = (LimitSearch::new(33.0, MOST), 500_usize, 0);
        for _ in 0..10_000 {
            let queue = count.saturating_sub(age * 2000);
            let mut sample = Sample { agents: count, queue, tick_ms: tick_ms(count, age), ..Sample::default() };
            sample.stage_ms[ThrongSystems::Collect as usize] = if queue > 0 { sample.tick_ms - 1.0 } else { 0.0 };
            match search.feed(&sample) {
                Decision::Try(next) => (count, age) = (next, if next == count { age + 1 } else { 0 }),
                Decision::Limit(limit) => return limit,
            }
        }
        panic!("the search does not end");
    }

    #[test]
    fn it_ends_just_below_the_true_limit() {
        for truth in [3, 40, 1999, 2000, 31_337, 140_000, 249_000] {
            let found = limit(|count, _| if count <= truth { 32.0 } else { 34.0 });
            assert!(found <= truth && found >= truth * 9 / 10, "{found} for {truth}");
        }
    }

    #[test]
    fn it_ends_on_the_fastest_and_slowest_machines() {
        assert_eq!(limit(|_, _| 1.0), MOST);
        assert_eq!(limit(|_, _| 5000.0), 0);
    }

    #[test]
    fn a_crowd_that_has_since_become_too_slow_is_not_the_answer() {
        let jammed = std::cell::Cell::new(false);
        let found = limit(|count, _| {
            jammed.set(jammed.get() || count > 64_000);
            if count <= if jammed.get() { 40_000 } else { 64_000 } { 32.0 } else { 34.0 }
        });
        assert!((36_000..=40_000).contains(&found), "{found}");
    }

    #[test]
    fn the_rush_of_newcomers_is_not_counted() {
        assert_eq!(limit(|count, age| if age < 10 + count / 2000 { 100.0 } else { 1.0 }), MOST);
    }
}
