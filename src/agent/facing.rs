//! The way that an agent faces, and the limits on how it turns.

use std::f32::consts::TAU;

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use crate::avoidance::{Chassis, Drive};
use crate::grid::{GridError, require};

/// The way that an agent faces, as a unit vector on its grid's plane. It follows the agent's walk, and is not turned
/// by jostling or pushes.
///
/// Writing it turns the agent at once. The default is zero, which takes the rotation of the `Transform`.
#[derive(Component, Reflect, Clone, Copy, Debug, Default, PartialEq, Deref, Serialize, Deserialize)]
#[reflect(Component, Default)]
#[require(Bearing)]
pub struct Facing(pub Vec2);

/// Has the plugin write the rotation of an agent's `Transform`, so that this axis of the model points along its
/// [`Facing`]. Like the translation, it is interpolated between ticks.
///
/// A sprite that is drawn facing up has `Vec3::Y`, and a glTF model `Vec3::Z`.
#[derive(Component, Reflect, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[reflect(Component)]
#[require(Facing)]
pub struct RotateToFacing(pub Vec3);

/// Limits on how an agent turns and changes speed, which hold in any crowd. Only a [`Push`](crate::Push), being frozen,
/// or a wall that is built in its way overrides them.
///
/// ```
/// # use throng::prelude::*;
/// let knight = Handling::legs(f32::to_radians(360.0)).with_acceleration(12.0);
/// let tank = Handling::tracks(f32::to_radians(90.0)).with_acceleration(6.0);
/// let truck = Handling::wheels(f32::to_radians(90.0), 2.5).with_acceleration(4.0);
/// ```
// Snapshots store it, so its fields keep their names and meanings.
#[derive(Component, Reflect, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[reflect(Component, Default)]
#[require(Facing)]
pub struct Handling {
    /// How it gets along. A turning radius is in the world's units.
    pub drive: Drive,
    /// The fastest that its facing turns, in radians a second.
    pub turn_rate: f32,
    /// The most that its velocity changes in a second, whether it speeds up, brakes or corners. It may be infinite.
    pub acceleration: f32,
}

bevy::reflect::impl_reflect_opaque!((in throng) Drive(Clone, Debug, PartialEq, Default, Serialize, Deserialize));

impl Default for Handling {
    /// That of any agent with a [`Facing`]: on legs, turning twice round in a second.
    fn default() -> Self {
        Self::legs(2.0 * TAU)
    }
}

impl Handling {
    /// See [`Drive::Legs`].
    pub fn legs(turn_rate: f32) -> Self {
        Self { drive: Drive::Legs, turn_rate, acceleration: f32::INFINITY }
    }

    /// See [`Drive::Tracks`].
    pub fn tracks(turn_rate: f32) -> Self {
        Self { drive: Drive::Tracks, ..Self::legs(turn_rate) }
    }

    /// See [`Drive::Wheels`].
    pub fn wheels(turn_rate: f32, turning_radius: f32) -> Self {
        Self { drive: Drive::Wheels(turning_radius), ..Self::legs(turn_rate) }
    }

    /// With a limit on its acceleration.
    pub fn with_acceleration(self, acceleration: f32) -> Self {
        Self { acceleration, ..self }
    }

    /// Refuses limits that no body could move with.
    pub fn check(&self) -> Result<(), GridError> {
        if let Drive::Wheels(radius) = self.drive {
            require(radius > 0.0 && radius.is_finite(), "the turning radius", radius, "finite and above 0")?;
        }
        require(self.turn_rate > 0.0, "the turn rate", self.turn_rate, "above 0")?;
        require(self.acceleration > 0.0, "the acceleration", self.acceleration, "above 0")
    }

    /// Whether it limits where the body goes, and not only how it faces.
    pub(crate) fn is_a_vehicle(&self) -> bool {
        self.drive != Drive::Legs || self.acceleration.is_finite()
    }
}

/// What lies behind a [`Facing`], in cells.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[component(clone_behavior = Ignore)]
pub(crate) struct Bearing {
    pub chassis: Chassis,
    /// Its facing one tick earlier.
    pub previous: Vec2,
    /// What the `Facing` was last known to hold. Any other is the game's doing.
    pub written: Vec2,
}

impl Bearing {
    #[inline]
    pub fn facing(&self) -> Vec2 {
        self.chassis.facing
    }
}
