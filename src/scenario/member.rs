//! What a scenario knows of each of its agents.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use crate::prelude::*;

/// An agent of a scenario.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Member {
    /// Counts from 0, in the order of spawning.
    pub number: u32,
    /// Its side.
    pub team: u8,
    /// The priority of the orders that its behaviour gives.
    pub priority: Priority,
    /// How many of its orders have ended in [`Outcome::Arrived`].
    pub arrivals: u32,
}

pub(super) fn count_arrival(ended: On<OrderEnded>, mut members: Query<&mut Member>) {
    if let (Outcome::Arrived, Ok(mut member)) = (ended.outcome, members.get_mut(ended.entity)) {
        member.arrivals = member.arrivals.saturating_add(1);
    }
}
