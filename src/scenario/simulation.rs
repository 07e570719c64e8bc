//! Runs a scenario without a window, and saves and resumes it.

use std::time::Duration;

use bevy::ecs::schedule::SingleThreadedExecutor;
use bevy::prelude::*;

use super::{Scenario, ScenarioError, ScenarioPlugin, TICKS_PER_SECOND, save};
use crate::snapshot::{Snapshot, SnapshotError};

/// A world that is stepped by hand, as fast as it will go.
pub struct Simulation {
    app: App,
}

impl Simulation {
    /// Sets a scenario up.
    pub fn new(scenario: &Scenario) -> Result<Self, ScenarioError> {
        let mut simulation = Self::empty();
        scenario.spawn(simulation.world()).map(|()| simulation)
    }

    /// Takes up what [`save`](Self::save) wrote, and goes on as that simulation would: exactly, if the
    /// snapshot [is exact](Snapshot::is_exact).
    pub fn resume(bytes: &[u8]) -> Result<Self, SnapshotError> {
        Self::from_snapshot(&Snapshot::read(bytes)?)
    }

    /// The same, from a snapshot that has been read.
    pub fn from_snapshot(snapshot: &Snapshot) -> Result<Self, SnapshotError> {
        let mut simulation = Self::empty();
        save::restore(simulation.world(), snapshot).map(|()| simulation)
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

    /// A [snapshot](crate::snapshot) with the state of every behaviour. Saving does not change how the run goes on.
    pub fn save(&mut self) -> Result<Vec<u8>, SnapshotError> {
        save::save(self.world())
    }

    /// The world.
    pub fn world(&mut self) -> &mut World {
        self.app.world_mut()
    }
}
