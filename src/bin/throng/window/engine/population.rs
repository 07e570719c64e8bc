//! Brings the crowd to the size that the slider asks for.

use std::time::Duration;

use bevy::prelude::*;
use throng::scenario::{self, ScenarioError};

use crate::window::logic::count::Ramp;

#[derive(Default)]
pub(super) struct Population {
    wanted: Option<usize>,
    ramp: Ramp,
}

impl Population {
    pub fn set_target(&mut self, count: usize) {
        self.wanted = Some(count);
    }

    /// Comes a step nearer to the target, if there is one. An error gives the target up.
    pub fn adjust(&mut self, world: &mut World, last_tick: Duration) -> Option<Result<(), ScenarioError>> {
        let (wanted, count) = (self.wanted?, scenario::population(world));
        let next = wanted.min(count + self.ramp.admit(wanted.saturating_sub(count), last_tick));
        let outcome = scenario::set_population(world, next);
        if next == wanted || outcome.is_err() {
            *self = default();
        }
        Some(outcome)
    }
}
