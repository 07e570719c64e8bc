//! What a scenario does as time passes.

use bevy::prelude::*;
use rand::rngs::Xoshiro256PlusPlus;
use serde::{Deserialize, Serialize};

use super::{Event, Member};
use crate::Walker;
use crate::prelude::*;

/// The tick rate of scenarios.
pub const TICKS_PER_SECOND: u32 = 30;

#[derive(Resource, Clone, Serialize, Deserialize)]
pub(super) struct Script {
    pub events: Vec<Event>,
    pub ticks: u64,
    pub random: Xoshiro256PlusPlus,
}

/// Adds the [`ThrongPlugin`], and runs scenarios' events and behaviours in `FixedUpdate`.
pub struct ScenarioPlugin;

impl Plugin for ScenarioPlugin {
    fn build(&self, app: &mut App) {
        app.add_plugins(ThrongPlugin::default())
            .insert_resource(Time::<Fixed>::from_hz(TICKS_PER_SECOND.into()))
            .add_systems(FixedUpdate, run_events.before(ThrongSystems::Request).run_if(resource_exists::<Script>))
            .add_observer(wander);
    }
}

fn run_events(mut script: ResMut<Script>, mut grid: Single<&mut NavGrid>) {
    let now = script.ticks as f32 / TICKS_PER_SECOND as f32;
    script.ticks += 1;
    for event in script.events.extract_if(.., |event| event.at <= now) {
        if let Some([x, y, width, height]) = event.block {
            grid.block(Area::new(x, y, width, height));
        }
        if let Some([x, y, width, height]) = event.clear {
            grid.clear(Area::new(x, y, width, height));
        }
    }
}

fn wander(
    ended: On<OrderEnded>,
    mut agents: Query<(&Agent, &Walker, &mut Member, &mut Destination)>,
    mut grid: Single<&mut NavGrid>,
) {
    if ended.outcome != Outcome::Cancelled
        && let Ok((agent, walker, mut member, mut destination)) = agents.get_mut(ended.entity)
        && let Some(dice) = &mut member.wanders
        && let Some(goal) = grid.random_reachable(agent, walker.position(), dice)
    {
        *destination = Destination::point(goal);
    }
}
