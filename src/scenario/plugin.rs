//! The systems that run a scenario.

use bevy::prelude::*;

use super::member::count_arrival;
use super::stage::Blank;
use super::{Script, TICKS_PER_SECOND, behaviour, timetable};
use crate::prelude::*;
use crate::snapshot::Checkpoint;

/// Adds the [`ThrongPlugin`], and runs scenarios' events and behaviours in `FixedUpdate`.
///
/// A scenario's grid has cells one unit wide from the origin of the XY plane, so that its points
/// are world points.
pub struct ScenarioPlugin;

impl Plugin for ScenarioPlugin {
    fn build(&self, app: &mut App) {
        let count_tick = |mut script: ResMut<Script>| script.ticks += 1;
        let systems = (timetable::run_events, timetable::move_barriers, behaviour::systems(), count_tick).chain();
        app.add_plugins(ThrongPlugin::default())
            .insert_resource(Time::<Fixed>::from_hz(TICKS_PER_SECOND.into()))
            .add_systems(FixedUpdate, systems.before(ThrongSystems::Request).run_if(resource_exists::<Script>))
            .add_observer(count_arrival)
            .add_observer(behaviour::wander_on);
        let blank = Checkpoint::take(app.world_mut());
        app.insert_resource(Blank(blank));
    }
}
