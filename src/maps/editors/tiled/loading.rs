//! From the text of a Tiled map to its grid.

use std::path::Path;

use super::document::parse;
use super::{collision, model, parts};
use crate::grid::Grid;
use crate::maps::MapError;
use crate::maps::files::Files;

pub fn load(files: &mut Files, path: &Path, text: &str, layer: Option<&str>) -> Result<Grid, MapError> {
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
