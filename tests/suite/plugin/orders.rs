use bevy::prelude::*;
use throng::grid::centre_of;
use throng::prelude::*;

use crate::game::{Game, walled};

fn field() -> Game {
    Game::new(walled(80, 60, &[]))
}

#[test]
fn every_order_ends_in_one_outcome() {
    let mut game = field();
    let agent = game.walker((5.5, 5.5), (70.5, 5.5));
    game.run(1.0);
    game.send(agent, (70.5, 5.5));
    game.run(1.0);
    assert_eq!(game.outcomes(agent), []);
    game.entity_mut(agent).remove::<Destination>();
    game.run(1.0);
    assert_eq!((game.state(agent), game.velocity(agent)), (AgentState::Idle, Vec2::ZERO));
    for _ in 0..2 {
        game.send(agent, (12.5, 7.5));
        game.run(3.0);
    }
    assert_eq!(game.outcomes(agent), [Outcome::Cancelled, Outcome::Arrived, Outcome::Arrived]);
    assert!(game.at(agent).distance(vec2(12.5, 7.5)) < 0.1);
}

#[test]
fn stops_are_visited_in_order_and_can_be_added_on_the_way() {
    let mut game = field();
    let (agent, mut stops) = (game.idler((5.5, 5.5)), vec![vec2(5.5, 20.5), vec2(20.5, 20.5), vec2(20.5, 5.5)]);
    game.give(agent, Destination::point(stops[2]).then(stops[1]));
    game.run(6.0);
    game.get_mut::<Destination>(agent).unwrap().push(stops[0]);
    stops.pop();
    let seconds = game.until(20.0, |game| {
        stops.pop_if(|stop| stop.distance(game.at(agent)) < 0.5);
        game.state(agent) == AgentState::Arrived
    });
    assert!(stops.is_empty() && seconds < 10.0);
    assert_eq!(game.outcomes(agent), [Outcome::Arrived]);
}

#[test]
fn a_range_stops_short_even_of_a_goal_in_a_wall() {
    let mut game = Game::new(walled(80, 60, &[[38, 28, 4, 4]]));
    let agent = game.idler((5.5, 30.0));
    game.give(agent, Destination::point(vec2(40.0, 30.0)).within(8.0));
    game.until_arrived(12.0, &[agent]);
    game.run(1.0);
    assert!((6.9..=8.0).contains(&game.at(agent).distance(vec2(40.0, 30.0))));
}

#[test]
fn the_nearest_goal_that_can_be_reached_is_chosen() {
    let mut game = Game::new(walled(80, 60, &[[8, 0, 1, 60]]));
    let agent = game.idler((10.5, 5.5));
    game.give(agent, Destination::nearest([vec2(6.5, 5.5), vec2(70.5, 5.5), vec2(10.5, 25.5)]));
    game.until_arrived(9.0, &[agent]);
    assert!(game.at(agent).distance(vec2(10.5, 25.5)) < 0.2);
}

#[test]
fn a_chase_goes_on_when_the_target_moves_off_and_ends_when_it_is_gone() {
    let mut game = field();
    let (prey, hunter) = (game.place(Agent::new(0.4, 1.5), (20.5, 5.5)), game.idler((5.5, 5.5)));
    game.give(hunter, Destination::entity(prey));
    game.until_arrived(8.0, &[hunter]);
    game.run(2.0);
    game.send(prey, (20.5, 25.5));
    game.run(16.0);
    assert!(game.at(hunter).distance(game.at(prey)) < 2.0 && game.at(prey).y > 25.0);
    game.teleport(prey, (70.5, 50.5));
    game.run(1.0);
    game.despawn(prey);
    game.run(1.0);
    assert_eq!((game.state(hunter), game.outcomes(hunter).pop()), (AgentState::Idle, Some(Outcome::Cancelled)));
}

fn marched(order: impl Fn(GroupOrder) -> GroupOrder) -> (Vec<Vec2>, Vec<Vec2>) {
    let mut game = field();
    let starts: Vec<Vec2> = Area::new(3, 10, 2, 8).cells().map(|cell| centre_of(cell * 2)).collect();
    let squad: Vec<_> = starts.iter().map(|&start| game.idler(start)).collect();
    game.commands().queue(order(GroupOrder::new(squad.clone(), vec2(60.0, 27.5))));
    game.flush();
    game.until_arrived(25.0, &squad);
    game.run(3.0);
    (starts, squad.iter().map(|&agent| game.at(agent)).collect())
}

#[test]
fn formations_take_their_shape_without_crossing() {
    let shapes = [
        (Formation::Line, vec2(0.0, 18.0)),
        (Formation::Box, vec2(3.6, 3.6)),
        (Formation::AsItStands, vec2(2.0, 14.0)),
    ];
    for (formation, size) in shapes {
        let (starts, ends) = marched(|order| order.in_formation(formation));
        let (low, high) = ends.iter().fold((Vec2::MAX, Vec2::MIN), |(low, high), &end| (low.min(end), high.max(end)));
        assert!(
            (high - low).abs_diff_eq(size, 0.5) && low.midpoint(high).distance(vec2(60.0, 27.5)) < 0.3,
            "{formation:?}"
        );
        for (a, b) in (0..16).flat_map(|a| (0..a).map(move |b| (a, b))) {
            assert!((starts[a] - starts[b]).dot(ends[a] - ends[b]) > -1.0, "{formation:?}");
        }
    }
}

#[test]
fn a_group_in_step_keeps_to_its_slowest() {
    let mut game = field();
    let pair = [game.place(Agent::new(0.4, 2.0), (5.5, 10.5)), game.place(Agent::new(0.4, 6.0), (5.5, 15.5))];
    game.commands().queue(GroupOrder::new(pair, vec2(60.0, 13.0)).in_formation(Formation::AsItStands).in_step());
    game.flush();
    game.watch(10.0, |game| assert!((game.at(pair[0]).x - game.at(pair[1]).x).abs() < 0.1));
    assert!(game.at(pair[0]).x > 25.0);
}

#[test]
fn an_order_that_is_done_is_left_behind() {
    let mut game = field();
    let agent = game.walker((5.5, 5.5), (8.5, 5.5));
    game.run(3.0);
    game.teleport(agent, (40.5, 40.5));
    game.run(3.0);
    assert_eq!(game.at(agent), vec2(40.5, 40.5));
    game.get_mut::<Destination>(agent).unwrap().push(vec2(45.5, 40.5));
    game.run(3.0);
    assert_eq!(game.outcomes(agent), [Outcome::Arrived; 2]);
}

#[test]
fn a_formation_fits_itself_to_walls_and_passes_over_bad_members() {
    let mut game = Game::new(walled(80, 60, &[[40, 0, 2, 50]]));
    let good: Vec<_> = Area::new(20, 8, 6, 4).cells().map(|cell| game.idler(centre_of(cell))).collect();
    let bad = [game.idler(Vec2::NAN), game.place(Agent::new(0.4, 0.0), (5.5, 5.5)), game.map];
    let order =
        GroupOrder::new(good.iter().copied().chain(bad), vec2(38.5, 10.0)).in_formation(Formation::Box).in_step();
    game.commands().queue(order);
    game.flush();
    game.until_arrived(20.0, &good);
    assert!(good.iter().all(|&agent| (33.0..40.0).contains(&game.at(agent).x)));
}

#[test]
fn an_order_that_is_dropped_at_any_tick_ends_once() {
    for (ticks, replaced) in (1..70).flat_map(|ticks| [(ticks, false), (ticks, true)]) {
        let mut game = Game::new(walled(40, 20, &[]));
        let agent = game.idler((2.0, 5.0));
        game.give(agent, Destination::point(vec2(5.0, 5.0)).then(vec2(5.0, 15.0)));
        (0..ticks).for_each(|_| game.tick());
        match replaced {
            true => _ = game.send(agent, (30.0, 5.0)),
            false => _ = game.entity_mut(agent).remove::<Destination>(),
        }
        game.run(1.0);
        assert_eq!(game.outcomes(agent), [Outcome::Cancelled], "after {ticks} ticks");
    }
}

fn building(game: &mut Game, centre: Vec2, size: Vec2) -> Entity {
    game.spawn((Obstacle::new(size), Transform::from_translation(centre.extend(0.0)))).id()
}

#[test]
fn the_nearest_of_several_buildings_is_met_on_its_near_side() {
    let mines = [vec2(10.5, 10.5), vec2(30.5, 10.5)];
    for (start, side) in [((24.0, 10.5), (28.6, 10.5)), ((30.5, 19.0), (30.5, 12.4)), ((2.0, 9.0), (7.6, 10.5))] {
        let mut game = Game::new(walled(40, 20, &[]));
        building(&mut game, mines[0], Vec2::splat(5.0));
        building(&mut game, mines[1], Vec2::splat(3.0));
        let worker = game.idler(start);
        game.give(worker, Destination::nearest(mines));
        game.until_arrived(4.0, &[worker]);
        assert!(game.at(worker).distance(side.into()) < 0.3, "{}", game.at(worker));
    }
}

#[test]
fn a_long_building_is_reached_on_touching_it() {
    for start in [(20.0, 19.0), (2.0, 10.5), (33.0, 2.0)] {
        let mut game = Game::new(walled(40, 20, &[]));
        let (wall, agent) = (building(&mut game, vec2(20.0, 10.5), vec2(12.0, 1.0)), game.idler(start));
        game.give(agent, Destination::entity(wall));
        game.until_arrived(8.0, &[agent]);
        assert!(Area::new(14, 10, 12, 1).distance(game.at(agent)) < 0.65);
    }
}

#[test]
fn stops_queued_behind_a_chase_outlive_its_target() {
    for (seconds, queued_first) in [(1.0, true), (1.0, false), (6.0, false)] {
        let (mut game, next) = (Game::new(walled(40, 20, &[])), vec2(5.0, 15.0));
        let (agent, target) = (game.idler((2.0, 5.0)), game.idler((20.0, 5.0)));
        let chase = Destination::entity(target).within(4.0);
        game.give(agent, if queued_first { Destination::entity(target).then(next) } else { chase });
        game.run(seconds);
        game.despawn(target);
        game.run(0.5);
        if !queued_first {
            GroupOrder::new([agent], next).queued().apply(&mut game.world);
        }
        game.until(10.0, |game| game.state(agent) == AgentState::Arrived && game.at(agent).distance(next) < 0.2);
        assert_eq!(game.outcomes(agent).len(), if queued_first { 1 } else { 2 });
    }
}

#[test]
fn a_chaser_that_has_arrived_is_in_range() {
    let mut game = Game::new(walled(60, 20, &[]));
    let (archer, target) = (game.idler((2.0, 5.0)), game.idler((12.0, 5.0)));
    game.give(archer, Destination::entity(target).within(5.0));
    game.watch(30.0, |game| {
        game.teleport(target, game.at(target) + Vec2::X * 0.005);
        assert!(game.state(archer) != AgentState::Arrived || game.at(archer).distance(game.at(target)) < 5.03);
    });
    assert_eq!(game.outcomes(archer), [Outcome::Arrived]);
    assert!(game.at(archer).x > 11.0);
}

#[test]
fn a_building_does_not_push_an_agent_through_a_wall() {
    let mut game = Game::new(walled(20, 12, &[[10, 0, 1, 12]]));
    let agent = game.idler((9.5, 5.5));
    game.tick();
    building(&mut game, vec2(7.5, 5.5), Vec2::splat(5.0));
    game.watch(4.0, |game| assert!(game.at(agent).x < 10.0));
    let place = game.at(agent);
    assert!(crate::game::wall_depth(&game.grid(), place, 0.4) < 0.05);
}

#[test]
fn later_stops_outlast_a_blockage() {
    let mut game = Game::new(walled(30, 11, &[[15, 0, 1, 5], [15, 6, 1, 5]]));
    let (holder, agent, last) = (game.holder((15.5, 5.5)), game.idler((10.5, 5.5)), vec2(25.0, 9.0));
    game.give(agent, Destination::point(vec2(20.0, 5.5)).then(last));
    game.until(15.0, |game| game.state(agent) == AgentState::Blocked);
    game.despawn(holder);
    game.until_arrived(15.0, &[agent]);
    assert!(game.at(agent).distance(last) < 0.2);
}

#[test]
fn a_bad_later_stop_or_a_lost_target_ends_the_order_once() {
    let mut game = Game::new(walled(40, 20, &[]));
    let [tourist, chaser, target] = [(2.0, 5.0), (2.0, 15.0), (38.0, 15.0)].map(|place| game.idler(place));
    game.give(tourist, Destination::point(vec2(5.0, 5.0)).then(vec2(500.0, 5.0)));
    game.watch(3.0, |game| _ = game.give(chaser, Destination::entity(target)));
    game.despawn(target);
    game.run(1.0);
    assert_eq!([tourist, chaser].map(|it| game.outcomes(it)), [[Outcome::Invalid], [Outcome::Cancelled]]);
}
