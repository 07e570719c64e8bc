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

#[test]
fn a_hierarchy_is_baked_and_then_each_part_that_changes() {
    let mut app = App::new();
    app.add_plugins((MinimalPlugins, AssetPlugin::default(), ThrongPlugin::default(), LevelPlugin));
    app.init_asset::<Mesh>().init_resource::<Bakes>().insert_resource(TimeUpdateStrategy::FixedTimesteps(1));
    app.add_observer(|it: On<LevelBaked>, mut bakes: ResMut<Bakes>| bakes.0.push(it.result.clone().unwrap()));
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
