//! Where a search is to lead.

use glam::Vec2;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

/// Where a body wants to go.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Goals {
    /// The route leads to whichever of these is cheapest to reach.
    pub points: SmallVec<Vec2, 1>,
    /// The body's radius.
    pub radius: f32,
    /// Whether a route to the nearest reachable place will do if no point can be reached.
    pub accept_partial: bool,
}

impl Goals {
    /// One point, or as near to it as possible.
    pub fn point(point: Vec2, radius: f32) -> Self {
        Self { points: [point].into(), radius, accept_partial: true }
    }
}

/// A hash of some goals' points, the same on every machine.
pub(crate) fn fingerprint(points: &[Vec2]) -> u64 {
    let bits = points.iter().map(|point| u64::from(point.x.to_bits()) << 32 | u64::from(point.y.to_bits()));
    bits.fold(0, |hash, point| xxhash_rust::xxh3::xxh3_64_with_seed(&point.to_le_bytes(), hash))
}
