//! The systems that run a scenario.

use bevy::prelude::*;

use super::member::count_arrival;
use super::stage::Blank;
use super::{Defence, Flashes, Script, TICKS_PER_SECOND, behaviour, defence, timetable};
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
        let defend = (defence::send_waves, defence::shoot, defence::build).chain().run_if(resource_exists::<Defence>);
        let systems =
            (Flashes::fade, timetable::run_events, timetable::move_barriers, defend, behaviour::systems(), count_tick)
                .chain();
        app.add_plugins(ThrongPlugin::default())
            .insert_resource(Time::<Fixed>::from_hz(TICKS_PER_SECOND.into()))
            .init_resource::<Flashes>()
            .add_systems(FixedUpdate, systems.before(ThrongSystems::Request).run_if(resource_exists::<Script>))
            .add_observer(count_arrival)
            .add_observer(behaviour::wander_on);
        let blank = Checkpoint::take(app.world_mut());
        app.insert_resource(Blank(blank));
    }
}
