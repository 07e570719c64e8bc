//! Keeping one's place in a formation on the march. One whose slot is out of sight goes by its own route, which is how
//! a formation narrows for a gap, and takes its place again beyond.

use bevy::prelude::*;

use super::Situation;
use super::recovery::Rung;
use crate::agent::{Intent, Reason};
use crate::orders::Squad;

/// The time in which a member means to be in its slot.
const SECONDS: f32 = 0.5;
/// How far the way has to be open beyond that, in radii.
const FORESIGHT: f32 = 6.0;

/// What a member at an `offset` does, and how many radii it lags behind.
#[inline]
pub(crate) fn keep_rank(now: &Situation, squad: &Squad, offset: Vec2) -> Option<(Intent, f32)> {
    let (position, radius, soon) = (now.walker.position(), now.walker.radius(), squad.speed() * SECONDS);
    let [slot, next, beyond] = [0.0, soon, soon + FORESIGHT * radius].map(|further| squad.slot(offset, further));
    let is_open = |place| now.sees(place) && now.floor.is_plain(position, place);
    if Rung::of(now.journey) > Rung::Walking || !is_open(beyond) || !is_open(next) {
        return None;
    }
    // One that is ahead of its slot waits for it.
    let heading = (beyond - slot).normalize_or_zero();
    let onward = |way: Vec2| way - heading * way.dot(heading).min(0.0);
    let (course, distance) = onward(next - position).normalize_and_length();
    let aim = position + if distance > 0.0 { course } else { heading } * FORESIGHT * radius;
    let intent = Intent { pace: now.intent.pace.min(distance / SECONDS), ..now.intent };
    Some((intent.through(aim, Reason::KeepingRank), onward(slot - position).length() / radius))
}
