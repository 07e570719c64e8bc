//! Where an agent goes to get out of a senior's way in a single-file passage.

use bevy::prelude::*;
use rustc_hash::FxHashSet;

use super::claims::{Crossing, Register};
use super::rank::Rank;
use super::{Journey, Walker};
use crate::grid::{Floor, cell_of};
use crate::search::STEPS;

/// The most cells looked at.
const MOST_CELLS: usize = 400;
/// How far into a side way a sortie goes, so that there is room behind it for more.
const SORTIE_DEPTH: u32 = 3;

#[derive(Clone, Copy)]
struct Visit {
    cell: IVec2,
    parent: Option<usize>,
    /// How many cells it lies down a side way that no senior needs.
    depth: u32,
}

pub(super) struct Refuge<'a> {
    register: &'a Register<'a>,
    floor: &'a Floor,
    rank: Rank,
    here: IVec2,
    /// The cell that it will want to come back to.
    home: IVec2,
    /// From a cell to the spot that the body has there.
    offset: IVec2,
}

impl<'a> Refuge<'a> {
    pub fn new(register: &'a Register, floor: &'a Floor, walker: &Walker, journey: &Journey, rank: Rank) -> Self {
        let here = cell_of(walker.position);
        let home = journey.home.as_ref().map_or(here, |home| cell_of(home.place));
        Self { register, floor, rank, here, home, offset: floor.spot_at(walker.position) - here }
    }

    /// The nearest cell that no senior needs.
    pub fn nearest(&self) -> Option<Vec<Vec2>> {
        self.meekly(|_, _| true)
    }

    /// The same, but not past a goal where the senior will stop and bar the way back.
    pub fn with_a_way_back(&self) -> Option<Vec<Vec2>> {
        self.meekly(|from, crossing| self.leaves_a_way_back(from, crossing))
    }

    /// Down a side way of the fork behind the senior, who has to back into another. The two then
    /// come back in the other order: the swap of Luna and Bekris, "Push and Swap" (2011).
    pub fn sortie(&self) -> Option<Vec<Vec2>> {
        let cells =
            self.search(|from, crossing| self.leaves_a_way_back(from, crossing), |visit| visit.depth == SORTIE_DEPTH)?;
        Some(self.places(&cells))
    }

    /// Never goes against a senior. Those already waiting in the refuge must have room to move up.
    fn meekly(&self, may_step: impl Fn(IVec2, Crossing) -> bool) -> Option<Vec<Vec2>> {
        let cells = self.search(
            |from, crossing| may_step(from, crossing) && !self.register.is_opposed(crossing, self.rank),
            |visit| self.is_spare(visit.cell) && !self.register.is_occupied(visit.cell),
        )?;
        Some(self.places(&cells[..=cells.iter().position(|&cell| self.is_spare(cell))?]))
    }

    /// Breadth first.
    fn search(
        &self,
        may_step: impl Fn(IVec2, Crossing) -> bool,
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
            for crossing @ (cell, _) in self.ways_from(visit.cell) {
                if may_step(visit.cell, crossing) && seen.insert(cell) {
                    let aside = self.is_spare(cell) && (visit.depth > 0 || self.is_fork(visit.cell));
                    visits.push(Visit { cell, parent: Some(index), depth: if aside { visit.depth + 1 } else { 0 } });
                }
            }
        }
        None
    }

    fn ways_from(&self, cell: IVec2) -> impl Iterator<Item = Crossing> {
        let steps = (0..4).map(move |direction| (cell + STEPS[direction], direction));
        steps.filter(|&(next, _)| self.floor.fits(next + self.offset))
    }

    fn is_fork(&self, cell: IVec2) -> bool {
        self.ways_from(cell).count() > 2
    }

    fn is_spare(&self, cell: IVec2) -> bool {
        self.register.senior_on(cell, self.rank).is_none()
    }

    fn leaves_a_way_back(&self, from: IVec2, (to, _): Crossing) -> bool {
        let is_past_goal = self.register.is_strangers_goal(from) && self.is_spare(to);
        !is_past_goal || from == self.home || self.is_fork(from)
    }

    fn places(&self, cells: &[IVec2]) -> Vec<Vec2> {
        cells.iter().map(|&cell| self.floor.centre(cell + self.offset)).collect()
    }
}
