//! The seams of a tick.

use bevy::prelude::*;

/// The stages of one tick, which run in this order.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ThrongSystems {
    /// Reads new and changed grids, agents, destinations and obstacles.
    Request,
    /// Takes the routes that were searched for since the last tick, then applies map edits.
    Collect,
    /// Answers the requests that need no search, and chooses the searches that run after the tick.
    Dispatch,
    /// Works out where each agent wants to go next, and reports arrivals.
    Follow,
    /// Turns that into velocities that keep agents apart and out of walls.
    Avoid,
    /// Writes `Transform` and [`Velocity`](crate::Velocity).
    Move,
}

impl ThrongSystems {
    /// Every stage, in order.
    pub const ALL: [Self; 6] = [Self::Request, Self::Collect, Self::Dispatch, Self::Follow, Self::Avoid, Self::Move];
}
