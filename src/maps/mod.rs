//! Map files and generators.
//!
//! Plain text and Moving AI maps are always read. Tiled, LDtk and PNG need the `formats` feature.

mod benchmark;
mod canvas;
#[cfg(feature = "formats")]
mod editors;
mod error;
pub mod generate;
mod pixels;
mod text;

use std::io::Read;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

pub use benchmark::{Benchmark, BenchmarkQuery, load_benchmark};
pub use error::MapError;
pub use pixels::from_pixels;
pub use text::{from_text, to_movingai, to_text};

use crate::grid::Grid;

/// The extensions of map files. A file with any other is read as text.
pub const EXTENSIONS: &[&str] = &["map", "txt", "tmx", "tmj", "json", "ldtk", "png"];
/// The size of the largest file that is read.
pub const MAX_FILE_BYTES: u64 = 512 << 20;

/// Which part of an editor's file is the map. Whatever is left out must be obvious.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Selection {
    /// The layer that holds the walls.
    pub layer: Option<String>,
    /// The level of an LDtk project.
    pub level: Option<String>,
}

/// Gives the bytes of a map's file, and of those that it refers to.
pub(crate) type Files<'a> = dyn FnMut(&Path) -> Result<Vec<u8>, MapError> + 'a;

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
            _ => from_text(as_text(&bytes)?),
        }
    };
    load().map_err(|error| error.in_file(path))
}

fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase()
}

pub(crate) fn read_file(path: &Path) -> Result<Vec<u8>, MapError> {
    let read = || {
        let (file, mut bytes) = (std::fs::File::open(path)?, Vec::new());
        // A pipe has no length until it has been read.
        if file.metadata()?.len() > MAX_FILE_BYTES
            || file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)? as u64 > MAX_FILE_BYTES
        {
            return Err(std::io::Error::other(format!("the file is larger than {} MiB", MAX_FILE_BYTES >> 20)));
        }
        Ok(bytes)
    };
    read().map_err(|error| MapError::new(error).in_file(path))
}

pub(crate) fn as_text(bytes: &[u8]) -> Result<&str, MapError> {
    let text = str::from_utf8(bytes).map_err(|error| {
        MapError::at(bytes[..error.valid_up_to()].split(|&byte| byte == b'\n').count(), "this is not UTF-8 text")
    })?;
    Ok(text.trim_start_matches('\u{feff}'))
}
