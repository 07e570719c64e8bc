//! Lanes. Walkers announce the passages that they are heading for, and one that finds a stream
//! announced the other way keeps to the right half, from before the entrance.

use bevy::prelude::*;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::passages::{Sample, Section};
use super::{Passages, Situation};
use crate::agent::{AgentBody, Intent, Reason, Walker, dice};
use crate::avoidance::Touching;

/// One walker in this many is a scout, which announces its way far ahead for all of them.
const SCOUTS: u32 = 4;
const SCOUTING_RANGE: usize = 72;
/// The length of a [`Stretch`], in cells.
const STRETCH: usize = 4;
/// How far ahead along a corridor a walker aims, in cells.
const LEAD: usize = 3;
/// Seconds for which one who leaves a two-way passage goes before those who wait to enter.
const LEAVING_SECONDS: f32 = 1.4;
/// Seconds without progress that make a deadlock.
const DEADLOCK_SECONDS: f32 = 5.0;
/// In a deadlock, this share of the walkers steps back, and who does changes after this long.
const RELENTING_SHARE: f32 = 0.3;
const RELENTING_SECONDS: f32 = 1.5;

/// Seconds for which a walker goes before those who have yet to enter the passage that it is leaving.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(crate) struct Precedence(f32);

impl Precedence {
    #[inline]
    pub fn age(&mut self, seconds: f32) {
        self.0 = (self.0 - seconds).max(0.0);
    }

    #[inline]
    pub(super) fn holds(self) -> bool {
        self.0 > 0.0
    }
}

/// A stretch of a passage, a few cells long, in one direction.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Stretch(u64);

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
pub(crate) struct Traffic {
    /// From the last round of surveys, in which every walker had one turn.
    known: FxHashMap<Stretch, u32>,
    gathering: FxHashMap<Stretch, u32>,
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
    }

    /// Its lane in the throat or, if that is round a corner, in the first passage.
    #[inline]
    pub fn propose_lane(&self, now: &Situation, passages: &Passages, precedence: &mut Precedence) -> Option<Intent> {
        let (ahead, throat, position) = (passages.samples(), passages.throat?, now.walker.position());
        let first = ahead.iter().position(|sample| sample.section.is_some()).filter(|&first| first != throat);
        let lanes =
            [throat].into_iter().chain(first).filter_map(|it| self.lane(now.walker, now.intent.pace, ahead, it));
        let mut before_the_end = lanes.filter(|lane| now.left() > lane.distance(position) + 1.0);
        // A step or two is worth taking even if it ends at a wall.
        let lane =
            before_the_end.find(|&lane| lane.distance(position) < 2.1 * now.walker.radius() || now.sees(lane))?;
        if throat == 0 {
            precedence.0 = LEAVING_SECONDS;
        }
        Some(now.intent.through(lane, Reason::KeepingLane))
    }

    /// In a deadlock, at a two-way passage or at one that it `is_admitted` to, each walker steps back now
    /// and then. That loosens the knot as shaking would.
    #[inline]
    pub fn propose_backing_off(&self, now: &Situation, passages: &Passages, is_admitted: bool) -> Option<Intent> {
        let spell = || (now.clock.tick / now.clock.ticks(RELENTING_SECONDS)) as u32;
        let relents = now.journey.stalled() > DEADLOCK_SECONDS
            && dice(now.walker.id(), spell()) < RELENTING_SHARE
            && (is_admitted || self.is_two_way(now.walker, passages.samples().iter().filter_map(|it| it.section)));
        let heading = passages.samples().first().filter(|_| relents)?.heading;
        Some(now.intent.through(now.walker.position() + heading.perp() / 2.0 - heading, Reason::BackingOff))
    }

    /// Whether a stream comes the other way through any of some sections, with room to pass it.
    fn is_two_way(&self, walker: &Walker, mut sections: impl Iterator<Item = Section>) -> bool {
        sections.any(|section| {
            let oncoming = self.known.get(&Stretch::of(walker.zone(), section).opposite());
            // A few can be dodged; it takes enough of them to fill half of the width.
            let fill = |&walkers: &u32| walkers as f32 * 4.0 * walker.radius() >= section.width() as f32 - 1.5;
            oncoming.is_some_and(fill) && !section.is_single_file(walker.radius())
        })
    }

    /// Where to aim to be in its own half of the passage at `ahead[index]`, if that is two-way.
    fn lane(&self, walker: &Walker, pace: f32, ahead: &[Sample], index: usize) -> Option<Vec2> {
        let section = ahead[index].section?;
        let corridor = ahead[index..].iter().map_while(|sample| sample.section.filter(|next| next.continues(section)));
        if !self.is_two_way(walker, corridor.clone()) {
            return None;
        }
        let AgentBody { position, radius, step, .. } = *walker.body();
        let (middle, heading) = (corridor.take(LEAD.saturating_sub(index) + 1).last()?.middle(), section.heading());
        let (right, half) = (heading.perp(), section.width() as f32 / 2.0);
        let (aside, before) = ((position - middle).dot(right), (middle - position).dot(heading));
        let held_up = walker.touches(Touching::WALKER)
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

/// Announces the passages that are about as narrow as the throat and, for a scout, the way beyond.
#[inline]
pub(crate) fn announce(walker: &Walker, passages: &Passages, out: &mut Vec<(Stretch, u32)>) {
    let Some(narrowest) = passages.narrowest() else { return };
    let near = passages.samples().iter().filter_map(|it| it.section).filter(|section| section.width() <= narrowest + 1);
    let range = if dice(walker.id(), 2) * (SCOUTS as f32) < 1.0 { SCOUTING_RANGE } else { 0 };
    let far = passages.beyond.clone().by_strides_of(STRETCH as f32).take(range / STRETCH).filter_map(|it| it.section);
    let mut last = None;
    for (section, walkers) in near.map(|section| (section, 1)).chain(far.map(|section| (section, SCOUTS))) {
        let stretch = Stretch::of(walker.zone(), section);
        if last.replace(stretch) != Some(stretch) {
            out.push((stretch, walkers));
            // Those who stand about need a side to get out of the way on, just as a stream would.
            out.extend(walker.touches(Touching::BYSTANDER).then_some((stretch.opposite(), 1)));
        }
    }
}
