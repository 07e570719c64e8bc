//! How fast simulated time passes.

use std::time::Duration;

use throng::scenario::TICKS_PER_SECOND;

/// The simulated time of a tick.
pub const TICK: Duration = Duration::from_nanos(1_000_000_000 / TICKS_PER_SECOND as u64);

#[derive(Clone, Copy, PartialEq)]
pub struct Pace {
    pub paused: bool,
    /// A multiple of real time.
    pub speed: f32,
}

impl Default for Pace {
    fn default() -> Self {
        Self { paused: false, speed: 1.0 }
    }
}

impl Pace {
    /// The real time that a tick should take.
    pub fn period(self) -> Duration {
        TICK.div_f32(self.speed)
    }
}
