//! Whose turn it is at a narrow place: which side goes, and in what order it files in.

use bevy::prelude::*;

use super::mover::{Move, Mover};

/// A gap of this many radii ends a platoon.
const PLATOON_GAP: f32 = 6.0;
/// How long one side waits before the other, which is passing, has to stop for it.
const TURN_SECONDS: f32 = 7.0;
/// The time in which one that merges makes up for being out of its place, and the least share of its pace.
const MERGING_SECONDS: f32 = 0.15;
const CRAWL: f32 = 0.05;
/// How much faster than the head of a file those behind it may go.
const CLOSING_UP: f32 = 1.2;

/// The higher goes later.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    /// The oldest order first, so that somebody always gets through.
    Inside {
        since: u32,
    },
    Leaving,
    Queueing {
        patience: i32,
        head: usize,
        place: usize,
    },
    Idle {
        since: u32,
    },
}

/// A mover's place before the first narrow spot on its way.
#[derive(Clone, Copy)]
pub(super) struct Place {
    mover: usize,
    mouth: IVec2,
    /// Negative once it is past the middle.
    distance: f32,
}

/// By mouth, and then from the front.
pub(super) fn line_up(movers: &[Mover]) -> Vec<Place> {
    let place = |(index, mover): (usize, &Mover)| {
        let (entry, step) =
            mover.way.iter().enumerate().find(|(_, step)| step.is_narrow).filter(|_| mover.way.len() > 1)?;
        let offset = mover.floor.centre(step.spot) - mover.position;
        let distance =
            if entry == 0 { offset.dot(step.heading.as_vec2().normalize_or_zero()) } else { offset.length() };
        Some(Place { mover: index, mouth: mover.area(step.spot).min, distance: distance + 0.0 })
    };
    let mut places: Vec<_> = movers.iter().enumerate().filter_map(place).collect();
    places.sort_by(|a, b| a.mouth.to_array().cmp(&b.mouth.to_array()).then(a.distance.total_cmp(&b.distance)));
    places
}

/// The movers from the most senior, each with whoever is before it in its platoon.
pub(super) fn by_seniority(movers: &[Mover], places: &[Place]) -> Vec<(usize, Option<usize>)> {
    let rank = |(index, mover @ &Mover { since, .. }): (usize, &Mover)| match () {
        () if !mover.is_ordered => (Rank::Idle { since }, index, None),
        () if mover.is_inside() => (Rank::Inside { since }, index, None),
        () => (Rank::Leaving, index, None),
    };
    let mut ranks: Vec<_> = movers.iter().enumerate().map(rank).collect();
    let side = |place: &Place| {
        let mover = &movers[place.mover];
        mover.entry().map(|entry| mover.area(mover.way[entry - 1].spot).min.to_array())
    };
    let mut outside: Vec<_> = places.iter().filter(|place| ranks[place.mover].0 == Rank::Leaving).collect();
    outside.chunk_by_mut(|a, b| a.mouth == b.mouth).for_each(|queue| queue.sort_by_key(|place| side(place)));
    let is_close = |a: &&Place, b: &&Place| {
        (a.mouth, side(a)) == (b.mouth, side(b)) && b.distance - a.distance < PLATOON_GAP * movers[b.mover].radius
    };
    for platoon in outside.chunk_by(is_close) {
        let (head, waits) = (platoon[0].mover, platoon.iter().map(|place| movers[place.mover].waited));
        let urgency = if movers[head].waited > 0.0 { waits.fold(0.0, f32::max) } else { TURN_SECONDS };
        let patience = ((platoon[0].distance / movers[head].speed - urgency) * 1000.0) as i32;
        for (place, member) in platoon.iter().enumerate() {
            let leader = place.checked_sub(1).map(|before| platoon[before].mover);
            ranks[member.mover] = (Rank::Queueing { patience, head, place }, member.mover, leader);
        }
    }
    ranks.sort_unstable();
    ranks.into_iter().map(|(_, index, leader)| (index, leader)).collect()
}

/// Slows those who would reach a mouth abreast and wedge there, so that they merge like a zip.
pub(super) fn merge(movers: &[Mover], places: &[Place], moves: &mut [Move]) {
    for queue in places.chunk_by(|a, b| a.mouth == b.mouth) {
        let (mut head, mut ahead) = (None, 0.0_f32);
        for place in queue {
            if moves[place.mover] != Move::Go {
                continue;
            }
            let (mover, head) = (&movers[place.mover], *head.get_or_insert(place));
            if ahead > 0.0 {
                // Further out there is room for more abreast.
                let abreast = ahead.sqrt().sqrt();
                let spare = place.distance - head.distance - 2.0 * mover.radius * ahead / abreast;
                let share = movers[head.mover].momentum.max(0.5) * CLOSING_UP / abreast
                    + spare / (MERGING_SECONDS * mover.speed);
                moves[place.mover] = if share < 1.0 { Move::Merge(share.max(CRAWL)) } else { Move::Go };
            }
            ahead += 1.0;
        }
    }
}
