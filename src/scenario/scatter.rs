//! Finds starts for a group, apart from each other wherever there is room.

use std::collections::BTreeMap;

use bevy::prelude::*;
use rand::RngExt;
use rand::seq::SliceRandom;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::error::{Checked, ensure};
use super::{Dice, Group};
use crate::grid::{Area, Floor, MAX_RADIUS, MAX_SIDE, cell_of};
use crate::search::{Planner, Region};
use crate::{Agent, AnyPoint, NavGrid};

/// Random places tried in a row without luck before an area is taken to be crowded.
const PATIENCE: usize = 256;
/// Random places tried to find the largest part of a level.
const SAMPLE: usize = 8192;
/// A part that is this many times smaller than that is left empty.
const ISLET: usize = 10;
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
    /// A body in the world's units. All else here is in cells.
    pub fn add_at(&mut self, place: AnyPoint, radius: f32, grid: &NavGrid) {
        grid.copies(grid.to_cells(place))
            .for_each(|centre| self.add(centre, (radius / grid.cell_size()).min(MAX_RADIUS)));
    }

    fn add(&mut self, centre: Vec2, radius: f32) {
        let side = tile_side(radius);
        let tiles = self.bodies.entry(side).or_default();
        for tile in tiles_touched(centre, radius, side) {
            tiles.entry(tile).or_default().push((centre, radius));
        }
    }

    /// Adds a body, unless it would touch another.
    fn claim(&mut self, centre: Vec2, radius: f32, grid: &NavGrid) -> bool {
        let is_free = self.bodies.iter().all(|(&side, tiles)| {
            let mut near = tiles_touched(centre, radius, side).filter_map(|tile| tiles.get(&tile)).flatten();
            near.all(|&(other, its_radius)| centre.distance(other) >= radius + its_radius)
        });
        is_free.then(|| grid.copies(centre).for_each(|centre| self.add(centre, radius))).is_some()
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
pub(super) fn starts(group: &Group, grid: &mut NavGrid, taken: &mut Taken, dice: &mut Dice) -> Checked<Vec<Vec3>> {
    let Some(count) = group.count else {
        return Ok(group.starts.iter().map(|start| start.translation(grid.frame.plane)).collect());
    };
    let on_map = group.area.filter(|_| !grid.is_level());
    let (area, radius) =
        (on_map.map_or(Ok(grid.area()), |cells| cells.on(grid, "area"))?, group.radius / grid.cell_size());
    let mut site = Site { group, agent: group.agent(), radius, area, mainland: Vec::new(), grid, taken };
    site.find_mainland(dice);
    let mut starts = site.throw_darts(count, dice);
    if starts.len() < count {
        // Bodies strewn at random leave gaps that a lattice does not.
        starts.iter().flat_map(|&start| site.grid.copies(start)).for_each(|start| site.taken.release(start, radius));
        starts = site.pack(count, starts, dice)?;
    }
    Ok(starts.into_iter().map(|start| grid.to_translation(start)).collect())
}

struct Site<'a> {
    group: &'a Group,
    agent: Agent,
    radius: f32,
    area: Area,
    /// In a level, the regions that they start in, so that nobody is put on a table or inside a rock.
    mainland: Vec<Region>,
    grid: &'a mut NavGrid,
    taken: &'a mut Taken,
}

impl Site<'_> {
    fn fits(&mut self, point: Vec2) -> bool {
        let is_free = |planner: &Planner, radius| planner.floor().is_clear(point, point, radius).then_some(());
        self.grid.check_point(point).is_ok()
            && self.is_wanted(point)
            && self.grid.ask(&self.agent, is_free).is_some()
            && (self.mainland.is_empty() || self.region(point).is_some_and(|it| self.mainland.contains(&it)))
            && self.taken.obstacles.iter().all(|area| area.distance(point) >= self.radius)
    }

    fn is_wanted(&self, point: Vec2) -> bool {
        let (grid, group) = (&self.grid, self.group);
        let is_near =
            |height: f32| (grid.to_translation(point).y - height).abs() < grid.headroom().unwrap_or_default() / 2.0;
        !grid.is_level()
            || grid.is_original(cell_of(point))
                && group.area.is_none_or(|cells| cells.area().contains(cell_of(grid.to_world(point))))
                && group.height.is_none_or(is_near)
    }

    fn region(&mut self, point: Vec2) -> Option<Region> {
        self.grid.ask(&self.agent, |planner, _| planner.region(planner.floor().spot_at(point)))
    }

    /// The larger ones, by a sample.
    fn find_mainland(&mut self, dice: &mut Dice) {
        let (mut regions, darts) = (Vec::new(), if self.grid.is_level() { SAMPLE } else { 0 });
        for _ in 0..darts {
            let point = self.dart(dice);
            regions.extend(self.fits(point).then(|| self.region(point)).flatten());
        }
        regions.sort_unstable();
        let largest = regions.chunk_by(Region::eq).map(<[_]>::len).max().unwrap_or(0);
        self.mainland =
            regions.chunk_by(Region::eq).filter(|alike| alike.len() * ISLET >= largest).map(|alike| alike[0]).collect();
    }

    fn dart(&self, dice: &mut Dice) -> Vec2 {
        // A body of an even span fits best on the corner between cells.
        let (Area { min, max }, offset) = (self.area, (Floor::span_of(self.radius) % 2) as f32 / 2.0);
        IVec2::new(dice.random_range(min.x..max.x), dice.random_range(min.y..max.y)).as_vec2() + offset
    }

    fn throw_darts(&mut self, count: usize, dice: &mut Dice) -> Vec<Vec2> {
        let mut dart = || {
            let point = self.dart(dice);
            (self.fits(point) && self.taken.claim(point, self.radius, self.grid)).then_some(point)
        };
        (0..count).map_while(|_| (0..PATIENCE).find_map(|_| dart())).collect()
    }

    /// Fills a tight lattice, and then puts the rest on top of it. `known` places do if it has none.
    fn pack(&mut self, count: usize, known: Vec<Vec2>, dice: &mut Dice) -> Checked<Vec<Vec2>> {
        let radius = self.radius;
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
        ensure(!places.is_empty(), "area", format_args!("a body of radius {} fits nowhere in it", self.agent.radius))?;
        places.shuffle(dice);

        let mut starts: Vec<Vec2> =
            places.iter().copied().filter(|&place| self.taken.claim(place, radius, self.grid)).take(count).collect();
        for &place in places.iter().cycle().take(count - starts.len()) {
            let nudged = place + (Vec2::new(dice.random(), dice.random()) - 0.5) * pitch;
            starts.push(if self.fits(nudged) { nudged } else { place });
        }
        Ok(starts)
    }
}
