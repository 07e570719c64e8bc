//! The state of a running scenario, and its clock.

use bevy::prelude::*;

use super::{Event, Seed};

/// The tick rate of scenarios.
pub const TICKS_PER_SECOND: u32 = 30;

/// The scenario that is running.
#[derive(Resource, Clone, Debug)]
pub struct Script {
    /// See [`Scenario::title`](super::Scenario::title).
    pub title: String,
    /// See [`Scenario::watch`](super::Scenario::watch).
    pub watch: String,
    /// See [`Scenario::seconds`](super::Scenario::seconds).
    pub seconds: Option<f32>,
    /// See [`Scenario::seed`](super::Scenario::seed).
    pub seed: u64,
    /// Those still to come, in order.
    pub(super) events: Vec<Event>,
    pub(super) luck: Seed,
    pub(super) members_numbered: u32,
    pub(super) ticks: u64,
}

impl Script {
    /// How long it has run.
    pub fn seconds_passed(&self) -> f64 {
        self.ticks as f64 / f64::from(TICKS_PER_SECOND)
    }
}

/// The nearest number of ticks to a time.
pub(super) fn ticks_in(seconds: f32) -> u32 {
    (seconds * TICKS_PER_SECOND as f32).round() as u32
}
