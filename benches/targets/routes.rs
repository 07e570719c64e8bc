//! What planning costs, and how soon a crowd sets out.

use std::time::Duration;

use bevy::prelude::*;
use throng::maps::generate::Kind;
use throng::prelude::*;
use throng::scenario::TICKS_PER_SECOND;
use throng::search::{Algorithm, Goals, Planner, Search, SearchSettings};

use crate::Options;
use crate::common::map::Map;
use crate::common::run::Run;
use crate::common::{RADIUS, Times, in_turns, timed};
use crate::edits::Builder;
use crate::table::Target::{AtLeast, AtMost};
use crate::table::{check, note, ratio, time};

/// The mean time to place or remove a 4×4 building.
pub fn edit_time(map: &Map, planner: &mut Planner) -> Duration {
    let (mut grid, mut builder) = (map.grid.clone(), Builder::new(map));
    grid.take_changes();
    let edit = || {
        builder.edit(&mut grid);
        let changes = grid.take_changes();
        planner.repair(&grid, &changes);
    };
    Times::of(400, edit).mean()
}

pub fn planner(options: &Options) {
    let map = options.large_map(400);
    let (preparation, mut planner) = (Times::of(5, || map.planner()).median(), map.planner());
    check(
        format!("Planner for {map}, a cell"),
        "",
        planner.memory() as f64 / map.grid.area().count() as f64,
        " B",
        AtMost(32.0),
    );
    ratio("Preparing it against a 4×4 edit", preparation, edit_time(&map, &mut planner), AtLeast(200.0));
}

/// The mean time to search for and smooth a route.
pub fn route_time(map: &Map, planner: &Planner) -> Duration {
    let all = || map.trips.iter().map(|&[from, to]| planner.route(from, to, RADIUS)).collect::<Vec<_>>();
    Times::of(3, all).median() / map.trips.len() as u32
}

/// The same walls, with roads and swamps in patches of 12×12 cells.
fn patchwork(map: Map) -> Map {
    let terrain = |cell: IVec2| match xxhash_rust::xxh3::xxh3_64(bytemuck::bytes_of(&(cell / 12))) % 8 {
        _ if !map.grid.is_free(cell) => Terrain::WALL,
        0 => Terrain::ROAD,
        1 | 2 => Terrain::SWAMP,
        _ => Terrain::GROUND,
    };
    let size = map.grid.size().as_uvec2();
    Map { name: format!("{map} in patches"), grid: Grid::from_fn(size.x, size.y, terrain).unwrap(), trips: map.trips }
}

pub fn weighted(options: &Options) {
    let mut exact = SearchSettings::default();
    exact.algorithm = Algorithm::Astar;
    for map in [Map::generate(Kind::Terrain, 1024, 100), patchwork(options.large_map(100))] {
        let (planner, mut search) = (map.planner(), Search::default());
        let excess = map.trips.iter().map(|&[from, to]| {
            search.aim(Goals::point(to, RADIUS), exact);
            let [ours, best] = [planner.route(from, to, RADIUS), search.finish(&planner, from)];
            f64::from(ours.cost(planner.floor()) / best.cost(planner.floor())) - 1.0
        });
        let percent = 100.0 * excess.sum::<f64>() / map.trips.len() as f64;
        check(format!("{map}: mean cost above optimal A* on cells"), "", percent, "%", AtMost(3.0));

        let level = Profile::default().with_cost(Terrain::ROAD, 1.0).with_cost(Terrain::SWAMP, 1.0);
        let planners = [planner, Planner::new(&map.grid, RADIUS, &level)];
        let [weighted, unweighted] = in_turns(7, |side| route_time(&map, &planners[side]));
        ratio(format!("{map}: a route against the same unweighted"), weighted, unweighted, AtMost(3.0));
    }
}

/// Orders 10,000 idle agents at once, with ticks paced to the clock. Returns the median walking tick.
fn mass_order(what: &str, map: &Map, most_ticks: f64) -> (Run, Duration) {
    let mut run = Run::on(&map.grid, default());
    let agents = run.place(&Agent::default(), &map.trips);
    run.ticks(10);
    run.paced = true;
    let ((), ordering) = timed(|| run.order(&agents, &map.trips));
    let (during, walking) = (run.set_out(), run.ticks(150).median());
    check(format!("10000 on {map} to {what}: all walk after"), "", during.0.len() as f64, " ticks", AtMost(most_ticks));
    note("Inserting the destinations", time(ordering));
    ratio("p99 tick until then against the walking median", during.percentile(99), walking, AtMost(3.0));
    (run, walking)
}

pub fn orders(options: &Options) {
    let (map, mut rally) = (options.large_map(10_000), options.large_map(10_000));
    rally.trips.iter_mut().for_each(|trip| trip[1] = map.trips[0][1]);
    mass_order("one point", &rally, 5.0);

    let ((mut run, walking), mut builder) = (mass_order("a goal each", &map, 60.0), Builder::new(&map));
    let tick = |number| {
        if number % (TICKS_PER_SECOND / 10) == 0 {
            builder.edit(&mut run.grid());
        }
        run.tick()
    };
    let edited = Times((0..300).map(tick).collect());
    ratio("p99 tick under 10 edits a second against that median", edited.percentile(99), walking, AtMost(3.0));
}
