use std::f32::consts::FRAC_PI_2;

use bevy::prelude::*;
use rand::RngExt;
use rand::seq::IndexedRandom;
use throng::maps::generate::{Generator, Kind};
use throng::prelude::*;

use super::{Tachograph, facing, overlap};
use crate::game::{Game, dice, for_each_seed, wall_depth, walled};

fn kinds() -> [Handling; 3] {
    [Handling::legs(FRAC_PI_2), Handling::tracks(FRAC_PI_2), Handling::wheels(FRAC_PI_2, 2.0)]
        .map(|it| it.with_acceleration(4.0))
}

/// Returns the seconds that it took.
fn drive(game: &mut Game, agent: Entity, tachograph: &mut Tachograph, most: f32) -> f32 {
    game.until(most, |game| {
        tachograph.check(game);
        game.state(agent) == AgentState::Arrived && game.velocity(agent) == Vec2::ZERO
    })
}

#[test]
fn a_vehicle_stops_at_any_goal_and_never_orbits() {
    let slow = [Handling::tracks(0.4), Handling::wheels(0.6, 4.0).with_acceleration(1.0)];
    for handling in kinds().into_iter().chain(slow) {
        for (distance, step) in [0.6, 1.5, 3.0, 9.0].into_iter().flat_map(|it| (0..12).map(move |step| (it, step))) {
            let (mut game, goal) =
                (Game::new(walled(60, 60, &[])), 30.0 + Vec2::from_angle(step as f32 * 0.52) * distance);
            let agent = game.walker([30.0, 30.0], goal);
            let mut tachograph = Tachograph::fit(&mut game, agent, handling, Vec2::X);
            drive(&mut game, agent, &mut tachograph, 40.0);
            let (miss, turned) = (game.at(agent).distance(goal), tachograph.turned.to_degrees());
            assert!(miss < 0.3 && turned < 300.0, "{handling:?} to {goal} misses by {miss}, and turns {turned}°");
        }
    }
}

#[test]
fn tracks_pivot_on_the_spot_and_wheels_reverse_only_when_they_must() {
    let [_, tracks, wheels] = kinds();
    for (handling, walls, reverses, widest) in
        [(tracks, 1, false, 1.0), (wheels, 0, false, 5.0), (wheels, 1, true, 1.5)]
    {
        let mut game = Game::new(walled(60, 31, &[[0, 13, 60, walls], [0, 17, 60, walls]]));
        let agent = game.walker([40.0, 15.5], [10.0, 15.5]);
        let (mut tachograph, mut swing) = (Tachograph::fit(&mut game, agent, handling, Vec2::X), 0.0_f32);
        game.until(30.0, |game| {
            tachograph.check(game);
            swing = swing.max((game.at(agent).y - 15.5).abs());
            game.state(agent) == AgentState::Arrived
        });
        assert!(
            (tachograph.reversed > 0.2) == reverses && swing < widest,
            "{handling:?}: {} back, {swing} aside",
            tachograph.reversed
        );
        assert!(facing(&game, agent).x < -0.9);
    }
}

#[test]
fn a_fast_vehicle_brakes_for_a_corner() {
    for handling in kinds() {
        let mut game = Game::new(walled(60, 60, &[[0, 4, 56, 56]]));
        let agent = game.place(Agent::new(0.5, 12.0), [2.0, 2.0]);
        game.send(agent, [58.0, 57.0]);
        let mut tachograph = Tachograph::fit(&mut game, agent, handling, Vec2::X);
        let seconds = drive(&mut game, agent, &mut tachograph, 30.0);
        // Two straights from rest to rest take 15.
        assert!(seconds < 18.0, "{handling:?} takes {seconds} s");
    }
}

#[test]
fn mixed_traffic_keeps_to_its_limits_and_gets_there() {
    for_each_seed(0..12, mixed_traffic);
}

fn mixed_traffic(seed: u64) {
    let dice = &mut dice(seed);
    let corridor = Some(dice.random_range(2..5));
    let grid = Generator { seed, corridor, ..Generator::new(Kind::Rooms, 48, 48) }.build().unwrap();
    let cells: Vec<_> = grid
        .area()
        .cells()
        .filter(|&cell| (cell % 2).element_sum() == 0 && Area::cell(cell).grown(1).cells().all(|it| grid.is_free(it)))
        .collect();
    let (mut game, mut tachographs, mut agents) = (Game::new(grid.clone()), Vec::new(), Vec::new());
    game.rate = *[20.0, 30.0, 64.0].choose(dice).unwrap();
    let places: Vec<_> = cells.sample(dice, 60).map(|cell| cell.as_vec2() + 0.5).collect();
    for trip in places.as_chunks::<2>().0 {
        let (radius, turn_rate) = (dice.random_range(0.3..0.8), dice.random_range(1.0..4.0));
        let agent = game.place(Agent::new(radius, dice.random_range(2.0..7.0)), trip[0]);
        agents.push(game.send(agent, trip[1]));
        let kinds = [Handling::legs(turn_rate), Handling::tracks(turn_rate), Handling::wheels(turn_rate, 2.5 * radius)];
        let handling = kinds.choose(dice).unwrap().with_acceleration(*[3.0, 8.0, f32::INFINITY].choose(dice).unwrap());
        tachographs.push(Tachograph::fit(&mut game, agent, handling, Vec2::from_angle(dice.random_range(0.0..6.3))));
    }
    game.until(200.0, |game| {
        tachographs.iter_mut().for_each(|it| it.check(game));
        assert!(overlap(game, &agents) < 0.15, "an overlap of {}", overlap(game, &agents));
        assert!(agents.iter().all(|&it| wall_depth(&grid, game.at(it), game.get::<Agent>(it).unwrap().radius) < 0.05));
        game.all_are(AgentState::Arrived, &agents)
    });
}

#[test]
fn limits_that_make_no_sense_are_refused_until_they_are_mended() {
    for handling in
        [Handling::tracks(0.0), Handling::wheels(1.0, -1.0), Handling::legs(1.0).with_acceleration(f32::NAN)]
    {
        let mut game = Game::new(walled(20, 20, &[]));
        let agent = game.walker([3.0, 3.0], [9.0, 9.0]);
        game.give(agent, handling);
        game.run(0.2);
        assert_eq!(game.state(agent), AgentState::Invalid);
        *game.get_mut(agent).unwrap() = Handling::tracks(2.0);
        game.until_arrived(6.0, &[agent]);
    }
}

#[test]
fn two_tanks_take_turns_at_a_door_that_they_barely_fit() {
    for (nth, handling) in (0..24).zip(kinds().into_iter().cycle()) {
        let mut game = Game::new(walled(40, 24, &[[20, 0, 1, 11], [20, 13, 1, 11]]));
        let tanks = [(14.0, 30.0), (27.0 - 0.1 * nth as f32, 10.0)].map(|(from, to)| {
            let tank = game.place(Agent::new(0.9, 3.0), [from, 12.0]);
            game.give(tank, (handling.with_acceleration(6.0), Facing(Vec2::X), Destination::point(vec2(to, 12.0))))
        });
        game.until_arrived(40.0, &tanks);
    }
}

#[test]
fn a_vehicle_that_loses_its_facing_component_still_stops_at_its_goal() {
    let mut game = Game::new(walled(40, 24, &[]));
    let tank = game.idler([10.0, 12.0]);
    game.give(tank, (kinds()[1], Destination::point(vec2(20.0, 12.0)).facing(Vec2::Y)));
    game.run(1.3);
    game.entity_mut(tank).remove::<Facing>();
    game.run(10.0);
    assert!(game.state(tank) == AgentState::Arrived && game.at(tank).distance(vec2(20.0, 12.0)) < 0.3);
}
