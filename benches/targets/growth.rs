//! Unusual work, each at a usual size and at ten times that. All of it runs on one thread.

use std::time::Duration;

use bevy::prelude::*;
use rand::RngExt;
use throng::maps::generate::Kind;
use throng::prelude::*;
use throng::scenario::{Scenario, add_wanderers};

use crate::Options;
use crate::common::map::Map;
use crate::common::run::{Run, one_thread};
use crate::common::{RADIUS, SPEED, Times, dice, timed};
use crate::edits::Builder;
use crate::routes::{edit_time, route_time};
use crate::table::growth;

/// Measures at `usual` and ten times that. Each row says how much more work it then stands for.
pub fn compare<const N: usize>(
    usual: usize,
    unit: &str,
    rows: [(&str, f64); N],
    measure: impl Fn(usize) -> [Duration; N],
) {
    let (small, large) = (measure(usual), measure(10 * usual));
    for (index, (what, job)) in rows.into_iter().enumerate() {
        growth(format!("{what}, {usual} → {} {unit}", 10 * usual), [small[index], large[index]], job);
    }
}

pub fn spawn(_: &Options) {
    compare(100_000, "agents", [("Spawn, order and one tick", 10.0), ("Despawn and one tick", 10.0)], |count| {
        let field = Map::field(count);
        let mut run = Run::on(&field.grid, one_thread());
        run.grid().nearest_free(&Agent::default(), Vec2::ZERO);
        let (agents, spawning) = timed(|| run.send(&Agent::default(), &field.trips));
        let spawned = spawning + run.tick();
        let ((), despawning) = timed(|| agents.into_iter().for_each(|agent| _ = run.world().despawn(agent)));
        [spawned, despawning + run.tick()]
    });
    compare(5000, "agents", [("Start the default scenario and tick once", 10.0)], |count| {
        let scenario = Scenario { settings: one_thread(), ..Scenario::find("valley".as_ref()).unwrap() };
        [timed(|| Run::of(&scenario.with_wanderers(count)).tick()).1]
    });
}

pub fn giants(_: &Options) {
    compare(10_000, "agents", [("Field tick with one in 2000 of radius 8", 10.0)], |count| {
        let field = Map::field(count);
        let mut run = Run::walking(&field, one_thread());
        run.send(&Agent::new(8.0, SPEED), &field.trips[..count / 2000]);
        run.ticks(30);
        [run.ticks(90).mean()]
    });
}

pub fn one_point(_: &Options) {
    let all_at_the_middle = |count, end: usize| {
        let mut field = Map::field(count);
        let middle = field.grid.size().as_vec2() / 2.0;
        field.trips.iter_mut().for_each(|trip| trip[end] = middle);
        Run::walking(&field, one_thread())
    };
    compare(2000, "agents", [("Tick when all start on one point", 10.0)], |count| {
        [all_at_the_middle(count, 0).ticks(60).mean()]
    });
    compare(2000, "agents", [("Tick as all gather at one point", 10.0)], |count| {
        [all_at_the_middle(count, 1).ticks(450).mean()]
    });
}

/// Up to 8192² cells, with a building to every thousand, and 100 agents that each go 200 cells.
pub fn huge_map(_: &Options) {
    let rows = [("Prepare", 10.0), ("Tick of 100 agents", 1.0), ("4×4 edit", 1.0)];
    compare(6_710_887, "cells", rows, |cells| {
        let (side, mut dice) = (cells.isqrt() as i32, dice());
        let mut anywhere = || IVec2::new(dice.random_range(0..side), dice.random_range(0..side));
        let mut grid = Grid::new(side as u32, side as u32).unwrap();
        (0..cells / 1000).for_each(|_| grid.block(Area::cell(anywhere()).grown(4)));
        let mut map = Map { name: String::new(), grid, trips: Vec::new() };
        let (mut planner, preparation) = timed(|| map.planner());
        let free = |cell: IVec2| planner.nearest_free(cell.as_vec2(), RADIUS).unwrap();
        let trip = |start: IVec2| [start, start + (side / 2 - start).signum() * 140].map(free);
        map.trips = (0..100).map(|_| trip(anywhere())).collect();
        [preparation, Run::walking(&map, one_thread()).ticks(300).mean(), edit_time(&map, &mut planner)]
    });
}

pub fn zones(_: &Options) {
    let map = Map::generate(Kind::Rooms, 128, 20);
    compare(100, "zones of 20 agents", [("Set out", 10.0), ("Tick", 10.0)], |count| {
        let mut run = Run::on(&map.grid, one_thread());
        for _ in 0..count {
            let zone = OnGrid(run.world().spawn(NavGrid::new(map.grid.clone())).id());
            let agents = run.send(&Agent::default(), &map.trips);
            run.world().insert_batch(agents.into_iter().map(|agent| (agent, zone)));
        }
        [run.set_out().0.iter().sum(), run.ticks(90).mean()]
    });
}

pub fn chasers(options: &Options) {
    compare(1000, "chasers", [("Tick with 100 after each walker", 10.0)], |count| {
        let map = options.large_map(count + count / 100);
        let mut run = Run::on(&map.grid, one_thread());
        let chasers = run.place(&Agent::default(), &map.trips[..count]);
        let quarry = run.send(&Agent::default(), &map.trips[count..]);
        run.world().insert_batch(chasers.into_iter().zip(quarry.into_iter().cycle().map(Destination::entity)));
        run.set_out();
        [run.ticks(300).mean()]
    });
}

pub fn edits(options: &Options) {
    let edited_tick = |agents: usize, edits: usize| {
        let map = options.large_map(agents);
        let (mut run, mut builder) = (Run::walking(&map, one_thread()), Builder::new(&map));
        let tick = || {
            (0..edits).for_each(|_| builder.edit(&mut run.grid()));
            run.tick()
        };
        [Times::of(90, tick).mean()]
    };
    compare(1, "edits a tick", [("Tick of 10000 walkers", 10.0)], |edits| edited_tick(10_000, edits));
    compare(2000, "walkers", [("Tick with an edit", 10.0)], |agents| edited_tick(agents, 1));
}

/// Mazes with passages one cell wide and no loops. A route takes in a fixed share of the map, and
/// an edit cuts off a fixed share.
pub fn mazes(_: &Options) {
    compare(104_858, "cells", [("Prepare", 10.0), ("Route", 10.0), ("4×4 edit that cuts it in two", 10.0)], |cells| {
        let map = Map::generate(Kind::Backtracker, cells.isqrt() as u32, 50);
        let (mut planner, preparation) = timed(|| map.planner());
        [preparation, route_time(&map, &planner), edit_time(&map, &mut planner)]
    });
    compare(200, "wanderers", [("Tick at one to 100 cells", 10.0)], |count| {
        let mut run = Run::on(&Map::generate(Kind::Backtracker, 10 * count.isqrt() as u32, 0).grid, one_thread());
        add_wanderers(run.world(), count).unwrap();
        run.set_out();
        [run.ticks(300).mean()]
    });
}
