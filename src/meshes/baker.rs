//! Notices what has changed in a level, and has that baked on the pool for background work.

use bevy::ecs::entity::EntityHashMap;
use bevy::prelude::*;
use bevy::tasks::futures::check_ready;
use bevy::tasks::{AsyncComputeTaskPool, Task};

use super::parts::{Hierarchy, Part, triangles_of, union};
use super::{Level, LevelBaked};
use crate::NavGrid;
use crate::grid::Grid;
use crate::maps::MapError;
use crate::maps::level::{self, BakeSettings, Patch};

/// With more changed boxes than this, one round them all is baked.
const MOST_PATCHES: usize = 16;

enum Baked {
    Whole(Box<Grid>),
    Patches(Vec<Patch>),
}

#[derive(Component, Default)]
#[component(clone_behavior = Ignore)]
pub(super) struct Baker {
    parts: EntityHashMap<Part>,
    /// The boxes that have changed since the last bake began.
    changed: Vec<[Vec3; 2]>,
    /// Those that all of it was last baked with, unless that is due again.
    settings: Option<BakeSettings>,
    /// That of the floors as it left them.
    fingerprint: Option<u64>,
    task: Option<Task<Result<Baked, MapError>>>,
}

pub(super) fn start(
    levels: Query<(Entity, &Level, &mut Baker, Has<NavGrid>)>,
    hierarchy: Hierarchy,
    meshes: Res<Assets<Mesh>>,
    mut news: MessageReader<AssetEvent<Mesh>>,
) {
    let modified: Vec<_> =
        news.read().filter_map(|it| if let AssetEvent::Modified { id } = it { Some(*id) } else { None }).collect();
    for (entity, &Level(settings), mut baker, has_grid) in levels {
        let (mut old, mut is_loading) = (std::mem::take(&mut baker.parts), false);
        for (entity, mesh, pose) in hierarchy.meshes(entity) {
            let known = old.get(&entity).filter(|it| it.mesh == mesh && !modified.contains(&mesh));
            let part = match (known, meshes.get(mesh)) {
                (Some(known), _) if known.pose == pose => {
                    baker.parts.extend(old.remove_entry(&entity));
                    continue;
                }
                (Some(known), _) => known.moved(pose),
                (None, Some(loaded)) => Part::new(mesh, triangles_of(loaded), pose),
                (None, None) => {
                    is_loading = true;
                    continue;
                }
            };
            baker.changed.push(part.bounds);
            baker.parts.insert(entity, part);
        }
        baker.changed.extend(old.values().map(|part| part.bounds));
        let is_due = baker.settings != Some(settings) || !baker.changed.is_empty();
        if is_due && baker.task.is_none() && !baker.parts.is_empty() && (has_grid || !is_loading) {
            baker.begin(settings, has_grid);
        } else if baker.changed.len() > MOST_PATCHES {
            baker.changed = baker.changed.drain(..).reduce(union).into_iter().collect();
        }
    }
}

impl Baker {
    fn begin(&mut self, settings: BakeSettings, has_grid: bool) {
        let (is_whole, mut changed) =
            (self.settings.replace(settings) != Some(settings) || !has_grid, std::mem::take(&mut self.changed));
        if changed.len() > MOST_PATCHES {
            changed = changed.into_iter().reduce(union).into_iter().collect();
        }
        let mut parts: Vec<_> = self.parts.values().cloned().collect();
        self.task = Some(AsyncComputeTaskPool::get().spawn(async move {
            // The order of triangles can decide which of two that meet in a voxel counts.
            parts.sort_by_key(|part| part.bounds.map(|corner| corner.to_array().map(f32::to_bits)));
            let triangles: Vec<_> = parts.iter().flat_map(Part::triangles).collect();
            match is_whole {
                true => level::bake(&triangles, &settings).map(|grid| Baked::Whole(Box::new(grid))),
                false => changed
                    .iter()
                    .map(|&it| Patch::bake(&triangles, it, &settings))
                    .collect::<Result<_, _>>()
                    .map(Baked::Patches),
            }
        }));
    }
}

pub(super) fn finish(levels: Query<(Entity, &mut Baker, Option<&mut NavGrid>)>, mut commands: Commands) {
    for (entity, mut baker, grid) in levels {
        if let Some(storeys) = grid.as_ref().and_then(|grid| grid.storeys.as_deref())
            && baker.fingerprint.replace(storeys.fingerprint).is_some_and(|own| own != storeys.fingerprint)
        {
            // A restore has brought other floors than the meshes make.
            let all = baker.parts.values().map(|part| part.bounds).chain(storeys.bounds()).reduce(union);
            baker.changed.extend(all);
        }
        let Some(baked) = baker.task.as_mut().and_then(check_ready) else { continue };
        baker.task = None;
        let result = match baked {
            Ok(Baked::Whole(whole)) => {
                baker.fingerprint = whole.storeys.as_ref().map(|storeys| storeys.fingerprint);
                commands.entity(entity).try_insert(NavGrid::new(*whole));
                Ok(true)
            }
            Ok(Baked::Patches(patches)) => {
                let patched = grid.and_then(|mut grid| {
                    patches.iter().try_for_each(|patch| patch.apply(&mut grid)).ok()?;
                    Some(grid.storeys.as_ref()?.fingerprint)
                });
                baker.fingerprint = patched;
                if patched.is_none() {
                    baker.settings = None;
                    continue;
                }
                Ok(false)
            }
            Err(error) => Err(error),
        };
        commands.trigger(LevelBaked { entity, result: result.inspect_err(|error| error!("level {entity}: {error}")) });
    }
}
