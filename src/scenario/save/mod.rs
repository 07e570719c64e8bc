//! A scenario's part of a snapshot, which it passes to the plugin as a game would.

mod format1;
mod stored;
mod world;

pub use world::{restore, save};
