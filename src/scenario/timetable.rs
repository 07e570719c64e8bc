//! Changes to the map that go by the clock: events, moving walls and timed gates.

use bevy::prelude::*;

use super::{Barrier, Script};
use crate::grid::cell_of;
use crate::{Agent, NavGrid, Obstacle};

pub(super) fn run_events(
    mut script: ResMut<Script>,
    mut grid: Single<&mut NavGrid>,
    agents: Query<(Entity, &Transform), With<Agent>>,
    mut commands: Commands,
) {
    // An event's time is only as exact as an `f32`.
    let now = script.seconds_passed() as f32;
    let due = script.events.partition_point(|event| event.at <= now);
    for event in script.events.drain(..due) {
        event.block.inspect(|cells| grid.block(cells.area()));
        event.clear.inspect(|cells| grid.clear(cells.area()));
        if let Some(shove) = event.push {
            let caught = agents.iter().filter(|(_, place)| shove.area.area().contains(cell_of(place.translation.xy())));
            caught.for_each(|(agent, _)| _ = commands.entity(agent).queue(shove.push()));
        }
    }
}

type Standing<'a> = Option<(&'a Obstacle, &'a Transform)>;

pub(super) fn move_barriers(
    script: Res<Script>,
    barriers: Query<(Entity, &Barrier, Standing)>,
    mut commands: Commands,
) {
    for (entity, barrier, standing) in &barriers {
        match barrier.place_at(script.seconds_passed()) {
            due if due == standing.map(|(_, &transform)| transform) => {}
            Some(due) => _ = commands.entity(entity).insert((barrier.obstacle(), due)),
            None => _ = commands.entity(entity).remove::<Obstacle>(),
        }
    }
}
