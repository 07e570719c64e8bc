use bevy::diagnostic::{DiagnosticPath, DiagnosticsStore};
use bevy::ecs::entity_disabling::Disabled;
use bevy::prelude::*;
use throng::grid::centre_of;
use throng::prelude::*;
use throng::{Rejected, Walker};

use crate::game::{Game, wall_depth, walled};

fn divided() -> Grid {
    walled(40, 30, &[[20, 0, 1, 5], [20, 6, 1, 19]])
}

#[test]
fn a_grid_in_the_games_own_units_on_xz() {
    let origin = vec2(-300.0, 100.0);
    let mut game =
        Game::on(NavGrid::new(divided()).with_cell_size(16.0).with_origin(origin).on_plane(Plane::XZ).with_rows_down());
    let (agent, [from, to]) =
        (Agent::new(12.0, 96.0), [ivec2(5, 5), ivec2(35, 5)].map(|cell| game.grid().cell_centre(cell)));
    assert_eq!(from, vec2(-212.0, 12.0));
    assert!(game.grid().is_reachable(&agent, from, to) && !game.grid().line_of_sight(&agent, from, to));
    assert!(game.grid().line_of_sight(&Agent::new(6.0, 1.0), from, to));
    assert!(game.grid().route(&agent, from, to).waypoints[1].y < 100.0 - 25.0 * 16.0);
    let entity = game.spawn((agent, Transform::from_xyz(from.x, 7.0, from.y), Destination::point(to))).id();
    let seconds = game.until_arrived(12.0, &[entity]);
    assert!(seconds > 8.0 && game.get::<Transform>(entity).unwrap().translation.distance(vec3(to.x, 7.0, to.y)) < 4.0);
}

#[test]
fn teleporting_pausing_resizing_and_disabling_all_keep_the_order() {
    let changes: [fn(&mut Game, Entity); 4] = [
        |game, agent| game.teleport(agent, (2.5, 28.5)),
        |game, agent| game.get_mut::<Agent>(agent).unwrap().radius = 1.2,
        |game, agent| {
            let place = game.at(agent);
            game.give(agent, Paused);
            game.watch(3.0, |game| assert_eq!((game.at(agent), game.state(agent)), (place, AgentState::Paused)));
            game.entity_mut(agent).remove::<Paused>();
            game.tick();
            assert_eq!(game.state(agent), AgentState::Walking);
        },
        |game, agent| {
            game.give(agent, Disabled);
            game.run(1.0);
            game.entity_mut(agent).remove::<Disabled>();
        },
    ];
    for (change, ticks) in changes.into_iter().flat_map(|change| [(change, 1.0), (change, 60.0)]) {
        let mut game = Game::new(divided());
        let agent = game.walker((5.5, 2.5), (35.5, 2.5));
        game.run(ticks / 30.0);
        change(&mut game, agent);
        game.until_arrived(25.0, &[agent]);
        assert_eq!(game.outcomes(agent), [Outcome::Arrived]);
    }
}

#[test]
fn a_grid_can_be_replaced_or_despawned_under_its_agents() {
    let other = || walled(50, 50, &[[20, 0, 1, 45]]);
    let changes: [&dyn Fn(&mut Game); 3] =
        [&|game| **game.grid() = other(), &|game| _ = game.give(game.map, NavGrid::new(other())), &|game| {
            let old = game.map;
            game.despawn(old);
            game.run(1.0);
            game.map = game.spawn(NavGrid::new(other())).id();
        }];
    for (change, ticks) in changes.into_iter().flat_map(|change| [(change, 1.0), (change, 60.0)]) {
        let mut game = Game::new(divided());
        game.spawn((Obstacle::new(Vec2::splat(2.0)), Transform::from_xyz(10.0, 20.0, 0.0)));
        let agent = game.walker((5.5, 2.5), (35.5, 2.5));
        game.run(ticks / 30.0);
        change(&mut game);
        assert!(game.until_arrived(35.0, &[agent]) > 25.0 && game.grid().is_blocked(ivec2(10, 20)));
        assert_eq!(game.outcomes(agent), [Outcome::Arrived]);
    }
}

#[test]
fn zones_do_not_meet_and_an_agent_can_change_zone() {
    let mut game = Game::new(walled(40, 30, &[]));
    let zones = [game.map, game.spawn(NavGrid::new(divided())).id()];
    let agents = zones.map(|zone| {
        let agent = game.walker((5.5, 15.5), (35.5, 15.5));
        game.give(agent, OnGrid(zone))
    });
    let lost = game.idler((5.5, 5.5));
    game.watch(2.0, |game| assert_eq!(game.at(agents[0]).y, 15.5));
    assert!((game.at(agents[1]).y - 15.5).abs() > 2.0 && game.state(lost) == AgentState::Invalid);
    game.give(agents[1], OnGrid(zones[0]));
    game.until_arrived(10.0, &agents);
}

#[test]
fn in_velocity_only_mode_the_game_moves_the_body() {
    let mut game = Game::new(divided());
    let agents: Vec<_> =
        Area::new(3, 10, 3, 3).cells().map(|cell| game.walker(centre_of(cell), (35.5, 15.5))).collect();
    agents.iter().for_each(|&agent| _ = game.give(agent, VelocityOnly));
    game.run(1.0);
    assert!(game.at(agents[0]) == vec2(3.5, 10.5) && game.velocity(agents[0]).length() > 1.0);
    game.until(25.0, |game| {
        agents.iter().for_each(|&agent| game.teleport(agent, game.at(agent) + game.velocity(agent) / 30.0));
        game.all_are(AgentState::Arrived, &agents)
    });
}

#[test]
fn far_agents_arrive_without_touching_a_wall() {
    let mut game = Game::new(divided());
    game.spawn((PointOfInterest { radius: 4.0 }, Transform::from_xyz(20.0, 27.0, 0.0)));
    let agents: Vec<_> =
        Area::new(3, 3, 5, 24).cells().map(|cell| game.walker(centre_of(cell), (33.0, 15.0))).collect();
    let (mut last, mut moves) = (game.at(agents[0]), 0);
    game.watch(2.0, |game| moves += u32::from(std::mem::replace(&mut last, game.at(agents[0])) != last));
    assert!(moves < 20 && last.x > 8.0, "{moves} moves to {last}");
    game.until(30.0, |game| {
        let places: Vec<_> = agents.iter().map(|&agent| game.at(agent)).collect();
        assert!(places.iter().all(|&place| wall_depth(&game.grid(), place, 0.4) < 0.05));
        game.all_are(AgentState::Arrived, &agents)
    });
}

#[test]
fn a_bad_agent_is_named_and_disturbs_nobody() {
    #[derive(Resource, Default)]
    struct Complaints(Vec<(Entity, String)>);

    let alone = {
        let mut game = Game::new(divided());
        let agent = game.walker((5.5, 5.5), (35.5, 15.5));
        game.run(3.0);
        game.at(agent)
    };
    let mut game = Game::new(divided());
    game.init_resource::<Complaints>();
    game.add_observer(|it: On<Rejected>, mut all: ResMut<Complaints>| all.0.push((it.entity, it.error.to_string())));
    let good = game.walker((5.5, 5.5), (35.5, 15.5));
    let faults = [
        (game.place(Agent::new(0.0, 3.0), (6.0, 5.5)), "radius"),
        (game.place(Agent::new(f32::NAN, 3.0), (6.0, 5.5)), "radius"),
        (game.place(Agent::new(17.0, 3.0), (6.0, 5.5)), "radius"),
        (game.place(Agent::new(0.4, -1.0), (6.0, 5.5)), "speed"),
        (
            game.place(Agent::default().with_profile(Profile::default().with_cost(Terrain::ROAD, -1.0)), (6.0, 5.5)),
            "cost",
        ),
        (game.idler(Vec2::NAN), "position"),
        (game.idler((-3.0, 5.0)), "position"),
        (game.walker((5.5, 25.5), Vec2::INFINITY), "goal"),
        (game.walker((7.5, 25.5), (99.0, 5.0)), "goal"),
        (game.walker((9.5, 25.5), (9.5, 20.5)), "position"),
    ];
    game.run(1.0);
    game.teleport(faults[9].0, Vec2::NAN);
    game.settings().scheduler.jobs_per_tick = 0;
    game.run(2.0);
    assert_eq!(game.at(good), alone);
    let complaints = &game.resource::<Complaints>().0;
    assert_eq!(complaints.len(), faults.len());
    assert!(faults.iter().all(|&(agent, cause)| complaints.iter().any(|it| it.0 == agent && it.1.contains(cause))));
    assert_eq!(game.outcomes(faults[7].0), [Outcome::Invalid]);

    game.get_mut::<Agent>(faults[0].0).unwrap().radius = 0.4;
    game.teleport(faults[5].0, (30.5, 25.5));
    game.teleport(faults[9].0, (9.5, 25.5));
    game.until_arrived(3.0, &[faults[9].0]);
    assert!(game.all_are(AgentState::Idle, &[faults[0].0, faults[5].0]));
}

#[test]
fn an_agent_without_its_component_is_left_alone() {
    let mut game = Game::new(divided());
    let agent = game.walker((5.5, 5.5), (35.5, 5.5));
    game.run(1.0);
    let place = game.at(agent);
    game.entity_mut(agent).remove::<Agent>();
    game.run(1.0);
    assert_eq!((game.at(agent), game.get::<Walker>(agent).unwrap().velocity()), (place, Vec2::ZERO));
}

#[test]
fn components_reflect_and_statistics_are_diagnostics() {
    let mut game = Game::new(divided());
    let agent = game.walker((5.5, 5.5), (35.5, 5.5));
    game.tick();
    game.run_schedule(Last);
    let tick_time = game.resource::<DiagnosticsStore>().get(&DiagnosticPath::new("throng/tick_ms")).unwrap().value();
    assert!(tick_time.is_some_and(|time| time > 0.0));
    let reflected = game.get_reflect(agent, std::any::TypeId::of::<Agent>()).unwrap();
    assert_eq!(reflected.reflect_path("radius").unwrap().try_downcast_ref(), Some(&0.4_f32));
}

#[test]
fn a_grid_can_go_in_the_middle_of_a_tick() {
    for stages in ThrongSystems::ALL.windows(2) {
        let mut game = Game::new(divided());
        let agent = game.walker((5.5, 2.5), (9.5, 2.5));
        game.tick();
        let replace = |mut grid: Single<&mut NavGrid>| ***grid = walled(12, 8, &[[0, 6, 12, 2]]);
        game.resource_mut::<Schedules>()
            .add_systems(FixedUpdate, replace.run_if(run_once).after(stages[0]).before(stages[1]));
        game.until_arrived(3.0, &[agent]);
    }
}

#[test]
fn an_obstacle_or_point_of_interest_that_can_have_no_effect_is_named() {
    #[derive(Resource, Default)]
    struct Errors(Vec<(Entity, String)>);
    let mut game = Game::new(divided());
    game.init_resource::<Errors>();
    game.add_observer(|it: On<Rejected>, mut all: ResMut<Errors>| all.0.push((it.entity, it.error.to_string())));
    let (on, other) = (OnGrid(game.map), NavGrid::new(divided()));
    game.spawn(other);
    game.spawn((Obstacle::new(Vec2::ONE), on));
    let faults = [
        (game.spawn(Obstacle::new(Vec2::ONE)).id(), "OnGrid"),
        (game.spawn((Obstacle::new(Vec2::NAN), on)).id(), "side is NaN"),
        (game.spawn((PointOfInterest { radius: f32::NAN }, on)).id(), "interest is NaN"),
    ];
    game.run(1.0);
    let errors = &game.resource::<Errors>().0;
    assert_eq!(errors.len(), faults.len(), "{errors:?}");
    assert!(faults.iter().all(|&(entity, cause)| errors.iter().any(|it| it.0 == entity && it.1.contains(cause))));
}
