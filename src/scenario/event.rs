//! Changes to the map that happen once.

use serde::{Deserialize, Serialize};

use super::Cells;
use super::error::{Checked, amount, ensure};
use crate::grid::Grid;

/// A change to the map.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Event {
    /// When, in seconds.
    pub at: f32,
    /// Cells to block.
    pub block: Option<Cells>,
    /// Cells to open.
    pub clear: Option<Cells>,
}

impl Event {
    pub(super) fn check(&self, grid: &Grid) -> Checked {
        amount("at", self.at)?;
        ensure(self.block.is_some() != self.clear.is_some(), "", "an event needs either `block` or `clear`")?;
        self.block.map(|cells| cells.on(grid, "block")).transpose()?;
        self.clear.map(|cells| cells.on(grid, "clear")).transpose().map(drop)
    }
}
