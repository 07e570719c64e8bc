//! Chooses the velocity that each body sets out with, and lists the contacts that may check it.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, mask32x16, u32x16};
use fearless_simd_macros::simd;
use glam::Vec2;

use super::band::Band;
use super::lanes::{Discs, LANES, Vec2s};
use super::neighbours::{Nearest, Runs};
use super::orca::{self, HalfPlane, HalfPlanes};
use super::sort::Sorted;
use super::{AvoidanceMode, AvoidanceSettings, MAX_NEIGHBOURS, Presence, Stance, Step, Surroundings, withstands};

/// ORCA has its full say up to the first crowding, and none from the second on.
const ELBOW_ROOM: f32 = 0.5;
const PRESS: f32 = 2.0;
const SHORTEST_HORIZON: f32 = 0.15;
/// The most that one neighbour can change a velocity, as a share of the desired speed.
const STRONGEST_CORRECTION: f32 = 0.5;
/// How hard a neighbour that touches repels in a potential field, as a share of that speed.
const REPULSION: f32 = 0.7;
/// Closer than this share of touching, two bodies are in a heap.
const HEAPED: f32 = 0.8;
/// How long a body takes to come round to the velocity that it has chosen.
const INERTIA_SECONDS: f32 = 0.05;
/// Between these overlaps a body stops steering and goes with the push, which lets a heap spread.
const SQUEEZED: (f32, f32) = (0.03, 0.09);

/// The weights of a sidestep.
mod sidestep {
    /// For somebody who crosses at right angles, and who stands, against 1 for head-on.
    pub const CROSSING: f32 = 0.15;
    pub const STANDING: f32 = 0.25;
    /// The habit of going right, against the side that the other is really on.
    pub const RIGHT: f32 = 1.4;
    pub const OFFSET: f32 = 2.0;
    pub const GAIN: f32 = 1.2;
}

/// The weights of keeping a distance.
mod in_file {
    /// The time in which it may close the gap to the body before it.
    pub const HEADWAY_SECONDS: f32 = 0.03;
    /// The share of its speed that it gives up at most, so that a ring of bodies never stops.
    pub const MOST_SLOWING: f32 = 0.7;
    /// How sharply it tells those who are before it from those beside it.
    pub const SHARPNESS: f32 = 4.0;
}

/// The weights of making way.
mod make_way {
    /// The shares of a walker's speed at which one steps out of its line, and along with a push.
    pub const ASIDE: f32 = 0.7;
    pub const ALONG: f32 = 0.4;
    /// The weight of standing still, against 1 for each who pushes.
    pub const RELUCTANCE: f32 = 0.3;
    /// The habit of stepping to the walker's left, as the walker goes right.
    pub const LEFT: f32 = 0.25;
}

/// A neighbour in each lane.
#[derive(Clone, Copy)]
struct Other<S: Simd> {
    discs: Discs<S>,
    present: mask32x16<S>,
    /// Where the body in that lane, if it stands, will not make way for it.
    is_withstood: mask32x16<S>,
    /// The direction to it.
    towards: Vec2s<S>,
    /// 1 when it touches, falling to 0 at a gap as wide as both radii.
    closeness: f32x16<S>,
}

/// Sixteen bodies and what they see.
struct Block<S: Simd> {
    me: Discs<S>,
    others: [Other<S>; MAX_NEIGHBOURS],
    /// How many of `others` are present in any lane.
    count: usize,
    crowding: f32x16<S>,
    /// The deepest overlap.
    sunk: f32x16<S>,
    in_file: mask32x16<S>,
    closing: mask32x16<S>,
}

/// The lanes, from the first on, of which something holds.
#[inline(always)]
fn lanes_where<S: Simd>(simd: S, holds: impl DoubleEndedIterator<Item = bool>) -> mask32x16<S> {
    mask32x16::from_bitmask(simd, holds.rev().fold(0, |lanes, it| lanes << 1 | u64::from(it)))
}

/// The numbers of some of the first `count` lanes.
#[inline(always)]
fn each_lane<S: Simd>(mask: mask32x16<S>, count: usize, mut visit: impl FnMut(usize)) {
    let mut lanes = mask.to_bitmask() & ((1 << count) - 1);
    while lanes != 0 {
        visit(lanes.trailing_zeros() as usize % LANES);
        lanes &= lanes - 1;
    }
}

impl<S: Simd> Block<S> {
    #[inline(always)]
    fn empty(simd: S, sorted: &Sorted) -> Self {
        let (me, zero) = (Discs::gather(simd, &sorted.discs, &[0; LANES]), f32x16::splat(simd, 0.0));
        let (none, towards) = (mask32x16::splat(simd, false), Vec2s::zero(simd));
        let others = [Other { discs: me, present: none, is_withstood: none, towards, closeness: zero }; MAX_NEIGHBOURS];
        Self { me, others, count: 0, crowding: zero, sunk: zero, in_file: none, closing: none }
    }

    /// Loads the bodies of `block` and their neighbours, and reports the pairs that may touch.
    #[cfg_attr(whole_kernels, inline(always))]
    fn look(&mut self, sorted: &Sorted, runs: &mut Runs, block: Range<usize>, mut touch: impl FnMut(usize, usize)) {
        let simd = self.crowding.token();
        // Spare lanes repeat the last body.
        let ranks = (u32x16::from_fn(simd, |lane| lane as u32) + block.start as u32).min(block.end as u32 - 1);
        let me = Discs::gather(simd, &sorted.discs, &ranks);
        let nearest = Nearest::find(simd, sorted, runs, &block, ranks, &me);
        (self.me, self.count, self.crowding) = (me, 0, f32x16::splat(simd, 0.0));
        self.sunk = self.crowding;
        self.in_file = lanes_where(simd, sorted.traits[block.clone()].iter().map(|it| it.presence == Presence::InFile));
        let roles = sorted.roles.get(block.clone()).unwrap_or_default();
        self.closing = lanes_where(simd, roles.iter().map(|(_, role)| role.stance == Stance::Closing));
        for (nth, slot) in self.others.iter_mut().enumerate() {
            let (present, other_ranks) = nearest.nth(nth);
            if present.all_false() {
                break;
            }
            let discs = Discs::gather(simd, &sorted.discs, &other_ranks);
            let (offset, touching) = (discs.position - me.position, discs.radius + me.radius);
            let distance = offset.length();
            let closeness = (-distance / touching + 2.0).max(0.0).min(1.0);
            let closeness = present.select(closeness, f32x16::splat(simd, 0.0));
            let mut withstood = 0;
            if !roles.is_empty() {
                let is_urged = me.is_standing()
                    & (!discs.is_standing() | discs.velocity.dot(offset).simd_lt(0.0))
                    & closeness.simd_gt(0.0);
                each_lane(is_urged, roles.len(), |lane| {
                    let (me, other) = (roles[lane], sorted.roles[other_ranks[lane] as usize]);
                    withstood |= u64::from(me.1.stance == Stance::Posted || withstands(me, other)) << lane;
                });
            }
            let is_withstood = mask32x16::from_bitmask(simd, withstood);
            *slot = Other { discs, present, is_withstood, towards: offset * distance.recip(), closeness };
            self.crowding += closeness;
            self.sunk = self.sunk.max(present.select(-distance / touching + 1.0, self.sunk));
            self.count += 1;

            // The smaller body reports a pair, since it has fewer neighbours to overlook it among.
            // In a heap, where anybody may be overlooked, both do.
            let later = u32x16::load_array(simd, other_ranks).simd_gt(ranks);
            let mine = me.radius.simd_lt(discs.radius) | me.radius.simd_eq(discs.radius) & later;
            let near = distance.simd_lt(touching + sorted.layout.margin) & (mine | distance.simd_lt(touching * HEAPED));
            each_lane(present & near, block.len(), |lane| touch(block.start + lane, other_ranks[lane] as usize));
        }
    }

    /// 1 in the open, falling to 0 in a press, where only contacts can sort things out.
    #[inline(always)]
    fn freedom(&self) -> f32x16<S> {
        ((-self.crowding + PRESS) / (PRESS - ELBOW_ROOM)).max(0.0).min(1.0)
    }

    #[cfg_attr(whole_kernels, inline(always))]
    fn half_planes(&self, settings: &AvoidanceSettings) -> [HalfPlanes<S>; MAX_NEIGHBOURS] {
        let urgency = (self.freedom() * settings.horizon).max(SHORTEST_HORIZON).recip();
        let mut planes = [HalfPlanes::open(urgency.token()); MAX_NEIGHBOURS];
        for (plane, other) in planes.iter_mut().zip(self.heeded(settings)) {
            *plane = HalfPlanes::between(&self.me, &other.discs, other.present, urgency);
        }
        planes
    }

    #[inline(always)]
    fn heeded(&self, settings: &AvoidanceSettings) -> &[Other<S>] {
        &self.others[..self.count.min(settings.neighbours)]
    }

    /// The desired velocity, turned aside from whoever is close and coming the other way. Since
    /// both turn to the right, streams shear past each other instead of locking.
    #[cfg_attr(whole_kernels, inline(always))]
    fn sidestep(&self, settings: &AvoidanceSettings, speed: f32x16<S>) -> Vec2s<S> {
        let heading = self.me.desired * speed.recip();
        let mut turn = f32x16::splat(speed.token(), 0.0);
        for other in self.heeded(settings) {
            let theirs = other.discs.desired.length();
            let oncoming = (-heading.dot(other.discs.desired) / theirs + sidestep::CROSSING).max(0.0).min(1.0);
            let oncoming = theirs.simd_lt(1e-5).select(f32x16::splat(speed.token(), sidestep::STANDING), oncoming);
            let ahead = heading.dot(other.towards).max(0.0);
            let side = (-heading.cross(other.towards) * sidestep::OFFSET + sidestep::RIGHT).max(-1.0).min(1.0);
            // The lighter of the two does most of the turning.
            let share =
                (self.me.inverse_mass * 2.0 / (self.me.inverse_mass + other.discs.inverse_mass + 1e-12)).min(1.0);
            turn += other.closeness * oncoming * ahead * side * share;
        }
        let turn = (turn * sidestep::GAIN).max(-1.0).min(1.0);
        (self.me.desired + self.me.desired.right() * turn) * (turn * turn + 1.0).sqrt().recip()
    }

    /// The velocity that each body would take if nobody pushed it.
    #[cfg_attr(whole_kernels, inline(always))]
    fn intent(&self, settings: &AvoidanceSettings) -> Vec2s<S> {
        let speed = self.me.desired.length();
        let steered = match settings.mode {
            _ if self.me.is_standing().all_true() => self.me.desired,
            AvoidanceMode::Orca if self.freedom().simd_gt(0.0).any_true() => {
                let planes = self.half_planes(settings);
                let most = speed * self.freedom() * STRONGEST_CORRECTION;
                orca::solve(&planes[..self.heeded(settings).len()], self.sidestep(settings, speed), most)
            }
            AvoidanceMode::PotentialField => {
                let mut velocity = self.sidestep(settings, speed);
                for other in self.heeded(settings) {
                    velocity = velocity - other.towards * (other.closeness * other.closeness * speed * REPULSION);
                }
                velocity
            }
            _ => self.sidestep(settings, speed),
        };
        let walking = Vec2s::select(self.closing, self.me.desired, steered * (speed / steered.length()).min(1.0));
        let walking = if self.in_file.any_true() { self.keep_distance(settings, walking, speed) } else { walking };
        let standing = speed.simd_lt(1e-5) & self.me.inverse_mass.simd_gt(0.0);
        if standing.any_true() { Vec2s::select(standing, self.make_way(), walking) } else { walking }
    }

    /// Those in file slow down for whoever is before them, rather than press on and squeeze in beside.
    #[cfg_attr(whole_kernels, inline(always))]
    fn keep_distance(&self, settings: &AvoidanceSettings, velocity: Vec2s<S>, speed: f32x16<S>) -> Vec2s<S> {
        let (heading, course) = (self.me.desired * speed.recip(), velocity * velocity.length().recip());
        let ramp = |value: f32x16<S>| (value * in_file::SHARPNESS).max(0.0).min(1.0);
        let mut slowing = f32x16::splat(speed.token(), 0.0);
        for other in self.heeded(settings) {
            let theirs = other.discs.desired * other.discs.desired.length().recip();
            // Of two whose courses meet, the one that is further from the meeting point gives way.
            let is_later = ramp((heading + theirs).dot(other.towards)) * ramp(heading.dot(theirs));
            let gap = (-other.closeness + 1.0) * (self.me.radius + other.discs.radius);
            let onward = other.discs.velocity.dot(other.towards).min(other.discs.desired.dot(other.towards));
            let closing = course.dot(other.towards);
            let excess = -(gap / in_file::HEADWAY_SECONDS + onward) / (closing * speed).max(1e-4) + 1.0;
            let need = excess.max(0.0).min(in_file::MOST_SLOWING) * ramp(closing) * is_later;
            slowing = slowing.max((self.in_file & other.closeness.simd_gt(0.0)).select(need, slowing));
        }
        velocity * (-slowing + 1.0)
    }

    /// A step out of the line of whoever is about to walk into a body that stands.
    #[cfg_attr(whole_kernels, inline(always))]
    fn make_way(&self) -> Vec2s<S> {
        let (mut dodge, mut along) = (Vec2s::zero(self.crowding.token()), Vec2s::zero(self.crowding.token()));
        let mut weight = f32x16::splat(self.crowding.token(), make_way::RELUCTANCE);
        for other in &self.others[..self.count] {
            let closeness = other.is_withstood.select(f32x16::splat(weight.token(), 0.0), other.closeness);
            let is_still = other.discs.is_standing() & other.discs.velocity.dot(other.discs.velocity).simd_eq(0.0);
            if (is_still | closeness.simd_eq(0.0)).all_true() {
                continue;
            }
            let approach =
                (-other.discs.desired.dot(other.towards) / other.discs.desired.length() * 2.0 - 1.0).max(0.0);
            let pushing = (-other.discs.velocity.dot(other.towards) / other.discs.velocity.length()).max(0.0)
                * closeness
                * closeness;
            along = along + other.discs.velocity * pushing;
            weight += pushing;
            let lighter = self.me.inverse_mass / (self.me.inverse_mass + other.discs.inverse_mass + 1e-12);
            let push = closeness * approach * lighter * make_way::ASIDE;
            dodge = dodge
                + other.discs.desired.right()
                    * push.copysign(
                        -other.discs.desired.cross(other.towards) / other.discs.desired.length() - make_way::LEFT,
                    );
        }
        dodge + along * (weight.recip() * make_way::ALONG)
    }
}

/// Steers one band of bodies.
#[simd]
pub(super) fn steer<S: Simd>(
    simd: S,
    sorted: &Sorted,
    around: &Surroundings,
    band: &mut Band,
    velocities: &mut [Vec2],
    steps: &mut [Step],
) {
    let first = band.ranks.start;
    let (mut runs, mut block) = (Runs::starting_at(sorted, first), Block::empty(simd, sorted));
    // Carrying most of the last velocity over both smooths the motion and gives contacts a head start.
    let response = f32x16::splat(simd, around.seconds / (around.seconds + INERTIA_SECONDS));
    let mut start = first;
    while start < band.ranks.end {
        let ranks = runs.fit(simd, sorted, start..band.ranks.end.min(start + LANES));
        let (velocities, steps) = (&mut velocities[start - first..ranks.end - first], &mut steps[start - first..]);
        if around.settings.mode == AvoidanceMode::None {
            block.me = Discs::gather(
                simd,
                &sorted.discs,
                &std::array::from_fn(|lane| (start + lane).min(ranks.end - 1) as u32),
            );
        } else {
            block.look(sorted, &mut runs, ranks, |a, b| band.add_ordinary(sorted, a, b));
        }
        let response = response * ((-block.sunk + SQUEEZED.1) / (SQUEEZED.1 - SQUEEZED.0)).max(0.1).min(1.0);
        let velocity = block.me.velocity + (block.intent(&around.settings) - block.me.velocity) * response;
        let crowding: u32x16<S> = (block.crowding * Step::PARTS).to_int();
        for (lane, (slot, step)) in (0..LANES).zip(velocities.iter_mut().zip(steps)) {
            *slot = velocity.lane(lane);
            *step = Step::among(crowding[lane] as u16);
        }
        start += velocities.len();
        let is_last = start == band.ranks.end;
        if is_last {
            band.add_large_bodies(sorted, around);
            band.add_fast_bodies(sorted, around);
        }
        // While their bodies are still in the cache.
        band.make_contacts(simd, sorted, around.seconds, is_last);
    }
}

/// A neighbour as one body saw it.
#[derive(Clone, Copy, Debug)]
pub struct Neighbour {
    /// Where it was.
    pub position: Vec2,
    /// Its radius.
    pub radius: f32,
    /// The velocities that ORCA allowed on account of it.
    pub allowed: HalfPlane,
}

/// Repeats the search for one body, and keeps what it saw.
#[simd]
pub(super) fn explain<S: Simd>(simd: S, sorted: &Sorted, settings: &AvoidanceSettings, rank: usize) -> Vec<Neighbour> {
    let mut block = Block::empty(simd, sorted);
    block.look(sorted, &mut Runs::starting_at(sorted, rank), rank..rank + 1, |_, _| {});
    let seen = block.heeded(settings).iter().zip(block.half_planes(settings));
    seen.map(|(other, plane)| Neighbour {
        position: other.discs.position.lane(0),
        radius: other.discs.radius[0],
        allowed: HalfPlane { normal: plane.normal.lane(0), least: plane.least[0] },
    })
    .collect()
}
