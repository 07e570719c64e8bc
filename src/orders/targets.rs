//! What an order can lead to besides a free point: another entity, or the edge of an obstacle.

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use smallvec::SmallVec;

use crate::grid::{Area, Stamp, Storeys, cell_of, centre_of};
use crate::search::STEPS;
use crate::world::{Agent, Footprint, NavGrid, Poses, in_world};

/// An obstacle's sides are up to this many times further from a point in it than the nearest is.
const OBLONG: f32 = 2.0;

/// How many cells beyond its range an onlooker keeps a target on its own sheet.
const IN_VIEW: f32 = 24.0;

type Target<'a> = (&'a Transform, Option<&'a ChildOf>, Option<&'a Agent>, Option<&'a Footprint>);

/// What can be chased.
#[derive(SystemParam)]
pub(crate) struct Targets<'w, 's> {
    pub poses: Poses<'w, 's>,
    bodies: Query<'w, 's, Target<'static>>,
}

/// A thing as it is now, in cells.
#[derive(Default)]
pub(crate) struct Sighting<'a> {
    pub point: Vec2,
    /// If it is an agent.
    pub radius: Option<f32>,
    /// What it covers, if it is an obstacle.
    pub cells: &'a [Stamp],
}

impl Targets<'_, '_> {
    pub(super) fn contains(&self, target: Entity) -> bool {
        self.bodies.contains(target)
    }

    /// In a level it is seen on the sheet of an `onlooker`, if that has it within some distance.
    #[inline]
    pub(super) fn sight(&self, target: Entity, grid: &NavGrid, onlooker: Option<(Vec2, f32)>) -> Option<Sighting<'_>> {
        let (transform, child, agent, footprint) = self.bodies.get(target).ok()?;
        let origin = grid.to_cells(in_world(transform.translation, self.poses.parent(child).as_ref()));
        let in_view = |(storeys, (eye, range)): (&Storeys, (Vec2, f32))| {
            storeys.on_sheet_of(eye, origin).filter(|twin| twin.distance(eye) < range + IN_VIEW)
        };
        let origin = grid.storeys.as_deref().zip(onlooker).and_then(in_view).unwrap_or(origin);
        let cells = footprint.map_or(&[][..], Footprint::stamps);
        // A polygon may lie anywhere round its origin.
        let beside = cells.iter().map(|stamp| stamp.area()).min_by_key(|area| area.distance(origin).to_bits());
        let beside = beside.filter(|area| area.distance(origin) > 0.0);
        let point = beside.map_or(origin, |area| centre_of(cell_of(origin).clamp(area.min, area.max - 1)));
        Some(Sighting { point, radius: agent.map(|agent| agent.radius / grid.cell_size()), cells })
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
