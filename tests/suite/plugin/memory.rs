//! Allocations are counted for the test's own thread, so everything is kept on that.

use allocation_counter::measure;
use bevy::prelude::*;
use throng::PathScheduler;
use throng::grid::centre_of;
use throng::prelude::*;

use super::determinism::{busy_game, stir};
use crate::game::{Game, walled};

fn on_one_thread(mut game: Game) -> Game {
    (game.settings().threads, game.settings().scheduler.background) = (1, false);
    game
}

#[test]
fn steady_walking_allocates_nothing_for_each_agent() {
    let allocations = |rows: i32| {
        let mut game = on_one_thread(Game::new(walled(300, 200, &[[150, 0, 1, 100]])));
        Area::new(1, 1, 20, rows)
            .cells()
            .for_each(|cell| _ = game.walker(centre_of(cell * 2), centre_of(cell * 2) + Vec2::X * 250.0));
        game.run(3.0);
        measure(|| game.run(2.0)).count_total
    };
    let (few, many) = (allocations(5), allocations(95));
    assert!(many < few + 60, "{few} for 100 agents, {many} for 1900");
}

#[test]
fn the_cache_keeps_to_its_memory() {
    let held_after_many_requests = |cache_bytes: usize| {
        let mut game = on_one_thread(Game::new(walled(200, 200, &[[100, 0, 1, 190]])));
        game.settings().scheduler.cache_bytes = cache_bytes;
        let agents: Vec<_> = (0..180).map(|row| game.idler((90.5, row as f32 + 0.5))).collect();
        let mut goals =
            Area::new(101, 0, 99, 200).cells().map(centre_of).collect::<Vec<_>>().into_iter().cycle().step_by(7);
        let held = measure(|| {
            while game.totals().requests < 100_000 {
                agents.iter().for_each(|&agent| _ = game.send(agent, goals.next().unwrap()));
                game.run(2.0 / 30.0);
                game.forget_outcomes();
            }
        });
        assert!(game.resource::<PathScheduler>().cache_bytes() <= cache_bytes);
        held.bytes_current
    };
    let cache = held_after_many_requests(1 << 20) - held_after_many_requests(0);
    assert!((200_000..1_200_000).contains(&cache), "{cache} bytes");
}

#[test]
fn memory_stays_flat_through_a_long_soak() {
    let mut game = on_one_thread(busy_game(40));
    game.settings().scheduler.cache_bytes = 50_000;
    let mut soak = |ticks: u32| {
        let held = measure(|| {
            (0..ticks).for_each(|_| stir(&mut game));
            game.forget_outcomes();
        });
        held.bytes_current
    };
    let (at_first, later) = (soak(10_000), soak(90_000));
    assert!(later < 200_000, "{at_first} bytes at first, and then {later} more");
}
