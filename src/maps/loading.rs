//! Hands a file to the reader of its format.

use std::path::{Path, PathBuf};

use super::files::{Files, as_text, extension, read_file};
use super::{MapError, Selection, from_text, level};
#[cfg(feature = "formats")]
use super::{editors, pixels};
use crate::grid::Grid;

/// The extensions of map files. A file with any other is read as text.
pub const EXTENSIONS: &[&str] = &["map", "txt", "tmx", "tmj", "json", "ldtk", "png", "glb", "gltf", "obj"];

/// Reads a map file, in the format that its extension names.
pub fn load(path: impl AsRef<Path>) -> Result<Grid, MapError> {
    load_with(path, &Selection::default())
}

/// Reads one layer or level of a map file.
pub fn load_with(path: impl AsRef<Path>, selection: &Selection) -> Result<Grid, MapError> {
    load_from(&mut read_file, path.as_ref(), selection)
}

/// Reads a map from memory, where there may be no files, as in a browser. `name` gives the format
/// by its extension. A map that refers to other files needs [`load`] or the asset server.
///
/// ```
/// let grid = throng::maps::from_bytes("yard.txt", b"..#\n...", &Default::default())?;
/// assert_eq!(grid.size().x, 3);
/// # Ok::<(), throng::maps::MapError>(())
/// ```
pub fn from_bytes(name: impl AsRef<Path>, bytes: &[u8], selection: &Selection) -> Result<Grid, MapError> {
    let name = name.as_ref();
    let mut only_itself = |file: &Path| match file == name {
        true => Ok(bytes.to_vec()),
        false => Err(MapError::new("a map that is read from memory cannot refer to this file").in_file(file)),
    };
    load_from(&mut only_itself, name, selection)
}

/// The files that [`load_with`] reads: the map's own, and its tilesets, templates and levels.
///
/// This loads the map. If that fails, the list ends where loading did, and may name a missing file.
pub fn dependencies(path: impl AsRef<Path>, selection: &Selection) -> Vec<PathBuf> {
    let mut files = Vec::new();
    let mut noting = |file: &Path| {
        files.push(file.to_owned());
        read_file(file)
    };
    _ = load_from(&mut noting, path.as_ref(), selection);
    files
}

pub(crate) fn load_from(files: &mut Files, path: &Path, selection: &Selection) -> Result<Grid, MapError> {
    let mut load = || {
        let bytes = files(path)?;
        match extension(path).as_str() {
            #[cfg(feature = "formats")]
            "tmx" | "tmj" | "json" | "ldtk" => editors::load(files, path, as_text(&bytes)?, selection),
            #[cfg(not(feature = "formats"))]
            "tmx" | "tmj" | "json" | "ldtk" | "png" => Err(MapError::new("this format needs the `formats` feature")),
            "ldtkl" => Err(MapError::new("this is part of an LDtk project: open the .ldtk file and choose the level")),
            _ if *selection != Selection::default() => Err(MapError::new("this format has no layers or levels")),
            #[cfg(feature = "formats")]
            "png" => pixels::from_png(&bytes),
            _ if level::is_level(path) => {
                level::bake(&level::read_from(files, path, &bytes, Default::default())?, &Default::default())
            }
            _ => from_text(as_text(&bytes)?),
        }
    };
    load().map_err(|error| error.in_file(path))
}
