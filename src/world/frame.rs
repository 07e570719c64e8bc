//! Between the world's units and cells.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

/// Which two axes of the world a grid lies along. A *point* is a `Vec2` of those two coordinates.
#[derive(Reflect, Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Plane {
    /// For 2D: rows go along +Y.
    #[default]
    XY,
    /// For 3D: rows go along +Z.
    XZ,
}

/// Where a grid lies in the world.
#[derive(Reflect, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Frame {
    pub origin: Vec2,
    /// The side of a cell; negative in y where rows run against the axis.
    pub scale: Vec2,
    pub plane: Plane,
}

impl Frame {
    #[inline]
    pub fn cell_size(&self) -> f32 {
        self.scale.x
    }

    #[inline]
    pub fn point_of(&self, translation: Vec3) -> Vec2 {
        match self.plane {
            Plane::XY => translation.xy(),
            Plane::XZ => translation.xz(),
        }
    }

    /// Leaves the third coordinate to the game.
    #[inline]
    pub fn place(&self, translation: &mut Vec3, point: Vec2) {
        match self.plane {
            Plane::XY => (translation.x, translation.y) = point.into(),
            Plane::XZ => (translation.x, translation.z) = point.into(),
        }
    }

    #[inline]
    pub fn in_cells(&self, point: Vec2) -> Vec2 {
        (point - self.origin) / self.scale
    }

    #[inline]
    pub fn in_world(&self, cells: Vec2) -> Vec2 {
        self.origin + self.scaled(cells)
    }

    #[inline]
    pub fn scaled(&self, cells: Vec2) -> Vec2 {
        cells * self.scale
    }
}
