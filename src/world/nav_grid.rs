//! A grid as an entity in the world.

use std::sync::Arc;

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::planners::{Planners, Recipes};
use super::{Agent, Frame, Plane};
use crate::grid::{Area, Grid, GridError, MAX_RADIUS, Profile, cell_of, centre_of, require};
use crate::search::{Planner, Route};

/// A [`Grid`] that agents walk on. Spawn one, or one for each zone of a server.
///
/// It derefs to its grid, for reading and editing cells. Agents learn of an edit at the next tick, and
/// the queries here at once. A planner is prepared the first time that it is needed, which is why
/// queries take `&mut self`, but they never change the simulation.
///
/// ```
/// use bevy::prelude::*;
/// use throng::prelude::*;
///
/// let mut grid = Grid::new(40, 30)?;
/// grid.block(Area::new(20, 0, 1, 30));
/// let mut map = NavGrid::new(grid).with_cell_size(2.0).on_plane(Plane::XZ);
/// assert!(!map.is_reachable(&Agent::default(), Vec2::new(5.0, 5.0), Vec2::new(75.0, 5.0)));
/// # Ok::<(), throng::grid::GridError>(())
/// ```
#[derive(Component, Reflect, Deref, DerefMut)]
#[reflect(Component, from_reflect = false)]
pub struct NavGrid {
    #[deref]
    #[reflect(ignore)]
    grid: Grid,
    pub(crate) frame: Frame,
    #[reflect(ignore)]
    pub(super) planners: Planners,
    #[reflect(ignore)]
    recent_edits: Vec<Area>,
    /// Its place among the zones, once it has one.
    pub(super) zone: Option<u16>,
}

impl NavGrid {
    /// With cells one unit wide, starting at the origin of the XY plane.
    pub fn new(mut grid: Grid) -> Self {
        grid.revision = 0;
        Self {
            grid,
            frame: Frame { origin: Vec2::ZERO, scale: Vec2::ONE, plane: Plane::XY },
            planners: default(),
            recent_edits: Vec::new(),
            zone: None,
        }
    }

    /// Sets the side of a cell, in the world's units.
    pub fn with_cell_size(mut self, size: f32) -> Self {
        self.frame.scale = Vec2::new(size, size * self.frame.scale.y.signum());
        self
    }

    /// Sets the point at which the first cell's outer corner lies.
    pub fn with_origin(mut self, origin: Vec2) -> Self {
        self.frame.origin = origin;
        self
    }

    /// Sets the plane.
    pub fn on_plane(mut self, plane: Plane) -> Self {
        self.frame.plane = plane;
        self
    }

    /// Makes rows run against the plane's second axis, so that on XY a map appears as in its file.
    pub fn with_rows_down(mut self) -> Self {
        self.frame.scale.y = -self.frame.scale.x;
        self
    }

    /// The side of a cell, in the world's units.
    pub fn cell_size(&self) -> f32 {
        self.frame.cell_size()
    }

    /// A world point, in cells.
    pub fn to_cells(&self, point: Vec2) -> Vec2 {
        self.frame.in_cells(point)
    }

    /// A place given in cells, as a world point.
    pub fn to_world(&self, cells: Vec2) -> Vec2 {
        self.frame.in_world(cells)
    }

    /// The cell under a world point.
    pub fn cell_at(&self, point: Vec2) -> IVec2 {
        cell_of(self.to_cells(point))
    }

    /// The world point in the middle of a cell.
    pub fn cell_centre(&self, cell: IVec2) -> Vec2 {
        self.to_world(centre_of(cell))
    }

    /// The two coordinates of a translation that lie on its plane.
    #[inline]
    pub fn point_of(&self, translation: Vec3) -> Vec2 {
        self.frame.point_of(translation)
    }

    /// Whether a world point is on the map.
    pub fn contains(&self, point: Vec2) -> bool {
        self.check_point(self.to_cells(point)).is_ok()
    }

    /// A world point as a translation, with 0 for the third coordinate.
    pub fn translation(&self, point: Vec2) -> Vec3 {
        let mut translation = Vec3::ZERO;
        self.frame.place(&mut translation, point);
        translation
    }

    /// Whether an agent could get from one point to another. Costs no search.
    pub fn is_reachable(&mut self, agent: &Agent, from: Vec2, to: Vec2) -> bool {
        let (on_map, from, to) = (self.contains(from), self.to_cells(from), self.to_cells(to));
        on_map && self.ask(agent, |planner, radius| Some(planner.is_reachable(from, to, radius))).unwrap_or(false)
    }

    /// Whether an agent could walk straight from one point to another.
    pub fn line_of_sight(&mut self, agent: &Agent, from: Vec2, to: Vec2) -> bool {
        let (from, to) = (self.to_cells(from), self.to_cells(to));
        self.ask(agent, |planner, radius| Some(planner.floor().is_clear(from, to, radius))).unwrap_or(false)
    }

    /// The nearest point at which an agent could stand.
    pub fn nearest_free(&mut self, agent: &Agent, point: Vec2) -> Option<Vec2> {
        let point = self.to_cells(point);
        self.ask(agent, |planner, radius| planner.nearest_free(point, radius)).map(|found| self.to_world(found))
    }

    /// A random point that an agent at `from` could get to.
    pub fn random_reachable(&mut self, agent: &Agent, from: Vec2, random: &mut impl rand::Rng) -> Option<Vec2> {
        let from = self.to_cells(from);
        self.ask(agent, |planner, _| planner.random_reachable(from, random)).map(|found| self.to_world(found))
    }

    /// Plans a route now, outside the scheduler's budget. Its waypoints are world points.
    pub fn route(&mut self, agent: &Agent, from: Vec2, to: Vec2) -> Route {
        let (on_map, from, to) = (self.contains(from), self.to_cells(from), self.to_cells(to));
        let planner = self.planner_for(agent).filter(|_| on_map);
        let mut route = planner.map(|(planner, radius)| planner.route(from, to, radius)).unwrap_or_default();
        route.waypoints.iter_mut().for_each(|point| *point = self.to_world(*point));
        route
    }

    /// The edits that the last tick applied. Later ones are in [`Grid::changes`].
    pub fn recent_edits(&self) -> &[Area] {
        &self.recent_edits
    }

    /// The planners of its agents, which work in cells.
    pub fn planners(&self) -> impl Iterator<Item = &Planner> {
        self.planners.classes.iter().map(|planner| &**planner)
    }

    fn ask<T>(&mut self, agent: &Agent, question: impl FnOnce(&Planner, f32) -> Option<T>) -> Option<T> {
        self.planner_for(agent).and_then(|(planner, radius)| question(planner, radius))
    }

    /// With the agent's radius in cells. An agent that is not valid can do nothing.
    fn planner_for(&mut self, agent: &Agent) -> Option<(&Planner, f32)> {
        self.notice_replacement();
        let radius = self.radius_in_cells(agent.radius).ok()?;
        Some((self.planners.current(&self.grid, radius, &agent.profile)?, radius))
    }

    fn radius_in_cells(&self, radius: f32) -> Result<f32, GridError> {
        let cells = radius / self.cell_size();
        require(cells > 0.0 && cells <= MAX_RADIUS, "the radius", radius, "above 0 and at most 16 cells")
            .map(|()| cells)
    }

    /// The number of the planner for a radius in the world's units and a profile, prepared now if need be.
    pub(crate) fn class_of(&mut self, radius: f32, profile: &Profile) -> Result<u16, GridError> {
        let radius = self.radius_in_cells(radius)?;
        self.planners.class_of(&mut self.grid, radius, profile)
    }

    #[inline]
    pub(crate) fn planner(&self, class: u16) -> &Planner {
        &self.planners.classes[usize::from(class)]
    }

    pub(crate) fn zone(&self) -> u16 {
        self.zone.unwrap_or_default()
    }

    /// Repairs its agents' planners for the edits since the last tick, and returns those that opened a cell.
    pub(crate) fn apply_edits(&mut self) -> Vec<Area> {
        let openings = self.planners.openings(&self.grid);
        self.recent_edits = self.planners.take_changes(&mut self.grid);
        for planner in self.planners.classes.iter_mut().filter(|_| !self.recent_edits.is_empty()) {
            Arc::make_mut(planner).repair(&self.grid, &self.recent_edits);
        }
        openings
    }

    /// One that shares its memory, and goes on exactly as this would.
    pub(crate) fn fork(&self) -> Self {
        let (mut grid, planners) = (self.grid.clone(), self.planners.clone());
        grid.in_use.0 = self.grid.in_use.0;
        Self { grid, planners, recent_edits: self.recent_edits.clone(), ..*self }
    }

    pub(crate) fn to_exact(&self) -> ExactGrid {
        let Self { grid, frame, recent_edits, zone, planners } = self.fork();
        ExactGrid { recipes: planners.recipes(&grid), grid, frame, recent_edits, zone }
    }

    pub(crate) fn from_exact(ExactGrid { mut grid, frame, recent_edits, zone, recipes }: ExactGrid) -> Self {
        grid.in_use.0 = true;
        Self { planners: Planners::from_recipes(&grid, recipes), grid, frame, recent_edits, zone }
    }

    pub(super) fn is_zone(&self, zone: u16) -> bool {
        self.zone == Some(zone) && self.grid.in_use.0
    }

    /// Starts afresh if another grid has been assigned through `DerefMut`.
    pub(crate) fn notice_replacement(&mut self) {
        if !std::mem::replace(&mut self.grid.in_use.0, true) {
            // It may be a copy of one that had obstacles on it. Those that remain are laid afresh.
            self.grid.clear_overlay();
            self.planners = default();
            self.zone = None;
        }
    }
}

/// A [`NavGrid`] without what can be worked out again.
#[derive(Serialize, Deserialize)]
pub(crate) struct ExactGrid {
    grid: Grid,
    frame: Frame,
    recent_edits: Vec<Area>,
    zone: Option<u16>,
    recipes: Recipes,
}
