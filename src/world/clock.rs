//! The simulation's time.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use crate::Settings;

/// The number of the running tick, its length, and the settings that it runs under.
#[derive(Resource, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Clock {
    pub tick: u64,
    pub seconds: f32,
    pub settings: Settings,
}

impl Clock {
    /// How many ticks make up a time.
    pub fn ticks(&self, seconds: f32) -> u64 {
        (seconds / self.seconds).ceil() as u64
    }
}
