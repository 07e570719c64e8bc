//! One bit a cell, so that a whole run of cells is tested with one load.

use glam::{IVec2, Vec2};
use triomphe::Arc;

use super::Area;
use super::paged::make_mut;

/// How many cells [`Bits::window`] returns.
pub(crate) const WINDOW: i32 = 56;
/// How many rows a coarse bitmap takes together.
pub(crate) const BAND: i32 = 8;
/// Set bits on both sides of each row, so that a window may hang over the edge.
const MARGIN: i32 = 64;
/// Clones share pages of this many rows until one is written.
const PAGE: usize = 32;

/// A bitmap in which everything outside the map is set.
#[derive(Clone)]
pub(crate) struct Bits {
    size: IVec2,
    stride: usize,
    pages: Arc<[Arc<[u8]>]>,
}

impl Bits {
    /// All set.
    pub fn full(size: IVec2) -> Self {
        let stride = (size.x + 2 * MARGIN) as usize / 8 + 1;
        let page: Arc<[u8]> = std::iter::repeat_n(u8::MAX, stride * PAGE).collect();
        Self { size, stride, pages: std::iter::repeat_n(page, (size.y as usize).div_ceil(PAGE)).collect() }
    }

    #[inline]
    fn row(&self, y: usize) -> &[u8] {
        &self.pages[y / PAGE][y % PAGE * self.stride..][..self.stride]
    }

    pub fn row_mut(&mut self, y: i32) -> Row<'_> {
        let page = make_mut(&mut make_mut(&mut self.pages)[y as usize / PAGE]);
        Row(&mut page[y as usize % PAGE * self.stride..][..self.stride])
    }

    #[inline]
    pub fn get(&self, x: i32, y: i32) -> bool {
        self.window(x, y) & 1 != 0
    }

    /// The [`WINDOW`] cells of row `y` from `x` on, lowest bit first.
    #[inline]
    pub fn window(&self, x: i32, y: i32) -> u64 {
        const ALL: u64 = (1 << WINDOW) - 1;
        let bit = x.wrapping_add(MARGIN) as u32;
        // The spare rows of the last page stay set.
        let (Some(page), true) = (self.pages.get(y as usize / PAGE), bit < (self.size.x + MARGIN) as u32) else {
            return ALL;
        };
        let first = y as usize % PAGE * self.stride + bit as usize / 8;
        let word =
            page.get(first..first + 8).and_then(<[u8]>::first_chunk).map_or(u64::MAX, |&it| u64::from_le_bytes(it));
        (word >> (bit % 8)) & ALL
    }

    /// The window at `x`, without the cells past `last`.
    #[inline]
    fn window_until(&self, x: i32, last: i32, y: i32) -> u64 {
        self.window(x, y) & ((2 << (last - x).min(WINDOW - 1)) - 1)
    }

    /// The first set cell of `first..=last` in row `y`.
    #[inline]
    pub fn first_set(&self, mut first: i32, last: i32, y: i32) -> Option<i32> {
        while first <= last {
            let bits = self.window_until(first, last, y);
            if bits != 0 {
                return Some(first + bits.trailing_zeros() as i32);
            }
            first += WINDOW;
        }
        None
    }

    /// The last set cell of `first..=last` in row `y`.
    #[inline]
    pub fn last_set(&self, first: i32, mut last: i32, y: i32) -> Option<i32> {
        while first <= last {
            let from = first.max(last - WINDOW + 1);
            if let Some(highest) = self.window_until(from, last, y).checked_ilog2() {
                return Some(from + highest as i32);
            }
            last = from - 1;
        }
        None
    }

    #[inline]
    pub fn any(&self, area: Area) -> bool {
        (area.min.y..area.max.y).any(|y| self.first_set(area.min.x, area.max.x - 1, y).is_some())
    }

    /// Visits the set cells of an area that is at most a [`WINDOW`] wide.
    #[inline]
    pub fn for_each_set(&self, area: Area, mut visit: impl FnMut(IVec2)) {
        for y in area.min.y..area.max.y {
            let mut set = self.window(area.min.x, y) & ((1 << area.size().x) - 1);
            while set != 0 {
                visit(IVec2::new(area.min.x + set.trailing_zeros() as i32, y));
                set &= set - 1;
            }
        }
    }

    /// Whether a bitmap in bands has anything in those within `reach`, at most 27, of a point.
    #[inline(always)]
    pub fn any_in_bands(&self, point: Vec2, reach: f32) -> bool {
        let (cell, reach) = (point.as_ivec2(), (reach as i32 + 1).min(27));
        let (first, last) = ((cell.y - reach).div_euclid(BAND), (cell.y + reach) / BAND);
        let window = |band| self.window(cell.x - reach, band);
        (first + 1..last).fold(window(first) | window(last), |walls, band| walls | window(band)) << (63 - 2 * reach)
            != 0
    }

    /// Makes each row of this bitmap the union of [`BAND`] rows of `fine`, where those lie in `area`.
    pub fn gather(&mut self, fine: &Self, area: Area) {
        let bytes = (area.min.x + MARGIN) as usize / 8..=(area.max.x + MARGIN) as usize / 8;
        for band in area.min.y / BAND..(area.max.y + BAND - 1) / BAND {
            // A last band that hangs over the edge takes in the spare rows, which are set.
            let rows = (band * BAND) as usize..((band + 1) * BAND) as usize;
            let Row(coarse) = self.row_mut(band);
            for byte in bytes.clone() {
                coarse[byte] = rows.clone().fold(0, |any, row| any | fine.row(row)[byte]);
            }
        }
    }

    pub fn memory(&self) -> usize {
        self.pages.len() * PAGE * self.stride
    }
}

/// One row of a bitmap, open for writing.
pub(crate) struct Row<'a>(&'a mut [u8]);

impl Row<'_> {
    #[inline]
    pub fn set(&mut self, x: i32, value: bool) {
        let bit = (x + MARGIN) as usize;
        self.0[bit / 8] = self.0[bit / 8] & !(1 << (bit % 8)) | u8::from(value) << (bit % 8);
    }
}
