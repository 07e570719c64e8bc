//! Lanes. Walkers announce the passages that they are heading for, and one that finds a stream
//! announced the other way keeps to the right half, from before the entrance.

use bevy::prelude::*;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::Walker;
use super::passages::{Lookout, Sample, Section};
use crate::knob;

/// One walker in this many is a scout, which announces its way far ahead for all of them.
const SCOUTS: u32 = 4;
const SCOUTING_RANGE: usize = 72;
/// How far ahead along a corridor a walker aims, in cells.
const LEAD: usize = 3;

/// A stretch of a passage, a few cells long, in one direction.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(super) struct Stretch(u64);

impl Stretch {
    #[inline]
    fn of(zone: u16, section: Section) -> Self {
        let (along, across) = (section.line as u64 / 4, (section.walls.0 + section.walls.1) as u64 / 8);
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

    /// A point in the walker's own half of the passage ahead, if that is in use both ways.
    pub fn lane(&self, walker: &Walker, ahead: &[Sample], throat: usize) -> Option<Vec2> {
        let section = ahead[throat].section?;
        let corridor = ahead[throat..].iter().map_while(|sample| sample.section.filter(|next| next.continues(section)));
        let oncoming =
            corridor.clone().filter_map(|it| self.known.get(&Stretch::of(walker.planner.zone, it).opposite())).max()?;
        // A few can be dodged; it takes enough of them to fill a lane.
        if *oncoming as f32 * walker.radius * knob!(LANEN, 4.0) < section.width() as f32 - 1.0
            || section.is_single_file(walker.radius)
        {
            return None;
        }
        let lead = LEAD.saturating_sub(throat).min(corridor.count() - 1);
        let (middle, heading) = (ahead[throat + lead].section?.middle(), section.heading());
        let (right, half) = (heading.perp(), section.width() as f32 / 2.0);
        let offset = (walker.position - middle)
            .dot(right)
            .max(walker.radius.max(half * knob!(LANEIN, 0.25)))
            .min(half - walker.radius);
        let short_by = (1.0 - (middle - walker.position).dot(heading)).max(0.0);
        Some(middle + right * offset + heading * short_by)
    }
}

/// The index of the narrowest passage, and of those the nearest.
pub(super) fn throat(ahead: &[Sample]) -> Option<usize> {
    let widths = ahead.iter().enumerate().filter_map(|(index, sample)| Some((sample.section?.width(), index)));
    widths.min().map(|(_, index)| index)
}

/// Announces the throat and, for a scout, the way beyond.
pub(super) fn announce(
    walker: &Walker,
    ahead: &[Sample],
    throat: usize,
    beyond: Lookout,
    out: &mut Vec<(Stretch, u32)>,
) {
    let Some(narrowest) = ahead[throat].section else { return };
    let near = ahead[throat..].iter().map_while(|sample| sample.section.filter(|next| next.continues(narrowest)));
    let range = if walker.id.wrapping_mul(0x9E37_79B9) < u32::MAX / SCOUTS { SCOUTING_RANGE } else { 0 };
    let far = beyond.take(range).map_while(|sample| sample.section);
    let mut last = None;
    for (section, walkers) in near.map(|section| (section, 1)).chain(far.map(|section| (section, SCOUTS))) {
        let stretch = Stretch::of(walker.planner.zone, section);
        if last.replace(stretch) != Some(stretch) {
            out.push((stretch, walkers));
        }
    }
}
