//! Tiled maps. XML is first put into the shape of Tiled's JSON, so that a map, its tilesets and its
//! templates may each be either, and all that follows is written once.

mod collision;
mod document;
mod loading;
mod marks;
mod model;
mod painter;
mod parts;
mod rule;
mod shapes;
mod tile_data;
mod tmx;

pub(super) use loading::load;
