//! What is asked of the scheduler, and what it answers.

use std::num::NonZeroU64;

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use crate::search::{Goals, Outline, Reach, Route};

/// How soon a request is served when there is a queue. None waits for ever.
#[derive(Reflect, Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Priority {
    /// Nobody is watching.
    Background,
    /// The default.
    #[default]
    Normal,
    /// Near the player.
    High,
    /// The player's own order.
    Urgent,
}

/// Names one request. Tickets rise, and are never used twice.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(crate) struct Ticket(pub(super) NonZeroU64);

/// Names a planner among all grids.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct PlannerId {
    pub zone: u16,
    pub class: u16,
}

pub(crate) struct Request {
    pub agent: Entity,
    pub planner: PlannerId,
    pub from: Vec2,
    pub goals: Goals,
    /// The range within which it may end short of them.
    pub reach: Option<Box<Reach>>,
    pub priority: Priority,
    /// Whether enemies stand in the way that it would otherwise take, in sight or not.
    pub is_barred: bool,
}

pub(crate) struct Delivery {
    pub agent: Entity,
    pub route: Route,
    pub outline: Outline,
    /// Whether only its beginning has been smoothed.
    pub rough: bool,
}

pub(crate) enum Reply {
    Now(Route),
    Later(Ticket),
}
