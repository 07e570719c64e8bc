//! What a scenario file says.

use std::path::{Path, PathBuf};

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use crate::Settings;
use crate::grid::Grid;
use crate::maps;

/// The most agents in a scenario.
pub const MAX_AGENTS: usize = 2_000_000;

/// Why a scenario was refused.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct ScenarioError(pub String);

/// A map, the agents on it, and what happens when. Units are cells and seconds.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Scenario {
    /// A map file, relative to the scenario's.
    pub map: Option<PathBuf>,
    /// How long it runs without a window.
    pub seconds: Option<f32>,
    /// Seeds everything random.
    pub seed: u64,
    /// The plugin's settings.
    pub settings: Settings,
    /// The agents, numbered in this order.
    #[serde(rename = "group")]
    pub groups: Vec<Group>,
    /// Changes to the map.
    #[serde(rename = "event")]
    pub events: Vec<Event>,
}

/// Agents of one kind.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Group {
    /// Their radius.
    pub radius: f32,
    /// Their speed.
    pub speed: f32,
    /// Where each starts.
    pub starts: Vec<Vec2>,
    /// One goal for all.
    pub goal: Option<Vec2>,
    /// A goal for each.
    pub goals: Vec<Vec2>,
}

/// A change to the map.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Event {
    /// When, in seconds.
    pub at: f32,
    /// An area to block: x, y, width and height.
    pub block: Option<[i32; 4]>,
    /// An area to open.
    pub clear: Option<[i32; 4]>,
}

impl Scenario {
    /// Reads a scenario file, or makes a scenario of a bare map.
    pub fn load(path: &Path) -> Result<Self, ScenarioError> {
        if path.extension().is_none_or(|it| it != "toml") {
            return Ok(Self { map: Some(path.into()), ..default() });
        }
        let text = std::fs::read_to_string(path).map_err(|error| ScenarioError(error.to_string()))?;
        let mut scenario: Self = toml::from_str(&text).map_err(|error| ScenarioError(error.to_string()))?;
        scenario.map = scenario.map.map(|map| path.with_file_name("").join(map));
        Ok(scenario)
    }

    /// Its map.
    pub fn grid(&self) -> Result<Grid, ScenarioError> {
        maps::load(self.map.clone().unwrap_or_default()).map_err(|error| ScenarioError(error.to_string()))
    }
}
