//! What obstacles, and agents that hold position, lay on a grid's overlay.

use bevy::ecs::lifecycle::HookContext;
use bevy::ecs::world::DeferredWorld;
use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::{Grids, NavGrid};
use crate::grid::{Area, OverlayKind, cells_along};

/// What a cell under an agent that holds position costs: dear enough for nearly any detour, but
/// open, so that a route through it tells the walker that there is no other way.
const HOLDER_PENALTY: i16 = 400;

/// Something laid over an area of a grid, which can be lifted again.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Stamp {
    pub(super) zone: u16,
    pub(super) area: Area,
    pub(super) kind: OverlayKind,
}

impl Stamp {
    /// The cells in whose middle an ordinary body would bump into one that holds position.
    pub fn of_holder(zone: u16, position: Vec2, radius: f32) -> Self {
        let half = (radius - 0.15).max(0.0);
        Self {
            zone,
            area: Area::spanning(position - half, position + half),
            kind: OverlayKind::Penalty(HOLDER_PENALTY),
        }
    }

    fn is_door(&self) -> bool {
        matches!(self.kind, OverlayKind::Door(_))
    }
}

/// Whether an agent that holds position stands on a leg.
pub(crate) fn is_held(grid: &NavGrid, leg: [Vec2; 2]) -> bool {
    cells_along(leg).any(|cell| grid.penalty(cell) >= HOLDER_PENALTY as u16)
}

/// The stamp that an entity has on its grid.
#[derive(Component, Clone, Default, PartialEq, Serialize, Deserialize)]
#[component(on_remove = lift)]
pub(crate) struct Footprint(Option<Stamp>);

/// The stamps of entities that are gone, until the next tick lifts them.
#[derive(Resource, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Lifted(Vec<Stamp>);

fn lift(mut world: DeferredWorld, context: HookContext) {
    let stamp = world.get::<Footprint>(context.entity).and_then(|footprint| footprint.0);
    if let Some(mut lifted) = world.get_resource_mut::<Lifted>() {
        lifted.0.extend(stamp);
    }
}

/// Gives each footprint the stamp that `stamp_of` finds for its entity, and changes the grids to match.
pub(crate) fn update_footprints<'a, T>(
    footprints: impl Iterator<Item = (Mut<'a, Footprint>, T)>,
    stamp_of: impl Fn(T, &Grids) -> Option<Stamp>,
    grids: &mut Grids,
    lifted: &mut Lifted,
) {
    let lives = |stamp: &Stamp| !grids.zones.emptied.contains(&stamp.zone);
    let mut changes: Vec<(bool, Stamp)> = lifted.0.drain(..).filter(lives).map(|stamp| (false, stamp)).collect();
    let mut doors = Vec::new();
    for (mut footprint, entity) in footprints {
        let (old, new) = (footprint.0.filter(lives), stamp_of(entity, grids));
        if old != new {
            changes.extend(old.map(|old| (false, old)).into_iter().chain(new.map(|new| (true, new))));
        }
        doors.extend(new.filter(Stamp::is_door));
        footprint.0 = new;
    }
    // A cell has one lock, so lifting a door also lifts those that overlap it.
    let opened: Vec<Stamp> = changes.iter().filter(|(laid, it)| !laid && it.is_door()).map(|&(_, it)| it).collect();
    doors.retain(|door| opened.iter().any(|it| it.zone == door.zone && !it.area.intersection(door.area).is_empty()));
    changes.extend(doors.into_iter().map(|door| (true, door)));
    // Neighbouring changes merge into one repair, and the order must not depend on the query's.
    changes.sort_by_key(|&(laid, Stamp { zone, area, kind })| {
        (laid, zone, area.min.to_array(), area.max.to_array(), kind)
    });
    for (laid, stamp) in changes {
        if let Some(mut grid) = grids.get_mut(stamp.zone) {
            grid.mark(stamp.area, stamp.kind, laid);
        }
    }
}
