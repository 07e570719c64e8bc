//! The files of level editors, and what they have in common.

mod ldtk;
mod loading;
mod names;
mod reading;
mod tiled;

#[cfg(feature = "assets")]
pub(crate) use ldtk::load_levels;
pub(super) use loading::load;
