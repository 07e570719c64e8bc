//! Crowds in ground so cramped that there is hardly anywhere to wait.

use bevy::ecs::entity_disabling::Disabled;
use bevy::prelude::*;
use rand::RngExt;
use rand::seq::SliceRandom;
use throng::grid::centre_of;
use throng::maps::generate::{Generator, Kind};
use throng::prelude::*;
use throng::search::Planner;
use throng::{Reason, Walker, snapshot, state_hash};

use crate::game::{Game, dice, walled};

/// Ground with scattered walls, and the middles of the cells of its largest part from left to right.
fn rubble(seed: u64, share: f32) -> (Grid, Vec<Vec2>) {
    let dice = &mut dice(seed);
    let terrain = |_| if dice.random::<f32>() < share { Terrain::WALL } else { Terrain::GROUND };
    let grid = Grid::from_fn(64, 24, terrain).unwrap();
    let planner = Planner::new(&grid, 0.4, &Profile::default());
    let mut cells: Vec<_> = grid.area().cells().filter_map(|cell| Some((planner.region(cell)?, cell))).collect();
    cells.sort_by_key(|&(region, cell)| (region, cell.x));
    let largest = cells.chunk_by(|a, b| a.0 == b.0).max_by_key(|part| part.len()).unwrap();
    (grid, largest.iter().map(|&(_, cell)| centre_of(cell)).collect())
}

/// Two columns of forty, each sent to where the other starts.
fn columns(seed: u64) -> (Game, Vec<Entity>) {
    let (grid, cells) = rubble(seed, 0.33);
    let (mut game, last) = (Game::new(grid), cells.len() - 1);
    let trips = (0..40).flat_map(|index| [(index, last - 20), (last - index, 20)]);
    let agents = trips.map(|(from, to)| game.walker(cells[from], cells[to])).collect();
    (game, agents)
}

/// The deepest overlap of any two bodies, as a share of their radii together.
fn overlap(game: &mut Game) -> f32 {
    let mut query = game.query::<(&Transform, &Agent)>();
    let bodies: Vec<_> = query.iter(game).map(|(place, agent)| (place.translation.xy(), agent.radius)).collect();
    let pairs = (0..bodies.len()).flat_map(|index| (0..index).map(move |other| [index, other]));
    pairs
        .map(|pair| pair.map(|index| bodies[index]))
        .map(|[a, b]| 1.0 - a.0.distance(b.0) / (a.1 + b.1))
        .fold(0.0, f32::max)
}

#[track_caller]
fn check_overlap(game: &mut Game) {
    let overlap = overlap(game);
    assert!(overlap < 0.05, "{overlap}");
}

/// All must arrive within `most` seconds, with no more overlap than contacts allow.
#[track_caller]
fn until_arrived(game: &mut Game, most: f32, agents: &[Entity]) {
    game.until(most, |game| {
        check_overlap(game);
        game.all_are(AgentState::Arrived, agents)
    });
}

/// And be at rest a minute later.
#[track_caller]
fn until_at_rest(game: &mut Game, most: f32, agents: &[Entity]) {
    until_arrived(game, most, agents);
    game.watch(60.0, check_overlap);
    game.watch(5.0, |game| {
        let speeds: f32 = agents.iter().map(|&agent| game.velocity(agent).length()).sum();
        assert!(speeds / (agents.len() as f32) < 0.01 * Agent::default().speed, "{speeds}");
    });
}

#[test]
fn two_columns_pass_through_each_other_in_rubble() {
    for seed in 0..8 {
        let (mut game, agents) = columns(seed);
        until_at_rest(&mut game, 200.0, &agents);
    }
}

#[test]
fn a_dense_crowd_of_mixed_bodies_gets_through_rubble() {
    for seed in 0..6 {
        let (grid, mut cells) = rubble(seed, 0.25);
        cells.shuffle(&mut dice(seed));
        let (mut game, kinds) = (Game::new(grid), [(0.3, 2.0), (0.4, 3.0), (0.48, 5.0)].into_iter().cycle());
        let send = |(trip, (radius, speed)): (&[Vec2], _)| {
            let agent = game.place(Agent::new(radius, speed), trip[0]);
            game.send(agent, trip[1])
        };
        let agents: Vec<_> = cells.chunks(2).take(180).zip(kinds).map(send).collect();
        until_arrived(&mut game, 200.0, &agents);
    }
}

#[test]
fn large_bodies_get_through_a_maze_that_they_fill() {
    for seed in 0..8 {
        let maze = Generator { seed, corridor: Some(2), loops: 0.05, ..Generator::new(Kind::Prim, 10, 10) };
        let grid = maze.build().unwrap();
        let fits = |&corner: &IVec2| Area::new(corner.x, corner.y, 2, 2).cells().all(|cell| grid.is_free(cell));
        let mut spots: Vec<_> = grid.area().cells().filter(fits).collect();
        spots.shuffle(&mut dice(seed));
        let mut places: Vec<Vec2> = Vec::new();
        for place in spots.into_iter().map(|spot| spot.as_vec2() + 1.0) {
            places.extend(places.iter().all(|other| other.distance(place) >= 2.0).then_some(place));
        }
        let mut game = Game::new(grid);
        let send = |trip: &[Vec2]| {
            let agent = game.place(Agent::new(0.8, 5.0), trip[0]);
            game.send(agent, trip[1])
        };
        let agents: Vec<_> = places.chunks(2).take(20).map(send).collect();
        until_arrived(&mut game, 200.0, &agents);
    }
}

#[test]
fn a_group_comes_to_rest_in_aisles_one_cell_wide() {
    let shelves: Vec<_> = (0..4).flat_map(|x| (0..9).map(move |y| [12 + 11 * x, 1 + 3 * y, 10, 2])).collect();
    let mut game = Game::new(walled(56, 28, &shelves));
    let agents: Vec<_> =
        Area::new(2, 9, 6, 10).cells().map(|cell| game.walker(centre_of(cell), (33.5, 12.5))).collect();
    until_at_rest(&mut game, 150.0, &agents);
}

#[test]
fn a_gridlock_goes_on_from_a_snapshot_as_it_would_have() {
    let [mut unbroken, mut broken] = [(); 2].map(|()| columns(1).0);
    for _ in 0..40 {
        unbroken.run(0.9);
        broken.run(0.9);
        let bytes = snapshot::save(&mut broken.world, &()).unwrap();
        broken = Game::new(walled(5, 5, &[]));
        snapshot::restore::<()>(&mut broken, &bytes).unwrap();
        assert_eq!(state_hash(&mut broken), state_hash(&mut unbroken));
    }
}

#[test]
fn agents_disabled_in_a_gridlock_go_on_after_it_has_ended() {
    let (mut game, agents) = columns(1);
    game.run(20.0);
    let absent: Vec<_> = agents.iter().step_by(2).map(|&agent| game.give(agent, Disabled)).collect();
    agents.iter().skip(1).step_by(2).for_each(|&agent| _ = game.despawn(agent));
    game.run(5.0);
    absent.iter().for_each(|&agent| _ = game.entity_mut(agent).remove::<Disabled>());
    until_arrived(&mut game, 120.0, &absent);
}

#[test]
fn a_game_can_read_why_an_agent_waits_and_for_whom() {
    let mut game = Game::new(walled(30, 9, &[[8, 0, 14, 4], [8, 5, 14, 4]]));
    let (senior, idler) = (game.walker((9.5, 4.5), (28.5, 4.5)), game.idler((26.0, 4.5)));
    game.tick();
    let [junior, queuer] = [(17.5, 4.5), (28.5, 1.5)].map(|start| game.walker(start, (2.5, start.1)));
    let mut seen = Vec::new();
    game.watch(40.0, |game| {
        for agent in [junior, queuer, idler] {
            let reason = game.get::<Walker>(agent).unwrap().reason();
            let is_waiting = matches!(reason, Reason::Queueing | Reason::Yielding { .. });
            assert!(is_waiting || game.state(agent) != AgentState::Waiting);
            seen.push((agent, reason));
        }
    });
    let yielding = Reason::Yielding { to: game.get::<Walker>(senior).unwrap().id() };
    for wanted in [(junior, yielding), (queuer, Reason::Queueing), (idler, Reason::SteppingAside)] {
        assert!(seen.contains(&wanted), "{wanted:?}");
    }
    assert!(game.all_are(AgentState::Arrived, &[senior, junior, queuer]));
}
