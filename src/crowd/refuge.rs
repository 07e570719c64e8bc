//! Where an agent goes to get out of a senior's way in a single-file passage.

use bevy::prelude::*;
use rustc_hash::FxHashSet;

use super::rank::Rank;
use super::reservations::{CellStep, ReservationView};
use super::single_file::is_fork;
use crate::grid::{Floor, cell_of};
use crate::search::STEPS;

/// The most cells looked at.
const MOST_CELLS: usize = 400;
/// How far into a side way a swap goes, so that there is room behind it for more.
const SWAP_DEPTH: u32 = 3;

#[derive(Clone, Copy)]
struct Visit {
    cell: IVec2,
    parent: Option<usize>,
    /// How many cells it lies down a side way that no senior needs.
    depth: u32,
}

pub(super) struct Refuge<'a> {
    table: &'a ReservationView<'a>,
    floor: &'a Floor,
    rank: Rank,
    here: IVec2,
    /// The cell that it will want to come back to.
    home: IVec2,
    /// From a cell to the spot that the body has there.
    offset: IVec2,
}

impl<'a> Refuge<'a> {
    pub fn new(table: &'a ReservationView, floor: &'a Floor, position: Vec2, home: Vec2, rank: Rank) -> Self {
        let (here, home) = (cell_of(position), cell_of(home));
        Self { table, floor, rank, here, home, offset: floor.spot_at(position) - here }
    }

    /// The nearest cell that no senior needs.
    pub fn nearest(&self) -> Option<Vec<Vec2>> {
        self.with_the_flow(|_, _| true)
    }

    /// The same, but not past a goal where the senior will stop and bar the way back.
    pub fn with_a_way_back(&self) -> Option<Vec<Vec2>> {
        self.with_the_flow(|from, step| self.leaves_a_way_back(from, step))
    }

    /// Down a side way of the fork behind the senior, who has to back into another. The two then
    /// come back in the other order: the swap of Luna and Bekris, "Push and Swap" (2011).
    pub fn for_swap(&self) -> Option<Vec<Vec2>> {
        let cells = self.search(|from, step| self.leaves_a_way_back(from, step), |visit| visit.depth == SWAP_DEPTH)?;
        Some(self.places(&cells))
    }

    /// Never goes against a senior. Those already waiting in the refuge must have room to move up.
    fn with_the_flow(&self, may_step: impl Fn(IVec2, CellStep) -> bool) -> Option<Vec<Vec2>> {
        let cells = self.search(
            |from, step| may_step(from, step) && !self.is_against_senior(from, step),
            |visit| self.is_spare(visit.cell) && !self.table.is_occupied(visit.cell),
        )?;
        Some(self.places(&cells[..=cells.iter().position(|&cell| self.is_spare(cell))?]))
    }

    /// Breadth first.
    fn search(
        &self,
        may_step: impl Fn(IVec2, CellStep) -> bool,
        will_do: impl Fn(Visit) -> bool,
    ) -> Option<Vec<IVec2>> {
        let mut visits = vec![Visit { cell: self.here, parent: None, depth: 0 }];
        let mut seen = FxHashSet::from_iter([self.here]);
        for index in 0..MOST_CELLS {
            let visit = *visits.get(index)?;
            if will_do(visit) {
                let back = std::iter::successors(Some(visit), |visit| Some(visits[visit.parent?]));
                let mut cells: Vec<IVec2> = back.map(|visit| visit.cell).collect();
                cells.reverse();
                return Some(cells);
            }
            for step @ (cell, _) in self.ways_from(visit.cell) {
                if may_step(visit.cell, step) && seen.insert(cell) {
                    let aside = self.is_spare(cell) && (visit.depth > 0 || self.is_fork(visit.cell));
                    visits.push(Visit { cell, parent: Some(index), depth: if aside { visit.depth + 1 } else { 0 } });
                }
            }
        }
        None
    }

    fn ways_from(&self, cell: IVec2) -> impl Iterator<Item = CellStep> {
        let steps = (0..4).map(move |direction| (cell + STEPS[direction], direction));
        steps.filter(|&(next, _)| self.floor.fits(next + self.offset))
    }

    fn is_fork(&self, cell: IVec2) -> bool {
        is_fork(self.floor, cell + self.offset)
    }

    fn is_spare(&self, cell: IVec2) -> bool {
        self.table.senior_on(cell, self.rank).is_none()
    }

    /// A senior outside a door has reserved only the door, so the cell that is left counts too.
    fn is_against_senior(&self, from: IVec2, step @ (_, direction): CellStep) -> bool {
        self.table.is_opposed(step, self.rank)
            || self.table.is_opposed((from, direction), self.rank) && !self.is_fork(from)
    }

    fn leaves_a_way_back(&self, from: IVec2, (to, _): CellStep) -> bool {
        let is_past_goal = self.table.is_strangers_goal(from) && self.is_spare(to);
        !is_past_goal || from == self.home || self.is_fork(from)
    }

    fn places(&self, cells: &[IVec2]) -> Vec<Vec2> {
        cells.iter().map(|&cell| self.floor.centre(cell + self.offset)).collect()
    }
}
