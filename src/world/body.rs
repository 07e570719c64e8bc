//! What a body is like, which is all that the ground needs to know of it.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use crate::grid::Profile;

/// A disc that walks on a [`NavGrid`](crate::NavGrid). Give it a
/// [`Destination`](crate::Destination), and its `Transform` moves there.
///
/// Sizes and speeds are in the world's units, and may be changed at any time. The game may write the
/// translation too: a move of up to a cell, or the radius if that is more, carries on the walk and stops at
/// walls, and a longer one is a teleport. Rounding it to pixels changes only where the agent is drawn.
#[derive(Component, Reflect, Clone, Debug, PartialEq, Serialize, Deserialize)]
#[reflect(Component, Default, Clone)]
#[require(Transform)]
pub struct Agent {
    /// Above 0, and at most 16 cells.
    pub radius: f32,
    /// Units a second; above 0. To root an agent, give it [`Paused`](crate::Paused).
    pub speed: f32,
    /// Its priority in a crowd: of two agents of a size, the one with twice the weight gives way
    /// half as much. Size counts too, by area.
    pub weight: f32,
    /// Two agents are in each other's way only if these have a bit in common. 0 makes a ghost.
    pub layers: u8,
    /// How it judges terrain, and which doors it may pass.
    pub profile: Profile,
}

bevy::reflect::impl_reflect_opaque!((in throng::grid) Profile(Clone, Debug, PartialEq, Default, Serialize, Deserialize));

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
