//! What a monster is doing, which the hero feels too.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

/// What a monster is doing.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Mood {
    /// Strolling about its home.
    #[default]
    Patrolling,
    /// After the hero.
    Chasing,
    /// After the hero, and calling others.
    Calling,
    /// Running from the hero.
    Fleeing,
    /// Heeding nothing until it is home.
    GoingHome,
}

impl Mood {
    /// Whether it is after the hero.
    pub fn is_hostile(self) -> bool {
        matches!(self, Self::Chasing | Self::Calling)
    }
}
