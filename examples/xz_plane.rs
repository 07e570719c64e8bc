//! A 3D game: the grid lies on the ground in half-metre cells, the plugin turns the model, and height is the game's.

use bevy::{prelude::*, time::TimeUpdateStrategy};
use throng::prelude::*;

fn main() -> Result {
    let mut app = App::new();
    app.add_plugins((MinimalPlugins, ThrongPlugin::default()))
        .insert_resource(TimeUpdateStrategy::FixedTimesteps(1))
        .add_systems(Update, stand_on_the_ground);

    // Points are (x, z).
    let world = app.world_mut();
    world.spawn(
        NavGrid::new(Grid::new(80, 80)?).on_plane(Plane::XZ).with_cell_size(0.5).with_origin(vec2(-20.0, -20.0)),
    );
    world.spawn((Obstacle::new(vec2(6.0, 8.0)), Transform::from_xyz(0.0, 0.0, 1.0)));
    let (start, goal) = (Transform::from_xyz(-12.0, 0.0, 0.0), Destination::point(vec2(12.0, 0.0)));
    let walker = world.spawn((Agent::new(0.3, 4.0), RotateToFacing(Vec3::NEG_Z), start, goal)).id();

    for second in 1..=8 {
        (0..64).for_each(|_| app.update());
        let (state, transform) = app.world().entity(walker).components::<(&AgentState, &Transform)>();
        println!("{second} s: {state:?} at {:.1}, facing {:.1}", transform.translation, *transform.forward());
    }
    Ok(())
}

fn stand_on_the_ground(agents: Query<&mut Transform, With<Agent>>) {
    for mut transform in agents {
        transform.translation.y = height_at(transform.translation.xz());
    }
}

/// A round hill.
fn height_at(point: Vec2) -> f32 {
    (3.0 - point.length_squared() / 40.0).max(0.0)
}
