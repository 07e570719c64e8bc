//! What entities lay over a grid. It is kept apart from the game's own edits, so that neither
//! undoes the other.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{Area, Layer};

/// What an entity does to a cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(crate) enum Mark {
    /// Admits only the holders of any of these keys, and so nobody if there are none.
    Locked(u32),
    /// An agent on these layers holds position there.
    Held(u8),
    /// A door that stops bodies and fire just now, though routes lead through it.
    Shut,
}

impl Mark {
    pub const BLOCKED: Self = Self::Locked(0);
}

/// A mark on an area.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(crate) struct Stamp {
    /// As y and then x, so that stamps sort row by row.
    corners: [[i32; 2]; 2],
    pub mark: Mark,
}

impl Stamp {
    pub fn new(area: Area, mark: Mark) -> Self {
        Self { corners: [area.min, area.max].map(|corner| [corner.y, corner.x]), mark }
    }

    pub fn area(self) -> Area {
        let [min, max] = self.corners.map(|[y, x]| [x, y].into());
        Area { min, max }
    }
}

/// How often each mark lies on each cell.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Overlay(BTreeMap<Mark, Counts>);

#[derive(Clone, Serialize, Deserialize)]
struct Counts {
    cells: Layer<u16>,
    total: u64,
}

impl Overlay {
    /// Lays a mark on some of a grid's `cells`, or lifts it.
    pub fn mark(&mut self, mark: Mark, indices: impl Iterator<Item = usize>, cells: usize, laid: bool) {
        let counts = self.0.entry(mark).or_insert_with(|| Counts { cells: Layer::new(cells, 0), total: 0 });
        let change = if laid { 1 } else { -1 };
        for index in indices {
            counts.cells[index] = counts.cells[index].wrapping_add_signed(change);
            counts.total = counts.total.wrapping_add_signed(change.into());
        }
        if counts.total == 0 {
            self.0.remove(&mark);
        }
    }

    /// The counts of each mark that `matters`.
    #[inline]
    pub fn layers(&self, matters: impl Fn(Mark) -> bool) -> impl Iterator<Item = &Layer<u16>> {
        self.0.iter().filter(move |&(&mark, _)| matters(mark)).map(|(_, counts)| &counts.cells)
    }

    #[inline]
    pub fn marks_at(&self, index: usize) -> impl Iterator<Item = Mark> {
        self.0.iter().filter(move |(_, counts)| counts.cells[index] > 0).map(|(&mark, _)| mark)
    }
}
