//! Why an entity was refused.

use bevy::prelude::*;

use crate::grid::GridError;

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
    /// The axis of a [`RotateToFacing`](crate::RotateToFacing) cannot be turned along the ground.
    #[error("its forward axis {0} does not lie along its grid's plane")]
    Axis(Vec3),
    /// The destination is the nearest of no points.
    #[error("its destination has no goal")]
    NoGoal,
    /// There are several grids, and the agent does not say which is its own.
    #[error("there are several grids, so it needs an OnGrid component")]
    WhichGrid,
}

impl Rejected {
    pub(crate) fn report(entity: Entity, error: AgentError, commands: &mut Commands) {
        warn!("entity {entity}: {error}");
        commands.trigger(Self { entity, error });
    }
}
