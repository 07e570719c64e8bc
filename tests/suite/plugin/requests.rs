use bevy::prelude::*;
use rand::RngExt;
use throng::prelude::*;
use throng::search::Algorithm;

use crate::game::{Game, dice, walled};

/// A wall down the middle, so that a trip across needs a search.
fn divided() -> Game {
    Game::new(walled(200, 200, &[[100, 0, 2, 190]]))
}

fn spot(index: usize) -> Vec2 {
    vec2(2.5 + (index % 90) as f32, 2.5 + (index / 90) as f32 * 2.0)
}

/// Agents on the left with a goal each on the right.
fn crossers(game: &mut Game, count: usize, priority: Priority) -> Vec<Entity> {
    let crosser = |index| {
        let agent = game.idler(spot(index));
        game.give(agent, Destination::point(spot(index) + Vec2::X * 104.0).with_priority(priority))
    };
    (0..count).map(crosser).collect()
}

#[test]
fn a_replaced_order_never_gets_its_route() {
    let mut game = divided();
    game.settings().scheduler.expansions_per_tick = 5;
    let agent = game.walker((90.5, 5.5), (190.5, 5.5));
    game.run(0.1);
    assert_eq!((game.state(agent), game.pending()), (AgentState::Planning, 1));
    game.send(agent, (80.5, 5.5));
    game.watch(5.0, |game| assert!(game.waypoints(agent).iter().all(|point| point.x < 100.0)));
    assert_eq!(game.outcomes(agent), [Outcome::Cancelled, Outcome::Arrived]);
}

#[test]
fn despawned_agents_leave_nothing_behind() {
    let mut game = divided();
    game.settings().scheduler.jobs_per_tick = 20;
    let old = crossers(&mut game, 500, Priority::Normal);
    game.run(0.1);
    assert!(game.pending() > 400);
    old.into_iter().for_each(|agent| _ = game.despawn(agent));
    let new: Vec<_> = (0..500).map(|index| game.idler(spot(index))).collect();
    game.run(1.0);
    assert_eq!(game.pending(), 0);
    assert!(game.all_are(AgentState::Idle, &new) && new.iter().all(|&agent| game.waypoints(agent).is_empty()));
}

#[test]
fn an_urgent_order_jumps_the_queue_and_starves_nobody() {
    let mut game = divided();
    (game.settings().scheduler.jobs_per_tick, game.settings().scheduler.cache_bytes) = (1, 0);
    let background = crossers(&mut game, 5000, Priority::Background);
    let hero = game.idler((95.5, 150.5));
    for round in 0..40 {
        game.run(round as f32 % 4.0 / 30.0);
        game.give(
            hero,
            Destination::point(vec2(110.5 + 20.0 * (round % 4) as f32, 150.5)).with_priority(Priority::Urgent),
        );
        game.until(0.11, |game| game.state(hero) == AgentState::Walking);
    }
    let served = |game: &Game| background.iter().filter(|&&agent| game.state(agent) != AgentState::Planning).count();
    let before = served(&game);
    for tick in 0..80 {
        for row in [160.5, 162.5] {
            let agent = game.idler((2.5 + tick as f32, row));
            game.give(agent, Destination::point(vec2(110.5 + tick as f32, row)).with_priority(Priority::Urgent));
        }
        game.tick();
    }
    assert!(served(&game) >= before + 15, "{before} and then {}", served(&game));
}

#[test]
fn a_tick_keeps_to_its_budget() {
    for algorithm in [Algorithm::Auto, Algorithm::Astar] {
        let mut game = divided();
        game.settings().search.algorithm = algorithm;
        (game.settings().scheduler.jobs_per_tick, game.settings().scheduler.expansions_per_tick) = (7, 20_000);
        let agents = crossers(&mut game, 60, Priority::Normal);
        let mut last = game.totals();
        game.until(20.0, |game| {
            let (now, then) = (game.totals(), std::mem::replace(&mut last, game.totals()));
            assert!(now.searches - then.searches <= 7 && now.expansions - then.expansions <= 20_000);
            game.all_are(AgentState::Walking, &agents)
        });
    }
}

#[test]
fn orders_into_a_sealed_room_cost_no_flood_and_wait_for_a_change() {
    let mut game = Game::new(walled(200, 200, &[[150, 150, 12, 12]]));
    game.grid().clear(Area::new(151, 151, 10, 10));
    let exact = |game: &mut Game, index| {
        let agent = game.idler(spot(index));
        game.give(agent, Destination::point(vec2(152.0 + index as f32 / 100.0, 155.5)).exact())
    };
    let agents: Vec<_> = (0..500).map(|index| exact(&mut game, index)).collect();
    game.run(0.5);
    assert!(agents.iter().all(|&agent| game.outcomes(agent) == [Outcome::Unreachable]));
    game.grid().block(Area::new(10, 100, 2, 2));
    game.run(5.0);
    assert_eq!((game.totals().requests, game.totals().expansions), (500, 0));
    game.grid().clear(Area::new(150, 154, 1, 3));
    game.run(0.5);
    assert!(game.all_are(AgentState::Walking, &agents));
}

#[test]
fn one_goal_takes_one_search_and_plain_sight_takes_none() {
    let mut game = divided();
    let near = game.walker((5.5, 195.5), (60.5, 150.5));
    game.tick();
    assert_eq!((game.state(near), game.totals().searches), (AgentState::Walking, 0));
    let army: Vec<_> = (0..2000).map(|index| game.walker(spot(index * 3), (190.5, 5.5))).collect();
    game.run(0.1);
    assert!(game.all_are(AgentState::Walking, &army));
    assert_eq!(game.totals().searches, 1);
}

#[test]
fn a_cached_route_is_reused_and_joined() {
    let mut game = divided();
    let first = game.walker((50.5, 5.5), (190.5, 5.5));
    game.run(0.1);
    let on_the_way = game.waypoints(first)[0].lerp(game.waypoints(first)[1], 0.5) + Vec2::X;
    let later = [game.walker((50.7, 5.2), (190.3, 5.6)), game.walker(on_the_way, (190.5, 5.5))];
    game.tick();
    assert_eq!((game.totals().searches, game.totals().cache_hits), (1, 2));
    assert_eq!(later.map(|agent| game.waypoints(agent).pop()), [Some(vec2(190.3, 5.6)), Some(vec2(190.5, 5.5))]);
}

#[test]
fn chasers_keep_moving_and_search_seldom() {
    let mut game = Game::new(walled(100, 60, &[[30, 15, 1, 30], [15, 15, 15, 1], [15, 44, 15, 1]]));
    let target = game.spawn(Transform::from_xyz(60.0, 30.0, 0.0)).id();
    let chaser = |index: u32| {
        let agent = game.idler((22.5 + (index % 4) as f32, 27.5 + (index / 4) as f32));
        game.give(agent, Destination::entity(target).within(2.0))
    };
    let chasers: Vec<_> = (0..20).map(chaser).collect();
    let (mut ticks, mut standing) = (0.0_f32, 0);
    let seconds = game.until(60.0, |game| {
        ticks += 1.0;
        game.teleport(target, vec2(60.0, 30.0) + Vec2::from_angle(ticks / 200.0) * 8.0);
        let caught = |agent: Entity| game.outcomes(agent).contains(&Outcome::Arrived);
        let has_room =
            |agent: Entity| game.get::<throng::Walker>(agent).unwrap().reason() != throng::Reason::AwaitingRoom;
        let stands = |agent: Entity| !caught(agent) && has_room(agent) && game.velocity(agent) == Vec2::ZERO;
        standing += chasers.iter().filter(|&&it| ticks > 10.0 && stands(it)).count();
        chasers.iter().all(|&agent| caught(agent))
    });
    assert!(standing < 20 && (game.totals().requests as f32) < 2.0 * 20.0 * seconds, "{standing} {:?}", game.totals());
}

#[test]
fn a_goal_that_is_set_anew_every_tick_is_still_reached() {
    let mut game = divided();
    let (agent, dice) = (game.idler((95.5, 170.5)), &mut dice(0));
    let seconds = game.until(30.0, |game| {
        game.send(agent, vec2(110.0, 170.0) + dice.random::<f32>());
        game.at(agent).distance(vec2(110.5, 170.5)) < 1.0
    });
    assert!(seconds < 16.0 && (game.totals().searches as f32) < 2.0 * seconds);
}

#[test]
fn an_interval_replans_everybody_but_not_at_once() {
    let mut game = divided();
    game.settings().scheduler.replan_interval = 2.0;
    crossers(&mut game, 90, Priority::Normal);
    game.run(1.0);
    let (mut last, mut busiest) = (game.totals().requests, 0);
    game.watch(2.0, |game| {
        busiest = busiest.max(game.totals().requests - std::mem::replace(&mut last, game.totals().requests))
    });
    assert!(last >= 180 && busiest < 20, "{last} in all, {busiest} in one tick");
}
