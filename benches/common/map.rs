//! Maps, each with trips to make on it.

use std::path::Path;

use bevy::prelude::*;
use rand::RngExt;
use rand::seq::SliceRandom;
use throng::grid::{Grid, Profile, centre_of};
use throng::maps::generate::{Generator, Kind};
use throng::search::Planner;

use super::{RADIUS, Trip, dice};

pub struct Map {
    pub name: String,
    pub grid: Grid,
    pub trips: Vec<Trip>,
}

impl Map {
    /// A Moving AI map, with about `count` trips spread evenly over the `.scen` file beside it.
    pub fn load(path: &Path, count: usize) -> Self {
        let grid = throng::maps::load(path).unwrap_or_else(|error| panic!("{error}"));
        let benchmark = throng::maps::load_benchmark(path.with_added_extension("scen"));
        let queries = benchmark.unwrap_or_else(|error| panic!("{error}")).queries;
        let sample = queries.iter().step_by(queries.len().div_ceil(count));
        let trips = sample.map(|query| [query.start, query.goal].map(centre_of)).collect();
        Self { name: path.file_stem().unwrap().to_string_lossy().into_owned(), grid, trips }
    }

    /// A generated level of about `side` cells each way, with `count` random trips.
    pub fn generate(kind: Kind, side: u32, count: usize) -> Self {
        let size = if kind.is_maze() { side / 2 } else { side };
        let loops = if kind.is_maze() { 0.0 } else { 0.3 };
        let grid = Generator { loops, ..Generator::new(kind, size, size) }.build().unwrap();
        Self { name: format!("{kind:?}-{side}").to_lowercase(), grid, trips: Vec::new() }.with_random_trips(count)
    }

    /// The field scene: an open square with one agent to four cells, each with a random goal.
    pub fn field(count: usize) -> Self {
        let (side, mut dice) = ((4 * count as u32).isqrt() + 1, dice());
        let grid = Grid::new(side, side).unwrap();
        let mut cells: Vec<IVec2> = grid.area().cells().collect();
        cells.shuffle(&mut dice);
        let mut inside = || dice.random_range(1.0..side as f32 - 1.0);
        let trips = cells[..count].iter().map(|&cell| [centre_of(cell), Vec2::new(inside(), inside())]).collect();
        Self { name: format!("field-{count}"), grid, trips }
    }

    /// With other trips, between random cells of its largest part.
    pub fn with_random_trips(self, count: usize) -> Self {
        let (planner, mut dice) = (self.planner(), dice());
        let samples = self.grid.area().cells().step_by(997);
        let mut samples: Vec<_> = samples.filter_map(|cell| Some((planner.region(cell)?, cell))).collect();
        samples.sort_by_key(|&(region, _)| region);
        let largest = samples.chunk_by(|a, b| a.0 == b.0).max_by_key(|part| part.len()).expect("there is free ground");
        let mut anywhere = || planner.random_reachable(centre_of(largest[0].1), &mut dice).unwrap();
        Self { trips: (0..count).map(|_| [anywhere(), anywhere()]).collect(), ..self }
    }

    pub fn planner(&self) -> Planner {
        Planner::new(&self.grid, RADIUS, &Profile::default())
    }
}

impl std::fmt::Display for Map {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str(&self.name)
    }
}
