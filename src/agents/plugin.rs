//! Wires the systems into an app.

use bevy::ecs::schedule::{InternedScheduleLabel, ScheduleLabel};
use bevy::platform::time::Instant;
use bevy::prelude::*;

use super::desk::{Backlog, Clock};
use super::stats::{add_diagnostics, time_stage};
use super::*;
use crate::Settings;
use crate::scheduler::PathScheduler;

/// The stages of one tick, which run in this order.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ThrongSystems {
    /// Reads new and changed grids, agents, destinations and obstacles.
    Request,
    /// Takes the routes that were searched for since the last tick, then applies map edits.
    Collect,
    /// Answers the requests that need no search, and chooses the searches that run after the tick.
    Dispatch,
    /// Works out where each agent wants to go next, and reports arrivals.
    Follow,
    /// Turns that into velocities that keep agents apart and out of walls.
    Avoid,
    /// Writes `Transform` and [`Velocity`].
    Move,
}

impl ThrongSystems {
    /// Every stage, in order.
    pub const ALL: [Self; 6] = [Self::Request, Self::Collect, Self::Dispatch, Self::Follow, Self::Avoid, Self::Move];
}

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

        app.init_resource::<Settings>()
            .init_resource::<PathScheduler>()
            .init_resource::<Stats>()
            .init_resource::<Avoidance>()
            .init_resource::<Clock>()
            .init_resource::<Backlog>()
            .init_resource::<nav_grid::Zones>()
            .init_resource::<obstacles::Marks>()
            .init_resource::<follow::Batches>()
            .init_resource::<groups::Groups>()
            .init_resource::<traffic::Traffic>()
            .init_resource::<claims::Claims>()
            .init_resource::<gridlock::Gridlocks>();
        app.register_type::<Settings>()
            .register_type::<NavGrid>()
            .register_type::<OnGrid>()
            .register_type::<Agent>()
            .register_type::<AgentState>()
            .register_type::<Velocity>()
            .register_type::<Destination>()
            .register_type::<HoldPosition>()
            .register_type::<Paused>()
            .register_type::<VelocityOnly>()
            .register_type::<Obstacle>()
            .register_type::<PointOfInterest>();
        add_diagnostics(app);
        app.init_resource::<admit::LastAdmission>().init_resource::<snapshot::Lineage>().add_observer(desk::take_back);

        let request = (
            begin_tick,
            nav_grid::number_grids,
            admit::admit_agents,
            orders::take_orders,
            obstacles::check_props,
            obstacles::mark_grids,
        )
            .chain_ignore_deferred();
        let stages = (
            (request, time_stage(Request)).chain_ignore_deferred().in_set(Request),
            (planning::collect_routes, edits::apply_edits, time_stage(Collect)).chain_ignore_deferred().in_set(Collect),
            (planning::dispatch_requests, time_stage(Dispatch)).chain_ignore_deferred().in_set(Dispatch),
            (follow::follow_routes, notes::act_on_notes, gridlock::shunt_gridlocks, time_stage(Follow))
                .chain_ignore_deferred()
                .in_set(Follow),
            (avoid::avoid, time_stage(Avoid)).chain_ignore_deferred().in_set(Avoid),
            (movement::move_agents, time_stage(Move), planning::release_searches).chain_ignore_deferred().in_set(Move),
        );
        // Events are delivered after the tick, so that observers see and change a settled world.
        let time_passes = |time: Res<Time>| !time.delta().is_zero();
        app.add_systems(self.schedule, stages.chain_ignore_deferred().run_if(time_passes));
        if self.interpolate {
            app.add_systems(
                RunFixedMainLoop,
                (
                    movement::undo_interpolation.in_set(RunFixedMainLoopSystems::BeforeFixedMainLoop),
                    movement::interpolate.in_set(RunFixedMainLoopSystems::AfterFixedMainLoop),
                ),
            );
        }
    }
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
