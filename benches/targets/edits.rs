//! A steady stream of map edits.

use std::collections::VecDeque;

use throng::grid::{Area, Grid, cell_of};

use crate::common::map::Map;

/// How many buildings stand before the oldest is removed.
const STANDING: usize = 16;

/// Places 4×4 buildings where the map's trips start, and removes them again.
pub struct Builder {
    sites: VecDeque<Area>,
    standing: VecDeque<Area>,
}

impl Builder {
    pub fn new(map: &Map) -> Self {
        let sites = map.trips.iter().map(|trip| cell_of(trip[0])).map(|cell| Area::new(cell.x, cell.y, 4, 4));
        Self { sites: sites.collect(), standing: VecDeque::new() }
    }

    pub fn edit(&mut self, grid: &mut Grid) {
        if self.standing.len() < STANDING {
            self.sites.rotate_left(1);
            self.standing.push_back(self.sites[0]);
            grid.block(self.sites[0]);
        } else if let Some(oldest) = self.standing.pop_front() {
            grid.unblock(oldest);
        }
    }
}
