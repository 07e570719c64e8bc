//! What a tile, layer or object does to the map.

use glam::DVec2;

use crate::grid::Outline;
use crate::grid::Terrain;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Mark {
    /// Leaves its cells as they are, even in a layer of walls.
    Harmless,
    /// Ground, but harmless in a layer of walls.
    Walkable,
    Is(Terrain),
}

pub(super) const WALL: Mark = Mark::Is(Terrain::WALL);

/// Of several things that are said of one tile or object.
pub(super) fn strongest(marks: impl IntoIterator<Item = Mark>) -> Option<Mark> {
    marks.into_iter().min_by_key(|&mark| (mark != WALL, mark == Mark::Harmless, mark == Mark::Is(Terrain::GROUND)))
}

/// What one tile does to the map.
#[derive(Clone, Default)]
pub(super) struct TileRule {
    pub mark: Option<Mark>,
    /// What its properties say, which outranks the class of an object that shows it.
    pub stated: Option<Mark>,
    /// Its collision shapes, in the pixels of its picture.
    pub shapes: Vec<Outline>,
    /// Its picture's size, and how far that is shifted.
    pub size: DVec2,
    pub offset: DVec2,
    /// Whether the picture is scaled to the map's cells.
    pub fits_cell: bool,
    /// The point of the picture at an object's position, from 0 to 1, if that is not the usual one.
    pub anchor: Option<DVec2>,
}
