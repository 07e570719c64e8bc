//! Crowd pathfinding and avoidance for Bevy.

#[cfg(feature = "assets")]
pub mod asset;
pub mod grid;
pub mod lab;
pub mod maps;
pub mod search;
