//! Keeping to the right: in a passage with a stream the other way, and in a knot on open ground.

use bevy::prelude::*;
use smallvec::SmallVec;

use super::traffic::Flows;
use super::{Groups, Situation, way};
use crate::agent::{AgentBody, Intent, Reason};
use crate::avoidance::Touching;
use crate::grid::cell_of;

/// How many steps ahead a walker looks for a passage, and how many of those it cuts across to its lane.
const LOOK_AHEAD: usize = 8;
const LEAD: usize = 3;
/// The widest passage with lanes, in bodies. In a wider one the routes themselves keep apart.
const WIDEST: i32 = 4;
/// The widest in which each lane is a single file, in bodies.
const IN_FILE: f32 = 3.0;
/// How many must come the other way, and how many more for each body's width past two.
const ONCOMING: f32 = 3.0;
const ONCOMING_BY_WIDTH: f32 = 2.0;
/// One in its lane is this many times firmer than those who have yet to get in.
const FIRMNESS: f32 = 8.0;
/// The crowding in a crush, and in a knot.
const CRUSH: f32 = 1.3;
const KNOT: f32 = 2.5;
/// Below this share of its pace, a walker is stopped.
const STOPPED: f32 = 0.07;
/// How many steps from a passage one that is stopped in the wrong half backs out of it.
const BACKING: usize = 4;
/// How far right of the middle a lane is, in radii.
const LANE: f32 = 2.0;
/// How sharply one that a knot has stopped bears right.
const BEARING: f32 = 2.0;

/// A line of free cells from wall to wall, which a route crosses.
#[derive(Clone, Copy)]
struct Section {
    middle: Vec2,
    heading: Vec2,
    width: f32,
    /// How many steps away it is.
    index: usize,
}

/// The two-way sections on the next few steps of its way.
#[inline]
fn two_way_sections(&Situation { walker, journey, floor, .. }: &Situation, flows: &Flows) -> SmallVec<Section, 8> {
    let (mut sections, widest) = (SmallVec::new(), (WIDEST * floor.span()).min(27));
    let mut spots = way::strides_along(floor, walker.position(), journey.corridor.ahead_on_foot(), floor.grain());
    let (mut last, grain) = (spots.next().unwrap_or_default(), floor.grain());
    for (index, spot) in spots.take(LOOK_AHEAD).enumerate() {
        let (step, cell) = ((spot - last).signum(), cell_of(floor.centre(spot)));
        let across = usize::from(step.y == 0);
        last = spot;
        let Some((first, end)) = floor.gap(cell, across, widest).filter(|(first, end)| end - first >= 2 * floor.span())
        else {
            continue;
        };
        let at = |offset| IVec2::select(BVec2::new(across == 0, across == 1), IVec2::splat(offset), cell);
        let oncoming: f32 =
            (first..end).map(|offset| flows.routes(at(offset) >> grain.ilog2(), -step.as_vec2())).sum::<f32>()
                / grain as f32;
        if oncoming >= ONCOMING + ONCOMING_BY_WIDTH * ((end - first) / floor.span() - 2) as f32 {
            let middle = (at(first) + at(end - 1)).as_vec2() / 2.0 + 0.5;
            sections.push(Section { middle, heading: step.as_vec2(), width: (end - first) as f32, index });
        }
    }
    sections
}

/// Its lane in the narrowest two-way section ahead or, if that is round a corner, in the first.
#[inline]
pub(crate) fn keep_lane(now: &Situation, flows: &Flows) -> Option<Intent> {
    if !now.floor.may_have_wall(now.walker.position(), (LOOK_AHEAD as i32 * now.floor.grain()) as f32) {
        return None;
    }
    let (sections, position) = (two_way_sections(now, flows), now.walker.position());
    let throat = sections.iter().min_by_key(|section| section.width as i32)?;
    let is_open = |&(_, lane): &(_, Vec2)| {
        // A step or two is worth taking even if it ends at a wall.
        let distance = lane.distance(position);
        now.left() > distance + 1.0 && (distance < 2.1 * now.walker.radius() || now.sees(lane))
    };
    let intent = Intent { in_file: throat.width <= IN_FILE * now.floor.span() as f32, ..now.intent };
    let Some((section, lane)) =
        [throat, &sections[0]].into_iter().map(|section| (section, lane(now, section, &sections))).find(is_open)
    else {
        return Some(intent);
    };
    let inverse_mass = now.intent.inverse_mass / if section.index == 0 { FIRMNESS } else { 1.0 };
    Some(Intent { inverse_mass, ..intent }.through(lane, Reason::KeepingLane))
}

/// Where to aim to be in the right half of a section.
fn lane(now: &Situation, section: &Section, sections: &[Section]) -> Vec2 {
    let (&AgentBody { position, radius, step, .. }, &Section { heading, index, .. }) = (now.walker.body(), section);
    let (right, half, unit) = (heading.perp(), section.width / 2.0, now.floor.grain() as f32);
    let continues = |next: &&Section| {
        next.width == section.width
            && next.middle == section.middle + heading * unit * (next.index as f32 - index as f32)
    };
    let middle = sections
        .iter()
        .filter(|next| (index..LEAD).contains(&next.index))
        .take_while(continues)
        .last()
        .unwrap_or(section)
        .middle;
    let (aside, before) = ((position - middle).dot(right), (middle - position).dot(heading));
    let onward = (now.intent.aim - position).normalize_or_zero();
    let is_stopped = now.walker.touches(Touching::WALKER)
        && step.crowding() > CRUSH
        && step.velocity.dot(onward) < now.intent.pace * STOPPED;
    if is_stopped && index < BACKING && (-half..radius / 5.0).contains(&aside) {
        // Stopped in the other stream's half, it goes with that stream until it can get across.
        position + (right * 1.5 - onward).normalize_or_zero() * radius * 2.0
    } else if aside < 0.0 && index > 0 && before > unit && step.crowding() > CRUSH {
        // In a crowd before the entrance, it first gets out of the line of those coming out.
        middle + right * half * 1.2 - heading * (before * 1.1).max(2.0 * unit)
    } else {
        middle + right * aside.max(LANE * radius).min(half - radius) + heading * (unit - before).max(0.0)
    }
}

/// Held up by a crowd on open ground, it bears right. A knot of walkers who all do so turns like a
/// roundabout, and lets each out on the far side.
#[inline]
pub(crate) fn bear_right(now: &Situation, groups: &Groups) -> Option<Intent> {
    let (&AgentBody { position, radius, step, group, .. }, Intent { aim, pace, .. }) = (now.walker.body(), now.intent);
    if step.crowding() <= KNOT || now.journey.ahead().len() > 1 || !now.walker.life().is_ordered() {
        return None;
    }
    let (towards, distance) = (aim - position).normalize_and_length();
    let held_up = 0.9 - step.velocity.dot(towards).max(0.0) / pace;
    // One that is stuck outside its group's disc does go round, to find room at the side.
    let near_pack = if now.journey.stalled() > 0.5 { 1.0 } else { 2.0 };
    let gathering = groups.get(group).is_some_and(|it| now.left() < near_pack * it.pack_radius());
    let aside =
        position + (towards + towards.perp() * held_up * BEARING).normalize_or_zero() * (6.0 * radius + pace / 2.0);
    (held_up > 0.0 && distance > 8.0 * radius && !gathering && now.sees(aside))
        .then(|| now.intent.through(aside, Reason::GoingRound))
}
