use bevy::prelude::*;
use throng::grid::Ground;
use throng::prelude::*;
use throng::{Journey, LinkEntered};

use crate::game::{Game, wall_depth, walled};

/// A wall with gaps at rows 8 to 10 and 48 to 50.
fn two_gaps() -> Game {
    Game::new(walled(60, 60, &[[30, 0, 2, 8], [30, 11, 2, 37], [30, 51, 2, 9]]))
}

const NEAR_GAP: Area = Area { min: ivec2(30, 8), max: ivec2(32, 11) };

fn length(game: &Game, agent: Entity) -> f64 {
    game.get::<Journey>(agent).unwrap().route().length()
}

#[test]
fn a_gap_that_closes_is_not_entered_and_others_do_not_replan() {
    for ticks in [0, 1, 2, 60, 200] {
        let mut game = two_gaps();
        let (agent, other) = (game.walker((5.5, 2.5), (55.5, 2.5)), game.walker((5.5, 57.5), (55.5, 57.5)));
        game.run(ticks as f32 / 30.0);
        game.grid().block(NEAR_GAP);
        game.run(0.1);
        let route = game.waypoints(other);
        game.until(50.0, |game| {
            let position = game.at(agent);
            assert!(wall_depth(&game.grid(), position, 0.4) < 0.05);
            assert!(game.state(other) == AgentState::Arrived || game.waypoints(other) == route);
            game.state(agent) == AgentState::Arrived
        });
        assert!(game.totals().requests <= 4);
    }
}

#[test]
fn a_small_edit_is_mended_in_place() {
    let mut game = Game::new(walled(300, 40, &[[50, 0, 1, 30], [100, 10, 1, 30], [150, 0, 1, 30], [200, 10, 1, 30]]));
    let agent = game.walker((5.5, 5.5), (295.5, 35.5));
    game.run(0.2);
    let (before, spent) = (game.waypoints(agent), game.totals().expansions);
    game.spawn((Obstacle::new(Vec2::splat(4.0)), Transform::from_xyz(125.0, 20.0, 0.0)));
    game.run(0.2);
    let after = game.waypoints(agent);
    assert!(after.len() > before.len() && before.iter().all(|point| after.contains(point)), "{before:?} {after:?}");
    assert!(game.totals().expansions - spent < spent / 2);
}

#[test]
fn the_cache_never_hides_a_new_short_cut() {
    let openings: [fn(&mut Grid); 3] = [
        |grid| grid.clear(NEAR_GAP),
        |grid| grid.set_ground(Terrain::WATER, Ground { cost: 1.0, pace: 1.0 }).unwrap(),
        |grid| _ = grid.add_link(Link::one_way(ivec2(26, 9), ivec2(35, 9))).unwrap(),
    ];
    for open in openings {
        let mut game = two_gaps();
        game.grid().paint(NEAR_GAP, Terrain::WATER);
        let first = game.walker((25.5, 9.5), (36.5, 9.5));
        game.run(1.0);
        assert!(length(&game, first) > 60.0);
        open(&mut game.grid());
        let second = game.walker((25.5, 9.5), (36.5, 9.5));
        game.run(0.1);
        assert!(length(&game, second) < 12.0);
    }
}

#[test]
fn the_cache_never_hides_a_change_of_cost() {
    let mut game = two_gaps();
    game.grid().set_ground(Terrain::SWAMP, Ground { cost: 100.0, pace: 1.0 }).unwrap();
    for (terrain, detours) in [(Terrain::SWAMP, true), (Terrain::GROUND, false), (Terrain::SWAMP, true)] {
        game.grid().paint(NEAR_GAP, terrain);
        let agent = game.walker((25.5, 2.5), (36.5, 2.5));
        game.run(0.1);
        assert_eq!(length(&game, agent) > 60.0, detours);
        game.despawn(agent);
    }
}

#[test]
fn nothing_cuts_across_the_swamp_inside_a_bend_of_the_road() {
    let mut game = Game::new(Grid::from_fn(40, 40, |_| Terrain::SWAMP).unwrap());
    game.grid().set_ground(Terrain::SWAMP, Ground { cost: 10.0, pace: 0.5 }).unwrap();
    for [x, y, width, height] in [[5, 5, 2, 30], [5, 33, 30, 2], [33, 5, 2, 30]] {
        game.grid().paint(Area::new(x, y, width, height), Terrain::GROUND);
    }
    let agent = game.walker((6.0, 5.5), (34.0, 5.5));
    game.until(35.0, |game| {
        let position = game.at(agent);
        assert!(
            !Area::new(7, 0, 26, 33).contains((position + vec2(-0.1, 0.1)).as_ivec2()) || position.x > 32.9,
            "{position}"
        );
        game.state(agent) == AgentState::Arrived
    });
}

#[test]
fn profiles_judge_terrain_and_ground_slows_walkers() {
    let mut game = Game::new(walled(40, 9, &[]));
    game.grid().paint(Area::new(10, 0, 10, 9), Terrain::SWAMP);
    game.grid().paint(Area::new(25, 0, 5, 9), Terrain::WATER);
    let mut racer = |profile: Profile, row: f32| {
        let agent = game.place(Agent::default().with_profile(profile), (2.5, row));
        game.send(agent, (38.5, row))
    };
    let wader = racer(Profile::default().with_cost(Terrain::WATER, 2.0), 1.5);
    let (bird, walker) = (racer(Profile { flies: true, ..default() }, 4.5), racer(Profile::default(), 7.5));
    let (flown, waded_on) = (game.until_arrived(20.0, &[bird]), game.until_arrived(20.0, &[wader]));
    assert!((12.0..13.0).contains(&flown) && (2.8..3.9).contains(&waded_on), "{flown} {waded_on}");
    assert_eq!(game.outcomes(walker), [Outcome::Partial]);
}

#[test]
fn a_door_admits_only_its_team() {
    let mut game = two_gaps();
    game.spawn((Obstacle::door(vec2(2.0, 3.0), 1), Transform::from_xyz(31.0, 9.5, 0.0)));
    let ours = Agent::default().with_profile(Profile::default().with_keys(1));
    let a = game.place(ours.clone(), (25.5, 9.5));
    game.send(a, (36.5, 9.5));
    game.run(1.0);
    let b = game.walker((25.5, 9.5), (36.5, 9.5));
    game.run(0.1);
    assert!(length(&game, a) < 12.0 && length(&game, b) > 60.0);

    let stranger = game.idler((29.5, 9.5));
    for index in 0..40 {
        let agent = game.place(ours.clone(), (20.5 + (index % 8) as f32, 7.5 + (index / 8) as f32));
        game.send(agent, (50.0, 9.5));
    }
    game.watch(15.0, |game| assert!(game.at(stranger).x < 29.63));
}

#[test]
fn an_obstacle_blocks_while_it_is_there_and_an_order_outlasts_it() {
    let mut game = Game::new(walled(40, 5, &[]));
    let gates = [(); 2].map(|()| game.spawn((Obstacle::new(vec2(2.0, 5.0)), Transform::from_xyz(20.0, 2.5, 0.0))).id());
    let agent = game.walker((2.5, 2.5), (37.5, 2.5));
    game.run(8.0);
    game.despawn(gates[0]);
    game.run(2.0);
    assert!(game.state(agent) == AgentState::Partial && game.at(agent).distance(vec2(18.6, 2.5)) < 0.2);
    game.teleport(gates[1], (5.0, 2.5));
    game.until_arrived(8.0, &[agent]);
    assert_eq!(game.outcomes(agent), [Outcome::Partial, Outcome::Arrived]);
    game.entity_mut(gates[1]).remove::<Obstacle>();
    game.tick();
    assert!(game.grid().is_free(ivec2(5, 2)));
}

#[test]
fn agents_caught_by_a_wall_walk_out_by_the_nearest_side() {
    let mut game = Game::new(walled(30, 30, &[]));
    let (left, right) = (game.idler((12.2, 15.5)), game.idler((17.9, 12.5)));
    game.run(2.0);
    game.grid().block(Area::new(10, 0, 10, 30));
    game.watch(2.0, |game| assert!(game.velocity(left).length().max(game.velocity(right).length()) < 3.1));
    assert!((9.0..9.62).contains(&game.at(left).x) && (20.38..21.0).contains(&game.at(right).x));
}

#[test]
fn a_link_is_announced_and_takes_its_time() {
    #[derive(Resource)]
    struct Entered(LinkEntered);

    let mut game = Game::new(walled(40, 10, &[[20, 0, 1, 10]]));
    let link =
        game.grid().add_link(Link { seconds: 2.0, capacity: 12, ..Link::one_way(ivec2(15, 5), ivec2(25, 5)) }).unwrap();
    game.add_observer(|entered: On<LinkEntered>, mut commands: Commands| commands.insert_resource(Entered(*entered)));
    let agents: Vec<_> =
        (0..12).map(|index| game.walker((9.5 - (index / 4) as f32, 3.5 + (index % 4) as f32), (35.0, 5.0))).collect();
    game.until(5.0, |game| game.contains_resource::<Entered>());
    let Entered(entered) = *game.resource();
    assert_eq!((entered.link, entered.from, entered.to), (link, vec2(15.5, 5.5), vec2(25.5, 5.5)));
    game.teleport(entered.entity, (20.5, 5.5));
    let crossing = game.until(5.0, |game| game.state(entered.entity) != AgentState::Crossing);
    assert!((crossing - 2.0).abs() < 0.1 && game.at(entered.entity) == entered.to);
    game.until_arrived(20.0, &agents);
}

#[test]
fn a_door_stays_when_one_that_overlaps_it_goes() {
    let mut game = two_gaps();
    let doors =
        [2, 4].map(|keys| game.spawn((Obstacle::door(vec2(2.0, 3.0), keys), Transform::from_xyz(31.0, 9.5, 0.0))).id());
    game.tick();
    game.despawn(doors[1]);
    game.tick();
    assert_eq!(game.grid().lock(ivec2(30, 9)), 2);
}

#[test]
fn obstacles_and_the_games_own_edits_do_not_undo_each_other() {
    let (mut game, cell) = (Game::new(walled(20, 20, &[])), ivec2(5, 5));
    let place = Transform::from_xyz(5.5, 5.5, 0.0);
    game.grid().set_door(Area::cell(cell), 2);
    let obstacles = [Obstacle::door(Vec2::ONE, 1), Obstacle::new(Vec2::ONE)].map(|it| game.spawn((it, place)).id());
    game.tick();
    game.grid().clear(Area::cell(cell));
    let copy = Grid::clone(&game.grid());
    **game.grid() = copy;
    game.tick();
    assert!(game.grid().is_blocked(cell));
    obstacles.into_iter().for_each(|obstacle| _ = game.despawn(obstacle));
    game.tick();
    assert_eq!((game.grid().is_blocked(cell), game.grid().lock(cell)), (false, 2));
}

#[test]
fn a_paused_agent_stays_on_its_link() {
    let mut game = Game::new(walled(20, 10, &[[10, 0, 1, 10]]));
    game.grid().add_link(Link { seconds: 1.0, ..Link::one_way(ivec2(8, 5), ivec2(12, 5)) }).unwrap();
    let agent = game.walker((5.5, 5.5), (15.5, 5.5));
    game.until(3.0, |game| game.state(agent) == AgentState::Crossing);
    game.give(agent, Paused);
    game.watch(3.0, |game| assert!(game.at(agent).x < 10.0));
    game.entity_mut(agent).remove::<Paused>();
    game.until_arrived(3.0, &[agent]);
}
