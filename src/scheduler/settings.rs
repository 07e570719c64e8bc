//! The choices that shape scheduling.

use serde::{Deserialize, Serialize};

/// Budgets, the cache and replanning.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct SchedulerSettings {
    /// The most searches started or resumed in a tick. Requests that share one count once.
    pub jobs_per_tick: u32,
    /// The most nodes expanded in a tick. Each turn of a route that is smoothed also uses one up.
    pub expansions_per_tick: u32,
    /// The most memory that cached routes take; 0 turns the cache off.
    pub cache_bytes: usize,
    /// Seconds after which a walking agent plans afresh though nothing has happened; 0 is never.
    pub replan_interval: f32,
    /// Whether requests for one goal share a search, and a goal in plain sight needs none.
    pub sharing: bool,
    /// Whether searches run on the async compute pool, between ticks, rather than within the tick.
    pub background: bool,
}

impl Default for SchedulerSettings {
    fn default() -> Self {
        Self {
            jobs_per_tick: 384,
            expansions_per_tick: 320_000,
            cache_bytes: 4 << 20,
            replan_interval: 0.0,
            sharing: true,
            background: true,
        }
    }
}
