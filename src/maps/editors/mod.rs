//! The files of level editors, and what they have in common.

mod ldtk;
mod names;
mod tiled;

use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;

use super::{Files, MapError, Selection, as_text, extension};
use crate::grid::Grid;

pub(super) fn load(files: &mut Files, path: &Path, text: &str, selection: &Selection) -> Result<Grid, MapError> {
    // Both editors can save as .json.
    if extension(path) == "ldtk" || (extension(path) == "json" && text.contains("\"jsonVersion\"")) {
        ldtk::load(files, path, text, selection)
    } else if selection.level.is_some() {
        Err(MapError::new("a Tiled map has no levels"))
    } else {
        tiled::load(files, path, text, selection.layer.as_deref())
    }
}

fn from_json<T: DeserializeOwned>(text: &str) -> Result<T, MapError> {
    serde_json::from_str(text).map_err(|error| {
        let (line, column) = (error.line(), error.column());
        let cause =
            error.to_string().replace(&format!("at line {line} column {column}"), &format!("at column {column}"));
        MapError::at(line, cause)
    })
}

/// The file that `owner` refers to as `reference`.
fn beside(owner: &Path, reference: &str) -> PathBuf {
    owner.parent().unwrap_or(owner).join(reference.replace('\\', "/"))
}

/// Reads a file that a map refers to. Errors name that file.
fn read_part<T>(
    files: &mut Files,
    path: &Path,
    parse: impl FnOnce(&str) -> Result<T, MapError>,
) -> Result<T, MapError> {
    files(path).and_then(|bytes| parse(as_text(&bytes)?)).map_err(|error| error.in_file(path))
}
