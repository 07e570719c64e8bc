use bevy::prelude::*;
use tempfile::TempDir;
use throng::prelude::*;

use super::{app_with, run};

const START: Vec3 = vec3(105.0, 7.0, 5.0);
const GOAL: Vec3 = vec3(145.0, 7.0, 5.0);

/// An app that reads its assets from a folder, with one agent on its way and no grid yet.
fn waiting_agent(folder: &TempDir) -> (App, Entity) {
    let mut app = app_with(AssetPlugin { file_path: folder.path().to_str().unwrap().into(), ..default() });
    app.add_plugins(MapAssetPlugin);
    let agent = (Agent::new(4.0, 30.0), Transform::from_translation(START), Destination::point(GOAL.xz()));
    let agent = app.world_mut().spawn(agent).id();
    (app, agent)
}

fn spawn_map(app: &mut App, handle: Handle<MapAsset>) -> Entity {
    let place = |grid: NavGrid| grid.with_cell_size(10.0).with_origin(vec2(100.0, 0.0)).on_plane(Plane::XZ);
    app.world_mut().spawn(MapHandle::new(handle).with_setup(place)).id()
}

fn await_rows(app: &mut App, map: Entity, rows: i32) {
    while app.world().get::<NavGrid>(map).is_none_or(|grid| grid.size().y != rows) {
        assert!(!app.world().resource::<AssetServer>().load_state(handle_of(app, map).id()).is_failed());
        app.update();
        std::thread::yield_now();
    }
}

fn handle_of(app: &App, map: Entity) -> &Handle<MapAsset> {
    &app.world().get::<MapHandle>(map).unwrap().handle
}

#[track_caller]
fn assert_comes_to(app: &mut App, agent: Entity, state: AgentState, place: Vec3) {
    run(app, 200);
    let found = app.world().get::<Transform>(agent).unwrap().translation;
    assert_eq!(app.world().get::<AgentState>(agent), Some(&state));
    assert!(found.distance(place) < 3.0, "it is at {found}");
}

#[test]
fn an_agent_waits_for_its_map_and_keeps_its_order_through_a_reload() {
    let folder = TempDir::new().unwrap();
    let (mut app, agent) = waiting_agent(&folder);
    assert_comes_to(&mut app, agent, AgentState::Idle, START);

    let server = app.world().resource::<AssetServer>().clone();
    std::fs::write(folder.path().join("a.txt"), "..#..").unwrap();
    let map = spawn_map(&mut app, server.load("a.txt"));
    await_rows(&mut app, map, 1);
    assert_comes_to(&mut app, agent, AgentState::Partial, START.with_x(115.0));

    std::fs::write(folder.path().join("a.txt"), "..#..\n.....").unwrap();
    server.reload("a.txt");
    await_rows(&mut app, map, 2);
    assert_comes_to(&mut app, agent, AgentState::Arrived, GOAL);
}

#[test]
fn a_loaded_map_is_taken_once_and_another_handle_replaces_it_under_its_obstacles() {
    let folder = TempDir::new().unwrap();
    let (mut app, agent) = waiting_agent(&folder);
    let mut maps = app.world_mut().resource_mut::<Assets<MapAsset>>();
    let [first, second] = [1, 2].map(|rows| maps.add(MapAsset(Grid::new(5, rows).unwrap())));
    run(&mut app, 3);
    let map = spawn_map(&mut app, first);
    app.world_mut().spawn((Obstacle::new(Vec2::splat(10.0)), Transform::from_xyz(125.0, 0.0, 5.0)));
    run(&mut app, 1);
    app.world_mut().get_mut::<NavGrid>(map).unwrap().paint(Area::cell(IVec2::ZERO), Terrain::ROAD);
    assert_comes_to(&mut app, agent, AgentState::Partial, START.with_x(115.0));
    assert_eq!(app.world().get::<NavGrid>(map).unwrap().terrain(IVec2::ZERO), Terrain::ROAD);

    app.world_mut().get_mut::<MapHandle>(map).unwrap().handle = second;
    assert_comes_to(&mut app, agent, AgentState::Arrived, GOAL);
    assert!(app.world().get::<NavGrid>(map).unwrap().is_blocked(ivec2(2, 0)));
}
