//! Chooses one vehicle's facing and speed.

use glam::{Vec2, vec2};

use super::room::Room;
use super::{Chassis, Drive, Vehicle, turned};

/// Below this share of its speed, a guide is no reason to move or turn.
const IDLING: f32 = 0.015;
/// A guide whose cosine with its wish is under this is the doing of others, and not worth turning round for.
const UNWILLING: f32 = 0.25;
/// Wheels turn only as they roll, so it rolls at this share of its wish even where its guide is held up.
const EAGERNESS: f32 = 0.3;
/// On tracks, it stands and pivots while the cosine of the turn that is left is under this.
const PIVOTING: f32 = 0.1;
/// The share of its acceleration that it may spend on turning, so that it can always brake as well.
const CORNERING: f32 = 0.8;
/// On wheels, as cosines: the turn that is worth reversing for, and the one that it then comes round to.
const ASKEW: f32 = 0.995;
const IN_LINE: f32 = 0.999;
/// In radii: with less room than the first it is blocked, and the second is enough to go on.
const BLOCKED: f32 = 0.02;
const CLEAR: f32 = 0.4;
/// On legs it tries its guide, and what is left of that as it slides to either side.
const SLIDES: [Vec2; 5] = [Vec2::X, vec2(0.9, 0.3), vec2(0.9, -0.3), vec2(0.36, 0.48), vec2(0.36, -0.48)];
/// How far to either side of a place it goes while turning there, in radii.
const SHUFFLE: f32 = 0.5;

pub(super) struct Driver<'a> {
    pub vehicle: &'a Vehicle,
    pub room: &'a Room,
    /// Its desired velocity.
    pub wish: Vec2,
    pub radius: f32,
    pub speed: f32,
    pub seconds: f32,
}

/// What it would do with room enough.
struct Plan {
    /// The way that it turns to face.
    towards: Vec2,
    /// Along its facing.
    speed: f32,
    is_backing: bool,
}

impl Driver<'_> {
    pub fn drive(&self) -> Chassis {
        let Vehicle { drive, chassis, course, .. } = *self.vehicle;
        let guide = chassis.guide.clamp_length_max(course.top_speed.min(self.speed));
        let plan = match drive {
            Drive::Legs => return Chassis { velocity: self.stride(guide), ..chassis },
            Drive::Tracks => self.on_tracks(guide),
            Drive::Wheels(radius) => self.on_wheels(guide, radius),
        };
        let (facing, velocity) = self.carry_out(&plan).unwrap_or((chassis.facing, self.room.braking.braked()));
        let shuffled = if course.is_turning { velocity * self.seconds } else { Vec2::ZERO };
        let strayed = course.look.map_or(Vec2::ZERO, |_| chassis.strayed + shuffled);
        Chassis { facing, velocity, strayed, backing_for: plan.is_backing.then_some(plan.towards), ..chassis }
    }

    fn stride(&self, guide: Vec2) -> Vec2 {
        let (velocity, braking) = (self.vehicle.chassis.velocity, self.room.braking);
        let allowed = |turn: Vec2| {
            let wanted = velocity.move_towards(turn.rotate(guide), braking.change * 0.999);
            let direction = wanted.try_normalize()?;
            self.room.speeds(direction).map(|[least, most]| direction * wanted.length().clamp(least, most))
        };
        let options = SLIDES.into_iter().filter_map(allowed);
        options.fold(braking.braked(), |best, it| {
            if it.distance_squared(guide) < best.distance_squared(guide) { it } else { best }
        })
    }

    /// The way that its guide leads, unless that is nowhere; and -1 if it had better go there backwards.
    fn lead(&self, guide: Vec2) -> Option<(Vec2, f32)> {
        let (facing, course) = (self.vehicle.chassis.facing, &self.vehicle.course);
        let lead = guide.try_normalize().filter(|_| guide.length() > IDLING * self.speed && !course.is_turning)?;
        let is_shoved = lead.dot(self.wish) <= UNWILLING * self.wish.length() && self.wish.dot(facing) >= 0.0;
        Some((lead, if lead.dot(facing) < 0.0 && (is_shoved || course.may_back) { -1.0 } else { 1.0 }))
    }

    fn stand(&self) -> Plan {
        Plan { towards: self.vehicle.course.look.unwrap_or(self.vehicle.chassis.facing), speed: 0.0, is_backing: false }
    }

    /// The speed at which it can still come round to its aim, rather than circle it.
    fn speed_to_aim(&self) -> f32 {
        let Vehicle { turn_rate, chassis, course, .. } = *self.vehicle;
        let widest = |(way, miss): (Vec2, f32)| {
            way.length_squared() / (2.0 * (way.perp_dot(chassis.facing).abs() - miss / 2.0)).max(1e-6)
        };
        course.aim.map_or(f32::MAX, |aim| CORNERING * turn_rate * widest(aim).max(1e-6))
    }

    /// The share of its guide's speed that it keeps up, by the cosine of the turn that is left.
    fn headway(cosine: f32) -> f32 {
        ((cosine - PIVOTING) / (1.0 - PIVOTING)).max(0.0)
    }

    fn on_tracks(&self, guide: Vec2) -> Plan {
        let Some((lead, gear)) = self.lead(guide) else { return self.stand() };
        let speed = guide.length() * Self::headway(gear * lead.dot(self.vehicle.chassis.facing));
        Plan { towards: lead * gear, speed: gear * speed.min(self.speed_to_aim()), is_backing: false }
    }

    /// It turns the same way on the forward and the backward stroke.
    fn on_wheels(&self, guide: Vec2, turning_radius: f32) -> Plan {
        let Vehicle { turn_rate, chassis, course, .. } = *self.vehicle;
        let full_lock = (turn_rate * turning_radius).min(self.speed);
        let kept = chassis.backing_for.filter(|_| self.wish != Vec2::ZERO && !course.is_turning).map(|it| (it, 1.0));
        let Some((lead, gear)) = kept.or_else(|| self.lead(guide)) else {
            return self.shuffle(full_lock, turning_radius);
        };
        let (nose, [behind, ahead]) = (chassis.facing * gear, self.room.clearance(chassis.facing * gear));
        // How far its aim lies within the circle that it would drive.
        let inside = course.aim.map_or(f32::MIN, |(way, miss)| {
            let centre = nose.perp() * turning_radius.copysign(nose.perp_dot(lead));
            turning_radius - way.distance(centre) - miss
        });
        let (cosine, blocked) = (lead.dot(nose), BLOCKED * self.radius);
        let is_backing = match chassis.backing_for.is_some() {
            _ if behind < blocked && ahead >= blocked || gear < 0.0 => false,
            true => cosine < IN_LINE && (inside > -self.radius / 2.0 || ahead < CLEAR * self.radius),
            false => cosine < ASKEW && (inside > 0.0 || ahead < blocked),
        };
        let turning = full_lock.min(guide.length() + EAGERNESS * self.wish.length()).min(course.top_speed);
        let onward = (guide.length() * Self::headway(cosine)).min(self.speed_to_aim());
        let speed = if is_backing {
            -turning
        } else if cosine < ASKEW {
            onward.max(turning)
        } else {
            onward
        };
        Plan { towards: lead * gear, speed: gear * speed, is_backing }
    }

    /// To and fro about one place, for as long as it is to turn.
    fn shuffle(&self, full_lock: f32, turning_radius: f32) -> Plan {
        let Vehicle { chassis, course, .. } = *self.vehicle;
        if !course.is_turning {
            return self.stand();
        }
        let gear = if chassis.backing_for.is_some() { -1.0 } else { 1.0 };
        let out = (self.room.braking.distance_from(chassis.velocity) + chassis.strayed).dot(chassis.facing * gear);
        let [behind, ahead] = self.room.clearance(chassis.facing * gear);
        let is_spent = out > SHUFFLE * self.radius || ahead < behind.min(BLOCKED * self.radius);
        let is_backing = chassis.backing_for.is_some() != is_spent;
        let arc = turning_radius * self.stand().towards.distance(chassis.facing);
        let speed = full_lock.min((self.vehicle.acceleration * arc).sqrt());
        Plan { speed: if is_backing { -speed } else { speed }, is_backing, ..self.stand() }
    }

    /// The facing and the velocity that come nearest to a plan, unless all that it can do is brake.
    fn carry_out(&self, plan: &Plan) -> Option<(Vec2, Vec2)> {
        let (Vehicle { drive, turn_rate, chassis, .. }, change) = (*self.vehicle, self.room.braking.change);
        let sharpest = (turn_rate * self.seconds).min(CORNERING * change / chassis.velocity.length().max(1e-6));
        let speed_along = |facing: Vec2| self.room.speeds(facing).map(|[least, most]| plan.speed.clamp(least, most));
        let turn_at = |speed: f32| match drive {
            Drive::Wheels(radius) => sharpest.min(speed.abs() * self.seconds / radius),
            _ => sharpest,
        };
        let straight = speed_along(chassis.facing);
        let first = turn_at(straight.unwrap_or(self.room.braking.braked().length()));
        let turning = [0.98, 0.5].into_iter().find_map(|share| {
            let facing = turned(chassis.facing, plan.towards, first * share);
            let speed = speed_along(facing).filter(|&speed| turn_at(speed) >= first * share)?;
            Some((facing, facing * speed))
        });
        turning.or(straight.map(|speed| (chassis.facing, chassis.facing * speed)))
    }
}
