//! What a game is told of an agent's life.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

/// What an agent is doing. Only the plugin writes it.
#[derive(Component, Reflect, Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[reflect(Component, Default)]
pub enum AgentState {
    /// It has no order.
    #[default]
    Idle,
    /// It is waiting for a route.
    Planning,
    /// It is on its way.
    Walking,
    /// It is queueing, yielding, or short of room; [`Walker::reason`](crate::Walker::reason) says which.
    Waiting,
    /// It is on a link.
    Crossing,
    /// Its order waits, because it has [`Paused`](crate::Paused) or [`HoldPosition`](crate::HoldPosition).
    Paused,
    /// See [`Outcome::Arrived`].
    Arrived,
    /// See [`Outcome::Partial`].
    Partial,
    /// See [`Outcome::Unreachable`].
    Unreachable,
    /// See [`Outcome::Blocked`].
    Blocked,
    /// It takes no part until the fault reported by [`Rejected`](crate::Rejected) is mended.
    Invalid,
}

impl AgentState {
    /// Every state, in the order of their discriminants.
    pub const ALL: [Self; 11] = [
        Self::Idle,
        Self::Planning,
        Self::Walking,
        Self::Waiting,
        Self::Crossing,
        Self::Paused,
        Self::Arrived,
        Self::Partial,
        Self::Unreachable,
        Self::Blocked,
        Self::Invalid,
    ];

    /// Whether it has an order that has not ended.
    pub fn is_busy(self) -> bool {
        matches!(self, Self::Planning | Self::Walking | Self::Waiting | Self::Crossing | Self::Paused)
    }
}

/// How an order ended.
#[derive(Reflect, Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Outcome {
    /// In range, if the order has a range or leads to an agent or an obstacle. Otherwise at the goal, or in the crowd
    /// that has gathered round it.
    Arrived,
    /// The goal is in a wall or cut off, and the agent has got as near as it can.
    Partial,
    /// The goal is in a wall or cut off, and the order was [`exact`](crate::Destination::exact).
    Unreachable,
    /// Other agents bar the only way.
    Blocked,
    /// The destination was replaced or removed, or its target was despawned.
    Cancelled,
    /// The destination was refused; [`Rejected`](crate::Rejected) says why.
    Invalid,
}
