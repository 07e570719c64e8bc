//! Looking into one agent.

use bevy::prelude::*;
use throng::avoidance::Neighbour;
use throng::scenario::{Hero, Member};
use throng::{Agent, AgentState, Avoidance, Journey, Velocity, Walker};

use super::pace::TICK;
use super::view::View;

/// A copy of all that is known of one agent.
pub struct Inspection {
    pub agent: Agent,
    pub state: AgentState,
    pub team: usize,
    /// Where it is drawn, and its last step there.
    pub position: Vec2,
    step: Vec2,
    pub hero: Option<Hero>,
    pub walker: Walker,
    pub journey: Journey,
    pub neighbours: Vec<Neighbour>,
}

impl Inspection {
    /// Where the agent is drawn, `lag` of a step behind the last tick.
    pub fn place(&self, lag: f32) -> Vec2 {
        self.position - self.step * lag
    }

    pub(super) fn of(world: &World, entity: Entity, view: &View) -> Option<Self> {
        let (translation, step) =
            (world.get::<Transform>(entity)?.translation, world.get::<Velocity>(entity)?.0 * TICK.as_secs_f32());
        let projection = view.orbit.map(|orbit| orbit.projection());
        let walker: &Walker = world.get(entity)?;
        Some(Self {
            agent: world.get::<Agent>(entity)?.clone(),
            state: *world.get(entity)?,
            team: world.get::<Member>(entity)?.team.into(),
            position: projection.map_or(translation, |it| it.transform_point3(translation)).xy(),
            step: projection.map_or(step, |it| it.transform_vector3(vec3(step.x, 0.0, step.y)).xy()),
            hero: world.get(entity).copied(),
            journey: world.get::<Journey>(entity)?.clone(),
            neighbours: world.resource::<Avoidance>().neighbours_of(walker),
            walker: walker.clone(),
        })
    }
}
