//! A map from an editor lies in the world as it is drawn.

use bevy::prelude::*;
use serde_json::json;
use throng::maps::{self, Selection};
use throng::prelude::*;
use throng::snapshot;

use crate::game::Game;

fn read(name: &str, text: &str, level: Option<&str>) -> NavGrid {
    NavGrid::new(
        maps::from_bytes(name, text.as_bytes(), &Selection { level: level.map(Into::into), layer: None }).unwrap(),
    )
}

/// Five by three tiles of 32×16 pixels, with walls at (2, 0) and (2, 1).
fn tiled(orientation: &str) -> NavGrid {
    let layer =
        "<layer name='Walls' width='5' height='3'><data encoding='csv'>0,0,1,0,0,0,0,1,0,0,0,0,0,0,0</data></layer>";
    let size = "width='5' height='3' tilewidth='32' tileheight='16'";
    read("a.tmx", &format!("<map orientation='{orientation}' {size}>{layer}</map>"), None)
}

fn walls(grid: &NavGrid) -> Vec<Vec2> {
    grid.area().cells().filter(|&cell| !grid.is_free(cell)).map(|cell| grid.cell_centre(cell)).collect()
}

#[test]
fn tiles_of_any_shape_lie_where_the_editor_has_them() {
    assert_eq!(walls(&tiled("orthogonal")), [vec2(80.0, -8.0), vec2(80.0, -24.0)]);
    assert_eq!(walls(&tiled("isometric")), [vec2(80.0, -24.0), vec2(64.0, -32.0)]);
    assert_eq!(walls(&tiled("orthogonal").anchored(MapAnchor::BottomLeft))[0], vec2(80.0, 40.0));
    assert_eq!(walls(&tiled("isometric").anchored(MapAnchor::Centre))[0], vec2(16.0, 8.0));
    assert_eq!(walls(&tiled("isometric").with_cell_size(2.0))[0], vec2(5.0, 1.0));
}

#[test]
fn agents_walk_on_isometric_tiles_and_are_saved_there() {
    let mut game = Game::on(tiled("isometric"));
    let [start, goal] = [ivec2(0, 0), ivec2(4, 0)].map(|cell| game.grid().cell_centre(cell));
    let walker = game.place(Agent::new(8.0, 60.0), start);
    game.send(walker, goal);
    game.run(0.5);
    let bytes = snapshot::save(&mut game, &()).unwrap();
    snapshot::restore::<()>(&mut game, &bytes).unwrap();
    let seconds = game.until_arrived(6.0, &[walker]);
    assert!(seconds > 1.3 && game.at(walker).distance(goal) < 2.1);
}

#[test]
fn the_walls_of_an_infinite_map_stay_put_as_it_grows() {
    let map = |ground_at: i32| {
        let layer = |name, x| {
            format!(
                "<layer name='{name}'><data encoding='csv'><chunk x='{x}' y='3' width='1' height='1'>1</chunk></data></layer>"
            )
        };
        let size = "width='9' height='9' tilewidth='16' tileheight='16' infinite='1'";
        read(
            "a.tmx",
            &format!("<map orientation='orthogonal' {size}>{}{}</map>", layer("Lawn", ground_at), layer("Walls", 7)),
            None,
        )
    };
    for ground_at in [5, -20] {
        assert_eq!(walls(&map(ground_at)), [vec2(120.0, -56.0)]);
        assert_eq!(walls(&map(ground_at).with_cell_size(2.0)), [vec2(15.0, 7.0)]);
    }
}

/// Two levels of 3×1 cells, the second with a layer that is shifted by `offset` pixels.
pub fn project(layout: &str, offset: i32) -> String {
    let level = |name, x, y, offset, values| {
        let layer = json!({
            "__identifier": "Walls", "__type": "IntGrid", "__cWid": 3, "__cHei": 1, "__gridSize": 16,
            "__pxTotalOffsetX": offset, "intGridCsv": values,
        });
        json!({"identifier": name, "worldX": x, "worldY": y, "pxWid": 48, "pxHei": 16, "layerInstances": [layer]})
    };
    let levels = [level("A", -32, 16, 0, [0, 0, 0]), level("B", 0, 32, offset, [1, 0, 0])];
    json!({"worldLayout": layout, "defs": {"layers": []}, "levels": levels}).to_string()
}

#[test]
fn levels_lie_at_their_places_apart_or_as_one_world() {
    let rows = |grid: NavGrid| super::show(Ok(Grid::clone(&grid)));
    assert_eq!(walls(&read("a.ldtk", &project("Free", 0), Some("B"))), [vec2(8.0, -40.0)]);
    assert_eq!(walls(&read("a.ldtk", &project("Free", 19), Some("B"))), [vec2(27.0, -40.0)]);
    assert_eq!(rows(read("a.ldtk", &project("Free", 32), Some("B"))), "..#");
    assert_eq!(read("a.ldtk", &project("Free", 0), None).cell_centre(ivec2(2, 1)), vec2(8.0, -40.0));
    assert_eq!(rows(read("a.ldtk", &project("Free", 16), None)), "...## ##.#.");
    assert_eq!(rows(read("a.ldtk", &project("LinearHorizontal", 0), None)), "...#..");
}
