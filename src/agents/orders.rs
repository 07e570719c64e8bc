//! Turns destinations into orders.

use bevy::prelude::*;
use smallvec::{SmallVec, smallvec};

use super::desk::{Desk, Traveller, TravellerItem, in_order};
use super::destination::Stop;
use super::edits::Tiles;
use super::nav_grid::Grids;
use super::walker::{Mode, Order};
use super::{Agent, AgentError, AgentState, Destination, NavGrid, Obstacle, OrderEnded, Outcome};
use crate::grid::require;
use crate::search::{Goals, Planner, Route, RouteStatus};

/// A new goal within this many cells of the last is the same goal moved, and its route is mended.
const NUDGE: f32 = 3.0;
/// A chaser that has caught up goes on once its target is this many radii out of range.
const SLACK: f32 = 1.0;

type Destinations<'w, 's> = (Query<'w, 's, Entity, Changed<Destination>>, Query<'w, 's, &'static mut Destination>);
/// What can be chased.
pub(super) type Targets<'w, 's> =
    Query<'w, 's, (&'static Transform, Option<&'static Agent>, Option<&'static Obstacle>)>;

pub(super) fn take_orders(
    mut destinations: ParamSet<Destinations>,
    mut agents: Query<Traveller>,
    targets: Targets,
    grids: Grids,
    mut desk: Desk,
) {
    let mut due: Vec<Entity> = desk.backlog.to_order.drain(..).map(|saved| saved.0).collect();
    due.extend(&destinations.p0());
    let (mut destinations, mut groups) = (destinations.p1(), Vec::new());
    for entity in in_order(due, &agents) {
        let Ok(mut agent) = agents.get_mut(entity) else { continue };
        let Ok(mut destination) = destinations.get_mut(entity) else {
            agent.journey.orders_taken += 1;
            if agent.journey.order.is_some() {
                agent.end(Outcome::Cancelled, &mut desk);
            }
            continue;
        };
        let Some(grid) = grids.get(agent.walker.planner.zone).filter(|_| agent.walker.mode != Mode::Off) else {
            continue;
        };
        let taken_before = agent.journey.orders_taken;
        if let Err(error) = agent.take(destination.bypass_change_detection(), grid, &targets, &mut desk) {
            agent.end(Outcome::Cancelled, &mut desk);
            desk.reject(entity, error);
            desk.commands.trigger(OrderEnded { entity, outcome: Outcome::Invalid });
        }
        groups.extend((agent.journey.orders_taken != taken_before).then_some(agent.walker.group));
    }
    groups.sort_unstable();
    groups.windows(2).filter(|pair| pair[0] == pair[1] && pair[0] != 0).for_each(|pair| desk.groups.watch(pair[0]));
}

/// A stop's points in cells, and how near them counts as there. `None` if its target is gone.
fn locate(stop: &Stop, radius: f32, grid: &NavGrid, targets: &Targets) -> Option<(SmallVec<[Vec2; 1]>, f32)> {
    Some(match stop {
        Stop::Point(point) => (smallvec![grid.to_cells(*point)], 0.0),
        Stop::Nearest(points) => (points.iter().map(|&point| grid.to_cells(point)).collect(), 0.0),
        Stop::Target(target) => {
            let (transform, agent, obstacle) = targets.get(target.0).ok()?;
            let extent = agent
                .map(|agent| agent.radius)
                .or(obstacle.map(|it| (it.size / 2.0).length() + grid.cell_size() / 2.0));
            let touching = radius + extent.map_or(0.0, |extent| extent / grid.cell_size() + radius / 2.0);
            (smallvec![grid.to_cells(grid.frame.point_of(transform.translation))], touching)
        }
    })
}

impl TravellerItem<'_, '_> {
    fn take(
        &mut self,
        destination: &mut Destination,
        grid: &NavGrid,
        targets: &Targets,
        desk: &mut Desk,
    ) -> Result<(), AgentError> {
        let known = destination.taken_by == Some((self.walker.id, self.journey.orders_taken));
        self.journey.orders_taken += u32::from(!known);
        destination.taken_by = Some((self.walker.id, self.journey.orders_taken));
        // An order loses its points when it passes a stop, or leaves its grid.
        let suspended = self.journey.order.as_ref().is_some_and(|order| order.goals.points.is_empty());
        if known && !suspended {
            return Ok(());
        }
        let passed = self.journey.order.as_ref().filter(|order| order.outcome == Some(Outcome::Arrived));
        if passed.is_some_and(|order| destination.stops.len() > 1 && destination.stops[0] == order.stop) {
            destination.stops.remove(0);
        }
        let (Some(stop), terms) = (destination.stops.first(), destination.terms) else {
            return Err(AgentError::NoGoal);
        };
        let passing = destination.stops.len() > 1;
        if let Some(order) = &mut self.journey.order
            && (order.outcome, &order.stop, order.terms, suspended) == (None, stop, terms, false)
        {
            order.passing = passing;
            return Ok(());
        }

        let (radius, top_speed) = (self.walker.radius, terms.top_speed.unwrap_or(f32::MAX));
        require(terms.range >= 0.0, "the range", terms.range, "0 or more")?;
        require(top_speed > 0.0, "the order's speed", top_speed, "above 0")?;
        if !known {
            self.report(Outcome::Cancelled, desk);
        }
        let Some((points, touching)) = locate(stop, radius, grid, targets) else {
            self.end(Outcome::Cancelled, desk);
            desk.commands.trigger(OrderEnded { entity: self.entity, outcome: Outcome::Cancelled });
            return Ok(());
        };
        let range = (terms.range / grid.cell_size()).max(touching);
        points.first().ok_or(AgentError::NoGoal)?;
        for &point in &points {
            grid.check_point(point).map_err(|_| AgentError::Goal(grid.to_world(point)))?;
        }
        let order = Order {
            stop: stop.clone(),
            terms,
            goals: Goals { points, radius, accept_partial: !terms.exact || range > 0.0 },
            range,
            top_speed: top_speed / grid.cell_size(),
            passing,
            outcome: None,
        };
        if let Ok((transform, ..)) = targets.get(self.entity)
            && self.walker.follow_transform(transform, grid)?
        {
            self.halt(desk);
        }
        self.walker.chasing = matches!(stop, Stop::Target(_));
        let goal = order.goals.points[0];
        let old = self.journey.order.replace(order).map(|old| old.goals.points);
        let single = self.journey.order.as_ref().is_some_and(|order| order.goals.points.len() == 1);
        match old.as_deref() {
            Some(&[old]) if single && old.distance(goal) <= NUDGE && self.is_en_route() => {
                self.move_goal(old, &grid.planners[usize::from(self.walker.planner.class)], desk);
            }
            _ => self.set_out(desk),
        }
        Ok(())
    }

    fn is_en_route(&self) -> bool {
        matches!(*self.state, AgentState::Planning | AgentState::Walking | AgentState::Waiting)
    }

    /// Looks where its target has got to.
    pub fn chase(&mut self, grid: &NavGrid, targets: &Targets, desk: &mut Desk) {
        let (position, radius) = (self.walker.position, self.walker.radius);
        let leash = self.journey.home.map_or(0.0, |home| home.leash);
        let Some(order) = &mut self.journey.order else { return };
        let found = locate(&order.stop, radius, grid, targets).map(|(points, _)| points[0]);
        let Some(goal) = found.filter(|&goal| grid.check_point(goal).is_ok()) else {
            return self.end(Outcome::Cancelled, desk);
        };
        let Some(&old) = order.goals.points.first().filter(|&&old| old != goal) else { return };
        let planner = &grid.planners[usize::from(self.walker.planner.class)];
        let again = match order.outcome {
            None => false,
            Some(Outcome::Arrived) if position.distance(goal) <= order.range.max(leash) + SLACK * radius => return,
            Some(Outcome::Arrived) => true,
            Some(_) if old.distance(goal) > NUDGE || planner.is_reachable(position, goal, radius) => true,
            Some(_) => return,
        };
        order.goals.points[0] = goal;
        if again { self.set_out(desk) } else { self.move_goal(old, planner, desk) }
    }

    /// Keeps walking while the goal moves. The route's end is dragged along, and a search is asked
    /// for only once that has gone on for a good part of the way left.
    fn move_goal(&mut self, old: Vec2, planner: &Planner, desk: &mut Desk) {
        let Some(order) = &self.journey.order else { return };
        let (goal, position, radius) = (order.goals.points[0], self.walker.position, self.walker.radius);
        self.walker.group = order.group();
        if self.walker.mode != Mode::Crossing && planner.is_in_plain_sight(position, goal, radius) {
            self.cancel_request(desk);
            (self.journey.outdated, self.journey.drift) = (false, 0.0);
            return self.install(Route::straight(position, goal), planner);
        }
        let journey = &mut *self.journey;
        journey.drift += old.distance(goal);
        let dragged =
            journey.route.status == RouteStatus::Found && journey.route.extend_to(planner.floor(), goal, radius);
        let left_before = journey.left(position);
        journey.head_for(journey.next);
        self.walker.tiles = Tiles::of(&journey.route);
        journey.least_left += journey.left(position) - left_before;
        journey.outdated |= !dragged || journey.drift > NUDGE.max(left_before / 4.0);
    }
}
