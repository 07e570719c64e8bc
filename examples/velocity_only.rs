//! The plugin says how each agent should move, and the game's physics moves it: here, with inertia
//! and a side wind.

use bevy::{prelude::*, time::TimeUpdateStrategy};
use throng::prelude::*;

const WIND: Vec2 = vec2(0.0, 0.2);
/// The most that a body's velocity changes in a second.
const ACCELERATION: f32 = 30.0;

/// Stands in for a physics engine's velocity.
#[derive(Component, Default)]
struct Momentum(Vec2);

fn main() -> Result {
    let mut app = App::new();
    app.add_plugins((MinimalPlugins, ThrongPlugin::default()))
        .insert_resource(TimeUpdateStrategy::FixedTimesteps(1))
        .add_systems(FixedUpdate, physics.after(ThrongSystems::Move))
        .add_observer(report);

    let mut grid = Grid::new(30, 20)?;
    grid.paint(Area::new(15, 0, 1, 12), Terrain::WALL);
    app.world_mut().spawn(NavGrid::new(grid));
    for y in [2.0, 4.0, 6.0, 8.0] {
        let (start, goal) = (Transform::from_xyz(3.0, y, 0.0), Destination::point(vec2(27.0, y)));
        app.world_mut().spawn((Agent::default(), VelocityOnly, Momentum::default(), start, goal));
    }
    (0..1200).for_each(|_| app.update());
    Ok(())
}

fn physics(mut bodies: Query<(&Velocity, &mut Momentum, &mut Transform)>, time: Res<Time>) {
    for (wanted, mut momentum, mut transform) in &mut bodies {
        momentum.0 = momentum.0.move_towards(wanted.0, ACCELERATION * time.delta_secs());
        transform.translation += ((momentum.0 + WIND) * time.delta_secs()).extend(0.0);
    }
}

fn report(ended: On<OrderEnded>, transforms: Query<&Transform>, time: Res<Time>) -> Result {
    let place = transforms.get(ended.entity)?.translation.xy();
    println!("{}: {:?} at {place:.1} after {:.1} s", ended.entity, ended.outcome, time.elapsed_secs());
    Ok(())
}
