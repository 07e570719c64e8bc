//! The small components that a game puts on an agent, and reads from it.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

/// An agent's velocity on its grid's plane, in the world's units. Only the plugin writes it.
#[derive(Component, Reflect, Clone, Copy, Debug, Default, PartialEq, Deref, Serialize, Deserialize)]
#[reflect(Component, Default)]
pub struct Velocity(pub Vec2);

/// Makes an agent stand fast: nothing moves it, and others plan round it. Its order waits.
#[derive(Component, Reflect, Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[reflect(Component, Default)]
pub struct HoldPosition;

/// Freezes an agent for a while. Others steer round it but do not plan round it. Its order waits.
#[derive(Component, Reflect, Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[reflect(Component, Default)]
pub struct Paused;

/// Leaves the moving to the game or its physics engine: the plugin reads the agent's `Transform`
/// and writes only its [`Velocity`].
#[derive(Component, Reflect, Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[reflect(Component, Default)]
pub struct VelocityOnly;

/// The side that an agent is on. Agents of different teams neither make way for each other nor push each other, so a
/// line of guards holds. One without a team is nobody's enemy.
#[derive(Component, Reflect, Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[reflect(Component, Default)]
pub struct Team(pub u8);

/// The velocity that a player wants, on the grid's plane and in the world's units. The agent makes straight for it, at
/// no more than its speed. Walls stop it, and others give way by weight.
///
/// While it is zero, the agent follows its [`Destination`](crate::Destination), or else stands its ground.
#[derive(Component, Reflect, Clone, Copy, Debug, Default, PartialEq, Deref, DerefMut, Serialize, Deserialize)]
#[reflect(Component, Default)]
pub struct Steered(pub Vec2);

/// Marks an agent that only the game or its physics moves, through its `Transform`. Others see how it moves, get out of
/// its way and never walk into it. Nothing stops it, and any order waits.
#[derive(Component, Reflect, Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[reflect(Component, Default)]
pub struct Kinematic;
