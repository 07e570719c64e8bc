//! The shapes of objects, and where they are put.

use glam::{DAffine2, DMat2, DVec2};

use super::model::{Object, Point};
use crate::grid::{Outline, direction};

impl Object {
    /// In the pixels of its layer. Points and text have none.
    pub fn outline(&self, to_screen: DMat2) -> Option<Outline> {
        let size = DVec2::new(self.width.unwrap_or(0.0), self.height.unwrap_or(0.0));
        let through =
            |points: &[Point], closed| Outline { points: points.iter().map(|&at| at.into()).collect(), closed };
        let outline = match (&self.polygon, &self.polyline) {
            (Some(points), _) => through(points, true),
            (_, Some(points)) => through(points, false),
            _ if self.point || self.text.is_some() || size == DVec2::ZERO => return None,
            _ if self.ellipse => Outline::ellipse(size),
            _ if self.capsule => Outline::capsule(size),
            _ => Outline::rectangle(size),
        };
        Some(outline.moved(self.placement(to_screen)))
    }

    /// From its own pixels to its layer's. It is turned as it appears on the screen.
    pub fn placement(&self, to_screen: DMat2) -> DAffine2 {
        let x_axis = self.rotation.map_or(DVec2::X, direction);
        let turn = to_screen.inverse() * DMat2::from_cols(x_axis, x_axis.perp()) * to_screen;
        DAffine2::from_mat2_translation(turn, DVec2::new(self.x, self.y))
    }
}
