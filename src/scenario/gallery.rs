//! The scenarios that are built in.

use std::path::Path;

use super::{Scenario, ScenarioError};

/// A built-in scenario.
#[derive(Clone, Copy, Debug)]
pub struct Exhibit {
    /// What the command line calls it.
    pub name: &'static str,
    /// Its file.
    pub text: &'static str,
}

impl Exhibit {
    /// Reads it.
    pub fn scenario(&self) -> Scenario {
        Scenario::from_toml(self.text).expect("the tests read every built-in scenario")
    }
}

impl Scenario {
    /// [Loads](Self::load) a file or, if there is none, the built-in scenario of that name.
    pub fn find(name: &Path) -> Result<Self, ScenarioError> {
        let exhibit = gallery().iter().find(|exhibit| Path::new(exhibit.name) == name && !name.is_file());
        exhibit.map_or_else(|| Self::load(name), |exhibit| Ok(exhibit.scenario()))
    }
}

macro_rules! exhibits {
    ($($name:literal),*) => {
        &[$(Exhibit { name: $name, text: include_str!(concat!("../../assets/scenarios/", $name, ".toml")) }),*]
    };
}

/// The built-in scenarios. The first is the default.
pub fn gallery() -> &'static [Exhibit] {
    exhibits!(
        "valley",
        "bridge",
        "workers",
        "town",
        "moving-walls",
        "doorway",
        "counterflow",
        "circle",
        "dungeon",
        "mmo-zone",
        "battle",
        "column",
        "keep",
        "tower-defence",
        "castle"
    )
}
