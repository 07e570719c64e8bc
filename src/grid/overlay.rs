//! What entities lay over a grid. It is kept apart from the game's own edits, so that neither
//! undoes the other.

use glam::IVec2;
use serde::{Deserialize, Serialize};

use super::{Area, Grid, Layer};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) enum Ink {
    Block,
    /// Admits the holders of any of these keys.
    Door(u32),
    /// Adds to a cell's cost.
    Toll(i16),
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Overlay {
    pub blocks: Layer<u16>,
    pub locks: Layer<u32>,
    pub tolls: Layer<u16>,
}

impl Overlay {
    pub fn blank(cells: usize) -> Self {
        Self { blocks: Layer::new(cells, 0), locks: Layer::new(cells, 0), tolls: Layer::new(cells, 0) }
    }
}

impl Grid {
    /// Lays ink over an area, or lifts it.
    pub(crate) fn mark(&mut self, area: Area, ink: Ink, laid: bool) {
        self.edit(area, |Grid { overlay, .. }, index| {
            let add = |count: &mut u16, by: i16| *count = count.saturating_add_signed(if laid { by } else { -by });
            match ink {
                Ink::Block => add(&mut overlay.blocks[index], 1),
                Ink::Door(keys) => overlay.locks[index] = if laid { keys } else { 0 },
                Ink::Toll(toll) => add(&mut overlay.tolls[index], toll),
            }
        });
    }

    pub(crate) fn toll(&self, cell: IVec2) -> u16 {
        self.index(cell).map_or(0, |index| self.overlay.tolls[index])
    }

    pub(crate) fn clear_overlay(&mut self) {
        self.overlay = Overlay::blank(self.area().count());
    }
}
