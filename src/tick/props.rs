//! Reads obstacles, holders and points of interest.

use bevy::prelude::*;

use crate::agent::{AgentError, HoldPosition, Rejected, Walker};
use crate::world::{Footprint, Grids, Lifted, NavGrid, Obstacle, OnGrid, PointOfInterest, Stamp, update_footprints};

type Prop<'a> = (Entity, &'a Transform, Has<OnGrid>, AnyOf<(&'a Obstacle, &'a PointOfInterest)>);
type Fresh = Or<(Changed<Obstacle>, Changed<PointOfInterest>)>;

/// Reports the new and changed obstacles and points of interest that can have no effect.
pub(super) fn check(props: Query<Prop, Fresh>, grids: Query<(), With<NavGrid>>, mut commands: Commands) {
    for (entity, transform, has_grid, (obstacle, interest)) in props {
        let check = || {
            obstacle.map(Obstacle::check).transpose()?;
            interest.map(PointOfInterest::check).transpose()?;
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

type Shape<'a> = (&'a Transform, Option<&'a OnGrid>, Option<&'a Obstacle>, Option<&'a Walker>, Has<HoldPosition>);

pub(super) fn lay_footprints(
    mut footprints: Query<(&mut Footprint, Shape)>,
    mut grids: Grids,
    mut lifted: ResMut<Lifted>,
) {
    update_footprints(
        footprints.iter_mut(),
        |(transform, on, obstacle, walker, is_holding), grids| match obstacle {
            Some(obstacle) => obstacle.stamp(grids.get(grids.zone_of(on)?)?, transform),
            None => {
                let holder = walker.filter(|it| is_holding && it.life().is_on_grid() && it.body().layers != 0)?;
                Some(Stamp::of_holder(holder.zone(), holder.position(), holder.radius()))
            }
        },
        &mut grids,
        &mut lifted,
    );
}
