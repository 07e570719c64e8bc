//! Crowd pathfinding and avoidance for Bevy.

pub mod grid;
pub mod lab;
pub mod maps;
pub mod search;
