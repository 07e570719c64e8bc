//! Where crowds stand, as a cost that searches add to the ground's.

use std::sync::Arc;

use glam::{IVec2, Vec2};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::Route;
use crate::grid::{Area, Floor, LinkId, cell_of};

/// The side of a square of cells with one value, and of a block of those.
const TILE: i32 = 4;
const BLOCK: i32 = 16;
/// A tile's value with a body standing on each cell.
const FULL: f32 = 16384.0;
/// Up to this many bodies stand on each cell of a crowd that flows.
const FLOWING: f32 = 0.1;
/// What each body more adds to the cost of a cell.
const TOLL: f32 = 10.0;

/// How thickly bodies have lately stood on each part of a map. A clone is cheap.
///
/// Its cells are squares of the grid's [grain](crate::grid::Grid::grain), except where a floor is given.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Congestion {
    blocks: Arc<FxHashMap<IVec2, [u16; 16]>>,
    /// A bit for each block that had a jam when it last faded. Blocks 64 apart share one.
    jammed: Arc<Vec<u64>>,
    /// What the queue at a link adds to its cost, until the next fading.
    queues: Arc<FxHashMap<LinkId, f32>>,
}

fn locate(cell: IVec2) -> (IVec2, usize) {
    let tile = (cell & (BLOCK - 1)) / TILE;
    (cell >> BLOCK.ilog2(), (tile.y * (BLOCK / TILE) + tile.x) as usize)
}

impl Congestion {
    pub fn is_empty(&self) -> bool {
        self.blocks.is_empty()
    }

    pub fn fade(&mut self, kept: f32) {
        if !self.queues.is_empty() {
            self.queues = Arc::default();
        }
        let jammed = Arc::make_mut(&mut self.jammed);
        jammed.clear();
        jammed.resize(64, 0);
        Arc::make_mut(&mut self.blocks).retain(|block, tiles| {
            *tiles = tiles.map(|tile| (f32::from(tile) * kept) as u16);
            if tiles.iter().any(|&tile| f32::from(tile) > FLOWING * FULL) {
                jammed[block.y as usize % 64] |= 1 << (block.x as usize % 64);
            }
            *tiles != [0; 16]
        });
    }

    /// Adds some `bodies` of a cell's size. Whole numbers add up alike in any order.
    pub fn add(&mut self, point: Vec2, bodies: f32) {
        let (block, tile) = locate(cell_of(point));
        let tile = &mut Arc::make_mut(&mut self.blocks).entry(block).or_default()[tile];
        *tile = tile.saturating_add((bodies * FULL / (TILE * TILE) as f32) as u16);
    }

    pub fn add_queue(&mut self, link: LinkId, cost: f32) {
        Arc::make_mut(&mut self.queues).insert(link, cost);
    }

    #[inline]
    pub fn queue_at(&self, link: LinkId) -> f32 {
        self.queues.get(&link).copied().unwrap_or(0.0)
    }

    /// Whether a route meets neither a jam nor a queue.
    pub fn spares(&self, route: &Route, floor: &Floor) -> bool {
        route.legs_from(0).all(|leg| self.delay_on(floor, &leg) == 0.0)
            && route.hops.iter().all(|hop| self.queue_at(hop.link) == 0.0)
    }

    /// The tiles near an area that anybody stands on, each with its bodies for each cell.
    #[inline]
    pub fn tiles(&self, area: Area) -> impl Iterator<Item = (Area, f32)> {
        let blocks = Area { min: locate(area.min).0, max: locate(area.max - 1).0 + 1 }.cells();
        blocks.filter_map(|block| Some((block, self.blocks.get(&block)?))).flat_map(|(block, tiles)| {
            (0..).zip(tiles).filter(|(_, tile)| **tile > 0).map(move |(index, &tile)| {
                let min = block * BLOCK + IVec2::new(index % (BLOCK / TILE), index / (BLOCK / TILE)) * TILE;
                (Area { min, max: min + TILE }, f32::from(tile) / FULL)
            })
        })
    }

    /// Whether a small area may have a jam in it.
    #[inline]
    pub fn may_delay(&self, floor: &Floor, area: Area) -> bool {
        let [first, last] = [area.min, area.max - 1].map(|cell| locate(cell >> floor.grain().ilog2()).0);
        let blocks = Area { min: first, max: last + 1 };
        let columns = ((1_u64 << blocks.size().x) - 1).rotate_left(blocks.min.x as u32);
        (blocks.min.y..blocks.max.y).any(|y| self.jammed.get(y as usize % 64).is_some_and(|row| row & columns != 0))
    }

    /// What a line through some points costs more, in cells of plain ground.
    #[inline]
    pub fn delay(&self, line: &[Vec2]) -> f32 {
        self.scaled_delay(line, 1.0)
    }

    #[inline]
    pub fn delay_on(&self, floor: &Floor, line: &[Vec2]) -> f32 {
        self.scaled_delay(line, floor.grain() as f32)
    }

    #[inline]
    fn scaled_delay(&self, line: &[Vec2], unit: f32) -> f32 {
        let along = |leg: &[Vec2]| {
            let leg = [leg[0] / unit, leg[1] / unit];
            let length = leg[0].distance(leg[1]);
            let count = (length / (TILE - 1) as f32) as u32 + 1;
            let at = |index: u32| {
                let (block, tile) = locate(cell_of(leg[0].lerp(leg[1], (index as f32 + 0.5) / count as f32)));
                self.blocks.get(&block).map_or(0.0, |tiles| (f32::from(tiles[tile]) / FULL - FLOWING).max(0.0))
            };
            (0..count).map(at).sum::<f32>() * length / count as f32
        };
        if self.is_empty() { 0.0 } else { line.windows(2).map(along).sum::<f32>() * TOLL * unit }
    }
}
