//! Routes that know the traffic.

use bevy::prelude::*;
use throng::grid::centre_of;
use throng::prelude::*;

use crate::game::{Game, wall_depth, walled};

/// Two rooms, with a door one cell wide at y = 14 and another at y = 24.
fn two_doors() -> Game {
    Game::new(walled(60, 40, &[[30, 0, 1, 14], [30, 15, 1, 9], [30, 25, 1, 15]]))
}

fn squad(game: &mut Game, from: Area, by: Vec2) -> Vec<Entity> {
    from.cells().map(|cell| game.walker(centre_of(cell), centre_of(cell) + by)).collect()
}

/// How many of some agents are in each door at some time before all have arrived.
fn doors_taken<const N: usize>(game: &mut Game, squads: [&[Entity]; N]) -> [[usize; 2]; N] {
    let mut door_of = std::collections::HashMap::new();
    game.until(90.0, |game| {
        let in_a_door = squads.concat().into_iter().filter(|&agent| game.at(agent).x as i32 == 30);
        door_of.extend(in_a_door.map(|agent| (agent, game.at(agent).y as i32)));
        game.all_are(AgentState::Arrived, &squads.concat())
    });
    squads.map(|squad| [14, 24].map(|door| squad.iter().filter(|&agent| door_of[agent] == door).count()))
}

#[test]
fn an_agent_alone_takes_the_shortest_route() {
    let (mut game, start, goal) = (two_doors(), vec2(5.5, 5.5), vec2(55.5, 8.5));
    let shortest = game.grid().route(&Agent::default(), start, goal);
    let agent = game.walker(start, goal);
    game.run(0.2);
    game.until(shortest.length() as f32 / 3.0 + 1.0, |game| {
        assert!(game.state(agent) == AgentState::Arrived || game.waypoints(agent) == shortest.waypoints);
        game.state(agent) == AgentState::Arrived
    });
}

#[test]
fn a_crowd_uses_the_second_door() {
    let mut game = two_doors();
    let crowd = squad(&mut game, Area::new(8, 3, 10, 10), Vec2::X * 36.0);
    let [[near, far]] = doors_taken(&mut game, [&crowd]);
    assert!(near >= 20 && far >= 20, "{near} and {far}");
}

#[test]
fn opposing_crowds_take_a_door_each() {
    let mut game = two_doors();
    let eastward = squad(&mut game, Area::new(4, 8, 6, 6), Vec2::X * 48.0);
    let westward = squad(&mut game, Area::new(46, 8, 6, 6), Vec2::X * -34.0);
    let [east, west] = doors_taken(&mut game, [&eastward, &westward]);
    assert!(east[0].abs_diff(west[0]) >= 24, "{east:?} and {west:?}");
}

#[test]
fn ways_through_the_traffic_keep_out_of_walls_and_lead_to_links() {
    let mut grid = walled(90, 40, &[[30, 0, 1, 14], [30, 17, 1, 7], [30, 27, 1, 13], [60, 0, 1, 40]]);
    grid.set_heights(|cell| (cell.y % 9) as f32 / 10.0).unwrap();
    (10..30).step_by(4).for_each(|y| _ = grid.add_link(Link::two_way(ivec2(55, y), ivec2(65, y))).unwrap());
    let (mut game, mut agents) = (Game::new(grid), Vec::new());
    for (cell, radius) in Area::new(1, 2, 4, 8).cells().zip([0.4, 0.9].into_iter().cycle()) {
        let (west, profile) = (centre_of(cell * 2), Profile { slope: 1.0, ..default() });
        for (from, to) in [(west, west + Vec2::X * 75.0), (west + vec2(36.0, 16.0), west + Vec2::X * 10.0)] {
            let agent = game.place(Agent::new(radius, 3.0).with_profile(profile.clone()), from);
            agents.push((game.send(agent, to), radius, to));
        }
    }
    game.until(120.0, |game| {
        let grid = game.get::<NavGrid>(game.map).unwrap();
        assert!(agents.iter().all(|&(agent, radius, _)| wall_depth(grid, game.at(agent), radius) < 0.05));
        agents
            .iter()
            .all(|&(agent, _, goal)| game.state(agent) == AgentState::Arrived && game.at(agent).distance(goal) < 3.0)
    });
}

#[test]
fn a_walker_takes_a_much_shorter_way_as_soon_as_it_opens() {
    let mut game = Game::new(walled(30, 60, &[[14, 0, 2, 57]]));
    let agent = game.walker((8.5, 5.5), (21.5, 5.5));
    game.run(1.0);
    game.grid().clear(Area::new(14, 4, 2, 4));
    game.until_arrived(6.0, &[agent]);
}
