//! Reads map files for the asset server.

use std::collections::BTreeMap;
use std::path::{self, Path, PathBuf};

use bevy::asset::io::Reader;
use bevy::asset::{AssetLoader, AssetPath, LoadContext};
use bevy::prelude::*;
use bevy::tasks::futures::now_or_never;

use crate::grid::Grid;
use crate::maps::{self, Files, MapError, Selection};

/// A map file of any supported format.
#[derive(Asset, TypePath, Clone, Debug)]
pub struct MapAsset(pub Grid);

/// Each level of an LDtk project, by its name, which is also its label in an asset path.
#[derive(Asset, TypePath, Clone, Debug)]
pub struct MapLevels(pub BTreeMap<String, Handle<MapAsset>>);

/// Loads a [`MapAsset`]. Its settings are a [`Selection`].
#[derive(TypePath)]
pub struct MapLoader(Vec<&'static str>);

#[derive(TypePath)]
struct LevelsLoader(Vec<&'static str>);

/// A load with no type, or with a label, goes to the last loader of its extension. So ours leave alone any
/// that has one already. Every format still loads into a `Handle<MapAsset>`.
pub(super) fn register(app: &mut App) {
    let server = app.world().resource::<AssetServer>().clone();
    let free = |extensions: &[&'static str]| {
        let is_free = |it: &&str| matches!(now_or_never(server.get_asset_loader_with_extension(it)), Some(Err(_)));
        extensions.iter().copied().filter(is_free).collect()
    };
    app.init_asset::<MapAsset>().register_asset_loader(MapLoader(free(&["map", "tmx", "tmj"])));
    app.init_asset::<MapLevels>().register_asset_loader(LevelsLoader(free(&["ldtk"])));
}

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
        parse_with_parts(reader, context, |files, path| maps::load_from(files, path, selection)).await.map(MapAsset)
    }

    fn extensions(&self) -> &[&str] {
        &self.0
    }
}

impl AssetLoader for LevelsLoader {
    type Asset = MapLevels;
    type Settings = Selection;
    type Error = MapError;

    async fn load(
        &self,
        reader: &mut dyn Reader,
        selection: &Selection,
        context: &mut LoadContext<'_>,
    ) -> Result<MapLevels, MapError> {
        let parse = |files: &mut Files, path: &Path| {
            let bytes = files(path)?;
            maps::load_levels(files, path, maps::as_text(&bytes)?, selection.layer.as_deref())
        };
        let levels = parse_with_parts(reader, context, parse).await?.into_iter();
        Ok(MapLevels(
            levels.map(|(name, grid)| (name.clone(), context.add_labeled_asset(name, MapAsset(grid)))).collect(),
        ))
    }

    fn extensions(&self) -> &[&str] {
        &self.0
    }
}

/// The parsers cannot wait for a file, so they start again after each one that they lacked.
async fn parse_with_parts<T>(
    reader: &mut dyn Reader,
    context: &mut LoadContext<'_>,
    parse: impl Fn(&mut Files, &Path) -> Result<T, MapError>,
) -> Result<T, MapError> {
    let (path, source) = (context.path().path().to_owned(), context.path().source().clone_owned());
    let mut bytes = Vec::new();
    reader.read_to_end(&mut bytes).await.map_err(|error| MapError::new(error).in_file(&path))?;
    let mut files = BTreeMap::from([(path.clone(), bytes)]);
    loop {
        let mut lacked = None;
        let mut fetched = |file: &Path| {
            files.get(file).cloned().ok_or_else(|| {
                lacked = Some(file.to_owned());
                MapError::new("not read yet")
            })
        };
        let result = parse(&mut fetched, &path);
        let Some(file) = lacked else { return result.map_err(|error| error.in_file(&path)) };
        let part = AssetPath::from_path_buf(without_detours(&file)).with_source(source.clone());
        let bytes = context.read_asset_bytes(part).await.map_err(|error| MapError::new(error).in_file(&file))?;
        files.insert(file, bytes);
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
