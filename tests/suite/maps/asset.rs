use bevy::asset::{AssetPlugin, AssetServer, Assets, Handle, LoadState};
use bevy::prelude::{App, TaskPoolPlugin};
use throng::asset::{MapAsset, MapAssetPlugin};
use throng::maps::Selection;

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
