//! Maps through Bevy's asset server, with hot reload.

use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};

use bevy::app::{App, Plugin};
use bevy::asset::io::Reader;
use bevy::asset::{Asset, AssetApp, AssetLoader, AssetPath, LoadContext};
use bevy::reflect::TypePath;

use crate::grid::Grid;
use crate::maps::{self, MapError, Selection};

/// Registers [`MapAsset`] and its loader. Add it after Bevy's `AssetPlugin`.
pub struct MapAssetPlugin;

impl Plugin for MapAssetPlugin {
    fn build(&self, app: &mut App) {
        app.init_asset::<MapAsset>().register_asset_loader(MapLoader);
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
            Component::CurDir => {}
            Component::ParentDir if plain.file_name().is_some() => _ = plain.pop(),
            _ => plain.push(part),
        }
    }
    plain
}
