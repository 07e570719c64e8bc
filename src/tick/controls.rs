//! Tells avoidance of the agents that do more than walk: those that are pushed, steered or moved by the game, and
//! vehicles.

use bevy::ecs::query::QueryData;
use bevy::prelude::*;

use crate::agent::{
    Bearing, Handling, HoldPosition, Kinematic, Outcome, Pushes, Reason, Rejected, Steered, Transition, VelocityOnly,
    Walker,
};
use crate::avoidance::{Control, Course, Drive, Vehicle, Will};
use crate::crowd::CrowdState;
use crate::grid::require;
use crate::path::Journey;
use crate::world::{Clock, Grids, NavGrid};

/// A body that the game moves by more than this many radii in a tick has jumped.
const JUMP: f32 = 8.0;
/// One whose velocity is this share of its speed off what it was told is moved by the game.
const WAYWARD: f32 = 0.2;
/// The share of its acceleration that a vehicle plans to brake with: what is left while it corners.
const BRAKING: f32 = 0.6;
/// How far it may swing out at a corner, in radii.
const SWING: f32 = 1.0;
/// It backs up to a place that is within this many turning radii, or radii if it has none.
const BACKING: f32 = 2.0;
/// One on wheels that has arrived turns again once the cosine with the way that it is to face is under this.
const ASKEW: f32 = 0.99;
/// By how many radii it may miss an aim that it stops at, and one that it passes.
const MISS: [f32; 2] = [0.15, 1.0];

/// This tick's, each with its agent.
#[derive(Resource, Default)]
pub(super) struct Controls {
    pub entities: Vec<Entity>,
    pub all: Vec<Control>,
}

#[derive(QueryData)]
#[query_data(mutable)]
pub(super) struct Controlled {
    entity: Entity,
    walker: &'static mut Walker,
    journey: &'static mut Journey,
    crowd: &'static mut CrowdState,
    pushes: Option<&'static mut Pushes>,
    steered: Option<Ref<'static, Steered>>,
    limits: Option<(&'static Handling, &'static Bearing)>,
    is_kinematic: Has<Kinematic>,
    is_holding: Has<HoldPosition>,
}

type MayBeControlled = Or<(With<Pushes>, With<Steered>, With<Handling>, With<Kinematic>, With<VelocityOnly>)>;

pub(super) fn gather_controls(
    agents: Query<Controlled, MayBeControlled>,
    mut controls: ResMut<Controls>,
    (grids, clock): (Grids, Res<Clock>),
    mut commands: Commands,
) {
    controls.entities.clear();
    controls.all.clear();
    for mut agent in agents {
        if let Some(steered) = agent.steered.as_ref().filter(|it| it.is_changed())
            && let Err(error) = require(steered.is_finite(), "the steered speed", steered.length(), "a finite number")
        {
            Rejected::report(agent.entity, error.into(), &mut commands);
        }
        if let Some(control) = grids.get(agent.walker.zone()).and_then(|grid| agent.control(grid, clock.seconds)) {
            controls.entities.push(agent.entity);
            controls.all.push(control);
        }
    }
}

impl ControlledItem<'_, '_> {
    fn control(&mut self, grid: &NavGrid, seconds: f32) -> Option<Control> {
        let (drift, is_thrown) = self.take_pushes(grid, seconds);
        if !self.walker.life().is_on_grid() || self.walker.life().is_on_link() {
            return None;
        }
        let will = match self.imposed(seconds) {
            Some(velocity) => Will::Imposed(velocity),
            None if is_thrown => Will::Steered(Vec2::ZERO),
            None => self.wanted(grid).map_or(Will::Own, Will::Steered),
        };
        if drift != Vec2::ZERO || matches!(will, Will::Steered(it) | Will::Imposed(it) if it != Vec2::ZERO) {
            self.displace();
        }
        let (walker, body) = (&*self.walker, self.walker.body());
        let drives = !is_thrown && !body.frozen && !walker.is_far() && !matches!(will, Will::Imposed(_));
        let vehicle =
            self.limits.filter(|(handling, _)| drives && handling.is_a_vehicle()).map(|(handling, bearing)| {
                let vehicle = vehicle(handling, bearing, grid.cell_size());
                let unbound = Course { top_speed: f32::MAX, ..default() };
                Vehicle {
                    course: if will == Will::Own { course(walker, &self.journey, &vehicle) } else { unbound },
                    ..vehicle
                }
            });
        let (id, zone, position, inverse_mass) = (body.id, walker.zone(), walker.on_plan(), body.inverse_mass);
        let control = Control { id, zone, position, will, drift, inverse_mass, vehicle };
        (will != Will::Own || drift != Vec2::ZERO || vehicle.is_some()).then_some(control)
    }

    /// Their velocity, and whether they keep it from walking.
    fn take_pushes(&mut self, grid: &NavGrid, seconds: f32) -> (Vec2, bool) {
        let Some(pushes) = self.pushes.as_mut().filter(|pushes| !pushes.is_idle()) else { return default() };
        if pushes.was_thrown {
            self.walker.recover();
        }
        let velocity = grid.frame.unscaled(pushes.take(seconds)) / seconds;
        // Nothing else lets avoidance move one that is paused.
        let is_thrown = pushes.was_thrown || self.walker.body().frozen && velocity != Vec2::ZERO;
        // What a walker has to spare at its goal, or as it slows down for that, it spends on leaning into the wind.
        let intent = self.walker.intent();
        let spare = intent.pace - intent.velocity(self.walker.position(), f32::MAX, seconds).length();
        let leans = !is_thrown && intent.brakes && self.journey.assignment.order().is_some();
        let velocity = if leans { velocity.move_towards(Vec2::ZERO, spare.max(0.0)) } else { velocity };
        if self.is_holding || self.is_kinematic { default() } else { (velocity, is_thrown) }
    }

    /// Its velocity, if the game moves it of its own accord.
    fn imposed(&self, seconds: f32) -> Option<Vec2> {
        let (body, told) = (self.walker.body(), self.walker.velocity());
        let seen = Some(body.position - body.previous).filter(|step| step.length() < JUMP * body.radius)? / seconds;
        let is_left_alone = !self.walker.life().follows_route() && self.steered.is_none();
        let is_wayward = is_left_alone && seen.length() > told.length() + WAYWARD * body.speed;
        (body.velocity_only && seen != Vec2::ZERO && (self.is_kinematic || is_wayward)).then_some(seen)
    }

    /// The velocity that its player wants, unless that leaves the agent to itself.
    fn wanted(&self, grid: &NavGrid) -> Option<Vec2> {
        let (walker, body) = (&self.walker, self.walker.body());
        let wanted = Some(grid.frame.unscaled(self.steered.as_ref()?.0)).filter(|it| it.length().is_finite());
        let wanted =
            wanted.unwrap_or_default().clamp_length_max(body.speed) * grid.pace_at(body.position, body.planner.class);
        let is_busy = wanted == Vec2::ZERO && (walker.life().is_ordered() || walker.is_chasing());
        (!is_busy && !body.frozen && walker.reason() != Reason::LeavingWall).then_some(wanted)
    }

    /// It is moved against its will, which is no stall, and no reason to go back unless it has been sent there.
    fn displace(&mut self) {
        self.walker.set_far(false);
        if self.walker.is_asleep() {
            self.walker.apply(Transition::Disturbed);
        }
        if self.journey.assignment.order().is_none() {
            self.crowd.rest.forget_home();
        }
        self.journey.corridor.start_afresh(self.walker.position());
    }
}

fn vehicle(&Handling { drive, turn_rate, acceleration }: &Handling, bearing: &Bearing, cell_size: f32) -> Vehicle {
    let drive = if let Drive::Wheels(radius) = drive { Drive::Wheels(radius / cell_size) } else { drive };
    let (acceleration, turn_rate) = ((acceleration / cell_size).min(1e9), turn_rate.min(1e6));
    Vehicle { drive, acceleration, turn_rate, course: default(), chassis: bearing.chassis, felt: None }
}

/// The way to face, for one that has got to its goal.
pub(super) fn look(walker: &Walker, journey: &Journey) -> Option<Vec2> {
    let is_there = walker.reason() == Reason::Turning || journey.assignment.outcome() == Some(Outcome::Arrived);
    journey.assignment.order().filter(|_| is_there)?.look_from(walker.position())
}

fn course(walker: &Walker, journey: &Journey, vehicle: &Vehicle) -> Course {
    let (intent, way) = (walker.intent(), walker.aim() - walker.position());
    let look = look(walker, journey);
    let has_lost_it = !walker.is_in_company() && look.is_some_and(|look| look.dot(vehicle.chassis.facing) < ASKEW);
    let is_turning = match walker.life().is_ordered() {
        true => intent.reason == Reason::Turning,
        false => intent.reason == Reason::Resting && has_lost_it,
    };
    let is_on_route =
        matches!(intent.reason, Reason::FollowingRoute | Reason::Returning) && walker.life().follows_route();
    let miss = walker.radius() * MISS[usize::from(!intent.brakes)];
    let to_stop = if intent.brakes && walker.life().follows_route() {
        speed_to_brake(vehicle, way.length(), 0.0)
    } else {
        f32::MAX
    };
    let turning_radius = if let Drive::Wheels(radius) = vehicle.drive { radius } else { walker.radius() };
    Course {
        aim: (is_on_route && !walker.is_in_company()).then_some((way, miss)),
        top_speed: to_stop.min(speed_for_route(walker, journey, vehicle)),
        look,
        is_turning,
        may_back: intent.reason.is_waiting() || intent.brakes && way.length() < BACKING * turning_radius,
    }
}

/// The speed from which it slows to another within a distance.
fn speed_to_brake(vehicle: &Vehicle, distance: f32, speed: f32) -> f32 {
    (speed * speed + 2.0 * BRAKING * vehicle.acceleration * distance).sqrt()
}

/// The speed from which it can slow down for each corner ahead, and for the end of its walk.
fn speed_for_route(walker: &Walker, journey: &Journey, vehicle: &Vehicle) -> f32 {
    let (mut from, mut distance, mut speed) = (walker.position(), walker.radius() / 4.0, walker.body().speed);
    let ahead = journey.corridor.ahead_on_foot();
    for (index, &corner) in ahead.iter().enumerate() {
        distance += from.distance(corner);
        if speed_to_brake(vehicle, distance, 0.0) >= speed {
            break;
        }
        let at_corner = match ahead.get(index + 1) {
            Some(&next) => {
                let cosine = (corner - from).normalize_or_zero().dot((next - corner).normalize_or_zero());
                let circle = SWING * walker.radius() / (1.0 - cosine).max(1e-6);
                let turning = if vehicle.drive == Drive::Legs { f32::MAX } else { vehicle.turn_rate * circle };
                turning.min((vehicle.acceleration * circle).sqrt())
            }
            None if journey.assignment.live().is_some_and(|order| order.passing || order.is_moving()) => speed,
            None => 0.0,
        };
        (from, speed) = (corner, speed.min(speed_to_brake(vehicle, distance, at_corner)));
    }
    speed
}
