//! Scenario files, behaviours, and editing a scenario while it runs.

mod behaviours;
mod capture;
mod editing;
mod format;

use bevy::prelude::*;
use throng::NavGrid;
use throng::grid::Grid;
use throng::scenario::{Member, Scenario, Simulation, TICKS_PER_SECOND};

fn start(text: &str) -> Simulation {
    Simulation::new(&Scenario::from_toml(text).unwrap()).unwrap()
}

fn exhibit(name: &str) -> Simulation {
    Simulation::new(&Scenario::find(name.as_ref()).unwrap()).unwrap()
}

fn play(simulation: &mut Simulation, seconds: u32) {
    (0..seconds * TICKS_PER_SECOND).for_each(|_| simulation.tick());
}

fn hash_after(simulation: &mut Simulation, seconds: u32) -> u64 {
    play(simulation, seconds);
    throng::state_hash(simulation.world())
}

/// A component of each member that has it, in the order of their numbers.
fn all<C: Component + Clone>(simulation: &mut Simulation) -> Vec<C> {
    let world = simulation.world();
    let mut query = world.query::<(&Member, &C)>();
    query.iter(world).sort_by_key::<&Member, _>(|member| member.number).map(|(_, it)| it.clone()).collect()
}

fn places(simulation: &mut Simulation) -> Vec<Vec2> {
    all::<Transform>(simulation).iter().map(|transform| transform.translation.xy()).collect()
}

fn member(simulation: &mut Simulation, number: u32) -> Entity {
    let world = simulation.world();
    world.query::<(Entity, &Member)>().iter(world).find(|(_, member)| member.number == number).unwrap().0
}

fn grid(simulation: &mut Simulation) -> &mut Grid {
    let world = simulation.world();
    world.query::<&mut NavGrid>().single_mut(world).unwrap().into_inner()
}
