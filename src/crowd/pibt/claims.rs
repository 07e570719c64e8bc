//! Who stands on each cell in one round, and who means to cross it.

use bevy::prelude::*;

use crate::grid::Area;

/// A body's plan to cross a cell.
#[derive(Clone, Copy)]
pub(super) struct Claim {
    pub owner: usize,
    pub heading: IVec2,
    /// When it will be there.
    pub seconds: f32,
    pub is_narrow: bool,
    /// Nobody else may use the cell, whichever way they go.
    pub is_sole: bool,
    /// Its owner has been refused for now, and only keeps its place in the queue.
    pub is_wish: bool,
}

/// Any number of values for each cell. A chained hash table, so that the newest can be taken back.
pub(super) struct ByCell<T> {
    /// Entries are numbered from 1.
    heads: Vec<u32>,
    entries: Vec<(IVec2, u32, T)>,
}

impl<T: Copy> ByCell<T> {
    pub fn with_capacity(capacity: usize) -> Self {
        Self { heads: vec![0; (2 * capacity).next_power_of_two()], entries: Vec::with_capacity(capacity) }
    }

    #[inline]
    fn slot(&self, cell: IVec2) -> usize {
        cell.y.wrapping_mul(0x3C6E_F35F).wrapping_add(cell.x) as usize & (self.heads.len() - 1)
    }

    #[inline]
    pub fn insert(&mut self, area: Area, value: T) {
        area.cells().for_each(|cell| {
            let slot = self.slot(cell);
            self.entries.push((cell, self.heads[slot], value));
            self.heads[slot] = self.entries.len() as u32;
        });
    }

    /// Shows the values in an area to `accept`, until it takes one.
    #[inline]
    pub fn find(&self, area: Area, mut accept: impl FnMut(T) -> bool) -> Option<T> {
        for y in area.min.y..area.max.y {
            for x in area.min.x..area.max.x {
                let mut number = self.heads[self.slot(ivec2(x, y))];
                while let Some(&(cell, next, value)) = self.entries.get((number as usize).wrapping_sub(1)) {
                    if cell == ivec2(x, y) && accept(value) {
                        return Some(value);
                    }
                    number = next;
                }
            }
        }
        None
    }

    pub fn len(&self) -> usize {
        self.entries.len()
    }

    /// Takes back all but the first `len` values.
    pub fn truncate(&mut self, len: usize) {
        while self.entries.len() > len
            && let Some((cell, next, _)) = self.entries.pop()
        {
            let slot = self.slot(cell);
            self.heads[slot] = next;
        }
    }
}
