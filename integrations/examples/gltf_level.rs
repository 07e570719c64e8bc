//! A crowd in a glTF level, which goes wherever you click.

use bevy::prelude::*;
use throng::prelude::*;

fn main() {
    App::new()
        .add_plugins((DefaultPlugins, ThrongPlugin::default(), LevelPlugin))
        .add_systems(Startup, (build_level, raise_crowd))
        .add_systems(Update, send_crowd.run_if(bevy::input::common_conditions::input_just_pressed(MouseButton::Left)))
        .run();
}

fn build_level(mut commands: Commands, assets: Res<AssetServer>) {
    commands.spawn((Level::default(), WorldAssetRoot(assets.load("castle.glb#Scene0"))));
    commands.spawn((DirectionalLight::default(), Transform::from_xyz(1.0, 3.0, 2.0).looking_at(Vec3::ZERO, Vec3::Y)));
    commands.spawn((Camera3d::default(), Transform::from_xyz(50.0, 50.0, 85.0).looking_at(vec3(26.0, 0.0, 34.0), Vec3::Y)));
}

fn raise_crowd(mut commands: Commands, mut meshes: ResMut<Assets<Mesh>>, mut paints: ResMut<Assets<StandardMaterial>>) {
    // An agent's translation is at its feet.
    let body = Mesh3d(meshes.add(Mesh::from(Capsule3d::new(0.4, 1.0)).translated_by(Vec3::Y * 0.9)));
    let paint = MeshMaterial3d(paints.add(Color::srgb(0.9, 0.25, 0.15)));
    for place in Area::new(16, 55, 20, 5).cells() {
        let start = Transform::from_xyz(place.x as f32, 0.0, place.y as f32);
        commands.spawn((Agent::new(0.4, 4.0), start, body.clone(), paint.clone()));
    }
}

fn send_crowd(
    window: Single<&Window>,
    camera: Single<(&Camera, &GlobalTransform)>,
    level: Single<&NavGrid>,
    crowd: Query<Entity, With<Agent>>,
    mut commands: Commands,
) {
    let ray = window.cursor_position().and_then(|cursor| camera.0.viewport_to_world(camera.1, cursor).ok());
    if let Some(goal) = ray.and_then(|ray| level.pick(ray)) {
        commands.queue(GroupOrder::new(crowd, goal));
    }
}
