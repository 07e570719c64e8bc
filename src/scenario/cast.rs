//! Puts a scenario's grid and agents into a world.

use bevy::prelude::*;
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use serde::{Deserialize, Serialize};

use super::script::Script;
use super::{Scenario, ScenarioError};
use crate::grid::centre_of;
use crate::prelude::*;

/// An agent of a scenario.
#[derive(Component, Clone, Serialize, Deserialize)]
pub struct Member {
    /// Its own dice, so that what it draws does not depend on the order of a query.
    pub(super) wanders: Option<Xoshiro256PlusPlus>,
}

impl Scenario {
    /// Spawns it into a world that has the [`ScenarioPlugin`](super::ScenarioPlugin).
    pub fn spawn(&self, world: &mut World) -> Result<(), ScenarioError> {
        world.spawn(NavGrid::new(self.grid()?));
        world.insert_resource(self.settings);
        world.insert_resource(Script {
            events: self.events.clone(),
            ticks: 0,
            random: Xoshiro256PlusPlus::seed_from_u64(self.seed),
        });
        for group in &self.groups {
            for (index, start) in group.starts.iter().enumerate() {
                let mut agent = world.spawn((
                    Agent::new(group.radius, group.speed),
                    Transform::from_translation(start.extend(0.0)),
                    Member { wanders: None },
                ));
                if let Some(goal) = group.goal.or(group.goals.get(index).copied()) {
                    agent.insert(Destination::point(goal));
                }
            }
        }
        Ok(())
    }
}

/// Adds agents on random free cells, each of which takes a new random goal on arrival.
pub fn add_wanderers(world: &mut World, count: usize) {
    let mut random = world.resource::<Script>().random.clone();
    let Ok(mut grid) = world.query::<&mut NavGrid>().single_mut(world) else { return };
    let agent = Agent::default();
    let mut cells: Vec<IVec2> = grid.area().cells().filter(|&cell| grid.is_free(cell)).collect();
    let bundles: Vec<_> = (0..count)
        .map(|index| {
            let (index, count) = (index % cells.len(), cells.len() as u32);
            cells.swap(index, random.random_range(index as u32..count) as usize);
            let start = centre_of(cells[index]);
            let mut dice = Xoshiro256PlusPlus::from_rng(&mut random);
            let goal = grid.random_reachable(&agent, start, &mut dice).unwrap_or(start);
            (
                agent.clone(),
                Transform::from_translation(start.extend(0.0)),
                Destination::point(goal),
                Member { wanders: Some(dice) },
            )
        })
        .collect();
    world.spawn_batch(bundles);
    world.resource_mut::<Script>().random = random;
}
