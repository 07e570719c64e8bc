//! The claims that walkers have on the cells of single-file passages.

use bevy::prelude::*;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::Walker;
use super::rank::Rank;
use super::survey::PERIOD;

/// Claims lapse unless they are renewed at the next survey.
const CLAIM_TICKS: u64 = PERIOD + 1;

/// A cell, and the index in [`STEPS`](crate::search::STEPS) of the direction that it is crossed in.
pub(super) type Crossing = (IVec2, usize);

pub(super) fn reversed((cell, direction): Crossing) -> Crossing {
    (cell, direction ^ 2)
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
    group: u32,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
struct Cell {
    claims: [Claim; 4],
    /// Somebody is waiting here.
    occupied_until: u64,
    /// The route of somebody from this group ends here.
    goal_until: u64,
    goal_group: u32,
}

#[derive(Resource, Clone, Default, Serialize, Deserialize)]
pub(super) struct Claims(FxHashMap<(u16, IVec2), Cell>);

impl Claims {
    pub fn sweep(&mut self, now: u64) {
        self.0.retain(|_, cell| {
            cell.occupied_until > now || cell.claims.iter().any(|it| it.until.max(it.wanted_until) > now)
        });
    }

    pub fn seen_by<'a>(&'a mut self, walker: &'a Walker, now: u64) -> Register<'a> {
        Register { claims: self, walker, now }
    }
}

/// The claims as one walker reads and writes them.
pub(super) struct Register<'a> {
    claims: &'a mut Claims,
    walker: &'a Walker,
    now: u64,
}

impl Register<'_> {
    fn cell(&self, cell: IVec2) -> Option<&Cell> {
        self.claims.0.get(&(self.walker.planner.zone, cell))
    }

    fn cell_mut(&mut self, cell: IVec2) -> &mut Cell {
        self.claims.0.entry((self.walker.planner.zone, cell)).or_default()
    }

    /// The rank of somebody else who has claimed a crossing. One that has arrived does not make way for
    /// the rest of its group, or they would take turns at the goal for ever.
    pub fn holder(&self, (cell, direction): Crossing) -> Option<Rank> {
        let claim = self.cell(cell)?.claims[direction];
        let is_of_its_pack = self.walker.settled && self.walker.belongs_to(claim.group);
        (claim.until > self.now && claim.holder != self.walker.id && !is_of_its_pack).then_some(claim.rank)
    }

    /// The highest rank above `rank` with which a cell is claimed in any direction.
    pub fn senior_on(&self, cell: IVec2, rank: Rank) -> Option<Rank> {
        (0..4).filter_map(|direction| self.holder((cell, direction))).max().filter(|&other| other > rank)
    }

    /// Whether somebody above `rank` comes the other way.
    pub fn is_opposed(&self, crossing: Crossing, rank: Rank) -> bool {
        self.holder(reversed(crossing)).is_some_and(|other| other > rank)
    }

    pub fn is_occupied(&self, cell: IVec2) -> bool {
        self.cell(cell).is_some_and(|cell| cell.occupied_until > self.now)
    }

    /// Whether somebody of another group is about to stop in a cell.
    pub fn is_strangers_goal(&self, cell: IVec2) -> bool {
        self.cell(cell).is_some_and(|cell| cell.goal_until > self.now && !self.walker.belongs_to(cell.goal_group))
    }

    /// Whether those who wait to go the other way are next, ahead of one who has waited `since`.
    /// A direction that holds the crossing keeps it for `turn` ticks.
    pub fn is_their_turn(&self, (cell, direction): Crossing, since: u64, turn: u64) -> bool {
        let Some(cell) = self.cell(cell) else { return false };
        let (ours, theirs) = (cell.claims[direction], cell.claims[direction ^ 2]);
        let overdue = self.now > ours.held_since.max(theirs.wanted_since) + turn;
        theirs.wanted_until > self.now && if ours.until > self.now { overdue } else { theirs.wanted_since < since }
    }

    pub fn claim(&mut self, way: &[Crossing], rank: Rank) {
        let (now, holder, group) = (self.now, self.walker.id, self.walker.group);
        for &(cell, direction) in way {
            let claim = &mut self.cell_mut(cell).claims[direction];
            let live = claim.until > now;
            if !live || claim.rank <= rank || claim.holder == holder {
                let held_since = if live { claim.held_since } else { now };
                *claim = Claim { until: now + CLAIM_TICKS, held_since, rank, holder, group, ..*claim };
            }
        }
    }

    /// Notes a wait. Only the longest waiter keeps that up, so it lapses once that one is let in.
    pub fn want(&mut self, way: &[Crossing], since: u64) {
        let now = self.now;
        for &(cell, direction) in way {
            let claim = &mut self.cell_mut(cell).claims[direction];
            if claim.wanted_until <= now || since <= claim.wanted_since {
                (claim.wanted_since, claim.wanted_until) = (since, now + CLAIM_TICKS);
            }
        }
    }

    pub fn occupy(&mut self, cell: IVec2) {
        self.cell_mut(cell).occupied_until = self.now + CLAIM_TICKS;
    }

    pub fn mark_goal(&mut self, cell: IVec2) {
        let (until, group) = (self.now + CLAIM_TICKS, self.walker.group);
        let cell = self.cell_mut(cell);
        (cell.goal_until, cell.goal_group) = (until, group);
    }
}
