//! Runs a scenario without a window, and saves and resumes it.

use std::time::Duration;

use bevy::ecs::schedule::SingleThreadedExecutor;
use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::behaviour::{Monster, Patrol, Wander};
use super::{
    Barrier, Errands, Hero, Member, MonsterReactions, Mood, Reaction, Scenario, ScenarioError, ScenarioPlugin, Script,
    TICKS_PER_SECOND,
};
use crate::lab::reactions::Reactions;
use crate::snapshot::{self, SnapshotError};

/// A world that is stepped by hand, as fast as it will go.
pub struct Simulation {
    app: App,
}

/// What a scenario adds to the plugin's snapshot.
type Extras = (Script, Option<Reactions<Reaction>>, Vec<(u64, Parts)>);

/// Lists the scenario's components once, for saving and loading them.
macro_rules! parts {
    ($($field:ident: $component:ty),*) => {
        #[derive(Serialize, Deserialize)]
        struct Parts {
            $($field: Option<$component>,)*
        }

        impl Parts {
            fn of(entity: EntityRef) -> Self {
                Self { $($field: entity.get().cloned(),)* }
            }

            fn insert(self, mut entity: EntityWorldMut) {
                $(self.$field.map(|component| entity.insert(component));)*
            }
        }
    };
}
parts!(
    member: Member, wander: Wander, patrol: Patrol, errands: Errands, hero: Hero, monster: Monster, mood: Mood,
    barrier: Barrier
);

impl Simulation {
    /// Sets a scenario up.
    pub fn new(scenario: &Scenario) -> Result<Self, ScenarioError> {
        let mut simulation = Self::empty();
        scenario.spawn(simulation.world()).map(|()| simulation)
    }

    /// Takes up what [`save`](Self::save) wrote, and goes on exactly as that simulation would.
    pub fn resume(bytes: &[u8]) -> Result<Self, SnapshotError> {
        let mut simulation = Self::empty();
        let world = simulation.world();
        let ((script, reactions, parts), renamed) = snapshot::restore::<Extras>(world, bytes)?;
        world.insert_resource(script);
        MonsterReactions::set(world, reactions);
        for (bits, parts) in parts {
            // An open gate is no obstacle, and so not among the plugin's entities.
            let known = Entity::try_from_bits(bits).and_then(|old| renamed.get(&old).copied());
            let entity = known.unwrap_or_else(|| world.spawn_empty().id());
            parts.insert(world.entity_mut(entity));
        }
        Ok(simulation)
    }

    fn empty() -> Self {
        let mut app = App::empty();
        app.init_resource::<AppTypeRegistry>().init_resource::<Time>().add_plugins(ScenarioPlugin);
        // The systems form one chain, so handing them to other threads would only add latency.
        app.edit_schedule(FixedUpdate, |schedule| _ = schedule.set_executor(SingleThreadedExecutor::new()));
        Self { app }
    }

    /// Runs one tick.
    pub fn tick(&mut self) {
        let world = self.app.world_mut();
        world.resource_mut::<Time>().advance_by(Duration::from_secs_f64(f64::from(TICKS_PER_SECOND).recip()));
        world.run_schedule(FixedUpdate);
        world.clear_trackers();
    }

    /// A [snapshot] with the state of every behaviour. Saving does not change how the run goes on.
    pub fn save(&mut self) -> Result<Vec<u8>, SnapshotError> {
        let world = self.world();
        let mut ours = world.query_filtered::<EntityRef, Or<(With<crate::Agent>, With<Barrier>)>>();
        let parts = ours.iter(world).map(|entity| (entity.id().to_bits(), Parts::of(entity))).collect();
        let reactions = world.get_resource::<MonsterReactions>().map(|reactions| reactions.0.clone());
        let extras: Extras = (world.resource::<Script>().clone(), reactions, parts);
        snapshot::save(world, &extras)
    }

    /// The world.
    pub fn world(&mut self) -> &mut World {
        self.app.world_mut()
    }
}
