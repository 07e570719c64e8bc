//! The choices that shape a search.

use glam::IVec2;
use serde::{Deserialize, Serialize};

use crate::grid::Floor;

/// How routes are searched for. Only `algorithm` and `smoothing` apply to [`Algorithm::Auto`].
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct SearchSettings {
    /// Which search runs.
    pub algorithm: Algorithm,
    /// A*'s estimate of the distance left.
    pub heuristic: Heuristic,
    /// Multiplies that estimate: above 1 is quicker, and may give a route that much longer.
    pub weight: f32,
    /// Which of two equally promising nodes A* takes first.
    pub tie_break: TieBreak,
    /// Eight neighbours rather than four.
    pub diagonals: bool,
    /// Whether routes are pulled taut.
    pub smoothing: bool,
}

impl Default for SearchSettings {
    fn default() -> Self {
        Self {
            algorithm: Algorithm::Auto,
            heuristic: Heuristic::Octile,
            weight: 1.0,
            tie_break: TieBreak::NearestGoal,
            diagonals: true,
            smoothing: true,
        }
    }
}

/// The searches that a planner can run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Algorithm {
    /// A* over the portal graph, guided by landmarks.
    #[default]
    Auto,
    /// Plain A* over cells: optimal, and hundreds of times slower on a large map.
    Astar,
}

/// An estimate of the length of the way between two cells.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Heuristic {
    /// Exact on open ground with eight neighbours.
    #[default]
    Octile,
    /// The straight line.
    Euclidean,
    /// The longer side.
    Chebyshev,
    /// The sum of both sides: exact with four neighbours, too high with eight.
    Manhattan,
}

impl Heuristic {
    /// The estimate for two cells that are `offset` apart.
    #[inline]
    pub fn distance(self, offset: IVec2) -> f32 {
        let (long, short) = (offset.abs().max_element() as f32, offset.abs().min_element() as f32);
        match self {
            Self::Octile => long + short * (Floor::DIAGONAL - 1.0),
            Self::Euclidean => (long * long + short * short).sqrt(),
            Self::Chebyshev => long,
            Self::Manhattan => long + short,
        }
    }
}

/// Orders nodes of equal estimate. It never changes a route's cost.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum TieBreak {
    /// The one with the least left to go, which expands fewest nodes.
    #[default]
    NearestGoal,
    /// The one nearest the straight line from start to goal.
    Straightest,
    /// The one first in reading order.
    None,
}

impl TieBreak {
    /// Lower goes first, and only the whole part counts. `node` and `goal` are relative to the start.
    #[inline]
    pub(crate) fn rank(self, left: f32, node: IVec2, goal: IVec2) -> f32 {
        match self {
            Self::NearestGoal => left,
            Self::Straightest => node.perp_dot(goal).abs() as f32 * 4.0 / goal.abs().max_element().max(1) as f32,
            Self::None => 0.0,
        }
    }
}
