//! LDtk projects: one IntGrid layer of one level is the map.

use std::collections::BTreeMap;
use std::path::Path;

use serde::Deserialize;

use super::names::{ask_for, is_called, means_collision, means_wall, terrain_named};
use super::reading::{beside, from_json, read_part};
use crate::grid::{Grid, Terrain};
use crate::maps::files::Files;
use crate::maps::{MapError, Selection};

#[derive(Deserialize)]
struct Project {
    defs: Definitions,
    #[serde(default)]
    levels: Vec<Level>,
    #[serde(default)]
    worlds: Vec<World>,
}

#[derive(Deserialize)]
struct Definitions {
    layers: Vec<LayerDefinition>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct LayerDefinition {
    identifier: String,
    int_grid_values: Vec<ValueDefinition>,
    int_grid_values_groups: Vec<ValueDefinition>,
}

/// A value of an IntGrid, or a group of them.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct ValueDefinition {
    #[serde(alias = "uid")]
    value: u32,
    identifier: Option<String>,
    group_uid: u32,
}

#[derive(Deserialize)]
struct World {
    identifier: String,
    levels: Vec<Level>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Level {
    identifier: String,
    external_rel_path: Option<String>,
    layer_instances: Option<Vec<Layer>>,
}

#[derive(Deserialize)]
struct Layer {
    #[serde(rename = "__identifier")]
    name: String,
    #[serde(rename = "__type")]
    kind: String,
    #[serde(rename = "__cWid")]
    width: u32,
    #[serde(rename = "__cHei")]
    height: u32,
    #[serde(rename = "intGridCsv", default)]
    values: Vec<u32>,
}

pub(super) fn load(files: &mut Files, path: &Path, text: &str, selection: &Selection) -> Result<Grid, MapError> {
    let project: Project = from_json(text)?;
    let level = project.level(selection.level.as_deref())?;
    let to_grid = |level: &Level| project.to_grid(level, selection.layer.as_deref());
    match (&level.layer_instances, &level.external_rel_path) {
        (None, Some(file)) => read_part(files, &beside(path, file), |text| to_grid(&from_json(text)?)),
        _ => to_grid(level),
    }
}

impl Project {
    fn level(&self, wanted: Option<&str>) -> Result<&Level, MapError> {
        let mut levels: Vec<_> = self.levels.iter().map(|level| (level.identifier.clone(), level)).collect();
        for world in &self.worlds {
            levels
                .extend(world.levels.iter().map(|level| (format!("{}/{}", world.identifier, level.identifier), level)));
        }
        let fits = |(path, level): &&(String, &Level)| {
            wanted.is_none_or(|wanted| is_called(path, wanted) || is_called(&level.identifier, wanted))
        };
        let found = only(levels.iter().filter(fits)).map(|&(_, level)| level);
        found.ok_or_else(|| ask_for("level", wanted, levels.iter().map(|(path, _)| path)))
    }

    fn layer<'a>(&self, level: &'a Level, wanted: Option<&str>) -> Result<&'a Layer, MapError> {
        let layers = level.layer_instances.iter().flatten().filter(|layer| layer.kind == "IntGrid");
        let only_one = |fits: &dyn Fn(&Layer) -> bool| only(layers.clone().filter(|layer| fits(layer)));
        let found = match wanted {
            Some(wanted) => only_one(&|layer| is_called(&layer.name, wanted)),
            None => only_one(&|_| true)
                .or_else(|| only_one(&|layer| means_collision(&layer.name)))
                .or_else(|| only_one(&|layer| means_wall(&layer.name))),
        };
        found.ok_or_else(|| ask_for("IntGrid layer", wanted, layers.map(|layer| &layer.name)))
    }

    /// The values that are named after a terrain, or are in a group that is.
    fn terrains(&self, layer: &Layer) -> BTreeMap<u32, Terrain> {
        let named = |value: &ValueDefinition| terrain_named(value.identifier.as_deref()?);
        let mut terrains = BTreeMap::from([(0, Terrain::GROUND)]);
        for definition in self.defs.layers.iter().filter(|definition| definition.identifier == layer.name) {
            for value in &definition.int_grid_values {
                let group = definition.int_grid_values_groups.iter().find(|group| group.value == value.group_uid);
                // A platformer's "grass" in the group "walls" is a wall.
                let of_group = group.and_then(named);
                let terrain = of_group.filter(|&terrain| terrain == Terrain::WALL).or(named(value)).or(of_group);
                terrains.extend(terrain.map(|terrain| (value.value, terrain)));
            }
        }
        terrains
    }

    fn to_grid(&self, level: &Level, wanted: Option<&str>) -> Result<Grid, MapError> {
        let layer @ Layer { name, width, height, values, .. } = self.layer(level, wanted)?;
        let size = Grid::check_size((*width).into(), (*height).into())?;
        if values.len() != size.element_product() as usize {
            return Err(MapError::new(format!("layer {name:?} is {width}×{height}, but has {} values", values.len())));
        }
        let terrains = self.terrains(layer);
        Ok(Grid::from_fn(*width, *height, |cell| {
            terrains.get(&values[(cell.y * size.x + cell.x) as usize]).copied().unwrap_or(Terrain::WALL)
        })?)
    }
}

fn only<T>(mut items: impl Iterator<Item = T>) -> Option<T> {
    items.next().filter(|_| items.next().is_none())
}
