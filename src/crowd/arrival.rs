//! Where in a crowd a walker makes for, and when its walk is over.

use bevy::prelude::*;

use super::groups::Group;
use super::{CrowdState, Groups, Situation, way};
use crate::agent::Walker;
use crate::avoidance::Touching;
use crate::grid::cell_of;
use crate::orders::Order;
use crate::path::{Corridor, SLIM};
use crate::search::RouteStatus;

/// Seconds without progress after which a walker settles for where it is, if that will do.
const SETTLING_SECONDS: f32 = 1.5;
/// How many times longer a vehicle tries to join its group.
const VEHICLES_PATIENCE: f32 = 4.0;
/// The time for a walk that no order asked for.
const GIVING_UP_SECONDS: f32 = 3.0;
/// Seconds without progress after which those who stand about count as barring the way. Traffic never does.
const DESPAIR_SECONDS: f32 = 60.0;

/// How a walk ends.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Ending {
    /// At the end of its route, or as near as it needs.
    AtEnd,
    InRange,
    /// Its route has run out short of its range, or is older than somebody who holds position just ahead.
    Obstructed,
    Blocked,
}

/// Waiting its turn is no stall, and standing aside for a long column must not end in despair. A slow body is
/// given as long as it takes to show progress.
#[inline]
pub(crate) fn note_progress(walker: &Walker, corridor: &mut Corridor, crowd: &CrowdState, pace: f32, elapsed: f32) {
    let tempo = if crowd.turn.is_queueing() { 0.0 } else { (pace / (2.0 * walker.radius())).min(1.0) };
    let (stride, stall) = (2.0 * walker.velocity().length() * elapsed, tempo * elapsed);
    corridor.note_progress(walker.position(), walker.radius() / 2.0, stride, stall);
}

/// On the last leg, its own place round the goal, or as much of the way there as is open.
#[inline]
pub(crate) fn place_in_group(now: &Situation, goal: Vec2, groups: &Groups) -> Option<Vec2> {
    let &Situation { walker, journey, .. } = now;
    let group = (journey.ahead().len() == 1).then(|| groups.get(walker.body().group))??;
    if journey.assignment.live()?.reach().is_some()
        || journey.stalled() > 2.0 * SETTLING_SECONDS && walker.crowding() < 1.0
        || walker.position().distance(goal) > group.horizon()
    {
        return None;
    }
    // On the near side it walks on until it meets the others, so that no hollow is left.
    let leg = (goal - journey.corridor.last_passed()).normalize_or_zero();
    let (offset, heading) = (group.offset(walker), (leg + walker.velocity() / now.intent.pace).normalize_or(leg));
    let offset = offset - heading * offset.dot(heading).min(0.0);
    let offset = if walker.body().is_a_vehicle { group.parking(offset, leg, walker.id()) } else { offset };
    let open = |&place: &Vec2| now.floor.is_clear(goal, place, walker.radius() * SLIM) && now.sees(place);
    [1.0, 0.5].into_iter().map(|share| goal + offset * share).find(open)
}

#[inline]
pub(crate) fn ending(now: &Situation, crowd: &CrowdState, groups: &Groups) -> Option<Ending> {
    let (journey, position, radius) = (now.journey, now.walker.position(), now.walker.radius());
    if !now.walker.life().is_ordered() {
        let leash = crowd.rest.leash();
        return (now.left() <= (leash - radius).max(radius / 4.0) || journey.stalled() > GIVING_UP_SECONDS)
            .then_some(Ending::AtEnd);
    }
    let order = journey.assignment.live()?;
    if order.is_in_range(position, now.floor) {
        return Some(Ending::InRange);
    }
    let is_out_of_route = now.left() < radius && journey.waiting_since().is_none();
    match order.reach_to_enter().filter(|_| journey.route().status == RouteStatus::Found) {
        None if is_there(now, order, groups) && journey.is_final() => return Some(Ending::AtEnd),
        Some(reach) if is_out_of_route && !reach.contains(*journey.ahead().last()?, now.floor) => {
            return Some(Ending::Obstructed);
        }
        _ => {}
    }
    // Whoever holds position there has merely taken the room.
    let is_near_range = || order.reach_to_enter().is_some_and(|it| it.gap(position) < (now.floor.span() + 3) as f32);
    if journey.stalled() > SETTLING_SECONDS && journey.waiting_since().is_none() && !is_near_range() {
        let mut just_ahead =
            way::spots_along(now.floor, position, journey.corridor.ahead_on_foot()).take(now.floor.span() as usize + 3);
        // Only a route that was planned since it came to a stop shows that there is no way round.
        if just_ahead.any(|spot| is_held(now, now.floor.centre(spot))) {
            return Some(if journey.route_age() < journey.stalled() { Ending::Blocked } else { Ending::Obstructed });
        }
    }
    let is_in_traffic = now.walker.touches(Touching::WALKER) && !now.walker.touches(Touching::BYSTANDER);
    (journey.stalled() > DESPAIR_SECONDS && !is_in_traffic).then_some(Ending::Blocked)
}

fn is_held(now: &Situation, point: Vec2) -> bool {
    now.grid.is_held(cell_of(point), now.walker.body().layers)
}

/// Whether it is at the end of its route, or as near as those who got there first allow.
#[inline]
fn is_there(now: &Situation, order: &Order, groups: &Groups) -> bool {
    let (&Situation { walker, journey, intent, .. }, left) = (now, now.left());
    let (position, radius, stalled) = (walker.position(), walker.radius(), journey.stalled());
    let pack_radius = groups.get(walker.body().group).map_or(0.0, Group::pack_radius);
    let tolerance = if order.passing || pack_radius > 0.0 { radius } else { radius / 4.0 };
    let is_straight = journey.ahead().len() == 1;
    let outside_by =
        order.reach().filter(|_| is_straight).map_or(left, |reach| reach.gap(position).min(left)) - pack_radius;
    let is_under =
        |share: f32| walker.velocity().dot((intent.aim - position).normalize_or_zero()) < intent.pace * share;
    // A vehicle slows down long before it meets anybody, and takes its time to get round them.
    let is_a_vehicle = walker.body().is_a_vehicle;
    let slowed = || if is_a_vehicle { is_under(0.1) && stalled > 1.0 } else { is_under(0.9) };
    // Walls can keep a group from packing round its goal. The further out, the longer it tries.
    let patience = (SETTLING_SECONDS + outside_by.max(0.0) / (2 * now.floor.grain()) as f32)
        * if is_a_vehicle { VEHICLES_PATIENCE } else { 1.0 };
    let gathered = outside_by <= 0.0 && slowed() || stalled > patience;
    let goal_is_taken = || {
        let end = journey.ahead().last().copied().unwrap_or(intent.aim);
        left < 3.0 * radius + 1.0 && is_held(now, end) || left < 2.5 * radius && walker.touches(Touching::all())
    };
    position.distance(intent.aim) + journey.corridor.beyond() < tolerance
        || walker.touches(Touching::SETTLED) && gathered
        || walker.touches(Touching::COMPANION) && order.passing && outside_by <= 0.0
        || stalled > SETTLING_SECONDS && goal_is_taken()
}
