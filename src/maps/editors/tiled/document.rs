//! One of Tiled's files, in XML or in JSON.

use std::path::Path;

use serde::de::DeserializeOwned;

use super::super::reading::from_json;
use super::tmx;
use crate::maps::MapError;
use crate::maps::files::extension;

/// Reads a map, tileset or template, whose XML has the element `root`.
pub(super) fn parse<T: DeserializeOwned>(path: &Path, text: &str, root: &str) -> Result<T, MapError> {
    if matches!(extension(path).as_str(), "json" | "tmj" | "tsj" | "tj") {
        return from_json(text);
    }
    tmx::from_xml(text, root)
}
