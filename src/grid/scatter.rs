//! Discs at points, sorted so that those near a place are found quickly.
//!
//! They lie in rows, each in the order of its columns. There is no table of cells, so two armies in far corners of a
//! large map cost no more than one. Things that share a cell are in no certain order.

use std::ops::Range;

use glam::{UVec2, Vec2};

/// The most rows, and the most columns.
const MOST_LINES: f32 = 2048.0;
/// The side of a cell, in mean radii.
const SIDE: f32 = 5.0;

pub(crate) struct Scatter<T> {
    /// The largest radius.
    pub largest: f32,
    origin: Vec2,
    side: f32,
    /// Where each row begins, and where the last ends.
    starts: Vec<u32>,
    columns: Vec<u16>,
    things: Vec<(Vec2, T)>,
}

impl<T: Copy> Scatter<T> {
    pub fn new(things: &[(Vec2, T)], radius: impl Fn(&T) -> f32) -> Self {
        let radii = things.iter().map(|thing| radius(&thing.1));
        let (sum, largest) = radii.fold((0.0, 0.0_f32), |(sum, largest), it| (sum + it, largest.max(it)));
        let first = things.first().map_or(Vec2::ZERO, |thing| thing.0);
        let (min, max) = things.iter().fold((first, first), |(min, max), thing| (min.min(thing.0), max.max(thing.0)));
        let side = (SIDE * sum / things.len().max(1) as f32).max((max - min).max_element() / MOST_LINES).max(1e-3);
        let mut scatter =
            Self { largest, origin: min, side, starts: Vec::new(), columns: Vec::new(), things: Vec::new() };
        let cells: Vec<_> = (0..).zip(things).map(|(index, thing)| (scatter.cell(thing.0), index)).collect();
        let size = scatter.cell(max) + 1;
        let (by_column, _) = dealt(&cells, size.x, |cell| cell.x);
        let (sorted, starts) = dealt(&by_column, size.y, |cell| cell.y);
        scatter.starts = starts;
        (scatter.columns, scatter.things) =
            sorted.iter().map(|&(cell, index)| (cell.x as u16, things[index as usize])).unzip();
        scatter
    }

    #[inline]
    fn cell(&self, point: Vec2) -> UVec2 {
        ((point - self.origin) * self.side.recip()).min(Vec2::splat(MOST_LINES)).as_uvec2()
    }

    #[inline]
    fn row(&self, row: u32) -> Range<usize> {
        self.starts[row as usize] as usize..self.starts[row as usize + 1] as usize
    }

    fn last_row(&self) -> u32 {
        self.starts.len() as u32 - 2
    }

    /// Those of a row that lie between two values of x, and some just outside them.
    #[inline]
    fn run(&self, row: u32, [left, right]: [f32; 2]) -> &[(Vec2, T)] {
        let [left, right] = [left, right].map(|x| self.cell(Vec2::splat(x)).x as u16);
        let row = self.row(row);
        let first = row.start + self.columns[row.clone()].partition_point(|&column| column < left);
        &self.things[first..][..self.columns[first..row.end].iter().take_while(|&&column| column <= right).count()]
    }

    /// Those in the box between two corners, and some just outside it.
    #[inline]
    pub fn between(&self, min: Vec2, max: Vec2) -> impl Iterator<Item = &(Vec2, T)> {
        (self.cell(min).y..self.cell(max).y.min(self.last_row()) + 1).flat_map(move |row| self.run(row, [min.x, max.x]))
    }

    /// The same for a square round a point.
    #[inline]
    pub fn near(&self, point: Vec2, reach: f32) -> impl Iterator<Item = &(Vec2, T)> {
        self.between(point - reach, point + reach)
    }

    /// Offers all that could be nearest to a point, from the nearest rows outwards. `offer` returns the distance
    /// beyond which nothing matters any more, which begins as `reach`.
    #[inline]
    pub fn close_in(&self, point: Vec2, mut reach: f32, mut offer: impl FnMut(&(Vec2, T)) -> f32) {
        let (own, UVec2 { x: column, .. }) = (self.cell(point).y.min(self.last_row()), self.cell(point));
        let mut visit = |row: u32| {
            let top = self.origin.y + row as f32 * self.side;
            let rise = (top - point.y).max(point.y - top - self.side).max(0.0);
            let (things, columns) = (&self.things[self.row(row)], &self.columns[self.row(row)]);
            let (before, after) = things.split_at(columns.partition_point(|&it| u32::from(it) < column));
            let mut is_worth = |thing: &(Vec2, T), sign: f32| {
                let across = ((thing.0.x - point.x) * sign - self.side).max(0.0);
                (across * across + rise * rise <= reach * reach).then(|| reach = offer(thing)).is_some()
            };
            _ = after.iter().all(|thing| is_worth(thing, 1.0));
            _ = before.iter().rev().all(|thing| is_worth(thing, -1.0));
            rise <= reach
        };
        let (mut upward, mut downward) = (visit(own), true);
        for step in 1.. {
            upward = upward && step <= own && visit(own - step);
            downward = downward && own + step <= self.last_row() && visit(own + step);
            if !upward && !downward {
                break;
            }
        }
    }
}

/// A stable counting sort into some `lines`, and where each begins.
fn dealt(cells: &[(UVec2, u32)], lines: u32, line: impl Fn(UVec2) -> u32) -> (Vec<(UVec2, u32)>, Vec<u32>) {
    let (mut starts, mut sorted) = (vec![0; lines as usize + 1], cells.to_vec());
    cells.iter().for_each(|&(cell, _)| starts[line(cell) as usize] += 1);
    starts.iter_mut().fold(0, |before, count| {
        *count += before;
        *count
    });
    for &entry in cells.iter().rev() {
        starts[line(entry.0) as usize] -= 1;
        sorted[starts[line(entry.0) as usize] as usize] = entry;
    }
    (sorted, starts)
}
