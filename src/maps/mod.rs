//! Map files and generators.

mod benchmark;
mod error;
mod text;

use std::path::Path;

use serde::{Deserialize, Serialize};

pub use benchmark::{Benchmark, BenchmarkQuery, load_benchmark};
pub use error::MapError;
pub use text::{from_text, to_movingai, to_text};

use crate::grid::Grid;

/// Which part of an editor's file is the map. Whatever is left out must be obvious.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Selection {
    /// The layer that holds the walls.
    pub layer: Option<String>,
    /// The level of an LDtk project.
    pub level: Option<String>,
}

/// Reads a map file of any supported format.
pub fn load(path: impl AsRef<Path>) -> Result<Grid, MapError> {
    load_with(path, &Selection::default())
}

/// Reads one layer or level of a map file.
pub fn load_with(path: impl AsRef<Path>, _selection: &Selection) -> Result<Grid, MapError> {
    let path = path.as_ref();
    let text = std::fs::read_to_string(path).map_err(|error| MapError::new(error).in_file(path))?;
    from_text(&text).map_err(|error| error.in_file(path))
}
