//! Levels from Bevy's meshes.

use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;
use throng::prelude::*;

#[derive(Resource, Default)]
struct Bakes(Vec<bool>);

fn until(app: &mut App, done: impl Fn(&World) -> bool) {
    let began = std::time::Instant::now();
    while !done(app.world()) {
        assert!(began.elapsed().as_secs() < 120, "it never came to pass");
        app.update();
    }
}

fn game() -> App {
    let mut app = App::new();
    app.add_plugins((MinimalPlugins, AssetPlugin::default(), ThrongPlugin::default(), LevelPlugin));
    app.init_asset::<Mesh>().init_resource::<Bakes>().insert_resource(TimeUpdateStrategy::FixedTimesteps(1));
    app.add_observer(|it: On<LevelBaked>, mut bakes: ResMut<Bakes>| bakes.0.push(it.result.clone().unwrap()));
    app
}

/// Until one more bake has ended, and a second longer.
fn await_bake(app: &mut App) {
    let before = app.world().resource::<Bakes>().0.len();
    until(app, |world| world.resource::<Bakes>().0.len() > before);
    (0..60).for_each(|_| app.update());
}

fn add_box(app: &mut App, level: Entity, from: Vec3, to: Vec3) -> Entity {
    let mesh = app.world_mut().resource_mut::<Assets<Mesh>>().add(Cuboid::from_corners(from, to));
    app.world_mut().spawn((Mesh3d(mesh), Transform::from_translation(from.midpoint(to)), ChildOf(level))).id()
}

fn height(app: &App, agent: Entity) -> f32 {
    app.world().get::<Transform>(agent).unwrap().translation.y
}

/// The ground, a bridge at 4 between two piers, and a roof at 8 over a part of it. It returns the bridge.
fn building(app: &mut App) -> Entity {
    let level = app.world_mut().spawn(Level::default()).id();
    add_box(app, level, vec3(0.0, -1.0, 0.0), vec3(40.0, 0.0, 30.0));
    add_box(app, level, vec3(0.0, 3.7, 8.0), vec3(10.0, 4.0, 22.0));
    add_box(app, level, vec3(30.0, 3.7, 8.0), vec3(40.0, 4.0, 22.0));
    add_box(app, level, vec3(18.0, 7.7, 5.0), vec3(40.0, 8.0, 25.0));
    add_box(app, level, vec3(10.0, 3.7, 13.0), vec3(30.0, 4.0, 17.0))
}

#[test]
fn agents_keep_to_a_floor_that_moves_and_fall_from_one_that_goes() {
    let mut app = game();
    let bridge = building(&mut app);
    let mut spawn = |x: f32| app.world_mut().spawn((Agent::default(), Transform::from_xyz(x, 4.0, 15.0))).id();
    let (idle, walker): (Vec<_>, _) = ((12..29).map(|x| spawn(x as f32)).collect(), spawn(2.0));
    await_bake(&mut app);
    for rise in [0.05, 0.3, -0.3] {
        app.world_mut().get_mut::<Transform>(bridge).unwrap().translation.y = 3.85 + rise;
        await_bake(&mut app);
        let heights: Vec<_> = idle.iter().map(|&it| height(&app, it)).collect();
        assert!(heights.iter().all(|height| (height - 4.0 - rise).abs() < 0.06), "{rise}: {heights:?}");
    }
    app.world_mut().entity_mut(walker).insert((Agent::new(0.4, 0.2), Destination::point(vec3(26.0, 4.0, 16.0))));
    app.update();
    app.world_mut().despawn(bridge);
    await_bake(&mut app);
    let heights: Vec<_> = idle.iter().map(|&it| height(&app, it)).collect();
    assert!(heights.iter().all(|height| height.abs() < 0.06), "{heights:?}");
    assert!((height(&app, walker) - 4.0).abs() < 0.06);
}

#[test]
fn floors_that_a_restore_brings_back_go_again_if_their_mesh_has() {
    let mut app = game();
    let bridge = building(&mut app);
    let agent = app.world_mut().spawn((Agent::default(), Transform::from_xyz(15.0, 4.0, 15.0))).id();
    await_bake(&mut app);
    let checkpoint = throng::snapshot::Checkpoint::take(app.world_mut());
    app.world_mut().despawn(bridge);
    await_bake(&mut app);
    checkpoint.restore(app.world_mut());
    assert!(height(&app, agent) > 3.9);
    await_bake(&mut app);
    assert!(height(&app, agent) < 0.1);
}

#[test]
fn a_root_may_correct_the_units_and_the_up_axis_and_then_turn_without_a_bake() {
    let mut app = game();
    let turn = Quat::from_rotation_x(-std::f32::consts::FRAC_PI_2);
    let root = Transform::from_rotation(turn).with_scale(Vec3::splat(0.01));
    let level = app.world_mut().spawn((Level::default(), root)).id();
    add_box(&mut app, level, vec3(0.0, 0.0, 0.0), vec3(2000.0, 1000.0, 100.0));
    let goal = vec3(18.0, 1.0, -8.0);
    let walker = (Agent::default(), Transform::from_xyz(2.0, 1.0, -2.0), Destination::point(goal));
    let walker = app.world_mut().spawn(walker).id();
    until(&mut app, |world| world.get(walker) == Some(&AgentState::Arrived));
    assert!(app.world().get::<Transform>(walker).unwrap().translation.distance(goal) < 0.15);

    app.world_mut().despawn(walker);
    for step in 1..200 {
        app.world_mut().get_mut::<Transform>(level).unwrap().rotation =
            Quat::from_rotation_y(step as f32 / 30.0) * turn;
        app.update();
    }
    assert_eq!(app.world().resource::<Bakes>().0, [true]);
}

#[test]
fn a_hierarchy_is_baked_and_then_each_part_that_changes() {
    let mut app = game();
    let world = app.world_mut();
    let [floor, wall] = [vec3(30.0, 1.0, 6.0), vec3(1.0, 4.0, 8.0)]
        .map(|size| world.resource_mut::<Assets<Mesh>>().add(Cuboid::from_size(size)));
    let level = world.spawn((Level::default(), Transform::from_xyz(0.0, 5.0, 0.0), children![Mesh3d(floor)])).id();
    let gate = world.spawn((Mesh3d(wall.clone()), ChildOf(level))).id();
    world.spawn((Mesh3d(wall.clone()), Transform::from_xyz(5.0, 0.0, 0.0), NotBaked, ChildOf(level)));
    let goal = vec3(12.0, 5.5, 0.0);
    let walker = world.spawn((Agent::default(), Transform::from_xyz(-12.0, 6.0, 0.0), Destination::point(goal))).id();
    let is = |state: AgentState| move |world: &World| world.get(walker) == Some(&state);
    until(&mut app, is(AgentState::Partial));

    app.world_mut().get_mut::<Transform>(gate).unwrap().translation.y = 5.0;
    until(&mut app, is(AgentState::Arrived));
    assert!(app.world().get::<Transform>(walker).unwrap().translation.distance(goal) < 0.15);

    app.world_mut().resource_mut::<Assets<Mesh>>().insert(&wall, Cuboid::new(1.0, 12.0, 8.0).into()).unwrap();
    until(&mut app, |world| world.resource::<Bakes>().0.len() == 3);
    assert!(!app.world_mut().get_mut::<NavGrid>(level).unwrap().is_reachable(
        &Agent::default(),
        goal,
        goal.with_x(-12.0)
    ));
    assert_eq!(app.world().resource::<Bakes>().0, [true, false, false]);
}
