//! Running away.

use rand::RngExt;

use super::*;
use crate::game::{dice, walled};

/// Runs until its order ends, and checks that it never gets nearer to the threats.
#[track_caller]
fn flee(game: &mut Game, agent: Entity, threats: &[Entity], distance: f32) -> AgentState {
    let from_threats =
        |game: &Game| threats.iter().map(|&it| game.at(it).distance(game.at(agent))).fold(f32::MAX, f32::min);
    let at_first = from_threats(game);
    game.give(agent, Destination::away_from(threats.iter().copied(), distance));
    game.until(40.0, |game| {
        assert!(from_threats(game) > at_first - RADIUS, "at {}", game.at(agent));
        !game.state(agent).is_busy()
    });
    assert_eq!(game.state(agent) == AgentState::Arrived, from_threats(game) >= distance);
    game.state(agent)
}

#[test]
fn with_a_wall_behind_it_gets_away_along_the_wall() {
    let mut game = Game::new(walled(30, 30, &[[20, 0, 10, 30]]));
    let (threat, agent) = (game.holder([15.5, 15.5]), game.idler([17.5, 15.5]));
    assert_eq!(flee(&mut game, agent, &[threat], 8.0), AgentState::Arrived);
    assert!(game.at(agent).x > 15.5);
}

#[test]
fn cornered_it_stays_as_far_off_as_it_can_until_the_threat_leaves() {
    let mut game = Game::new(walled(40, 20, &[[20, 0, 20, 7], [20, 13, 20, 7], [28, 7, 12, 6]]));
    let (threat, agent) = (game.idler([22.0, 10.0]), game.idler([24.0, 10.0]));
    assert_eq!(flee(&mut game, agent, &[threat], 12.0), AgentState::Partial);
    assert!(game.at(agent).x > 27.0);
    game.send(threat, [3.0, 10.0]);
    game.until_arrived(8.0, &[agent]);
}

#[test]
fn it_leaves_from_between_several_threats() {
    let mut game = Game::new(walled(60, 60, &[]));
    let threats = [[26.0, 30.0], [34.0, 30.0], [30.0, 35.0]].map(|place| game.idler(place));
    let agent = game.idler([30.5, 30.0]);
    assert_eq!(flee(&mut game, agent, &threats, 15.0), AgentState::Arrived);
    assert!(game.at(agent).y < 20.0);
}

#[test]
fn it_prefers_a_way_that_leads_on_to_a_dead_end() {
    let mut grid = walled(60, 40, &[[0, 0, 60, 40]]);
    [Area::new(10, 19, 18, 3), Area::new(20, 0, 3, 20)].into_iter().for_each(|it| grid.paint(it, Terrain::GROUND));
    let mut game = Game::new(grid);
    let (threat, agent) = (game.idler([18.5, 20.5]), game.idler([21.0, 20.5]));
    assert_eq!(flee(&mut game, agent, &[threat], 8.0), AgentState::Arrived);
    assert!(game.at(agent).y < 15.0);
}

#[test]
fn it_keeps_its_distance_from_a_threat_that_comes_on() {
    let mut game = Game::new(walled(120, 60, &[]));
    let (threat, agent) = (game.place(Agent::new(RADIUS, 2.0), [5.0, 30.0]), game.idler([8.0, 30.0]));
    game.give(threat, Destination::entity(agent));
    game.give(agent, Destination::away_from([threat], 6.0));
    game.until_arrived(6.0, &[agent]);
    game.watch(20.0, |game| assert!(game.at(agent).distance(game.at(threat)) > 5.8));
    assert_eq!(game.outcomes(agent), [Outcome::Arrived]);
    game.despawn(threat);
    game.run(1.0);
    assert_eq!(game.state(agent), AgentState::Idle);
}

#[test]
fn on_random_ground_it_never_gets_nearer() {
    for seed in 0..40 {
        let mut dice = dice(seed);
        let wall = |_| [0..60, 0..60, 1..8, 1..8].map(|range| dice.random_range(range));
        let mut game = Game::new(walled(60, 60, &(0..45).map(wall).collect::<Vec<_>>()));
        let mut place = |game: &mut Game| {
            let point = vec2(dice.random_range(24.0..36.0), dice.random_range(24.0..36.0));
            game.grid().nearest_free(&Agent::default(), point).unwrap()
        };
        let places: Vec<_> = (0..=1 + seed % 3).map(|_| place(&mut game)).collect();
        let threats: Vec<_> =
            places[1..].iter().map(|it| game.spawn(Transform::from_translation(it.extend(0.0))).id()).collect();
        let agent = game.idler(places[0]);
        flee(&mut game, agent, &threats, [10.0, 45.0][seed as usize % 2]);
    }
}
