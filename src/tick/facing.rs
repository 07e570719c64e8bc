//! Turns the agents that have a [`Facing`], and shows the game.

use bevy::prelude::*;

use super::controls::{Controls, look};
use super::parents::Parents;
use super::pool::Pool;
use crate::agent::{AgentError, Bearing, Facing, Handling, Pushes, Reason, Rejected, RotateToFacing, Steered, Walker};
use crate::avoidance::{Chassis, Drive, turned};
use crate::path::Journey;
use crate::world::{Clock, Grids};

/// The time over which one on legs comes round to a new direction, which evens out its swerves in a crowd.
const STEADYING_SECONDS: f32 = 0.12;
/// One that goes at this share of its speed faces that way, whatever it is about.
const STRIDING: f32 = 0.5;
/// Turning at this share of its rate counts as getting on.
const TURNING: f32 = 0.1;
/// The share of the time that a vehicle spends on turning on its way which is no stall.
const EXCUSED: f32 = 0.8;

type Turned<'a> =
    (&'a Walker, &'a Facing, &'a mut Bearing, &'a Transform, Option<&'a RotateToFacing>, Option<&'a ChildOf>);

/// Takes on each facing that is new, or that the game has written.
pub(super) fn read_facings(
    agents: Query<(Entity, Turned)>,
    grids: Grids,
    parents: Res<Parents>,
    mut commands: Commands,
) {
    for (entity, (walker, facing, mut bearing, transform, model, child)) in agents {
        let is_known = facing.0 == bearing.written && bearing.facing() != Vec2::ZERO;
        let Some(grid) = grids.get(walker.zone()).filter(|_| !is_known && walker.life().is_on_grid()) else { continue };
        let axis = model.map_or(Vec3::X, |model| model.0);
        if grid.point_of(axis).try_normalize().is_none() {
            Rejected::report(entity, AgentError::Axis(axis), &mut commands);
        }
        let modelled = || grid.frame.plane.read_direction(transform.rotation, axis, parents.of(child));
        let facing = grid.frame.unscaled(facing.try_normalize().unwrap_or_else(modelled)).normalize_or(Vec2::X);
        *bearing = Bearing { chassis: Chassis::carried(facing, walker.velocity()), previous: facing, ..*bearing };
    }
}

/// The way that one who is free to face any way should, if it is to turn at all.
fn heading(walker: &Walker, journey: &Journey) -> Option<Vec2> {
    let (body, intent) = (walker.body(), walker.intent());
    let way = intent.aim - body.position;
    let is_striding = body.recent_velocity.length() > STRIDING * body.speed && walker.velocity() != Vec2::ZERO;
    match intent.reason {
        _ if walker.life().is_on_link() => Some(way),
        Reason::Frozen if body.velocity_only => Some(body.position - body.previous),
        Reason::Frozen | Reason::Resting | Reason::SteppingAside | Reason::ClosingRanks => None,
        Reason::Returning if journey.corridor.left(body.position) < 2.0 * body.radius => None,
        reason if reason.is_waiting() || reason == Reason::KeepingInRange => {
            is_striding.then_some(body.recent_velocity)
        }
        _ => (way.length() > body.radius / 2.0).then(|| way.normalize() * body.speed + body.recent_velocity / 2.0),
    }
}

type Turning<'a> = (
    &'a Walker,
    &'a mut Journey,
    &'a mut Bearing,
    Option<&'a mut Facing>,
    Option<&'a Handling>,
    Option<&'a Pushes>,
    Option<&'a Steered>,
);

pub(super) fn turn_agents(mut agents: Query<Turning>, controls: Res<Controls>, grids: Grids, clock: Res<Clock>) {
    let grids = grids.by_zone();
    agents.iter_mut().for_each(|(walker, _, mut bearing, ..)| {
        let facing = bearing.facing();
        let velocity = if walker.is_far() { facing * walker.velocity().length() } else { Vec2::ZERO };
        *bearing = Bearing { chassis: Chassis::carried(facing, velocity), previous: facing, ..*bearing };
    });
    for (&entity, control) in controls.entities.iter().zip(&controls.all) {
        if let (Ok((_, _, mut bearing, ..)), Some(vehicle)) = (agents.get_mut(entity), control.vehicle) {
            bearing.chassis = vehicle.chassis;
        }
    }
    Pool::new(&clock.settings).for_each_item(
        agents.iter_mut(),
        |(walker, journey, bearing, shown, handling, pushes, steered)| {
            let Some(&Some(grid)) = grids.get(usize::from(walker.zone())).filter(|_| walker.life().is_on_grid()) else {
                return;
            };
            let Handling { drive, turn_rate, .. } = handling.copied().unwrap_or_default();
            let is_thrown = pushes.is_some_and(|pushes| pushes.was_thrown);
            let is_free = drive == Drive::Legs || walker.is_far() || walker.life().is_on_link();
            let wanted =
                steered.map(|it| grid.frame.unscaled(it.0)).filter(|&it| it != Vec2::ZERO && !walker.body().frozen);
            if let Some(towards) = wanted.or_else(|| look(walker, journey)).or_else(|| heading(walker, journey))
                && let Some(towards) = towards.try_normalize().filter(|_| is_free && !is_thrown)
            {
                let left = 2.0 * towards.distance(bearing.facing());
                let most = (turn_rate * clock.seconds).min(left * clock.seconds / (2.0 * STEADYING_SECONDS) + 1e-3);
                bearing.chassis.facing = turned(bearing.facing(), towards, most);
            }
            let is_turning = bearing.facing().distance(bearing.previous) > TURNING * turn_rate.min(1.0) * clock.seconds;
            let has_to_turn = walker.reason() == Reason::Turning || drive != Drive::Legs && !walker.is_in_company();
            if is_turning && has_to_turn && journey.stalled() > 0.0 {
                journey
                    .corridor
                    .excuse_stall(clock.seconds * if walker.reason() == Reason::Turning { 2.0 } else { EXCUSED });
            }
            bearing.written = grid.frame.scaled(bearing.facing()).normalize_or(Vec2::X);
            shown.as_mut().map(|shown| shown.set_if_neq(Facing(bearing.written)));
        },
    );
}

type Rotated<'w, 's> = Query<
    'w,
    's,
    (&'static Walker, &'static Bearing, &'static RotateToFacing, &'static mut Transform, Option<&'static ChildOf>),
>;

/// Turns each `Transform` a share of the way through the last tick's turn.
fn rotate(mut agents: Rotated, grids: &Grids, parents: &Parents, clock: &Clock, share: f32) {
    let grids = grids.by_zone();
    Pool::new(&clock.settings).for_each_item(agents.iter_mut(), |(walker, bearing, model, transform, child)| {
        let Some(Some(grid)) = grids.get(usize::from(walker.zone())) else { return };
        let facing = grid.frame.scaled(bearing.previous.lerp(bearing.facing(), share));
        let rotation = grid.frame.plane.rotation(model.0, facing, parents.of(*child));
        if let Some(rotation) = rotation.filter(|&it| it != transform.rotation && walker.life().is_on_grid()) {
            transform.rotation = rotation;
        }
    });
}

pub(super) fn show_rotations(agents: Rotated, grids: Grids, parents: Res<Parents>, clock: Res<Clock>) {
    rotate(agents, &grids, &parents, &clock, 1.0);
}

/// For drawing, between ticks.
pub(super) fn interpolate_rotations(
    agents: Rotated,
    grids: Grids,
    parents: Res<Parents>,
    clock: Res<Clock>,
    time: Res<Time<Fixed>>,
) {
    rotate(agents, &grids, &parents, &clock, time.overstep_fraction());
}
