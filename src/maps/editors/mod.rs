//! The files of level editors, and what they have in common.

mod ldtk;
mod loading;
mod names;
mod reading;
mod tiled;

pub(super) use loading::load;
