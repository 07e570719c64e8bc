//! Rectangles of cells.

use glam::{IVec2, Vec2};
use serde::{Deserialize, Serialize};

use super::cell_of;

/// A rectangle of cells, from `min` up to but not including `max`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Area {
    /// The first cell.
    pub min: IVec2,
    /// One past the last cell, in both directions.
    pub max: IVec2,
}

impl Area {
    /// From a first cell and a size.
    pub fn new(x: i32, y: i32, width: i32, height: i32) -> Self {
        let min = IVec2::new(x, y);
        Self { min, max: min.saturating_add(IVec2::new(width, height)) }
    }

    /// A single cell.
    #[inline]
    pub fn cell(cell: IVec2) -> Self {
        Self { min: cell, max: cell.saturating_add(IVec2::ONE) }
    }

    /// The cells that the box between two points touches.
    #[inline]
    pub fn spanning(a: Vec2, b: Vec2) -> Self {
        Self { min: cell_of(a.min(b)), max: cell_of(a.max(b)).saturating_add(IVec2::ONE) }
    }

    /// Width and height.
    #[inline]
    pub fn size(self) -> IVec2 {
        self.max.saturating_sub(self.min).max(IVec2::ZERO)
    }

    /// The number of cells.
    pub fn count(self) -> usize {
        self.size().x as usize * self.size().y as usize
    }

    /// Whether it has no cells.
    #[inline]
    pub fn is_empty(self) -> bool {
        self.max.cmple(self.min).any()
    }

    /// Whether a cell is one of its own.
    #[inline]
    pub fn contains(self, cell: IVec2) -> bool {
        cell.cmpge(self.min).all() && cell.cmplt(self.max).all()
    }

    /// The cells in both.
    #[inline]
    pub fn intersection(self, other: Self) -> Self {
        Self { min: self.min.max(other.min), max: self.max.min(other.max) }
    }

    /// The smallest area that holds both.
    #[inline]
    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    /// With `margin` more cells on every side.
    #[inline]
    pub fn grown(self, margin: i32) -> Self {
        Self { min: self.min - margin, max: self.max + margin }
    }

    /// The same, somewhere else.
    #[inline]
    pub fn moved(self, by: IVec2) -> Self {
        Self { min: self.min + by, max: self.max + by }
    }

    /// The squares of a `side`, which is a power of two, that it touches.
    pub(crate) fn rounded_out(self, side: i32) -> Self {
        Self { min: self.min & -side, max: (self.max + side - 1) & -side }
    }

    /// How far a point is from the nearest part of the area.
    #[inline]
    pub fn distance(self, point: Vec2) -> f32 {
        point.distance(point.max(self.min.as_vec2()).min(self.max.as_vec2()))
    }

    /// Every cell, row by row.
    #[inline]
    pub fn cells(self) -> impl Iterator<Item = IVec2> {
        (self.min.y..self.max.y).flat_map(move |y| (self.min.x..self.max.x).map(move |x| IVec2::new(x, y)))
    }

    /// The outermost cells, each once.
    pub(crate) fn rim(self) -> impl Iterator<Item = IVec2> {
        (self.min.y..self.max.y).flat_map(move |y| {
            let whole_row = y == self.min.y || y == self.max.y - 1;
            let stride = if whole_row { 1 } else { (self.size().x - 1).max(1) };
            (self.min.x..self.max.x).step_by(stride as usize).map(move |x| IVec2::new(x, y))
        })
    }
}
