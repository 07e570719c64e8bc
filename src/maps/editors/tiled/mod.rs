//! Tiled maps. XML is first put into the shape of Tiled's JSON, so that a map, its tilesets and its
//! templates may each be either, and all that follows is written once.

mod collision;
mod marks;
mod model;
mod outline;
mod painter;
mod parts;
mod tile_data;
mod tmx;

use std::path::Path;

use serde::de::DeserializeOwned;

use super::{Files, MapError, extension, from_json};
use crate::grid::Grid;

pub(super) fn load(files: &mut Files, path: &Path, text: &str, layer: Option<&str>) -> Result<Grid, MapError> {
    let mut map: model::Map = parse(path, text, "map")?;
    if !matches!(map.orientation.as_str(), "orthogonal" | "isometric") {
        return Err(MapError::new(format!("the map is {:?}, but must be orthogonal or isometric", map.orientation)));
    }
    if map.tilewidth == 0 || map.tileheight == 0 {
        return Err(MapError::new("the map's tiles have no size"));
    }
    let tiles = parts::Parts::new(files).complete(&mut map, path)?;
    collision::to_grid(&map, &tiles, layer)
}

/// Reads a map, tileset or template, whose XML has the element `root`.
fn parse<T: DeserializeOwned>(path: &Path, text: &str, root: &str) -> Result<T, MapError> {
    if matches!(extension(path).as_str(), "json" | "tmj" | "tsj" | "tj") {
        return from_json(text);
    }
    tmx::from_xml(text, root)
}
