//! Map files and generators.

#[cfg(feature = "assets")]
mod asset;
mod generate;
#[cfg(feature = "formats")]
mod ldtk;
mod pixels;
#[cfg(feature = "formats")]
mod placement;
mod text;
#[cfg(feature = "formats")]
mod tiled;

use tempfile::TempDir;
use throng::grid::Grid;
use throng::maps::{self, MapError, Selection};

/// A new folder that holds `files`.
fn folder(files: &[(&str, impl AsRef<[u8]>)]) -> TempDir {
    let folder = TempDir::new().unwrap();
    for (name, contents) in files {
        let path = folder.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, contents).unwrap();
    }
    folder
}

/// Loads the first of `files`, and gives its rows or else the message.
fn load(files: &[(&str, impl AsRef<[u8]>)], layer: Option<&str>, level: Option<&str>) -> String {
    let selection = Selection { layer: layer.map(Into::into), level: level.map(Into::into) };
    show(maps::load_with(folder(files).path().join(files[0].0), &selection))
}

/// The rows with spaces between them, or the message.
fn show(result: Result<Grid, MapError>) -> String {
    result.map_or_else(|error| error.to_string(), |grid| maps::to_text(&grid).trim().replace('\n', " "))
}

#[track_caller]
fn assert_says(message: &str, part: &str) {
    assert!(message.contains(part), "{message:?} lacks {part:?}");
}
