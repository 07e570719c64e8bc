//! Several grids in one world, each known by a small number.

use std::sync::Arc;

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::{Frame, NavGrid, Pose, Poses};
use crate::entity_bits::EntityBits;
use crate::scheduler::PlannerId;
use crate::search::Planner;

/// Puts an agent, obstacle or point of interest on a grid. Needed only where there are several.
#[derive(Component, Reflect, Clone, Copy, Debug, PartialEq, Eq)]
#[reflect(Component)]
#[component(immutable)]
pub struct OnGrid(#[entities] pub Entity);

/// The grid entities, by the small numbers that agents know them by.
#[derive(Resource, Default, Clone, Serialize, Deserialize)]
pub(crate) struct Zones {
    pub grids: Vec<Option<EntityBits>>,
    /// The zones that lost their grid in this tick.
    pub emptied: Vec<u16>,
    /// Whether any grid came, went or changed its size in this tick.
    pub changed: bool,
    /// Those that moved in this tick, with the frames that they had.
    pub moved: Vec<(u16, Frame)>,
}

/// The agents of a zone that have the same layers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Company {
    pub zone: u16,
    pub layers: u8,
}

impl Company {
    /// The one rule for who is in whose way.
    #[inline]
    pub fn meets(self, other: Self) -> bool {
        self.zone == other.zone && self.layers & other.layers != 0
    }

    /// Every company of its zone lies in this range.
    pub fn neighbours(self) -> std::ops::RangeInclusive<Self> {
        Self { layers: 0, ..self }..=Self { layers: u8::MAX, ..self }
    }
}

#[derive(SystemParam)]
pub(crate) struct Grids<'w, 's> {
    pub zones: ResMut<'w, Zones>,
    pub all: Query<'w, 's, (Entity, &'static mut NavGrid)>,
}

impl Grids<'_, '_> {
    pub fn get(&self, zone: u16) -> Option<&NavGrid> {
        let EntityBits(entity) = (*self.zones.grids.get(usize::from(zone))?)?;
        self.all.get(entity).ok().map(|(_, grid)| grid).filter(|grid| grid.is_zone(zone))
    }

    pub fn get_mut(&mut self, zone: u16) -> Option<Mut<'_, NavGrid>> {
        let EntityBits(entity) = (*self.zones.grids.get(usize::from(zone))?)?;
        self.all.get_mut(entity).ok().map(|(_, grid)| grid).filter(|grid| grid.is_zone(zone))
    }

    pub fn planner(&self, id: PlannerId) -> Option<&Arc<Planner>> {
        self.get(id.zone)?.planners.classes.get(usize::from(id.class))
    }

    /// Each zone's grid, for quick look-up in a loop over agents.
    pub fn by_zone(&self) -> Vec<Option<&NavGrid>> {
        (0..self.zones.grids.len() as u16).map(|zone| self.get(zone)).collect()
    }

    /// The grid named, or else the only grid, though it may have no zone yet.
    pub(super) fn named(&mut self, on: Option<&OnGrid>) -> Option<&mut NavGrid> {
        let found = if let Some(on) = on { self.all.get_mut(on.0).ok() } else { self.all.single_mut().ok() };
        found.map(|(_, grid)| grid.into_inner())
    }

    /// The zone of the grid named, or else of the only grid.
    pub fn zone_of(&self, on: Option<&OnGrid>) -> Option<u16> {
        on.map_or_else(|| self.all.single().ok(), |on| self.all.get(on.0).ok())?.1.zone
    }
}

/// Frees the zones of grids that are gone or replaced, numbers the new ones, and follows those that move.
pub(crate) fn number_grids(mut grids: Grids, poses: Poses) {
    let (mut moved, mut is_resized) = (Vec::new(), false);
    for (entity, mut grid) in &mut grids.all {
        let grid = grid.bypass_change_detection();
        grid.notice_replacement();
        grid.forget_foreseen();
        if let (Some(old), Some(zone)) = (grid.set_pose(poses.of(entity).unwrap_or(Pose::IDENTITY)), grid.zone) {
            moved.push((zone, old));
            is_resized |= old.cell_size != grid.cell_size();
        }
    }
    let lost = |&zone: &u16| grids.zones.grids[usize::from(zone)].is_some() && grids.get(zone).is_none();
    let emptied: Vec<u16> = (0..grids.zones.grids.len() as u16).filter(lost).collect();
    let zones = &mut *grids.zones;
    emptied.iter().for_each(|&zone| zones.grids[usize::from(zone)] = None);
    (zones.changed, zones.emptied, zones.moved) = (is_resized || !emptied.is_empty(), emptied, moved);
    for (entity, mut grid) in &mut grids.all {
        if grid.zone.is_none_or(|zone| zones.grids.get(usize::from(zone)) != Some(&Some(EntityBits(entity)))) {
            let zone = zones.grids.iter().position(Option::is_none).unwrap_or(zones.grids.len());
            zones.grids.resize(zones.grids.len().max(zone + 1), None);
            (zones.grids[zone], grid.zone, zones.changed) = (Some(EntityBits(entity)), Some(zone as u16), true);
        }
    }
}
