//! Looking things up in a scenario's world.

use bevy::prelude::*;
use throng::grid::Floor;
use throng::scenario::Hero;
use throng::search::Planner;
use throng::{Agent, Journey, NavGrid, Walker};

pub(super) fn grid_of(world: &mut World) -> (Entity, Mut<'_, NavGrid>) {
    world.query::<(Entity, &mut NavGrid)>().single_mut(world).expect("a scenario has one grid")
}

/// The grid, for reading along with the rest of the world.
pub(super) fn with_grid(world: &mut World) -> (&World, &NavGrid) {
    let (entity, _) = grid_of(world);
    (world, world.get(entity).expect("it was there just now"))
}

pub(super) fn hero(world: &mut World) -> Option<Entity> {
    world.query_filtered::<Entity, With<Hero>>().iter(world).next()
}

/// An agent, as overlays read it.
pub(super) type AgentData<'a> = (&'a Agent, &'a Walker, &'a Journey);

/// The planner that serves an agent, or else the first for its size.
pub(super) fn planner_for<'a>(grid: &'a NavGrid, agent: &Agent) -> Option<&'a Planner> {
    let sized =
        || grid.planners().filter(|planner| planner.floor().span() == Floor::span_of(agent.radius / grid.cell_size()));
    sized().find(|planner| *planner.floor().profile() == agent.profile).or_else(|| sized().next())
}

/// The planner of the first selected agent, or else the first of all.
pub(super) fn chosen_planner<'a>(world: &World, grid: &'a NavGrid, selected: &[Entity]) -> Option<&'a Planner> {
    selected.first().and_then(|&first| planner_for(grid, world.get(first)?)).or_else(|| grid.planners().next())
}
