use bevy::prelude::*;
use rand::RngExt;
use rand::seq::IndexedRandom;
use throng::prelude::*;

use super::{command, facing, overlap};
use crate::game::{Game, dice, wall_depth, walled};

#[test]
fn a_push_goes_as_far_as_it_says_at_any_tick_rate() {
    let way = vec2(4.0, -3.0);
    let pushes = [Push::knock_back(way, 0.4), Push::dash(way, 0.25), Push::dash(way, 0.0), Push::drift(way / 2.0, 2.0)];
    for (push, rate) in pushes.into_iter().flat_map(|push| [20.0, 64.0, 144.0].map(|rate| (push, rate))) {
        for handling in [Handling::default(), Handling::tracks(1.0).with_acceleration(2.0)] {
            let mut game = Game::new(walled(40, 40, &[]));
            let agent = game.idler([20.0, 20.0]);
            (game.rate, _) = (rate, game.give(agent, (handling, Facing(Vec2::Y))));
            game.run(2.0);
            command(&mut game, agent, push);
            game.run(5.0);
            assert!(game.at(agent).distance(20.0 + way) < 0.05, "{push:?} at {rate} ends at {}", game.at(agent));
            assert_eq!(facing(&game, agent), Vec2::Y);
        }
    }
}

#[test]
fn root_motion_adds_up_and_slides_along_a_wall() {
    let mut game = Game::new(walled(40, 20, &[[0, 10, 40, 1]]));
    let agent = game.idler([5.0, 8.0]);
    game.watch(2.0, |game| (0..4).for_each(|_| command(game, agent, Push::dash(Vec2::splat(0.025), 1.0 / 120.0))));
    game.run(1.0);
    assert!(game.at(agent).distance(vec2(11.0, 9.6)) < 0.05, "{}", game.at(agent));
}

#[test]
fn a_walker_goes_on_with_its_order_and_leans_into_the_wind() {
    let mut game = Game::new(walled(60, 20, &[]));
    let agent = game.walker([10.0, 10.0], [40.0, 10.0]);
    game.run(2.0);
    let before = game.at(agent);
    command(&mut game, agent, Push::knock_back(vec2(-6.0, 0.0), 0.5));
    game.run(0.5);
    assert!((before.x - game.at(agent).x - 6.0).abs() < 0.05 && game.state(agent) == AgentState::Walking);
    command(&mut game, agent, Push::drift(vec2(-1.0, 0.0), 30.0));
    let seconds = game.until_arrived(30.0, &[agent]);
    assert!((14.0..17.0).contains(&seconds) && game.outcomes(agent) == [Outcome::Arrived], "{seconds} s");
    game.run(5.0);
    assert!(game.at(agent).distance(vec2(40.0, 10.0)) < 0.3, "it is blown to {}", game.at(agent));
}

#[test]
fn a_pushed_body_shoves_lighter_ones_and_is_stopped_by_heavier_ones() {
    let shoved = |weight| {
        let mut game = Game::new(walled(40, 1, &[]));
        let pair = [game.idler([10.0, 0.5]), game.place(Agent { weight, ..default() }, [11.5, 0.5])];
        game.run(2.0);
        command(&mut game, pair[0], Push::dash(vec2(6.0, 0.0), 0.6));
        game.watch(0.6, |game| assert!(overlap(game, &pair) < 0.06));
        (game.at(pair[0]).x - 10.0, game.at(pair[1]).distance(vec2(11.5, 0.5)))
    };
    let (light, heavy) = (shoved(0.1), shoved(20.0));
    assert!(light.0 > 4.5 && light.1 > 3.5 && heavy.0 < 2.0 && heavy.1 < 1.0, "{light:?}, {heavy:?}");
}

#[test]
fn one_that_is_paused_is_pushed_and_one_that_holds_position_is_not() {
    let mut game = Game::new(walled(40, 20, &[]));
    let (paused, holder) = (game.idler([10.0, 5.0]), game.holder([10.0, 15.0]));
    game.give(paused, Paused);
    game.run(1.0);
    [paused, holder].into_iter().for_each(|agent| command(&mut game, agent, Push::knock_back(vec2(3.0, 0.0), 0.3)));
    game.run(1.0);
    assert!((game.at(paused).x - 13.0).abs() < 0.05 && game.at(holder).x == 10.0);
}

#[test]
fn a_push_that_is_not_a_number_is_refused() {
    let mut game = Game::new(walled(20, 20, &[]));
    let agent = game.idler([10.0, 10.0]);
    game.add_observer(|it: On<Rejected>, mut commands: Commands| _ = commands.spawn(Name::new(it.error.to_string())));
    [Push::dash(Vec2::NAN, 1.0), Push::drift(Vec2::X, -1.0)].into_iter().for_each(|it| command(&mut game, agent, it));
    game.run(1.0);
    assert_eq!(game.query::<&Name>().iter(&game).filter(|it| it.contains("a push's")).count(), 2);
    assert_eq!(game.at(agent), Vec2::splat(10.0));
}

#[test]
fn no_push_of_any_strength_takes_a_body_through_a_wall() {
    for seed in 0..60 {
        let dice = &mut dice(seed);
        // A pen whose walls are one cell thick, and touch only at their corners.
        let is_wall = |cell: IVec2| (cell - 24).abs().element_sum() == 20 || cell % 7 == IVec2::splat(3);
        let grid = Grid::from_fn(49, 49, |cell| if is_wall(cell) { Terrain::WALL } else { Terrain::GROUND }).unwrap();
        let (mut game, radius) = (Game::new(grid.clone()), *[0.05, 0.2, 0.4, 0.9, 1.4].choose(dice).unwrap());
        game.rate = *[5.0, 30.0, 144.0].choose(dice).unwrap();
        let starts = Area::new(2, 2, 4, 4)
            .cells()
            .map(|cell| cell.as_vec2() * 7.0)
            .filter(|it| (it - 24.5).abs().element_sum() < 16.0);
        let agents: Vec<_> = starts.map(|start| game.place(Agent::new(radius, 3.0), start)).collect();
        game.give(agents[0], Handling::wheels(1.0, 2.0).with_acceleration(3.0));
        game.give(agents[1], Steered(vec2(1e9, 3.0)));
        for _ in 0..300 {
            let way = Vec2::from_angle(dice.random_range(0.0..6.3))
                * 10_f32.powf(dice.random_range(-1.0..37.0) * dice.random::<f32>().powi(3));
            let (seconds, agent) = (*[0.0, 0.1, 1.0].choose(dice).unwrap(), *agents.choose(dice).unwrap());
            command(&mut game, agent, [Push::knock_back, Push::dash, Push::drift].choose(dice).unwrap()(way, seconds));
            let before: Vec<_> = agents.iter().map(|&it| game.at(it)).collect();
            game.tick();
            for (&agent, before) in agents.iter().zip(before) {
                let depth = (1..=40)
                    .map(|nth| wall_depth(&grid, before.lerp(game.at(agent), nth as f32 / 40.0), radius))
                    .fold(0.0, f32::max);
                let is_penned = (game.at(agent) - 24.5).abs().element_sum() < 20.0;
                assert!(depth < 0.05 && is_penned, "seed {seed}: {depth} deep from {before} to {}", game.at(agent));
            }
        }
    }
}
