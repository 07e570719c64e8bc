//! Points of the world, with two coordinates or three.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::Plane;

/// A point of the world. Orders and queries take either kind, and queries answer in the same kind.
///
/// - A `Vec2` has the two coordinates of the grid's [`Plane`]. In a level it means the floor nearest to height 0.
/// - A `Vec3` is a translation. In a level it means the floor that it is on or just above, and on a flat map its
///   third coordinate is passed over.
pub trait Point: Copy + Into<AnyPoint> {
    /// Picks its own kind from the two ways to give one place.
    fn pick(flat: Vec2, translation: impl FnOnce() -> Vec3) -> Self;
}

impl Point for Vec2 {
    #[inline]
    fn pick(flat: Vec2, _: impl FnOnce() -> Vec3) -> Self {
        flat
    }
}

impl Point for Vec3 {
    #[inline]
    fn pick(_: Vec2, translation: impl FnOnce() -> Vec3) -> Self {
        translation()
    }
}

impl Point for AnyPoint {
    fn pick(_: Vec2, translation: impl FnOnce() -> Vec3) -> Self {
        Self::Translation(translation())
    }
}

/// A [`Point`] of either kind. In a file it is a list of two or three numbers.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Vec<f32>", into = "Vec<f32>")]
pub enum AnyPoint {
    /// On the grid's plane.
    Flat(Vec2),
    /// In space.
    Translation(Vec3),
}

impl AnyPoint {
    #[inline]
    pub(crate) fn translation(self, plane: Plane) -> Vec3 {
        match self {
            Self::Flat(point) => plane.lifted(point),
            Self::Translation(translation) => translation,
        }
    }
}

impl From<Vec2> for AnyPoint {
    #[inline]
    fn from(point: Vec2) -> Self {
        Self::Flat(point)
    }
}

impl From<Vec3> for AnyPoint {
    #[inline]
    fn from(translation: Vec3) -> Self {
        Self::Translation(translation)
    }
}

impl From<AnyPoint> for Vec<f32> {
    fn from(point: AnyPoint) -> Self {
        match point {
            AnyPoint::Flat(point) => point.to_array().into(),
            AnyPoint::Translation(translation) => translation.to_array().into(),
        }
    }
}

impl TryFrom<Vec<f32>> for AnyPoint {
    type Error = String;

    fn try_from(numbers: Vec<f32>) -> Result<Self, String> {
        match numbers[..] {
            [x, y] => Ok(vec2(x, y).into()),
            [x, y, z] => Ok(vec3(x, y, z).into()),
            _ => Err(format!("expected 2 numbers, or 3 in a level, not {}", numbers.len())),
        }
    }
}
