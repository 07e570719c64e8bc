//! Where crowds stand, as a cost that searches add to the ground's.

use std::sync::Arc;

use glam::{IVec2, Vec2};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::grid::{Area, cell_of};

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
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Congestion(Arc<FxHashMap<IVec2, [u16; 16]>>);

fn locate(cell: IVec2) -> (IVec2, usize) {
    let tile = (cell & (BLOCK - 1)) / TILE;
    (cell >> BLOCK.ilog2(), (tile.y * (BLOCK / TILE) + tile.x) as usize)
}

impl Congestion {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn fade(&mut self, kept: f32) {
        Arc::make_mut(&mut self.0).retain(|_, tiles| {
            *tiles = tiles.map(|tile| (f32::from(tile) * kept) as u16);
            *tiles != [0; 16]
        });
    }

    /// Adds some `bodies` of a cell's size. Whole numbers add up alike in any order.
    pub fn add(&mut self, point: Vec2, bodies: f32) {
        let (block, tile) = locate(cell_of(point));
        let tile = &mut Arc::make_mut(&mut self.0).entry(block).or_default()[tile];
        *tile = tile.saturating_add((bodies * FULL / (TILE * TILE) as f32) as u16);
    }

    /// The tiles near an area that anybody stands on, each with its bodies for each cell.
    #[inline]
    pub fn tiles(&self, area: Area) -> impl Iterator<Item = (Area, f32)> {
        let blocks = Area { min: locate(area.min).0, max: locate(area.max - 1).0 + 1 }.cells();
        blocks.filter_map(|block| Some((block, self.0.get(&block)?))).flat_map(|(block, tiles)| {
            (0..).zip(tiles).filter(|(_, tile)| **tile > 0).map(move |(index, &tile)| {
                let min = block * BLOCK + IVec2::new(index % (BLOCK / TILE), index / (BLOCK / TILE)) * TILE;
                (Area { min, max: min + TILE }, f32::from(tile) / FULL)
            })
        })
    }

    /// False if no line in an area has a delay.
    #[inline]
    pub fn may_delay(&self, area: Area) -> bool {
        let blocks = Area { min: locate(area.min).0, max: locate(area.max - 1).0 + 1 };
        let is_thick =
            |tiles: &[u16; 16]| f32::from(tiles.iter().fold(0, |most, &tile| tile.max(most))) > FLOWING * FULL;
        !self.is_empty() && blocks.cells().any(|block| self.0.get(&block).is_some_and(is_thick))
    }

    /// What a line through some points costs more, in cells of plain ground.
    #[inline]
    pub fn delay(&self, line: &[Vec2]) -> f32 {
        let along = |leg: &[Vec2]| {
            let length = leg[0].distance(leg[1]);
            let count = (length / (TILE - 1) as f32) as u32 + 1;
            let at = |index: u32| {
                let (block, tile) = locate(cell_of(leg[0].lerp(leg[1], (index as f32 + 0.5) / count as f32)));
                self.0.get(&block).map_or(0.0, |tiles| (f32::from(tiles[tile]) / FULL - FLOWING).max(0.0))
            };
            (0..count).map(at).sum::<f32>() * length / count as f32
        };
        if self.is_empty() { 0.0 } else { line.windows(2).map(along).sum::<f32>() * TOLL }
    }
}
