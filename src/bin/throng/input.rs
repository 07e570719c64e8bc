//! What several commands read: maps, scenarios, settings and pairs of numbers.

use std::path::Path;
use std::str::FromStr;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use clap::Args;
use serde::de::{DeserializeOwned, IntoDeserializer, value};
use throng::maps::level::{self, BakeSettings, Import, Up};
use throng::maps::{self, Selection};
use throng::scenario::Scenario;
use throng::{NavGrid, Settings};

/// Which part of an editor's file is the map, or how a level is baked.
#[derive(Args, Clone, Default, PartialEq)]
pub struct MapPart {
    /// The layer of a Tiled or LDtk map that holds the walls
    #[arg(long, value_name = "NAME")]
    pub layer: Option<String>,
    /// The level of an LDtk project
    #[arg(long, value_name = "NAME")]
    pub level: Option<String>,
    #[command(flatten)]
    pub baking: Baking,
}

/// How a 3D level is read and baked.
#[derive(Args, Clone, Copy, Default, PartialEq)]
pub struct Baking {
    /// The headroom that a body needs, in metres [default: 1.8]
    #[arg(long, help_heading = "3D levels", value_name = "M")]
    height: Option<f32>,
    /// The highest step that it takes [default: 0.5]
    #[arg(long, help_heading = "3D levels", value_name = "M")]
    step: Option<f32>,
    /// The steepest slope that it walks [default: 45]
    #[arg(long, help_heading = "3D levels", value_name = "DEGREES")]
    slope: Option<f32>,
    /// The side of a cell [default: 0.25]
    #[arg(long, help_heading = "3D levels", value_name = "M")]
    cell_size: Option<f32>,
    /// The deepest drop off an edge that becomes a link [default: none]
    #[arg(long, help_heading = "3D levels", value_name = "M")]
    drop: Option<f32>,
    /// The widest gap that becomes a link [default: none]
    #[arg(long, help_heading = "3D levels", value_name = "M")]
    jump: Option<f32>,
    /// Take the file for a navigation mesh that was made for bodies of this radius
    #[arg(long, help_heading = "3D levels", value_name = "M")]
    navmesh_radius: Option<f32>,
    /// The axis that is up in the file: y or z [default: y]
    #[arg(long, help_heading = "3D levels", value_name = "AXIS", value_parser = by_name::<Up>)]
    up: Option<Up>,
    /// A factor on the file's coordinates, such as 0.01 for centimetres
    #[arg(long, help_heading = "3D levels", value_name = "F")]
    scale: Option<f32>,
}

impl Baking {
    pub fn settings(&self, usual: BakeSettings) -> BakeSettings {
        BakeSettings {
            height: self.height.unwrap_or(usual.height),
            step: self.step.unwrap_or(usual.step),
            slope: self.slope.unwrap_or(usual.slope),
            cell_size: self.cell_size.unwrap_or(usual.cell_size),
            drop: self.drop.unwrap_or(usual.drop),
            jump: self.jump.unwrap_or(usual.jump),
            navmesh_radius: self.navmesh_radius.or(usual.navmesh_radius),
        }
    }

    pub fn import(&self, usual: Import) -> Import {
        Import { up: self.up.or(usual.up), scale: self.scale.or(usual.scale) }
    }
}

impl MapPart {
    /// A flat map in cells, or a level in metres with the time that it took to bake.
    pub fn load_map(&self, path: &Path) -> Result<(NavGrid, Option<Duration>)> {
        let selection = Selection { layer: self.layer.clone(), level: self.level.clone() };
        if !level::is_level(path) || selection != Selection::default() {
            let grid = maps::load_with(path, &selection)?.with_layout(None);
            ensure!(
                self.baking == Baking::default(),
                "{}: this is a flat map, and some options are for a 3D level",
                path.display()
            );
            return Ok((NavGrid::new(grid), None));
        }
        let (triangles, began) = (level::read(path, self.baking.import(Import::default()))?, Instant::now());
        let grid = level::bake(&triangles, &self.baking.settings(BakeSettings::default()));
        Ok((NavGrid::new(grid.with_context(|| path.display().to_string())?), Some(began.elapsed())))
    }

    /// A scenario, a bare map or a name from the gallery, with this part in place of its own.
    pub fn find_scenario(&self, name: &Path) -> Result<Scenario> {
        let (found, Self { layer, level, baking }) = (Scenario::find(name)?, self.clone());
        let (bake, import) = (baking.settings(found.bake), baking.import(found.import));
        Ok(Scenario { layer: layer.or(found.layer), level: level.or(found.level), bake, import, ..found })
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

/// Reads a name as a settings file spells it.
pub fn by_name<T: DeserializeOwned>(name: &str) -> Result<T, value::Error> {
    T::deserialize(name.into_deserializer())
}
