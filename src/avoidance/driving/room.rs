//! The motions after which a vehicle can still stop clear of everything, as in Fox, Burgard and Thrun, "The Dynamic
//! Window Approach to Collision Avoidance" (1997).
//!
//! If every vehicle brakes from now on, none hits anything. Two may each use half of the slack that this leaves
//! between them, so that it still holds after the step, whatever the other does.

use glam::Vec2;
use smallvec::SmallVec;

use super::Vehicle;
use crate::avoidance::lanes::Disc;
use crate::grid::{Area, Floor, cell_of};

/// How far it may sink into another body, as a share of both radii, and into a wall, of its own. Both are
/// deeper than its guide may, or that could lead where it cannot follow.
const OVERLAP: f32 = 0.025;
const WALL_DEPTH: f32 = 0.012;
/// It looks this many radii further than it needs to stop.
const OUTLOOK: f32 = 1.0;

/// How a vehicle loses speed.
#[derive(Clone, Copy)]
pub(super) struct Braking {
    velocity: Vec2,
    /// The most that its velocity changes in a step.
    pub change: f32,
    seconds: f32,
    /// How far it goes if it brakes from now on.
    distance: Vec2,
}

impl Braking {
    /// For a vehicle of some top `speed`.
    pub fn of(vehicle: &Vehicle, speed: f32, seconds: f32) -> Self {
        let velocity = vehicle.chassis.velocity;
        let change = (vehicle.acceleration * seconds).min(2.0 * (speed + velocity.length()));
        let braking = Self { velocity, change, seconds, distance: Vec2::ZERO };
        Self { distance: braking.distance_from(braking.braked()), ..braking }
    }

    /// Its velocity in this step, if it brakes as hard as it can.
    pub fn braked(self) -> Vec2 {
        self.velocity.move_towards(Vec2::ZERO, self.change)
    }

    /// How far it goes if it takes a step at a velocity, and then brakes.
    pub fn distance_from(self, velocity: Vec2) -> Vec2 {
        // The least parabola that lies above the sum of the steps, whatever the last of them comes to.
        let steps = (velocity.length() / self.change).max(0.5);
        velocity * self.seconds * (steps + 0.5) * (steps + 0.5) / (2.0 * steps)
    }

    /// The inverse of that, along a line.
    fn speed_for(self, distance: f32) -> f32 {
        let (pace, change) = (distance.abs().min(1e9) / self.seconds, self.change);
        if pace < change / 2.0 { pace } else { (2.0 * change * pace).sqrt() - change / 2.0 }.copysign(distance)
    }

    fn steps_to_stop(self) -> f32 {
        self.velocity.length() / self.change
    }
}

/// How far a body may go along a normal: in this step, and until it has stopped.
struct Bound {
    normal: Vec2,
    step: f32,
    stop: f32,
}

pub(super) struct Room {
    position: Vec2,
    radius: f32,
    pub braking: Braking,
    /// Nothing further off can matter.
    outlook: f32,
    bounds: SmallVec<Bound, 24>,
}

/// The point of a line from the origin that is nearest to another.
fn nearest_along(line: Vec2, point: Vec2) -> Vec2 {
    line * (point.dot(line) / line.length_squared().max(1e-12)).clamp(0.0, 1.0)
}

/// Of the lines that part a body from something, the one across where its way comes `nearest` lets it pass side by
/// side. If that leaves no `gap`, it may neither close in on that line nor go `straight` towards the thing.
fn normals(nearest: Vec2, straight: Vec2, gap: impl Fn(Vec2) -> f32) -> impl Iterator<Item = Vec2> {
    let parting = nearest.try_normalize();
    let is_enough = parting.is_some_and(|normal| gap(normal) >= 0.0);
    parting.into_iter().chain(straight.try_normalize().filter(|&normal| !is_enough && Some(normal) != parting))
}

impl Room {
    pub fn new(disc: &Disc, braking: Braking) -> Self {
        let fastest = Vec2::X * (braking.velocity.length() + braking.change);
        let outlook = braking.distance_from(fastest).x + OUTLOOK * disc.radius();
        Self { position: disc.position(), radius: disc.radius(), braking, outlook, bounds: SmallVec::new() }
    }

    /// Leaves it so much more than it takes if it brakes.
    fn allow(&mut self, normal: Vec2, step: f32, stop: f32) {
        let Braking { seconds, distance, .. } = self.braking;
        let step = normal.dot(self.braking.braked()) * seconds + step.max(0.0);
        self.bounds.push(Bound { normal, step, stop: normal.dot(distance) + stop.max(0.0) });
    }

    /// One that is no vehicle can stop at once, and keeps out of the way that this one needs.
    pub fn keep_off(&mut self, other: &Disc, theirs: Option<Braking>) {
        let (offset, ours) = (other.position() - self.position, self.braking);
        let touching = (self.radius + other.radius()) * (1.0 - OVERLAP);
        let (their_step, their_distance) = theirs.map(|it| (it.braked() * it.seconds, it.distance)).unwrap_or_default();
        let outlook = 2.0 * self.outlook - ours.distance.length();
        if offset.length() > touching + outlook + their_distance.length() {
            return;
        }
        // One that draws away counts only until the other has stopped, for they may be nearest before that.
        let steps = [Some(ours), theirs].map(|it| it.map_or(0.0, Braking::steps_to_stop));
        let counted = |closing: f32, own: f32| closing.max(closing * steps[0].min(steps[1]) / own.max(1e-6));
        let closing = |towards: f32, own| if towards > 0.0 { towards } else { counted(towards, own) };
        let (gap, share) = (|normal: Vec2| normal.dot(offset) - touching, if theirs.is_some() { 0.5 } else { 1.0 });
        for normal in normals(offset - nearest_along(ours.distance - their_distance, offset), offset, gap) {
            let in_all = closing(normal.dot(ours.distance), steps[0]) + closing(-normal.dot(their_distance), steps[1]);
            let in_a_step = normal.dot(ours.braked() * ours.seconds - their_step);
            self.allow(normal, (gap(normal) - in_a_step) * share, (gap(normal) - in_all) * share);
        }
    }

    /// It is at a `position` on the floor.
    pub fn keep_off_walls(&mut self, floor: &Floor, position: Vec2) {
        let (radius, Braking { distance, seconds, .. }) = (self.radius, self.braking);
        let reach = radius + self.outlook - distance.length() / 2.0;
        let middle = position + distance / 2.0;
        if floor.has_caught(position, radius) {
            return;
        }
        floor.for_each_solid(Area::spanning(middle - reach, middle + reach), |cell| {
            let (min, max) = (cell.as_vec2() - position, cell.as_vec2() + 1.0 - position);
            let near = (0..2).fold(Vec2::ZERO, |near, _| nearest_along(distance, near.clamp(min, max)));
            if floor.is_hidden(cell, cell_of(position + near)) {
                return;
            }
            let gap = |normal: Vec2| (normal * min).min(normal * max).element_sum() - radius * (1.0 - WALL_DEPTH);
            for normal in normals(near.clamp(min, max) - near, Vec2::ZERO.clamp(min, max), gap) {
                let in_a_step = normal.dot(self.braking.braked()) * seconds;
                self.allow(normal, gap(normal) - in_a_step, gap(normal) - normal.dot(distance));
            }
        });
    }

    /// The least and the most that one of the two kinds of bound allows along a direction.
    fn extent(&self, direction: Vec2, most: impl Fn(&Bound) -> f32) -> [f32; 2] {
        self.bounds.iter().fold([f32::MIN, f32::MAX], |[least, greatest], bound| match bound.normal.dot(direction) {
            along if along > 1e-6 => [least, greatest.min(most(bound) / along)],
            along if along < -1e-6 => [least.max(most(bound) / along), greatest],
            _ => [least, greatest],
        })
    }

    /// How far it could go backwards and forwards.
    pub fn clearance(&self, facing: Vec2) -> [f32; 2] {
        let [behind, ahead] = self.extent(facing, |bound| bound.stop);
        [-behind, ahead]
    }

    /// The least and the greatest speed that it can take along a direction, if there is any.
    pub fn speeds(&self, direction: Vec2) -> Option<[f32; 2]> {
        let Braking { velocity, change, seconds, .. } = self.braking;
        let (along, across) = (direction.dot(velocity), direction.perp_dot(velocity));
        let leeway = Some(change * change - across * across).filter(|&it| it >= 0.0)?.sqrt();
        let step = self.extent(direction, |bound| bound.step / seconds);
        let stop = self.extent(direction, |bound| bound.stop).map(|distance| self.braking.speed_for(distance));
        let (least, most) = ((along - leeway).max(step[0]).max(stop[0]), (along + leeway).min(step[1]).min(stop[1]));
        (least <= most).then_some([least, most])
    }
}
