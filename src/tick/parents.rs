//! Finds the spaces that agents' translations are in, for the loops that read and write them in parallel.

use bevy::ecs::entity::EntityHashMap;
use bevy::ecs::entity_disabling::Disabled;
use bevy::ecs::query::Allow;
use bevy::prelude::*;

use crate::agent::Walker;
use crate::world::{Grids, Parent, Poses};

#[derive(Resource, Default)]
pub(super) struct Parents(EntityHashMap<Option<Parent>>);

impl Parents {
    #[inline]
    pub fn of(&self, child: Option<&ChildOf>) -> Option<&Parent> {
        self.0.get(&child?.parent())?.as_ref()
    }
}

pub(super) fn find_parents(children: Query<&ChildOf, With<Walker>>, poses: Poses, mut parents: ResMut<Parents>) {
    parents.0.clear();
    for child in children {
        parents.0.entry(child.parent()).or_insert_with(|| poses.parent(Some(child)));
    }
}

/// An agent that has moved along with its grid has not moved.
pub(super) fn follow_grids(mut walkers: Query<&mut Walker, Allow<Disabled>>, grids: Grids) {
    if grids.zones.moved.is_empty() {
        return;
    }
    let mut moves = vec![None; grids.zones.grids.len()];
    for (zone, old) in &grids.zones.moved {
        if let Some(grid) = grids.get(*zone) {
            moves[usize::from(*zone)] = Some((old, grid));
        }
    }
    for mut walker in walkers.iter_mut().filter(|walker| walker.life().is_on_grid()) {
        if let Some(&Some((old, grid))) = moves.get(usize::from(walker.zone())) {
            walker.follow_grid(old, grid);
        }
    }
}
