//! Between the world's units and cells.

use bevy::prelude::*;
use glam::{DAffine2, DVec3};
use serde::{Deserialize, Serialize};

use super::Pose;

/// Which two axes of the world a grid lies along. A *point* is a `Vec2` of those two coordinates.
#[derive(Reflect, Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Plane {
    /// For 2D: rows go along +Y.
    #[default]
    XY,
    /// For 3D: rows go along +Z.
    XZ,
}

impl Plane {
    #[inline]
    pub(crate) fn point_of(self, translation: Vec3) -> Vec2 {
        match self {
            Self::XY => translation.xy(),
            Self::XZ => translation.xz(),
        }
    }

    /// Leaves the third coordinate to the game.
    #[inline]
    pub(crate) fn place(self, translation: &mut Vec3, point: Vec2) {
        match self {
            Self::XY => (translation.x, translation.y) = point.into(),
            Self::XZ => (translation.x, translation.z) = point.into(),
        }
    }

    /// With 0 for the third coordinate.
    #[inline]
    pub(crate) fn lifted(self, point: Vec2) -> Vec3 {
        let mut translation = Vec3::ZERO;
        self.place(&mut translation, point);
        translation
    }

    /// What a pose does to points on the plane.
    #[inline]
    pub(crate) fn flatten(self, Pose { matrix3, translation }: Pose) -> DAffine2 {
        let (second_axis, flat) = match self {
            Self::XY => (matrix3.y_axis, DVec3::xy as fn(_) -> _),
            Self::XZ => (matrix3.z_axis, DVec3::xz as fn(_) -> _),
        };
        DAffine2::from_cols(flat(matrix3.x_axis), flat(second_axis), flat(translation))
    }
}

/// Where a grid lies in the world.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Frame {
    pub origin: Vec2,
    /// The steps to the next cell of a row, and to the next row.
    pub column: Vec2,
    pub row: Vec2,
    /// What a length of one cell measures. Where cells are not square, that holds along the map's width.
    pub cell_size: f32,
    pub plane: Plane,
    /// The height in the world of a level's origin.
    pub elevation: f32,
}

impl Frame {
    #[inline]
    pub fn in_cells(&self, point: Vec2) -> Vec2 {
        self.unscaled(point - self.origin)
    }

    #[inline]
    pub fn in_world(&self, cells: Vec2) -> Vec2 {
        self.origin + self.scaled(cells)
    }

    /// A displacement, from cells to the world's units.
    #[inline]
    pub fn scaled(&self, cells: Vec2) -> Vec2 {
        self.column * cells.x + self.row * cells.y
    }

    #[inline]
    pub fn unscaled(&self, way: Vec2) -> Vec2 {
        vec2(way.perp_dot(self.row), self.column.perp_dot(way)) / self.column.perp_dot(self.row)
    }

    /// From an entity's own points to cells.
    pub fn cells_of(&self, pose: Pose) -> DAffine2 {
        let [column, row, origin] = [self.column, self.row, self.origin].map(|it| it.as_dvec2());
        DAffine2::from_cols(column, row, origin).inverse() * self.plane.flatten(pose)
    }

    pub fn moved(self, pose: Pose) -> Self {
        let by = self.plane.flatten(pose);
        let [column, row] = [self.column, self.row].map(|step| by.transform_vector2(step.as_dvec2()).as_vec2());
        let origin = by.transform_point2(self.origin.as_dvec2()).as_vec2();
        Self {
            origin,
            column,
            row,
            cell_size: self.cell_size * by.x_axis.length() as f32,
            elevation: pose.translation.y as f32,
            ..self
        }
    }
}
