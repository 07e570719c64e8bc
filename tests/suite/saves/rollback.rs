use bevy::ecs::entity::{EntityHashMap, MapEntities};
use rand::RngExt;
use throng::grid::centre_of;
use throng::prelude::*;
use throng::snapshot::Checkpoint;
use throng::state_hash;

use super::*;
use crate::game::dice;
use crate::plugin::determinism::{busy_game, stir};

/// Changes that the next tick has yet to see, and a query whose answer the game acts on.
fn meddle(game: &mut Game, step: u64) {
    let dice = &mut dice(step);
    let mut point = || centre_of(ivec2(dice.random_range(0..96), dice.random_range(0..96)));
    let (here, there, size) = (point(), point(), [0.4, 0.9, 1.4][step as usize / 7 % 3]);
    let oldest = game.query::<(Entity, &Walker)>().iter(game).min_by_key(|(_, walker)| walker.id()).unwrap().0;
    match step % 7 {
        0 => game.grid().paint(Area::spanning(here, here + 4.0), [Terrain::ROAD, Terrain::SWAMP][step as usize % 2]),
        1 => game.get_mut::<Agent>(oldest).unwrap().speed = 1.0 + size,
        2 => _ = game.spawn((Obstacle::new(Vec2::splat(2.0)), Transform::from_translation(here.extend(0.0)))),
        3 if step > 60 => {
            let agent = game.place(Agent::new(size, 3.0), here);
            game.send(agent, there);
        }
        4 => {
            let route = game.grid().route(&Agent::new(size, 3.0), here, there);
            game.send(oldest, route.waypoints.get(route.waypoints.len() / 2).copied().unwrap_or(there));
        }
        5 => game.settings().scheduler.expansions_per_tick = 200 + step as u32,
        _ => game.grid().paint(Area::spanning(here, here + 20.0), Terrain::GROUND),
    }
}

fn step(game: &mut Game, number: u64) -> u64 {
    stir(game);
    meddle(game, number);
    state_hash(game)
}

fn unbroken(steps: u64) -> Vec<u64> {
    let mut game = busy_game(200);
    (0..steps).map(|number| step(&mut game, number)).collect()
}

#[test]
fn rolling_back_at_every_tick_changes_nothing() {
    let (mut game, mut checkpoints) = (busy_game(200), Vec::new());
    let hashes = unbroken(250);
    for now in 0..hashes.len() {
        let from = now.saturating_sub(now % 5);
        if let Some(checkpoint) = checkpoints.get(from) {
            Checkpoint::restore(checkpoint, &mut game);
        }
        checkpoints.truncate(from);
        for (number, &hash) in hashes.iter().enumerate().take(now + 1).skip(from) {
            checkpoints.push(Checkpoint::take(&mut game));
            assert_eq!(step(&mut game, number as u64), hash, "step {number}, on the way to {now}");
        }
        // A future that does not come about.
        (0..2).for_each(|wrong| _ = step(&mut game, 1000 + now as u64 + wrong));
        checkpoints[now].restore(&mut game);
        step(&mut game, now as u64);
    }
}

#[test]
fn a_snapshot_holds_changes_that_no_tick_has_seen() {
    let mut game = busy_game(200);
    for (number, hash) in (0..).zip(unbroken(250)) {
        assert_eq!(step(&mut game, number), hash, "step {number}");
        if number % 11 == 0 {
            let (bytes, map) = (snapshot::save(&mut game, &()).unwrap(), game.map);
            game = another_game();
            game.map = snapshot::restore::<()>(&mut game, &bytes).unwrap().1[&map];
        }
    }
}

#[test]
fn a_query_never_changes_the_simulation() {
    let mut game = busy_game(200);
    for (number, hash) in (0..).zip(unbroken(250)) {
        assert_eq!(step(&mut game, number), hash, "step {number}");
        game.grid().route(
            &Agent::new([1.4, 0.4, 2.0, 0.9][number as usize % 4], 3.0),
            Vec2::splat(10.5),
            Vec2::splat(80.5),
        );
    }
}

#[test]
fn a_rollback_spares_what_has_only_become_an_obstacle() {
    let mut game = Game::new(walled(20, 20, &[]));
    let site = game.spawn(Transform::from_xyz(5.5, 5.5, 0.0)).id();
    let checkpoint = Checkpoint::take(&mut game);
    game.give(site, Obstacle::new(Vec2::ONE));
    game.tick();
    checkpoint.restore(&mut game);
    game.tick();
    assert!(!game.entity(site).contains::<Obstacle>() && game.grid().is_free(ivec2(5, 5)));
}

#[test]
fn a_checkpoint_takes_the_entity_that_it_is_told_of() {
    let mut game = Game::new(walled(20, 20, &[]));
    let walker = game.walker((2.5, 2.5), (15.5, 2.5));
    game.run(1.0);
    let mut checkpoint = Checkpoint::take(&mut game);
    game.despawn(walker);
    let respawned = game.spawn_empty().id();
    let mut map = EntityHashMap::from([(walker, respawned)]);
    checkpoint.map_entities(&mut map);
    assert_eq!(checkpoint.restore(&mut game), map);
    game.until_arrived(10.0, &[respawned]);
}

#[test]
fn a_checkpoint_takes_memory_for_what_has_changed_and_not_for_the_map() {
    let mut game = Game::new(walled(1024, 1024, &[[500, 0, 2, 900]]));
    game.settings().scheduler.background = false;
    game.walker((2.5, 2.5), (900.5, 2.5));
    game.run(1.0);
    let used = allocation_counter::measure(|| {
        let checkpoint = Checkpoint::take(&mut game);
        game.grid().block(Area::new(100, 100, 4, 4));
        game.tick();
        checkpoint.restore(&mut game);
    });
    assert!(used.bytes_total < 500_000 && game.grid().is_free(ivec2(101, 101)), "{used:?}");
}
