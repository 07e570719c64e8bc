//! The plugin, as a game uses it.

mod bevy_features;
pub mod determinism;
mod lifecycle;
mod map_changes;
mod memory;
mod orders;
mod outcomes;
mod queries;
mod requests;
mod walking;
