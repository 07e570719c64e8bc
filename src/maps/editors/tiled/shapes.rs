//! The shapes of objects, and where they are put.

use glam::{DAffine2, DMat2, DVec2};

use super::model::{Object, Point};
use super::outline::Outline;

const ELLIPSE_SIDES: u32 = 32;

impl Outline {
    /// In the pixels of the object's layer. Points and text have none.
    pub fn of(object: &Object) -> Option<Self> {
        let size = DVec2::new(object.width.unwrap_or(0.0), object.height.unwrap_or(0.0));
        let through = |points: &[Point], closed| Self { points: points.iter().map(|&at| at.into()).collect(), closed };
        let outline = match (&object.polygon, &object.polyline) {
            (Some(points), _) => through(points, true),
            (_, Some(points)) => through(points, false),
            _ if object.point || object.text.is_some() || size == DVec2::ZERO => return None,
            _ if object.ellipse => {
                let on_rim = |side| (direction(360.0 * f64::from(side) / f64::from(ELLIPSE_SIDES)) + 1.0) * size / 2.0;
                Self { points: (0..ELLIPSE_SIDES).map(on_rim).collect(), closed: true }
            }
            _ => Self::rectangle(size),
        };
        Some(outline.moved(placement(object)))
    }
}

/// From an object's own pixels to its layer's.
pub(super) fn placement(object: &Object) -> DAffine2 {
    let x_axis = object.rotation.map_or(DVec2::X, direction);
    DAffine2::from_mat2_translation(DMat2::from_cols(x_axis, x_axis.perp()), DVec2::new(object.x, object.y))
}

/// Cosine and sine by their series, because the platform's differ between machines.
fn direction(degrees: f64) -> DVec2 {
    let angle = (degrees % 360.0).to_radians();
    (1..40).rev().fold(DVec2::X, |sum, term| DVec2::X + sum.perp() * angle / f64::from(term))
}
