//! What several commands read: maps, scenarios, settings and pairs of numbers.

use std::path::Path;
use std::str::FromStr;

use anyhow::{Context, Result};
use clap::Args;
use throng::Settings;
use throng::grid::Grid;
use throng::maps::{self, Selection};
use throng::scenario::Scenario;

/// Which part of an editor's file is the map.
#[derive(Args, Clone, Default, PartialEq)]
pub struct MapPart {
    /// The layer of a Tiled or LDtk map that holds the walls
    #[arg(long, value_name = "NAME")]
    pub layer: Option<String>,
    /// The level of an LDtk project
    #[arg(long, value_name = "NAME")]
    pub level: Option<String>,
}

impl MapPart {
    pub fn load_map(&self, path: &Path) -> Result<Grid> {
        let mut selection = Selection::default();
        (selection.layer, selection.level) = (self.layer.clone(), self.level.clone());
        Ok(maps::load_with(path, &selection)?)
    }

    /// A scenario, a bare map or a name from the gallery, with this part in place of its own.
    pub fn find_scenario(&self, name: &Path) -> Result<Scenario> {
        let (found, Self { layer, level }) = (Scenario::find(name)?, self.clone());
        Ok(Scenario { layer: layer.or(found.layer), level: level.or(found.level), ..found })
    }
}

pub fn read_settings(path: &Path) -> Result<Settings> {
    let read = || anyhow::Ok(Settings::from_toml(&std::fs::read_to_string(path)?)?);
    read().with_context(|| path.display().to_string())
}

/// Two numbers with one of `separators` between them.
pub fn pair<T: FromStr>(text: &str, separators: &[char]) -> Option<[T; 2]> {
    let (first, second) = text.split_once(separators)?;
    Some([first.trim().parse().ok()?, second.trim().parse().ok()?])
}
