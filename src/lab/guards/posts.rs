//! Checks a placement of guards, and completes one.

use std::ops::ControlFlow;

use glam::IVec2;
use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::SliceRandom;

use super::board::{Board, DIRECTIONS, ray};
use crate::grid::{Area, Grid};

/// The most cells of a map on which guards are placed.
pub const MAX_CELLS: usize = 1 << 20;

/// Why guards could not be placed.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum GuardError {
    /// The map is past [`MAX_CELLS`].
    #[error("the map has {0} cells, but guards are placed on at most {MAX_CELLS}")]
    MapTooLarge(usize),
    /// A posted guard stands where none may.
    #[error("the guard at {0} is in a wall, off limits or off the map")]
    BadPost(IVec2),
    /// Two posted guards share a line or a cell.
    #[error("the guards at {0} and {1} see each other")]
    InSight(IVec2, IVec2),
    /// More guards are posted than wanted.
    #[error("{0} guards are already posted, but only {1} are wanted")]
    TooManyPosted(usize, usize),
    /// Every placement has been ruled out.
    #[error("there is no way to place {0} guards out of each other's sight")]
    Impossible(usize),
    /// The work limit was reached, so the answer is not known.
    #[error("the search for guard posts reached its work limit of {0}")]
    GaveUp(u64),
}

/// A number of guards to place so that none sees another along a row, column or diagonal.
///
/// Any cell that is not [free](Grid::is_free) blocks a line through it. A diagonal passes between
/// two walls that only touch at a corner.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct GuardPosts {
    /// How many guards there are to be in all.
    pub guards: usize,
    /// The ones whose cells are already decided.
    pub posted: Vec<IVec2>,
    /// Where guards may look but not stand.
    pub off_limits: Vec<Area>,
    /// Picks one placement of the many, scattered over the map.
    pub seed: u64,
    /// How many cells and lines the search may look at before it gives up.
    pub work_limit: u64,
}

impl GuardPosts {
    /// With none posted, nothing off limits, and a work limit of 100 million.
    pub fn new(guards: usize) -> Self {
        Self { guards, posted: Vec::new(), off_limits: Vec::new(), seed: 0, work_limit: 100_000_000 }
    }

    /// Checks the posted guards, but not whether the rest can be added.
    pub fn check(&self, grid: &Grid) -> Result<(), GuardError> {
        if self.posted.len() > self.guards {
            return Err(GuardError::TooManyPosted(self.posted.len(), self.guards));
        }
        let mut earlier = rustc_hash::FxHashSet::default();
        for &guard in &self.posted {
            if !grid.is_free(guard) || self.is_off_limits(guard) {
                return Err(GuardError::BadPost(guard));
            }
            let mut in_view = DIRECTIONS.iter().flat_map(|&way| ray(grid, guard, way).chain(ray(grid, guard, -way)));
            if let Some(other) = in_view.find(|cell| earlier.contains(cell)) {
                return Err(GuardError::InSight(other, guard));
            }
            earlier.insert(guard);
        }
        Ok(())
    }

    /// The cells of all the guards, the posted ones first.
    pub fn place(&self, grid: &Grid) -> Result<Vec<IVec2>, GuardError> {
        let mut placement = None;
        self.search(grid, |added| {
            placement = Some([&self.posted, added].concat());
            ControlFlow::Break(())
        })?;
        placement.ok_or(GuardError::Impossible(self.guards))
    }

    /// How many placements there are.
    pub fn count(&self, grid: &Grid) -> Result<u64, GuardError> {
        let mut count = 0;
        self.search(grid, |_| {
            count += 1;
            ControlFlow::Continue(())
        })?;
        Ok(count)
    }

    /// Shows `found` each way to complete the placement, once.
    fn search(&self, grid: &Grid, mut found: impl FnMut(&[IVec2]) -> ControlFlow<()>) -> Result<(), GuardError> {
        let (cells, mut board) = self.set_up(grid)?;
        let (mut added, mut undo) = (Vec::new(), Vec::new());
        while board.work <= self.work_limit {
            let missing = self.guards - self.posted.len() - added.len();
            if missing == 0 {
                if found(&added).is_break() {
                    return Ok(());
                }
            } else if let Some(cell) = board.choose(missing) {
                // A cell has a guard or it has none. First suppose that it has...
                undo.push((cell, board.now()));
                added.push(cells[cell]);
                board.post(cell);
                continue;
            }
            // ...and when all that follows from that has been tried, that it has not.
            let Some((cell, moment)) = undo.pop() else { return Ok(()) };
            added.pop();
            board.rewind(moment);
            board.close(cell);
        }
        Err(GuardError::GaveUp(self.work_limit))
    }

    /// The free cells in a seeded order, and their board with the posted guards on it.
    fn set_up(&self, grid: &Grid) -> Result<(Vec<IVec2>, Board), GuardError> {
        if grid.area().count() > MAX_CELLS {
            return Err(GuardError::MapTooLarge(grid.area().count()));
        }
        self.check(grid)?;
        let mut cells: Vec<_> = grid.area().cells().filter(|&cell| grid.is_free(cell)).collect();
        cells.shuffle(&mut Xoshiro256PlusPlus::seed_from_u64(self.seed));
        let mut board = Board::new(grid, &cells);
        let posted: rustc_hash::FxHashSet<_> = self.posted.iter().collect();
        for (name, cell) in cells.iter().enumerate() {
            if posted.contains(cell) {
                board.post(name);
            } else if self.is_off_limits(*cell) {
                board.close(name);
            }
        }
        board.work = 0;
        Ok((cells, board))
    }

    fn is_off_limits(&self, cell: IVec2) -> bool {
        self.off_limits.iter().any(|area| area.contains(cell))
    }
}
