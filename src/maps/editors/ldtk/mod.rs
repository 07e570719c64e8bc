//! LDtk projects: one IntGrid layer of a level, or of all the levels of a world, is the map.

mod project;
mod world;

pub(super) use project::load;
#[cfg(feature = "assets")]
pub(crate) use project::load_levels;
