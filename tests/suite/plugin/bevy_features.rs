//! Hierarchies, `Disabled`, cloning, reflection, and other systems that write `Transform`.

use std::time::Duration;

use bevy::ecs::entity::EntityHashMap;
use bevy::ecs::entity_disabling::Disabled;
use bevy::ecs::relationship::RelationshipHookMode;
use bevy::prelude::*;
use bevy::reflect::serde::{TypedReflectDeserializer, TypedReflectSerializer};
use bevy::time::TimeUpdateStrategy;
use serde::de::DeserializeSeed;
use throng::prelude::*;
use throng::{Walker, snapshot};

use crate::game::{Game, wall_depth, walled};

fn open() -> Game {
    Game::new(Grid::new(40, 20).unwrap())
}

fn enable(game: &mut Game, entity: Entity) {
    game.entity_mut(entity).remove::<Disabled>();
}

fn at(x: f32, y: f32) -> Transform {
    Transform::from_xyz(x, y, 0.0)
}

fn turned() -> Transform {
    at(30.0, -7.0).with_rotation(Quat::from_rotation_z(0.6)).with_scale(Vec3::splat(2.0))
}

/// Spawns under a parent what is to be at `point` in the world.
fn child(game: &mut Game, parent: Entity, point: Vec2, bundle: impl Bundle) -> Entity {
    let local =
        GlobalTransform::from(at(point.x, point.y)).reparented_to(&(*game.get::<Transform>(parent).unwrap()).into());
    game.spawn((bundle, local, ChildOf(parent))).id()
}

#[test]
fn a_disabled_walker_goes_on_whatever_happened_meanwhile() {
    let changes: [fn(&mut Game); 3] = [
        |_| {},
        |game| *game.grid() = NavGrid::new(Grid::new(40, 20).unwrap()),
        |game| game.grid().block(Area::new(0, 0, 10, 6)),
    ];
    for (change, ticks) in changes.into_iter().flat_map(|change| [0, 1, 20].map(|ticks| (change, ticks))) {
        let mut game = Game::new(walled(40, 20, &[[20, 0, 1, 15]]));
        game.place(Agent::new(1.0, 1.0), [35.0, 17.0]);
        let walker = game.walker([3.0, 3.0], [35.0, 3.0]);
        (0..ticks).for_each(|_| game.tick());
        game.give(walker, Disabled);
        change(&mut game);
        game.run(1.0);
        enable(&mut game, walker);
        game.until_arrived(30.0, &[walker]);
        assert_eq!(game.outcomes(walker), [Outcome::Arrived]);
    }
}

#[test]
fn a_pooled_agent_takes_up_the_order_that_it_was_given() {
    let mut game = open();
    let pooled = game.spawn((Agent::default(), at(3.0, 3.0), Disabled)).id();
    for goal in [vec2(9.0, 3.0), vec2(3.0, 9.0)] {
        game.run(0.5);
        game.send(pooled, goal);
        game.run(0.5);
        enable(&mut game, pooled);
        game.until(9.0, |game| game.at(pooled).distance(goal) < 0.2);
        game.give(pooled, Disabled);
    }
}

#[test]
fn cells_open_when_their_obstacle_goes_while_the_grid_is_disabled() {
    let mut game = open();
    let (map, [first, second]) =
        (game.map, [5.5, 9.5].map(|x| game.spawn((Obstacle::new(Vec2::ONE), at(x, 5.5))).id()));
    game.tick();
    game.give(map, Disabled);
    game.despawn(first);
    game.tick();
    enable(&mut game, map);
    game.tick();
    assert!(game.grid().is_free(ivec2(5, 5)) && !game.grid().is_free(ivec2(9, 5)));
    game.despawn(second);
    game.tick();
    assert!(game.grid().is_free(ivec2(9, 5)));
}

#[test]
fn a_game_that_rounds_or_drifts_the_transform_changes_little() {
    type Meddling = fn(Vec3) -> Vec3;
    let meddlings: [(f32, Meddling); 6] = [
        (32.0, |it| it.round()),
        (16.0, |it| it.floor()),
        (32.0, |it| (it / 4.0).round() * 4.0),
        (1.0, |it| (it * 16.0).round() / 16.0),
        (1.0, |it| (it * 100.0).round() / 100.0),
        (1.0, |it| it + 0.001),
    ];
    for ((cell, meddle), speed) in meddlings.into_iter().flat_map(|it| [(it, 3.0), (it, 0.3)]) {
        let mut game = Game::on(NavGrid::new(walled(20, 12, &[[8, 0, 1, 6]])).with_cell_size(cell));
        let (walker, goal) =
            (game.place(Agent::new(0.4 * cell, speed * cell), vec2(3.0, 3.0) * cell), vec2(14.0, 3.0) * cell);
        game.send(walker, goal);
        let seconds = game.until(20.0 / speed, |game| {
            let mut transform = game.get_mut::<Transform>(walker).unwrap();
            transform.translation = meddle(transform.translation);
            game.state(walker) == AgentState::Arrived
        });
        assert!(seconds > 7.0 / speed && game.at(walker).distance(goal) < 0.25 * cell, "{cell}, {speed}: {seconds} s");
        assert_eq!(game.totals().requests, 1);
    }
}

#[test]
fn rounding_between_ticks_does_not_change_the_walk() {
    let walk = |rounds: bool| {
        let mut app = App::new();
        app.add_plugins((MinimalPlugins, ThrongPlugin::default()));
        app.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_millis(7)));
        let round =
            |all: Query<&mut Transform>| all.into_iter().for_each(|mut it| it.translation = it.translation.round());
        app.add_systems(PostUpdate, round.run_if(move || rounds));
        app.world_mut().spawn(NavGrid::new(Grid::new(20, 20).unwrap()).with_cell_size(16.0));
        let walker =
            app.world_mut().spawn((Agent::new(6.0, 20.0), at(30.0, 30.0), Destination::point(vec2(200.0, 90.0)))).id();
        (0..400).for_each(|_| app.update());
        app.world().get::<Walker>(walker).unwrap().position()
    };
    assert!(walk(true) == walk(false) && walk(true).x > 4.0);
}

#[test]
fn a_conveyor_carries_agents_as_far_as_a_wall() {
    let mut game = Game::new(walled(40, 20, &[[0, 10, 40, 1]]));
    let agents = [game.idler([5.0, 5.0]), game.walker([10.0, 5.0], [35.0, 5.0])];
    game.watch(2.0, |game| {
        for agent in agents {
            let place = game.at(agent);
            assert!(wall_depth(&game.grid(), place, 0.4) < 0.05);
            game.teleport(agent, place + vec2(0.01, 0.3));
        }
    });
    game.tick();
    assert!(game.at(agents[0]).distance(vec2(5.6, 9.6)) < 0.02, "{}", game.at(agents[0]));
    assert!(game.at(agents[1]).x > 15.0 && game.at(agents[1]).y > 9.0);
    game.until_arrived(10.0, &agents[1..]);
}

#[test]
fn children_are_where_they_are_in_the_world() {
    let mut game = open();
    let parent = game.spawn(turned()).id();
    child(&mut game, parent, vec2(20.0, 10.0), Obstacle::new(vec2(2.0, 4.0)));
    let flag = child(&mut game, parent, vec2(33.0, 9.0), ());
    let chaser = child(&mut game, parent, vec2(4.0, 10.0), (Agent::default(), Destination::entity(flag)));
    game.tick();
    let grid = Grid::clone(&game.grid());
    assert_eq!(
        grid.area().cells().filter(|&cell| grid.is_blocked(cell)).collect::<Vec<_>>(),
        Area::new(19, 8, 2, 4).cells().collect::<Vec<_>>()
    );
    game.until(15.0, |game| {
        assert!(wall_depth(&grid, game.in_world(chaser), 0.4) < 0.05);
        game.state(chaser) == AgentState::Arrived
    });
    assert!(game.in_world(chaser).distance(vec2(33.0, 9.0)) < 0.5);

    // Where its parent is not, it comes back at the same place in the world.
    let (bytes, place) = (snapshot::save(&mut game, &()).unwrap(), game.in_world(chaser));
    let mut other = open();
    let ((), renamed) = snapshot::restore(&mut other, &bytes).unwrap();
    assert!(other.in_world(renamed[&chaser]).distance(place) < 1e-3);
}

#[test]
fn a_point_of_interest_under_a_parent_watches_its_place_in_the_world() {
    let mut game = open();
    let parent = game.spawn(turned()).id();
    child(&mut game, parent, vec2(20.0, 10.0), PointOfInterest { radius: 8.0 });
    let [a, b] = [game.walker([15.0, 10.0], [25.0, 10.0]), game.walker([25.0, 10.0], [15.0, 10.0])];
    game.watch(4.0, |game| assert!(game.at(a).distance(game.at(b)) > 0.7));
}

#[test]
fn a_crew_walks_the_deck_of_a_moving_ship() {
    let mut game = Game::new(walled(20, 12, &[[8, 0, 1, 6]]));
    let (map, ship) = (game.map, game.spawn(turned()).id());
    game.give(map, (Transform::default(), ChildOf(ship)));
    let goal = turned().transform_point(vec3(14.0, 3.0, 0.0)).xy();
    assert!(game.grid().to_cells(goal).distance(vec2(14.0, 3.0)) < 1e-4);
    let sailor = game.spawn((Agent::new(0.8, 6.0), at(3.0, 3.0), ChildOf(ship), Destination::point(goal))).id();
    game.until(6.0, |game| {
        let mut transform = game.get_mut::<Transform>(ship).unwrap();
        transform.translation.x += 3.0;
        transform.rotate_z(0.02);
        game.state(sailor) == AgentState::Arrived
    });
    assert!(game.at(sailor).distance(vec2(14.0, 3.0)) < 0.15);
    assert_eq!(game.totals().requests, 1);
}

#[test]
fn clones_are_entities_of_their_own() {
    let mut game = Game::new(walled(40, 20, &[[20, 0, 1, 15]]));
    let (house, walker) =
        (game.spawn((Obstacle::new(Vec2::ONE), at(5.5, 15.5))).id(), game.walker([3.0, 3.0], [35.0, 3.0]));
    game.tick();
    let [second_house, twin, stillborn] = [house, walker, walker].map(|it| game.entity_mut(it).clone_and_spawn());
    game.teleport(second_house, [9.5, 15.5]);
    game.despawn(stillborn);
    game.until_arrived(30.0, &[walker, twin]);
    assert!(game.grid().is_blocked(ivec2(5, 15)) && game.grid().is_blocked(ivec2(9, 15)));
    assert!(game.at(walker).distance(game.at(twin)) > 0.7);
}

/// Copies what can be reflected of some entities into another world, as a scene does: by way of text, or not.
fn reflect_into(to: &mut World, from: &World, entities: &[Entity], as_text: bool) -> EntityHashMap<Entity> {
    let registry = from.resource::<AppTypeRegistry>().read();
    let mut renamed: EntityHashMap<Entity> = entities.iter().map(|&old| (old, to.spawn_empty().id())).collect();
    for (&entity, (kind, component)) in
        entities.iter().flat_map(|it| registry.iter_with_data::<ReflectComponent>().map(move |kind| (it, kind)))
    {
        let Some(value) = component.reflect(from.entity(entity)) else { continue };
        let mut copy = value.reflect_clone().unwrap().into_partial_reflect();
        if as_text {
            let bytes = rmp_serde::to_vec(&TypedReflectSerializer::new(&*copy, &registry)).unwrap();
            let mut reader = rmp_serde::Deserializer::new(&bytes[..]);
            copy = TypedReflectDeserializer::new(kind, &registry).deserialize(&mut reader).unwrap();
        }
        let target = &mut to.entity_mut(renamed[&entity]);
        component.apply_or_insert_mapped(target, &*copy, &registry, &mut renamed, RelationshipHookMode::Skip);
    }
    renamed
}

#[test]
fn components_survive_reflection() {
    let mut game = Game::on(NavGrid::new(walled(20, 10, &[[10, 1, 1, 9]])).with_cell_size(2.0));
    game.resource::<AppTypeRegistry>().write().register::<Transform>();
    let (map, flag) = (game.map, game.spawn(at(30.0, 10.0)).id());
    let door = game.spawn((Obstacle::capsule(0.9, 1.0).with_keys(4), at(21.0, 1.0))).id();
    let walker = game.place(Agent::new(0.8, 8.0).with_profile(Profile::default().with_keys(4)), [4.0, 10.0]);
    game.give(walker, Destination::entity(flag).then(vec2(36.0, 16.0)));
    game.run(0.5);
    for as_text in [false, true] {
        let mut other = open();
        let unused = other.map;
        other.despawn(unused);
        let renamed = reflect_into(&mut other, &game, &[flag, walker, door, map], as_text);
        other.map = renamed[&map];
        assert_eq!(other.get::<Agent>(renamed[&walker]), game.get(walker));
        assert!(!other.grid().is_reachable(&Agent::new(0.8, 1.0), vec2(4.0, 10.0), vec2(30.0, 10.0)));
        other.until(10.0, |game| game.at(renamed[&walker]).distance(vec2(30.0, 10.0)) < 1.0);
        other.until_arrived(10.0, &[renamed[&walker]]);
        assert!(other.at(renamed[&walker]).distance(vec2(36.0, 16.0)) < 0.3);
    }
}
