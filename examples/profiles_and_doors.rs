//! Three units cross one map, each by the way that its profile allows. Then the door is destroyed.

use bevy::{prelude::*, time::TimeUpdateStrategy};
use throng::prelude::*;

const MAP: &str = "
    .......~~~.......
    .......~~~.......
    .......###.......
    .................
    .......###.......";
const GOLD_KEY: u32 = 1 << 0;

fn main() -> Result {
    let mut app = App::new();
    app.add_plugins((MinimalPlugins, ThrongPlugin::default()))
        .insert_resource(TimeUpdateStrategy::FixedTimesteps(1))
        .add_observer(report);

    let world = app.world_mut();
    world.spawn(NavGrid::new(throng::maps::from_text(MAP)?));
    let door = world.spawn((Obstacle::door(Vec2::ONE, GOLD_KEY), Transform::from_xyz(8.5, 3.5, 0.0))).id();
    let units = [
        ("The frog", 0.5, Profile::default().with_cost(Terrain::WATER, 0.8)),
        ("The guard", 2.5, Profile::default().with_keys(GOLD_KEY)),
        ("The peasant", 4.5, Profile::default()),
    ];
    for (name, y, profile) in units {
        let (start, goal) = (Transform::from_xyz(1.5, y, 0.0), Destination::point(vec2(15.5, y)));
        world.spawn((Name::new(name), Agent::default().with_profile(profile), start, goal));
    }
    (0..600).for_each(|_| app.update());

    // The peasant still has its destination, and sets out again by itself.
    println!("The door is destroyed");
    app.world_mut().despawn(door);
    (0..600).for_each(|_| app.update());
    Ok(())
}

fn report(ended: On<OrderEnded>, units: Query<(&Name, &Transform)>) -> Result {
    let (name, transform) = units.get(ended.entity)?;
    println!("{name}: {:?} at {:.1}", ended.outcome, transform.translation.xy());
    Ok(())
}
