use bevy::prelude::*;
use throng::prelude::*;

use super::{command, overlap};
use crate::game::{Game, walled};

/// A wall down the middle, with a ladder at y = 10 and, if the map is high enough, a gap at y = 40.
fn ladder(height: u32, change: impl FnOnce(Link) -> Link) -> Game {
    let mut game = Game::new(walled(61, height, &[[30, 0, 1, 40]]));
    game.grid().add_link(change(Link { seconds: 3.0, ..Link::two_way(ivec2(29, 10), ivec2(31, 10)) })).unwrap();
    game
}

fn party(game: &mut Game, area: Area, goal: [f32; 2]) -> Vec<Entity> {
    area.cells().map(|cell| game.walker(cell.as_vec2(), goal)).collect()
}

fn riders(game: &Game, agents: &[Entity]) -> usize {
    agents.iter().filter(|&&agent| game.state(agent) == AgentState::Crossing).count()
}

#[test]
fn a_ladder_is_kept_full_and_no_fuller() {
    for capacity in [1, 4] {
        let mut game = ladder(21, |link| Link { capacity, ..link });
        let (agents, mut most) = (party(&mut game, Area::new(15, 8, 6, 5), [45.0, 10.0]), 0);
        let seconds = game.until(150.0, |game| {
            most = most.max(riders(game, &agents));
            assert!(overlap(game, &agents) < 0.1);
            game.all_are(AgentState::Arrived, &agents)
        });
        assert!(
            most == capacity as usize && seconds < 10.0 + 1.25 * 90.0 / capacity as f32,
            "{most} at once, {seconds} s"
        );
    }
}

#[test]
fn two_sides_take_turns_also_in_a_corridor() {
    for (walls, seconds) in [(0, 1.0), (1, 1.0), (0, 0.0), (1, 0.0)] {
        let mut game = ladder(21, |link| Link { seconds, capacity: 2, ..link });
        [9, 11].into_iter().for_each(|y| game.grid().paint(Area::new(26, y, 9, walls), Terrain::WALL));
        let sides =
            [(15, [50.0, 10.0]), (42, [10.0, 10.0])].map(|(x, goal)| party(&mut game, Area::new(x, 9, 4, 3), goal));
        let all = sides.concat();
        game.until(120.0, |game| {
            assert!(riders(game, &sides[0]) * riders(game, &sides[1]) == 0 && overlap(game, &all) < 0.1);
            game.all_are(AgentState::Arrived, &all)
        });
    }
}

#[test]
fn nobody_lands_on_one_who_holds_the_exit() {
    let mut game = ladder(21, |link| link);
    let pair = [game.walker([25.0, 10.5], [40.0, 10.5]), game.holder([31.5, 10.5])];
    game.until(15.0, |game| {
        assert!(overlap(game, &pair) < 0.05);
        game.state(pair[0]) == AgentState::Arrived
    });
}

#[test]
fn a_rider_waits_until_there_is_room_on_a_ledge() {
    let mut game = ladder(21, |link| link);
    game.grid().paint(Area::new(31, 0, 30, 21), Terrain::WALL);
    game.grid().clear(Area::cell(ivec2(31, 10)));
    let (climber, sentry) = (game.walker([25.0, 10.5], [31.5, 10.5]), game.idler([31.5, 10.5]));
    game.run(10.0);
    assert_eq!(game.state(climber), AgentState::Crossing);
    game.despawn(sentry);
    game.until_arrived(1.0, &[climber]);
}

#[test]
fn a_link_needs_its_key_and_a_body_that_fits() {
    let mut game = ladder(21, |link| Link { keys: 2, max_width: 1, ..link });
    for (radius, keys, state) in
        [(0.5, 2, AgentState::Arrived), (0.4, 1, AgentState::Partial), (0.6, 2, AgentState::Partial)]
    {
        let agent = game.place(Agent::new(radius, 3.0).with_profile(Profile::default().with_keys(keys)), [20.0, 10.0]);
        game.send(agent, [40.0, 10.0]);
        game.until(15.0, |game| game.state(agent) == state);
        game.despawn(agent);
    }
}

#[test]
fn the_game_ends_a_crossing_when_it_likes() {
    let mut game = ladder(21, |link| link);
    game.add_observer(|it: On<LinkEntered>, mut commands: Commands| {
        _ = commands.entity(it.entity).queue(EndCrossing::after(f32::INFINITY))
    });
    let agents = [game.walker([25.0, 10.5], [40.0, 10.5]), game.walker([23.0, 10.5], [40.0, 10.5])];
    game.run(20.0);
    assert_eq!(agents.map(|it| game.state(it)), [AgentState::Crossing, AgentState::Waiting]);
    command(&mut game, agents[0], EndCrossing::now());
    game.run(0.2);
    assert!(game.at(agents[0]).x > 31.0 && game.state(agents[1]) == AgentState::Crossing);
}

#[test]
fn the_tail_of_a_queue_takes_the_long_way_round() {
    let mut game = ladder(45, |link| link);
    let alone = game.walker([18.0, 10.0], [45.0, 10.0]);
    assert!(game.until_arrived(30.0, &[alone]) < 13.0);
    game.despawn(alone);

    let (agents, mut climbers) =
        (party(&mut game, Area::new(15, 8, 6, 5), [45.0, 10.0]), std::collections::BTreeSet::new());
    // All by the ladder would take 100 seconds, and the way round takes 23.
    game.until(40.0, |game| {
        climbers.extend(agents.iter().copied().filter(|&it| game.state(it) == AgentState::Crossing));
        game.all_are(AgentState::Arrived, &agents)
    });
    assert!((4..10).contains(&climbers.len()), "{} climb", climbers.len());
}
