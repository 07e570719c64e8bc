//! An agent's wish for a route.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use crate::entity_bits::EntityBits;
use crate::scheduler::Ticket;

/// More requests than this in one tick are handed in over several, so that no tick is long.
pub(crate) const RUSH: usize = 2560;
pub(crate) const RUSH_TICKS: u64 = 4;

/// One that the scheduler has not yet answered.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct PathRequest {
    /// `None` until the next dispatch.
    pub ticket: Option<Ticket>,
    pub since_tick: u64,
    pub purpose: Purpose,
}

/// What an answer will be used for.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) enum Purpose {
    Route,
    /// To replace the part of the route between two waypoints.
    Splice([usize; 2]),
}

/// The agents whose requests are yet to be handed to the scheduler.
#[derive(Resource, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Requests(pub Vec<EntityBits>);
