//! Every feature, on more than one storey.

use bevy::ecs::system::RunSystemOnce;
use bevy::prelude::*;
use throng::prelude::*;
use throng::scenario::{Scenario, Simulation};
use throng::snapshot::{self, Checkpoint};
use throng::state_hash;

use super::{baked, block, bridge, castle, slab, stands};
use crate::game::Game;

const BAILEY: Vec3 = vec3(15.0, 0.0, 30.0);
const TOWER_TOP: Vec3 = vec3(26.0, 12.0, 19.0);
const DECK: Vec3 = vec3(30.0, 4.0, 15.0);
const UNDER_IT: Vec3 = vec3(30.0, 0.0, 15.0);

#[test]
fn a_walker_winds_up_a_tower_without_breaking_its_stride() {
    let mut game = Game::new(baked(&castle()));
    let route = game.grid().route(&Agent::default(), BAILEY, TOWER_TOP);
    let length: f32 = route.waypoints.windows(2).map(|leg| leg[0].xz().distance(leg[1].xz())).sum();
    assert!(route.hops.is_empty() && (60.0..75.0).contains(&length), "{length}");
    let walker = game.march(BAILEY, TOWER_TOP);
    let seconds = game.until_arrived_on(&castle(), 30.0, &[walker]);
    assert!(seconds < length / 3.0 + 1.5, "{seconds} s for {length}");
    assert!(game.translation(walker).distance(TOWER_TOP) < 0.15);
}

#[test]
fn a_crowd_under_a_bridge_ignores_the_one_on_it() {
    let run = |has_others: bool| {
        let mut game = Game::new(baked(&bridge()));
        let under: Vec<_> = block(vec3(27.0, 0.0, 2.0), 6, 4).map(|it| game.march(it, it + Vec3::Z * 22.0)).collect();
        for start in block(vec3(24.0, 4.0, 13.0), 8, 5).filter(|_| has_others) {
            game.march(start, start + Vec3::X * 10.0);
        }
        game.until_arrived_on(&bridge(), 12.0, &under)
    };
    assert_eq!(run(true), run(false));
}

#[test]
fn two_crowds_pass_on_a_stair_and_never_overlap() {
    let mut game = Game::new(baked(&castle()));
    let mut all: Vec<_> = block(BAILEY, 5, 4).map(|start| game.march(start, TOWER_TOP)).collect();
    all.extend(block(vec3(24.0, 12.0, 17.0), 5, 4).map(|start| game.march(start, BAILEY)));
    game.until(60.0, |game| {
        let places: Vec<_> = all.iter().map(|&agent| game.translation(agent)).collect();
        for (nth, a) in places.iter().enumerate() {
            assert!(stands(&castle(), *a) && places[..nth].iter().all(|b| a.distance(*b) > 0.72), "{a}");
        }
        game.all_are(AgentState::Arrived, &all)
    });
}

#[test]
fn one_bake_serves_every_size() {
    let mut grid = NavGrid::new(baked(&castle()));
    for (radius, fits) in [(0.1, true), (0.4, true), (1.5, true), (2.1, false)] {
        assert_eq!(grid.is_reachable(&Agent::new(radius, 3.0), BAILEY, TOWER_TOP), fits, "{radius}");
    }
}

#[test]
fn an_obstacle_or_an_edit_blocks_its_own_storey_alone() {
    let (mut game, agent) = (Game::new(baked(&bridge())), Agent::default());
    let open = |game: &mut Game| {
        [DECK, UNDER_IT].map(|it| game.grid().line_of_sight(&agent, it - Vec3::X * 9.0, it + Vec3::X * 9.0))
    };
    let wall = game.spawn((Obstacle::new(vec2(1.0, 12.0)), Transform::from_translation(DECK + Vec3::Y))).id();
    assert_eq!(open(&mut game), [false, true]);
    let walker = game.march(DECK - Vec3::X * 5.0, DECK + Vec3::X * 5.0);
    assert!(game.until_arrived_on(&bridge(), 40.0, &[walker]) > 25.0);
    game.despawn(wall);
    let cell = game.grid().cell_at(UNDER_IT);
    game.grid().block(Area::cell(cell));
    assert_eq!(open(&mut game), [true, false]);
}

#[test]
fn a_ladder_joins_two_storeys() {
    let mut game = Game::new(baked(&bridge()));
    let ends = [vec3(30.0, 0.0, 11.0), vec3(30.0, 4.0, 13.0)].map(|end| game.grid().cell_at(end));
    game.grid().add_link(Link { seconds: 1.0, ..Link::two_way(ends[0], ends[1]) }).unwrap();
    game.add_observer(|it: On<LinkEntered>| assert!(it.heights[0].abs() < 0.02 && (it.heights[1] - 4.0).abs() < 0.02));
    let climber = game.march(vec3(30.0, 0.0, 5.0), DECK);
    game.until_arrived(6.0, &[climber]);
    assert!(game.translation(climber).distance(DECK) < 0.15);
}

#[test]
fn a_goal_out_of_reach_is_neared_in_space() {
    let solids = [bridge(), vec![slab(7.0, [28.0, 13.0, 4.0, 4.0])]].concat();
    let mut game = Game::new(baked(&solids));
    let walker = game.march(vec3(2.0, 0.0, 2.0), DECK.with_y(7.0));
    game.until(20.0, |game| game.state(walker) == AgentState::Partial);
    assert!(game.translation(walker).distance(DECK) < 0.5);
    let astray = game.march(UNDER_IT, vec3(90.0, 0.0, 15.0));
    game.tick();
    assert_eq!(game.outcomes(astray), [Outcome::Invalid]);
}

#[test]
fn a_player_is_steered_over_a_bridge_and_teleported_under_it() {
    let mut game = Game::new(baked(&bridge()));
    let player = game.stand(vec3(2.0, 0.7, 15.0));
    game.run(0.1);
    assert!(game.translation(player).y.abs() < 0.01);
    game.give(player, Steered(Vec2::X * 3.0));
    game.watch(18.5, |game| assert!(stands(&bridge(), game.translation(player))));
    assert!(game.translation(player).distance(vec3(57.4, 0.0, 15.0)) < 0.3, "{}", game.translation(player));
    for place in [DECK, UNDER_IT] {
        game.give(player, (Steered(Vec2::ZERO), Transform::from_translation(place)));
        game.run(1.0);
        assert!(game.translation(player).distance(place) < 0.3);
    }
}

#[test]
fn a_body_that_the_game_moves_is_led_up_a_tower() {
    let (mut game, solids) = (Game::new(baked(&castle())), castle());
    let body = game.march(BAILEY + Vec3::Y * 0.9, TOWER_TOP);
    game.give(body, VelocityOnly);
    game.until(30.0, |game| {
        let (old, step) = (game.translation(body), game.velocity(body) / 30.0);
        let tops = solids.iter().filter_map(|solid| super::extent(solid, old.xz() + step)).map(|[top, _]| top);
        let floor = tops.filter(|&top| top < old.y).fold(f32::MIN, f32::max);
        game.give(body, Transform::from_xyz(old.x + step.x, floor + 0.9, old.z + step.y));
        game.state(body) == AgentState::Arrived
    });
    assert!(game.translation(body).distance(TOWER_TOP + Vec3::Y * 0.9) < 0.2);
}

#[test]
fn attackers_climb_to_their_target_and_surround_it() {
    let mut game = Game::new(baked(&bridge()));
    let target = game.stand(DECK);
    let squad: Vec<_> = block(UNDER_IT, 3, 2).map(|start| game.stand(start)).collect();
    squad.iter().for_each(|&it| _ = game.give(it, Destination::entity(target).within(1.5)));
    game.until_arrived_on(&bridge(), 30.0, &squad);
    assert!(squad.iter().all(|&it| game.translation(it).distance(DECK) < 1.55));
}

#[test]
fn a_pet_keeps_up_from_storey_to_storey_and_arrives_once() {
    let mut game = Game::new(baked(&castle()));
    let (master, pet) = (game.march(BAILEY, TOWER_TOP), game.stand(BAILEY - Vec3::X));
    game.give(pet, (Agent::new(0.4, 4.0), Destination::entity(master).within(2.0)));
    game.watch(26.0, |game| assert!(game.translation(pet).distance(game.translation(master)) < 3.5));
    assert_eq!((game.state(master), game.outcomes(pet)), (AgentState::Arrived, vec![Outcome::Arrived]));
}

#[test]
fn questions_about_the_crowd_know_the_storeys_apart() {
    let mut game = Game::new(baked(&bridge()));
    let [above, below] = [DECK, UNDER_IT].map(|it| game.stand(it));
    game.tick();
    let ask = move |nearby: Nearby| {
        let found =
            |radius| nearby.within(DECK, radius).iter().map(|it| (it.entity, it.height.round())).collect::<Vec<_>>();
        assert_eq!((found(3.0), found(5.0)), (vec![(above, 4.0)], vec![(above, 4.0), (below, 0.0)]));
        let shot =
            |from: Vec3| nearby.ray(from, from + Vec3::X * 30.0, |_| true).and_then(|hit| Some(hit.agent?.entity));
        assert_eq!([shot(vec3(3.0, 0.0, 15.0)), shot(vec3(20.0, 0.0, 15.0))], [Some(above), Some(below)]);
    };
    game.run_system_once(ask).unwrap();
}

#[test]
fn a_formation_forms_on_the_storey_of_its_goal() {
    let mut game = Game::new(baked(&bridge()));
    let squad: Vec<_> = block(UNDER_IT, 4, 3).map(|start| game.stand(start)).collect();
    GroupOrder::new(squad.clone(), DECK).in_formation(Formation::Box).apply(&mut game);
    game.until_arrived_on(&bridge(), 30.0, &squad);
    assert!(squad.iter().all(|&it| game.translation(it).distance(DECK) < 3.0));
}

#[test]
fn vehicles_and_the_unseen_change_storeys_too() {
    let mut game = Game::new(baked(&castle()));
    let tank = game.march(BAILEY, TOWER_TOP);
    game.give(tank, Handling::tracks(2.0).with_acceleration(6.0));
    game.until_arrived_on(&castle(), 60.0, &[tank]);
    game.spawn((PointOfInterest { radius: 1.0 }, Transform::default()));
    let unseen = game.march(TOWER_TOP - Vec3::X * 2.0, BAILEY);
    game.until(30.0, |game| {
        assert!(stands(&castle(), game.translation(unseen)));
        game.state(unseen) == AgentState::Arrived
    });
}

#[test]
fn a_level_moves_and_turns_with_its_entity_but_keeps_its_size() {
    let (mut game, place) = (Game::new(baked(&bridge())), Transform::from_xyz(100.0, -7.0, 3.0));
    let (map, place) = (game.map, place.with_rotation(Quat::from_rotation_y(1.0)));
    game.give(map, place.with_scale(Vec3::splat(2.0)));
    let walker = game.march(place * UNDER_IT, place * DECK);
    game.until_arrived(40.0, &[walker]);
    assert!(
        game.translation(walker).distance(place * DECK) < 0.15,
        "{} for {}",
        game.translation(walker),
        place * DECK
    );
}

#[test]
fn a_click_picks_the_first_floor_that_it_meets() {
    let grid = NavGrid::new(baked(&bridge()));
    let pick = |from: Vec3, at: Vec3| grid.pick(Ray3d::new(from, Dir3::new(at - from).unwrap()));
    assert!(pick(DECK.with_y(500.0), UNDER_IT).unwrap().distance(DECK) < 0.05);
    assert!(pick(vec3(10.0, 3.0, -40.0), UNDER_IT).unwrap().distance(UNDER_IT) < 0.3);
    assert_eq!(pick(UNDER_IT.with_y(1.0), DECK), None);
}

#[test]
fn snapshots_and_checkpoints_go_on_exactly() {
    let mut castle = Simulation::new(&Scenario::find("castle".as_ref()).unwrap()).unwrap();
    let run = |simulation: &mut Simulation| {
        (0..200).for_each(|_| simulation.tick());
        state_hash(simulation.world())
    };
    run(&mut castle);
    let mut resumed = Simulation::resume(&castle.save().unwrap()).unwrap();
    assert_eq!(run(&mut resumed), run(&mut castle));

    let mut game = Game::new(baked(&bridge()));
    let walker = game.march(UNDER_IT, DECK);
    game.run(9.0);
    let (checkpoint, bytes) = (Checkpoint::take(&mut game), snapshot::save(&mut game, &()).unwrap());
    let seconds = game.until_arrived(20.0, &[walker]);
    checkpoint.restore(&mut game);
    assert_eq!(game.until_arrived(20.0, &[walker]), seconds);
    snapshot::restore::<()>(&mut game, &crate::saves::of_another_version(bytes)).unwrap();
    assert!((game.until_arrived_on(&bridge(), 20.0, &[walker]) - seconds).abs() < 0.5);
}
