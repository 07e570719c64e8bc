//! A server with three zones of wandering monsters. Only those near the player get full care.

use bevy::{prelude::*, time::TimeUpdateStrategy};
use rand::{SeedableRng, rngs::Xoshiro256PlusPlus};
use throng::{Stats, prelude::*};

#[derive(Resource)]
struct Dice(Xoshiro256PlusPlus);

/// How many walks have been finished in a zone.
#[derive(Component, Default)]
struct Walks(u32);

fn main() -> Result {
    let mut app = App::new();
    app.add_plugins((MinimalPlugins, ThrongPlugin::default()))
        .insert_resource(Time::<Fixed>::from_hz(30.0))
        // Without this line and with `app.run()`, it keeps to real time.
        .insert_resource(TimeUpdateStrategy::FixedTimesteps(1))
        .insert_resource(Dice(Xoshiro256PlusPlus::seed_from_u64(1)))
        .add_systems(FixedUpdate, wander.before(ThrongSystems::Request));

    let world = app.world_mut();
    let town = spawn_zone(world, "town", 64)?;
    spawn_zone(world, "forest", 128)?;
    spawn_zone(world, "desert", 256)?;
    world.spawn((PointOfInterest { radius: 20.0 }, Transform::from_xyz(32.0, 32.0, 0.0), OnGrid(town)));
    (0..=60 * 30).for_each(|_| app.update());

    let world = app.world_mut();
    for (name, walks) in world.query::<(&Name, &Walks)>().iter(world) {
        println!("{name}: {} walks in a minute", walks.0);
    }
    println!("The last tick took {:.2?}", world.resource::<Stats>().tick_time());
    Ok(())
}

/// Zones may use the same coordinates: agents meet only those on their own grid.
fn spawn_zone(world: &mut World, name: &'static str, side: u32) -> Result<Entity> {
    let pillars = |cell: IVec2| if (cell % 8).min_element() >= 6 { Terrain::WALL } else { Terrain::GROUND };
    let zone = world.spawn((Name::new(name), Walks::default(), NavGrid::new(Grid::from_fn(side, side, pillars)?))).id();
    for block in Area::new(0, 0, side as i32 / 8, side as i32 / 8).cells() {
        let start = Transform::from_translation((block * 8 + 2).as_vec2().extend(0.0));
        world.spawn((Agent::default(), start, OnGrid(zone)));
    }
    Ok(zone)
}

fn wander(
    mut commands: Commands,
    monsters: Query<(Entity, &Agent, &AgentState, &Transform, &OnGrid), Changed<AgentState>>,
    mut zones: Query<(&mut NavGrid, &mut Walks)>,
    mut dice: ResMut<Dice>,
) -> Result {
    for (monster, agent, &state, transform, zone) in &monsters {
        if matches!(state, AgentState::Idle | AgentState::Arrived) {
            let (mut grid, mut walks) = zones.get_mut(zone.0)?;
            walks.0 += u32::from(state == AgentState::Arrived);
            if let Some(goal) = grid.random_reachable(agent, transform.translation.xy(), &mut dice.0) {
                commands.entity(monster).insert(Destination::point(goal).with_priority(Priority::Background));
            }
        }
    }
    Ok(())
}
