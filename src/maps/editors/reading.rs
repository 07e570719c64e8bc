//! Reads an editor's JSON, and the files that a map refers to.

use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;

use crate::maps::MapError;
use crate::maps::files::{Files, as_text};

pub(super) fn from_json<T: DeserializeOwned>(text: &str) -> Result<T, MapError> {
    serde_json::from_str(text).map_err(|error| {
        let (line, column) = (error.line(), error.column());
        let cause =
            error.to_string().replace(&format!("at line {line} column {column}"), &format!("at column {column}"));
        MapError::at(line, cause)
    })
}

/// The file that `owner` refers to as `reference`.
pub(super) fn beside(owner: &Path, reference: &str) -> PathBuf {
    owner.parent().unwrap_or(owner).join(reference.replace('\\', "/"))
}

/// Reads a file that a map refers to. Errors name that file.
pub(super) fn read_part<T>(
    files: &mut Files,
    path: &Path,
    parse: impl FnOnce(&str) -> Result<T, MapError>,
) -> Result<T, MapError> {
    files(path).and_then(|bytes| parse(as_text(&bytes)?)).map_err(|error| error.in_file(path))
}
