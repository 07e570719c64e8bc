//! Crowd pathfinding and avoidance for Bevy.

pub mod grid;
pub mod search;
