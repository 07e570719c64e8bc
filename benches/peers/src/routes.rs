//! Throng's search and smoothing beside bevy_northstar and pathfinding. All three have eight
//! neighbours and cut no corner.

use std::time::Duration;

use bevy::math::{IVec2, UVec3};
use bevy_northstar::prelude::{GridSettingsBuilder, Nav, OrdinalGrid, PathfindArgs, filter};
use throng::grid::{Floor, Grid, cell_of};

use crate::common::map::Map;
use crate::common::{RADIUS, Trip, timed};

/// How many of each benchmark's queries are run.
const SAMPLE: usize = 200;
/// The pass with the median ratio is reported.
const PASSES: usize = 5;
/// The whole-number costs of a step, for pathfinding's A*.
const STRAIGHT: i32 = 1000;
const DIAGONAL: i32 = 1414;

fn voxel(cell: IVec2) -> UVec3 {
    cell.as_uvec2().extend(0)
}

/// The grid, and the time that its `build` took.
fn northstar(grid: &Grid) -> (OrdinalGrid, Duration) {
    // It wants whole chunks, so the map is padded with walls.
    let [width, height] = grid.size().as_uvec2().to_array().map(|side| side.next_multiple_of(32));
    let settings = GridSettingsBuilder::new_2d(width, height).chunk_size(32).default_impassable();
    let mut theirs = OrdinalGrid::new(&settings.add_neighbor_filter(filter::NoCornerCuttingFlat).build());
    for cell in grid.area().cells().filter(|&cell| grid.is_free(cell)) {
        theirs.set_nav(voxel(cell), Nav::Passable(1));
    }
    let ((), building) = timed(|| theirs.build());
    (theirs, building)
}

fn northstar_length(grid: &OrdinalGrid, trip: Trip) -> Option<f64> {
    let [start, goal] = trip.map(cell_of).map(voxel);
    let path = grid.pathfind(&mut PathfindArgs::new(start, goal).refined())?;
    let legs = [start].into_iter().chain(path.path().iter().copied()).zip(path.path());
    Some(legs.map(|(from, to)| from.as_dvec3().distance(to.as_dvec3())).sum())
}

fn astar_length(floor: &Floor, trip: Trip) -> Option<f64> {
    let [start, goal] = trip.map(cell_of);
    let octile = |offset: IVec2| STRAIGHT * offset.max_element() + (DIAGONAL - STRAIGHT) * offset.min_element();
    let successors = |&from: &IVec2| {
        let steps = [(1, 0), (0, 1), (-1, 0), (0, -1), (1, 1), (-1, 1), (-1, -1), (1, -1)].map(IVec2::from);
        let open = move |to: IVec2| [to, to.with_x(from.x), to.with_y(from.y)].iter().all(|&cell| floor.fits(cell));
        steps.into_iter().filter(move |&step| open(from + step)).map(move |step| (from + step, octile(step.abs())))
    };
    let found = pathfinding::prelude::astar(&start, successors, |&at| octile((goal - at).abs()), |&at| at == goal);
    found.map(|(_, cost)| f64::from(cost) / f64::from(STRAIGHT))
}

/// The mean microseconds a query, and each route's length.
fn plan_all(map: &Map, plan: impl Fn(Trip) -> Option<f64>) -> (f64, Vec<Option<f64>>) {
    let (lengths, time) = timed(|| map.trips.iter().map(|&trip| plan(trip)).collect());
    (time.as_secs_f64() * 1e6 / map.trips.len() as f64, lengths)
}

/// Lengths against the optimal ones, over the routes that were found.
fn excess(lengths: &[Option<f64>], optimal: &[Option<f64>]) -> String {
    let pairs = || lengths.iter().zip(optimal).filter_map(|(length, best)| length.zip(*best));
    let ratio = pairs().map(|pair| pair.0).sum::<f64>() / pairs().map(|pair| pair.1).sum::<f64>();
    let lost = optimal.iter().flatten().count() - pairs().count();
    format!("{:+.1}%{}", 100.0 * (ratio - 1.0), if lost > 0 { format!(" ({lost} not found)") } else { String::new() })
}

pub fn compare(paths: &[String]) {
    println!(
        "| Map | Throng, µs | northstar, µs | Ratio | pathfinding, µs | Length: Throng, northstar | Preparing, ms |"
    );
    println!("|---|---|---|---|---|---|---|");
    for path in paths {
        let map = Map::load(path.as_ref(), SAMPLE);
        let ((planner, preparing), (grid, building)) = (timed(|| map.planner()), northstar(&map.grid));
        // In turns, so that the machine's drift falls on both, and neither finds its data in the cache.
        let mut passes: [_; PASSES] = std::array::from_fn(|_| {
            let ours = plan_all(&map, |[from, to]| Some(planner.route(from, to, RADIUS).length()));
            (ours, plan_all(&map, |trip| northstar_length(&grid, trip)))
        });
        passes.sort_by(|a, b| (a.1.0 / a.0.0).total_cmp(&(b.1.0 / b.0.0)));
        let ((ours, our_lengths), (theirs, their_lengths)) = passes[PASSES / 2].clone();
        let (astar, optimal) = plan_all(&map, |trip| astar_length(planner.floor(), trip));
        let lengths = [our_lengths, their_lengths].map(|lengths| excess(&lengths, &optimal)).join(", ");
        let ready = [preparing, building].map(|time| format!("{:.1}", time.as_secs_f64() * 1e3)).join(", ");
        println!("| {map} | {ours:.1} | {theirs:.0} | {:.1}× | {astar:.0} | {lengths} | {ready} |", theirs / ours);
    }
}
