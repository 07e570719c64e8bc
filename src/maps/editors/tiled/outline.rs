//! The shapes of objects, and the cells that they overlap.

use glam::{DAffine2, DMat2, DVec2};

use super::model::{Object, Point};
use crate::grid::Area;

/// How far a shape may reach into a cell without covering it, which forgives rounding.
const SLACK: f64 = 1e-3;
const ELLIPSE_SIDES: u32 = 32;

/// A polygon or a line.
#[derive(Clone)]
pub(super) struct Outline {
    points: Vec<DVec2>,
    closed: bool,
}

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

    pub fn rectangle(size: DVec2) -> Self {
        Self { points: vec![DVec2::ZERO, size.with_y(0.0), size, size.with_x(0.0)], closed: size.x * size.y != 0.0 }
    }

    pub fn moved(&self, by: DAffine2) -> Self {
        Self { points: self.points.iter().map(|&point| by.transform_point2(point)).collect(), closed: self.closed }
    }

    pub fn corners(&self) -> usize {
        self.points.len()
    }

    /// The cells that it may overlap.
    pub fn bounds(&self) -> Area {
        let min = self.points.iter().copied().reduce(DVec2::min).unwrap_or_default();
        let max = self.points.iter().copied().reduce(DVec2::max).unwrap_or_default();
        Area { min: min.floor().as_ivec2(), max: (max + 1.0).ceil().as_ivec2() }
    }

    /// Visits runs that together are the cells it overlaps in row `y`: those that an edge crosses,
    /// and those whose centre is inside.
    pub fn cover_row(&self, y: i32, mut visit: impl FnMut(Area)) {
        let mut run = |left: f64, right: f64| {
            visit(Area { min: [left.floor() as i32, y].into(), max: [right.ceil() as i32, y + 1].into() });
        };
        let (top, middle, bottom) = (f64::from(y) + SLACK, f64::from(y) + 0.5, f64::from(y + 1) - SLACK);
        let mut crossings = Vec::new();
        let ends = self.points.iter().skip(1).chain(self.points.first().filter(|_| self.closed));
        // A line along the border between cells must still block one side of it.
        let nudge = if self.closed { 0.0 } else { 2.0 * SLACK };
        for (a, b) in self.points.iter().zip(ends).map(|(&a, &b)| (a + nudge, b + nudge)) {
            let (a, b) = if a.y <= b.y { (a, b) } else { (b, a) };
            let x_at = |y: f64| a.x + (b.x - a.x) * (y - a.y) / (b.y - a.y);
            if a.y <= bottom && b.y >= top {
                let (enter, leave) =
                    (if a.y < top { x_at(top) } else { a.x }, if b.y > bottom { x_at(bottom) } else { b.x });
                let slack = if self.closed { SLACK } else { -SLACK };
                run(enter.min(leave) + slack, enter.max(leave) - slack);
            }
            if self.closed && a.y <= middle && middle < b.y {
                crossings.push(x_at(middle));
            }
        }
        crossings.sort_by(f64::total_cmp);
        for &[left, right] in crossings.as_chunks().0 {
            run(left + SLACK, right - SLACK);
        }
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
