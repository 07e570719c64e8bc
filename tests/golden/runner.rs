//! Checks whatever platform it is built for: the golden run, a Tiled map and the lab's searches.
//! On wasm32 it runs under Node. `.ci/platforms` builds it, and passes the saved runs around.

mod run;

use std::error::Error;
use std::path::{Path, PathBuf};
use std::time::Duration;

use bevy::asset::io::embedded::EmbeddedAssetRegistry;
use bevy::prelude::*;
use bevy::tasks::futures_lite::future::yield_now;
use run::{HALFWAY, Run, TICKS, assert_golden, scene};
use throng::grid::Floor;
use throng::lab::graph::GridGraph;
use throng::lab::search::{Classic, Search};
use throng::maps;
use throng::prelude::*;
use web_time::Instant;

/// Its tiles were packed by the reference `zstd` program.
const MAP: &[u8] = include_bytes!("walls.tmx");
const ROWS: [&str; 8] = [
    ".....#......",
    ".....#......",
    ".....#..####",
    ".....#......",
    ".....#......",
    ".....#......",
    "............",
    ".....#......",
];

fn main() {
    host::run(async { check().await.unwrap_or_else(|error| panic!("{error}")) });
}

async fn check() -> Result<(), Box<dyn Error>> {
    let mut run = match &host::arguments()[..] {
        [] => Run::new(&scene()),
        [command, file] if command == "save" => {
            let mut run = Run::new(&scene());
            run.until(HALFWAY);
            host::write(file, &run.save()?)?;
            run
        }
        [command, file] if command == "resume" => Run::resume(&host::read(file)?)?,
        _ => return Err("usage: golden [save FILE | resume FILE]".into()),
    };
    assert_golden(run.until(TICKS));

    for grid in [maps::from_bytes("walls.tmx", MAP, &default())?, load_as_asset().await] {
        assert_eq!(maps::to_text(&grid).lines().collect::<Vec<_>>(), ROWS);
        search_with_the_lab(&grid)?;
    }
    host::print(&format!("golden {:#018x}", run.hash));
    Ok(())
}

async fn load_as_asset() -> Grid {
    let mut app = App::new();
    app.add_plugins((TaskPoolPlugin::default(), AssetPlugin::default(), MapAssetPlugin));
    app.world().resource::<EmbeddedAssetRegistry>().insert_asset(PathBuf::new(), Path::new("walls.tmx"), MAP);
    let map = MapHandle::new(app.world().resource::<AssetServer>().load("embedded://walls.tmx"));
    let (map, began) = (app.world_mut().spawn(map).id(), Instant::now());
    loop {
        app.update();
        if let Some(grid) = app.world().get::<NavGrid>(map) {
            return Grid::clone(grid);
        }
        assert!(began.elapsed() < Duration::from_secs(60), "the asset server did not load the map");
        yield_now().await;
    }
}

fn search_with_the_lab(grid: &Grid) -> Result<(), Box<dyn Error>> {
    let floor = Floor::new(grid, 0.4, &Profile::default());
    let graph = GridGraph { diagonals: false, ..GridGraph::new(&floor) };
    let [start, goal] = [ivec2(0, 0), ivec2(11, 0)].map(|cell| graph.node(cell).unwrap());
    let mut search = Search::new(Classic::Astar);
    search.begin(&graph, start, goal)?;
    // Six cells down to the gap, six back up, and eleven across.
    assert_eq!(search.finish(&graph).map(|route| route.cost), Some(23.0));
    Ok(())
}

#[cfg(not(target_arch = "wasm32"))]
mod host {
    pub use std::fs::{read, write};

    pub use bevy::tasks::block_on as run;

    pub fn arguments() -> Vec<String> {
        std::env::args().skip(1).collect()
    }

    pub fn print(line: &str) {
        println!("{line}");
    }
}

/// The standard library has no files, arguments or output here, so they are Node's.
#[cfg(target_arch = "wasm32")]
mod host {
    use wasm_bindgen::prelude::*;

    #[wasm_bindgen(module = "node:fs")]
    extern "C" {
        #[wasm_bindgen(js_name = readFileSync, catch)]
        fn read_file(path: &str) -> Result<Vec<u8>, JsValue>;
        #[wasm_bindgen(js_name = writeFileSync, catch)]
        fn write_file(path: &str, bytes: &[u8]) -> Result<(), JsValue>;
    }

    #[wasm_bindgen]
    extern "C" {
        #[wasm_bindgen(thread_local_v2, js_namespace = process, js_name = argv)]
        static ARGV: Vec<String>;
        #[wasm_bindgen(js_namespace = console, js_name = log)]
        pub fn print(line: &str);
        #[wasm_bindgen(js_namespace = console)]
        fn error(line: &str);
    }

    /// Nothing may block, so the work is left to the event loop.
    pub fn run(work: impl Future<Output = ()> + 'static) {
        std::panic::set_hook(Box::new(|panic| error(&panic.to_string())));
        bevy::tasks::TaskPool::new().spawn_local(work).detach();
    }

    pub fn arguments() -> Vec<String> {
        ARGV.with(|argv| argv[2..].to_vec())
    }

    pub fn read(path: &str) -> Result<Vec<u8>, String> {
        read_file(path).map_err(|error| format!("{error:?}"))
    }

    pub fn write(path: &str, bytes: &[u8]) -> Result<(), String> {
        write_file(path, bytes).map_err(|error| format!("{error:?}"))
    }
}
