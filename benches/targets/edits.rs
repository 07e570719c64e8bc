//! A steady stream of map edits.

use std::collections::VecDeque;

use bevy::prelude::*;
use throng::grid::cell_of;
use throng::prelude::*;

use crate::Options;
use crate::common::map::Map;
use crate::common::{Times, timed};
use crate::table::Target::AtMost;
use crate::table::ratio;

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

/// Asking whether a building would cut two points apart, against building it and asking whether it has.
pub fn questions(options: &Options) {
    let map = options.large_map(200);
    let (mut grid, agent, building) =
        (NavGrid::new(map.grid.clone()), Agent::default(), Obstacle::new(Vec2::splat(4.0)));
    let (mut builder, ends) = (Builder::new(&map), map.trips[0]);
    grid.is_reachable(&agent, ends[0], ends[1]);
    let mut ask = |site: Vec2| {
        timed(|| grid.would_separate(&agent, &building, &Transform::from_translation(site.extend(0.0)), &ends)).1
    };
    let asking = Times(map.trips.iter().map(|trip| ask(trip[0])).collect());
    let mut build = || {
        builder.edit(&mut grid);
        grid.is_reachable(&agent, ends[0], ends[1])
    };
    let editing = Times(map.trips.iter().map(|_| timed(&mut build).1).collect());
    ratio(format!("`would_separate` against an edit, on {map}"), asking.mean(), editing.mean(), AtMost(2.0));
}
