//! Everything that can be tuned, in one resource.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use crate::avoidance::{AvoidanceMode, AvoidanceSettings, MAX_NEIGHBOURS};
use crate::scheduler::SchedulerSettings;
use crate::search::{Algorithm, SearchSettings};

/// The plugin's settings. A change takes effect at the next tick; one that fails
/// [`check`](Self::check) is logged and ignored.
///
/// ```
/// let settings = throng::Settings::from_toml("[scheduler]\njobs_per_tick = 64")?;
/// assert_eq!(settings.scheduler.jobs_per_tick, 64);
/// # Ok::<(), throng::SettingsError>(())
/// ```
#[derive(Resource, Reflect, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[reflect(opaque, Resource, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Settings {
    /// The most threads that steer; 0 is all of the compute pool. It never changes the result.
    pub threads: usize,
    /// Whether steering uses the processor's widest vectors. It never changes the result.
    pub simd: bool,
    /// Budgets, the cache and replanning.
    pub scheduler: SchedulerSettings,
    /// The search and smoothing.
    pub search: SearchSettings,
    /// How agents avoid each other.
    pub avoidance: AvoidanceSettings,
}

impl Default for Settings {
    fn default() -> Self {
        Self { threads: 0, simd: true, scheduler: default(), search: default(), avoidance: default() }
    }
}

/// Why settings were refused.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum SettingsError {
    /// The text is not TOML, or has a key or value that is not known.
    #[error(transparent)]
    Syntax(#[from] toml::de::Error),
    /// A value is out of range.
    #[error("the setting {0} must be {1}")]
    Range(&'static str, &'static str),
}

impl Settings {
    /// For weak devices: an eighth of the budget, a small cache and cheaper avoidance.
    pub fn mobile() -> Self {
        let mut settings = Self::default();
        settings.scheduler.jobs_per_tick /= 8;
        settings.scheduler.expansions_per_tick /= 8;
        settings.scheduler.cache_bytes /= 8;
        settings.avoidance.mode = AvoidanceMode::PotentialField;
        settings.avoidance.neighbours = 4;
        settings
    }

    /// For comparison: a plain A* on the main thread for each request, with no budget, cache or
    /// smoothing.
    pub fn naive() -> Self {
        Self {
            scheduler: SchedulerSettings {
                jobs_per_tick: u32::MAX,
                expansions_per_tick: u32::MAX,
                cache_bytes: 0,
                sharing: false,
                background: false,
                ..default()
            },
            search: SearchSettings { algorithm: Algorithm::Astar, smoothing: false, ..default() },
            ..default()
        }
    }

    /// Reads a settings file. What it leaves out keeps its default.
    pub fn from_toml(text: &str) -> Result<Self, SettingsError> {
        let settings: Self = toml::from_str(text)?;
        settings.check().map(|()| settings)
    }

    /// The text of a settings file.
    pub fn to_toml(&self) -> String {
        toml::to_string(self).expect("settings are plain tables")
    }

    /// Names the first value that is out of range.
    pub fn check(&self) -> Result<(), SettingsError> {
        let Self { scheduler, search, avoidance, .. } = self;
        let rules = [
            (scheduler.jobs_per_tick > 0, "scheduler.jobs_per_tick", "at least 1"),
            (scheduler.expansions_per_tick > 0, "scheduler.expansions_per_tick", "at least 1"),
            (scheduler.replan_interval >= 0.0, "scheduler.replan_interval", "0 (never) or more"),
            ((0.0..=100.0).contains(&search.weight), "search.weight", "0 to 100"),
            ((0.05..=60.0).contains(&avoidance.horizon), "avoidance.horizon", "0.05 to 60"),
            ((1..=MAX_NEIGHBOURS).contains(&avoidance.neighbours), "avoidance.neighbours", "1 to 8"),
        ];
        rules
            .into_iter()
            .try_for_each(|(ok, name, allowed)| ok.then_some(()).ok_or(SettingsError::Range(name, allowed)))
    }
}
