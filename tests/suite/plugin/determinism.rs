use std::time::Duration;

use bevy::prelude::*;
use bevy::time::{TimePlugin, TimeUpdateStrategy};
use rand::RngExt;
use throng::grid::centre_of;
use throng::maps::generate::{Generator, Kind};
use throng::prelude::*;
use throng::search::Algorithm;
use throng::snapshot::{self, SnapshotError};
use throng::{Stats, Walker, state_hash};

use crate::game::{Game, dice, walled, with};

#[derive(Resource, Default)]
struct Hashes(Vec<u64>);

fn hashes_at(frames_per_second: f64, speed: f32) -> Vec<u64> {
    let mut app = App::new();
    app.add_plugins((TimePlugin, ThrongPlugin::default())).init_resource::<Hashes>();
    app.insert_resource(Time::<Fixed>::from_hz(30.0));
    app.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_secs_f64(frames_per_second.recip())));
    app.add_systems(FixedLast, |world: &mut World| {
        let hash = state_hash(world);
        world.resource_mut::<Hashes>().0.push(hash);
    });
    let world = app.world_mut();
    world.spawn(NavGrid::new(walled(40, 20, &[[20, 0, 1, 8], [20, 11, 1, 9]])).with_cell_size(0.7));
    let mut destination = Destination::point(vec2(24.0, 3.0));
    for cell in Area::new(8, 4, 6, 10).cells() {
        let agent = world
            .spawn((Agent::new(0.28, 2.0), Transform::from_translation(centre_of(cell).extend(0.0) * 0.7), destination))
            .id();
        destination = if cell.x % 3 == 0 { Destination::entity(agent) } else { Destination::point(vec2(24.0, 3.0)) };
    }
    for frame in 0.. {
        let mut time = app.world_mut().resource_mut::<Time<Virtual>>();
        time.set_relative_speed(if (20..30).contains(&frame) { 0.0 } else { speed });
        app.update();
        if let Some(hashes) = app.world().resource::<Hashes>().0.get(..300) {
            return hashes.to_vec();
        }
    }
    unreachable!()
}

#[test]
fn frame_rate_speed_and_pauses_change_nothing() {
    let expected = hashes_at(30.0, 1.0);
    assert_ne!(expected[298], expected[299]);
    for (frames, speed) in [(15.0, 1.0), (60.0, 1.0), (144.0, 1.0), (15.0, 8.0), (60.0, 8.0), (144.0, 8.0)] {
        assert_eq!(hashes_at(frames, speed), expected, "{frames} frames a second at {speed}×");
    }
}

#[test]
fn transforms_glide_between_ticks() {
    let mut app = App::new();
    app.add_plugins((TimePlugin, ThrongPlugin::default())).insert_resource(Time::<Fixed>::from_hz(10.0));
    app.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_millis(20)));
    app.world_mut().spawn(NavGrid::new(walled(40, 10, &[])));
    let agent = app
        .world_mut()
        .spawn((Agent::default(), Transform::from_xyz(2.0, 5.0, 0.0), Destination::point(vec2(38.0, 5.0))))
        .id();
    let frame = |_| {
        app.update();
        app.world().get::<Transform>(agent).unwrap().translation.x
    };
    let places: Vec<f32> = (0..100).map(frame).collect();
    assert!(places[50..].windows(2).all(|pair| (pair[1] - pair[0] - 0.06).abs() < 0.002), "{places:?}");
}

/// Orders, edits, spawns, despawns and holders, all decided by the tick's number alone.
pub fn stir(game: &mut Game) {
    let dice = &mut dice(game.resource::<Stats>().ticks);
    let size = game.grid().size();
    let mut point = || centre_of(ivec2(dice.random_range(0..size.x), dice.random_range(0..size.y)));
    let (here, there) = (point(), point());
    let mut agents: Vec<_> =
        game.query::<(&Walker, Entity)>().iter(game).map(|(walker, entity)| (walker.id(), entity)).collect();
    agents.sort_by_key(|&(id, _)| id);
    let [one, other] = [(); 2].map(|()| agents[dice.random_range(0..agents.len() as u32) as usize].1);
    match dice.random_range(0..12) {
        0 => game.grid().block(Area::spanning(here, here + 2.0)),
        1 => game.grid().clear(Area::spanning(here, here + 6.0)),
        2 => _ = (game.despawn(one), game.walker(here, there)),
        3 => _ = game.give(one, HoldPosition),
        4 => agents.iter().step_by(3).for_each(|&(_, agent)| _ = game.entity_mut(agent).remove::<HoldPosition>()),
        5 => _ = game.give(one, Destination::entity(other)),
        6 => agents
            .iter()
            .skip(dice.random_range(0..20_u32) as usize)
            .step_by(20)
            .for_each(|&(_, agent)| _ = game.send(agent, there)),
        7 => game.teleport(one, here),
        8 | 9 => {
            // The same trip again and again, for the cache.
            let start = game.grid().nearest_free(&Agent::default(), vec2(10.5, 10.5)).unwrap();
            game.teleport(one, start);
            game.send(one, (30.5, 25.5));
        }
        _ => _ = game.give(one, Destination::point(here).then(there)),
    }
    game.tick();
}

pub fn busy_game(agents: usize) -> Game {
    let mut game = Game::new(Generator::new(Kind::Rooms, 96, 96).build().unwrap());
    let grid = game.grid();
    let free: Vec<_> = grid.area().cells().filter(|&cell| grid.is_free(cell)).map(centre_of).collect();
    for index in 0..agents {
        game.walker(free[index * 7 % free.len()], free[index * 1009 % free.len()]);
    }
    game.grid()
        .add_link(with(Link::two_way(free[50].as_ivec2(), free[free.len() - 50].as_ivec2()), |it| it.seconds = 0.5))
        .unwrap();
    game.spawn((Obstacle::new(Vec2::splat(3.0)), Transform::from_translation(free[900].extend(0.0))));
    game
}

#[test]
fn a_snapshot_goes_on_exactly_as_the_run_that_never_stopped() {
    for (algorithm, budget) in [(Algorithm::Auto, 300), (Algorithm::Astar, 9000)] {
        let game = || {
            let mut game = busy_game(300);
            (game.settings().search.algorithm, game.settings().scheduler.expansions_per_tick) = (algorithm, budget);
            game
        };
        let (mut unbroken, mut broken, mut had_pending) = (game(), game(), false);
        for tick in 1..=400 {
            stir(&mut unbroken);
            stir(&mut broken);
            if tick % 23 == 0 {
                had_pending |= broken.pending() > 0;
                let bytes = snapshot::save(&mut broken.world, &broken.map.to_bits()).unwrap();
                broken = Game::new(walled(5, 5, &[]));
                let (map, entities) = snapshot::restore::<u64>(&mut broken, &bytes).unwrap();
                broken.map = entities[&Entity::from_bits(map)];
            }
            assert_eq!(state_hash(&mut broken), state_hash(&mut unbroken), "{algorithm:?}, tick {tick}");
        }
        assert_eq!(unbroken.totals(), broken.totals());
        assert!(had_pending && unbroken.totals().cache_hits > 0, "{:?}", unbroken.totals());
    }
}

#[test]
fn a_damaged_snapshot_is_refused_and_changes_nothing() {
    let mut game = busy_game(20);
    game.run(1.0);
    let (bytes, hash) = (snapshot::save(&mut game, &()).unwrap(), state_hash(&mut game));
    let mut flipped = bytes.clone();
    flipped[bytes.len() / 2] ^= 1;
    assert!(matches!(snapshot::restore::<()>(&mut game, &flipped), Err(SnapshotError::Damaged)));
    assert!(matches!(snapshot::restore::<()>(&mut game, &bytes[..bytes.len() - 9]), Err(SnapshotError::Damaged)));
    assert!(matches!(snapshot::restore::<()>(&mut game, b"type octile"), Err(SnapshotError::NotASnapshot)));
    assert_eq!(state_hash(&mut game), hash);
}

#[test]
fn threads_simd_and_the_order_of_a_query_change_nothing() {
    #[derive(Component)]
    struct Shuffled;

    let hash = |threads: usize, simd: bool, shuffle: bool| {
        let mut game = busy_game(5000);
        (game.settings().threads, game.settings().simd) = (threads, simd);
        for tick in 0..40 {
            let agents: Vec<_> =
                game.query_filtered::<Entity, With<Agent>>().iter(&game).skip(tick).step_by(50).collect();
            agents.into_iter().filter(|_| shuffle).for_each(|agent| _ = game.give(agent, Shuffled));
            stir(&mut game);
        }
        state_hash(&mut game)
    };
    assert_eq!([hash(0, true, false), hash(1, false, false), hash(1, true, true)], [hash(1, true, false); 3]);
}
