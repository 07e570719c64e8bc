//! Right of way where there is no room to pass.
//!
//! A walker claims the cells ahead of it in a single-file passage. Those who come the other way wait
//! clear of the mouth, and when they have waited long enough nobody new is let in against them.
//! Where two meet inside all the same, as in a maze, the junior backs into the nearest side way and
//! takes the senior's rank with it, as in Okumura et al., "Priority Inheritance with Backtracking
//! for Iterative Multi-agent Path Finding" (2019).

use bevy::prelude::*;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::desk::Clock;
use super::passages::{Lookout, single_file_width};
use super::survey::PERIOD;
use super::{Journey, Walker};
use crate::grid::{Floor, cell_of};
use crate::search::STEPS;

/// A walker claims a passage from this many cells away. From further off it only learns whether to
/// wait, so that it does not press those in front into the mouth.
const CLAIMING_DISTANCE: usize = 4;
/// One that has been let in and is this near goes on when its side's turn ends.
const COMMITTED_DISTANCE: usize = 2;
/// How much of a passage is claimed at a time.
const LONGEST_CLAIM: usize = 40;
/// Junctions and bends up to this long do not end a passage.
const WIDE_SPELL: usize = 3;
/// Seconds for which one direction keeps a passage while others wait, besides the time to walk it.
const TURN_SECONDS: f32 = 6.0;
/// The most cells looked at for a place to back into.
const REFUGE_SEARCH: usize = 400;
/// Claims lapse unless they are renewed at the next survey.
const CLAIM_TICKS: u64 = PERIOD + 1;

/// Higher goes first.
type Rank = i64;

/// A walker's place in the dispute over the passage ahead.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(super) struct Standing {
    /// It has been let in, though it may not yet be inside.
    pub admitted: bool,
    /// Where it is waiting.
    pub waiting_at: Option<Vec2>,
    /// The tick at which it was first refused.
    pub refused_at: Option<u64>,
    /// While it backs away: the rank of the one that it does so for.
    pub retreating: Option<Rank>,
}

/// Older orders outrank newer ones.
pub(super) fn rank_by_age(tick: u64, id: u32) -> Rank {
    -promoted(tick, id)
}

/// Above all that have not been promoted since.
pub(super) fn promoted(tick: u64, id: u32) -> Rank {
    (tick as i64 + 1) << 24 | i64::from(id & 0xFF_FFFF)
}

pub(super) enum Verdict {
    Go,
    WaitAt(Vec2),
    /// Along these points, for a walker of this rank.
    Retreat(Vec<Vec2>, Rank),
    /// It should back away, but has nowhere to go.
    Cornered,
}

/// One direction's interest in a cell. Times are ticks.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
struct Claim {
    until: u64,
    held_since: u64,
    wanted_since: u64,
    wanted_until: u64,
    rank: Rank,
    holder: u32,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
struct Cell {
    /// By index in [`STEPS`].
    claims: [Claim; 4],
    occupied_until: u64,
}

/// A cell, and the index in [`STEPS`] of the direction that it is crossed in.
type Crossing = (IVec2, usize);

fn direction(heading: Vec2) -> usize {
    match heading.x.abs() >= heading.y.abs() {
        true => 2 * usize::from(heading.x < 0.0),
        false => 1 + 2 * usize::from(heading.y < 0.0),
    }
}

/// Whether a walker stands at a bend or junction of narrow ways, with no room to step aside.
fn is_hemmed_in(floor: &Floor, walker: &Walker) -> bool {
    STEPS[4..].iter().all(|&step| floor.is_wall(cell_of(walker.position) + step * floor.span()))
}

/// Whether nobody could get past an agent where it stands.
pub(super) fn stands_in_single_file(floor: &Floor, walker: &Walker) -> bool {
    let narrow = |axis| floor.gap(cell_of(walker.position), axis, single_file_width(walker.radius)).is_some();
    narrow(0) || narrow(1) || is_hemmed_in(floor, walker)
}

#[derive(Resource, Clone, Default, Serialize, Deserialize)]
pub(super) struct Claims(FxHashMap<(u16, IVec2), Cell>);

/// One walker's case.
struct Hearing<'a> {
    claims: &'a mut Claims,
    walker: &'a Walker,
    floor: &'a Floor,
    now: u64,
}

impl Claims {
    pub fn sweep(&mut self, now: u64) {
        self.0.retain(|_, cell| {
            cell.occupied_until > now || cell.claims.iter().any(|it| it.until.max(it.wanted_until) > now)
        });
    }

    pub fn hear(&mut self, walker: &Walker, journey: &Journey, floor: &Floor, clock: &Clock) -> Verdict {
        let mut way: Vec<Crossing> = Vec::with_capacity(LONGEST_CLAIM);
        let (mut mouth, mut narrow_until) = (None, 0);
        for (index, sample) in Lookout::new(floor, walker.position, journey).take(LONGEST_CLAIM).enumerate() {
            match sample.section.filter(|section| section.is_single_file(walker.radius)) {
                Some(section) => {
                    mouth.get_or_insert((index, section));
                    way.push((cell_of(section.middle()), direction(section.heading())));
                    narrow_until = index + 1;
                }
                None if index >= narrow_until + WIDE_SPELL && mouth.is_some() => break,
                None => way.push((cell_of(sample.point), direction(sample.heading))),
            }
        }
        let mut hearing = Hearing { claims: self, walker, floor, now: clock.tick };
        let rank = journey.passage.retreating.unwrap_or(journey.rank);
        match mouth {
            Some((entry, section))
                if entry > 0 && journey.passage.retreating.is_none() && !is_hemmed_in(floor, walker) =>
            {
                let passage = &way[entry..narrow_until];
                let turn = clock.ticks(TURN_SECONDS + passage.len() as f32 / walker.speed);
                let standing =
                    Standing { admitted: journey.passage.admitted && entry <= COMMITTED_DISTANCE, ..journey.passage };
                if hearing.admits(passage, standing, turn) {
                    hearing.claim(if entry <= CLAIMING_DISTANCE { passage } else { &[] }, rank);
                    Verdict::Go
                } else {
                    Verdict::WaitAt(hearing.beside_mouth(section.middle(), section.heading()))
                }
            }
            _ => hearing.inside(&way, rank),
        }
    }
}

impl Hearing<'_> {
    fn cell(&self, cell: IVec2) -> Option<&Cell> {
        self.claims.0.get(&(self.walker.planner.zone, cell))
    }

    fn cell_mut(&mut self, cell: IVec2) -> &mut Cell {
        self.claims.0.entry((self.walker.planner.zone, cell)).or_default()
    }

    /// The rank of somebody else who has claimed a crossing.
    fn holder(&self, (cell, direction): Crossing) -> Option<Rank> {
        let claim = self.cell(cell)?.claims[direction];
        (claim.until > self.now && claim.holder != self.walker.id).then_some(claim.rank)
    }

    /// Decides for a walker that is still outside, and notes its wait if the answer is no.
    fn admits(&mut self, passage: &[Crossing], standing: Standing, turn: u64) -> bool {
        let (now, since) = (self.now, standing.refused_at.unwrap_or(self.now));
        let opposed = passage.iter().any(|&(cell, direction)| self.holder((cell, direction ^ 2)).is_some());
        let their_turn = passage.iter().any(|&(cell, direction)| {
            let Some(cell) = self.cell(cell) else { return false };
            let (ours, theirs) = (cell.claims[direction], cell.claims[direction ^ 2]);
            let overdue = now > ours.held_since.max(theirs.wanted_since) + turn;
            theirs.wanted_until > now && if ours.until > now { overdue } else { theirs.wanted_since < since }
        });
        let refused = opposed || their_turn && !standing.admitted;
        for &(cell, direction) in passage.iter().filter(|_| refused) {
            let claim = &mut self.cell_mut(cell).claims[direction];
            // Only the longest waiter keeps this up, so that it lapses once that one is let in.
            if claim.wanted_until <= now || since <= claim.wanted_since {
                (claim.wanted_since, claim.wanted_until) = (since, now + CLAIM_TICKS);
            }
        }
        !refused
    }

    fn claim(&mut self, way: &[Crossing], rank: Rank) {
        let (now, holder) = (self.now, self.walker.id);
        for &(cell, direction) in way {
            let claim = &mut self.cell_mut(cell).claims[direction];
            let live = claim.until > now;
            if !live || claim.rank <= rank || claim.holder == holder {
                let held_since = if live { claim.held_since } else { now };
                *claim = Claim { until: now + CLAIM_TICKS, held_since, rank, holder, ..*claim };
            }
        }
    }

    /// The nearest place that is out of the line of those who come out.
    fn beside_mouth(&self, mouth: Vec2, heading: Vec2) -> Vec2 {
        let Walker { position, radius, .. } = *self.walker;
        let aside = (position - mouth).dot(heading.perp());
        let clearance = 4.0 * radius;
        let places =
            [aside.signum(), -aside.signum()].map(|side| position + heading.perp() * (side * clearance - aside));
        let reachable = places.into_iter().find(|&place| self.floor.is_clear(position, place, radius * 0.7));
        reachable.filter(|_| aside.abs() < clearance).unwrap_or(position)
    }

    fn inside(&mut self, way: &[Crossing], rank: Rank) -> Verdict {
        let here = cell_of(self.walker.position);
        // Whoever is followed by a senior goes on with that rank, or would hold the senior up.
        let rank = way.first().and_then(|&crossing| self.holder(crossing)).map_or(rank, |behind| behind.max(rank));
        let oncoming = |&(cell, direction): &Crossing| self.holder((cell, direction ^ 2)).filter(|&other| other > rank);
        let conflict = way.iter().position(|crossing| oncoming(crossing).is_some());
        let in_the_way_of = self.senior_on(here, rank).filter(|_| conflict.is_some() || way.is_empty());
        if let Some(senior) = in_the_way_of {
            let retreat = self.refuge(here, rank, true).map(|path| Verdict::Retreat(path, senior - 1));
            // One with no route of its own to force has to be shown the way out.
            let sortie = || Some(Verdict::Retreat(self.refuge(here, rank, false)?, senior + 1));
            return retreat.or_else(|| way.is_empty().then(sortie)?).unwrap_or(Verdict::Cornered);
        }
        match conflict {
            Some(index) if index <= WIDE_SPELL => {
                self.cell_mut(here).occupied_until = self.now + CLAIM_TICKS;
                Verdict::WaitAt(self.floor.centre(self.floor.spot_at(self.walker.position)))
            }
            _ => {
                self.claim(&way[..conflict.map_or(way.len(), |index| index - 1)], rank);
                Verdict::Go
            }
        }
    }

    fn senior_on(&self, cell: IVec2, rank: Rank) -> Option<Rank> {
        (0..4).filter_map(|direction| self.holder((cell, direction))).max().filter(|&other| other > rank)
    }

    /// The way to the nearest cell that no senior needs, found breadth first and, if `meekly`, never
    /// against a senior. Those already waiting there must have room to move up.
    fn refuge(&self, here: IVec2, rank: Rank, meekly: bool) -> Option<Vec<Vec2>> {
        let offset = self.floor.spot_at(self.walker.position) - here;
        let mut found = vec![(here, 0)];
        let mut index = 0;
        let is_free = |cell: IVec2| self.senior_on(cell, rank).is_none();
        loop {
            let &(cell, _) = found.get(index).filter(|_| index < REFUGE_SEARCH)?;
            if is_free(cell) && self.cell(cell).is_none_or(|cell| cell.occupied_until <= self.now) {
                break;
            }
            for (direction, &step) in STEPS[..4].iter().enumerate() {
                let next = cell + step;
                let against = meekly && self.holder((next, direction ^ 2)).is_some_and(|other| other > rank);
                if self.floor.fits(next + offset) && !against && found.iter().all(|&(seen, _)| seen != next) {
                    found.push((next, index));
                }
            }
            index += 1;
        }
        let back = std::iter::successors(Some(index), |&index| (index > 0).then(|| found[index].1));
        let mut cells: Vec<IVec2> = back.map(|index| found[index].0).collect();
        cells.reverse();
        cells.truncate(cells.iter().position(|&cell| is_free(cell))? + 1);
        Some(cells.into_iter().map(|cell| self.floor.centre(cell + offset)).collect())
    }
}
