//! What an order can lead to besides a free point: another entity, or the edge of an obstacle.

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use smallvec::SmallVec;

use crate::grid::{Area, cell_of};
use crate::search::STEPS;
use crate::world::{Agent, NavGrid, Obstacle, Poses};

/// An obstacle's sides are up to this many times further from a point in it than the nearest is.
const OBLONG: f32 = 2.0;

/// What can be chased.
#[derive(SystemParam)]
pub(crate) struct Targets<'w, 's> {
    pub poses: Poses<'w, 's>,
    bodies: Query<'w, 's, (Option<&'static Agent>, Option<&'static Obstacle>), With<Transform>>,
}

/// A target as it is now.
pub(super) struct Sighting {
    /// In the world's units.
    pub point: Vec2,
    pub radius: Option<f32>,
    /// The cells that it covers, if it is an obstacle.
    pub cells: SmallVec<Area, 1>,
}

impl Targets<'_, '_> {
    pub(super) fn contains(&self, target: Entity) -> bool {
        self.bodies.contains(target)
    }

    pub(super) fn sight(&self, target: Entity, grid: &NavGrid) -> Option<Sighting> {
        let ((agent, obstacle), pose) = (self.bodies.get(target).ok()?, self.poses.of(target)?);
        let cells = obstacle.map(|it| it.cells(grid.frame.cells_of(pose), grid.area())).unwrap_or_default();
        let point = grid.point_of(pose.translation.as_vec3());
        // A polygon may lie anywhere round its origin.
        let origin = grid.to_cells(point);
        let beside =
            cells.iter().min_by_key(|area| area.distance(origin).to_bits()).filter(|it| it.distance(origin) > 0.0);
        let point = beside.map_or(point, |area| grid.cell_centre(cell_of(origin).clamp(area.min, area.max - 1)));
        Some(Sighting { point, radius: agent.map(|agent| agent.radius), cells })
    }
}

/// Where a body of `radius` touches the obstacle that covers a point, or else just that point.
pub(super) fn edges_round(point: Vec2, radius: f32, grid: &NavGrid) -> SmallVec<Vec2, 8> {
    let is_built_on =
        |place: Vec2| Area::spanning(place - radius, place + radius).cells().any(|it| grid.is_blocked(it));
    let edge = |step: IVec2| {
        let ray = (0..).map(|nth| point + step.as_vec2() * (nth as f32 / 8.0));
        ray.take_while(|&place| grid.is_blocked(cell_of(place)) || grid.is_free(cell_of(place)))
            .find(|&it| !is_built_on(it))
    };
    let mut edges: SmallVec<_, 8> =
        STEPS.into_iter().take(4).filter(|_| grid.is_blocked(cell_of(point))).filter_map(edge).collect();
    let nearest = edges.iter().map(|edge| edge.distance(point)).fold(f32::INFINITY, f32::min);
    edges.retain(|edge| edge.distance(point) <= OBLONG * nearest);
    if edges.is_empty() { [point].into() } else { edges }
}
