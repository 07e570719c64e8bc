//! The state of an agent that every tick touches.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use crate::avoidance::Step;
use crate::scheduler::PlannerId;
use crate::search::Tiles;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Mode {
    /// Not on any grid.
    #[default]
    Off,
    /// At rest, and costs nothing until it is pushed.
    Asleep,
    /// Has nowhere to go, but may be moving.
    Resting,
    Walking,
    /// Walking, where nobody is looking.
    Far,
    Crossing,
}

/// An agent's body, in cells. It comes with [`Agent`](super::Agent), and is read-only.
#[derive(Component, Clone, Debug, Default, Serialize, Deserialize)]
#[component(on_add = super::desk::number_walker)]
pub struct Walker {
    pub(super) position: Vec2,
    /// The position one tick earlier.
    pub(super) previous: Vec2,
    /// The world point that the `Transform` was last known to hold. Any other is a teleport.
    pub(super) written: Vec2,
    pub(super) aim: Vec2,
    /// Its last step, and what it felt then.
    #[serde(with = "crate::avoidance::StepFields")]
    pub(super) step: Step,
    /// Where an edit might matter to its route.
    pub(super) tiles: Tiles,
    pub(super) radius: f32,
    pub(super) speed: f32,
    /// The speed that its order and the ground allow.
    pub(super) pace: f32,
    pub(super) give: f32,
    pub(super) id: u32,
    pub(super) group: u32,
    /// Where avoidance last found it.
    #[serde(skip)]
    pub(super) slot: u32,
    pub(super) planner: PlannerId,
    pub(super) layers: u8,
    pub(super) mode: Mode,
    /// Holds position, or is paused.
    pub(super) frozen: bool,
    pub(super) velocity_only: bool,
    /// Whether it means to stop at `aim`.
    pub(super) braking: bool,
    pub(super) chasing: bool,
    /// Whether a gridlock sets its aim.
    pub(super) shunted: bool,
    /// Whether it has stopped for good, rather than to wait for a route.
    pub(super) settled: bool,
    /// Whether it must take its bearings in this tick, though it is not its turn.
    pub(super) due: bool,
    /// Whether `position` was set by something other than a step.
    pub(super) jumped: bool,
}

impl Walker {
    /// Counts up in the order of spawning, and so is the same on every machine, unlike an `Entity`.
    pub fn id(&self) -> u32 {
        self.id
    }

    /// Where it is at the end of the last tick, without interpolation.
    pub fn position(&self) -> Vec2 {
        self.position
    }

    /// Cells a second.
    pub fn velocity(&self) -> Vec2 {
        self.step.velocity
    }

    /// The point that it is heading for just now.
    pub fn aim(&self) -> Vec2 {
        self.aim
    }

    /// How hemmed in it is: about the number of bodies that touch it.
    pub fn crowding(&self) -> f32 {
        self.step.crowding()
    }

    /// Whether it is at rest and costs next to nothing.
    pub fn is_asleep(&self) -> bool {
        self.mode == Mode::Asleep
    }

    /// A number from 0 to 1 that is its own, and another for each `throw`.
    pub(super) fn dice(&self, throw: u32) -> f32 {
        let mixed = (self.id.wrapping_mul(0x9E37_79B9) ^ throw.wrapping_mul(0x85EB_CA6B)).wrapping_mul(0xC2B2_AE35);
        (mixed >> 16) as f32 / 65536.0
    }

    /// Group 0 is no group at all.
    pub(super) fn belongs_to(&self, group: u32) -> bool {
        group != 0 && group == self.group
    }

    pub(super) fn is_under_way(&self) -> bool {
        matches!(self.mode, Mode::Walking | Mode::Far)
    }

    pub(super) fn wake(&mut self) {
        if self.mode == Mode::Asleep {
            self.mode = Mode::Resting;
        }
        self.due = true;
    }

    pub(super) fn stand(&mut self) {
        if self.mode != Mode::Off {
            (self.mode, self.aim, self.due) = (Mode::Resting, self.position, true);
        }
    }

    pub(super) fn jump_to(&mut self, position: Vec2) {
        (self.position, self.previous, self.aim, self.due) = (position, position, position, true);
    }
}
