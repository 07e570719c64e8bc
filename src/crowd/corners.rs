//! A stream widens to round a corner abreast, and a knot on open ground turns like a roundabout.

use super::situation::KNOT;
use super::{Groups, Passages, Situation};
use crate::agent::{AgentBody, Intent, Reason};
use crate::path::SLIM;

/// The widest that a corner is taken, in radii.
const WIDEST_BERTH: f32 = 24.0;
/// How far a walker that stands in a queue for a corner turns outwards, in radians.
const WIDENING: f32 = 0.6;
/// A crowd before a corner this near, in cells, is a queue rather than a knot.
const QUEUE_LENGTH: f32 = 60.0;

/// With the berth to give the next corner.
#[inline]
pub(crate) fn propose(now: &Situation, passages: &Passages, groups: &Groups) -> (Intent, f32) {
    let (intent, berth) = take_wide(now, passages.narrowest().map_or(f32::MAX, |width| width as f32));
    let is_in_the_open = passages.throat.is_none() && now.walker.life().is_ordered();
    (is_in_the_open.then(|| bear_right(&Situation { intent, ..*now }, groups)).flatten().unwrap_or(intent), berth)
}

/// A walker that is held up before a corner edges outwards, and one that is out there stays.
#[inline]
fn take_wide(now: &Situation, room: f32) -> (Intent, f32) {
    let (AgentBody { position, radius, step, .. }, corridor) = (now.walker.body(), &now.journey.corridor);
    let in_company = step.crowding() > 0.5;
    let (&[corner, after, ..], true) = (corridor.ahead(), in_company || corridor.berth > 0.0) else {
        return (now.intent, corridor.berth);
    };
    let (towards, distance) = (corner - position).normalize_and_length();
    let outward = towards.perp() * -(corner - corridor.last_passed()).perp_dot(after - corner).signum();
    let is_queueing = step.crowding() > KNOT && room > WIDEST_BERTH * radius / 2.0;
    let held_up = if is_queueing { (1.0 - step.velocity.length() / now.intent.pace).max(0.0) } else { 0.0 };
    let drift = (step.velocity.normalize_or(towards).dot(outward) + held_up * WIDENING) * distance;
    let kept = if in_company { 0.95 } else { 0.5 };
    let widest =
        ((corridor.berth + drift) / 2.0 * kept).min(distance).min(WIDEST_BERTH * radius).min(room - 2.0 * radius);
    let mut berths = std::iter::successors(Some(widest), |berth| Some(berth / 2.0)).take_while(|&it| it > radius / 4.0);
    let open = |aim| now.floor.is_clear(corner, aim, radius * SLIM) && now.sees(aim);
    let berth = berths.find(|&berth| open(corner + outward * berth) && !corridor.is_nearing_link());
    berth.map_or((now.intent, 0.0), |berth| (now.intent.through(corner + outward * berth, Reason::GoingRound), berth))
}

/// Held up by a crowd on open ground, it bears right. A knot of walkers who all do so lets each out on
/// the far side.
#[inline]
fn bear_right(now: &Situation, groups: &Groups) -> Option<Intent> {
    let (&AgentBody { position, radius, step, group, .. }, Intent { aim, pace, .. }) = (now.walker.body(), now.intent);
    if step.crowding() <= KNOT {
        return None;
    }
    let (towards, distance) = (aim - position).normalize_and_length();
    let held_up = 0.9 - step.velocity.dot(towards).max(0.0) / pace;
    let queueing = now.journey.ahead().len() > 1 && distance < QUEUE_LENGTH;
    // One that is stuck outside its group's disc does go round, to find room at the side.
    let near_pack = if now.journey.stalled() > 0.5 { 1.0 } else { 2.0 };
    let gathering = groups.get(group).is_some_and(|it| now.left() < near_pack * it.pack_radius());
    let aside = || position + (towards + towards.perp() * held_up * 2.0).normalize() * (6.0 * radius + pace / 2.0);
    let aside = (held_up > 0.0 && distance > 8.0 * radius && !queueing && !gathering).then(aside)?;
    now.sees(aside).then(|| now.intent.through(aside, Reason::GoingRound))
}
