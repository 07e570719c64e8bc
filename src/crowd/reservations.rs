//! A reservation table for the cells of single-file passages, after Silver, "Cooperative Pathfinding"
//! (2005). A reservation is for a direction rather than a time, so that a column can share it.

#[cfg(test)]
mod tests;

use bevy::prelude::*;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::rank::Rank;
use crate::agent::UPDATE_PERIOD;

/// Reservations lapse unless they are renewed at the next steering update.
const LASTING_TICKS: u64 = UPDATE_PERIOD + 1;

/// A cell, and the index in [`STEPS`](crate::search::STEPS) of the direction that it is crossed in.
pub(super) type CellStep = (IVec2, usize);

pub(super) fn reversed((cell, direction): CellStep) -> CellStep {
    (cell, direction ^ 2)
}

/// One direction's interest in a cell. Times are ticks.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
struct Reservation {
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
    by_direction: [Reservation; 4],
    /// Somebody is waiting here.
    occupied_until: u64,
    /// The route of somebody from this group ends here.
    goal_until: u64,
    goal_group: u32,
}

#[derive(Resource, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Reservations(FxHashMap<(u16, IVec2), Cell>);

impl Reservations {
    pub fn sweep(&mut self, now: u64) {
        self.0.retain(|_, cell| {
            cell.occupied_until > now || cell.by_direction.iter().any(|it| it.until.max(it.wanted_until) > now)
        });
    }

    pub(super) fn seen_by(&mut self, client: Client, now: u64) -> ReservationView<'_> {
        ReservationView { table: self, client, now }
    }
}

/// An agent that reserves cells.
#[derive(Clone, Copy)]
pub(super) struct Client {
    pub zone: u16,
    pub id: u32,
    /// 0 is none.
    pub group: u32,
    pub has_arrived: bool,
}

impl Client {
    fn belongs_to(self, group: u32) -> bool {
        group != 0 && group == self.group
    }
}

/// Whoever has reserved a cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) struct Holder {
    pub rank: Rank,
    pub id: u32,
}

/// The table as one client reads and writes it.
pub(super) struct ReservationView<'a> {
    table: &'a mut Reservations,
    client: Client,
    now: u64,
}

impl ReservationView<'_> {
    fn cell(&self, cell: IVec2) -> Option<&Cell> {
        self.table.0.get(&(self.client.zone, cell))
    }

    fn cell_mut(&mut self, cell: IVec2) -> &mut Cell {
        self.table.0.entry((self.client.zone, cell)).or_default()
    }

    /// Somebody else who has reserved a step. One that has arrived does not make way for
    /// the rest of its group, or they would take turns at the goal for ever.
    pub fn holder(&self, (cell, direction): CellStep) -> Option<Holder> {
        let reservation = self.cell(cell)?.by_direction[direction];
        let is_of_its_pack = self.client.has_arrived && self.client.belongs_to(reservation.group);
        (reservation.until > self.now && reservation.holder != self.client.id && !is_of_its_pack)
            .then_some(Holder { rank: reservation.rank, id: reservation.holder })
    }

    /// The most senior above `rank` who has reserved a cell in any direction.
    pub fn senior_on(&self, cell: IVec2, rank: Rank) -> Option<Holder> {
        (0..4).filter_map(|direction| self.holder((cell, direction))).max().filter(|other| other.rank > rank)
    }

    /// Whether somebody above `rank` comes the other way.
    pub fn is_opposed(&self, step: CellStep, rank: Rank) -> bool {
        self.holder(reversed(step)).is_some_and(|other| other.rank > rank)
    }

    pub fn is_occupied(&self, cell: IVec2) -> bool {
        self.cell(cell).is_some_and(|cell| cell.occupied_until > self.now)
    }

    /// Whether somebody of another group is about to stop in a cell.
    pub fn is_strangers_goal(&self, cell: IVec2) -> bool {
        self.cell(cell).is_some_and(|cell| cell.goal_until > self.now && !self.client.belongs_to(cell.goal_group))
    }

    /// Whether those who wait to go the other way are next, ahead of one who has waited `since`.
    /// A direction that holds the step keeps it for `turn` ticks.
    pub fn is_their_turn(&self, (cell, direction): CellStep, since: u64, turn: u64) -> bool {
        let Some(cell) = self.cell(cell) else { return false };
        let (ours, theirs) = (cell.by_direction[direction], cell.by_direction[direction ^ 2]);
        let overdue = self.now > ours.held_since.max(theirs.wanted_since) + turn;
        theirs.wanted_until > self.now && if ours.until > self.now { overdue } else { theirs.wanted_since < since }
    }

    pub fn reserve(&mut self, way: &[CellStep], rank: Rank) {
        let (now, holder, group) = (self.now, self.client.id, self.client.group);
        for &(cell, direction) in way {
            let reservation = &mut self.cell_mut(cell).by_direction[direction];
            let live = reservation.until > now;
            if !live || reservation.rank <= rank || reservation.holder == holder {
                let held_since = if live { reservation.held_since } else { now };
                *reservation =
                    Reservation { until: now + LASTING_TICKS, held_since, rank, holder, group, ..*reservation };
            }
        }
    }

    /// Notes a wait. Only the longest waiter keeps that up, so it lapses once that one is let in.
    pub fn want(&mut self, way: &[CellStep], since: u64) {
        let now = self.now;
        for &(cell, direction) in way {
            let reservation = &mut self.cell_mut(cell).by_direction[direction];
            if reservation.wanted_until <= now || since <= reservation.wanted_since {
                (reservation.wanted_since, reservation.wanted_until) = (since, now + LASTING_TICKS);
            }
        }
    }

    pub fn occupy(&mut self, cell: IVec2) {
        self.cell_mut(cell).occupied_until = self.now + LASTING_TICKS;
    }

    pub fn mark_goal(&mut self, cell: IVec2) {
        let (until, group) = (self.now + LASTING_TICKS, self.client.group);
        let cell = self.cell_mut(cell);
        (cell.goal_until, cell.goal_group) = (until, group);
    }
}
