//! Where a game has asked for a grid to lie.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::{Frame, Plane};
use crate::grid::{Grid, Layout};

/// The point of an editor's picture that lies at the grid's `Transform`.
// Snapshots store it, so its variants keep their names and meanings.
#[derive(Reflect, Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum MapAnchor {
    /// The origin of the editor's own coordinates, which stays put however the map grows.
    #[default]
    Editor,
    /// The picture's top left corner.
    TopLeft,
    /// Its middle.
    Centre,
    /// Its bottom left corner.
    BottomLeft,
}

/// In the space of the grid's own entity.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Placement {
    pub origin: Vec2,
    /// The side of a cell; negative in y where rows run against the axis.
    pub scale: Vec2,
    pub plane: Plane,
    /// If there is one, and the map has a layout, that counts instead.
    pub anchor: Option<MapAnchor>,
}

impl Default for Placement {
    fn default() -> Self {
        Self { origin: Vec2::ZERO, scale: Vec2::ONE, plane: Plane::XY, anchor: Some(MapAnchor::Editor) }
    }
}

impl Placement {
    pub fn frame(&self, grid: &Grid) -> Frame {
        if let Some(storeys) = &grid.storeys {
            let (cell_size, plane) = (storeys.measures.cell_size, Plane::XZ);
            let [origin, column, row] = [storeys.corner.as_vec2(), Vec2::X, Vec2::Y].map(|cells| cells * cell_size);
            return Frame { origin, column, row, cell_size, plane, elevation: 0.0 };
        }
        let (layout, elevation) = (grid.layout(), 0.0);
        let Self { origin, scale, plane, anchor } = *self;
        let Some((Layout { origin, column, row, picture: [min, max], .. }, anchor)) = layout.zip(anchor) else {
            let origin = origin + scale * layout.map_or(Vec2::ZERO, |it| it.first_tile.as_vec2());
            return Frame {
                origin,
                column: scale.with_y(0.0),
                row: scale.with_x(0.0),
                cell_size: scale.x,
                plane,
                elevation,
            };
        };
        let pivot = match anchor {
            MapAnchor::Editor => Vec2::ZERO,
            MapAnchor::TopLeft => min,
            MapAnchor::Centre => min.midpoint(max),
            MapAnchor::BottomLeft => vec2(min.x, max.y),
        };
        let cell_size = column.perp_dot(row).abs() / vec2(column.y, row.y).length();
        // An editor's y is down the screen, as Z is when seen from above.
        let down = if plane == Plane::XY { -1.0 } else { 1.0 };
        let [origin, column, row] = [origin - pivot, column, row].map(|it| it * vec2(1.0, down));
        Frame { origin, column, row, cell_size, plane, elevation }
    }
}
