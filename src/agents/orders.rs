//! Turns destinations into orders.

use bevy::prelude::*;

use super::desk::{Desk, Traveller, TravellerItem, in_order};
use super::destination::Stop;
use super::nav_grid::Grids;
use super::order::{Order, SLACK, Targets};
use super::snapshot::Progress;
use super::walker::Mode;
use super::{AgentError, AgentState, Destination, NavGrid, OrderEnded, Outcome};
use crate::search::{Planner, Route, RouteStatus, Tiles};

/// A new goal within this many cells of the last is the same goal moved, and its route is mended.
const NUDGE: f32 = 3.0;

type Destinations<'w, 's> =
    (Query<'w, 's, Entity, Changed<Destination>>, Query<'w, 's, (&'static mut Destination, &'static Transform)>);

pub(super) fn take_orders(
    mut destinations: ParamSet<Destinations>,
    mut agents: Query<Traveller>,
    targets: Targets,
    grids: Grids,
    mut desk: Desk,
) {
    let mut due: Vec<Entity> = std::mem::take(&mut desk.backlog.to_order).into_iter().map(|saved| saved.0).collect();
    due.extend(&destinations.p0());
    let (mut destinations, mut groups) = (destinations.p1(), Vec::new());
    for entity in in_order(due, &agents) {
        let Ok(mut agent) = agents.get_mut(entity) else { continue };
        let Ok((mut destination, transform)) = destinations.get_mut(entity) else {
            agent.journey.serial = 0;
            if let Some(progress) = desk.backlog.recalled.remove(&agent.walker.id) {
                agent.recall(progress, None, &mut desk);
            }
            if agent.journey.order.is_some() {
                agent.end(Outcome::Cancelled, &mut desk);
            }
            continue;
        };
        let Some(grid) = grids.get(agent.walker.planner.zone).filter(|_| agent.walker.mode != Mode::Off) else {
            continue;
        };
        let progress = desk.backlog.recalled.remove(&agent.walker.id);
        let ended = progress.and_then(|progress| agent.recall(progress, Some(&destination), &mut desk));
        let taken_before = agent.journey.serial;
        if let Err(error) = agent.take(destination.bypass_change_detection(), transform, grid, &targets, &mut desk) {
            desk.reject(entity, error);
            agent.drop_order(Outcome::Invalid, agent.journey.serial == taken_before, &mut desk);
        }
        if let (Some(outcome), Some(order)) = (ended, &mut agent.journey.order) {
            order.outcome = Some(outcome);
            agent.end(outcome, &mut desk);
        }
        if progress.is_some() && agent.walker.mode == Mode::Crossing {
            agent.show(AgentState::Crossing);
        }
        groups.extend((agent.journey.serial != taken_before).then_some(agent.walker.group));
    }
    groups.sort_unstable();
    groups.windows(2).filter(|pair| pair[0] == pair[1] && pair[0] != 0).for_each(|pair| desk.groups.watch(pair[0]));
}

impl TravellerItem<'_, '_> {
    /// Goes on from where a save left it. Returns how its destination ended, if the game has heard that.
    fn recall(&mut self, progress: Progress, destination: Option<&Destination>, desk: &mut Desk) -> Option<Outcome> {
        if let Some(crossing) = progress.crossing.filter(|_| self.walker.mode != Mode::Off) {
            (self.walker.mode, self.walker.aim, self.journey.timer) =
                (Mode::Crossing, crossing.exit, crossing.seconds_left);
        }
        let is_same = !progress.replaced && destination.is_some_and(|it| it.serial == Destination::RECALLED);
        if progress.open && !is_same {
            desk.commands.trigger(OrderEnded { entity: self.entity, outcome: Outcome::Cancelled });
        }
        let ended = progress.outcome.filter(|_| is_same);
        if ended == Some(Outcome::Cancelled) {
            self.journey.serial = Destination::RECALLED;
        }
        ended
    }

    fn take(
        &mut self,
        destination: &mut Destination,
        transform: &Transform,
        grid: &NavGrid,
        targets: &Targets,
        desk: &mut Desk,
    ) -> Result<(), AgentError> {
        let known = destination.serial != 0 && destination.serial == self.journey.serial;
        if !known {
            desk.backlog.orders_numbered = desk.backlog.orders_numbered % (Destination::RECALLED - 1) + 1;
            (destination.serial, self.journey.serial) = (desk.backlog.orders_numbered, desk.backlog.orders_numbered);
        } else if self.journey.order.as_ref().is_none_or(|order| !order.suspended) {
            return Ok(());
        }
        let stops = &mut destination.stops;
        let passed = self.journey.order.as_ref().filter(|order| order.outcome == Some(Outcome::Arrived));
        let is_done = |stop: &Stop| match stop {
            Stop::Target(target) if !targets.contains(target.0) => true,
            _ => passed.is_some_and(|order| order.leads_to(stop, grid)),
        };
        let done = (stops.len() > 1 && is_done(&stops[0])).then(|| stops.remove(0));
        let goes_on =
            known || done.zip(self.journey.order.as_ref()).is_some_and(|(stop, order)| order.leads_to(&stop, grid));
        let stop = stops.first().ok_or(AgentError::NoGoal)?;
        let Some(mut order) = Order::new(stop, destination.terms, self.walker.radius, grid, targets)? else {
            let is_same = goes_on || self.journey.order.as_ref().is_some_and(|old| old.leads_to(stop, grid));
            self.drop_order(Outcome::Cancelled, is_same, desk);
            return Ok(());
        };
        order.passing = stops.len() > 1;
        if let Some(old) = self.journey.order.as_mut().filter(|old| old.outcome.is_none() && !old.suspended)
            && old.leads_to(stop, grid)
            && old.has_terms_of(&order)
        {
            old.passing = order.passing;
            return Ok(());
        }
        if !goes_on {
            self.report(Outcome::Cancelled, desk);
        }
        if self.walker.follow_transform(transform, grid)? {
            self.halt(desk);
        }
        self.walker.chasing = order.target().is_some();
        let is_nudge = |old: &Order| {
            old.points().len() + order.points().len() == 2 && !old.suspended && old.goal.distance(order.goal) <= NUDGE
        };
        let nudged = self.journey.order.as_ref().filter(|old| is_nudge(old) && self.is_en_route()).map(|old| old.goal);
        self.journey.order = Some(order);
        match nudged {
            Some(old) => self.move_goal(old, &grid.planners.classes[usize::from(self.walker.planner.class)], desk),
            None => self.set_out(desk),
        }
        Ok(())
    }

    /// Ends a destination that cannot be taken up. Unless it `is_same` as the order under way, that
    /// is cancelled first.
    fn drop_order(&mut self, outcome: Outcome, is_same: bool, desk: &mut Desk) {
        if is_same && self.journey.order.as_ref().is_some_and(Order::is_open) {
            return self.end(outcome, desk);
        }
        self.end(Outcome::Cancelled, desk);
        desk.commands.trigger(OrderEnded { entity: self.entity, outcome });
    }

    fn is_en_route(&self) -> bool {
        self.state.is_busy() && self.walker.mode != Mode::Crossing
    }

    /// Looks where its target has got to.
    pub fn chase(&mut self, grid: &NavGrid, targets: &Targets, desk: &mut Desk) {
        let (position, radius) = (self.walker.position, self.walker.radius);
        let leash = self.journey.home.as_ref().map_or(0.0, |home| home.leash);
        let Some(order) = &mut self.journey.order else { return };
        let Some(goal) = order.sighting(grid, targets) else {
            return if order.passing && order.is_open() {
                self.arrive(desk)
            } else {
                self.end(Outcome::Cancelled, desk)
            };
        };
        let (old, planner) = (order.goal, &grid.planners.classes[usize::from(self.walker.planner.class)]);
        // One that stopped behind others of its pack is as near as it can get.
        let reach = SLACK * radius + if leash > order.range + SLACK * radius { leash } else { order.range };
        let again = match order.outcome {
            _ if order.suspended || old == goal => return,
            None => false,
            Some(Outcome::Arrived) if position.distance(goal) <= reach => return,
            Some(Outcome::Arrived) => true,
            Some(_) if old.distance(goal) > NUDGE || planner.is_reachable(position, goal, radius) => true,
            Some(_) => return,
        };
        order.goal = goal;
        if again { self.set_out(desk) } else { self.move_goal(old, planner, desk) }
    }

    /// Keeps walking while the goal moves. The route's end is dragged along, and a search is asked
    /// for only once that has gone on for a good part of the way left.
    fn move_goal(&mut self, old: Vec2, planner: &Planner, desk: &mut Desk) {
        let Some(order) = &self.journey.order else { return };
        let (goal, position, radius) = (order.goal, self.walker.position, self.walker.radius);
        self.walker.group = order.group();
        self.journey.take_shelved();
        if self.walker.mode != Mode::Crossing && planner.is_in_plain_sight(position, goal, radius) {
            self.cancel_request(desk);
            (self.journey.outdated, self.journey.drift) = (false, 0.0);
            return self.install(Route::through([position, goal]), planner);
        }
        let journey = &mut *self.journey;
        journey.drift += old.distance(goal);
        let dragged =
            journey.route.status == RouteStatus::Found && journey.route.extend_to(planner.floor(), goal, radius);
        let left_before = journey.left(position);
        journey.head_for(journey.next());
        self.walker.tiles = Tiles::of(&journey.route);
        journey.least_left += journey.left(position) - left_before;
        journey.outdated |= !dragged || journey.drift > NUDGE.max(left_before / 4.0);
    }
}
