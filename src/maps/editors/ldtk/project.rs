//! Reads the levels of a project.

use std::collections::BTreeMap;
use std::path::Path;

use glam::{IVec2, Vec2, vec2};
use serde::Deserialize;

use super::super::names::{ask_for, is_called, means_collision, means_wall, terrain_named};
use super::super::reading::{beside, from_json, read_part};
use super::world;
use crate::grid::{Area, Grid, Layout, Terrain};
use crate::maps::files::Files;
use crate::maps::{MapError, Selection};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Project {
    world_layout: Option<String>,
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
#[serde(rename_all = "camelCase")]
struct World {
    world_layout: Option<String>,
    identifier: String,
    levels: Vec<Level>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Level {
    identifier: String,
    #[serde(default)]
    world_x: f32,
    #[serde(default)]
    world_y: f32,
    px_wid: Option<f32>,
    px_hei: Option<f32>,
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
    #[serde(rename = "__gridSize", default)]
    cell_size: u16,
    #[serde(rename = "__pxTotalOffsetX", default)]
    offset_x: f32,
    #[serde(rename = "__pxTotalOffsetY", default)]
    offset_y: f32,
    #[serde(rename = "intGridCsv", default)]
    values: Vec<u32>,
}

/// A level with what it can be asked for by, and the pixel at which it begins.
struct Placed<'a> {
    world: &'a str,
    name: String,
    level: &'a Level,
    corner: Vec2,
}

pub fn load(files: &mut Files, path: &Path, text: &str, selection: &Selection) -> Result<Grid, MapError> {
    let (project, wanted): (Project, _) = (from_json(text)?, selection.level.as_deref());
    let all = project.levels();
    let unclear = || ask_for("level", wanted, all.iter().map(|it| &it.name));
    let named = |name: for<'a> fn(&'a Placed) -> [&'a str; 2]| -> Vec<_> {
        all.iter().filter(|it| wanted.is_none_or(|wanted| name(it).iter().any(|it| is_called(it, wanted)))).collect()
    };
    let mut read = |it: &&Placed| project.read(files, path, it, selection.layer.as_deref());
    match (&named(|it| [&it.name, &it.level.identifier])[..], &named(|it| [it.world; 2])[..]) {
        ([level], _) => read(level),
        (_, levels @ [first, ..]) if levels.iter().all(|it| it.world == first.world) => {
            world::join(&levels.iter().map(read).collect::<Result<Vec<_>, _>>()?).ok_or_else(unclear)?
        }
        _ => Err(unclear()),
    }
}

/// Every level by itself, with its name.
#[cfg(feature = "assets")]
pub fn load_levels(
    files: &mut Files,
    path: &Path,
    text: &str,
    layer: Option<&str>,
) -> Result<Vec<(String, Grid)>, MapError> {
    let project: Project = from_json(text)?;
    project.levels().iter().map(|it| Ok((it.name.clone(), project.read(files, path, it, layer)?))).collect()
}

impl Project {
    fn levels(&self) -> Vec<Placed<'_>> {
        let worlds = self.worlds.iter().map(|it| (it.identifier.as_str(), &it.world_layout, &it.levels));
        let mut placed = Vec::new();
        for (world, layout, levels) in [("", &self.world_layout, &self.levels)].into_iter().chain(worlds) {
            // In a row or a column, levels have no coordinates.
            let (mut next, line) = (Vec2::ZERO, layout.as_deref().and_then(|it| it.strip_prefix("Linear")));
            for level in levels {
                let name =
                    if world.is_empty() { level.identifier.clone() } else { format!("{world}/{}", level.identifier) };
                placed.push(Placed {
                    world,
                    name,
                    level,
                    corner: line.map_or(vec2(level.world_x, level.world_y), |_| next),
                });
                let size = vec2(level.px_wid.unwrap_or(0.0), level.px_hei.unwrap_or(0.0));
                next += size * if line == Some("Vertical") { Vec2::Y } else { Vec2::X };
            }
        }
        placed
    }

    fn read(&self, files: &mut Files, path: &Path, it: &Placed, layer: Option<&str>) -> Result<Grid, MapError> {
        let to_grid = |level: &Level| self.to_grid(level, it.corner, layer);
        match (&it.level.layer_instances, &it.level.external_rel_path) {
            (None, Some(file)) => read_part(files, &beside(path, file), |text| to_grid(&from_json(text)?)),
            _ => to_grid(it.level),
        }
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

    fn to_grid(&self, level: &Level, corner: Vec2, wanted: Option<&str>) -> Result<Grid, MapError> {
        let layer @ Layer { name, width, height, values, .. } = self.layer(level, wanted)?;
        let size = Grid::check_size((*width).into(), (*height).into())?;
        if values.len() != size.element_product() as usize {
            return Err(MapError::new(format!("layer {name:?} is {width}×{height}, but has {} values", values.len())));
        }
        let terrains = self.terrains(layer);
        // Whole cells of an offset move the values within the level, and the rest of it moves the grid.
        let (side, offset) = (f32::from(layer.cell_size.max(1)), vec2(layer.offset_x, layer.offset_y));
        let shift = (offset / side).round();
        let value = |cell: IVec2| {
            let source = cell.saturating_sub(shift.as_ivec2());
            if (Area { min: IVec2::ZERO, max: size }).contains(source) {
                values[(source.y * size.x + source.x) as usize]
            } else {
                0
            }
        };
        let grid = Grid::from_fn(*width, *height, |cell| terrains.get(&value(cell)).copied().unwrap_or(Terrain::WALL))?;
        let pixels = level.px_wid.zip(level.px_hei).map_or(size.as_vec2() * side, Vec2::from);
        let (origin, picture) = (corner + offset - shift * side, [corner, corner + pixels]);
        Ok(grid.with_layout(Some(Layout {
            origin,
            column: Vec2::X * side,
            row: Vec2::Y * side,
            picture,
            first_tile: IVec2::ZERO,
        })))
    }
}

fn only<T>(mut items: impl Iterator<Item = T>) -> Option<T> {
    items.next().filter(|_| items.next().is_none())
}
