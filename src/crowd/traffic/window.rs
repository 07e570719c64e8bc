//! The cheapest way through a square of spots, where a step's cost depends on its direction.
//!
//! It is a raster scan like [the planner's flood](crate::search), in whole numbers of sixteen bits, whose
//! loops over a row the compiler turns into vectors.

use std::cell::RefCell;

use bevy::prelude::*;
use fearless_simd::{Level, Simd, dispatch};
use fearless_simd_macros::simd;
use smallvec::SmallVec;

use super::field::{Flow, Flows, cost_along, directions};
use crate::grid::{Area, Floor};
use crate::search::STEPS;

pub(super) const SIDE: usize = 64;
/// The cost of a cell's length of plain ground. One route adds as much to a flow.
pub(super) const UNIT: f32 = 16.0;
const SHUT: i16 = i16::MAX;

/// In 256ths of plain ground, what one route adds to the cost of a step against it, and of any other.
const AGAINST: i32 = 51;
const OTHERWISE: i32 = 3;
/// What comes on top of those, against it and along it, with a wall on one side. With one on each side
/// it is four times as much.
const AGAINST_BY_A_WALL: i32 = 38;
const ALONG_BY_A_WALL: i32 = 3;
/// Thirty cells of plain ground.
const MOST_SURCHARGE: i32 = 480;

/// With a rim all round, so that no step needs a test.
type Plane = [[i16; SIDE + 2]; SIDE + 2];

/// What the traffic adds to the cost of a step in each direction. `walls` counts those beside a body
/// that goes along x, and along y.
#[inline(always)]
pub(super) fn surcharge(flow: Flow, walls: [i16; 2]) -> [i16; 4] {
    let (flow, tightness) = (flow.map(i32::from), walls.map(|walls| i32::from(walls * walls)));
    let all = (flow[0] + flow[1] + flow[2] + flow[3]) * OTHERWISE;
    std::array::from_fn(|way| {
        let by_walls = (flow[way ^ 2] * AGAINST_BY_A_WALL + flow[way] * ALONG_BY_A_WALL) * tightness[way % 2];
        ((all + flow[way ^ 2] * (AGAINST - OTHERWISE) + by_walls) >> 8).min(MOST_SURCHARGE) as i16
    })
}

pub(super) struct Window {
    first: IVec2,
    size: IVec2,
    /// The cost of leaving each spot along +x, +y, -x and -y.
    costs: [Plane; 4],
    /// [`SHUT`] where the body does not fit, and 0 elsewhere.
    walls: Plane,
    /// The cost of the way from each spot to the goal.
    distances: Plane,
}

#[inline(always)]
fn diagonal(along_x: i16, along_y: i16) -> i16 {
    let sum = along_x.saturating_add(along_y);
    sum - (sum >> 2) - (sum >> 5)
}

/// These two compile their loops for the processor's widest vectors. Whole numbers come out alike on any.
#[simd]
fn read<S: Simd>(simd: S, window: &mut Window, floor: &Floor, flows: &Flows) {
    window.read_walls(floor);
    window.read_traffic(floor, flows);
    window.read_ground(floor);
}

#[simd]
fn spread<S: Simd>(simd: S, window: &mut Window, goal: IVec2) {
    window.spread(goal);
}

impl Window {
    fn shut() -> Box<Self> {
        const PLANE: Plane = [[SHUT; SIDE + 2]; SIDE + 2];
        Box::new(Self { first: IVec2::ZERO, size: IVec2::ZERO, costs: [PLANE; 4], walls: PLANE, distances: PLANE })
    }

    /// Lends this thread's own, with the spots of an `area` that is on the map and at most [`SIDE`] wide.
    pub fn with<T>(floor: &Floor, flows: &Flows, area: Area, work: impl FnOnce(&mut Self) -> T) -> T {
        thread_local!(static SPARE: RefCell<Box<Window>> = RefCell::new(Window::shut()));
        SPARE.with_borrow_mut(|window| {
            (window.first, window.size) = (area.min, area.size());
            dispatch!(Level::new(), simd => read(simd, window, floor, flows));
            work(window)
        })
    }

    #[inline(always)]
    fn read_walls(&mut self, floor: &Floor) {
        self.walls.as_flattened_mut().fill(SHUT);
        for (y, row) in (0..self.size.y).zip(&mut self.walls[1..]) {
            for (x, part) in (0..).step_by(16).zip(row[1..=self.size.x as usize].chunks_mut(16)) {
                let fits = floor.fits_row(self.first + ivec2(x, y));
                part.iter_mut().zip(0..16).for_each(|(wall, bit)| *wall = if fits & 1 << bit == 0 { SHUT } else { 0 });
            }
        }
    }

    /// As if all the ground were plain.
    #[inline(always)]
    fn read_traffic(&mut self, floor: &Floor, flows: &Flows) {
        let mut row = [Flow::default(); SIDE];
        for y in 1..=self.size.y as usize {
            flows.read_row(self.first + ivec2(0, y as i32 - 1) + floor.span() / 2, &mut row[..self.size.x as usize]);
            let [above, here, below] = [y - 1, y, y + 1].map(|y| &self.walls[y]);
            let [east, south, west, north] = self.costs.each_mut().map(|plane| &mut plane[y]);
            for x in 1..SIDE + 1 {
                let walls = [(above[x] & 1) + (below[x] & 1), (here[x - 1] & 1) + (here[x + 1] & 1)];
                [east[x], south[x], west[x], north[x]] =
                    surcharge(row[x - 1], walls).map(|more| (UNIT as i16 + more) | here[x]);
            }
        }
    }

    fn read_ground(&mut self, floor: &Floor) {
        let area = Area { min: self.first, max: self.first + self.size };
        if floor.is_uniform_in(area) {
            return;
        }
        area.cells().filter(|&spot| floor.is_hilly() || floor.cost(spot) != 1.0).for_each(|spot| {
            let climb =
                |way: usize| (floor.level((spot + STEPS[way]).clamp(area.min, area.max - 1)) - floor.level(spot)).abs();
            self.add(spot, std::array::from_fn(|way| floor.cost(spot) - 1.0 + climb(way)));
        });
    }

    /// Adds to the cost of leaving a spot in each direction, against 1 for plain ground.
    pub fn add(&mut self, spot: IVec2, more: [f32; 4]) {
        let local = (spot - self.first + 1).as_usizevec2();
        for (plane, more) in self.costs.iter_mut().zip(more) {
            if let Some(cost) = plane.get_mut(local.y).and_then(|row| row.get_mut(local.x)).filter(|cost| **cost < SHUT)
            {
                *cost = cost.saturating_add((more * UNIT) as i16).max(1);
            }
        }
    }

    #[inline]
    fn at(&self, plane: &Plane, spot: IVec2) -> i16 {
        let local = spot - self.first + 1;
        plane.get(local.y as usize).and_then(|row| row.get(local.x as usize)).copied().unwrap_or(SHUT)
    }

    /// The cost of a cell's length from a spot, against 1 for plain ground.
    #[inline]
    pub fn cost(&self, spot: IVec2, heading: Vec2) -> f32 {
        // A line that is clear may still graze a spot that is shut.
        let cost =
            |way: usize| if self.at(&self.walls, spot) == SHUT { UNIT } else { self.at(&self.costs[way], spot).into() };
        cost_along(heading, cost) / UNIT
    }

    /// The spots at which the cheapest way turns, with both ends.
    pub fn cheapest_way(&mut self, start: IVec2, goal: IVec2) -> Option<SmallVec<[IVec2; 64]>> {
        dispatch!(Level::new(), simd => spread(simd, self, goal));
        let (mut turns, mut spot, mut heading) = (SmallVec::new(), start, IVec2::ZERO);
        while spot != goal {
            let left = Some(self.at(&self.distances, spot)).filter(|&left| left < SHUT)?;
            if heading == IVec2::ZERO || self.cost_via(spot, heading) > left {
                heading = STEPS.into_iter().min_by_key(|&step| self.cost_via(spot, step))?;
                turns.push(spot);
            }
            spot += heading;
        }
        turns.push(goal);
        Some(turns)
    }

    fn cost_via(&self, spot: IVec2, step: IVec2) -> i16 {
        let [along_x, along_y] = directions(step.as_vec2()).map(|way| self.at(&self.costs[way], spot));
        let cost = match step.to_array() {
            [_, 0] => along_x,
            [0, _] => along_y,
            [x, y] => {
                diagonal(along_x, along_y)
                    | self.at(&self.walls, spot + ivec2(x, 0))
                    | self.at(&self.walls, spot + ivec2(0, y))
            }
        };
        cost.saturating_add(self.at(&self.distances, spot + step))
    }

    /// Measures the way from every spot to `goal`.
    #[inline(always)]
    fn spread(&mut self, goal: IVec2) {
        let (goal, height) = ((goal - self.first + 1).as_usizevec2(), self.size.y as usize);
        self.distances.as_flattened_mut().fill(SHUT);
        self.distances[goal.y][goal.x] = 0;
        self.settle(goal.y);
        // Rows with news for the row below them, and for the row above.
        let (mut downward, mut upward) = (1_u128 << goal.y, 1_u128 << goal.y);
        while downward | upward != 0 {
            while downward != 0 {
                let y = downward.trailing_zeros() as usize;
                downward &= downward - 1;
                if y < height && self.pour(y, y + 1) {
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
        let [east, towards, west] = [0, if from > to { 1 } else { 3 }, 2].map(|way| &self.costs[way][to]);
        let (source, its_walls, walls, row) =
            (self.distances[from], &self.walls[from], &self.walls[to], &mut self.distances[to]);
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

    /// Carries distances along a row, both ways at once so that neither waits for the other.
    #[inline(always)]
    fn settle(&mut self, y: usize) {
        let (east, west, row) = (&self.costs[0][y], &self.costs[2][y], &mut self.distances[y]);
        let gains = (1..SIDE + 1).fold(0, |gains, x| {
            gains | east[x].saturating_add(row[x + 1]).min(west[x].saturating_add(row[x - 1])).min(row[x]) ^ row[x]
        });
        if gains != 0 {
            let (mut from_left, mut from_right) = (i32::from(SHUT), i32::from(SHUT));
            for (x, mirrored) in (1..SIDE + 1).zip((1..SIDE + 1).rev()) {
                from_left = (from_left + i32::from(west[x])).min(row[x].into());
                row[x] = from_left as i16;
                from_right = (from_right + i32::from(east[mirrored])).min(row[mirrored].into());
                row[mirrored] = from_right as i16;
            }
        }
    }
}
