//! bevy_ecs_ldtk draws the levels of a world, and Throng joins them into one map.

mod crowd;

use bevy::prelude::*;
use bevy_ecs_ldtk::prelude::*;
use throng::prelude::*;

fn main() {
    let level_spawn_behavior = LevelSpawnBehavior::UseWorldTranslation { load_level_neighbors: true };
    App::new()
        .add_plugins((DefaultPlugins.set(ImagePlugin::default_nearest()), LdtkPlugin, crowd::plugin))
        .insert_resource(LdtkSettings { level_spawn_behavior, ..default() })
        .insert_resource(LevelSelection::index(0))
        .add_systems(Startup, load)
        .run();
}

/// For one level at the origin, which is bevy_ecs_ldtk's default, use
/// `MapHandle::level(assets.load("world.ldtk"), "Yard").anchored(MapAnchor::BottomLeft)`.
fn load(mut commands: Commands, assets: Res<AssetServer>) {
    let picture = LdtkWorldBundle { ldtk_handle: assets.load("world.ldtk").into(), ..default() };
    commands.spawn((picture, MapHandle::new(assets.load("world.ldtk"))));
}
