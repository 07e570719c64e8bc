//! Polygons and lines, and the cells that they overlap.

use std::sync::LazyLock;

use glam::{DAffine2, DVec2, Vec2Swizzles};

use super::Area;

/// How far a shape may reach into a cell without covering it, which forgives rounding.
const SLACK: f64 = 1e-3;

/// The sides of a polygon that stands for a half circle.
const ARC_SIDES: u32 = 24;

/// Cosine and sine by their series, because the platform's differ between machines.
pub(crate) fn direction(degrees: f64) -> DVec2 {
    let angle = (degrees % 360.0).to_radians();
    (1..40).rev().fold(DVec2::X, |sum, term| DVec2::X + sum.perp() * angle / f64::from(term))
}

/// From +x through +y to -x.
static ARC: LazyLock<Vec<DVec2>> =
    LazyLock::new(|| (0..=ARC_SIDES).map(|side| direction(180.0 * f64::from(side) / f64::from(ARC_SIDES))).collect());

/// A polygon or a line.
#[derive(Clone)]
pub(crate) struct Outline {
    pub points: Vec<DVec2>,
    pub closed: bool,
}

impl Outline {
    /// This and the next two fill the box from the origin to `size`.
    pub fn rectangle(size: DVec2) -> Self {
        Self { points: vec![DVec2::ZERO, size.with_y(0.0), size, size.with_x(0.0)], closed: size.x * size.y != 0.0 }
    }

    pub fn ellipse(size: DVec2) -> Self {
        Self::rounded(size, size / 2.0)
    }

    /// Its shorter sides are half circles.
    pub fn capsule(size: DVec2) -> Self {
        if size.x > size.y {
            return Self::capsule(size.yx()).moved(DAffine2::from_cols(DVec2::Y, DVec2::X, DVec2::ZERO));
        }
        Self::rounded(size, DVec2::splat(size.x / 2.0))
    }

    fn rounded(size: DVec2, radii: DVec2) -> Self {
        let ends = [(size - radii, radii), (radii, -radii)];
        let points = ends.into_iter().flat_map(|(centre, radii)| ARC.iter().map(move |&out| centre + out * radii));
        Self { points: points.collect(), closed: true }
    }

    pub fn moved(&self, by: DAffine2) -> Self {
        Self { points: self.points.iter().map(|&point| by.transform_point2(point)).collect(), closed: self.closed }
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
        let mut crossings = smallvec::SmallVec::<f64, 8>::new();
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
