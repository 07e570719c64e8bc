//! The plugin, as a game uses it.

pub mod determinism;
mod lifecycle;
mod map_changes;
mod memory;
mod orders;
mod requests;
mod walking;
