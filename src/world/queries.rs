//! What a game can ask of a grid. Asking never changes the simulation.

use bevy::prelude::*;

use super::{Agent, NavGrid, Obstacle, Point, hierarchy};
use crate::grid::{Area, Kind};
use crate::search::{Planner, Route};

impl NavGrid {
    /// Whether an agent could get from one point to another. Costs no search.
    pub fn is_reachable(&mut self, agent: &Agent, from: impl Point, to: impl Point) -> bool {
        let (from, to) = (self.to_cells(from), self.to_cells(to));
        self.check_point(from).is_ok()
            && self.ask(agent, |planner, radius| Some(planner.is_reachable(from, to, radius))).unwrap_or(false)
    }

    /// Whether an agent could walk straight from one point to another.
    pub fn line_of_sight(&mut self, agent: &Agent, from: impl Point, to: impl Point) -> bool {
        let (from, to) = (self.to_cells(from), self.to_cells(to));
        self.ask(agent, |planner, radius| Some(planner.floor().is_clear_across_sheets(from, to, radius)))
            .unwrap_or(false)
    }

    /// The nearest point at which an agent could stand.
    pub fn nearest_free<P: Point>(&mut self, agent: &Agent, point: P) -> Option<P> {
        let point = self.to_cells(point);
        self.ask(agent, |planner, radius| planner.nearest_free(point, radius)).map(|found| self.to_point(found))
    }

    /// A random point that an agent at `from` could get to.
    pub fn random_reachable<P: Point>(&mut self, agent: &Agent, from: P, random: &mut impl rand::Rng) -> Option<P> {
        let from = self.to_cells(from);
        self.ask(agent, |planner, _| planner.random_reachable(from, random)).map(|found| self.to_point(found))
    }

    /// Plans a route now, outside the scheduler's budget. Its waypoints are world points.
    pub fn route<P: Point>(&mut self, agent: &Agent, from: P, to: P) -> Route<P> {
        let (from, to) = (self.to_cells(from), self.to_cells(to));
        let is_on_map = self.check_point(from).is_ok() && (!self.is_level() || self.check_point(to).is_ok());
        let route = self.ask(agent, |planner, radius| is_on_map.then(|| planner.route(from, to, radius)));
        route.unwrap_or_default().mapped(|cells| self.to_point(cells))
    }

    /// Where a ray, such as that of a click, first comes down on a floor of a level, or on the plane of a flat map.
    pub fn pick(&self, ray: Ray3d) -> Option<Vec3> {
        let (origin, way) =
            (self.frame.in_cells(self.point_of(ray.origin)), self.frame.unscaled(self.point_of(*ray.direction)));
        let distance = match &self.storeys {
            Some(storeys) => {
                let [height, rise] =
                    [ray.origin.y - self.frame.elevation, ray.direction.y].map(|it| it / self.cell_size());
                storeys.pick(origin.extend(height), way.extend(rise))?
            }
            None => {
                let third = |it: Vec3| (it - self.translation(self.point_of(it))).element_sum();
                (third(self.origin()) - third(ray.origin)) / third(*ray.direction)
            }
        };
        Some(ray.get_point(distance)).filter(|&point| distance >= 0.0 && self.contains(point))
    }

    /// The cells that an obstacle would cover at a place in the world.
    pub fn cells_under(&self, obstacle: &Obstacle, place: &Transform) -> impl Iterator<Item = Area> + use<> {
        self.stamps_of(obstacle, hierarchy::local(place)).map(|stamp| stamp.area())
    }

    /// Whether an obstacle at a place in the world would cut any of some points off from another that an
    /// agent can now get to it from. It costs about as much as an edit, and changes nothing.
    ///
    /// ```
    /// use bevy::prelude::*;
    /// use throng::prelude::*;
    ///
    /// let mut map = NavGrid::new(Grid::new(20, 4)?);
    /// let (creep, ends) = (Agent::default(), [vec2(1.0, 2.0), vec2(19.0, 2.0)]);
    /// let site = Transform::from_xyz(10.0, 2.0, 0.0);
    /// assert!(!map.would_separate(&creep, &Obstacle::circle(1.0), &site, &ends));
    /// assert!(map.would_separate(&creep, &Obstacle::circle(2.0), &site, &ends));
    /// # Ok::<(), throng::grid::GridError>(())
    /// ```
    pub fn would_separate<P: Point>(
        &mut self,
        agent: &Agent,
        obstacle: &Obstacle,
        place: &Transform,
        points: &[P],
    ) -> bool {
        let Some((before, radius)) = self.planner_for(agent).map(|(planner, radius)| (planner.clone(), radius)) else {
            return false;
        };
        let (mut after, mut grid, mut areas) = (before.clone(), self.grid.clone(), Vec::new());
        for stamp in self.stamps_of(obstacle, hierarchy::local(place)) {
            grid.stamp(stamp, true);
            areas.push(stamp.area());
        }
        after.drop_landmarks();
        after.repair(&grid, areas.into_iter().reduce(Area::union).as_slice());
        let points = points.iter().filter(|&&point| self.contains(point)).map(|&point| self.to_cells(point));
        // Points that fare alike need trying only once, so that a whole wave of creeps can be asked about.
        let fate = |planner: &Planner, point: Vec2| {
            (planner.footing(point).and_then(|spot| planner.region(spot)), planner.is_reachable(point, point, radius))
        };
        let mut kinds: Vec<_> = points.map(|point| ([fate(&before, point), fate(&after, point)], point)).collect();
        kinds.sort_by_key(|&(fates, _)| fates);
        let points: Vec<Vec2> = kinds
            .chunk_by(|a, b| a.0 == b.0)
            .flat_map(|alike| {
                let other = alike.iter().find(|it| it.1 != alike[0].1);
                std::iter::once(&alike[0]).chain(other).map(|it| it.1)
            })
            .collect();
        let is_cut = |from, to| !after.is_reachable(from, to, radius) && before.is_reachable(from, to, radius);
        points.iter().any(|&from| points.iter().any(|&to| from != to && is_cut(from, to)))
    }

    pub(crate) fn ask<T>(&mut self, agent: &Agent, question: impl FnOnce(&Planner, f32) -> Option<T>) -> Option<T> {
        self.planner_for(agent).and_then(|(planner, radius)| question(planner, radius))
    }

    /// With the agent's radius in cells. An agent that is not valid can do nothing.
    fn planner_for(&mut self, agent: &Agent) -> Option<(&Planner, f32)> {
        self.notice_replacement();
        let radius = self.radius_in_cells(agent.radius).ok()?;
        let kind = Kind::new(radius, &agent.profile, agent.layers);
        Some((self.planners.current(&self.grid, &self.stamps, kind)?, radius))
    }
}
