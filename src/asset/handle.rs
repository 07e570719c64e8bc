//! Gives an entity the grid of a map file.

use std::sync::Arc;

use bevy::asset::AsAssetId;
use bevy::prelude::*;

use super::{MapAsset, MapLevels};
use crate::{MapAnchor, NavGrid};

/// Gives its entity a [`NavGrid`] once a map has loaded, and a new one whenever the file or the
/// handle changes.
///
/// Agents may be spawned and given destinations before that; they stand idle until there is a grid.
/// They keep their orders through a reload, and [`Obstacle`](crate::Obstacle)s are laid again. Edits
/// made to the old grid are lost, so make lasting ones in [`with_setup`](Self::with_setup).
#[derive(Component, Reflect, Clone)]
#[reflect(Component)]
pub struct MapHandle {
    /// The map.
    pub handle: Handle<MapAsset>,
    level: Option<(Handle<MapLevels>, String)>,
    anchor: MapAnchor,
    #[reflect(ignore, clone)]
    setup: Option<Arc<dyn Fn(NavGrid) -> NavGrid + Send + Sync>>,
}

impl MapHandle {
    /// It lies as [`NavGrid::new`] puts it.
    pub fn new(handle: Handle<MapAsset>) -> Self {
        Self { handle, level: None, anchor: default(), setup: None }
    }

    /// One level of an LDtk project. A path such as `project.ldtk#Level` does the same, unless another crate
    /// loads `.ldtk` files too.
    pub fn level(project: Handle<MapLevels>, name: impl Into<String>) -> Self {
        Self { level: Some((project, name.into())), ..Self::new(default()) }
    }

    /// See [`NavGrid::anchored`].
    pub fn anchored(self, anchor: MapAnchor) -> Self {
        Self { anchor, ..self }
    }

    /// Passes the grid through `setup` after every load, to place it in the world or to edit it.
    pub fn with_setup(self, setup: impl Fn(NavGrid) -> NavGrid + Send + Sync + 'static) -> Self {
        Self { setup: Some(Arc::new(setup)), ..self }
    }
}

impl AsAssetId for MapHandle {
    type Asset = MapAsset;

    fn as_asset_id(&self) -> AssetId<MapAsset> {
        self.handle.id()
    }
}

type Outdated = Or<(Changed<MapHandle>, AssetChanged<MapHandle>)>;

pub(super) fn insert_grids(
    mut commands: Commands,
    outdated: Query<(Entity, &MapHandle), Outdated>,
    maps: Res<Assets<MapAsset>>,
) {
    for (entity, MapHandle { handle, anchor, setup, .. }) in &outdated {
        let Some(MapAsset(grid)) = maps.get(handle) else { continue };
        let grid = NavGrid::new(grid.clone()).anchored(*anchor);
        commands.entity(entity).try_insert(match setup {
            Some(setup) => setup(grid),
            None => grid,
        });
    }
}

pub(super) fn find_levels(maps: Query<&mut MapHandle>, projects: Res<Assets<MapLevels>>) {
    for mut map in maps {
        let Some((project, name)) = &map.level else { continue };
        let Some(MapLevels(levels)) = projects.get(project) else { continue };
        match levels.get(name) {
            Some(level) if *level != map.handle => map.handle = level.clone(),
            Some(_) => {}
            None => {
                error!("no level is called {name:?}; choose one of {:?}", levels.keys());
                map.level = None;
            }
        }
    }
}
