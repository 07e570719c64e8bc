//! What an agent says of its order is true.

use bevy::prelude::*;
use rand::RngExt;
use throng::maps::generate::Generator;
use throng::prelude::*;

use crate::game::{Game, dice, wall_depth, walled};

fn squad(game: &mut Game, agent: &Agent, area: Area, goal: Vec2) -> Vec<Entity> {
    let members: Vec<_> = area.cells().map(|cell| game.place(agent.clone(), cell.as_vec2() + 0.5)).collect();
    members.into_iter().map(|member| game.send(member, goal)).collect()
}

#[test]
fn a_slow_body_gets_all_the_way() {
    for (radius, speed, terrain) in
        [(4.0, 1.0, Terrain::GROUND), (0.4, 0.2, Terrain::SWAMP), (8.0, 0.5, Terrain::GROUND)]
    {
        let mut game = Game::new(Grid::from_fn(60, 40, |_| terrain).unwrap());
        let (body, goal) = (game.place(Agent::new(radius, speed), [12.0, 20.0]), vec2(12.0 + 30.0 * speed, 20.0));
        game.send(body, goal);
        game.until_arrived(70.0, &[body]);
        assert!(game.at(body).distance(goal) <= radius / 4.0, "{radius}: {}", game.at(body));
    }
}

#[test]
fn those_who_fit_pass_one_that_does_not() {
    let (mut game, goal) = (Game::new(walled(32, 16, &[[14, 0, 2, 7], [14, 9, 2, 7]])), vec2(28.0, 8.0));
    let giant = game.place(Agent::new(1.4, 3.0), [11.0, 8.0]);
    game.send(giant, goal);
    let small = squad(&mut game, &Agent::default(), Area::new(0, 5, 4, 5), goal);
    game.until_arrived(60.0, &small);
    assert!(small.iter().all(|&it| game.at(it).distance(goal) < 4.0));
    assert_eq!(game.outcomes(giant), [Outcome::Partial]);
}

#[test]
fn one_that_is_paused_on_the_way_is_no_part_of_the_pack() {
    let (mut game, goal) = (Game::new(walled(30, 9, &[[6, 0, 8, 4], [6, 5, 8, 4]])), vec2(20.0, 4.5));
    let [first, second] = [10.5, 3.5].map(|x| game.walker([x, 4.5], goal));
    game.give(first, Paused);
    game.run(20.0);
    assert_eq!(game.outcomes(second), []);
    game.entity_mut(first).remove::<Paused>();
    game.until_arrived(20.0, &[first, second]);
}

#[test]
fn agents_of_different_zones_are_no_group() {
    let (mut game, goal) = (Game::new(Grid::new(20, 20).unwrap()), vec2(15.0, 10.0));
    let mut enter = |_| {
        let zone = game.spawn(NavGrid::new(Grid::new(20, 20).unwrap())).id();
        let agent = game.walker([3.0, 10.0], goal);
        game.give(agent, OnGrid(zone))
    };
    let agents: Vec<_> = (0..100).map(&mut enter).collect();
    game.until_arrived(10.0, &agents);
    assert!(agents.iter().all(|&agent| game.at(agent).distance(goal) < 0.11));
}

#[test]
fn a_holder_is_gone_round_however_far_that_is() {
    let mut game = Game::new(walled(20, 260, &[[10, 0, 1, 4], [10, 5, 1, 250]]));
    game.holder([10.5, 4.5]);
    let walker = game.place(Agent::new(0.4, 12.0), [4.5, 4.5]);
    game.send(walker, [16.5, 4.5]);
    game.until_arrived(60.0, &[walker]);
    assert_eq!(game.outcomes(walker), [Outcome::Arrived]);
}

#[test]
fn unseen_walkers_that_are_built_over_all_arrive() {
    let mut game = Game::new(Grid::new(100, 40).unwrap());
    game.spawn((PointOfInterest { radius: 1.0 }, Transform::default()));
    let starts = Area::new(0, 0, 20, 20).cells().map(|cell| cell.as_vec2() * 0.9 + 10.0);
    let walkers: Vec<_> = starts.map(|start| game.walker(start, start + vec2(60.0, 0.0))).collect();
    game.run(3.0);
    game.spawn((Obstacle::new(Vec2::splat(6.0)), Transform::from_xyz(28.0, 19.0, 0.0)));
    game.until_arrived(90.0, &walkers);
}

#[test]
fn idlers_that_are_built_over_all_get_out() {
    let rooms: Generator = toml::from_str("kind = 'prim'\nsize = [4, 4]\ncorridor = 7").unwrap();
    for seed in 0..40 {
        let (mut dice, mut grid) = (dice(seed), rooms.build().unwrap());
        // Doors of one cell, so that some ways out are narrow.
        for line in [8, 16, 24] {
            for cell in
                (0..33).filter(|along| along % 8 != 3).flat_map(|along| [ivec2(line, along), ivec2(along, line)])
            {
                grid.paint(Area::cell(cell), Terrain::WALL);
            }
        }
        let free: Vec<_> = grid.area().cells().filter(|&cell| grid.is_free(cell) && dice.random_bool(0.6)).collect();
        let mut game = Game::new(grid);
        let idlers: Vec<_> = free.iter().map(|cell| game.idler(cell.as_vec2() + 0.5)).collect();
        game.run(1.5);
        game.grid().block(Area::new(dice.random_range(0..29), dice.random_range(0..29), 4, 4));
        game.run(15.0);
        let grid = Grid::clone(&game.grid());
        let caught: Vec<_> =
            idlers.iter().map(|&it| game.at(it)).filter(|&at| wall_depth(&grid, at, 0.4) > 0.05).collect();
        assert_eq!(caught, [], "seed {seed}");
    }
}

#[test]
fn the_nearest_mine_is_reached_at_its_edge() {
    let mut game = Game::new(Grid::new(70, 20).unwrap());
    let (near, far, free) = (vec2(12.0, 10.0), vec2(30.0, 10.0), vec2(52.0, 10.0));
    for mine in [near, far] {
        game.spawn((Obstacle::new(Vec2::splat(4.0)), Transform::from_translation(mine.extend(0.0))));
    }
    for (y, goals) in [(9.0, vec![far, near]), (11.0, vec![free, near])] {
        let worker = game.idler([5.0, y]);
        game.give(worker, Destination::nearest(goals));
        game.until_arrived(10.0, &[worker]);
        assert!(Area::new(10, 8, 4, 4).distance(game.at(worker)) < 1.3, "{}", game.at(worker));
    }
}

#[test]
fn two_doors_on_one_cell_take_both_keys() {
    let mut game = Game::new(walled(20, 3, &[[10, 0, 1, 1], [10, 2, 1, 1]]));
    let doors =
        [1, 2].map(|keys| game.spawn((Obstacle::door(Vec2::ONE, keys), Transform::from_xyz(10.5, 1.5, 0.0))).id());
    let passes = |game: &mut Game| {
        game.tick();
        let holder = |keys| Agent::default().with_profile(Profile::default().with_keys(keys));
        [1, 2, 3].map(|keys| game.grid().is_reachable(&holder(keys), vec2(2.0, 1.5), vec2(18.0, 1.5)))
    };
    assert_eq!(passes(&mut game), [false, false, true]);
    game.despawn(doors[1]);
    assert_eq!(passes(&mut game), [true, false, true]);
}

#[test]
fn a_large_body_takes_a_link_that_ends_beside_a_wall() {
    for radius in [0.6, 1.2, 2.5] {
        let mut grid = walled(41, 20, &[[20, 0, 1, 20]]);
        grid.add_link(Link::one_way(ivec2(19, 0), ivec2(21, 19))).unwrap();
        let mut game = Game::new(grid);
        let body = game.place(Agent::new(radius, 6.0), [6.0, 10.0]);
        game.send(body, [34.0, 10.0]);
        game.until_arrived(20.0, &[body]);
    }
}

#[test]
fn a_cliff_is_climbed_only_by_its_ramp() {
    let mut grid = Grid::new(40, 30).unwrap();
    let height =
        |cell: IVec2| if cell.y >= 25 { (cell.x - 10).clamp(0, 20) as f32 * 0.5 } else { (cell.x / 20 * 10) as f32 };
    grid.set_heights(height).unwrap();
    let mut game = Game::new(grid);
    let climber = game.place(Agent::new(0.4, 8.0).with_profile(Profile::default().with_climb(0.6)), [15.0, 3.0]);
    game.send(climber, [25.0, 3.0]);
    let mut last = 0.0;
    game.until(20.0, |game| {
        let now = height(game.at(climber).as_ivec2());
        assert!((now - std::mem::replace(&mut last, now)).abs() <= 0.6);
        game.state(climber) == AgentState::Arrived
    });
}

#[test]
fn only_those_who_share_a_layer_wait_for_each_other() {
    let time = |[ours, theirs]: [u8; 2]| {
        let mut game = Game::new(walled(40, 11, &[[12, 0, 16, 5], [12, 6, 16, 5]]));
        let on = |layers| Agent { layers, ..default() };
        let mut all = squad(&mut game, &on(ours), Area::new(8, 5, 2, 1), vec2(36.0, 5.5));
        all.extend(squad(&mut game, &on(theirs), Area::new(30, 5, 2, 1), vec2(4.0, 5.5)));
        game.until_arrived(60.0, &all)
    };
    assert!(time([1, 2]) < 11.0);
    assert_eq!([time([1, 3]), time([6, 3])], [time([1, 1]); 2]);
    assert!(time([1, 1]) > 14.0);
}

#[test]
fn a_holder_is_in_the_way_of_its_own_layers_alone() {
    for (layers, profile, is_straight) in
        [(2, Profile::default().flying(), true), (2, default(), true), (3, default(), false)]
    {
        let mut game = Game::new(Grid::new(30, 11).unwrap());
        let holder = game.place(Agent { layers, profile, ..Agent::new(1.5, 3.0) }, [15.0, 5.5]);
        game.give(holder, HoldPosition);
        let walker = game.walker([3.0, 5.5], [27.0, 5.5]);
        game.run(0.2);
        assert_eq!(game.waypoints(walker).len() == 2, is_straight, "{layers}");
    }
}
