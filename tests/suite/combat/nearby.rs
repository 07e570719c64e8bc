//! What a game can ask of the crowd, against brute force.

use bevy::ecs::entity_disabling::Disabled;
use bevy::ecs::system::RunSystemOnce;
use rand::RngExt;
use throng::Walker;

use super::*;
use crate::game::{dice, walled};

const CELL: f32 = 2.0;

struct Unit {
    entity: Entity,
    place: Vec2,
    radius: f32,
    team: Option<Team>,
}

/// Three teams and some of none, on cells that are not a unit wide. They are listed in the order of their ids.
fn melee(seed: u64) -> (Game, Vec<Unit>) {
    let mut dice = dice(seed);
    let mut grid = walled(80, 60, &[[30, 10, 2, 30], [50, 40, 20, 1]]);
    grid.paint(Area::new(10, 20, 12, 6), Terrain::WATER);
    let mut game = Game::on(NavGrid::new(grid).with_cell_size(CELL));
    let mut units = Vec::new();
    for nth in 0..300 {
        let agent = Agent::new(if nth % 50 == 0 { 3.0 } else { 0.8 }, 6.0);
        let point = vec2(dice.random_range(0.0..160.0), dice.random_range(0.0..120.0_f32)).round();
        let place = game.grid().nearest_free(&agent, point).unwrap();
        let entity = game.place(agent.clone(), place);
        let team = (nth % 4 != 0).then_some(Team(nth as u8 % 4));
        team.map(|team| game.give(entity, team));
        units.push(Unit { entity, place, radius: agent.radius, team });
    }
    game.run(0.5);
    game.run_system_once(|nearby: Nearby| nearby.within(Vec2::ONE, 1.0)).unwrap();
    game.despawn(units.remove(5).entity);
    game.give(units.remove(5).entity, Disabled);
    units.iter_mut().for_each(|it| it.place = game.get::<Walker>(it.entity).unwrap().position() * CELL);
    (game, units)
}

#[test]
fn neighbours_and_enemies_are_those_that_brute_force_finds() {
    for seed in 0..4 {
        let (mut game, units) = melee(seed);
        let ask = move |nearby: Nearby| {
            let mut dice = dice(seed);
            for _ in 0..300 {
                let point = vec2(dice.random_range(-30.0..190.0), dice.random_range(-30.0..150.0_f32)).round();
                let (radius, team) =
                    ([3.0, 12.0, 40.0, f32::INFINITY][dice.random_range(0..4)], Team(dice.random_range(0..4)));
                let mut near: Vec<_> = units.iter().filter(|it| it.place.distance(point) <= radius).collect();
                near.sort_by(|a, b| a.place.distance(point).total_cmp(&b.place.distance(point)));
                assert!(nearby.within(point, radius).iter().map(|it| it.entity).eq(near.iter().map(|it| it.entity)));
                let enemy = near.iter().find(|it| it.team.is_some_and(|its| its != team));
                let found = nearby.nearest_enemy(point, team, radius);
                assert_eq!(
                    found.map(|it| (it.entity, it.position, it.team)),
                    enemy.map(|it| (it.entity, it.place, it.team))
                );
            }
            assert_eq!(nearby.within(units[0].entity, f32::INFINITY).len(), units.len() - 1);
            assert!(nearby.within(Vec2::NAN, 5.0).is_empty() && nearby.within(Vec2::ONE, f32::NAN).is_empty());
        };
        game.run_system_once(ask).unwrap();
    }
}

#[test]
fn a_ray_ends_where_small_steps_first_meet_something() {
    let (mut game, units) = melee(9);
    let ask = move |nearby: Nearby, grid: Single<&NavGrid>| {
        let (mut dice, mut kinds) = (dice(9), [0; 3]);
        for shooter in &units {
            let to = shooter.place + Vec2::from_angle(dice.random_range(0.0..6.3)) * dice.random_range(1.0..50.0);
            let hits = |it: &&Unit| it.entity != shooter.entity && it.team != Some(Team(1));
            let steps = (0..=5000).map(|step| shooter.place.lerp(to, step as f32 / 5000.0));
            let met = |point: Vec2| match grid.terrain(grid.cell_at(point)) {
                Terrain::WALL => Some((point, None)),
                _ => units
                    .iter()
                    .filter(hits)
                    .find(|it| it.place.distance(point) <= it.radius)
                    .map(|it| (point, Some(it.entity))),
            };
            let (expected, hit) =
                (steps.into_iter().find_map(met), nearby.ray(shooter.entity, to, |it| it.team != Some(Team(1))));
            assert_eq!(hit.map(|it| it.agent.map(|it| it.entity)), expected.map(|it| it.1));
            assert!(hit.zip(expected).is_none_or(|(hit, expected)| hit.point.distance(expected.0) < 0.02));
            kinds[expected.map_or(0, |it| 1 + usize::from(it.1.is_some()))] += 1;
        }
        assert!(kinds.iter().all(|&count| count > 20), "{kinds:?}");
    };
    game.run_system_once(ask).unwrap();
}

#[test]
fn the_cells_within_a_cost_are_those_that_relaxation_finds() {
    let mut grid = walled(30, 30, &[[12, 5, 1, 20]]);
    grid.paint(Area::new(5, 18, 6, 6), Terrain::SWAMP);
    grid.paint(Area::new(0, 12, 12, 1), Terrain::ROAD);
    grid.add_link(Link::one_way(ivec2(10, 15), ivec2(25, 25))).unwrap();
    let floor = throng::grid::Floor::new(&grid, RADIUS, &default());
    let mut costs = std::collections::HashMap::from([(ivec2(8, 14), 0.0_f32)]);
    for _ in 0..40 {
        for (cell, cost) in costs.clone() {
            let steps =
                Area::new(-1, -1, 3, 3).cells().filter_map(|step| Some((cell + step, floor.step_cost(cell, step)?)));
            for (next, further) in steps.chain((cell == ivec2(10, 15)).then_some((ivec2(25, 25), 1.0))) {
                let known = costs.entry(next).or_insert(f32::MAX);
                *known = known.min(cost + further);
            }
        }
    }
    costs.retain(|_, cost| *cost <= 9.0);
    let mut game = Game::on(NavGrid::new(grid).with_cell_size(CELL));
    let agent = game.place(Agent::new(RADIUS * CELL, 3.0), [17.0, 29.0]);
    game.tick();
    let cells = game.run_system_once(move |nearby: Nearby| nearby.cells_within(agent, 9.0 * CELL)).unwrap();
    assert!(cells.is_sorted_by_key(|it| it.1) && cells.iter().any(|it| it.0 == ivec2(27, 27)));
    assert_eq!(costs, cells.into_iter().map(|(cell, cost)| (cell, cost / CELL)).collect());
}

#[test]
fn each_grid_answers_for_its_own() {
    let mut game = Game::new(walled(20, 20, &[]));
    let maps = [game.map, game.spawn(NavGrid::new(walled(20, 20, &[]))).id()];
    let agents = maps.map(|map| game.spawn((Agent::default(), OnGrid(map), Transform::from_xyz(5.0, 5.0, 0.0))).id());
    game.tick();
    let ask = move |nearby: Nearby| maps.map(|map| nearby.within((OnGrid(map), vec2(5.0, 6.0)), 9.0));
    assert_eq!(
        game.run_system_once(ask).unwrap().map(|found| found.iter().map(|it| it.entity).collect::<Vec<_>>()),
        agents.map(|it| vec![it])
    );
}
