//! Avian moves the bodies, and Throng tells it how fast they want to go. A crowd passes a gate, and keeps clear of a
//! cart that only the physics moves. It runs without a window.

use avian2d::prelude::*;
use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;
use throng::prelude::*;

const RADIUS: f32 = 0.4;
const WALKERS: usize = 60;
const CART_RADIUS: f32 = 1.2;
const TICKS_PER_SECOND: f32 = 64.0;

fn main() {
    let (seconds, dent) = run();
    println!("All {WALKERS} arrived in {seconds:.1} s. The deepest dent in the cart was {dent:.3}.");
}

fn set_up(mut commands: Commands) -> Result {
    commands.spawn(NavGrid::new(Grid::new(60, 24)?));
    for y in [5.0, 19.0] {
        let wall = (Obstacle::new(vec2(2.0, 10.0)), RigidBody::Static, Collider::rectangle(2.0, 10.0));
        commands.spawn((wall, Transform::from_xyz(30.0, y, 0.0)));
    }
    for nth in 0..WALKERS {
        commands.spawn((
            (Agent::new(RADIUS, 3.0), VelocityOnly, Destination::point(vec2(50.0, 12.0))),
            (RigidBody::Dynamic, Collider::circle(RADIUS), LockedAxes::ROTATION_LOCKED, Friction::ZERO),
            Transform::from_xyz(3.0 + (nth / 10) as f32, 7.5 + (nth % 10) as f32, 0.0),
        ));
    }
    // It has no collider, so only Throng keeps the walkers out of it.
    commands.spawn((
        (Agent::new(CART_RADIUS, 2.0), Kinematic),
        (RigidBody::Kinematic, LinearVelocity(vec2(0.0, 2.0))),
        Transform::from_xyz(18.0, 3.0, 0.0),
    ));
    Ok(())
}

/// Avian steps in `FixedPostUpdate`, and writes the `Transform`s that the next tick reads.
fn hand_over(walkers: Query<(&Velocity, &mut LinearVelocity), With<VelocityOnly>>) {
    for (wanted, mut velocity) in walkers {
        velocity.0 = wanted.0;
    }
}

fn shuttle(cart: Single<(&Transform, &mut LinearVelocity), With<Kinematic>>) {
    let (place, mut velocity) = cart.into_inner();
    if !(2.0..22.0).contains(&place.translation.y) {
        velocity.y = velocity.y.copysign(12.0 - place.translation.y);
    }
}

/// Returns the seconds until all have arrived, and the deepest that any got into the cart.
fn run() -> (f32, f32) {
    let mut app = App::new();
    app.add_plugins((MinimalPlugins, TransformPlugin, PhysicsPlugins::default(), ThrongPlugin::default()))
        .insert_resource(Gravity::ZERO)
        .insert_resource(TimeUpdateStrategy::FixedTimesteps(1))
        .add_systems(Startup, set_up)
        .add_systems(FixedUpdate, (hand_over.after(ThrongSystems::Move), shuttle));
    app.finish();

    let mut dent: f32 = 0.0;
    for tick in 0..120 * TICKS_PER_SECOND as u32 {
        app.update();
        let world = app.world_mut();
        let cart = *world.query_filtered::<&Position, With<Kinematic>>().single(world).expect("there is one cart");
        let mut walkers = world.query_filtered::<(&Position, &AgentState), With<VelocityOnly>>();
        dent = walkers.iter(world).map(|(at, _)| RADIUS + CART_RADIUS - at.distance(cart.0)).fold(dent, f32::max);
        if walkers.iter(world).all(|(_, &state)| state == AgentState::Arrived) {
            return (tick as f32 / TICKS_PER_SECOND, dent);
        }
    }
    (f32::INFINITY, dent)
}

#[test]
fn the_crowd_arrives_and_keeps_out_of_the_cart() {
    let (seconds, dent) = run();
    assert!(seconds < 30.0 && dent < 0.15 * (RADIUS + CART_RADIUS), "{seconds} s, a dent of {dent}");
}
