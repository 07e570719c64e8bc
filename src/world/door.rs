//! Doors that take time to open.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use crate::grid::{GridError, require};

/// Makes an [`Obstacle`](crate::Obstacle) a door, which opens when an agent who may pass comes near. That is
/// anybody, unless the obstacle has keys.
///
/// Routes lead through it, and walkers wait until it is open. Until then it stops bodies and fire. It closes once
/// nobody is near, and never on anyone.
#[derive(Component, Reflect, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[reflect(Component)]
#[require(DoorState)]
pub struct TimedDoor {
    /// How long it takes to open, and to close.
    pub seconds: f32,
}

impl TimedDoor {
    pub(crate) fn check(&self) -> Result<(), GridError> {
        require((0.0..=1e6).contains(&self.seconds), "a door's time to open", self.seconds, "0 to 1,000,000")
    }
}

/// What a [`TimedDoor`] is doing.
// Snapshots store it, so its variants keep their names and meanings.
#[derive(Reflect, Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum DoorPhase {
    /// It waits for somebody.
    #[default]
    Shut,
    /// It goes on until it is open.
    Opening,
    /// Only now can it be passed.
    Open,
    /// It opens again if somebody comes.
    Closing,
}

/// How far a [`TimedDoor`] has got. Only the plugin writes it.
// Snapshots store it, so its fields keep their names and meanings.
#[derive(Component, Reflect, Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[reflect(Component, Default)]
#[non_exhaustive]
pub struct DoorState {
    /// What it is doing.
    pub phase: DoorPhase,
    /// From 0 for shut to 1 for open.
    pub openness: f32,
}

/// Triggered on a [`TimedDoor`] that enters another phase.
#[derive(EntityEvent, Clone, Copy, Debug)]
#[non_exhaustive]
pub struct DoorMoved {
    /// The door.
    pub entity: Entity,
    /// The new phase.
    pub phase: DoorPhase,
}

/// How near to a door those who may pass it are.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Callers {
    None,
    Near,
    /// As after a teleport.
    Inside,
}

impl DoorState {
    /// The state after a `share` of the time that it takes. It looks for `callers` only in some ticks.
    pub(crate) fn after(self, share: f32, callers: Option<Callers>) -> Self {
        use DoorPhase::*;

        let (phase, openness) = match (self.phase, callers) {
            (_, Some(Callers::Inside)) => (Open, 1.0),
            (Open, Some(Callers::None)) => (Closing, 1.0),
            (Shut | Closing, Some(Callers::Near)) => (Opening, self.openness),
            (Opening, _) if self.openness + share >= 1.0 => (Open, 1.0),
            (Opening, _) => (Opening, self.openness + share),
            (Closing, _) if self.openness <= share => (Shut, 0.0),
            (Closing, _) => (Closing, self.openness - share),
            (Open | Shut, _) => return self,
        };
        Self { phase, openness }
    }
}
