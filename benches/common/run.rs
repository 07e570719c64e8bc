//! The whole plugin, ticked by hand and timed from outside.

use std::time::{Duration, Instant};

use bevy::prelude::*;
use bevy::tasks::{ComputeTaskPool, TaskPoolBuilder, available_parallelism};
use throng::prelude::*;
use throng::scenario::{Scenario, Simulation, TICKS_PER_SECOND};

use super::map::Map;
use super::{Times, Trip, timed};

/// A crowd that has not set out after this many ticks is taken to be stuck.
const PATIENCE: usize = 3000;

pub struct Run {
    pub simulation: Simulation,
    /// Whether each tick waits for its time, so that searches run between ticks as in a game.
    pub paced: bool,
}

/// How many ticks of the field scene are timed.
pub fn field_ticks(agents: usize) -> usize {
    if agents < 100_000 { 300 } else { 90 }
}

/// Steers and searches on the thread that ticks.
pub fn one_thread() -> Settings {
    let mut settings = Settings::default();
    settings.threads = 1;
    settings.scheduler.background = false;
    settings
}

impl Run {
    pub fn of(scenario: &Scenario) -> Self {
        // The thread that ticks is one of those that steer.
        ComputeTaskPool::get_or_init(|| TaskPoolBuilder::new().num_threads(available_parallelism().max(2) - 1).build());
        Self { simulation: Simulation::new(scenario).unwrap(), paced: false }
    }

    /// With nobody on the grid yet.
    pub fn on(grid: &Grid, settings: Settings) -> Self {
        let mut run = Self::of(&Scenario { size: Some([1, 1]), settings, ..default() });
        *run.grid() = NavGrid::new(grid.clone());
        run
    }

    /// With an agent under way on each of the map's trips.
    pub fn walking(map: &Map, settings: Settings) -> Self {
        let mut run = Self::on(&map.grid, settings);
        run.send(&Agent::default(), &map.trips);
        run.set_out();
        run
    }

    pub fn world(&mut self) -> &mut World {
        self.simulation.world()
    }

    pub fn grid(&mut self) -> Mut<'_, NavGrid> {
        let world = self.world();
        world.query::<&mut NavGrid>().single_mut(world).unwrap()
    }

    /// Spawns an idle agent at the start of each trip.
    pub fn place(&mut self, agent: &Agent, trips: &[Trip]) -> Vec<Entity> {
        let bundles = trips.iter().map(|[start, _]| (agent.clone(), Transform::from_translation(start.extend(0.0))));
        self.world().spawn_batch(bundles).collect()
    }

    /// Sends each agent to the goal of its trip.
    pub fn order(&mut self, agents: &[Entity], trips: &[Trip]) {
        self.world().insert_batch(agents.iter().zip(trips).map(|(&agent, trip)| (agent, Destination::point(trip[1]))));
    }

    pub fn send(&mut self, agent: &Agent, trips: &[Trip]) -> Vec<Entity> {
        let agents = self.place(agent, trips);
        self.order(&agents, trips);
        agents
    }

    pub fn tick(&mut self) -> Duration {
        let due = Instant::now() + Duration::from_secs(1) / TICKS_PER_SECOND;
        let ((), time) = timed(|| self.simulation.tick());
        if self.paced {
            std::thread::sleep(due.saturating_duration_since(Instant::now()));
        }
        time
    }

    pub fn ticks(&mut self, count: usize) -> Times {
        Times((0..count).map(|_| self.tick()).collect())
    }

    /// Ticks until every agent with an order has had its route.
    pub fn set_out(&mut self) -> Times {
        let world = self.world();
        let mut waiting: Vec<Entity> = world.query_filtered::<Entity, With<Destination>>().iter(world).collect();
        let mut times = Vec::new();
        while !waiting.is_empty() {
            assert!(times.len() < PATIENCE, "{} agents have still not set out", waiting.len());
            times.push(self.tick());
            let world = self.world();
            waiting.retain(|&agent| matches!(world.get(agent), Some(AgentState::Idle | AgentState::Planning)));
        }
        Times(times)
    }
}
