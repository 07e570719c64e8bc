//! What a game puts on a grid besides agents.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::{Footprint, NavGrid, Stamp};
use crate::grid::{Area, GridError, OverlayKind, require};

/// Blocks the cells under a rectangle for as long as it is there: a building, a gate, a moving wall.
///
/// The rectangle is centred on the `Transform`, and lies along the grid's axes.
#[derive(Component, Reflect, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[reflect(Component)]
#[require(Transform, Footprint)]
pub struct Obstacle {
    /// Width and depth, in the world's units.
    pub size: Vec2,
    /// Agents whose [`Profile`](crate::grid::Profile) has any of these keys may pass.
    pub keys: u32,
}

impl Obstacle {
    /// One that blocks everybody.
    pub fn new(size: Vec2) -> Self {
        Self { size, keys: 0 }
    }

    /// One that admits the holders of any of `keys`.
    pub fn door(size: Vec2, keys: u32) -> Self {
        Self { size, keys }
    }

    pub(crate) fn check(&self) -> Result<(), GridError> {
        let check = |side: f32| require(side.is_finite(), "an obstacle's side", side, "a finite number");
        check(self.size.x).and(check(self.size.y))
    }

    /// The cells that it covers.
    pub(crate) fn area(&self, grid: &NavGrid, transform: &Transform) -> Option<Area> {
        let centre = grid.to_cells(grid.frame.point_of(transform.translation));
        // An edge that lies on the line between two cells does not claim the outer one.
        let half = (self.size.abs() / grid.cell_size() / 2.0 - 0.01).max(Vec2::ZERO);
        (centre + self.size).is_finite().then(|| Area::spanning(centre - half, centre + half))
    }

    pub(crate) fn stamp(&self, grid: &NavGrid, transform: &Transform) -> Option<Stamp> {
        let kind = if self.keys == 0 { OverlayKind::Block } else { OverlayKind::Door(self.keys) };
        Some(Stamp { zone: grid.zone(), area: self.area(grid, transform)?, kind })
    }
}

/// Turns on level of detail. Once there is any, walkers outside all of them are moved on every
/// eighth tick only, and pass through each other. They still keep out of walls, and arrive.
#[derive(Component, Reflect, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[reflect(Component)]
#[require(Transform)]
pub struct PointOfInterest {
    /// How far round its `Transform` agents get full care, in the world's units.
    pub radius: f32,
}

impl PointOfInterest {
    pub(crate) fn check(&self) -> Result<(), GridError> {
        require(self.radius >= 0.0, "the radius of interest", self.radius, "0 or more")
    }
}
