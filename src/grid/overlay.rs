//! What entities lay over a grid. It is kept apart from the game's own edits, so that neither
//! undoes the other.

use glam::IVec2;
use serde::{Deserialize, Serialize};

use super::{Area, Grid};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) enum Ink {
    Block,
    /// Admits the holders of any of these keys.
    Door(u32),
    /// Adds to a cell's cost.
    Toll(i16),
}

/// Each layer is empty until it is first used.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Overlay {
    blocks: Vec<u16>,
    locks: Vec<u32>,
    tolls: Vec<u16>,
}

impl Overlay {
    #[inline]
    pub fn blocks(&self, index: usize) -> bool {
        self.blocks.get(index).is_some_and(|&count| count > 0)
    }

    #[inline]
    pub fn lock(&self, index: usize) -> u32 {
        self.locks.get(index).copied().unwrap_or(0)
    }

    #[inline]
    pub fn toll(&self, index: usize) -> u16 {
        self.tolls.get(index).copied().unwrap_or(0)
    }
}

/// Zeroed pages cost nothing until they are written, so this is quick on any map.
pub(super) fn filled<T: Clone + Default>(layer: &mut Vec<T>, cells: usize) -> &mut [T] {
    if layer.is_empty() {
        *layer = vec![T::default(); cells];
    }
    layer
}

impl Grid {
    /// Lays ink over an area, or lifts it.
    pub(crate) fn mark(&mut self, area: Area, ink: Ink, laid: bool) {
        let cells = self.terrain.len();
        self.edit(area, |Grid { overlay, .. }, index| {
            let add = |count: &mut u16, by: i16| *count = count.saturating_add_signed(if laid { by } else { -by });
            match ink {
                Ink::Block => add(&mut filled(&mut overlay.blocks, cells)[index], 1),
                Ink::Door(keys) => filled(&mut overlay.locks, cells)[index] = if laid { keys } else { 0 },
                Ink::Toll(toll) => add(&mut filled(&mut overlay.tolls, cells)[index], toll),
            }
        });
    }

    pub(crate) fn toll(&self, cell: IVec2) -> u16 {
        self.index(cell).map_or(0, |index| self.overlay.toll(index))
    }

    pub(crate) fn clear_overlay(&mut self) {
        self.overlay = Overlay::default();
    }
}
