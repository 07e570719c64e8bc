//! Finds starts for a group, apart from each other wherever there is room.

use std::collections::BTreeMap;

use bevy::prelude::*;
use rand::RngExt;
use rand::seq::SliceRandom;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::error::{Checked, ensure};
use super::{Dice, Group};
use crate::grid::{Area, Floor, MAX_SIDE};
use crate::{Agent, NavGrid};

/// Random places tried in a row without luck before an area is taken to be crowded.
const PATIENCE: usize = 256;
/// The finest lattice that a crowded area is packed on, in cells.
const LEAST_PITCH: f32 = 0.25;

/// What is in the way of a start, other than the map.
#[derive(Default)]
pub(super) struct Taken {
    /// Bodies by the side of the tiles that they are filed under: the least power of two that is as
    /// wide as they are, so that a giant takes no more entries than a dwarf.
    bodies: BTreeMap<u32, Tiles>,
    pub obstacles: Vec<Area>,
}

/// Centres and radii, under each tile that they touch.
type Tiles = FxHashMap<IVec2, SmallVec<(Vec2, f32), 1>>;

fn tile_side(radius: f32) -> u32 {
    ((2.0 * radius).ceil() as u32).next_power_of_two()
}

fn tiles_touched(centre: Vec2, radius: f32, side: u32) -> impl Iterator<Item = IVec2> {
    Area::spanning((centre - radius) / side as f32, (centre + radius) / side as f32).cells()
}

impl Taken {
    pub fn add(&mut self, centre: Vec2, radius: f32) {
        let side = tile_side(radius);
        let tiles = self.bodies.entry(side).or_default();
        for tile in tiles_touched(centre, radius, side) {
            tiles.entry(tile).or_default().push((centre, radius));
        }
    }

    /// Adds a body, unless it would touch another.
    fn claim(&mut self, centre: Vec2, radius: f32) -> bool {
        let is_free = self.bodies.iter().all(|(&side, tiles)| {
            let mut near = tiles_touched(centre, radius, side).filter_map(|tile| tiles.get(&tile)).flatten();
            near.all(|&(other, its_radius)| centre.distance(other) >= radius + its_radius)
        });
        is_free.then(|| self.add(centre, radius)).is_some()
    }

    fn release(&mut self, centre: Vec2, radius: f32) {
        let side = tile_side(radius);
        let tiles = self.bodies.entry(side).or_default();
        for tile in tiles_touched(centre, radius, side) {
            tiles.entry(tile).or_default().retain(|body| *body != (centre, radius));
        }
    }
}

/// Where each of a group starts. While there is room, this costs in proportion to their number.
pub(super) fn starts(group: &Group, grid: &mut NavGrid, taken: &mut Taken, dice: &mut Dice) -> Checked<Vec<Vec2>> {
    let Some(count) = group.count else { return Ok(group.starts.clone()) };
    let area = group.area.map_or(Ok(grid.area()), |cells| cells.on(grid, "area"))?;
    let mut site = Site { agent: group.agent(), area, grid, taken };
    let mut starts = site.throw_darts(count, dice);
    if starts.len() < count {
        // Bodies strewn at random leave gaps that a lattice does not.
        starts.iter().for_each(|&start| site.taken.release(start, group.radius));
        starts = site.pack(count, starts, dice)?;
    }
    Ok(starts)
}

struct Site<'a> {
    agent: Agent,
    area: Area,
    grid: &'a mut NavGrid,
    taken: &'a mut Taken,
}

impl Site<'_> {
    fn fits(&mut self, point: Vec2) -> bool {
        self.grid.check_point(point).is_ok()
            && self.grid.line_of_sight(&self.agent, point, point)
            && self.taken.obstacles.iter().all(|area| area.distance(point) >= self.agent.radius)
    }

    fn throw_darts(&mut self, count: usize, dice: &mut Dice) -> Vec<Vec2> {
        let (Area { min, max }, radius) = (self.area, self.agent.radius);
        // A body of an even span fits best on the corner between cells.
        let offset = (Floor::span_of(radius) % 2) as f32 / 2.0;
        let mut dart = || {
            let point = IVec2::new(dice.random_range(min.x..max.x), dice.random_range(min.y..max.y)).as_vec2() + offset;
            (self.fits(point) && self.taken.claim(point, radius)).then_some(point)
        };
        (0..count).map_while(|_| (0..PATIENCE).find_map(|_| dart())).collect()
    }

    /// Fills a tight lattice, and then puts the rest on top of it. `known` places do if it has none.
    fn pack(&mut self, count: usize, known: Vec<Vec2>, dice: &mut Dice) -> Checked<Vec<Vec2>> {
        let radius = self.agent.radius;
        // No lattice has more nodes than the largest map has cells.
        let affordable = (self.area.count() as f32).sqrt() / MAX_SIDE as f32;
        let pitch = (radius * 2.02).max(LEAST_PITCH).max(affordable);
        let lattice = Area { min: IVec2::ZERO, max: (self.area.size().as_vec2() / pitch).as_ivec2() };
        let first = self.area.min.as_vec2() + pitch / 2.0;
        let mut places: Vec<Vec2> =
            lattice.cells().map(|node| first + node.as_vec2() * pitch).filter(|&point| self.fits(point)).collect();
        if places.len() < known.len() {
            places = known;
        }
        ensure(!places.is_empty(), "area", format_args!("a body of radius {radius} fits nowhere in it"))?;
        places.shuffle(dice);

        let mut starts: Vec<Vec2> =
            places.iter().copied().filter(|&place| self.taken.claim(place, radius)).take(count).collect();
        for &place in places.iter().cycle().take(count - starts.len()) {
            let nudged = place + (Vec2::new(dice.random(), dice.random()) - 0.5) * pitch;
            starts.push(if self.fits(nudged) { nudged } else { place });
        }
        Ok(starts)
    }
}
