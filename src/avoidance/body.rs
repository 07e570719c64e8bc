//! What goes into a step of avoidance, and what comes out.

use glam::Vec2;
use serde::{Deserialize, Serialize};

use super::Role;
use super::control::Hold;
use crate::grid::Storey;

/// How much a body takes part in a step.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Presence {
    /// Not at all.
    #[default]
    Absent,
    /// Only if somebody awake is near.
    Asleep,
    /// Awake, with nowhere to go.
    Resting,
    /// On its way somewhere.
    Walking,
    /// The same, keeping its distance from those before it rather than pressing on.
    InFile,
}

/// A disc that wants to move, in cells and seconds. Every number must be finite.
#[derive(Clone, Copy, Debug, Default)]
pub struct Body {
    /// Where its centre is.
    pub position: Vec2,
    /// Its last step's velocity.
    pub velocity: Vec2,
    /// Its velocity over the last moments, against which it turns back only at a creep.
    pub recent_velocity: Vec2,
    /// The velocity that it would like.
    pub desired: Vec2,
    /// Its radius.
    pub radius: f32,
    /// How readily it is moved by others: 0 for never.
    pub inverse_mass: f32,
    /// Its walking speed. Pushing can make it a third faster.
    pub speed: f32,
    /// A number of its own, which settles ties so that the order of the bodies does not matter.
    pub id: u32,
    /// Bodies that share a goal share a group; 0 is none.
    pub group: u32,
    /// Its index among the floors of its zone. Past their end, it meets no walls.
    pub floor: u16,
    /// Its index in [`Surroundings::zones`](super::Surroundings::zones).
    pub zone: u16,
    /// Two bodies meet only if these have a bit in common.
    pub layers: u8,
    /// How much it takes part.
    pub presence: Presence,
    /// Whom it stands its ground against.
    pub role: Role,
    /// In a level, which floor it is on. Its position is then as seen from above.
    pub storey: Storey,
}

/// What one body does in a step, and how crowded it is.
#[derive(Clone, Copy, Debug, Default)]
pub struct Step {
    /// The velocity that it may move at.
    pub velocity: Vec2,
    /// In parts of a neighbour, as every agent keeps a step.
    crowding: u16,
    /// Whom it touches.
    pub(crate) touching: Touching,
}

/// Stores a [`Step`] through `#[serde(with)]`. The step itself has no serde, which would freeze its fields.
#[derive(Serialize, Deserialize)]
#[serde(remote = "Step")]
pub(crate) struct StepFields {
    velocity: Vec2,
    crowding: u16,
    touching: Touching,
}

impl Step {
    pub(super) const PARTS: f32 = 4096.0;

    /// At rest, and hemmed in by so many [parts](Self::PARTS).
    #[inline]
    pub(super) fn among(crowding: u16) -> Self {
        Self { crowding, ..Self::default() }
    }

    /// With nobody near.
    #[inline]
    pub fn alone(velocity: Vec2) -> Self {
        Self { velocity, ..Self::default() }
    }

    /// How hemmed in it is: 1 for each neighbour that touches it, and less for one near by.
    #[inline]
    pub fn crowding(self) -> f32 {
        f32::from(self.crowding) / Self::PARTS
    }
}

bitflags::bitflags! {
    /// The kinds of body that one touches.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
    pub(crate) struct Touching: u8 {
        /// Anybody who is on their way.
        const WALKER = 1;
        /// Any member of its group.
        const COMPANION = 2;
        /// A member of its group that has stopped.
        const SETTLED = 4;
        /// A stranger who has stopped.
        const BYSTANDER = 8;
        /// Anybody that it lies in a heap with.
        const HEAPED = 16;
        /// A body of another team.
        const ENEMY = 32;
        /// One who waits for room, or whom enemies bar.
        const WAITER = 64;
        /// One that is steered or pushed into it.
        const SHOVER = 128;
    }
}

/// What is needed of a body besides its [`Disc`](super::lanes::Disc).
#[derive(Clone, Copy, Default)]
pub(super) struct Traits {
    pub speed: f32,
    pub recent_velocity: Vec2,
    pub id: u32,
    pub group: u32,
    pub floor: u16,
    pub tag: Tag,
    pub presence: Presence,
    pub hold: Hold,
}

/// A body's zone, above its eight bits of layers.
#[derive(Clone, Copy, Default)]
pub(super) struct Tag(pub u32);

impl Tag {
    #[inline]
    pub fn of(body: &Body) -> Self {
        Self(u32::from(body.zone) << 8 | u32::from(body.layers))
    }

    pub fn zone(self) -> u16 {
        (self.0 >> 8) as u16
    }

    #[inline]
    pub fn meets(self, other: Self) -> bool {
        self.0 ^ other.0 < 256 && self.0 & other.0 & 255 != 0
    }
}
