//! Opens and closes the doors that take time.

use bevy::prelude::*;

use super::lookout::{Watched, for_each_near};
use crate::agent::Walker;
use crate::grid::Area;
use crate::world::{Callers, Clock, DoorMoved, DoorState, Footprint, Grids, Obstacle, OnGrid, TimedDoor};

/// Doors look who is near in one tick of this many.
const PERIOD: u64 = 4;
/// One on its way is near within this many radii and cells.
const NEAR_RADII: f32 = 4.0;
const NEAR_CELLS: f32 = 1.0;
/// In radii: one that stands is near within the first, and inside within the second.
const TOUCHING: f32 = 1.1;
const INSIDE: f32 = 0.9;

type Door<'a> = (Entity, &'a TimedDoor, &'a mut DoorState, &'a Obstacle, &'a Footprint, Option<&'a OnGrid>);

fn caller(walker: &Walker, footprint: &Footprint) -> Callers {
    let distances = footprint.stamps().iter().map(|stamp| stamp.area().distance(walker.position()));
    let is_going = walker.life().follows_route() || walker.velocity() != Vec2::ZERO;
    let near = if is_going { NEAR_RADII * walker.radius() + NEAR_CELLS } else { TOUCHING * walker.radius() };
    match distances.fold(f32::MAX, f32::min) {
        distance if distance < INSIDE * walker.radius() => Callers::Inside,
        distance if distance < near => Callers::Near,
        _ => Callers::None,
    }
}

pub(super) fn move_doors(
    mut doors: Query<Door>,
    walkers: Query<&Walker>,
    grids: Grids,
    clock: Res<Clock>,
    mut commands: Commands,
) {
    let placed = |door: &(_, _, _, _, &Footprint, _)| {
        let area = door.4.stamps().iter().map(|stamp| stamp.area()).reduce(Area::union)?;
        let (half, zone) = (area.size().as_vec2() / 2.0, grids.zone_of(door.5)?);
        Some(Watched { zone, centre: area.min.as_vec2() + half, radius: half.length() + NEAR_CELLS })
    };
    let mut doors: Vec<_> = doors.iter_mut().filter_map(|door| Some((placed(&door)?, door))).collect();
    // The game hears of them in an order that every machine shares.
    doors.sort_by_key(|(place, _)| (place.zone, place.centre.to_array().map(f32::to_bits)));
    let (places, doors): (Vec<_>, Vec<_>) = doors.into_iter().unzip();

    let is_looking = clock.tick % PERIOD == 1;
    let mut callers = vec![is_looking.then_some(Callers::None); doors.len()];
    let walkers = walkers.iter().take_while(|_| is_looking).map(|walker| (walker, ()));
    for_each_near(&places, walkers, NEAR_RADII, |index, walker, ()| {
        let (.., obstacle, footprint, _) = &doors[index];
        let profile = grids.planner(walker.body().planner).map(|planner| planner.floor().profile());
        if profile.is_some_and(|it| !it.flies && (obstacle.keys == 0 || obstacle.keys & it.keys != 0)) {
            callers[index] = callers[index].max(Some(caller(walker, footprint)));
        }
    });
    for ((entity, door, mut state, ..), callers) in doors.into_iter().zip(callers) {
        let next = state.after(clock.seconds / door.seconds.max(0.0), callers);
        if next.phase != state.phase {
            commands.trigger(DoorMoved { entity, phase: next.phase });
        }
        state.set_if_neq(next);
    }
}
