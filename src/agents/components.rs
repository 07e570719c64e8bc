//! What a game puts on an agent, and reads from it.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::desk::readmit;
use super::{Journey, Walker};
use crate::grid::{GridError, LinkId, Profile};

/// A disc that walks on a [`NavGrid`](super::NavGrid). Give it a
/// [`Destination`](super::Destination), and its `Transform` moves there.
///
/// Sizes and speeds are in the world's units, and may be changed at any time. Setting the
/// translation teleports the agent. The translation is taken as a world position, so a parent, if
/// any, should sit at the origin.
#[derive(Component, Reflect, Clone, Debug, PartialEq, Serialize, Deserialize)]
#[reflect(Component, Default)]
#[require(Transform, Velocity, AgentState, Walker, Journey)]
#[component(on_remove = readmit)]
pub struct Agent {
    /// Above 0, and at most 16 cells.
    pub radius: f32,
    /// Units a second; above 0. To root an agent, give it [`Paused`].
    pub speed: f32,
    /// Its priority in a crowd: of two agents of a size, the one with twice the weight gives way
    /// half as much. Size counts too, by area.
    pub weight: f32,
    /// Two agents avoid each other only if these have a bit in common. 0 makes a ghost.
    pub layers: u8,
    /// How it judges terrain, and which doors it may pass.
    #[reflect(ignore)]
    pub profile: Profile,
}

impl Agent {
    /// Of weight 1, on the first layer, with the default profile.
    pub fn new(radius: f32, speed: f32) -> Self {
        Self { radius, speed, weight: 1.0, layers: 1, profile: Profile::default() }
    }

    /// With another profile.
    pub fn with_profile(self, profile: Profile) -> Self {
        Self { profile, ..self }
    }
}

impl Default for Agent {
    /// Radius 0.4 and speed 3.
    fn default() -> Self {
        Self::new(0.4, 3.0)
    }
}

/// An agent's velocity on its grid's plane, in the world's units. Only the plugin writes it.
#[derive(Component, Reflect, Clone, Copy, Debug, Default, PartialEq, Deref, Serialize, Deserialize)]
#[reflect(Component, Default)]
pub struct Velocity(pub Vec2);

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
    /// It is letting others through a narrow place.
    Waiting,
    /// It is on a link.
    Crossing,
    /// Its order waits, because it has [`Paused`] or [`HoldPosition`].
    Paused,
    /// See [`Outcome::Arrived`].
    Arrived,
    /// See [`Outcome::Partial`].
    Partial,
    /// See [`Outcome::Unreachable`].
    Unreachable,
    /// See [`Outcome::Blocked`].
    Blocked,
    /// It takes no part until the fault reported by [`Rejected`] is mended.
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
    /// At the goal, within range of it, or in the crowd that has gathered round it.
    Arrived,
    /// The goal is in a wall or cut off, and the agent has got as near as it can.
    Partial,
    /// The goal is in a wall or cut off, and the order was [`exact`](super::Destination::exact).
    Unreachable,
    /// Other agents bar the only way.
    Blocked,
    /// The destination was replaced or removed, or its target was despawned.
    Cancelled,
    /// The destination was refused; [`Rejected`] says why.
    Invalid,
}

/// Triggered on an agent exactly once for each order that it has taken up, unless it is despawned
/// first.
///
/// A [`Destination`](super::Destination) stays on its agent. After `Partial`, `Unreachable` or
/// `Blocked` it is taken up again, as a new order, when a way opens; so is a chase when the target
/// moves off. Remove the component to give up.
#[derive(EntityEvent, Clone, Copy, Debug)]
pub struct OrderEnded {
    /// The agent.
    pub entity: Entity,
    /// How it ended.
    pub outcome: Outcome,
}

/// Triggered on an agent that steps onto a link. It appears at the far end after `seconds`, and
/// until then the game may move its `Transform` as it likes.
#[derive(EntityEvent, Clone, Copy, Debug)]
pub struct LinkEntered {
    /// The agent.
    pub entity: Entity,
    /// The link.
    pub link: LinkId,
    /// The near end, as a world point.
    pub from: Vec2,
    /// The far end.
    pub to: Vec2,
    /// How long the crossing takes.
    pub seconds: f32,
}

/// Triggered on an agent, obstacle or point of interest whose components make no sense. It is also
/// logged.
#[derive(EntityEvent, Clone, Debug)]
pub struct Rejected {
    /// The one that was refused.
    pub entity: Entity,
    /// What is wrong.
    pub error: AgentError,
}

/// Why an entity or its destination was refused.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum AgentError {
    /// A size, speed or cost is out of range.
    #[error(transparent)]
    Value(#[from] GridError),
    /// The agent is off its grid, or its position is not a number.
    #[error("its position {0} is not on its grid")]
    Position(Vec2),
    /// A goal is off the grid, or not a number.
    #[error("its goal {0} is not on its grid")]
    Goal(Vec2),
    /// The destination is the nearest of no points.
    #[error("its destination has no goal")]
    NoGoal,
    /// There are several grids, and the agent does not say which is its own.
    #[error("there are several grids, so it needs an OnGrid component")]
    WhichGrid,
}

/// Makes an agent stand fast: nothing moves it, and others plan round it. Its order waits.
#[derive(Component, Reflect, Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[reflect(Component, Default)]
#[require(super::obstacles::Footprint)]
#[component(on_insert = readmit, on_remove = readmit)]
pub struct HoldPosition;

/// Freezes an agent for a while. Others steer round it but do not plan round it. Its order waits.
#[derive(Component, Reflect, Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[reflect(Component, Default)]
#[component(on_insert = readmit, on_remove = readmit)]
pub struct Paused;

/// Leaves the moving to the game or its physics engine: the plugin reads the agent's `Transform`
/// and writes only its [`Velocity`].
#[derive(Component, Reflect, Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[reflect(Component, Default)]
#[component(on_insert = readmit, on_remove = readmit)]
pub struct VelocityOnly;

/// Turns on level of detail. Once there is any, walkers outside all of them are moved on every
/// eighth tick only, and pass through each other. They still keep out of walls, and arrive.
#[derive(Component, Reflect, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[reflect(Component)]
#[require(Transform)]
pub struct PointOfInterest {
    /// How far round its `Transform` agents get full care, in the world's units.
    pub radius: f32,
}
