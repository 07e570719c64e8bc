//! Runs a scenario without a window.

use std::time::Duration;

use bevy::ecs::schedule::SingleThreadedExecutor;
use bevy::prelude::*;

use super::{Scenario, ScenarioError, ScenarioPlugin, TICKS_PER_SECOND};

/// A world that is stepped by hand, as fast as it will go.
pub struct Simulation {
    app: App,
}

impl Simulation {
    /// Sets a scenario up.
    pub fn new(scenario: &Scenario) -> Result<Self, ScenarioError> {
        let mut app = App::empty();
        app.init_resource::<AppTypeRegistry>().init_resource::<Time>().add_plugins(ScenarioPlugin);
        // The systems form one chain, so handing them to other threads would only add latency.
        app.edit_schedule(FixedUpdate, |schedule| _ = schedule.set_executor(SingleThreadedExecutor::new()));
        scenario.spawn(app.world_mut())?;
        Ok(Self { app })
    }

    /// Runs one tick.
    pub fn tick(&mut self) {
        let world = self.app.world_mut();
        world.resource_mut::<Time>().advance_by(Duration::from_secs_f64(f64::from(TICKS_PER_SECOND).recip()));
        world.run_schedule(FixedUpdate);
        world.clear_trackers();
    }

    /// The world.
    pub fn world(&mut self) -> &mut World {
        self.app.world_mut()
    }
}
