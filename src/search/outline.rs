//! What a follower needs to know of a whole route, so that it need not read all of it.

use glam::Vec2;
use serde::{Deserialize, Serialize};

use super::{Route, RouteStatus};

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Outline {
    pub tiles: Tiles,
    /// The distance walked.
    pub length: f32,
}

impl Outline {
    pub fn of(route: &Route) -> Self {
        Self { tiles: Tiles::of(route), length: route.legs_from(0).map(|[a, b]| a.distance(b)).sum() }
    }
}

/// Roughly where something lies, to rule most routes out without reading them: one bit
/// for each tile of a pattern of 8 by 8 that repeats over the map.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Tiles(u64);

impl Tiles {
    const SIDE: u32 = 64;

    /// For an agent that any edit might help.
    pub const ALL: Self = Self(u64::MAX);

    pub fn of(route: &Route) -> Self {
        let legs = route.waypoints.windows(2).map(|leg| Self::under([leg[0], leg[1]]));
        if route.status == RouteStatus::Found { legs.fold(Self::default(), Self::with) } else { Self::ALL }
    }

    /// Those under the box between two points.
    pub fn under([a, b]: [Vec2; 2]) -> Self {
        let (first, last) = (a.min(b).as_uvec2() / Self::SIDE, a.max(b).as_uvec2() / Self::SIDE);
        let row = (first.x..=last.x).take(8).fold(0, |row, x| row | 1 << (x % 8));
        Self((first.y..=last.y).take(8).fold(0, |tiles, y| tiles | row << (y % 8 * 8)))
    }

    #[inline]
    pub fn meets(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    pub fn with(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}
