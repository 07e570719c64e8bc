//! Saving, resuming and rolling back.

use bevy::prelude::*;
use throng::maps::generate::Kind;
use throng::prelude::*;
use throng::scenario::{Group, Simulation, spawn_group};
use throng::snapshot::Checkpoint;

use crate::Options;
use crate::common::map::Map;
use crate::common::run::{Run, one_thread};
use crate::common::{Times, timed};
use crate::growth::compare;
use crate::table::{self, Target};

pub fn snapshots(_: &Options) {
    compare(10_000, "agents", [("Save the field scene", 10.0), ("Resume it", 10.0)], |count| {
        let mut simulation = Run::walking(&Map::field(count), one_thread()).simulation;
        let bytes = simulation.save().unwrap();
        [Times::of(3, || simulation.save()), Times::of(3, || Simulation::resume(&bytes).unwrap())].map(|it| it.median())
    });
}

/// 1,000 wanderers of three sizes, ten minutes into a game in which a building goes up every second.
pub fn rollback(options: &Options) {
    let real = |name| Some(Map::load(&options.maps.as_ref()?.join(name), 1).with_random_trips(900));
    let generated = [512, 2048].map(|side| Map::generate(Kind::Rooms, side, 900));
    for map in ["BigGameHunters.map", "random512-10-0.map"].into_iter().filter_map(real).chain(generated) {
        let mut run = Run::on(&map.grid, default());
        for (count, radius) in [(600, 0.4), (300, 0.9), (100, 1.4)] {
            spawn_group(run.world(), &Group { radius, ..Group::wanderers(count) }).unwrap();
        }
        let mut sites = map.trips.iter().map(|trip| trip[0]).cycle();
        for site in sites.by_ref().take(600) {
            run.grid().block(Area::spanning(site, site + 1.0));
            run.ticks(30);
        }
        let tick = run.ticks(300).median();
        let mut go_back = |changes: usize| {
            let round = |_| {
                let (checkpoint, taking) = timed(|| Checkpoint::take(run.world()));
                for site in sites.by_ref().take(8) {
                    (0..changes).for_each(|_| stir(&mut run, site));
                    run.tick();
                }
                taking + timed(|| (checkpoint.restore(run.world()), drop(checkpoint))).1
            };
            Times((0..100).map(round).collect()).median()
        };
        table::ratio(format!("{map}: checkpoint and rollback / tick"), go_back(0), tick, Target::AtMost(2.0));
        table::ratio("The same over 8 edits, spawns and despawns", go_back(1), tick, Target::AtMost(2.0));
        let (bytes, saving) = timed(|| run.simulation.save().unwrap());
        let resuming = timed(|| Simulation::resume(&bytes).unwrap()).1;
        let times = format!("{} to save, {} to resume; ", table::time(saving), table::time(resuming));
        table::note("A saved game", format!("{times}{} kB", bytes.len() / 1000));
    }
}

fn stir(run: &mut Run, site: Vec2) {
    run.grid().block(Area::spanning(site, site + 3.0));
    let world = run.world();
    let victim = world.query_filtered::<Entity, With<Agent>>().iter(world).next().unwrap();
    world.despawn(victim);
    run.send(&Agent::default(), &[[site, Vec2::splat(100.0)]]);
}
