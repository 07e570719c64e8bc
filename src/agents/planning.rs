//! Sends agents' requests to the scheduler, and gives them the routes that come back.

use bevy::prelude::*;

use super::desk::{Desk, Traveller, TravellerItem, in_order};
use super::journey::Purpose;
use super::nav_grid::Grids;
use super::walker::Mode;
use super::{AgentState, Outcome};
use crate::grid::{Area, cell_of};
use crate::saved::Saved;
use crate::scheduler::{Delivery, PathScheduler, Priority, Reply, Request};
use crate::search::{Goals, Hop, Outline, Planner, Route, RouteStatus, Tiles, nearest_on};

/// More requests than this in one tick are handed in over several, so that no tick is long.
const RUSH: usize = 2560;
pub(super) const RUSH_TICKS: u64 = 4;
/// A repair is kept if it is at most this many cells, and this share, dearer than what it replaces.
/// Beyond that the best route probably goes another way altogether.
const DETOUR_CELLS: f32 = 4.0;
const DETOUR_SHARE: f32 = 0.1;

pub(super) fn collect_routes(mut agents: Query<Traveller>, grids: Grids, mut desk: Desk) {
    let tick = desk.clock.tick;
    for Delivery { agent, route, outline, rough } in desk.scheduler.collect(tick) {
        if let Ok(mut agent) = agents.get_mut(agent)
            && let Some(planner) = grids.planner(agent.walker.planner)
        {
            agent.receive(route, outline, planner, &mut desk);
            agent.journey.rough |= rough;
        }
    }
}

pub(super) fn dispatch_requests(mut agents: Query<Traveller>, grids: Grids, mut desk: Desk) {
    let (settings, tick) = (desk.clock.settings, desk.clock.tick);
    let asking = std::mem::take(&mut desk.backlog.to_plan);
    let rush = asking.len() > RUSH;
    for entity in in_order(asking.into_iter().map(|saved| saved.0), &agents) {
        let Ok(mut agent) = agents.get_mut(entity) else { continue };
        let early = |since: u64| tick < since + u64::from(agent.walker.id) % RUSH_TICKS;
        let can_wait = || agent.journey.order.as_ref().is_none_or(|order| order.priority <= Priority::Normal);
        if rush && agent.journey.waiting_since().is_some_and(early) && can_wait() {
            desk.backlog.to_plan.push(Saved(entity));
            continue;
        }
        let (Some(planner), Some(request)) = (grids.planner(agent.walker.planner), agent.request()) else { continue };
        match (desk.scheduler.submit(request, planner, &settings.scheduler), &mut agent.journey.pending) {
            (Reply::Later(ticket), Some(pending)) => pending.ticket = Some(ticket),
            (Reply::Later(_), None) => {}
            (Reply::Now(route), _) => {
                let outline = Outline::of(&route);
                agent.receive(route, outline, planner, &mut desk);
            }
        }
    }
    desk.scheduler.dispatch(|id| grids.planner(id), &settings.scheduler, settings.search, tick);
}

/// Searches are left until the tick is over, or they would compete with steering for the cores.
pub(super) fn release_searches(mut scheduler: ResMut<PathScheduler>) {
    scheduler.release();
}

/// Whether a route that is not fresh can still be walked, from a waypoint on.
fn is_open(route: &Route, first: usize, planner: &Planner, radius: f32) -> bool {
    route.legs_from(first).all(|[a, b]| planner.floor().is_clear(a, b, radius))
}

fn crosses(leg: [Vec2; 2], area: Area) -> bool {
    area.cells().any(|cell| area.contains(cell_of(nearest_on(leg, crate::grid::centre_of(cell)))))
}

impl TravellerItem<'_, '_> {
    fn request(&self) -> Option<Request> {
        let (walker, journey) = (&self.walker, &self.journey);
        let pending = journey.pending.as_ref().filter(|pending| pending.ticket.is_none())?;
        let (mut goals, priority) = match journey.homing {
            true => (
                Goals::point(journey.home.as_ref().map_or(walker.position, |home| home.place), walker.radius),
                Priority::Background,
            ),
            false => journey.request(walker)?,
        };
        let mut from = if walker.mode == Mode::Crossing { walker.aim } else { walker.position };
        let exactly = |point| Goals { accept_partial: false, ..Goals::point(point, walker.radius) };
        match pending.purpose {
            Purpose::Splice([before, after]) => {
                goals = exactly(*journey.route.waypoints.get(after)?);
                from = if before < journey.next() { from } else { journey.route.waypoints[before] };
            }
            Purpose::Rejoin(ref rest) => goals = exactly(rest.waypoints[0]),
            Purpose::Route | Purpose::Detour(_) => {}
        }
        Some(Request { agent: self.entity, planner: walker.planner, from, goals, priority })
    }

    fn receive(&mut self, mut route: Route, outline: Outline, planner: &Planner, desk: &mut Desk) {
        let Some(pending) = self.journey.pending.take() else { return };
        desk.stats.note_wait(desk.clock.tick - pending.since_tick);
        if let (Some(order), Some(end), RouteStatus::Partial) =
            (self.journey.live_order(), route.waypoints.last(), route.status)
        {
            if order.is_in_range(*end, self.walker.radius) {
                route.status = RouteStatus::Found;
            } else if order.exact {
                route = Route::default();
            }
        }
        match (pending.purpose, route.status) {
            (Purpose::Detour(jam), _)
                if route.waypoints.is_empty() || route.legs_from(0).any(|leg| crosses(leg, jam)) => {}
            (Purpose::Splice(ends), _) => match self.spliced(ends, &route, planner) {
                Some(mended) => self.install(mended, planner),
                None => self.ask(Purpose::Route, desk),
            },
            (Purpose::Rejoin(rest), RouteStatus::Found) if is_open(&rest, 0, planner, self.walker.radius) => {
                route.waypoints.extend(&rest.waypoints[1..]);
                self.install(route, planner);
            }
            (Purpose::Rejoin(_), _) => self.ask(Purpose::Route, desk),
            (_, RouteStatus::Unreachable) if self.journey.homing => self.give_up_walk(desk),
            (_, RouteStatus::Unreachable) => self.end(Outcome::Unreachable, desk),
            _ => self.take_up(route, outline, planner),
        }
    }

    /// What is left of the route, with `patch` between two of its waypoints, if that is worth having.
    fn spliced(&self, [before, after]: [usize; 2], patch: &Route, planner: &Planner) -> Option<Route> {
        let (old, floor, radius) = (&self.journey.route, planner.floor(), self.walker.radius);
        let (first, &start) = (self.journey.next().saturating_sub(1).min(before), patch.waypoints.first()?);
        let replaced = [&[start], old.waypoints.get(before + 1..=after)?].concat();
        let length: f32 = replaced.windows(2).map(|leg| leg[0].distance(leg[1])).sum();
        let worth = (length * (1.0 + DETOUR_SHARE) + DETOUR_CELLS) * floor.cost(floor.spot_at(start).max(IVec2::ZERO));
        if patch.status != RouteStatus::Found || patch.cost(floor) > worth || !old.hops.is_empty() {
            return None;
        }
        let waypoints = [&old.waypoints[first..before], &patch.waypoints, &old.waypoints[after + 1..]].concat();
        let hops = patch.hops.iter().map(|hop| Hop { waypoint: hop.waypoint + before - first, ..*hop }).collect();
        let route = Route { status: old.status, waypoints, hops };
        is_open(&route, 1, planner, radius).then_some(route)
    }

    pub fn install(&mut self, route: Route, planner: &Planner) {
        let outline = Outline::of(&route);
        self.take_up(route, outline, planner);
    }

    /// Starts following a route from wherever the agent has got to while it waited.
    fn take_up(&mut self, route: Route, outline: Outline, planner: &Planner) {
        let (walker, journey) = (&mut *self.walker, &mut *self.journey);
        let position = if walker.mode == Mode::Crossing { walker.aim } else { walker.position };
        let (mut next, mut walked, mut nearest) = (1, 0.0, f32::INFINITY);
        let moved = position.distance(route.waypoints[0]);
        let before_links = route.hops.first().map_or(usize::MAX, |hop| hop.waypoint);
        for (leg, [a, b]) in route.legs_from(0).enumerate().take(before_links) {
            let meeting = nearest_on([a, b], position);
            if position.distance(meeting) < nearest && (leg == 0 || planner.floor().is_clear(position, meeting, 0.0)) {
                (next, nearest) = (leg + 1, position.distance(meeting));
            }
            walked += a.distance(b);
            if walked > 2.0 * moved {
                break;
            }
        }
        // On its way home, it must still hear of a way opening to its goal.
        walker.tiles = if journey.homing { Tiles::ALL } else { outline.tiles };
        journey.start_on(route, outline.length);
        (0..next.min(before_links)).for_each(|_| journey.pass_waypoint());
        // Much the same route again must not pass for progress.
        let left = journey.left(position);
        let same = journey.stalled > 0.0 && (left - journey.least_left).abs() < DETOUR_CELLS;
        journey.least_left = if same { journey.least_left.min(left) } else { left };
        if walker.mode != Mode::Crossing {
            walker.mode = if walker.mode == Mode::Far { Mode::Far } else { Mode::Walking };
            walker.due = true;
            if *self.state != AgentState::Waiting {
                self.show(AgentState::Walking);
            }
        }
    }
}
