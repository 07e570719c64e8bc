//! Exact distances inside one chunk, a whole row at a time.
//!
//! This is the raster scan of a geodesic distance transform (Toivanen, 1996): rows are relaxed
//! from their neighbours, down and then up, until nothing improves. It needs no queue, so each
//! row is one vector.

use bytemuck::Zeroable;
use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x16, mask32x16};
use fearless_simd_macros::simd;
use glam::IVec2;

use super::astar::STEPS;
use super::chunk::{ChunkMask, SIDE, STRIDE, fitting};
use crate::grid::{Area, Floor};

const SHUT: f32 = f32::INFINITY;
/// Keeps the longest way through a chunk small enough for the cheapest step to count in an `f32`.
const DEAREST_STEP: f32 = 1000.0;

type Plane = [[f32; SIDE]; SIDE];

/// The cost of every step in a chunk, each filed under the later of its two rows and columns.
#[derive(Zeroable)]
pub(super) struct Flood {
    first: IVec2,
    /// Along a row, over 1, 2, 4 and 8 spots.
    across: [Plane; 4],
    down: Plane,
    /// From the spot above and to the left.
    fall: Plane,
    /// From the spot above to the spot on the left.
    rise: Plane,
    distances: Plane,
}

impl Flood {
    /// Reads a chunk, and measures it from the nearest of some `sources`.
    pub fn from(floor: &Floor, chunk: IVec2, sources: impl IntoIterator<Item = IVec2>) -> Box<Self> {
        let mut flood = Self::new(floor, chunk);
        flood.spread(sources);
        flood
    }

    /// Reads a chunk, which has no distances until it is spread. Moving one by value can cost more
    /// than flooding it.
    #[inline]
    pub fn new(floor: &Floor, chunk: IVec2) -> Box<Self> {
        let mut flood = bytemuck::zeroed_box::<Self>();
        flood.first = chunk * STRIDE;
        dispatch!(Level::new(), simd => read_steps(simd, floor, fitting(floor, chunk), &mut flood));
        flood
    }

    /// Measures every spot's distance from the nearest of some `sources`.
    pub fn spread(&mut self, sources: impl IntoIterator<Item = IVec2>) {
        self.distances = [[SHUT; SIDE]; SIDE];
        let mut rows = 0;
        for local in sources.into_iter().map(|source| source - self.first) {
            self.distances[local.y as usize][local.x as usize] = 0.0;
            rows |= 1 << local.y;
        }
        dispatch!(Level::new(), simd => relax(simd, self, rows));
    }

    /// The cost from the source to a spot, if it is in this chunk and can be reached inside it.
    #[inline]
    pub fn distance(&self, spot: IVec2) -> Option<f32> {
        let local = spot - self.first;
        self.distances.get(local.y as usize)?.get(local.x as usize).copied().filter(|&distance| distance < SHUT)
    }

    /// Walks from a reached spot to the source, and reports each turn and then the source.
    #[inline]
    pub fn descend(&self, mut spot: IVec2, mut turn: impl FnMut(IVec2)) {
        let mut heading = IVec2::ZERO;
        while let Some(left) = self.distance(spot).filter(|&left| left > 0.0) {
            if heading == IVec2::ZERO || self.cost_via(spot, heading) > left {
                let mut best = SHUT;
                let old = heading;
                for step in STEPS {
                    let cost = self.cost_via(spot, step);
                    if cost < best {
                        (best, heading) = (cost, step);
                    }
                }
                if old != IVec2::ZERO && heading != old {
                    turn(spot);
                }
            }
            spot += heading;
        }
        turn(spot);
    }

    /// The cost to the source for a way that begins with `step`.
    #[inline(always)]
    fn cost_via(&self, spot: IVec2, step: IVec2) -> f32 {
        let (here, next) = (spot - self.first, spot - self.first + step);
        if (next.x | next.y) as usize >= SIDE {
            return SHUT;
        }
        let plane = match (step.x, step.y) {
            (_, 0) => &self.across[0],
            (0, _) => &self.down,
            (x, y) if x == y => &self.fall,
            _ => &self.rise,
        };
        let at = |plane: &Plane, local: IVec2| plane[local.y as usize % SIDE][local.x as usize % SIDE];
        at(&self.distances, next) + at(plane, here.max(next))
    }
}

/// The cost and level of each spot of a row.
#[derive(Clone, Copy)]
struct Row<S: Simd> {
    cost: f32x16<S>,
    level: f32x16<S>,
}

impl<S: Simd> Row<S> {
    #[inline(always)]
    fn shifted(self) -> Self {
        Self { cost: self.cost.shift_elements_right::<1>(SHUT), level: self.level.shift_elements_right::<1>(0.0) }
    }

    /// The same sum as [`Floor::step_cost`], for the lanes that are `open`.
    #[inline(always)]
    fn step(self, other: Self, length: f32, open: u16) -> f32x16<S> {
        let simd = self.cost.token();
        let cost = (self.cost + other.cost) * (length / 2.0) + (self.level - other.level).abs();
        mask32x16::from_bitmask(simd, open.into()).select(cost.min(DEAREST_STEP), f32x16::splat(simd, SHUT))
    }
}

#[simd]
fn read_steps<S: Simd>(simd: S, floor: &Floor, fits: ChunkMask, flood: &mut Flood) {
    let plain = Row { cost: f32x16::splat(simd, 1.0), level: f32x16::splat(simd, 0.0) };
    let uniform = floor.is_uniform_in(Area { min: flood.first, max: flood.first + SIDE as i32 });
    let (mut above, mut fits_above) = (plain, 0);
    for (y, fits) in fits.into_iter().enumerate() {
        let mut row = plain;
        if !uniform {
            let first = flood.first + IVec2::new(0, y as i32);
            row.cost = f32x16::from_fn(simd, |x| floor.cost(first + IVec2::new(x as i32, 0)));
            if floor.is_hilly() {
                row.level = f32x16::from_fn(simd, |x| floor.level(first + IVec2::new(x as i32, 0)));
            }
        }
        let one = row.step(row.shifted(), 1.0, fits & fits << 1);
        let two = one + one.shift_elements_right::<1>(SHUT);
        let four = two + two.shift_elements_right::<2>(SHUT);
        let eight = four + four.shift_elements_right::<4>(SHUT);
        for (plane, costs) in flood.across.iter_mut().zip([one, two, four, eight]) {
            plane[y] = *costs;
        }
        let both = fits & fits_above;
        flood.down[y] = *row.step(above, 1.0, both);
        flood.fall[y] = *row.step(above.shifted(), Floor::DIAGONAL, both & both << 1);
        flood.rise[y] = *above.step(row.shifted(), Floor::DIAGONAL, both & both << 1);
        (above, fits_above) = (row, fits);
    }
}

/// Each lane's best after a move of `N` lanes, which costs `rightward` or `leftward`.
// Inlined but unoptimised, this and `settle` would overflow wasm's stack.
#[cfg_attr(whole_kernels, inline(always))]
fn sidestep<S: Simd, const N: usize>(row: f32x16<S>, rightward: &[f32; SIDE], leftward: &[f32; SIDE]) -> f32x16<S> {
    let simd = row.token();
    let from_left = row.shift_elements_right::<N>(SHUT) + f32x16::load_array_ref(simd, rightward);
    from_left.min((row + f32x16::load_array_ref(simd, leftward)).shift_elements_left::<N>(SHUT))
}

/// Carries distances along row `y`, doubling the stride, and stores the row.
#[cfg_attr(whole_kernels, inline(always))]
fn settle<S: Simd>(flood: &mut Flood, y: usize, mut row: f32x16<S>) {
    let [one, two, four, eight] = flood.across.each_ref().map(|plane| &plane[y]);
    let stepped = sidestep::<S, 1>(row, one, one);
    if stepped.simd_lt(row).any_true() {
        row = row.min(stepped);
        row = row.min(sidestep::<S, 2>(row, two, two));
        row = row.min(sidestep::<S, 4>(row, four, four));
        row = row.min(sidestep::<S, 8>(row, eight, eight));
    }
    flood.distances[y] = *row;
}

/// Offers row `from`'s distances to the row next to it, and says whether any was taken.
#[inline(always)]
fn pour<S: Simd>(simd: S, flood: &mut Flood, from: usize, to: usize) -> bool {
    let lower = from.max(to);
    let (rightward, leftward) = if to > from { (&flood.fall, &flood.rise) } else { (&flood.rise, &flood.fall) };
    let [source, old] = [from, to].map(|y| f32x16::load_array_ref(simd, &flood.distances[y]));
    let straight = source + f32x16::load_array_ref(simd, &flood.down[lower]);
    let offered = straight.min(sidestep::<S, 1>(source, &rightward[lower], &leftward[lower]));
    let improved = offered.simd_lt(old).any_true();
    if improved {
        settle(flood, to, offered.min(old));
    }
    improved
}

#[simd]
fn relax<S: Simd>(simd: S, flood: &mut Flood, source_rows: u16) {
    for y in (0..SIDE).filter(|y| source_rows >> y & 1 != 0) {
        settle(flood, y, f32x16::load_array_ref(simd, &flood.distances[y]));
    }
    // Rows with news for the row below them, and for the row above.
    let (mut downward, mut upward) = (source_rows, source_rows);
    while downward | upward != 0 {
        while downward != 0 {
            let y = downward.trailing_zeros() as usize;
            downward &= downward - 1;
            if y + 1 < SIDE && pour(simd, flood, y, y + 1) {
                (downward, upward) = (downward | 2 << y, upward | 2 << y);
            }
        }
        while upward != 0 {
            let y = upward.ilog2() as usize;
            upward ^= 1 << y;
            if y > 0 && pour(simd, flood, y, y - 1) {
                (downward, upward) = (downward | 1 << (y - 1), upward | 1 << (y - 1));
            }
        }
    }
}
