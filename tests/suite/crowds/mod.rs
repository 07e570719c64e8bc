//! Whole crowds, scored from their positions alone.

mod gridlocks;
mod referee;
mod scene;
mod traffic;
mod vehicles;

use bevy::prelude::*;
use rand::seq::SliceRandom;
use throng::grid::centre_of;
use throng::maps::generate::{Generator, Kind};
use throng::prelude::*;

use crate::game::{Game, dice};
use referee::judge;
use scene::Scene;

/// Each scene passes as it is, and in variants: mirrored, turned, jittered, thinned, and with other
/// radii and speeds.
macro_rules! scenes {
    ($($name:ident),*) => {$(
        #[test]
        fn $name() {
            let scene = Scene::load(&stringify!($name).replace('_', "-"));
            assert_eq!(judge(&scene), [""; 0]);
            for seed in 0..VARIANTS {
                assert_eq!(judge(&scene.varied(seed)), [""; 0], "variant {seed}");
            }
        }
    )*};
}
const VARIANTS: u64 = 6;
scenes!(
    bystanders,
    circle,
    counterflow,
    crossroads,
    doorway,
    gate,
    giants,
    rally,
    rooms,
    single_file,
    stacked,
    two_way_door
);

/// Sends every agent to one random cell after another for ten minutes, and then lets all finish.
fn soak(generator: Generator, count: usize) {
    let (grid, dice) = (generator.build().unwrap(), &mut dice(generator.seed));
    let mut cells: Vec<Vec2> = grid.area().cells().filter(|&cell| grid.is_free(cell)).map(centre_of).collect();
    cells.shuffle(dice);
    let (mut game, mut cells) = (Game::new(grid), cells.into_iter().cycle());
    let agents: Vec<_> = (0..count).map(|_| game.walker(cells.next().unwrap(), cells.next().unwrap())).collect();
    let mut trips = 0;
    game.watch(600.0, |game| {
        for &agent in &agents {
            if game.state(agent) == AgentState::Arrived {
                game.send(agent, cells.next().unwrap());
                trips += 1;
            }
        }
    });
    game.until_arrived(400.0, &agents);
    assert!(trips > 3 * count, "{trips} trips");
}

#[test]
fn nobody_gets_stuck_in_mazes() {
    for (seed, kind) in (0..).zip([Kind::Backtracker, Kind::Prim, Kind::Division]) {
        for (corridor, loops, count) in [(1, 0.0, 8), (1, 0.2, 25), (2, 0.05, 70), (3, 0.0, 100)] {
            soak(Generator { seed, corridor: Some(corridor), loops, ..Generator::new(kind, 10, 10) }, count);
        }
    }
    // Passages here are longer than a claim.
    soak(Generator { corridor: Some(1), ..Generator::new(Kind::Backtracker, 22, 22) }, 16);
}

#[test]
fn nobody_gets_stuck_in_rooms() {
    for (seed, (corridor, count)) in (0..).zip([(1, 60), (2, 200), (4, 300)]) {
        soak(Generator { seed, corridor: Some(corridor), ..Generator::new(Kind::Rooms, 64, 64) }, count);
    }
}

#[test]
fn a_room_that_four_streams_fill_empties_again() {
    let walls = [[20, 0, 1, 49], [28, 0, 1, 49], [0, 20, 49, 1], [0, 28, 49, 1]];
    let mut grid = crate::game::walled(49, 49, &walls);
    [(20, 23), (28, 25), (25, 20), (23, 28)].into_iter().for_each(|door| grid.clear(Area::cell(door.into())));
    let mut game = Game::new(grid);
    let arms = [Area::new(11, 21, 7, 7), Area::new(21, 11, 7, 7)];
    let starts = arms.into_iter().flat_map(Area::cells).map(centre_of).flat_map(|start| [start, 49.0 - start]);
    let beyond = |start: Vec2| {
        24.5 + (24.5 - start) * if (start.x - 24.5).abs() > 4.0 { vec2(1.7, 1.0) } else { vec2(1.0, 1.7) }
    };
    let agents: Vec<_> = starts.map(|start| game.walker(start, beyond(start))).collect();
    game.until_arrived(300.0, &agents);
}
