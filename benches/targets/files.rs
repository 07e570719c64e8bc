//! Loading maps.

use serde_json::json;
use throng::grid::Grid;
use throng::maps::{self, generate::Kind};

use crate::Options;
use crate::common::Times;
use crate::common::map::Map;
use crate::growth::compare;

/// A grid as a file with that extension.
fn encode(grid: &Grid, extension: &str) -> Vec<u8> {
    let [width, height] = grid.size().as_uvec2().to_array();
    let walls: Vec<u8> = grid.area().cells().map(|cell| u8::from(!grid.is_free(cell))).collect();
    match extension {
        "map" => maps::to_movingai(grid).into(),
        "txt" => maps::to_text(grid).into(),
        "png" => {
            let picture =
                image::GrayImage::from_raw(width, height, walls.iter().map(|wall| 255 * (1 - wall)).collect());
            let mut file = std::io::Cursor::new(Vec::new());
            picture.unwrap().write_to(&mut file, image::ImageFormat::Png).unwrap();
            file.into_inner()
        }
        "tmx" => {
            let (size, list) = (format!(r#"width="{width}" height="{height}""#), json!(walls).to_string());
            let data = format!(r#"<data encoding="csv">{}</data>"#, list.trim_matches(['[', ']']));
            let layer = format!(r#"<layer name="Walls" {size}>{data}</layer>"#);
            format!(r#"<map orientation="orthogonal" {size} tilewidth="16" tileheight="16">{layer}</map>"#).into()
        }
        "tmj" => {
            let layer = json!({"type": "tilelayer", "name": "Walls", "width": width, "height": height, "data": walls});
            let map = json!({
                "orientation": "orthogonal", "width": width, "height": height, "tilewidth": 16, "tileheight": 16,
                "layers": [layer], "tilesets": [],
            });
            map.to_string().into()
        }
        "ldtk" => {
            let layer = json!({
                "__identifier": "Walls", "__type": "IntGrid", "__cWid": width, "__cHei": height, "intGridCsv": walls,
            });
            let level = json!({"identifier": "Level", "layerInstances": [layer]});
            json!({"jsonVersion": "1.5.3", "defs": {"layers": []}, "levels": [level]}).to_string().into()
        }
        _ => unreachable!("no writer for .{extension}"),
    }
}

pub fn formats(_: &Options) {
    let folder = tempfile::tempdir().unwrap();
    for extension in ["map", "txt", "png", "tmx", "tmj", "ldtk"] {
        compare(262_144, "cells", [(&format!("Load .{extension}"), 10.0)], |cells| {
            let grid = Map::generate(Kind::Rooms, cells.isqrt() as u32, 0).grid;
            let path = folder.path().join("rooms").with_extension(extension);
            std::fs::write(&path, encode(&grid, extension)).unwrap();
            assert!(maps::to_text(&maps::load(&path).unwrap()) == maps::to_text(&grid), "it loads as another map");
            [Times::of(3, || maps::load(&path)).median()]
        });
    }
}
