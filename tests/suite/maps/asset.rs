use bevy::asset::io::Reader;
use bevy::asset::{AssetLoader, LoadContext, LoadState};
use bevy::prelude::*;
use bevy::tasks::block_on;
use throng::maps::Selection;
use throng::prelude::*;

use super::{assert_says, folder, show};

const MAP: &str = "<map orientation='orthogonal' width='2' height='1' tilewidth='8' tileheight='8'>
 <tileset firstgid='1' source='../sets/a.tsx'/>
 <layer name='A' width='2' height='1'><data encoding='csv'>1,2</data></layer>
 <layer name='B' width='2' height='1'><data encoding='csv'>0,2</data></layer>
</map>";

/// The rows of a map, or the message, once it has loaded or failed.
fn outcome(app: &mut App, map: &Handle<MapAsset>) -> String {
    loop {
        app.update();
        if let Some(MapAsset(grid)) = app.world().resource::<Assets<MapAsset>>().get(map) {
            return show(Ok(grid.clone()));
        }
        if let LoadState::Failed(error) = app.world().resource::<AssetServer>().load_state(map) {
            return error.to_string();
        }
        std::thread::yield_now();
    }
}

#[test]
fn the_asset_server_loads_maps_with_their_parts_and_settings() {
    let tileset = "<tileset><tile id='0' type='wall'/></tileset>";
    let lost = MAP.replace("a.tsx", "lost.tsx");
    let files =
        [("maps/a.tmx", MAP), ("maps/b.tmx", MAP), ("maps/c.tmx", &lost), ("sets/a.tsx", tileset), ("a.txt", "=~")];
    let folder = folder(&files);
    let assets = AssetPlugin { file_path: folder.path().to_str().unwrap().into(), ..AssetPlugin::default() };
    let mut app = App::new();
    app.add_plugins((TaskPoolPlugin::default(), assets, MapAssetPlugin));
    let server = app.world().resource::<AssetServer>().clone();

    assert_eq!(outcome(&mut app, &server.load("maps/a.tmx")), "#.");
    assert_eq!(outcome(&mut app, &server.load("a.txt")), "=~");
    let choose = |selection: &mut Selection| selection.layer = Some("B".into());
    assert_eq!(outcome(&mut app, &server.load_builder().with_settings(choose).load("maps/b.tmx")), ".#");
    assert_says(&outcome(&mut app, &server.load("maps/c.tmx")), "lost.tsx");
}

/// Stands for another crate's.
#[derive(Asset, TypePath)]
struct Picture;

#[derive(TypePath)]
struct PictureLoader;

impl AssetLoader for PictureLoader {
    type Asset = Picture;
    type Settings = ();
    type Error = std::io::Error;

    async fn load(&self, _: &mut dyn Reader, (): &(), _: &mut LoadContext<'_>) -> std::io::Result<Picture> {
        Ok(Picture)
    }

    fn extensions(&self) -> &[&str] {
        &["tmx", "ldtk"]
    }
}

#[test]
fn levels_load_side_by_side_and_other_loaders_keep_their_files() {
    let folder = folder(&[("a.ldtk", super::placement::project("Free", 0))]);
    let add_pictures = |app: &mut App| _ = app.init_asset::<Picture>().register_asset_loader(PictureLoader);
    for (before, after) in [(false, false), (true, false), (false, true)] {
        let assets = AssetPlugin { file_path: folder.path().to_str().unwrap().into(), ..AssetPlugin::default() };
        let mut app = App::new();
        app.add_plugins((TaskPoolPlugin::default(), assets));
        before.then(|| add_pictures(&mut app));
        app.add_plugins(MapAssetPlugin);
        after.then(|| add_pictures(&mut app));
        let server = app.world().resource::<AssetServer>().clone();

        let maps = ["A", "B"].map(|level| match before || after {
            true => MapHandle::level(server.load("a.ldtk"), level),
            false => MapHandle::new(server.load(format!("a.ldtk#{level}"))),
        });
        let rows = maps.map(|map| app.world_mut().spawn(map).id()).map(|map| {
            loop {
                app.update();
                if let Some(grid) = app.world().get::<NavGrid>(map) {
                    break show(Ok(Grid::clone(grid)));
                }
            }
        });
        assert_eq!(rows, ["...", "#.."]);
        assert_eq!(outcome(&mut app, &server.load("a.ldtk")), "...## ###..");
        let loader = block_on(server.get_path_asset_loader("a.ldtk")).unwrap();
        assert_eq!(loader.asset_type_name().ends_with("Picture"), before || after);
    }
}
