//! Numbers the agents, and lists those whose components have come or gone.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use crate::entity_bits::EntityBits;

#[derive(Resource, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Roster {
    /// The highest id that an agent has had.
    pub last_id: u32,
    /// Those to be looked at again in the next tick.
    pub to_admit: Vec<EntityBits>,
    /// Those of them that were disabled, and so have missed some ticks.
    pub enabled: Vec<EntityBits>,
}

impl Roster {
    pub fn readmit(&mut self, entity: Entity) {
        self.to_admit.push(EntityBits(entity));
    }
}
