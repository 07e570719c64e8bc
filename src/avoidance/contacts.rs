//! Keeps bodies from sinking into each other, by projecting their velocities pair after pair, as
//! in Müller et al., "Position Based Dynamics" (2007).
//!
//! Contacts have no friction, so crowds do not arch over doors. Of two bodies, the one that is
//! walking into the other takes most of the correction, so pressure dies out along a queue instead
//! of adding up.

use std::ops::Range;

use glam::Vec2;

use super::lanes::Disc;
use super::sort::Sorted;
use super::walls::{self, WallContact};
use super::{AvoidanceMode, Presence, Step, Surroundings};
use crate::knob;

/// Overlap that is left alone, as a share of the two radii, so that a packed crowd can come to rest.
const SLOP: f32 = 0.015;
const MOST_BRAKINGS: usize = 12;
/// How much faster than its own speed a body can be pushed.
pub(super) const TOP_SPEED: f32 = 1.35;

/// `normal · (velocity[a] - velocity[b])` may not exceed `limit`.
#[derive(Clone, Copy)]
struct Contact {
    a: u32,
    b: u32,
    normal: Vec2,
    limit: f32,
    /// The same for the deepest overlap allowed. Never negative, so standing still keeps to it.
    hard_limit: f32,
    /// The part of a correction that `a` takes.
    share: f32,
}

impl Contact {
    /// Returns the closing speed that it took away.
    #[inline(always)]
    fn solve(&self, velocities: &mut [Vec2]) -> f32 {
        self.project(self.limit, self.share, velocities)
    }

    /// Holds the hard limit with even shares, which settles a light body caught between a heavy one
    /// and a wall far sooner.
    #[inline(always)]
    fn firm_up(&self, velocities: &mut [Vec2]) -> f32 {
        let share = if self.share == 0.0 || self.share == 1.0 { self.share } else { 0.5 };
        self.project(self.hard_limit * knob!(HARDK, 0.7), share, velocities)
    }

    #[inline(always)]
    fn project(&self, limit: f32, share: f32, velocities: &mut [Vec2]) -> f32 {
        let (a, b) = (velocities[self.a as usize], velocities[self.b as usize]);
        let excess = self.normal.dot(a - b) - limit;
        let excess = if excess > 0.0 { excess } else { 0.0 };
        let correction = self.normal * excess;
        velocities[self.a as usize] = a - correction * share;
        velocities[self.b as usize] = b + correction * (1.0 - share);
        excess
    }

    /// Slows whichever of the two is closing in until the hard limit holds, and says if it had to.
    /// Unlike a push, this cannot take a body into a wall.
    #[inline(always)]
    fn brake(&self, velocities: &mut [Vec2]) -> bool {
        let (a, b) = (self.a as usize, self.b as usize);
        let closing = [self.normal.dot(velocities[a]), -self.normal.dot(velocities[b])];
        let excess = closing[0] + closing[1] - self.hard_limit;
        if excess <= 1e-3 {
            return false;
        }
        let kept = (1.0 - 1.1 * excess / (closing[0].max(0.0) + closing[1].max(0.0))).max(0.0);
        for (body, _) in [a, b].into_iter().zip(closing).filter(|&(_, closing)| closing > 0.0) {
            velocities[body] *= kept;
        }
        true
    }

    /// Tells each of two bodies that touch who the other is.
    #[inline]
    fn feel(&self, sorted: &Sorted, first: usize, steps: &mut [Step]) {
        let (a, b) = (&sorted.traits[first + self.a as usize], &sorted.traits[first + self.b as usize]);
        if self.limit < a.speed {
            let companions = a.group == b.group && a.group != 0;
            for (index, other) in [(self.a, b), (self.b, a)] {
                let (step, standing) = (&mut steps[index as usize], other.presence != Presence::Walking);
                step.meets_companion |= companions;
                step.meets_settled |= companions && standing;
                step.meets_walker |= !standing;
                step.meets_bystander |= !companions && standing;
            }
        }
    }
}

/// The contacts that one band of bodies found.
#[derive(Default)]
pub(super) struct Contacts {
    pub band: Range<usize>,
    pub deepest: f32,
    /// Numbered from the start of the band.
    inner: Vec<Contact>,
    /// With bodies of other bands, by rank.
    seams: Vec<Contact>,
    walls: Vec<WallContact>,
}

impl Contacts {
    pub fn clear(&mut self, band: Range<usize>) {
        (self.band, self.deepest) = (band, 0.0);
        self.inner.clear();
        self.seams.clear();
        self.walls.clear();
    }

    #[inline(always)]
    pub fn add_ordinary(&mut self, sorted: &Sorted, around: &Surroundings, a: usize, b: usize) {
        if !sorted.has_large || sorted.discs[a].radius().max(sorted.discs[b].radius()) <= sorted.ordinary {
            self.add(sorted, around, a, b);
        }
    }

    /// A large body has more contacts than a list of neighbours holds, and further off.
    pub fn add_large_bodies(&mut self, sorted: &Sorted, around: &Surroundings) {
        if !sorted.has_large || around.settings.mode == AvoidanceMode::None {
            return;
        }
        for a in self.band.clone().filter(|&a| sorted.discs[a].radius() > sorted.ordinary) {
            let (disc, traits) = (&sorted.discs[a], &sorted.traits[a]);
            for b in sorted.near(disc.position(), 2.0 * disc.radius() + sorted.margin, (traits.tag >> 8) as u16) {
                let other = &sorted.discs[b];
                let reach = disc.radius() + other.radius() + sorted.margin;
                let near = disc.position().distance_squared(other.position()) < reach * reach;
                if near && (other.radius(), b) < (disc.radius(), a) && traits.meets(&sorted.traits[b]) {
                    self.add(sorted, around, a, b);
                }
            }
        }
    }

    #[inline(always)]
    fn add(&mut self, sorted: &Sorted, around: &Surroundings, a: usize, b: usize) {
        let (one, other) = (&sorted.discs[a], &sorted.discs[b]);
        let (offset, touching) = (other.position() - one.position(), one.radius() + other.radius());
        let distance = offset.length();
        let normal =
            if distance > 1e-4 { offset / distance } else { any_direction(sorted.traits[a].id, sorted.traits[b].id) };
        let (mine, theirs) = if distance < touching * knob!(EVEN, 0.8) {
            (one.give().min(1e-6), other.give().min(1e-6))
        } else {
            (yielding(one, normal), yielding(other, -normal))
        };
        if mine + theirs == 0.0 {
            return;
        }
        self.deepest = self.deepest.max(1.0 - distance / touching);
        let speed = sorted.traits[a].speed;
        let still = |disc: &Disc| {
            disc.desired() == Vec2::ZERO && disc.velocity().length_squared() < (speed * knob!(STILLV, 0.05)).powi(2)
        };
        let gap = distance
            - touching * (1.0 - if still(one) && still(other) { knob!(RESTSLOP, 0.035) } else { knob!(SLOPK, SLOP) });
        let limit = gap / around.seconds * if gap < 0.0 { knob!(RECOVER, 0.5) } else { 1.0 };
        let limit = limit.max(-speed * knob!(PART, 0.5));
        let room = distance - touching * (1.0 - knob!(DEEPEST, 0.09));
        // A heap can only spread if those in it may slide past each other.
        let hard_limit = if room < -knob!(HEAP, 0.1) * touching { f32::MAX } else { room.max(0.0) / around.seconds };
        let (first, list) =
            if self.band.contains(&b) { (self.band.start, &mut self.inner) } else { (0, &mut self.seams) };
        list.push(Contact {
            a: (a - first) as u32,
            b: (b - first) as u32,
            normal,
            limit,
            hard_limit,
            share: mine / (mine + theirs),
        });
    }

    pub fn add_walls(&mut self, sorted: &Sorted, around: &Surroundings) {
        let bodies = sorted.discs[self.band.clone()].iter().zip(&sorted.traits[self.band.clone()]);
        for (index, (disc, traits)) in (0..).zip(bodies) {
            walls::find(
                around.floors[traits.floor as usize],
                disc,
                traits.speed,
                around.seconds,
                index,
                &mut self.walls,
            );
        }
    }

    pub fn solve_seams(&self, velocities: &mut [Vec2]) {
        for contact in self.seams.iter().chain(self.seams.iter().rev()) {
            contact.solve(velocities);
        }
    }

    /// Sweeps back and forth, so that a push travels a long way in either direction.
    pub fn solve(&self, velocities: &mut [Vec2]) {
        for _ in 0..knob!(SWEEPS, 1.0) as usize {
            self.inner.iter().for_each(|contact| _ = contact.solve(velocities));
            self.walls.iter().for_each(|wall| wall.solve(&mut velocities[wall.body as usize]));
            self.inner.iter().rev().for_each(|contact| _ = contact.solve(velocities));
            self.walls.iter().for_each(|wall| wall.solve(&mut velocities[wall.body as usize]));
        }
    }

    /// Applies the limits that nothing may break.
    pub fn finish(&self, sorted: &Sorted, around: &Surroundings, velocities: &mut [Vec2], steps: &mut [Step]) {
        self.inner.iter().for_each(|contact| contact.feel(sorted, self.band.start, steps));
        let bodies = sorted.discs[self.band.clone()].iter().zip(&sorted.traits[self.band.clone()]);
        for ((disc, traits), velocity) in bodies.zip(velocities.iter_mut()) {
            *velocity = velocity.clamp_length_max(walls::top_speed(traits.speed, around.seconds));
            if knob!(SHIV1, 1.0) > 0.0 {
                *velocity = without_shiver(disc.velocity(), *velocity, traits.speed);
            }
        }
        for _ in 0..knob!(FIRMS, 4.0) as usize {
            self.walls.iter().for_each(|wall| wall.solve(&mut velocities[wall.body as usize]));
            if self.inner.iter().map(|contact| contact.firm_up(velocities)).sum::<f32>() == 0.0 {
                break;
            }
        }
        for ((velocity, traits), disc) in
            velocities.iter_mut().zip(&sorted.traits[self.band.clone()]).zip(&sorted.discs[self.band.clone()])
        {
            if knob!(SHIV2, 1.0) > 0.0 {
                *velocity = without_shiver(disc.velocity(), *velocity, traits.speed);
            }
            *velocity = velocity.clamp_length_max(walls::top_speed(traits.speed, around.seconds));
        }
        for walls in self.walls.chunk_by(|a, b| a.body == b.body) {
            walls::enforce(walls, &mut velocities[walls[0].body as usize]);
        }
        brake_all(&self.inner, velocities);
    }

    pub fn finish_seams(&self, sorted: &Sorted, velocities: &mut [Vec2], steps: &mut [Step]) {
        self.seams.iter().for_each(|contact| contact.feel(sorted, 0, steps));
        brake_all(&self.seams, velocities);
    }
}

/// One body's braking can leave the next too fast, so this repeats until none is.
fn brake_all(contacts: &[Contact], velocities: &mut [Vec2]) {
    for _ in 0..MOST_BRAKINGS {
        if !contacts.iter().fold(false, |braked, contact| contact.brake(velocities) | braked) {
            return;
        }
    }
}

/// How readily a body backs off from a contact that lies along `normal`.
#[inline(always)]
fn yielding(disc: &Disc, normal: Vec2) -> f32 {
    let pressing = disc.desired().dot(normal).max(0.0) / (disc.desired().length() + 1e-6);
    disc.give() * (knob!(FIRM, 0.25) + pressing)
}

/// A body stops before it turns back.
#[inline]
fn without_shiver(before: Vec2, now: Vec2, speed: f32) -> Vec2 {
    let creep = speed * knob!(CREEP, 0.08);
    if now.dot(before) < 0.0 && before.length_squared() > creep * creep {
        now.clamp_length_max(creep * 0.99)
    } else {
        now
    }
}

/// Parts two bodies that stand on one point, each in a direction of its own.
#[cold]
fn any_direction(a: u32, b: u32) -> Vec2 {
    let scatter = |id: u32| Vec2::new(id.wrapping_mul(0xC13F_A9A9) as f32, id.wrapping_mul(0x91E1_0DA5) as f32);
    (scatter(b) - scatter(a)).normalize_or(Vec2::X)
}
