//! The cheapest way through a window, where a step's cost depends on its direction. It is a raster scan:
//! rows are relaxed from their neighbours, down and then up, until nothing improves.

use std::cell::RefCell;

use bevy::prelude::*;
use fearless_simd::{Level, Simd, dispatch};
use fearless_simd_macros::simd;
use smallvec::SmallVec;

use super::costs::{BLANK, Costs, Plane, SHUT, SIDE, UNIT};
use super::field::{Flows, parts_of};
use super::lattice::Lattice;
use crate::grid::Area;
use crate::search::{Congestion, STEPS};

type End = (IVec2, u16);

pub(super) struct Window {
    pub costs: Costs,
    /// The cost of the way from each spot to the goal.
    distances: Plane,
}

#[inline(always)]
fn diagonal(along_x: u16, along_y: u16) -> u16 {
    let sum = along_x.saturating_add(along_y);
    sum - (sum >> 2) - (sum >> 5)
}

/// These two compile their loops for the processor's widest vectors. Whole numbers come out alike on any.
#[simd]
fn read<S: Simd>(simd: S, costs: &mut Costs, spots: Area, floor: Lattice, flows: &Flows, congestion: &Congestion) {
    costs.read(spots, floor, flows, congestion);
}

#[simd]
fn spread<S: Simd>(simd: S, window: &mut Window, start: IVec2, ends: &[End], limit: u16, cheapest: u16) {
    window.spread(start, ends, limit, cheapest);
}

impl Window {
    /// Lends this thread's own, laid over some `spots`.
    pub fn with<T>(
        spots: Area,
        floor: Lattice,
        flows: &Flows,
        congestion: &Congestion,
        work: impl FnOnce(&mut Self) -> T,
    ) -> T {
        thread_local!(static SPARE: RefCell<Box<Window>> = RefCell::new(Box::new(Window { costs: Costs::BLANK, distances: BLANK })));
        SPARE.with_borrow_mut(|window| {
            dispatch!(Level::new(), simd => read(simd, &mut window.costs, spots, floor, flows, congestion));
            work(window)
        })
    }

    /// The spots at which the cheapest way to any of some `ends` turns, with its first and last, if it costs
    /// less than `limit`. Each end comes with a cost of its own.
    pub fn cheapest_way(
        &mut self,
        start: IVec2,
        ends: &[(IVec2, f32)],
        limit: f32,
        floor: Lattice,
    ) -> Option<SmallVec<IVec2, 64>> {
        let (limit, cheapest) = ((limit * UNIT) as u16, (floor.0.cheapest().min(1.0) * UNIT) as u16);
        let is_open = |spot| self.costs.at(&self.costs.walls, spot) != SHUT;
        let ends: SmallVec<End, 16> =
            ends.iter().filter(|end| is_open(end.0)).map(|&(spot, cost)| (spot, (cost * UNIT) as u16)).collect();
        if !is_open(start) {
            return None;
        }
        dispatch!(Level::new(), simd => spread(simd, self, start, &ends, limit, cheapest));
        let (mut turns, mut spot, mut heading) = (SmallVec::new(), start, IVec2::ZERO);
        while let left = Some(self.costs.at(&self.distances, spot)).filter(|&left| left < limit)?
            && !ends.contains(&(spot, left))
        {
            if heading == IVec2::ZERO || self.cost_via(spot, heading) > left {
                heading = STEPS.into_iter().find(|&step| self.cost_via(spot, step) <= left)?;
                turns.push(spot);
            }
            spot += heading;
        }
        turns.push(spot);
        Some(turns)
    }

    fn cost_via(&self, spot: IVec2, step: IVec2) -> u16 {
        let at = |plane, spot| self.costs.at(plane, spot);
        let [along_x, along_y] = parts_of(step.as_vec2()).map(|way| at(&self.costs.steps[way], spot));
        let cost = match step.to_array() {
            [_, 0] => along_x,
            [0, _] => along_y,
            [x, y] => {
                diagonal(along_x, along_y)
                    | at(&self.costs.walls, spot + ivec2(x, 0))
                    | at(&self.costs.walls, spot + ivec2(0, y))
            }
        };
        cost.saturating_add(at(&self.distances, spot + step)) | at(&self.costs.walls, spot + step)
    }

    /// Measures the way to the goal from every spot that could be on one from the start within `limit`.
    #[inline(always)]
    fn spread(&mut self, start: IVec2, ends: &[End], limit: u16, cheapest: u16) {
        let start = (start - self.costs.first + 1).as_u16vec2();
        // Each spot begins with the most that it could be worth, which keeps the scan inside an ellipse.
        let slant = diagonal(cheapest, cheapest).saturating_sub(cheapest);
        for (y, (row, walls)) in (0..).zip(self.distances.iter_mut().zip(&self.costs.walls)) {
            for x in 0..SIDE + 2 {
                let (across, down) = (start.x.abs_diff(x as u16), start.y.abs_diff(y));
                row[x] = limit.saturating_sub(across.max(down) * cheapest + across.min(down) * slant) | walls[x];
            }
        }
        // Rows with news for the row below them, and for the row above.
        let (mut downward, mut upward) = (0_u128, 0_u128);
        for &(spot, cost) in ends {
            let [x, y] = (spot - self.costs.first + 1).as_usizevec2().to_array();
            self.distances[y][x] = self.distances[y][x].min(cost);
            self.settle(y);
            (downward, upward) = (downward | 1 << y, upward | 1 << y);
        }
        while downward | upward != 0 {
            while downward != 0 {
                let y = downward.trailing_zeros() as usize;
                downward &= downward - 1;
                if y < SIDE && self.pour(y, y + 1) {
                    (downward, upward) = (downward | 2 << y, upward | 2 << y);
                }
            }
            while upward != 0 {
                let y = upward.ilog2() as usize;
                upward ^= 1 << y;
                if y > 1 && self.pour(y, y - 1) {
                    (downward, upward) = (downward | 1 << (y - 1), upward | 1 << (y - 1));
                }
            }
        }
    }

    /// Offers row `from`'s distances to the row next to it, and says whether any was taken.
    #[inline(always)]
    fn pour(&mut self, from: usize, to: usize) -> bool {
        let [east, towards, west] = [0, if from > to { 1 } else { 3 }, 2].map(|way| &self.costs.steps[way][to]);
        let (its_walls, walls) = (&self.costs.walls[from], &self.costs.walls[to]);
        let Ok([source, row]) = self.distances.get_disjoint_mut([from, to]) else { return false };
        let mut gains = 0;
        for x in 1..SIDE + 1 {
            let corner = its_walls[x] | walls[x];
            let rightward = (diagonal(east[x], towards[x]) | corner | walls[x + 1]).saturating_add(source[x + 1]);
            let leftward = (diagonal(west[x], towards[x]) | corner | walls[x - 1]).saturating_add(source[x - 1]);
            let best = towards[x].saturating_add(source[x]).min(rightward).min(leftward).min(row[x]);
            gains |= best ^ row[x];
            row[x] = best;
        }
        if gains != 0 {
            self.settle(to);
        }
        gains != 0
    }

    /// Carries distances along a row, from each spot that has a better one beside it.
    #[inline(always)]
    fn settle(&mut self, y: usize) {
        let (east, west, row) = (&self.costs.steps[0][y], &self.costs.steps[2][y], &mut self.distances[y]);
        let (mut from_left, mut from_right) = (0_u64, 0_u64);
        for x in 0..SIDE {
            from_left |= u64::from(west[x + 1].saturating_add(row[x]) < row[x + 1]) << x;
            from_right |= u64::from(east[x + 1].saturating_add(row[x + 2]) < row[x + 1]) << x;
        }
        while from_left != 0 {
            let mut x = from_left.trailing_zeros() as usize + 1;
            let mut carried = row[x - 1];
            while x <= SIDE && {
                carried = carried.saturating_add(west[x]);
                carried < row[x]
            } {
                (row[x], x) = (carried, x + 1);
            }
            from_left &= u64::MAX.unbounded_shl(x as u32);
        }
        while from_right != 0 {
            let mut x = from_right.ilog2() as usize + 1;
            let mut carried = row[x + 1];
            while x > 0 && {
                carried = carried.saturating_add(east[x]);
                carried < row[x]
            } {
                (row[x], x) = (carried, x - 1);
            }
            from_right &= (1 << x.saturating_sub(1)) - 1;
        }
    }
}
