//! bevy_ecs_tiled draws a map, and Throng reads its walls from the same file.

mod crowd;

use bevy::prelude::*;
use bevy_ecs_tiled::prelude::*;
use throng::prelude::*;

fn main() {
    let defaults = DefaultPlugins.set(ImagePlugin::default_nearest());
    App::new().add_plugins((defaults, TiledPlugin::default(), crowd::plugin)).add_systems(Startup, load).run();
}

fn load(mut commands: Commands, assets: Res<AssetServer>) {
    let file = std::env::args().nth(1).unwrap_or("square.tmx".into());
    // The two share an entity, so one `Transform` moves both. Only their anchors have to agree.
    commands.spawn((
        (TiledMap(assets.load(&file)), TilemapAnchor::Center),
        MapHandle::new(assets.load(&file)).anchored(MapAnchor::Centre),
        Transform::from_xyz(300.0, -120.0, 0.0),
    ));
}
