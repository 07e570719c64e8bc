//! What counts as in range.

use throng::Rejected;

use super::*;
use crate::game::walled;

#[test]
fn the_rear_ranks_get_into_range_too() {
    for count in [24, 50] {
        let mut game = Game::new(walled(40, 24, &[]));
        let (goal, archers) = (vec2(28.0, 12.0), block(&mut game, [1.5, 8.5], count, 8));
        order(&mut game, &archers, &Destination::point(goal).within(4.0));
        game.until_arrived(30.0, &archers);
        game.run(5.0);
        assert!(game.all_are(AgentState::Arrived, &archers));
        assert!(archers.iter().all(|&it| game.at(it).distance(goal) <= 4.0 && game.outcomes(it) == [Outcome::Arrived]));
    }
}

#[test]
fn the_front_moves_up_in_a_passage() {
    let mut game = Game::new(walled(40, 13, &[[12, 0, 28, 5], [12, 8, 28, 5]]));
    let (goal, archers) = (vec2(30.0, 6.5), block(&mut game, [3.5, 4.5], 12, 4));
    order(&mut game, &archers, &Destination::point(goal).within(6.0));
    game.until_arrived(25.0, &archers);
}

#[test]
fn the_near_side_of_a_cliff_will_do() {
    let mut game = Game::new(walled(30, 60, &[[14, 0, 2, 57]]));
    let archer = game.idler([2.5, 5.5]);
    game.give(archer, Destination::point(vec2(18.5, 5.5)).within(6.0));
    assert!(walked(&mut game, archer, 10.0, |game| game.state(archer) == AgentState::Arrived) <= 13.0);
}

#[test]
fn the_way_into_range_is_the_shortest_round_walls_too() {
    let mut game = Game::new(walled(40, 60, &[[20, 0, 2, 57], [8, 0, 1, 12]]));
    let (archer, start) = (game.idler([2.5, 5.5]), vec2(2.5, 5.5));
    let goal = vec2(24.5, 5.5);
    let in_range =
        Area::new(0, 0, 40, 60).cells().map(|cell| cell.as_vec2() + 0.5).filter(|it| it.distance(goal) <= 7.0);
    let routes = in_range.map(|end| game.grid().route(&Agent::default(), start, end).length() as f32);
    let shortest = routes.fold(f32::MAX, f32::min);
    game.give(archer, Destination::point(goal).within(7.0));
    assert!(walked(&mut game, archer, 15.0, |game| game.state(archer) == AgentState::Arrived) <= shortest + 1.0);
}

#[test]
fn a_range_can_run_from_edge_to_edge() {
    let mut game = Game::new(walled(60, 30, &[]));
    let giant = game.place(Agent::new(2.0, 3.0), [30.0, 8.0]);
    let hall = game.spawn((Obstacle::new(vec2(10.0, 4.0)), Transform::from_xyz(30.0, 22.0, 0.0))).id();
    let archers = [game.idler([3.0, 8.0]), game.idler([3.0, 22.0])];
    for (archer, target) in archers.into_iter().zip([giant, hall]) {
        game.give(archer, Destination::entity(target).within(3.0).edge_to_edge());
    }
    game.until_arrived(10.0, &archers);
    game.run(2.0);
    let gaps = [game.at(archers[0]).distance(game.at(giant)) - 2.0 - RADIUS, 25.0 - game.at(archers[1]).x - RADIUS];
    assert!(gaps.iter().all(|gap| (2.4..=3.0).contains(gap)), "{gaps:?}");
}

#[test]
fn a_least_range_is_kept_as_the_target_comes_on() {
    let mut game = Game::new(walled(60, 30, &[]));
    let (target, mortar) = (game.place(Agent::new(RADIUS, 1.5), [20.0, 15.0]), game.idler([21.5, 15.0]));
    game.give(mortar, Destination::entity(target).within(9.0).beyond(5.0));
    assert!(walked(&mut game, mortar, 3.0, |game| game.state(mortar) == AgentState::Arrived) < 4.5);
    game.run(1.0);
    game.send(target, [45.0, 15.0]);
    game.watch(20.0, |game| assert!((4.9..=9.1).contains(&game.at(mortar).distance(game.at(target)))));
    assert_eq!(game.outcomes(mortar), [Outcome::Arrived]);
}

#[test]
fn a_line_of_fire_is_stopped_by_walls_and_not_by_water() {
    for (terrain, is_stopped) in [(Terrain::WALL, true), (Terrain::WATER, false)] {
        let mut grid = walled(40, 30, &[]);
        grid.paint(Area::new(18, 0, 3, 24), terrain);
        let mut game = Game::new(grid);
        let (target, archers) = (game.idler([23.5, 8.5]), block(&mut game, [3.5, 7.5], 6, 3));
        order(&mut game, &archers, &Destination::entity(target).within(8.0).in_line_of_fire());
        game.until_arrived(if is_stopped { 20.0 } else { 7.0 }, &archers);
        assert!(archers.iter().all(|&it| (game.at(it).x > 21.0) == is_stopped), "{terrain:?}");
    }
}

#[test]
fn a_building_does_not_hide_its_own_middle() {
    let mut game = Game::new(walled(60, 40, &[]));
    let hall = game.spawn((Obstacle::new(vec2(8.0, 4.0)), Transform::from_xyz(31.0, 20.0, 0.0))).id();
    let archers = block(&mut game, [6.5, 16.5], 40, 8);
    order(&mut game, &archers, &Destination::entity(hall).within(8.0).in_line_of_fire());
    game.until_arrived(25.0, &archers);
}

#[test]
fn a_line_of_fire_is_found_through_a_window() {
    let mut grid = walled(40, 30, &[[20, 10, 9, 9]]);
    grid.paint(Area::new(21, 11, 7, 7), Terrain::GROUND);
    grid.paint(Area::new(24, 10, 1, 1), Terrain::WATER);
    let mut game = Game::new(grid);
    let (target, archer) = (game.idler([24.5, 14.5]), game.idler([3.5, 20.5]));
    game.give(archer, Destination::entity(target).within(9.0).in_line_of_fire().exact());
    game.until_arrived(15.0, &[archer]);
    assert!(game.at(archer).y < 10.0 && (game.at(archer).x - 24.5).abs() < 1.2);
}

#[test]
fn a_range_that_nothing_satisfies_is_refused() {
    #[derive(Resource, Default)]
    struct Said(String);
    let mut game = Game::new(walled(20, 20, &[]));
    game.init_resource::<Said>();
    game.add_observer(|it: On<Rejected>, mut said: ResMut<Said>| said.0 = it.error.to_string());
    let agent = game.idler([3.0, 3.0]);
    game.give(agent, Destination::point(vec2(9.0, 9.0)).within(2.0).beyond(5.0));
    game.tick();
    assert_eq!(game.outcomes(agent), [Outcome::Invalid]);
    assert!(game.resource::<Said>().0.contains("least range"), "{}", game.resource::<Said>().0);
}

#[test]
fn the_event_says_which_order_ended() {
    #[derive(Resource, Default)]
    struct Heard(Vec<(u32, Option<Entity>, Outcome)>);
    let mut game = Game::new(walled(30, 20, &[]));
    game.init_resource::<Heard>();
    game.add_observer(|it: On<OrderEnded>, mut heard: ResMut<Heard>| heard.0.push((it.tag, it.target, it.outcome)));
    let (agent, prey) = (game.idler([3.0, 3.0]), game.idler([25.0, 3.0]));
    game.give(agent, Destination::point(vec2(20.0, 15.0)).tagged(1));
    game.run(1.0);
    game.give(agent, Destination::entity(prey).tagged(2));
    game.run(1.0);
    game.despawn(prey);
    game.run(1.0);
    game.give(agent, Destination::point(vec2(9.0, 9.0)).tagged(3));
    game.run(5.0);
    let told = [(1, None, Outcome::Cancelled), (2, Some(prey), Outcome::Cancelled), (3, None, Outcome::Arrived)];
    assert_eq!(game.resource::<Heard>().0, told);
}
