//! Sixteen bodies side by side, one in each lane of a vector.

use std::ops::{Add, Mul, Sub};

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, f32x16, mask32x16};
use glam::Vec2;

use super::Body;

pub(super) const LANES: usize = 16;

/// A 2D vector in each lane.
#[derive(Clone, Copy)]
pub(super) struct Vec2s<S: Simd> {
    pub x: f32x16<S>,
    pub y: f32x16<S>,
}

impl<S: Simd> Vec2s<S> {
    #[inline(always)]
    pub fn zero(simd: S) -> Self {
        Self { x: f32x16::splat(simd, 0.0), y: f32x16::splat(simd, 0.0) }
    }

    #[inline(always)]
    pub fn dot(self, other: Self) -> f32x16<S> {
        self.x * other.x + self.y * other.y
    }

    /// Positive where `other` points to the right of `self`, with y running down.
    #[inline(always)]
    pub fn cross(self, other: Self) -> f32x16<S> {
        self.x * other.y - self.y * other.x
    }

    /// A quarter turn to the right.
    #[inline(always)]
    pub fn right(self) -> Self {
        Self { x: -self.y, y: self.x }
    }

    /// Never quite zero, so that it can be divided by.
    #[inline(always)]
    pub fn length(self) -> f32x16<S> {
        (self.dot(self) + 1e-12).sqrt()
    }

    #[inline(always)]
    pub fn select(mask: mask32x16<S>, yes: Self, no: Self) -> Self {
        Self { x: mask.select(yes.x, no.x), y: mask.select(yes.y, no.y) }
    }

    #[inline(always)]
    pub fn lane(&self, lane: usize) -> Vec2 {
        Vec2::new(self.x[lane], self.y[lane])
    }
}

impl<S: Simd> Add for Vec2s<S> {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self { x: self.x + other.x, y: self.y + other.y }
    }
}

impl<S: Simd> Sub for Vec2s<S> {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self { x: self.x - other.x, y: self.y - other.y }
    }
}

impl<S: Simd> Mul<f32x16<S>> for Vec2s<S> {
    type Output = Self;

    #[inline(always)]
    fn mul(self, scale: f32x16<S>) -> Self {
        Self { x: self.x * scale, y: self.y * scale }
    }
}

/// The eight numbers that a body's neighbours need of it, in half a cache line.
#[derive(Clone, Copy, Default)]
#[repr(align(32))]
pub(super) struct Disc([f32; 8]);

impl Disc {
    #[inline]
    pub fn of(body: &Body) -> Self {
        let Body { position, velocity, desired, radius, inverse_mass, .. } = *body;
        Self([position.x, position.y, velocity.x, velocity.y, desired.x, desired.y, radius, inverse_mass])
    }

    #[inline(always)]
    pub fn position(&self) -> Vec2 {
        Vec2::new(self.0[0], self.0[1])
    }

    #[inline(always)]
    pub fn velocity(&self) -> Vec2 {
        Vec2::new(self.0[2], self.0[3])
    }

    #[inline(always)]
    pub fn desired(&self) -> Vec2 {
        Vec2::new(self.0[4], self.0[5])
    }

    #[inline(always)]
    pub fn radius(&self) -> f32 {
        self.0[6]
    }

    #[inline(always)]
    pub fn inverse_mass(&self) -> f32 {
        self.0[7]
    }

    #[inline]
    pub fn moved(mut self, by: Vec2) -> Self {
        (self.position() + by).write_to_slice(&mut self.0);
        self
    }

    pub fn set_velocity(&mut self, velocity: Vec2) {
        velocity.write_to_slice(&mut self.0[2..]);
    }

    pub fn set_desired(&mut self, desired: Vec2) {
        desired.write_to_slice(&mut self.0[4..]);
    }

    pub fn set_inverse_mass(&mut self, inverse_mass: f32) {
        self.0[7] = inverse_mass;
    }
}

/// A [`Disc`] in each lane.
#[derive(Clone, Copy)]
pub(super) struct Discs<S: Simd> {
    pub position: Vec2s<S>,
    pub velocity: Vec2s<S>,
    pub desired: Vec2s<S>,
    pub radius: f32x16<S>,
    pub inverse_mass: f32x16<S>,
}

impl<S: Simd> Discs<S> {
    /// Which have no wish to move.
    #[inline(always)]
    pub fn is_standing(&self) -> mask32x16<S> {
        self.desired.dot(self.desired).simd_eq(0.0)
    }

    /// Loads whole discs and transposes them, which is far quicker than 128 separate loads.
    #[cfg_attr(whole_kernels, inline(always))]
    pub fn gather(simd: S, discs: &[Disc], ranks: &[u32; LANES]) -> Self {
        let mut rows = [f32x16::splat(simd, 0.0); 8];
        for (row, pair) in rows.iter_mut().zip(ranks.as_chunks::<2>().0) {
            let (first, second) = (&discs[pair[0] as usize].0, &discs[pair[1] as usize].0);
            *row = f32x8::load_array_ref(simd, first).combine(f32x8::load_array_ref(simd, second));
        }
        let [x, y, vx, vy, dx, dy, radius, inverse_mass] = unzip(unzip(unzip(rows)));
        Self {
            position: Vec2s { x, y },
            velocity: Vec2s { x: vx, y: vy },
            desired: Vec2s { x: dx, y: dy },
            radius,
            inverse_mass,
        }
    }
}

/// Deals all the even elements into the first four rows, and the odd ones into the last four.
#[inline(always)]
fn unzip<S: Simd>([a, b, c, d, e, f, g, h]: [f32x16<S>; 8]) -> [f32x16<S>; 8] {
    let (ab, cd, ef, gh) = (a.deinterleave(b), c.deinterleave(d), e.deinterleave(f), g.deinterleave(h));
    [ab.0, cd.0, ef.0, gh.0, ab.1, cd.1, ef.1, gh.1]
}
