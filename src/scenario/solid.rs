//! Levels that a scenario blocks out itself, from boxes and ramps.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use crate::maps::level::Triangle;

/// A box between two corners, or a ramp that fills half of it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Solid {
    /// One corner.
    pub from: Vec3,
    /// The opposite one.
    pub to: Vec3,
    /// Makes it a ramp that rises towards this side.
    pub rises: Option<Side>,
    /// Makes a ramp a slab this thick, with room beneath.
    pub thickness: Option<f32>,
}

/// A side of a [`Solid`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[expect(missing_docs, reason = "the names say it all")]
pub enum Side {
    #[serde(rename = "+x")]
    PlusX,
    #[serde(rename = "+z")]
    PlusZ,
    #[serde(rename = "-x")]
    MinusX,
    #[serde(rename = "-z")]
    MinusZ,
}

impl Solid {
    /// A box.
    pub fn new(from: Vec3, to: Vec3) -> Self {
        Self { from, to, rises: None, thickness: None }
    }

    /// Its faces.
    pub fn triangles(&self) -> [Triangle; 12] {
        let (min, max) = (self.from.min(self.to), self.from.max(self.to));
        // Anticlockwise from above, so that each side lies between two that follow each other.
        let plan = [vec2(max.x, max.z), vec2(max.x, min.z), vec2(min.x, min.z), vec2(min.x, max.z)];
        let top: [Vec3; 4] = std::array::from_fn(|corner| {
            let is_high = self.rises.is_none_or(|side| (corner + side as usize) % 4 < 2);
            vec3(plan[corner].x, if is_high { max.y } else { min.y }, plan[corner].y)
        });
        let bottom = top.map(|it| it.with_y(self.thickness.map_or(min.y, |thickness| it.y - thickness)));
        let side = |a: usize| [top[a], bottom[a], bottom[(a + 1) % 4], top[(a + 1) % 4]];
        let faces = [top, [3, 2, 1, 0].map(|it| bottom[it]), side(0), side(1), side(2), side(3)];
        std::array::from_fn(|nth| [0, 1 + nth % 2, 2 + nth % 2].map(|corner| faces[nth / 2][corner]))
    }
}
