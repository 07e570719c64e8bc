//! Reads obstacles, holders and points of interest.

use bevy::prelude::*;

use crate::agent::{AgentError, HoldPosition, Rejected, Walker};
use crate::grid::{Mark, Stamp};
use crate::world::{
    DoorPhase, DoorState, Footprint, Grids, NavGrid, Obstacle, OnGrid, PointOfInterest, Poses, TimedDoor,
};

type Prop<'a> = (Entity, &'a Transform, Has<OnGrid>, AnyOf<(&'a Obstacle, &'a PointOfInterest, &'a TimedDoor)>);
type Fresh = Or<(Changed<Obstacle>, Changed<PointOfInterest>, Changed<TimedDoor>)>;

/// Reports the new and changed obstacles and points of interest that can have no effect.
pub(super) fn check(props: Query<Prop, Fresh>, grids: Query<(), With<NavGrid>>, mut commands: Commands) {
    for (entity, transform, has_grid, (obstacle, interest, door)) in props {
        let check = || {
            obstacle.map(Obstacle::check).transpose()?;
            interest.map(PointOfInterest::check).transpose()?;
            door.map(TimedDoor::check).transpose()?;
            match transform.translation {
                place if !place.is_finite() => Err(AgentError::Position(place.xy())),
                _ if !has_grid && grids.iter().len() > 1 => Err(AgentError::WhichGrid),
                _ => Ok(()),
            }
        };
        if let Err(error) = check() {
            Rejected::report(entity, error, &mut commands);
        }
    }
}

type Building<'a> = (
    &'a Obstacle,
    Option<(&'a TimedDoor, &'a DoorState)>,
    &'a mut Footprint,
    &'a Transform,
    Option<&'a ChildOf>,
    Option<&'a OnGrid>,
);

pub(super) fn lay_footprints(
    obstacles: Query<Building>,
    holders: Query<&Walker, (With<HoldPosition>, Without<Obstacle>)>,
    poses: Poses,
    mut grids: Grids,
    mut stamps: Local<Vec<Vec<Stamp>>>,
) {
    let zones = grids.by_zone();
    let grid_of = |zone: u16| *zones.get(usize::from(zone))?;
    stamps.resize_with(zones.len(), Vec::new);
    for (obstacle, door, mut footprint, transform, child, on) in obstacles {
        if let Some(grid) = grids.zone_of(on).and_then(grid_of) {
            let (stamps, pose) = (&mut stamps[usize::from(grid.zone())], poses.under(child, transform));
            let covered = footprint.update(obstacle, door.is_some(), pose, grid);
            stamps.extend(covered.iter().filter(|stamp| stamp.mark != Mark::Shut));
            if door.is_some_and(|(_, state)| state.phase != DoorPhase::Open) {
                stamps.extend(covered.iter().map(|stamp| Stamp::new(stamp.area(), Mark::Shut)));
            }
        }
    }
    for holder in holders.iter().filter(|it| it.life().is_on_grid() && it.body().layers != 0) {
        if let Some(grid) = grid_of(holder.zone()) {
            let stamp = |place| grid.stamp_of_holder(place, holder.radius(), holder.body().layers);
            stamps[usize::from(grid.zone())].extend(grid.copies(holder.position()).map(stamp));
        }
    }
    for (zone, stamps) in (0..).zip(&mut *stamps) {
        if let Some(mut grid) = grids.get_mut(zone) {
            grid.bypass_change_detection().set_stamps(stamps);
        }
        stamps.clear();
    }
}
