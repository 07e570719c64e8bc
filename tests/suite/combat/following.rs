//! Targets that move.

use super::*;
use crate::game::walled;

#[test]
fn a_follower_keeps_pace_and_arrives_once() {
    for range in [2.0, 0.0] {
        let mut game = Game::new(walled(80, 20, &[]));
        let (owner, pet) = (game.place(Agent::new(RADIUS, 2.0), [8.0, 10.0]), game.idler([3.0, 10.0]));
        game.send(owner, [75.0, 10.0]);
        game.give(pet, Destination::entity(owner).within(range));
        game.until_arrived(6.0, &[pet]);
        game.run(1.5);
        game.watch(20.0, |game| {
            assert!((game.velocity(pet).x - 2.0).abs() < 0.1, "{} within {range}", game.velocity(pet));
            assert!(game.velocity(owner).distance(vec2(2.0, 0.0)) < 0.02, "the owner is pushed");
            assert_eq!(game.state(pet), AgentState::Arrived);
        });
        assert_eq!(game.outcomes(pet), [Outcome::Arrived]);
    }
}

#[test]
fn a_follower_keeps_up_with_an_entity_that_the_game_moves() {
    let mut game = Game::new(walled(80, 20, &[]));
    let (player, pet) = (game.spawn(Transform::from_xyz(5.0, 10.0, 0.0)).id(), game.idler([3.5, 10.0]));
    game.give(pet, Destination::entity(player).within(2.0));
    // At 45 frames a second, a tick sees one frame's move or two.
    for tick in 0..600 {
        game.get_mut::<Transform>(player).unwrap().translation.x += 2.0 / 45.0 * (1 + tick % 2) as f32;
        game.tick();
        assert!(tick < 60 || (game.velocity(pet).x - 2.0).abs() < 0.3, "{} at tick {tick}", game.velocity(pet));
    }
    assert_eq!(game.outcomes(pet), [Outcome::Arrived]);
}

#[test]
fn a_party_follows_round_corners_and_lets_its_leader_turn_back() {
    let mut game = Game::new(walled(50, 30, &[[15, 0, 2, 20], [30, 10, 2, 20]]));
    let (leader, party) = (game.place(Agent::new(RADIUS, 2.0), [7.0, 5.0]), block(&mut game, [3.0, 4.0], 4, 2));
    order(&mut game, &party, &Destination::entity(leader).within(3.0));
    game.give(leader, Destination::point(vec2(45.0, 25.0)).then(vec2(7.0, 5.0)));
    game.until(75.0, |game| {
        assert!(party.iter().all(|&it| game.at(it).distance(game.at(leader)) < 5.5));
        game.state(leader) == AgentState::Arrived
    });
    assert!(party.iter().all(|&it| game.outcomes(it).len() <= 2), "{:?}", game.take_outcomes());
}

#[test]
fn a_chaser_cuts_off_a_target_that_crosses_its_path() {
    let mut game = Game::new(walled(90, 40, &[]));
    let (prey, chaser) = (game.place(Agent::new(RADIUS, 2.7), [5.0, 5.0]), game.idler([30.0, 25.0]));
    game.send(prey, [88.0, 5.0]);
    game.give(chaser, Destination::entity(prey));
    // They could meet after 6.6 s. Running at where the prey is takes over twice as long.
    game.until_arrived(7.5, &[chaser]);
}

#[test]
fn two_who_charge_each_other_stop_face_to_face() {
    let mut game = Game::new(walled(40, 20, &[]));
    let pair = [game.idler([5.0, 10.0]), game.idler([35.0, 10.0])];
    game.give(pair[0], Destination::entity(pair[1]));
    game.give(pair[1], Destination::entity(pair[0]));
    game.until_arrived(5.5, &pair);
    assert!(stir(&mut game, &pair, 10.0) < RADIUS);
    assert!(game.at(pair[0]).x < game.at(pair[1]).x && game.all_are(AgentState::Arrived, &pair));
}

#[test]
fn an_order_that_is_given_in_every_tick_does_not_disturb_a_follower() {
    let mut game = Game::new(walled(80, 20, &[]));
    let (owner, pet) = (game.place(Agent::new(RADIUS, 2.0), [8.0, 10.0]), game.idler([6.5, 10.0]));
    game.send(owner, [75.0, 10.0]);
    for tick in 0..300 {
        game.give(pet, Destination::entity(owner).within(2.0));
        game.tick();
        assert!(tick < 60 || game.state(pet) == AgentState::Arrived && (game.velocity(pet).x - 2.0).abs() < 0.15);
    }
}

#[test]
fn a_packed_crowd_that_is_ordered_back_is_under_way_at_once() {
    let mut game = Game::new(walled(80, 30, &[]));
    let crowd = block(&mut game, [20.0, 12.0], 48, 6);
    order(&mut game, &crowd, &Destination::point(vec2(60.0, 15.0)));
    game.until_arrived(25.0, &crowd);
    game.run(4.0);
    order(&mut game, &crowd, &Destination::point(vec2(5.0, 15.0)));
    let mut slow = crowd;
    game.watch(8.0 / 30.0, |game| slow.retain(|&it| game.velocity(it).length() < 0.8 * SPEED));
    assert_eq!(slow.len(), 0);
}
