//! Optimal reciprocal collision avoidance: van den Berg, Guy, Lin and Manocha, "Reciprocal n-Body
//! Collision Avoidance" (2011).
//!
//! Each neighbour rules out a half-plane of velocities. The paper picks from what is left with a
//! linear programme, which branches too much to run sixteen abreast. Hildreth's method (1957) gets
//! there by repeated projection, and gives way gracefully where no velocity is left.

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, mask32x16};
use glam::Vec2;

use super::MAX_NEIGHBOURS;
use super::lanes::{Discs, Vec2s};

const SWEEPS: usize = 2;
/// Decides a dead-straight approach in favour of passing on the right.
const RIGHT_BIAS: f32 = 0.15;

/// The velocities `v` with `normal · v ≥ least`.
#[derive(Clone, Copy, Debug)]
pub struct HalfPlane {
    /// Points into the allowed side.
    pub normal: Vec2,
    /// Where along the normal the allowed side begins.
    pub least: f32,
}

/// A [`HalfPlane`] in each lane.
#[derive(Clone, Copy)]
pub(super) struct HalfPlanes<S: Simd> {
    pub normal: Vec2s<S>,
    pub least: f32x16<S>,
}

impl<S: Simd> HalfPlanes<S> {
    #[inline(always)]
    pub fn open(simd: S) -> Self {
        Self { normal: Vec2s::zero(simd), least: f32x16::splat(simd, 0.0) }
    }

    /// What `me` may do so as not to hit `other` within `1 / urgency` seconds.
    #[inline(always)]
    pub fn between(me: &Discs<S>, other: &Discs<S>, present: mask32x16<S>, urgency: f32x16<S>) -> Self {
        let simd = urgency.token();
        let (zero, one) = (f32x16::splat(simd, 0.0), f32x16::splat(simd, 1.0));
        let (offset, closing) = (other.position - me.position, me.velocity - other.velocity);
        let apart = offset.dot(offset) + 1e-12;
        // Contacts deal with overlap, so here it counts as only just touching.
        let reach = (me.radius + other.radius).min(apart.sqrt() * 0.999);

        // The obstacle is a cone, cut off by a circle. Find the nearest way out of it.
        let from_circle = closing - offset * urgency;
        let (along, distance) = (from_circle.dot(offset), from_circle.length());
        let by_circle = along.simd_lt(0.0) & (along * along).simd_gt(reach * reach * distance * distance);
        let side = one.copysign(offset.cross(from_circle) + offset.dot(closing).max(0.0) * RIGHT_BIAS + 1e-9);
        let leg = offset * (apart - reach * reach).sqrt() + offset.right() * (side * reach);
        let scale = by_circle.select(one, side) / by_circle.select(distance, apart);
        let normal = Vec2s::select(by_circle, from_circle, leg.right()) * scale;
        let depth = by_circle.select(reach * urgency - distance, -normal.dot(closing));

        // Somebody who stands still will not do their half.
        let share = other.is_standing().select(one, me.inverse_mass / (me.inverse_mass + other.inverse_mass + 1e-12));
        let share = depth.simd_gt(0.0).select(share, share.max(0.5));
        let least = normal.dot(me.velocity) + share * depth;
        Self { normal: Vec2s::select(present, normal, Vec2s::zero(simd)), least: present.select(least, zero) }
    }
}

/// The allowed velocity nearest to `wanted`, where no half-plane may move it by more than `most`.
#[inline(always)]
pub(super) fn solve<S: Simd>(planes: &[HalfPlanes<S>], wanted: Vec2s<S>, most: f32x16<S>) -> Vec2s<S> {
    let mut pushes = [f32x16::splat(most.token(), 0.0); MAX_NEIGHBOURS];
    let mut velocity = wanted;
    for _ in 0..SWEEPS {
        // The nearest neighbour has the last word.
        for (plane, push) in planes.iter().zip(&mut pushes).rev() {
            let needed = (*push + plane.least - plane.normal.dot(velocity)).max(0.0).min(most);
            velocity = velocity + plane.normal * (needed - *push);
            *push = needed;
        }
    }
    velocity
}

#[cfg(test)]
mod tests;
