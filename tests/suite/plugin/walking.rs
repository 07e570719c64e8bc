use bevy::prelude::*;
use rand::seq::SliceRandom;
use throng::avoidance::AvoidanceMode;
use throng::grid::centre_of;
use throng::prelude::*;
use throng::{Avoidance, Walker};

use crate::game::{Game, dice, wall_depth, walled};

/// A room 20 wide at each end of a passage 10 long.
fn two_rooms(passage: i32) -> Game {
    Game::new(walled(50, 21, &[[20, 0, 10, 9], [20, 9 + passage, 10, 12]]))
}

#[test]
fn a_crowd_in_a_pen_stays_in_and_comes_to_rest() {
    let mut game = Game::new(walled(60, 40, &[[30, 0, 1, 40]]));
    let agents: Vec<_> =
        Area::new(5, 10, 15, 20).cells().map(|cell| game.walker(centre_of(cell), (50.0, 20.0))).collect();
    game.watch(30.0, |game| assert!(agents.iter().all(|&agent| game.at(agent).x < 29.62)));
    assert!(game.all_are(AgentState::Partial, &agents));
    assert!(agents.iter().all(|&agent| game.get::<Walker>(agent).unwrap().is_asleep()));
}

#[test]
fn walls_hold_in_every_mode_at_any_speed() {
    for mode in [AvoidanceMode::Orca, AvoidanceMode::PotentialField, AvoidanceMode::PushApart, AvoidanceMode::None] {
        for speed in [3.0, 40.0, 5000.0] {
            let mut game = two_rooms(2);
            game.settings().avoidance.mode = mode;
            println!("{mode:?} at {speed}");
            let mut runner = |cell| {
                let agent = game.place(Agent::new(0.4, speed), centre_of(cell));
                game.send(agent, (40.0, 3.0))
            };
            let agents: Vec<_> = Area::new(10, 2, 6, 6).cells().map(&mut runner).collect();
            game.until(40.0, |game| {
                let places: Vec<_> = agents.iter().map(|&agent| game.at(agent)).collect();
                assert!(places.iter().all(|&place| wall_depth(&game.grid(), place, 0.4) < 0.05), "{mode:?} at {speed}");
                game.all_are(AgentState::Arrived, &agents)
            });
        }
    }
}

/// Moves an agent as physics would, which unlike a teleport keeps its route.
fn shove(game: &mut Game, agent: Entity, to: (f32, f32)) {
    game.give(agent, VelocityOnly);
    game.tick();
    game.teleport(agent, to);
    game.tick();
    game.entity_mut(agent).remove::<VelocityOnly>();
}

#[test]
fn an_agent_shoved_past_a_corner_goes_on() {
    let mut game = Game::new(walled(40, 30, &[[20, 0, 1, 20]]));
    let agent = game.walker((17.5, 12.5), (35.5, 12.5));
    game.run(2.0);
    shove(&mut game, agent, (23.0, 21.0));
    game.run(0.4);
    game.until(6.0, |game| {
        assert!(game.velocity(agent).x >= 0.0);
        game.state(agent) == AgentState::Arrived
    });
    assert_eq!(game.totals().requests, 1);
}

#[test]
fn an_agent_shoved_behind_a_wall_mends_its_route() {
    let mut game = Game::new(walled(40, 30, &[[20, 0, 1, 20], [10, 22, 10, 1], [19, 22, 1, 8]]));
    let agent = game.walker((5.5, 15.5), (35.5, 12.5));
    game.run(2.0);
    shove(&mut game, agent, (17.5, 24.5));
    game.until_arrived(14.0, &[agent]);
}

#[test]
fn a_late_route_causes_no_step_back_and_no_pause() {
    let mut game = Game::new(walled(300, 60, &[[250, 0, 1, 50]]));
    game.settings().scheduler.cache_bytes = 0;
    let agent = game.walker((5.5, 5.5), (295.5, 5.5));
    game.run(1.0);
    game.settings().scheduler.expansions_per_tick = (game.totals().expansions as u32 / 20).max(1);
    game.settings().scheduler.replan_interval = 1.0;
    game.watch(10.0, |game| assert!(game.velocity(agent).x > 2.8));
    assert!(game.resource::<throng::Stats>().wait_percentile(1.0) >= 15);
}

#[test]
fn idle_allies_make_way_and_go_back() {
    let mut game = two_rooms(3);
    let places = [9.5, 10.5, 11.5].map(|y| vec2(25.5, y));
    let allies = places.map(|place| game.idler(place));
    let agent = game.walker((15.5, 10.5), (40.5, 10.5));
    game.until_arrived(11.0, &[agent]);
    game.run(8.0);
    for (ally, place) in allies.into_iter().zip(places) {
        assert!(
            game.at(ally).distance(place) < 0.2
                && game.state(ally) == AgentState::Idle
                && game.outcomes(ally).is_empty()
        );
    }
}

#[test]
fn holders_do_not_move_and_the_walker_goes_on_once_they_leave() {
    let mut game = two_rooms(3);
    let places = [9.5, 10.5, 11.5].map(|y| vec2(25.5, y));
    let holders = places.map(|place| game.holder(place));
    let agent = game.walker((15.5, 10.5), (40.5, 10.5));
    game.watch(15.0, |game| assert_eq!(holders.map(|holder| game.at(holder)), places));
    assert_eq!((game.state(agent), game.outcomes(agent)), (AgentState::Blocked, vec![Outcome::Blocked]));
    game.entity_mut(holders[1]).remove::<HoldPosition>();
    game.until_arrived(10.0, &[agent]);
}

#[test]
fn a_blocker_that_leaves_needs_no_new_order() {
    let mut game = two_rooms(1);
    let (blocker, agent) = (game.holder((20.5, 9.5)), game.walker((15.5, 10.5), (40.5, 10.5)));
    game.run(5.0);
    assert_eq!(game.state(agent), AgentState::Blocked);
    game.entity_mut(blocker).remove::<HoldPosition>().insert(Destination::point(vec2(45.0, 2.0)));
    game.until_arrived(15.0, &[agent]);
}

#[test]
fn a_plugged_door_is_passed_over_for_the_other() {
    let trip = |plug: fn(&mut Game, (f32, f32))| {
        let mut game = Game::new(walled(40, 40, &[[20, 0, 1, 8], [20, 10, 1, 10], [20, 22, 1, 18]]));
        [8.5, 9.5].into_iter().for_each(|y| plug(&mut game, (20.5, y)));
        let agent = game.walker((5.5, 9.0), (35.5, 9.0));
        game.until_arrived(60.0, &[agent])
    };
    let alone = trip(|game, (x, y)| game.grid().block(Area::new(x as i32, y as i32, 1, 1)));
    assert!(trip(|game, at| _ = game.holder(at)) < alone + 5.0);
    // Paused agents are found only by running into them.
    let paused = |game: &mut Game, at| {
        let agent = game.idler(at);
        game.give(agent, Paused);
    };
    assert!(trip(paused) < alone + 20.0);
}

#[test]
fn a_holder_on_a_corner_or_on_the_goal_is_got_round() {
    let mut game = Game::new(walled(40, 30, &[[20, 0, 1, 20]]));
    let agent = game.walker((15.5, 5.5), (25.5, 5.5));
    game.run(1.0);
    let corner = game.waypoints(agent)[1];
    game.holder(corner);
    game.holder((25.5, 5.5));
    game.until_arrived(15.0, &[agent]);
    assert!(game.at(agent).distance(vec2(25.5, 5.5)) < 2.0);
}

#[test]
fn two_squads_swap_rooms_through_any_passage() {
    for (passage, layout) in (1..=3).flat_map(|passage| (0..25).map(move |layout| (passage, layout))) {
        let (mut game, dice, mut agents) = (two_rooms(passage), &mut dice(layout), Vec::new());
        for (from, to) in [(2, 32), (32, 2)] {
            let [starts, goals] = [from, to].map(|x| {
                let mut cells: Vec<_> = Area::new(x, 2, 16, 17).cells().map(centre_of).collect();
                cells.shuffle(dice);
                cells
            });
            agents.extend(
                (0..20).map(|index| game.walker(starts[index], goals[if layout % 2 == 0 { index } else { 0 }])),
            );
        }
        println!("passage {passage}, layout {layout}");
        game.until_arrived(if passage == 1 { 90.0 } else { 35.0 }, &agents);
    }
}

#[test]
fn a_steady_stream_does_not_starve_the_other_side() {
    let mut game = two_rooms(1);
    let (mut tick, mut latecomer) = (0, None);
    game.until(60.0, |game| {
        tick += 1;
        if tick % 20 == 0 {
            game.walker((10.5, 9.5), (45.5, 1.5 + (tick / 20 % 19) as f32));
        }
        if tick == 300 {
            latecomer = Some(game.walker((36.5, 14.5), (5.5, 15.5)));
        }
        latecomer.is_some_and(|agent| game.state(agent) == AgentState::Arrived)
    });
}

#[test]
fn a_crowd_rounds_a_corner_abreast() {
    let mut game = Game::new(walled(60, 60, &[[0, 30, 30, 30]]));
    let agents: Vec<_> =
        Area::new(2, 12, 12, 16).cells().map(|cell| game.walker(centre_of(cell), (40.0, 55.0))).collect();
    let mut widest = 0;
    game.until(30.0, |game| {
        let at_the_corner = |place: Vec2| place.x > 30.0 && (place.x + place.y - 60.0).abs() < 0.57;
        widest = widest.max(agents.iter().filter(|&&agent| at_the_corner(game.at(agent))).count());
        game.all_are(AgentState::Arrived, &agents)
    });
    assert!(widest >= 5, "{widest} abreast");
}

/// How far each of two agents that meet head-on leaves its line, and how near they come.
fn encounter(mode: AvoidanceMode, one: Agent, other: Agent) -> ([f32; 2], f32) {
    let mut game = Game::new(walled(60, 60, &[]));
    game.settings().avoidance.mode = mode;
    let agents = [game.place(one, (20.0, 30.0)), game.place(other, (40.0, 30.0))];
    game.send(agents[0], (40.0, 30.0));
    game.send(agents[1], (20.0, 30.0));
    let (mut swerves, mut nearest) = ([0.0_f32; 2], f32::MAX);
    game.until(12.0, |game| {
        swerves = [0, 1].map(|index| swerves[index].max((game.at(agents[index]).y - 30.0).abs()));
        nearest = nearest.min(game.at(agents[0]).distance(game.at(agents[1])));
        game.all_are(AgentState::Arrived, &agents)
    });
    (swerves, nearest)
}

#[test]
fn who_gives_way_depends_on_mode_weight_size_and_layer() {
    let plain = Agent::default;
    for mode in [AvoidanceMode::Orca, AvoidanceMode::PotentialField, AvoidanceMode::PushApart] {
        assert!(encounter(mode, plain(), plain()).1 > 0.76, "{mode:?}");
    }
    assert_eq!(encounter(AvoidanceMode::None, plain(), plain()).0, [0.0; 2]);
    for layers in [0, 2] {
        assert_eq!(encounter(AvoidanceMode::Orca, Agent { layers, ..plain() }, plain()).0, [0.0; 2]);
    }
    for strong in [Agent { weight: 20.0, ..plain() }, Agent::new(2.0, 3.0)] {
        let ([strong, weak], _) = encounter(AvoidanceMode::Orca, strong, plain());
        assert!(weak > 2.0 * strong, "{strong} against {weak}");
    }
}

#[test]
fn a_giant_wades_through_a_crowd_without_trampling_it() {
    let mut game = Game::new(walled(80, 60, &[]));
    let crowd: Vec<_> = Area::new(25, 20, 20, 20).cells().map(|cell| game.idler(centre_of(cell))).collect();
    let giant = game.place(Agent::new(4.0, 3.0), (10.0, 30.0));
    game.send(giant, (70.0, 30.0));
    game.until(35.0, |game| {
        assert!(crowd.iter().all(|&agent| game.at(agent).distance(game.at(giant)) > 4.4 * 0.9));
        game.state(giant) == AgentState::Arrived
    });
}

#[test]
fn neighbours_are_those_that_brute_force_finds() {
    let (mut game, dice) = (Game::new(walled(90, 70, &[])), &mut dice(3));
    let mut cells: Vec<_> = game.grid().area().cells().collect();
    cells.shuffle(dice);
    let agents: Vec<_> =
        (0..3000).map(|index| game.walker(centre_of(cells[index]), centre_of(cells[index + 3000]))).collect();
    game.run(0.5);
    let before: Vec<Vec2> = agents.iter().map(|&agent| game.at(agent)).collect();
    game.tick();
    for (&agent, &place) in agents.iter().zip(&before) {
        let mut expected: Vec<f32> =
            before.iter().map(|other| other.distance(place)).filter(|&it| it > 0.0 && it < 2.8).collect();
        expected.sort_by(f32::total_cmp);
        expected.truncate(6);
        let found = game.resource::<Avoidance>().neighbours_of(game.get(agent).unwrap());
        assert_eq!(found.len(), expected.len());
        assert!(
            found.iter().zip(expected).all(|(it, distance)| (it.position.distance(place) - distance).abs() < 0.002)
        );
    }
}

#[test]
fn overlap_is_bounded_in_a_press_that_spans_several_threads() {
    let mut game = Game::new(walled(160, 80, &[[70, 0, 2, 35], [70, 47, 2, 33]]));
    Area::new(5, 5, 64, 70).cells().for_each(|cell| _ = game.walker(centre_of(cell), (125.0, 41.0)));
    game.watch(20.0, |game| assert!(game.resource::<throng::Stats>().overlap < 0.1));
}

#[test]
fn a_walker_gets_to_the_end_of_a_full_dead_end_and_the_others_go_back() {
    for idlers in 1..=4 {
        // A corridor one cell wide, with a dead end off its middle.
        let mut grid = walled(21, 12, &[[0, 0, 21, 12]]);
        [Area::new(1, 1, 19, 1), Area::new(10, 1, 1, 9)].into_iter().for_each(|area| grid.clear(area));
        let mut game = Game::new(grid);
        let places: Vec<_> = (0..idlers).map(|index| vec2(10.5, 8.5 - index as f32)).collect();
        let idlers: Vec<_> = places.iter().map(|&place| game.idler(place)).collect();
        game.run(2.0);
        let walker = game.walker((1.5, 1.5), (10.5, 9.5));
        game.until_arrived(40.0, &[walker]);
        game.run(60.0);
        for (agent, place) in idlers.into_iter().zip(places).chain([(walker, vec2(10.5, 9.5))]) {
            assert!(game.at(agent).distance(place) < 0.5, "{} is not at {place}", game.at(agent));
        }
    }
}

#[test]
fn an_idler_in_a_door_leaves_it_by_the_far_side() {
    let mut game = Game::new(walled(40, 21, &[[20, 0, 1, 10], [20, 11, 1, 10]]));
    let idler = game.idler((20.5, 10.5));
    let queue: Vec<_> = Area::new(14, 8, 5, 5).cells().map(|cell| game.walker(centre_of(cell), (34.0, 10.0))).collect();
    game.until(25.0, |game| {
        assert!(game.at(idler).x > 20.0);
        game.all_are(AgentState::Arrived, &queue)
    });
}

#[test]
fn a_stream_packs_into_a_disc_with_no_hollows() {
    let (mut game, goal) = (Game::new(walled(80, 50, &[[30, 0, 1, 23], [30, 26, 1, 24]])), vec2(60.0, 25.0));
    let agents: Vec<_> = Area::new(8, 15, 15, 20).cells().map(|cell| game.walker(centre_of(cell), goal)).collect();
    game.until_arrived(70.0, &agents);
    game.run(15.0);
    let mean = agents.iter().map(|&agent| game.at(agent).distance(goal)).sum::<f32>() / agents.len() as f32;
    // In a round pack the mean is two thirds of the radius, and bodies should cover as much of it.
    assert!(mean < 0.4 * (agents.len() as f32 * 1.5).sqrt() * 2.0 / 3.0, "{mean}");
}

#[test]
fn a_body_exactly_as_wide_as_a_gap_gets_through() {
    for (start, speed) in [([25.0, 18.5], 3.125), ([25.0, 18.5], 6.25), ([25.0, 15.6], 6.25), ([22.0, 25.0], 1.0)] {
        let mut game = Game::new(walled(60, 40, &[[30, 0, 2, 18], [30, 19, 2, 21]]));
        let agent = game.place(Agent::new(0.5, speed), start);
        game.send(agent, [37.5, 18.75]);
        game.until_arrived(25.0 / speed, &[agent]);
    }
}
