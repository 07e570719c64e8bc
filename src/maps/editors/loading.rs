//! Tells which editor wrote a file.

use std::path::Path;

use super::{ldtk, tiled};
use crate::grid::Grid;
use crate::maps::files::{Files, extension};
use crate::maps::{MapError, Selection};

pub fn load(files: &mut Files, path: &Path, text: &str, selection: &Selection) -> Result<Grid, MapError> {
    // Both editors can save as .json.
    if extension(path) == "ldtk" || (extension(path) == "json" && text.contains("\"jsonVersion\"")) {
        ldtk::load(files, path, text, selection)
    } else if selection.level.is_some() {
        Err(MapError::new("a Tiled map has no levels"))
    } else {
        tiled::load(files, path, text, selection.layer.as_deref())
    }
}
