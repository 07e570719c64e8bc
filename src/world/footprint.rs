//! The cells under an obstacle, which queries see as soon as it comes or goes.

use bevy::ecs::entity_disabling::Disabled;
use bevy::ecs::query::Allow;
use bevy::prelude::*;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::{Frame, Grids, NavGrid, Obstacle, OnGrid, Pose, Poses, TimedDoor, pose_of};
use crate::grid::{Mark, Stamp};

/// The size of a grid, and the fingerprint of any storeys.
type Ground = (IVec2, u64);

/// What an obstacle last laid on its grid.
#[derive(Component, Clone, Default, PartialEq, Serialize, Deserialize)]
#[component(clone_behavior = Ignore)]
pub(crate) struct Footprint {
    stamps: SmallVec<Stamp, 1>,
    /// What those were worked out from.
    #[serde(skip)]
    source: Option<(Obstacle, Pose, Frame, Ground, Mark)>,
}

impl Footprint {
    #[inline]
    pub fn stamps(&self) -> &[Stamp] {
        &self.stamps
    }

    pub fn update(&mut self, obstacle: &Obstacle, is_timed: bool, pose: Pose, grid: &NavGrid) -> &[Stamp] {
        let mark = if is_timed && obstacle.keys == 0 { Mark::Shut } else { Mark::Locked(obstacle.keys) };
        let ground = (grid.size(), grid.storeys.as_ref().map_or(0, |storeys| storeys.fingerprint));
        let source = (obstacle, pose, grid.frame, ground, mark);
        if self.source.as_ref().is_none_or(|old| (&old.0, old.1, old.2, old.3, old.4) != source) {
            self.source = Some((obstacle.clone(), pose, grid.frame, ground, mark));
            self.stamps = grid.stamps_of(obstacle, pose).map(|it| Stamp::new(it.area(), mark)).collect();
        }
        &self.stamps
    }
}

type Obstacles<'w, 's> = Query<'w, 's, (), (With<Obstacle>, Allow<Disabled>)>;

/// All that decides an obstacle's footprint.
type Placing = (Obstacle, TimedDoor, Transform, ChildOf, OnGrid);

pub(crate) fn watch_obstacles(app: &mut App) {
    app.add_observer(|it: On<Insert<Placing>>, all: Obstacles, commands: Commands| {
        lay_soon(it.entity, all, commands);
    });
    app.add_observer(|it: On<Remove<(Disabled, TimedDoor)>>, all: Obstacles, commands: Commands| {
        lay_soon(it.entity, all, commands)
    });
    app.add_observer(|it: On<Remove<Obstacle>>, all: Footprints, grids: Grids| lift(it.entity, all, grids));
    app.add_observer(|it: On<Add<Disabled>>, all: Footprints, grids: Grids| lift(it.entity, all, grids));
    app.add_observer(
        |it: On<Insert<(NavGrid, Transform, ChildOf)>>, grids: Query<&NavGrid>, mut commands: Commands| {
            if grids.get(it.entity).is_ok_and(|grid| grid.zone.is_none()) {
                let entity = it.entity;
                commands.queue(move |world: &mut World| foresee_obstacles(world, entity));
            }
        },
    );
}

/// Has a new grid answer for its place in the world and the obstacles on it, before its first tick.
pub(crate) fn foresee_obstacles(world: &mut World, grid: Entity) {
    let pose = pose_of(world, grid).unwrap_or(Pose::IDENTITY);
    let Some(mut new) = world.get_mut::<NavGrid>(grid) else { return };
    new.forget_foreseen();
    new.set_pose(pose);
    let mut all = world.query_filtered::<(Entity, Option<&OnGrid>), With<Obstacle>>();
    let on_it: Vec<_> = all.iter(world).filter(|(_, on)| on.is_none_or(|on| on.0 == grid)).map(|it| it.0).collect();
    for obstacle in on_it {
        world.entity_mut(obstacle).insert(Footprint::default());
        _ = world.run_system_cached_with(lay, obstacle);
    }
}

/// Once the change that is under way is complete.
fn lay_soon(entity: Entity, obstacles: Obstacles, mut commands: Commands) {
    if obstacles.contains(entity) {
        commands.run_system_cached_with(lay, entity);
    }
}

type Footprints<'w, 's> = Query<'w, 's, (&'static mut Footprint, Option<&'static OnGrid>), Allow<Disabled>>;

fn lift(entity: Entity, mut footprints: Footprints, mut grids: Grids) {
    if let Ok((mut footprint, on)) = footprints.get_mut(entity)
        && let Some(grid) = grids.named(on)
    {
        grid.foresee(&std::mem::take(&mut *footprint).stamps, false);
    }
}

fn lay(
    In(entity): In<Entity>,
    mut obstacles: Query<(&Obstacle, Has<TimedDoor>, &mut Footprint, Option<&OnGrid>)>,
    poses: Poses,
    mut grids: Grids,
) {
    if let (Ok((obstacle, is_timed, mut footprint, on)), Some(pose)) = (obstacles.get_mut(entity), poses.of(entity))
        && let Some(grid) = grids.named(on)
    {
        grid.foresee(&footprint.stamps, false);
        let stamps = footprint.update(obstacle, is_timed, pose, grid);
        grid.foresee(stamps, true);
    }
}
