//! Looking into one agent.

use bevy::prelude::*;
use throng::avoidance::Neighbour;
use throng::scenario::{Hero, Member};
use throng::{Agent, AgentState, Avoidance, Journey, Walker};

use super::pace::TICK;

/// A copy of all that is known of one agent.
pub struct Inspection {
    pub agent: Agent,
    pub state: AgentState,
    pub team: usize,
    pub position: Vec2,
    pub hero: Option<Hero>,
    pub walker: Walker,
    pub journey: Journey,
    pub neighbours: Vec<Neighbour>,
}

impl Inspection {
    /// Where the agent is drawn, `lag` of a step behind the last tick.
    pub fn place(&self, lag: f32) -> Vec2 {
        self.position - self.walker.velocity() * TICK.as_secs_f32() * lag
    }

    pub(super) fn of(world: &World, entity: Entity) -> Option<Self> {
        let walker: &Walker = world.get(entity)?;
        Some(Self {
            agent: world.get::<Agent>(entity)?.clone(),
            state: *world.get(entity)?,
            team: world.get::<Member>(entity)?.team.into(),
            position: world.get::<Transform>(entity)?.translation.xy(),
            hero: world.get(entity).copied(),
            journey: world.get::<Journey>(entity)?.clone(),
            neighbours: world.resource::<Avoidance>().neighbours_of(walker),
            walker: walker.clone(),
        })
    }
}
