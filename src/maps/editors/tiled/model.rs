//! What collision needs of Tiled's JSON format, under that format's names.

use glam::DVec2;
use serde::Deserialize;
use serde_json::Value;

use super::tile_data::TileData;

#[derive(Deserialize)]
#[serde(expecting = "a Tiled map")]
pub(super) struct Map {
    pub orientation: String,
    pub width: u32,
    pub height: u32,
    pub tilewidth: u32,
    pub tileheight: u32,
    #[serde(default)]
    pub infinite: bool,
    #[serde(default)]
    pub layers: Vec<Layer>,
    #[serde(default)]
    pub tilesets: Vec<Tileset>,
}

/// A layer of tiles, objects or other layers.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Layer {
    /// Known only for XML.
    pub line: Option<usize>,
    #[serde(rename = "type")]
    pub kind: String,
    pub name: String,
    pub class: String,
    pub properties: Properties,
    pub offsetx: f64,
    pub offsety: f64,
    pub width: u32,
    pub height: u32,
    pub encoding: String,
    pub compression: String,
    pub data: Option<TileData>,
    pub chunks: Vec<Chunk>,
    pub objects: Vec<Object>,
    pub layers: Vec<Layer>,
}

#[derive(Deserialize)]
pub(super) struct Chunk {
    pub x: i32,
    pub y: i32,
    pub width: u32,
    pub height: u32,
    pub data: TileData,
}

/// What is left out comes from the template.
#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub(super) struct Object {
    pub template: Option<String>,
    pub name: Option<String>,
    #[serde(alias = "type")]
    pub class: Option<String>,
    pub properties: Properties,
    pub x: f64,
    pub y: f64,
    pub width: Option<f64>,
    pub height: Option<f64>,
    pub rotation: Option<f64>,
    pub gid: Option<u32>,
    pub ellipse: bool,
    pub capsule: bool,
    pub point: bool,
    pub text: Option<serde::de::IgnoredAny>,
    pub polygon: Option<Vec<Point>>,
    pub polyline: Option<Vec<Point>>,
    /// The tile that `gid` names, once the tilesets are read.
    #[serde(skip)]
    pub tile: Option<std::rc::Rc<super::rule::TileRule>>,
}

#[derive(Clone, Copy, Default, Deserialize)]
pub(super) struct Point {
    x: f64,
    y: f64,
}

impl From<Point> for DVec2 {
    fn from(point: Point) -> Self {
        Self::new(point.x, point.y)
    }
}

#[derive(Deserialize)]
pub(super) struct Template {
    pub object: Object,
    pub tileset: Option<Tileset>,
}

/// A tileset, or a reference to its `source`.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Tileset {
    pub firstgid: u32,
    pub source: Option<String>,
    pub tilewidth: u32,
    pub tileheight: u32,
    pub tileoffset: Point,
    pub tilerendersize: String,
    pub objectalignment: String,
    pub tiles: Vec<Tile>,
    /// What terrain sets were before Tiled 1.5.
    pub terrains: Vec<Named>,
    pub wangsets: Vec<WangSet>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Tile {
    pub id: u32,
    #[serde(alias = "type")]
    pub class: String,
    pub properties: Properties,
    pub objectgroup: Layer,
    pub width: Option<u32>,
    pub height: Option<u32>,
    pub imagewidth: Option<u32>,
    pub imageheight: Option<u32>,
    pub terrain: Vec<i64>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct WangSet {
    pub colors: Vec<Named>,
    pub wangtiles: Vec<WangTile>,
}

#[derive(Deserialize)]
pub(super) struct WangTile {
    pub tileid: u32,
    pub wangid: Vec<i64>,
}

pub(super) type Properties = Vec<Named>;

/// A property, or a terrain.
#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub(super) struct Named {
    pub name: String,
    pub value: Value,
    /// Those of a terrain, or in XML the members of a property whose type is a class.
    pub properties: Properties,
}
