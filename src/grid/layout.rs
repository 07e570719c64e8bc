//! Where an editor draws a map.

use glam::{IVec2, Vec2};
use serde::{Deserialize, Serialize};

/// Where an editor draws a map's cells, in its pixels, with y down.
// Snapshots store it, so its fields keep their names and meanings.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Layout {
    /// The outer corner of cell (0, 0).
    pub origin: Vec2,
    /// The step to the next cell of a row.
    pub column: Vec2,
    /// The step to the next row.
    pub row: Vec2,
    /// The top left and bottom right corners of the whole picture.
    pub picture: [Vec2; 2],
    /// The editor's own coordinates for cell (0, 0), which are not zero only on an infinite map.
    pub first_tile: IVec2,
}
