//! From triangles to solid spans, and from those to floors, as in Mononen's Recast. All is in cells.

use glam::{IVec2, Vec3, Vec3A};
use rerecast::{Aabb3d, AreaType, HeightfieldBuilder};

use super::{BakeSettings, Triangle};
use crate::grid::{Area, Columns, Measures, direction};

/// The height of a voxel.
pub(super) const RISE: f32 = 1.0 / 20.0;
/// A triangle is drawn in by this, so that one that ends on the line between two cells claims only the inner.
const SLACK: f32 = 0.01;
pub(super) const SIDES: [IVec2; 4] = [IVec2::X, IVec2::Y, IVec2::NEG_X, IVec2::NEG_Y];

/// The room above a solid span.
#[derive(Clone, Copy)]
pub(super) struct Gap {
    pub floor: f32,
    pub ceiling: f32,
    pub is_walkable: bool,
}

impl Gap {
    #[inline]
    pub fn shared_with(&self, other: &Self) -> f32 {
        self.ceiling.min(other.ceiling) - self.floor.max(other.floor)
    }
}

/// The gaps over an area from the lowest up, the first of each cell being bottomless.
pub(super) fn gaps<'a>(
    triangles: impl Iterator<Item = &'a Triangle> + Clone,
    area: Area,
    settings: &BakeSettings,
) -> Columns<Gap> {
    let Measures { headroom, step, .. } = settings.measures();
    let heights = triangles.clone().flatten().map(|corner| corner.y);
    let lowest = (heights.fold(f32::MAX, f32::min).clamp(-1e6, 1e6) / RISE).floor() - 1.0;
    // Half a voxel down, so that a floor at a round height comes out exactly.
    let origin = Vec3::new(area.min.x as f32, (lowest - 0.5) * RISE, area.min.y as f32);
    let aabb = Aabb3d {
        min: Vec3::ZERO,
        max: Vec3::new(area.size().x as f32, f32::from(u16::MAX) * RISE, area.size().y as f32),
    };
    let mut field = HeightfieldBuilder { aabb, cell_size: 1.0, cell_height: RISE }.build().expect("a tile is small");
    let (least_upward, climb) = (direction(settings.slope.into()).x as f32 - 1e-4, (step / RISE) as u16);
    for triangle in triangles {
        let [a, b, c] = triangle.map(|corner| corner - origin);
        let (normal, middle) = ((b - a).cross(c - a).normalize_or_zero(), (a + b + c) / 3.0);
        let drawn_in = |corner: Vec3| corner + ((middle - corner).normalize_or_zero() - normal).with_y(0.0) * SLACK;
        let is_walkable = normal.y >= least_upward || settings.navmesh_radius.is_some();
        let kind = if is_walkable { AreaType::DEFAULT_WALKABLE } else { AreaType::NOT_WALKABLE };
        if normal != Vec3::ZERO {
            _ = field.rasterize_triangle([a, b, c].map(|corner| Vec3A::from(drawn_in(corner))), kind, climb);
        }
    }
    field.filter_low_hanging_walkable_obstacles(climb);
    Columns::new(area, |cell, gaps| {
        let local = (cell - area.min).as_u16vec2();
        let spans = std::iter::successors(field.span_at(local.x, local.y), |span| Some(field.span(span.next?)));
        let (mut floor, mut is_gentle) = (f32::NEG_INFINITY, false);
        let mut close = |floor: f32, ceiling: f32, is_gentle: bool| {
            let is_high = ceiling - floor >= headroom - RISE;
            gaps.extend(is_high.then_some(Gap { floor, ceiling, is_walkable: is_gentle }));
        };
        for span in spans {
            close(floor, (lowest + f32::from(span.min)) * RISE, is_gentle);
            (floor, is_gentle) = ((lowest + f32::from(span.max) - 1.0) * RISE, span.area != AreaType::NOT_WALKABLE);
        }
        close(floor, f32::INFINITY, is_gentle);
    })
}

/// Whether a body may stand in a gap. One at an edge may not, since its cell hangs partly in the air. That also
/// leaves a wall between any two floors that lie side by side and are not joined.
#[inline]
pub(super) fn is_floor(gaps: &Columns<Gap>, cell: IVec2, gap: &Gap, Measures { headroom, step, .. }: Measures) -> bool {
    let is_an_edge = |other: &Gap| match gap.shared_with(other) >= headroom - RISE {
        true => other.floor < gap.floor - step,
        false => (gap.floor - step..=gap.floor).contains(&other.floor),
    };
    gap.is_walkable && !SIDES.into_iter().any(|side| gaps.at(cell + side).iter().any(is_an_edge))
}
