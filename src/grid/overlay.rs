//! What entities lay over a grid. It is kept apart from the game's own edits, so that neither
//! undoes the other.

use serde::{Deserialize, Serialize};

use super::Layer;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) enum OverlayKind {
    Block,
    /// Admits the holders of any of these keys.
    Door(u32),
    /// Adds to a cell's cost.
    Penalty(i16),
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Overlay {
    pub blocks: Layer<u16>,
    pub locks: Layer<u32>,
    pub penalties: Layer<u16>,
}

impl Overlay {
    pub fn blank(cells: usize) -> Self {
        Self { blocks: Layer::new(cells, 0), locks: Layer::new(cells, 0), penalties: Layer::new(cells, 0) }
    }

    /// Lays one kind of overlay on a cell, or lifts it.
    pub fn mark(&mut self, index: usize, kind: OverlayKind, laid: bool) {
        let add = |count: &mut u16, by: i16| *count = count.saturating_add_signed(if laid { by } else { -by });
        match kind {
            OverlayKind::Block => add(&mut self.blocks[index], 1),
            OverlayKind::Door(keys) => self.locks[index] = if laid { keys } else { 0 },
            OverlayKind::Penalty(penalty) => add(&mut self.penalties[index], penalty),
        }
    }
}
