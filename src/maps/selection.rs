//! Picking a map out of an editor's file.

use serde::{Deserialize, Serialize};

/// Which part of an editor's file is the map. Whatever is left out must be obvious.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Selection {
    /// The layer that holds the walls.
    pub layer: Option<String>,
    /// The level or world of an LDtk project. Without one, all the levels of its only world are joined.
    pub level: Option<String>,
}
