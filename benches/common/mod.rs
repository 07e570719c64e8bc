//! The maps, scenes and clocks that the benchmarks share.

#![allow(dead_code, reason = "each benchmark uses a part")]

pub mod map;
pub mod run;

use std::time::{Duration, Instant};

use bevy::math::Vec2;
use rand::SeedableRng;
pub use rand::rngs::Xoshiro256PlusPlus as Dice;

/// The radius and speed of a default agent.
pub const RADIUS: f32 = 0.4;
pub const SPEED: f32 = 3.0;

/// A start and a goal.
pub type Trip = [Vec2; 2];

pub fn dice() -> Dice {
    Dice::seed_from_u64(1)
}

pub fn timed<T>(work: impl FnOnce() -> T) -> (T, Duration) {
    let began = Instant::now();
    (std::hint::black_box(work()), began.elapsed())
}

/// The times of one piece of work, done over and over.
pub struct Times(pub Vec<Duration>);

impl Times {
    pub fn of<T>(count: usize, mut work: impl FnMut() -> T) -> Self {
        Self((0..count).map(|_| timed(&mut work).1).collect())
    }

    pub fn mean(&self) -> Duration {
        self.0.iter().sum::<Duration>() / self.0.len() as u32
    }

    pub fn median(&self) -> Duration {
        self.percentile(50)
    }

    /// By nearest rank, so that the 99th of fewer than 100 times is the worst.
    pub fn percentile(&self, percent: usize) -> Duration {
        let rank = (self.0.len() * percent).div_ceil(100);
        *self.0.clone().select_nth_unstable(rank - 1).1
    }
}

/// The median times of two sides, which take turns so that the machine's drift falls on both.
pub fn in_turns(rounds: usize, mut measure: impl FnMut(usize) -> Duration) -> [Duration; 2] {
    let (first, second) = (0..rounds).map(|_| (measure(0), measure(1))).unzip();
    [first, second].map(|times| Times(times).median())
}
