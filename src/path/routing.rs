//! Puts an agent's request to the scheduler, and makes use of the answer.

use bevy::prelude::*;

use super::{Corridor, Journey, Purpose};
use crate::agent::{Reason, Walker};
use crate::grid::Floor;
use crate::orders::{Order, nudge};
use crate::scheduler::{Delivery, PathScheduler, Priority, Request};
use crate::search::{Goals, Hop, Planner, Route, RouteStatus};

/// A repair is kept if it is at most this many cells, and this share, dearer than what it replaces.
/// Beyond that the best route probably goes another way altogether.
const DETOUR_CELLS: f32 = 4.0;
const DETOUR_SHARE: f32 = 0.1;

/// The request that has yet to be handed in. Without an order, it is for the way to `home`.
pub(crate) fn to_submit(agent: Entity, walker: &Walker, journey: &Journey, home: Vec2) -> Option<Request> {
    let pending = journey.pending.as_ref().filter(|pending| pending.ticket.is_none())?;
    let (mut goals, priority) = match walker.life().is_ordered() {
        true => journey.request(walker)?,
        false => (Goals::point(home, walker.radius()), Priority::Background),
    };
    let (mut from, waypoints) = (walker.footing(), &journey.route().waypoints);
    let is_whole = matches!(pending.purpose, Purpose::Route);
    let reach = journey.assignment.live().and_then(|order| order.reach_to_search()).filter(|_| is_whole);
    if let Purpose::Splice([before, after]) = pending.purpose {
        goals = Goals { accept_partial: false, ..Goals::point(*waypoints.get(after)?, walker.radius()) };
        from = if before < journey.corridor.next() { from } else { waypoints[before] };
    }
    Some(Request {
        agent,
        planner: walker.body().planner,
        from,
        goals,
        reach: reach.cloned().map(Box::new),
        priority,
        is_barred: walker.reason() == Reason::Barred,
    })
}

/// What came of an answer.
pub(crate) enum Receipt {
    /// The agent follows it.
    Settled,
    /// A whole new route is needed.
    Useless,
    Unreachable,
}

pub(crate) fn receive(delivery: Delivery, walker: &mut Walker, journey: &mut Journey, floor: &Floor) -> Receipt {
    let (Delivery { mut route, outline, rough, .. }, radius) = (delivery, walker.radius());
    let Some(pending) = journey.pending.take() else { return Receipt::Settled };
    if route.waypoints.first().is_some_and(|&start| !floor.are_on_one_sheet(start, walker.footing())) {
        return Receipt::Useless;
    }
    if let (Some(order), Some(end), RouteStatus::Partial) =
        (journey.assignment.live(), route.waypoints.last(), route.status)
    {
        if order.is_in_range(*end, floor) {
            route.status = RouteStatus::Found;
        } else if order.exact {
            route = Route::default();
        }
    }
    match (pending.purpose, route.status) {
        (Purpose::Splice(ends), _) => match spliced(&journey.corridor, ends, &route, floor, radius) {
            Some(mended) => journey.install(mended, walker, floor),
            None => return Receipt::Useless,
        },
        (_, RouteStatus::Unreachable) => return Receipt::Unreachable,
        _ => journey.install_outlined(route, outline, walker, floor),
    }
    journey.corridor.is_rough |= rough;
    Receipt::Settled
}

/// What is left of a route, with `patch` between two of its waypoints, if that is worth having.
fn spliced(
    corridor: &Corridor,
    [before, after]: [usize; 2],
    patch: &Route,
    floor: &Floor,
    radius: f32,
) -> Option<Route> {
    let old = corridor.route();
    let (first, &start) = (corridor.next().saturating_sub(1).min(before), patch.waypoints.first()?);
    let replaced = [&[start], old.waypoints.get(before + 1..=after)?].concat();
    let length: f32 = replaced.windows(2).map(|leg| leg[0].distance(leg[1])).sum();
    let worth = (length * (1.0 + DETOUR_SHARE) + DETOUR_CELLS) * floor.cost(floor.spot_at(start).max(IVec2::ZERO));
    // The route may have been straightened since it asked.
    let rejoins = patch.waypoints.last()?.distance(old.waypoints[after]) <= radius;
    if !rejoins || patch.status != RouteStatus::Found || patch.cost(floor) > worth || !old.hops.is_empty() {
        return None;
    }
    let waypoints = [&old.waypoints[first..before], &patch.waypoints, &old.waypoints[after + 1..]].concat();
    let hops = patch.hops.iter().map(|hop| Hop { waypoint: hop.waypoint + before - first, ..*hop }).collect();
    let route = Route { status: old.status, waypoints, hops };
    let is_open = route.legs_from(1).all(|[a, b]| floor.is_clear(a, b, radius));
    is_open.then_some(route)
}

/// Keeps walking while the goal moves on from `old`.
pub(crate) fn drag_goal(
    old: Vec2,
    walker: &mut Walker,
    journey: &mut Journey,
    planner: &Planner,
    scheduler: &mut PathScheduler,
) {
    let Some(goal) = journey.assignment.order().map(|order| order.goal) else { return };
    let (position, radius) = (walker.position(), walker.radius());
    if !walker.life().is_on_link() && planner.is_in_plain_sight(position, goal, radius) {
        journey.cancel_request(scheduler);
        (journey.wear.is_outdated, journey.wear.drift) = (false, 0.0);
        return journey.install(Route::through([position, goal]), walker, planner.floor());
    }
    drag_end(goal, old.distance(goal), walker, journey, planner.floor());
}

/// Drags a route's end along with a goal that has moved by some `distance`. A search is asked for only once that has
/// gone on for a good part of the way left.
pub(crate) fn drag_end(end: Vec2, distance: f32, walker: &Walker, journey: &mut Journey, floor: &Floor) {
    let (is_clear, left) = journey.corridor.drag_end(end, walker.position(), floor, walker.radius());
    journey.wear.drift += distance;
    journey.wear.is_outdated |= !is_clear || journey.wear.drift > nudge(floor.grain()).max(left / 4.0);
}

/// Takes a straight line that is known to be the best way.
pub(crate) fn go_straight(end: Vec2, walker: &Walker, journey: &mut Journey) {
    journey.corridor.go_straight(walker.position(), end);
    (journey.wear.is_outdated, journey.wear.drift) = (false, 0.0);
}

/// Where a straight line gets an agent into range at some `pace`, cutting off a target that moves.
#[inline]
pub(crate) fn interception(walker: &Walker, order: &Order, pace: f32, planner: &Planner) -> Option<Vec2> {
    let (position, reach) = (walker.position(), order.reach()?);
    let lead = order.lead(reach.project(position) - position, pace, planner.floor());
    planner
        .approach(position, reach, lead)
        .or_else(|| planner.approach(position, reach, Some(Vec2::ZERO).filter(|&it| it != lead)?))
}
