//! A moment to go back to.

use std::sync::Arc;

use bevy::ecs::change_detection::Tick;
use bevy::ecs::entity::{EntityHashMap, MapEntities};
use bevy::prelude::*;

use super::identity::{Clues, Lineage};
use super::state::State;

/// The simulation at one moment, for rollback. It shares maps, planners and cached routes with the
/// world until those change, so it costs about as much as a copy of the agents, and a clone nothing.
///
/// ```
/// # use bevy::prelude::*;
/// # use throng::prelude::*;
/// # let mut app = App::new();
/// # app.add_plugins(ThrongPlugin::default());
/// # let world = app.world_mut();
/// let checkpoint = throng::snapshot::Checkpoint::take(world);
/// let latecomer = world.spawn(Agent::default()).id();
/// checkpoint.restore(world);
/// assert!(world.get_entity(latecomer).is_err());
/// ```
///
/// A rollback library that spawns lost entities again by itself tells it so through [`MapEntities`].
#[derive(Clone)]
pub struct Checkpoint {
    state: Arc<State>,
    clues: Clues,
    taken: Tick,
}

impl Checkpoint {
    /// Of a world that has the plugin, between two ticks. It does not change how the simulation goes on.
    pub fn take(world: &mut World) -> Self {
        let clues = Clues { origin: Lineage::origin_of(world), ..default() };
        Self { state: Arc::new(State::of(world)), clues, taken: world.increment_change_tick() }
    }

    /// Goes back to that moment, [in place](super). Returns the new entity for each that has one.
    ///
    /// An entity that was there already and has only since become an agent or obstacle is not
    /// despawned, but loses those components.
    pub fn restore(&self, world: &mut World) -> EntityHashMap<Entity> {
        self.state.restore(world, &self.clues, Some(self.taken))
    }
}

impl MapEntities for Checkpoint {
    fn map_entities<E: EntityMapper>(&mut self, mapper: &mut E) {
        for saved in self.state.entities() {
            let present = mapper.get_mapped(self.clues.told.get(&saved).copied().unwrap_or(saved));
            if present != saved {
                self.clues.told.insert(saved, present);
            }
        }
    }
}
