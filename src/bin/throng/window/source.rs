//! Where a scene comes from, so that it can be set up again.

use std::path::PathBuf;

use anyhow::Result;
use throng::grid::Grid;
use throng::maps::generate::Generator;
use throng::maps::{self, Selection};
use throng::scenario::Scenario;

use crate::input::MapPart;

/// The width and height of a level with room for the largest crowd.
pub const LARGE: [u32; 2] = [1280, 880];

#[derive(Clone)]
pub enum Source {
    /// A scenario, a map, or the name of a built-in scenario.
    File(PathBuf, MapPart),
    Given(Box<Scenario>),
}

impl Source {
    pub fn file(path: PathBuf) -> Self {
        Self::File(path, MapPart::default())
    }

    pub fn level(grid: &Grid) -> Self {
        let rows = Some(maps::to_text(grid));
        let count = grid.area().cells().filter(|&cell| grid.is_free(cell)).count() / 20;
        Self::Given(Box::new(Scenario { title: "Lab level".into(), rows, ..Scenario::default() }.with_wanderers(count)))
    }

    pub fn generated(generator: Generator) -> Self {
        let (title, watch) = ("Large level".into(), "There is room here for any crowd. Scroll to zoom in.".into());
        let scenario = Scenario { title, watch, generator: Some(generator), ..Scenario::default() };
        Self::Given(Box::new(scenario.with_wanderers(20_000)))
    }

    pub fn read(&self) -> Result<Scenario> {
        match self {
            Self::File(path, part) => {
                let mut scenario = part.find_scenario(path)?;
                if scenario.title.is_empty() {
                    scenario.title = path.file_name().unwrap_or_default().display().to_string();
                }
                Ok(scenario)
            }
            Self::Given(scenario) => Ok(Scenario::clone(scenario)),
        }
    }

    pub fn is_same_file(&self, other: &Self) -> bool {
        matches!((self, other), (Self::File(a, a_part), Self::File(b, b_part)) if a == b && a_part == b_part)
    }

    pub fn is_bare_map(&self, scenario: &Scenario) -> bool {
        matches!(self, Self::File(path, _) if scenario.map.as_ref() == Some(path))
    }

    /// The files on disk that `scenario`, read from here, is made of.
    pub fn files(&self, scenario: &Scenario) -> Vec<PathBuf> {
        let Self::File(path, _) = self else { return Vec::new() };
        let mut selection = Selection::default();
        (selection.layer, selection.level) = (scenario.layer.clone(), scenario.level.clone());
        // A pipe can be read only once, and has no changes to follow.
        let can_reread = |file: &&PathBuf| file.is_file() || !file.exists();
        let maps = scenario.map.iter().filter(can_reread).flat_map(|map| maps::dependencies(map, &selection));
        maps.chain(Some(path).filter(|path| path.is_file()).cloned()).collect()
    }
}
