//! How near an order has to get, and what that comes to round a given thing.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::targets::Sighting;
use crate::grid::{GridError, require};
use crate::search::{Barrier, Part, Reach};

/// A body touches whatever is this many radii from its centre.
pub(super) const TOUCH: f32 = 1.5;
/// No range is finer than this share of the body's radius.
const FINEST: f32 = 0.25;
/// Longer than any map, in cells.
const LONGEST: f32 = 1e5;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Range {
    pub least: f32,
    pub most: f32,
    pub is_edge_to_edge: bool,
    pub needs_line_of_fire: bool,
}

impl Range {
    pub fn in_cells(self, cell_size: f32) -> Result<Self, GridError> {
        require(self.most >= 0.0, "the range", self.most, "0 or more")?;
        require(self.least >= 0.0, "the least range", self.least, "0 or more")?;
        require(self.least <= self.most || self.most == 0.0, "the least range", self.least, "at most the range")?;
        Ok(Self { least: (self.least / cell_size).min(LONGEST), most: (self.most / cell_size).min(LONGEST), ..self })
    }

    pub fn is_given(self) -> bool {
        self.most > 0.0 || self.least > 0.0
    }

    /// For a body of `radius`, with no parts yet. A range reaches through walls, and a touch does not.
    pub(super) fn reach(self, radius: f32) -> Reach {
        let barrier = match self {
            _ if self.most == 0.0 && self.least > 0.0 => Barrier::Nothing,
            _ if self.most == 0.0 => Barrier::Wall,
            _ if self.needs_line_of_fire => Barrier::Cover,
            _ => Barrier::Nothing,
        };
        Reach { parts: default(), barrier, radius }
    }

    /// Adds the parts of one thing. Whoever touches it is in range, however short that is.
    #[inline]
    pub(super) fn surround(self, thing: &Sighting, reach: &mut Reach) {
        let radius = reach.radius;
        let part = |corners, solid: f32, is_measured: bool| {
            let edges = if self.is_edge_to_edge { solid.max(radius) } else { 0.0 };
            let least = if self.least > 0.0 && is_measured { self.least + edges } else { 0.0 };
            let most = match solid {
                _ if self.most == 0.0 && self.least > 0.0 => f32::INFINITY,
                0.0 if self.most == 0.0 => radius,
                0.0 => self.most + edges,
                _ => (solid + (TOUCH - 1.0) * radius).max(if is_measured { self.most + edges } else { 0.0 }),
            };
            Part { corners, solid, least, most: most.max(least + FINEST * radius) }
        };
        if thing.cells.is_empty() || self.is_given() && !self.is_edge_to_edge {
            reach.parts.push(part([thing.point; 2], thing.radius.map_or(0.0, |its| its + radius), true));
        }
        for area in thing.cells.iter().map(|stamp| stamp.area()) {
            reach.parts.push(part([area.min.as_vec2(), area.max.as_vec2()], radius, self.is_edge_to_edge));
        }
    }
}
