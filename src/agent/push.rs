//! Knock-back, dashes, wind and root motion.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::{AgentError, Rejected};
use crate::grid::require;

/// A longer one, in the world's units, is cut to this.
const LONGEST: f32 = 1e12;

/// A command that moves an agent by force. The body slides along walls and shoves lighter ones, and then goes on with
/// its order. Pushes add up. None moves one that holds position or is on a link.
///
/// Offsets are on the grid's plane, in the world's units. A body goes at most eight cells in a tick.
///
/// ```
/// # use bevy::prelude::*;
/// # use throng::prelude::*;
/// fn strike(victim: Entity, away: Dir2, commands: &mut Commands) {
///     commands.entity(victim).queue(Push::knock_back(away * 3.0, 0.4));
/// }
/// ```
// Snapshots store it, so its fields keep their names and meanings.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Push {
    kind: Kind,
    /// What is left of the way, and of the time.
    offset: Vec2,
    seconds: f32,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
enum Kind {
    KnockBack,
    Dash,
    Drift,
}

impl Push {
    /// By an offset, fast at first and slowing to a stop. The agent does not walk meanwhile.
    pub fn knock_back(offset: Vec2, seconds: f32) -> Self {
        Self { kind: Kind::KnockBack, offset, seconds }
    }

    /// The same at an even speed. For root motion, give each frame's offset and length.
    pub fn dash(offset: Vec2, seconds: f32) -> Self {
        Self { kind: Kind::Dash, offset, seconds }
    }

    /// At a velocity that adds to its walk, as wind or a conveyor does.
    pub fn drift(velocity: Vec2, seconds: f32) -> Self {
        Self { kind: Kind::Drift, offset: velocity * seconds, seconds }
    }

    fn check(&self) -> Result<(), AgentError> {
        require((0.0..=1e6).contains(&self.seconds), "a push's duration", self.seconds, "0 to 1,000,000")?;
        Ok(require(self.offset.is_finite(), "a push's length", self.offset.length(), "a finite number")?)
    }

    /// The part of the way that is gone in the next `seconds`.
    fn take(&mut self, seconds: f32) -> Vec2 {
        // A sliver of a tick that rounding has left is not worth one of its own.
        let kept = if self.seconds > 1.01 * seconds { 1.0 - seconds / self.seconds } else { 0.0 };
        let left = self.offset * if self.kind == Kind::KnockBack { kept * kept } else { kept };
        self.seconds *= kept;
        std::mem::replace(&mut self.offset, left) - left
    }
}

impl EntityCommand for Push {
    type Out = ();

    fn apply(self, mut entity: EntityWorldMut) {
        let id = entity.id();
        if let Err(error) = self.check() {
            return entity.world_scope(|world| Rejected::report(id, error, &mut world.commands()));
        }
        let offset = self.offset / (self.offset.abs().max_element() / LONGEST).max(1.0);
        entity.entry::<Pushes>().or_default().get_mut().under_way.push(Self { offset, ..self });
    }
}

#[derive(Component, Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[component(clone_behavior = Ignore)]
pub(crate) struct Pushes {
    pub under_way: SmallVec<Push, 1>,
    /// Whether it was off its feet in the last tick.
    pub was_thrown: bool,
}

impl Pushes {
    pub fn is_idle(&self) -> bool {
        self.under_way.is_empty() && !self.was_thrown
    }

    /// The way that they take it in the next `seconds`.
    pub fn take(&mut self, seconds: f32) -> Vec2 {
        self.was_thrown = self.under_way.iter().any(|push| push.kind != Kind::Drift);
        let way = self.under_way.iter_mut().map(|push| push.take(seconds)).sum();
        self.under_way.retain(|push| push.seconds > 0.0);
        way
    }
}
