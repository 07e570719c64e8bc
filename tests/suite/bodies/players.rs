use bevy::prelude::*;
use throng::prelude::*;

use super::{Tachograph, facing, overlap};
use crate::game::{Game, walled};

#[test]
fn a_steered_body_answers_at_once_and_slides_along_walls() {
    let mut game = Game::new(walled(40, 20, &[[0, 10, 40, 1]]));
    let player = game.idler([5.0, 5.0]);
    game.run(2.0);
    for (wanted, got) in
        [(vec2(2.0, 0.0), vec2(2.0, 0.0)), (vec2(-30.0, 0.0), vec2(-3.0, 0.0)), (Vec2::ZERO, Vec2::ZERO)]
    {
        game.give(player, Steered(wanted));
        game.watch(0.5, |game| assert!(game.velocity(player).distance(got) < 1e-3, "{}", game.velocity(player)));
    }
    game.give(player, (Steered(vec2(2.0, 2.0)), Facing::default()));
    game.run(5.0);
    assert!(
        game.at(player).distance(vec2(14.5, 9.6)) < 0.05
            && facing(&game, player).distance(Vec2::ONE.normalize()) < 0.01
    );

    game.give(player, (Steered(Vec2::ZERO), Destination::point(vec2(30.0, 3.0))));
    game.until_arrived(8.0, &[player]);
    game.give(player, Steered(vec2(-3.0, 0.0)));
    game.run(2.0);
    game.give(player, Steered(Vec2::ZERO));
    game.run(4.0);
    assert!((game.at(player).x - 24.0).abs() < 0.2 && game.velocity(player) == Vec2::ZERO, "it goes back");
}

#[test]
fn a_steered_vehicle_keeps_to_its_limits() {
    let mut game = Game::new(walled(30, 30, &[]));
    let player = game.idler([15.0, 15.0]);
    let mut tachograph = Tachograph::fit(&mut game, player, Handling::wheels(1.5, 2.0).with_acceleration(4.0), Vec2::X);
    for wanted in [Vec2::Y, Vec2::NEG_X, Vec2::NEG_Y] {
        game.give(player, Steered(wanted * 3.0));
        game.watch(4.0, |game| tachograph.check(game));
        assert!(facing(&game, player).dot(wanted) > 0.95, "{wanted}");
    }
}

#[test]
fn a_crowd_gives_way_to_a_player_by_weight() {
    let headway = |weight| {
        let mut game = Game::new(walled(40, 9, &[]));
        let mut agents: Vec<_> = Area::new(8, 0, 10, 9).cells().map(|cell| game.idler(cell.as_vec2() + 0.5)).collect();
        let player = game.place(Agent { weight, ..default() }, [6.0, 4.4]);
        agents.push(game.give(player, Steered(vec2(3.0, 0.0))));
        game.watch(4.0, |game| assert!(overlap(game, &agents) < 0.1));
        game.at(player).x - 6.0
    };
    let (light, heavy) = (headway(0.05), headway(20.0));
    assert!(heavy > 10.0 && light < 0.8 * heavy, "{light} against {heavy}");
}

#[test]
fn a_stream_parts_round_a_player_who_stands() {
    let mut game = Game::new(walled(50, 20, &[]));
    let walkers: Vec<_> =
        Area::new(2, 7, 6, 7).cells().map(|it| game.walker(it.as_vec2(), it.as_vec2() + vec2(40.0, 0.0))).collect();
    let player = game.place(Agent { weight: 10.0, ..default() }, [25.0, 10.0]);
    game.give(player, Steered::default());
    game.until_arrived(25.0, &walkers);
    assert!(game.at(player).distance(vec2(25.0, 10.0)) < 0.4, "{}", game.at(player));
}

#[test]
fn a_body_that_the_game_moves_is_made_way_for() {
    for (speed, is_marked) in [(3.0, false), (3.0, true), (7.0, true)] {
        let mut game = Game::new(walled(60, 20, &[]));
        let mut agents: Vec<_> =
            (0..6).map(|nth| game.idler([10.0 + 3.0 * nth as f32, 10.0 + 0.1 * nth as f32])).collect();
        let player = game.place(Agent::new(0.4, speed), [4.0, 10.0]);
        agents.push(if is_marked { game.give(player, Kinematic) } else { game.give(player, VelocityOnly) });
        game.run(2.0);
        game.watch(6.0, |game| {
            assert!(overlap(game, &agents) < 0.15, "{} at {speed}", overlap(game, &agents));
            let next = game.at(player) + Vec2::X * speed / 30.0;
            game.teleport(player, next);
        });
    }
}

#[test]
fn a_crowd_keeps_clear_of_a_kinematic_body_that_crosses_it() {
    for (rate, speed) in [(30.0, 2.0), (64.0, 2.0)] {
        let mut game = Game::new(walled(60, 40, &[]));
        let walkers: Vec<_> =
            Area::new(4, 15, 14, 10).cells().map(|it| game.walker(it.as_vec2(), [55.0, 20.0])).collect();
        let cart = game.place(Agent::new(1.2, speed), [20.0, 20.0 - 3.5 * speed]);
        let (all, mut deepest) = ([&walkers[..], &[game.give(cart, Kinematic)]].concat(), 0.0_f32);
        game.rate = rate;
        game.watch(7.0, |game| {
            deepest = deepest.max(overlap(game, &all));
            let next = game.at(cart) + Vec2::Y * speed / rate;
            game.teleport(cart, next);
        });
        assert!(deepest < 0.15, "{deepest} at {speed} cells a second and {rate} Hz");
    }
}

#[test]
fn nobody_walks_into_a_kinematic_body() {
    let mut game = Game::new(walled(50, 7, &[]));
    let walkers: Vec<_> = Area::new(2, 1, 8, 6).cells().map(|cell| game.walker(cell.as_vec2(), [45.0, 3.5])).collect();
    let cart = game.place(Agent::new(1.2, 1.0), [25.0, 3.5]);
    let all = [&walkers[..], &[game.give(cart, Kinematic)]].concat();
    game.until(40.0, |game| {
        assert!(overlap(game, &all) < 0.06 && game.at(cart) == vec2(25.0, 3.5));
        game.all_are(AgentState::Arrived, &walkers)
    });
}
