//! The cells where a guard could still stand, kept so that every change can be taken back.

use std::iter::successors;

use glam::IVec2;

use crate::grid::Grid;

/// Along a row, a column and the two diagonals.
pub(super) const DIRECTIONS: [IVec2; 4] = [IVec2::X, IVec2::Y, IVec2::ONE, IVec2::new(-1, 1)];

/// The free cells from `cell` on, up to the first wall.
pub(super) fn ray(grid: &Grid, cell: IVec2, direction: IVec2) -> impl Iterator<Item = IVec2> {
    successors(Some(cell), move |&cell| Some(cell + direction)).take_while(|&cell| grid.is_free(cell))
}

/// A run of cells from wall to wall, which has room for one guard.
struct Line {
    cells: Vec<usize>,
    open: usize,
}

/// Cells are named by their place in the list that the board was made from.
pub(super) struct Board {
    open: Vec<bool>,
    /// The lines of each direction, and the line of each direction that each cell is in.
    lines: [Vec<Line>; 4],
    lines_of: Vec<[usize; 4]>,
    /// How many lines of each direction have an open cell.
    live: [usize; 4],
    /// The closed cells, in the order of closing.
    trail: Vec<usize>,
    /// How many cells and lines have been looked at.
    pub work: u64,
}

impl Board {
    /// All open. `cells` lists every free cell of the grid, in the order in which to prefer them.
    pub fn new(grid: &Grid, cells: &[IVec2]) -> Self {
        let index = |cell: IVec2| (cell.y * grid.size().x + cell.x) as usize;
        let mut names = vec![0; grid.area().count()];
        cells.iter().enumerate().for_each(|(name, &cell)| names[index(cell)] = name);
        let mut lines_of = vec![[0; 4]; cells.len()];
        let lines: [Vec<Line>; 4] = std::array::from_fn(|axis| {
            let firsts = cells.iter().filter(|&&cell| !grid.is_free(cell - DIRECTIONS[axis]));
            let line = |(number, &first)| {
                let cells: Vec<_> = ray(grid, first, DIRECTIONS[axis]).map(|cell| names[index(cell)]).collect();
                cells.iter().for_each(|&cell| lines_of[cell][axis] = number);
                Line { open: cells.len(), cells }
            };
            firsts.enumerate().map(line).collect()
        });
        let live = lines.each_ref().map(Vec::len);
        Self { open: vec![true; cells.len()], lines, lines_of, live, trail: Vec::new(), work: 0 }
    }

    /// The cell to decide on next, unless there cannot be room for `guards` more.
    pub fn choose(&mut self, guards: usize) -> Option<usize> {
        // Each guard needs a line of every direction to itself, so the scarcest direction is a bound.
        let axis = (0..4).min_by_key(|&axis| self.live[axis]).filter(|&axis| self.live[axis] >= guards)?;
        // The line with the fewest choices goes first, so that a dead end shows early.
        let lines = &self.lines[axis];
        let single = lines.iter().position(|line| line.open == 1);
        let line = match single {
            Some(line) => &lines[line],
            None => lines.iter().filter(|line| line.open > 0).min_by_key(|line| line.open)?,
        };
        self.work += (single.unwrap_or(lines.len()) + line.cells.len()) as u64;
        line.cells.iter().copied().filter(|&cell| self.open[cell]).min()
    }

    /// Closes every cell that a guard on `cell` sees, and that cell too.
    pub fn post(&mut self, cell: usize) {
        for (axis, line) in self.lines_of[cell].into_iter().enumerate() {
            for place in 0..self.lines[axis][line].cells.len() {
                self.close(self.lines[axis][line].cells[place]);
            }
        }
    }

    pub fn close(&mut self, cell: usize) {
        self.work += 1;
        if std::mem::take(&mut self.open[cell]) {
            self.trail.push(cell);
            for (axis, line) in self.lines_of[cell].into_iter().enumerate() {
                self.lines[axis][line].open -= 1;
                self.live[axis] -= usize::from(self.lines[axis][line].open == 0);
            }
        }
    }

    /// A moment to [`rewind`](Self::rewind) to.
    pub fn now(&self) -> usize {
        self.trail.len()
    }

    pub fn rewind(&mut self, moment: usize) {
        for cell in self.trail.drain(moment..) {
            self.open[cell] = true;
            for (axis, line) in self.lines_of[cell].into_iter().enumerate() {
                self.live[axis] += usize::from(self.lines[axis][line].open == 0);
                self.lines[axis][line].open += 1;
            }
        }
    }
}
