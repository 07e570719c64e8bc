//! What an agent means to do until its next steering update, and why.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

/// A walker slows down over the last stretch of this many seconds.
const BRAKING_SECONDS: f32 = 0.25;

/// Why an agent moves as it does just now.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Reason {
    /// It has no route to follow.
    #[default]
    Resting,
    /// It is paused, or holds position.
    Frozen,
    /// It has no route, and is getting out of a walker's way.
    SteppingAside,
    /// It is edging towards the goal of its group, which has all arrived.
    ClosingRanks,
    /// It is following its route.
    FollowingRoute,
    /// It is going back to where it was pushed from.
    Returning,
    /// It is waiting its turn at a narrow place.
    Queueing,
    /// It is standing aside or backing away for another agent.
    Yielding {
        /// That agent's [id](crate::Walker::id).
        to: u32,
    },
    /// It is keeping to its own side of a passage.
    KeepingLane,
    /// It is going round a knot of others.
    GoingRound,
    /// It is walking out of a wall, an obstacle or a heap that has caught it.
    LeavingWall,
    /// It is on a link.
    Crossing,
    /// It is waiting for room in range of its goal.
    AwaitingRoom,
    /// Enemies stand in its way.
    Barred,
    /// It has arrived, and moves to stay in range or to let others in.
    KeepingInRange,
    /// It is keeping its place in a formation.
    KeepingRank,
    /// It is in the queue for a link.
    AwaitingLink,
    /// It is waiting for a door to open.
    AwaitingDoor,
    /// It is at its goal, and turns to face as its order says.
    Turning,
}

impl Reason {
    pub(crate) fn is_waiting(self) -> bool {
        matches!(
            self,
            Self::Queueing
                | Self::Yielding { .. }
                | Self::AwaitingRoom
                | Self::Barred
                | Self::AwaitingLink
                | Self::AwaitingDoor
        )
    }
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Intent {
    /// The point that it heads straight for.
    pub aim: Vec2,
    /// Cells a second.
    pub pace: f32,
    /// How readily it gives way; 0 for never.
    pub inverse_mass: f32,
    /// Whether it means to stop at its aim.
    pub brakes: bool,
    /// Whether it keeps its distance from those before it.
    pub in_file: bool,
    pub reason: Reason,
}

impl Intent {
    /// Heading for a point that it does not mean to stop at.
    #[inline]
    pub fn through(self, aim: Vec2, reason: Reason) -> Self {
        Self { aim, brakes: false, reason, ..self }
    }

    #[inline]
    pub fn stopping_at(self, aim: Vec2, reason: Reason) -> Self {
        Self { aim, brakes: true, reason, ..self }
    }

    /// The velocity that it wants for a step of some `seconds`, at no more than `limit`.
    #[inline]
    pub fn velocity(&self, position: Vec2, limit: f32, seconds: f32) -> Vec2 {
        let (way, pace) = (self.aim - position, self.pace.min(limit));
        let time = if self.brakes { BRAKING_SECONDS.max(seconds) } else { seconds };
        way * (pace / way.length().max(pace * time).max(f32::MIN_POSITIVE))
    }
}
