//! What the traffic makes each step cost, in a square window of spots.
//!
//! All is in whole numbers of sixteen bits, in loops that the compiler turns into vectors.

use bevy::prelude::*;

use super::field::{Flows, ONE_ROUTE, RUN, parts_of};
use super::lattice::Lattice;
use crate::grid::Area;
use crate::search::{Congestion, STEPS};

pub(super) const SIDE: usize = 64;
/// The cost of a cell's length of plain ground. One route adds as much to a flow.
pub(super) const UNIT: f32 = ONE_ROUTE;
pub(super) const SHUT: u16 = u16::MAX;

/// What one route adds to the cost of a step, against 1 for plain ground: any that crosses the spot, one
/// that comes the other way, and one that does so on the right, which makes streams keep to the right.
const ANY: f32 = 0.012;
const ONCOMING: f32 = 0.3;
const ON_THE_RIGHT: f32 = 0.4;
/// The share of that last which is left with each cell further right.
const FADING: f32 = 0.8;
/// What one adds besides where bodies cannot pass, against the step and with it.
const NARROW_ONCOMING: f32 = 0.6;
const NARROW_WITH: f32 = 0.047;
/// The most that they add together.
const DEAREST: f32 = 30.0;
/// What a body that is held up on a cell adds.
const HELD_UP: f32 = 6.0;

/// With a rim of wall all round, so that no step needs a test.
pub(super) type Plane = [[u16; SIDE + 2]; SIDE + 2];
pub(super) const BLANK: Plane = [[0; SIDE + 2]; SIDE + 2];

/// A share below 1 of a value.
#[inline(always)]
fn scaled(value: u16, share: u16) -> u16 {
    ((u32::from(value) * u32::from(share)) >> 16) as u16
}

fn share(of_one: f32) -> u16 {
    (of_one * 65536.0) as u16
}

pub(super) struct Costs {
    /// The spot inside the first corner of the rim.
    pub first: IVec2,
    /// The cost of leaving each spot along +x, +y, -x and -y.
    pub steps: [Plane; 4],
    /// [`SHUT`] where the body does not fit, and 0 elsewhere.
    pub walls: Plane,
    flows: [Plane; 4],
    ground: Plane,
    scratch: [[Plane; 2]; 2],
}

impl Costs {
    pub const BLANK: Self = Self {
        first: IVec2::ZERO,
        steps: [[[SHUT; SIDE + 2]; SIDE + 2]; 4],
        walls: BLANK,
        flows: [BLANK; 4],
        ground: BLANK,
        scratch: [[BLANK; 2]; 2],
    };

    /// Reads the window that is about centred on some spots.
    #[inline(always)]
    pub fn read(&mut self, spots: Area, floor: Lattice, flows: &Flows, congestion: &Congestion) {
        let (side, run, middle) = (SIDE as i32, RUN as i32, floor.span() / 2);
        let centred = ((spots.min + spots.max - side) / 2 + middle + run / 2).min(floor.area().max - side + run - 1);
        let first_cell = centred.max(IVec2::ZERO) & -run;
        self.first = first_cell - middle;
        self.walls.as_flattened_mut().fill(SHUT);
        for y in 0..SIDE {
            for x in (0..SIDE).step_by(16) {
                let fits = floor.fits_row(self.first + ivec2(x as i32, y as i32));
                let walls: [u16; 16] = std::array::from_fn(|bit| if fits & 1 << bit == 0 { SHUT } else { 0 });
                self.walls[y + 1][x + 1..][..16].copy_from_slice(&walls);
            }
            for x in (0..SIDE).step_by(RUN) {
                let parts = flows.run(first_cell + ivec2(x as i32, y as i32));
                (0..4).for_each(|part| self.flows[part][y + 1][x + 1..][..RUN].copy_from_slice(&parts[part]));
            }
        }
        self.ground.as_flattened_mut().fill(UNIT as u16);
        let cells = Area { min: first_cell, max: first_cell + side };
        for (tile, bodies) in congestion.tiles(cells).filter(|(tile, _)| cells.contains(tile.min)) {
            let (at, cost) = ((tile.min - first_cell + 1).as_usizevec2(), ((1.0 + HELD_UP * bodies) * UNIT) as u16);
            self.ground[at.y..][..4].iter_mut().for_each(|row| row[at.x..][..4].fill(cost));
        }
        for way in 0..4 {
            self.read_traffic(way);
        }
        self.read_terrain(floor);
    }

    #[inline(always)]
    fn read_traffic(&mut self, way: usize) {
        const WIDTH: usize = SIDE + 2;
        let (walls, inner) = (self.walls.as_flattened(), WIDTH..WIDTH * (WIDTH - 1));
        let right = (STEPS[way].perp().x + STEPS[way].perp().y * WIDTH as i32) as isize;
        let beside = |by: isize| inner.start.wrapping_add_signed(by)..inner.end.wrapping_add_signed(by);
        let flows = self.flows.each_ref().map(|plane| &plane.as_flattened()[inner.clone()]);
        let (oncoming, count) = (self.flows[way ^ 2].as_flattened(), inner.len());

        // Those who come the other way on the right, as far as a wall, summed by doubling the reach.
        let [mut now, mut next] =
            self.scratch.each_mut().map(|pair| pair.each_mut().map(|plane| plane.as_flattened_mut()));
        let (fading, wall_right, wall_left) = (share(FADING), &walls[beside(right)], &walls[beside(-right)]);
        let [sums, weights] = now.each_mut().map(|plane| &mut plane[inner.clone()]);
        let source = &oncoming[beside(right)];
        for index in 0..count {
            (sums[index], weights[index]) = (source[index] & !wall_right[index], fading & !wall_right[index]);
        }
        for reach in [1, 2, 4] {
            let by = right * reach;
            let len = WIDTH * WIDTH - by.unsigned_abs();
            let (here, there) = (if by < 0 { by.unsigned_abs() } else { 0 }, if by < 0 { 0 } else { by as usize });
            let ([sums, weights], [far_sums, far_weights]) =
                (now.each_ref().map(|it| &it[here..][..len]), now.each_ref().map(|it| &it[there..][..len]));
            next[0].copy_from_slice(now[0]);
            next[1].fill(0);
            let [new_sums, new_weights] = next.each_mut().map(|it| &mut it[here..][..len]);
            for index in 0..len {
                new_sums[index] = sums[index].saturating_add(scaled(far_sums[index], weights[index]));
                new_weights[index] = scaled(weights[index], far_weights[index]);
            }
            std::mem::swap(&mut now, &mut next);
        }

        let [against, any, narrow, along, wrong_side] =
            [ONCOMING, ANY, NARROW_ONCOMING, NARROW_WITH, ON_THE_RIGHT].map(share);
        let most = (DEAREST * UNIT) as u16;
        let (on_the_right, ground, walls) =
            (&now[0][inner.clone()], &self.ground.as_flattened()[inner.clone()], &walls[inner.clone()]);
        let (with, oncoming) = (flows[way], flows[way ^ 2]);
        let steps = &mut self.steps[way].as_flattened_mut()[inner];
        for index in 0..count {
            let all = flows[0][index]
                .saturating_add(flows[1][index])
                .saturating_add(flows[2][index])
                .saturating_add(flows[3][index]);
            let in_single_file = scaled(oncoming[index], narrow).saturating_add(scaled(with[index], along))
                & wall_left[index]
                & wall_right[index];
            let traffic = (scaled(all, any) + scaled(oncoming[index], against))
                .saturating_add(scaled(on_the_right[index], wrong_side))
                .saturating_add(in_single_file);
            steps[index] = (ground[index] + traffic.min(most)) | walls[index];
        }
    }

    fn read_terrain(&mut self, floor: Lattice) {
        let area = Area { min: self.first, max: self.first + SIDE as i32 }.intersection(floor.area());
        if floor.is_uniform_in(area) {
            return;
        }
        area.cells().filter(|&spot| floor.0.is_hilly() || floor.cost(spot) != 1.0).for_each(|spot| {
            let climb =
                |way: usize| (floor.level((spot + STEPS[way]).clamp(area.min, area.max - 1)) - floor.level(spot)).abs();
            self.add(spot, std::array::from_fn(|way| floor.cost(spot) - 1.0 + climb(way)));
        });
    }

    /// Adds to the cost of leaving a spot in each direction, against 1 for plain ground.
    pub fn add(&mut self, spot: IVec2, more: [f32; 4]) {
        let local = (spot - self.first + 1).as_usizevec2();
        if local.cmple(glam::USizeVec2::splat(SIDE)).all() {
            for (plane, more) in self.steps.iter_mut().zip(more) {
                let cost = &mut plane[local.y][local.x];
                *cost = if *cost == SHUT { SHUT } else { cost.saturating_add_signed((more * UNIT) as i16).max(1) };
            }
        }
    }

    #[inline]
    pub fn at(&self, plane: &Plane, spot: IVec2) -> u16 {
        let local = spot - self.first + 1;
        plane.get(local.y as usize).and_then(|row| row.get(local.x as usize)).copied().unwrap_or(SHUT)
    }

    /// The cost of a cell's length from a spot, against 1 for plain ground.
    #[inline]
    pub fn along(&self, spot: IVec2, heading: Vec2) -> f32 {
        // A line that is clear may still graze a spot that is shut.
        if self.at(&self.walls, spot) == SHUT {
            return 1.0;
        }
        Vec2::from(parts_of(heading).map(|way| f32::from(self.at(&self.steps[way], spot)))).dot(heading * heading)
            / UNIT
    }
}
