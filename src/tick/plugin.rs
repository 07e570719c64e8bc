//! Wires the systems into an app.

use bevy::ecs::entity_disabling::Disabled;
use bevy::ecs::schedule::{InternedScheduleLabel, ScheduleLabel};
use bevy::platform::time::Instant;
use bevy::prelude::*;

use super::stats::{add_diagnostics, time_stage};
use super::{
    Avoidance, Stats, ThrongSystems, admission, avoid, controls, crossings, doors, events, facing, follow, intake,
    movement, narrows, parents, planning, props, traffic,
};
use crate::Settings;
use crate::agent::{
    AgentState, Facing, Handling, HoldPosition, Kinematic, Paused, Roster, RotateToFacing, Steered, Team, Velocity,
    VelocityOnly, Walker,
};
use crate::crowd::escape::CallsForRoom;
use crate::crowd::surround::StandsWanted;
use crate::crowd::thresholds::LinkQueues;
use crate::crowd::traffic::{Jams, TrafficField};
use crate::crowd::{CrowdState, Groups};
use crate::entity_bits::EntityBits;
use crate::nearby::Census;
use crate::orders::{Destination, Inbox, Squads};
use crate::path::{Journey, Requests};
use crate::scheduler::PathScheduler;
use crate::world::{
    Agent, Clock, DoorState, NavGrid, Obstacle, OnGrid, PointOfInterest, TimedDoor, Zones, number_grids,
    watch_obstacles,
};

/// Adds crowd pathfinding to an app.
///
/// By default a tick runs in `FixedUpdate`, at the app's fixed rate, and agents' `Transform`s are
/// interpolated between ticks for drawing. Thirty ticks a second are enough.
pub struct ThrongPlugin {
    schedule: InternedScheduleLabel,
    interpolate: bool,
}

impl Default for ThrongPlugin {
    fn default() -> Self {
        Self { schedule: FixedUpdate.intern(), interpolate: true }
    }
}

impl ThrongPlugin {
    /// Ticks in a schedule of your choice, by the delta of `Time`, and never interpolates.
    pub fn in_schedule(schedule: impl ScheduleLabel) -> Self {
        Self { schedule: schedule.intern(), interpolate: false }
    }
}

impl Plugin for ThrongPlugin {
    fn build(&self, app: &mut App) {
        use ThrongSystems::*;

        add_state(app);
        watch_components(app);
        watch_obstacles(app);
        app.register_type::<Settings>()
            .register_type::<NavGrid>()
            .register_type::<OnGrid>()
            .register_type::<Agent>()
            .register_type::<AgentState>()
            .register_type::<Velocity>()
            .register_type::<Destination>()
            .register_type::<HoldPosition>()
            .register_type::<Paused>()
            .register_type::<Team>()
            .register_type::<VelocityOnly>()
            .register_type::<Kinematic>()
            .register_type::<Steered>()
            .register_type::<Facing>()
            .register_type::<RotateToFacing>()
            .register_type::<Handling>()
            .register_type::<TimedDoor>()
            .register_type::<DoorState>()
            .register_type::<Obstacle>()
            .register_type::<PointOfInterest>();
        add_diagnostics(app);

        let request = (
            begin_tick,
            number_grids,
            parents::find_parents,
            parents::follow_grids,
            admission::unseat_agents,
            admission::admit_agents,
            facing::read_facings,
            props::check,
            doors::move_doors,
            props::lay_footprints,
            intake::take_orders,
        );
        let follow = (
            follow::update_intents,
            events::act_on_events,
            traffic::measure_traffic,
            crossings::cross_links,
            traffic::review_routes,
            narrows::solve_narrows,
        );
        let movement = (movement::move_agents, facing::turn_agents, facing::show_rotations, Census::outdate);
        let stages = (
            (request.chain_ignore_deferred(), time_stage(Request)).chain_ignore_deferred().in_set(Request),
            (planning::collect_routes, planning::apply_edits, time_stage(Collect))
                .chain_ignore_deferred()
                .in_set(Collect),
            (planning::dispatch_requests, time_stage(Dispatch)).chain_ignore_deferred().in_set(Dispatch),
            (follow.chain_ignore_deferred(), time_stage(Follow)).chain_ignore_deferred().in_set(Follow),
            (controls::gather_controls, avoid::avoid, time_stage(Avoid)).chain_ignore_deferred().in_set(Avoid),
            (movement.chain_ignore_deferred(), time_stage(Move), planning::release_searches)
                .chain_ignore_deferred()
                .in_set(Move),
        );
        // Events are delivered after the tick, so that observers see and change a settled world.
        let time_passes = |time: Res<Time>| !time.delta().is_zero();
        app.add_systems(self.schedule, stages.chain_ignore_deferred().run_if(time_passes));
        if self.interpolate {
            app.add_systems(
                RunFixedMainLoop,
                (
                    (movement::undo_interpolation, facing::show_rotations)
                        .in_set(RunFixedMainLoopSystems::BeforeFixedMainLoop),
                    (movement::interpolate, facing::interpolate_rotations)
                        .in_set(RunFixedMainLoopSystems::AfterFixedMainLoop),
                ),
            );
        }
    }
}

fn add_state(app: &mut App) {
    app.init_resource::<Settings>().init_resource::<PathScheduler>();
    app.init_resource::<Clock>().init_resource::<Zones>().init_resource::<parents::Parents>();
    app.init_resource::<Roster>().init_resource::<Inbox>().init_resource::<Requests>();
    app.init_resource::<Groups>().init_resource::<Squads>().init_resource::<StandsWanted>().init_resource::<Census>();
    app.init_resource::<Jams>().init_resource::<TrafficField>().init_resource::<CallsForRoom>();
    app.init_resource::<LinkQueues>().init_resource::<controls::Controls>();
    app.init_resource::<Stats>().init_resource::<Avoidance>().init_resource::<follow::Batches>();
    app.init_resource::<admission::LastAdmission>().init_resource::<intake::Recalled>();
    app.register_required_components::<Agent, Walker>()
        .register_required_components::<Agent, Velocity>()
        .register_required_components::<Agent, AgentState>()
        .register_required_components::<Agent, Journey>()
        .register_required_components::<Agent, CrowdState>();
}

/// Has agents looked at again after the changes that no query would show.
fn watch_components(app: &mut App) {
    type Markers = (OnGrid, HoldPosition, Paused, VelocityOnly, Team, Kinematic, Handling);
    app.add_observer(|added: On<Insert<Markers>>, mut roster: ResMut<Roster>| roster.readmit(added.entity));
    app.add_observer(|lost: On<Remove<(Agent, Markers)>>, mut roster: ResMut<Roster>| roster.readmit(lost.entity));
    app.add_observer(|lost: On<Remove<Destination>>, mut inbox: ResMut<Inbox>| inbox.reread(lost.entity));
    app.add_observer(|enabled: On<Remove<Disabled>>, mut roster: ResMut<Roster>, mut inbox: ResMut<Inbox>| {
        roster.readmit(enabled.entity);
        roster.enabled.push(EntityBits(enabled.entity));
        inbox.reread(enabled.entity);
    });
}

fn begin_tick(mut clock: ResMut<Clock>, mut stats: ResMut<Stats>, settings: Res<Settings>, time: Res<Time>) {
    (clock.tick, clock.seconds) = (clock.tick + 1, time.delta_secs());
    (stats.ticks, stats.longest_wait, stats.stage_began) = (clock.tick, 0, Some(Instant::now()));
    if *settings != clock.settings {
        match settings.check() {
            Ok(()) => clock.settings = *settings,
            Err(error) if settings.is_changed() => error!("{error}; the settings in use stay as they were"),
            Err(_) => {}
        }
    }
}
