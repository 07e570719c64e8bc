//! Why a grid, or a change to one, was refused.

use glam::{Vec2, Vec3};

use super::MAX_SIDE;

/// Why a grid, or a change to one, was refused.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum GridError {
    /// A side is zero or past [`MAX_SIDE`].
    #[error("a map of {0}×{1} cells is not supported: each side must be 1 to {MAX_SIDE}")]
    Size(u64, u64),
    /// A number is outside the range in which it means something.
    #[error("{what} is {value}, but must be {allowed}")]
    Range {
        /// The quantity.
        what: &'static str,
        /// What was given.
        value: f32,
        /// What may be given.
        allowed: &'static str,
    },
    /// A point is not on the map.
    #[error("the point ({}, {}) is outside the map", .0.x, .0.y)]
    Outside(Vec2),
    /// A point is not in the level.
    #[error("no floor is near the point ({}, {}, {})", .0.x, .0.y, .0.z)]
    NoFloor(Vec3),
    /// A point does not have this many coordinates, as those of its map do.
    #[error("a point on this map has {0} numbers")]
    Dimensions(u8),
}

pub(crate) fn require(ok: bool, what: &'static str, value: f32, allowed: &'static str) -> Result<(), GridError> {
    ok.then_some(()).ok_or(GridError::Range { what, value, allowed })
}
