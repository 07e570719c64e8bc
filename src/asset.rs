//! Maps through Bevy's asset server, with hot reload.
//!
//! ```
//! use bevy::prelude::*;
//! use throng::prelude::*;
//!
//! fn load_level(mut commands: Commands, assets: Res<AssetServer>) {
//!     let map = MapHandle::new(assets.load("level.tmx"));
//!     commands.spawn(map.with_setup(|grid| grid.with_cell_size(32.0).with_rows_down()));
//! }
//! ```

use std::collections::BTreeMap;
use std::path::{self, Path, PathBuf};
use std::sync::Arc;

use bevy::asset::io::Reader;
use bevy::asset::{AsAssetId, AssetEventSystems, AssetLoader, AssetPath, LoadContext};
use bevy::prelude::*;

use crate::NavGrid;
use crate::grid::Grid;
use crate::maps::{self, MapError, Selection};

/// Loads [`MapAsset`]s, and makes [`MapHandle`]s work. Add it after Bevy's `AssetPlugin`.
pub struct MapAssetPlugin;

impl Plugin for MapAssetPlugin {
    fn build(&self, app: &mut App) {
        app.init_asset::<MapAsset>().register_asset_loader(MapLoader).register_type::<MapHandle>();
        app.add_systems(PostUpdate, insert_grids.after(AssetEventSystems));
    }
}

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
    #[reflect(ignore)]
    setup: Option<Arc<dyn Fn(NavGrid) -> NavGrid + Send + Sync>>,
}

impl MapHandle {
    /// With cells one unit wide, starting at the origin of the XY plane.
    pub fn new(handle: Handle<MapAsset>) -> Self {
        Self { handle, setup: None }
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

fn insert_grids(mut commands: Commands, outdated: Query<(Entity, &MapHandle), Outdated>, maps: Res<Assets<MapAsset>>) {
    for (entity, MapHandle { handle, setup }) in &outdated {
        let Some(MapAsset(grid)) = maps.get(handle) else { continue };
        let grid = NavGrid::new(grid.clone());
        commands.entity(entity).try_insert(match setup {
            Some(setup) => setup(grid),
            None => grid,
        });
    }
}

/// A map file of any supported format.
#[derive(Asset, TypePath, Clone, Debug)]
pub struct MapAsset(pub Grid);

/// Loads a [`MapAsset`]. Its settings are a [`Selection`].
#[derive(TypePath)]
pub struct MapLoader;

impl AssetLoader for MapLoader {
    type Asset = MapAsset;
    type Settings = Selection;
    type Error = MapError;

    async fn load(
        &self,
        reader: &mut dyn Reader,
        selection: &Selection,
        context: &mut LoadContext<'_>,
    ) -> Result<MapAsset, MapError> {
        let (path, source) = (context.path().path().to_owned(), context.path().source().clone_owned());
        let mut bytes = Vec::new();
        reader.read_to_end(&mut bytes).await.map_err(|error| MapError::new(error).in_file(&path))?;
        let mut files = BTreeMap::from([(path.clone(), bytes)]);
        // The parsers cannot wait for a file, so they start again after each one that they lacked.
        loop {
            let mut lacked = None;
            let mut fetched = |file: &Path| {
                files.get(file).cloned().ok_or_else(|| {
                    lacked = Some(file.to_owned());
                    MapError::new("not read yet")
                })
            };
            let result = maps::load_from(&mut fetched, &path, selection);
            let Some(file) = lacked else { return result.map(MapAsset) };
            let part = AssetPath::from_path_buf(without_detours(&file)).with_source(source.clone());
            let bytes = context.read_asset_bytes(part).await.map_err(|error| MapError::new(error).in_file(&file))?;
            files.insert(file, bytes);
        }
    }

    /// Only those that are not also other assets'. Any format loads into a `Handle<MapAsset>`.
    fn extensions(&self) -> &[&str] {
        &["map", "tmx", "tmj", "ldtk"]
    }
}

/// `maps/../tiles/a.tsx` as `tiles/a.tsx`, which is how the file watcher reports it.
fn without_detours(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for part in path.components() {
        match part {
            path::Component::CurDir => {}
            path::Component::ParentDir if plain.file_name().is_some() => _ = plain.pop(),
            _ => plain.push(part),
        }
    }
    plain
}
