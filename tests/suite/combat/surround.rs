//! Many agents at one target.

use rand::RngExt;

use super::*;
use crate::game::{dice, walled};

/// The distance from a point to the nearest cell that is not free.
fn from_walls(game: &mut Game, point: Vec2) -> f32 {
    let grid = game.grid();
    let near = Area::spanning(point - 3.0, point + 3.0).cells().filter(|&cell| !grid.is_free(cell));
    near.map(|cell| Area::cell(cell).distance(point)).fold(f32::MAX, f32::min)
}

#[test]
fn six_close_round_an_idle_agent_and_do_not_move_it() {
    let mut game = Game::new(walled(80, 30, &[]));
    let (victim, squad) = (game.idler([15.0, 15.0]), block(&mut game, [3.0, 14.0], 6, 3));
    order(&mut game, &squad, &Destination::entity(victim));
    assert!(stir(&mut game, &[victim], 30.0) < 0.05);
    assert!(game.all_are(AgentState::Arrived, &squad));
    assert!(squad.iter().all(|&it| game.at(it).distance(game.at(victim)) <= 2.5 * RADIUS));
    assert!(squad.iter().all(|&it| game.outcomes(it) == [Outcome::Arrived]));
}

#[test]
fn twelve_all_reach_a_large_holder() {
    let mut game = Game::new(walled(50, 30, &[]));
    let giant = game.place(Agent::new(1.5, 3.0), [30.0, 15.0]);
    game.give(giant, HoldPosition);
    let squad = block(&mut game, [8.0, 13.5], 12, 4);
    order(&mut game, &squad, &Destination::entity(giant));
    game.until_arrived(1.5 * 26.0 / SPEED, &squad);
    assert!(squad.iter().all(|&it| game.at(it).distance(game.at(giant)) <= 1.5 + 1.5 * RADIUS + 0.01));
}

#[test]
fn one_walks_straight_at_a_holder() {
    for start in [vec2(5.0, 15.0), vec2(6.3, 7.1), vec2(41.0, 27.5)] {
        let mut game = Game::new(walled(50, 30, &[]));
        let (holder, agent) = (game.place(Agent::new(1.5, 3.0), [30.0, 15.0]), game.idler(start));
        game.give(holder, HoldPosition);
        game.give(agent, Destination::entity(holder));
        let heading = (game.at(holder) - start).normalize();
        game.until(12.0, |game| {
            assert!(heading.perp_dot(game.at(agent) - start).abs() <= RADIUS + 0.05, "at {}", game.at(agent));
            game.state(agent) == AgentState::Arrived
        });
    }
}

#[test]
fn twenty_four_are_at_a_building_within_half_again_the_walk_to_its_far_side() {
    let mut dice = dice(1);
    for _ in 0..12 {
        let mut game = Game::new(walled(70, 70, &[]));
        let building = game.spawn((Obstacle::new(Vec2::splat(5.0)), Transform::from_xyz(35.5, 35.5, 0.0))).id();
        let heading = Vec2::from_angle(dice.random_range(0.0..6.3));
        let middle = 35.5 - heading * dice.random_range(14.0..28.0);
        let squad = block(&mut game, middle - vec2(1.5, 2.5), 24, 6);
        let far_side = 35.5 + heading / heading.abs().max_element() * 3.0;
        let walk = game.grid().route(&Agent::default(), middle, far_side).length() as f32 / SPEED;
        order(&mut game, &squad, &Destination::entity(building));
        let seconds = game.until_arrived(3.0 * walk, &squad);
        assert!(seconds <= 1.5 * walk, "{seconds} s for a walk of {walk} from {middle}");
        assert!(places(&game, &squad).into_iter().all(|it| from_walls(&mut game, it) <= 1.5 * RADIUS + 0.01));
    }
}

#[test]
fn every_shape_is_surrounded_by_mixed_sizes() {
    let corners = [[-4.0, -4.0], [4.0, -4.0], [4.0, -1.0], [-1.0, -1.0], [-1.0, 4.0], [-4.0, 4.0]].map(Vec2::from);
    for obstacle in
        [Obstacle::circle(4.0), Obstacle::capsule(1.5, 8.0), Obstacle::new(vec2(9.0, 4.0)), Obstacle::polygon(corners)]
    {
        let mut game = Game::new(walled(50, 40, &[]));
        let place = Transform::from_xyz(32.0, 20.0, 0.0).with_rotation(Quat::from_rotation_z(0.6));
        let building = game.spawn((obstacle.clone(), place)).id();
        let radius = |nth: i32| [0.3, 0.4, 0.4, 0.8][nth as usize % 4];
        let squad: Vec<_> = (0..20)
            .map(|nth| game.place(Agent::new(radius(nth), SPEED), ivec2(4 + nth / 5 * 2, 16 + nth % 5 * 2).as_vec2()))
            .collect();
        order(&mut game, &squad, &Destination::entity(building));
        game.until_arrived(40.0, &squad);
        for (nth, place) in (0..).zip(places(&game, &squad)) {
            assert!(from_walls(&mut game, place) <= 1.5 * radius(nth) + 0.01, "{obstacle:?}: at {place}");
        }
    }
}

#[test]
fn the_rest_wait_calmly_close_behind_and_take_the_places_that_free() {
    let mut game = Game::new(walled(50, 30, &[]));
    let (victim, mut squad) = (game.idler([30.0, 15.0]), block(&mut game, [8.0, 12.5], 30, 6));
    order(&mut game, &squad, &Destination::entity(victim));
    game.run(15.0);
    let (there, waiting) = (in_state(&game, AgentState::Arrived, &squad), in_state(&game, AgentState::Waiting, &squad));
    assert!(there.len() >= 6 && there.len() + waiting.len() == 30, "{} and {}", there.len(), waiting.len());
    assert!(waiting.iter().all(|&it| game.outcomes(it).is_empty() && game.at(it).distance(game.at(victim)) < 6.0));
    assert!(stir(&mut game, &squad, 70.0) < RADIUS);
    while squad.len() >= 12 {
        let there = in_state(&game, AgentState::Arrived, &squad);
        there.iter().step_by(2).for_each(|&dead| _ = game.despawn(dead));
        squad.retain(|&it| game.get_entity(it).is_ok());
        let kept: Vec<_> = there.into_iter().filter(|it| squad.contains(it)).collect();
        game.until(6.0, |game| {
            assert!(game.all_are(AgentState::Arrived, &kept), "one was pushed out");
            in_state(game, AgentState::Arrived, &squad).len() >= 6
        });
    }
    assert!(game.at(victim).distance(vec2(30.0, 15.0)) < 0.05);
}

#[test]
fn they_take_the_long_way_to_the_only_free_side() {
    let mut game = Game::new(walled(40, 30, &[[20, 0, 1, 13], [20, 16, 1, 10]]));
    let gate = game.spawn((Obstacle::new(vec2(1.0, 3.0)), Transform::from_xyz(20.5, 14.5, 0.0))).id();
    let squad = block(&mut game, [10.0, 13.0], 6, 3);
    order(&mut game, &squad, &Destination::entity(gate));
    game.until_arrived(25.0, &squad);
    assert!(squad.iter().any(|&it| game.at(it).x > 21.0));
}

#[test]
fn a_target_in_a_corridor_stays_where_it_is() {
    let mut game = Game::new(walled(40, 11, &[[10, 0, 25, 5], [10, 6, 25, 5]]));
    let (victim, squad) = (game.idler([22.5, 5.5]), block(&mut game, [3.0, 4.0], 6, 3));
    order(&mut game, &squad, &Destination::entity(victim));
    assert!(stir(&mut game, &[victim], 20.0) < 0.05);
    assert_eq!([AgentState::Arrived, AgentState::Waiting].map(|it| in_state(&game, it, &squad).len()), [1, 5]);
    assert!(stir(&mut game, &squad, 10.0) < RADIUS);
}
