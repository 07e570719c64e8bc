//! Following a route: passing its waypoints, and noticing when it fails.

use bevy::prelude::*;

use super::{Corridor, Journey};
use crate::agent::{UPDATE_PERIOD, Walker, dice};
use crate::grid::Floor;
use crate::search::nearest_on;
use crate::world::Clock;

/// A disc that grazes a corner slides round it, so a walker may cut it by this much of its radius.
pub(crate) const SLIM: f32 = 0.7;
/// One that nobody watches does not slide, and needs this share of its radius.
pub(crate) const FAR_SLIM: f32 = 0.98;
/// The least time between one agent's searches, unless it is given a new order.
pub(crate) const SEARCH_SECONDS: f32 = 0.5;
/// The time within which a route that came half smoothed is finished.
const SMOOTHING_SECONDS: f32 = 10.0;
/// How far from its route an agent may be pushed before it plans afresh, in cells.
const STRAY: f32 = 10.0;
/// How far ahead it makes sure that the way is open, in cells.
const GLANCE: f32 = 3.0;

/// Whether a walker can go straight to a point.
#[inline]
pub(crate) fn sees(walker: &Walker, point: Vec2, floor: &Floor) -> bool {
    floor.is_clear(walker.position(), point, walker.radius() * SLIM)
}

/// Brings the walker's place on its route up to date, and returns the waypoint to walk to. `step` is
/// how far it goes in a tick.
#[inline]
pub(crate) fn follow(walker: &Walker, journey: &mut Journey, floor: &Floor, step: f32) -> Option<Vec2> {
    // Each member of an army does this at a time of its own.
    if journey.corridor.is_rough
        && journey.pending.is_none()
        && journey.wear.age > SMOOTHING_SECONDS * dice(walker.id(), 3)
    {
        journey.corridor.finish_smoothing(floor, walker.radius());
    }
    pass_waypoints(walker, &mut journey.corridor, floor, step);
    journey.ahead().first().copied()
}

/// Moves on past each waypoint that is reached, or that the next can be seen round.
#[inline]
fn pass_waypoints(walker: &Walker, corridor: &mut Corridor, floor: &Floor, step: f32) {
    let (position, radius) = (walker.position(), walker.radius());
    while let &[corner, after, ..] = corridor.ahead()
        && !corridor.is_nearing_link()
    {
        let before = corridor.last_passed();
        let (distance, onward) = (position.distance(corner), after - corner);
        // From far off, the next can only be in sight once the line of its leg is crossed.
        let crossed = onward.perp_dot(position - corner) * onward.perp_dot(before - corner) <= 0.0;
        let is_stalled = corridor.stalled() > 0.5;
        let worth_a_look = if corridor.is_guided() {
            // It stands in the open, where the next is in sight all along.
            let through = onward.normalize_or_zero() + (corner - before).normalize_or_zero();
            distance < if is_stalled { 2.0 * radius } else { radius } || (position - corner).dot(through) > 0.0
        } else {
            crossed || distance < 3.0 * radius || is_stalled
        };
        let no_dearer = || {
            let by_corner = || floor.line_cost(position, corner) + floor.line_cost(corner, after);
            distance < radius / 2.0 + step
                || floor.is_uniform()
                || floor.line_cost(position, after) <= by_corner() + 0.05
        };
        if distance >= radius / 4.0 && !(worth_a_look && sees(walker, after, floor) && no_dearer()) {
            break;
        }
        corridor.pass_waypoint();
    }
}

/// How a route has failed.
pub(crate) enum Lapse {
    /// The walker was pushed out of sight of its waypoint, and now heads for the one before.
    WentBack(Vec2),
    Replan,
}

#[inline]
pub(crate) fn check_route(
    walker: &Walker,
    journey: &mut Journey,
    waypoint: Vec2,
    floor: &Floor,
    clock: &Clock,
) -> Option<Lapse> {
    let (position, Journey { corridor, wear, .. }) = (walker.position(), journey);
    let (before, [glance, stray]) = (corridor.last_passed(), [GLANCE, STRAY].map(|it| it * floor.grain() as f32));
    let is_walled_off =
        !walker.is_far() && !floor.is_clear(position, position.move_towards(waypoint, glance), walker.radius() / 2.0);
    let can_go_back = corridor.next() > 1 && corridor.route().link_at(corridor.next() - 1).is_none();
    if is_walled_off && can_go_back && position.distance(before) < glance && sees(walker, before, floor) {
        corridor.head_for(corridor.next() - 1);
        return Some(Lapse::WentBack(before));
    }
    let has_strayed = position.distance_squared(nearest_on([before, waypoint], position)) > stray * stray;
    let interval = clock.settings.scheduler.replan_interval;
    let is_stale = interval > 0.0 && wear.age > interval * (0.75 + dice(walker.id(), 1) / 2.0);
    ((is_walled_off || has_strayed || is_stale || wear.is_outdated) && wear.age >= SEARCH_SECONDS)
        .then_some(Lapse::Replan)
}

/// Covers a whole period's distance along the route, heeding walls but no other agent.
pub(crate) fn stride(walker: &mut Walker, corridor: &mut Corridor, pace: f32, floor: &Floor, clock: &Clock) {
    let seconds = UPDATE_PERIOD as f32 * clock.seconds;
    let (mut position, mut length) = (walker.position(), pace * seconds);
    while let Some(&next) = corridor.ahead().first() {
        let end = position.move_towards(next, length);
        if !floor.is_clear(position, end, walker.radius() * FAR_SLIM) {
            // Off its line, as after a shove: ordinary steps will slide it clear.
            walker.set_far(false);
            break;
        }
        length -= std::mem::replace(&mut position, end).distance(end);
        if end != next || corridor.ahead().len() == 1 || corridor.is_nearing_link() {
            break;
        }
        corridor.pass_waypoint();
    }
    walker.stride_to(position, seconds);
}
