//! Lanes. Walkers announce the passages that they are heading for, and one that finds a stream
//! announced the other way keeps to the right half, from before the entrance.

use bevy::prelude::*;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::Walker;
use super::passages::{Lookout, Sample, Section};
use crate::avoidance::Touching;

/// One walker in this many is a scout, which announces its way far ahead for all of them.
const SCOUTS: u32 = 4;
const SCOUTING_RANGE: usize = 72;
/// How far a call for room carries, in radii, and how many are heard at once.
const EARSHOT: f32 = 20.0;
const MOST_CALLS: usize = 64;
/// The length of a [`Stretch`], in cells.
const STRETCH: usize = 4;
/// How far ahead along a corridor a walker aims, in cells.
const LEAD: usize = 3;

/// A stretch of a passage, a few cells long, in one direction.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(super) struct Stretch(u64);

impl Stretch {
    #[inline]
    fn of(zone: u16, section: Section) -> Self {
        let (along, across) = (section.line as u64 / STRETCH as u64, (section.walls.0 + section.walls.1) as u64 / 8);
        Self(
            u64::from(zone) << 48
                | along << 32
                | across << 16
                | (section.axis as u64) << 1
                | u64::from(section.forward),
        )
    }

    fn opposite(self) -> Self {
        Self(self.0 ^ 1)
    }
}

/// How many walkers are heading for each stretch.
#[derive(Resource, Clone, Default, Serialize, Deserialize)]
pub(super) struct Traffic {
    /// From the last round of surveys, in which every walker had one turn.
    known: FxHashMap<Stretch, u32>,
    gathering: FxHashMap<Stretch, u32>,
    calls: Vec<Call>,
}

/// Somebody caught in a wall needs room to come out.
#[derive(Clone, Copy, Serialize, Deserialize)]
struct Call {
    caller: u32,
    zone: u16,
    place: Vec2,
    way_out: Vec2,
    rounds_left: u8,
}

impl Traffic {
    pub fn hear(&mut self, announcements: &[(Stretch, u32)]) {
        for &(stretch, walkers) in announcements {
            *self.gathering.entry(stretch).or_default() += walkers;
        }
    }

    pub fn end_round(&mut self) {
        std::mem::swap(&mut self.known, &mut self.gathering);
        self.gathering.clear();
        self.calls
            .retain_mut(|call| call.rounds_left.checked_sub(1).inspect(|&left| call.rounds_left = left).is_some());
    }

    pub fn call_for_room(&mut self, walker: &Walker) {
        let way_out = (walker.aim - walker.position).normalize_or_zero();
        self.calls.retain(|call| call.caller != walker.id);
        if self.calls.len() < MOST_CALLS {
            self.calls.push(Call {
                caller: walker.id,
                zone: walker.planner.zone,
                place: walker.position,
                way_out,
                rounds_left: 2,
            });
        }
    }

    /// The direction in which a walker should back away for somebody who is caught in a wall.
    pub fn room_wanted(&self, walker: &Walker) -> Option<Vec2> {
        let in_the_way = |call: &&Call| {
            let offset = walker.position - call.place;
            call.zone == walker.planner.zone
                && offset.length() < EARSHOT * walker.radius
                && offset.dot(call.way_out) > -walker.radius
        };
        self.calls.iter().find(in_the_way).map(|call| call.way_out)
    }

    /// Whether a stream comes the other way through any of some sections, with room to pass it.
    pub fn is_two_way(&self, walker: &Walker, mut sections: impl Iterator<Item = Section>) -> bool {
        sections.any(|section| {
            let oncoming = self.known.get(&Stretch::of(walker.planner.zone, section).opposite());
            // A few can be dodged; it takes enough of them to fill half of the width.
            let fill = |&walkers: &u32| walkers as f32 * 4.0 * walker.radius >= section.width() as f32 - 1.5;
            oncoming.is_some_and(fill) && !section.is_single_file(walker.radius)
        })
    }

    /// Where to aim to be in its own half of the passage at `ahead[index]`, if that is two-way.
    pub fn lane(&self, walker: &Walker, ahead: &[Sample], index: usize) -> Option<Vec2> {
        let section = ahead[index].section?;
        let corridor = ahead[index..].iter().map_while(|sample| sample.section.filter(|next| next.continues(section)));
        if !self.is_two_way(walker, corridor.clone()) {
            return None;
        }
        let Walker { position, radius, pace, step, .. } = *walker;
        let (middle, heading) = (corridor.take(LEAD.saturating_sub(index) + 1).last()?.middle(), section.heading());
        let (right, half) = (heading.perp(), section.width() as f32 / 2.0);
        let (aside, before) = ((position - middle).dot(right), (middle - position).dot(heading));
        let held_up = step.touching.contains(Touching::WALKER)
            && step.crowding() > 1.2
            && step.velocity.dot(ahead[0].heading) < pace / 10.0;
        Some(if held_up && index < LEAD && (-half..radius / 5.0).contains(&aside) {
            // Stopped in the other stream's half, it goes with that stream until it can get across.
            position + (right * (0.8 + half / 4.0) - ahead[0].heading).normalize_or_zero() * radius * 2.0
        } else if aside < 0.0 && index > 0 && before > 1.0 && step.crowding() > 1.5 {
            // In a crowd before the entrance, it first gets out of the line of those coming out.
            middle + right * half * 1.2 - heading * (before * 1.1).max(2.0)
        } else {
            let offset = aside.max(3.0 * radius + half / 7.0).min(half - radius);
            middle + right * offset + heading * (1.0 - before).max(0.0)
        })
    }
}

/// The index of the narrowest passage, and of those the nearest.
pub(super) fn throat(ahead: &[Sample]) -> Option<usize> {
    let widths = ahead.iter().enumerate().filter_map(|(index, sample)| Some((sample.section?.width(), index)));
    widths.min().map(|(_, index)| index)
}

/// Announces the passages that are about as narrow as the throat and, for a scout, the way beyond.
pub(super) fn announce(
    walker: &Walker,
    ahead: &[Sample],
    throat: usize,
    beyond: Lookout,
    out: &mut Vec<(Stretch, u32)>,
) {
    let widest = ahead[throat].section.map_or(0, |section| section.width() + 1);
    let near = ahead.iter().filter_map(|sample| sample.section).filter(|section| section.width() <= widest);
    let range = if walker.dice(2) * (SCOUTS as f32) < 1.0 { SCOUTING_RANGE } else { 0 };
    let far = beyond.by_strides_of(STRETCH as f32).take(range / STRETCH).filter_map(|sample| sample.section);
    let mut last = None;
    for (section, walkers) in near.map(|section| (section, 1)).chain(far.map(|section| (section, SCOUTS))) {
        let stretch = Stretch::of(walker.planner.zone, section);
        if last.replace(stretch) != Some(stretch) {
            out.push((stretch, walkers));
            // Those who stand about need a side to get out of the way on, just as a stream would.
            out.extend(walker.step.touching.contains(Touching::BYSTANDER).then_some((stretch.opposite(), 1)));
        }
    }
}
