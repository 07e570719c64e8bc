//! Who makes way for whom.

use throng::{Reason, Walker};

use super::*;
use crate::game::walled;

/// Idle guards of team 1 across a gap, and twenty of a team who are sent through it.
fn guarded_gap(width: i32, team: u8, more_walls: &[[i32; 4]]) -> (Game, Vec<Entity>, Vec<Entity>) {
    let mut game =
        Game::new(walled(50, 30, &[&[[24, 0, 2, 10], [24, 10 + width, 2, 16 - width]], more_walls].concat()));
    let (guards, comers) = (block(&mut game, [25.0, 10.5], width, width), block(&mut game, [8.0, 9.0], 20, 5));
    guards.iter().for_each(|&guard| _ = game.give(guard, Team(1)));
    comers.iter().for_each(|&it| _ = game.give(it, (Team(team), Destination::point(vec2(42.0, 11.0)))));
    (game, guards, comers)
}

#[test]
fn guards_hold_a_gap_against_enemies() {
    for width in [1, 3, 8] {
        let (mut game, guards, enemies) = guarded_gap(width, 2, &[[24, 26, 2, 4]]);
        assert!(stir(&mut game, &guards, 45.0) < 0.05, "{width} wide");
        assert!(enemies.iter().all(|&it| game.at(it).x < 25.0 && game.outcomes(it).is_empty()));
        game.until(10.0, |game| enemies.iter().any(|&it| game.get::<Walker>(it).unwrap().reason() == Reason::Barred));
        game.despawn(guards[guards.len() / 2]);
        game.until_arrived(45.0, &enemies);
    }
}

#[test]
fn they_let_friends_through_and_close_the_gap_again() {
    for width in [1, 3] {
        let (mut game, guards, friends) = guarded_gap(width, 1, &[[24, 26, 2, 4]]);
        let posts = places(&game, &guards);
        game.until_arrived(40.0, &friends);
        game.until(20.0, |game| guards.iter().zip(&posts).all(|(&it, &post)| game.at(it).distance(post) < RADIUS));
    }
}

#[test]
fn enemies_who_are_barred_find_another_way() {
    let (mut game, _, enemies) = guarded_gap(3, 2, &[]);
    game.until_arrived(45.0, &enemies);
}

#[test]
fn a_walker_goes_round_a_line_of_enemies_in_the_open() {
    let mut game = Game::new(walled(40, 30, &[]));
    let (line, walker) = (block(&mut game, [20.0, 11.0], 9, 9), game.walker([5.0, 15.0], [35.0, 15.0]));
    line.iter().for_each(|&it| _ = game.give(it, Team(0)));
    game.give(walker, Team(1));
    assert!(stir(&mut game, &line, 16.0) < 0.05);
    assert_eq!(game.state(walker), AgentState::Arrived);
}

#[test]
fn a_unit_that_is_surrounded_by_enemies_cannot_push_out() {
    let mut game = Game::new(walled(50, 30, &[]));
    let (hero, pack) = (game.idler([25.0, 15.0]), block(&mut game, [15.0, 13.0], 10, 5));
    game.give(hero, Team(0));
    pack.iter().for_each(|&it| _ = game.give(it, (Team(1), Destination::entity(hero))));
    game.run(8.0);
    game.send(hero, [45.0, 15.0]);
    assert!(stir(&mut game, &[hero], 8.0) < 1.0);
    game.entity_mut(hero).remove::<Team>();
    game.until_arrived(12.0, &[hero]);
}
