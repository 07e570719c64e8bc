//! Which layers of a Tiled map hold its walls.

use glam::DVec2;

use super::super::names::{ask_for, is_called, means_collision};
use super::marks::mark_of;
use super::model::{Layer, Map};
use super::painter::Painter;
use super::parts::Tiles;
use super::rule::{Mark, WALL};
use crate::grid::Grid;
use crate::maps::MapError;

/// A layer of tiles or objects, with what it takes from the groups around it.
struct Leaf<'a> {
    layer: &'a Layer,
    /// The groups' names and its own.
    path: Vec<&'a str>,
    offset: DVec2,
    /// For whatever in it has no mark of its own.
    mark: Option<Mark>,
}

fn leaves<'a>(layers: &'a [Layer], group: Option<&Leaf<'a>>, found: &mut Vec<Leaf<'a>>) {
    for layer in layers.iter().filter(|layer| layer.kind != "imagelayer") {
        let (path, offset, mark) = group.map(|group| (&group.path[..], group.offset, group.mark)).unwrap_or_default();
        let leaf = Leaf {
            layer,
            path: [path, &[layer.name.as_str()]].concat(),
            offset: offset + DVec2::new(layer.offsetx, layer.offsety),
            mark: mark_of(&layer.name, &layer.class, &layer.properties).or(mark),
        };
        if layer.layers.is_empty() { found.push(leaf) } else { leaves(&layer.layers, Some(&leaf), found) }
    }
}

pub(super) fn to_grid(map: &Map, tiles: &Tiles, wanted: Option<&str>) -> Result<Grid, MapError> {
    let mut layers = Vec::new();
    leaves(&map.layers, None, &mut layers);
    let unclear = ask_for("layer", wanted, layers.iter().map(|leaf| leaf.path.join("/")));
    let mut painter = Painter::new(map, tiles, layers.iter().map(|leaf| leaf.layer))?;
    let is_collision = |leaf: &Leaf| leaf.mark == Some(WALL) && leaf.path.iter().any(|name| means_collision(name));
    if let Some(wanted) = wanted {
        let has_part = |path: &[&str], names| path.windows(names).any(|part| is_called(&part.join("/"), wanted));
        layers.retain(|leaf| (1..=leaf.path.len()).any(|names| has_part(&leaf.path, names)));
    } else if layers.iter().any(is_collision) {
        // Beside a collision layer, one that is only called "Walls" is a picture.
        for leaf in layers.iter_mut().filter(|leaf| leaf.mark == Some(WALL) && !is_collision(leaf)) {
            leaf.mark = mark_of("", &leaf.layer.class, &leaf.layer.properties);
        }
    }
    layers.iter().try_for_each(|leaf| painter.layer(leaf.layer, leaf.offset, leaf.mark))?;

    let has_walls = painter.drew_wall || layers.iter().any(|leaf| leaf.mark == Some(WALL));
    // Water alone says too little where another layer may hold trees and houses.
    let is_clear = has_walls || (painter.drew_terrain && (wanted.is_some() || layers.len() == 1));
    if !is_clear {
        if wanted.is_none() || layers.is_empty() {
            return Err(unclear);
        }
        layers.iter().try_for_each(|leaf| painter.layer(leaf.layer, leaf.offset, Some(WALL)))?;
    }
    Ok(painter.canvas.to_grid()?.with_layout(Some(painter.layout())))
}
