//! Two bodies that may touch within a step.
//!
//! A contact has no friction, so crowds do not arch over doors. The body that is walking into the
//! other takes most of the correction, so pressure dies out along a queue instead of adding up.

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, mask32x16};
use glam::Vec2;

use super::body::Traits;
use super::control::Hold;
use super::lanes::{Discs, LANES, Vec2s};
use super::sort::Sorted;
use super::{Presence, Stance, Touching, withstands};

/// Overlaps, as shares of the two radii together.
mod overlap {
    /// Left alone.
    pub const SLOP: f32 = 0.008;
    /// Left alone between two bodies at rest, so that a packed crowd comes to a complete stop.
    pub const AT_REST: f32 = 0.035;
    /// No step may go deeper.
    pub const DEEPEST: f32 = 0.04;
    /// Only spawning gives more. Such a heap spreads evenly, and its bodies slide past each other.
    pub const HEAP: f32 = 0.14;
}

/// The fastest that an overlap is undone, as a share of a body's speed.
const PARTING_SPEED: f32 = 0.6;
/// How readily a body backs off from a contact that it is not walking into, against 1 more if it is.
const PASSIVE_YIELD: f32 = 0.4;
/// The share of a cushion that is kept between two who have arrived.
const PARKED: f32 = 0.3;
/// In the place of a share: neither gives way, so each takes as much as it is itself closing in.
const STANDOFF: f32 = -1.0;

/// `normal · (velocity[a] - velocity[b])` should not exceed `limit`.
#[derive(Clone, Copy)]
pub(super) struct Contact {
    pub a: u32,
    pub b: u32,
    normal: Vec2,
    limit: f32,
    /// What it may never exceed. Standing still always keeps to this.
    hard_limit: f32,
    /// The part of a correction that `a` takes.
    share: f32,
    /// Whom `a` and `b` each touch.
    pub touching: [Touching; 2],
}

impl Contact {
    /// Passes on the contacts of up to sixteen pairs of ranks, and returns their deepest overlap.
    #[inline(always)]
    pub fn between<S: Simd>(
        simd: S,
        sorted: &Sorted,
        pairs: &[[u32; 2]],
        seconds: f32,
        mut keep: impl FnMut(Self),
    ) -> f32 {
        let splat = |value: f32| f32x16::splat(simd, value);
        let [a, b] = [0, 1].map(|side| std::array::from_fn(|lane| pairs[lane.min(pairs.len() - 1)][side]));
        let (one, other) = (Discs::gather(simd, &sorted.discs, &a), Discs::gather(simd, &sorted.discs, &b));
        let speed = f32x16::from_fn(simd, |lane| sorted.traits[a[lane] as usize].speed);
        let (offset, touching) = (other.position - one.position, one.radius + other.radius);
        let distance = offset.length();
        let (normal, depth) = (offset * distance.recip(), -distance / touching + 1.0);

        let heap = depth.simd_gt(overlap::HEAP);
        let mine = heap.select(one.inverse_mass.min(1e-9), yielding(&one, normal));
        let theirs = heap.select(other.inverse_mass.min(1e-9), yielding(&other, normal * splat(-1.0)));
        let at_rest = is_still(&one, speed) & is_still(&other, speed);
        let cushion = if sorted.cushion == 0.0 { splat(0.0) } else { f32x16::load_array(simd, cushions(sorted, a, b)) };
        let closing = touching * seconds.recip();
        let limit = ((at_rest.select(splat(overlap::AT_REST), -cushion + overlap::SLOP) - depth) * closing)
            .max(speed * -PARTING_SPEED);
        let hard_limit = heap.select(splat(f32::MAX), ((-depth + overlap::DEEPEST) * closing).max(0.0));
        // Not a number where neither can move.
        let share = mine / (mine + theirs);

        for (lane, &[a, b]) in pairs.iter().enumerate().take(LANES).filter(|&(lane, _)| !share[lane].is_nan()) {
            let (us, them) = (&sorted.traits[a as usize], &sorted.traits[b as usize]);
            let normal = if distance[lane] > 1e-4 { normal.lane(lane) } else { any_direction(us.id, them.id) };
            let heaped = if depth[lane] > overlap::HEAP { Touching::HEAPED } else { Touching::empty() };
            let touching = touches(us, them, limit[lane] < us.speed).map(|it| it | heaped);
            let contact =
                Self { a, b, normal, limit: limit[lane], hard_limit: hard_limit[lane], share: share[lane], touching };
            keep(if sorted.roles.is_empty() || !heaped.is_empty() { contact } else { contact.by_roles(sorted) });
        }
        depth.reduce_max()
    }

    /// Spares a body that stands its ground against the other.
    #[inline(always)]
    fn by_roles(self, sorted: &Sorted) -> Self {
        let [one, other] = [self.a, self.b].map(|rank| sorted.roles[rank as usize]);
        let mut touching = self.touching;
        for (touching, (_, theirs)) in touching.iter_mut().zip([other, one]).filter(|(it, _)| !it.is_empty()) {
            touching.set(Touching::ENEMY, one.1.is_enemy_of(other.1));
            touching.set(Touching::WAITER, theirs.stance == Stance::Waiting);
        }
        let is_fixed = |rank: u32| sorted.discs[rank as usize].inverse_mass() == 0.0;
        let (share, limit) =
            match (is_fixed(self.a) || withstands(one, other), is_fixed(self.b) || withstands(other, one)) {
                (false, false) => (self.share, self.limit),
                (true, false) => (0.0, self.limit),
                (false, true) => (1.0, self.limit),
                // Undoing an overlap would move whoever stands.
                (true, true) => (STANDOFF, self.limit.max(0.0)),
            };
        Self { share, limit, touching, ..self }
    }

    /// Takes the motion of a fixed body into the limits, and tells whoever is shoved. Its bodies count from `first`.
    #[inline]
    pub fn allow_for_holds(&mut self, sorted: &Sorted, first: usize, seconds: f32) {
        let ranks = [self.a, self.b].map(|body| first + body as usize);
        for (side, normal) in [self.normal, -self.normal].into_iter().enumerate() {
            let (rank, hold) = (ranks[side], sorted.traits[ranks[side]].hold);
            if matches!(hold, Hold::Free | Hold::Guided) {
                continue;
            }
            let [held] = sorted.held_among(rank..rank + 1) else { continue };
            let closing = normal.dot(held.velocity);
            if closing
                > if hold == Hold::Forced { 0.0 } else { sorted.traits[ranks[1 - side]].speed.min(self.hard_limit) }
            {
                self.touching[1 - side] |= Touching::SHOVER;
            }
            if hold == Hold::Fixed {
                self.hard_limit = (self.hard_limit - closing.max(normal.dot(held.stopping) / seconds)).max(0.0);
                self.limit = (self.limit - closing).min(self.hard_limit);
                self.share = side as f32;
            }
        }
    }

    /// Says whether the two were closing halfway to the hard limit, or more.
    #[inline(always)]
    pub fn solve(&self, velocities: &mut [Vec2]) -> bool {
        self.project(self.limit, self.share, velocities) > (self.hard_limit - self.limit) / 2.0
    }

    /// Keeps well within the hard limit, with even shares: a light body caught between a heavy one
    /// and a wall would otherwise take many sweeps. Says whether it had to do anything.
    #[inline(always)]
    pub fn firm_up(&self, velocities: &mut [Vec2]) -> bool {
        // Few need it, and the rest then need not wait for each other's writes.
        let needed = self.closing(velocities) > self.hard_limit / 2.0;
        if needed {
            let share = if self.share <= 0.0 || self.share == 1.0 { self.share } else { 0.5 };
            self.project(self.hard_limit / 2.0, share, velocities);
        }
        needed
    }

    #[inline(always)]
    fn closing(&self, velocities: &[Vec2]) -> f32 {
        self.normal.dot(velocities[self.a as usize] - velocities[self.b as usize])
    }

    #[inline(always)]
    fn project(&self, limit: f32, share: f32, velocities: &mut [Vec2]) -> f32 {
        let (a, b) = (velocities[self.a as usize], velocities[self.b as usize]);
        let excess = self.closing(velocities) - limit;
        let excess = if excess > 0.0 { excess } else { 0.0 };
        let share = if share == STANDOFF { self.share_in_a_standoff(a, b) } else { share };
        velocities[self.a as usize] = a - self.normal * share * excess;
        velocities[self.b as usize] = b + self.normal * (1.0 - share) * excess;
        excess
    }

    /// Out of line, so that a crowd without teams does not wait for its division.
    #[cold]
    #[inline(never)]
    fn share_in_a_standoff(&self, a: Vec2, b: Vec2) -> f32 {
        let (ours, theirs) = (self.normal.dot(a).max(0.0), (-self.normal.dot(b)).max(0.0));
        ours / (ours + theirs + f32::MIN_POSITIVE)
    }

    /// Slows whichever of the two is closing in until the hard limit holds, and says if it had to.
    /// Unlike a push, this cannot take a body into a wall.
    #[inline(always)]
    pub fn brake(&self, velocities: &mut [Vec2]) -> bool {
        let (a, b) = (self.a as usize, self.b as usize);
        let closing = [self.normal.dot(velocities[a]), -self.normal.dot(velocities[b])];
        let excess = closing[0] + closing[1] - self.hard_limit;
        if excess <= 1e-3 {
            return false;
        }
        // A little more than enough, so that a queue of them settles in a few rounds.
        let kept = (1.0 - 1.1 * excess / (closing[0].max(0.0) + closing[1].max(0.0))).max(0.0);
        for (body, _) in [a, b].into_iter().zip(closing).filter(|&(_, closing)| closing > 0.0) {
            velocities[body] *= kept;
        }
        true
    }
}

#[inline(never)]
fn cushions(sorted: &Sorted, a: [u32; LANES], b: [u32; LANES]) -> [f32; LANES] {
    let rest = sorted.cushion * PARKED;
    let is_on_its_way =
        |rank: u32| matches!(sorted.traits[rank as usize].presence, Presence::Walking | Presence::InFile);
    std::array::from_fn(|lane| if is_on_its_way(a[lane]) || is_on_its_way(b[lane]) { sorted.cushion } else { rest })
}

/// How readily a body backs off from a contact that lies along `normal`.
#[inline(always)]
fn yielding<S: Simd>(body: &Discs<S>, normal: Vec2s<S>) -> f32x16<S> {
    body.inverse_mass * (body.desired.dot(normal).max(0.0) / body.desired.length() + PASSIVE_YIELD)
}

#[inline(always)]
fn is_still<S: Simd>(body: &Discs<S>, speed: f32x16<S>) -> mask32x16<S> {
    body.is_standing() & body.velocity.dot(body.velocity).simd_lt(speed * speed * 0.0025)
}

/// Whom each of two bodies touches. In a crowd no branch on this could be foreseen, hence the table.
#[inline(always)]
fn touches(one: &Traits, other: &Traits, touch: bool) -> [Touching; 2] {
    const TOUCHES: [[Touching; 2]; 3] = [
        [Touching::empty(); 2],
        [Touching::BYSTANDER, Touching::WALKER],
        [Touching::COMPANION.union(Touching::SETTLED), Touching::COMPANION.union(Touching::WALKER)],
    ];
    let kinship = usize::from(touch) + usize::from(touch & (one.group == other.group) & (one.group != 0));
    [other, one]
        .map(|touched| TOUCHES[kinship][usize::from(matches!(touched.presence, Presence::Walking | Presence::InFile))])
}

/// Parts two bodies that stand on one point, each in a direction of its own.
#[cold]
fn any_direction(a: u32, b: u32) -> Vec2 {
    let scatter = |id: u32| Vec2::new(id.wrapping_mul(0xC13F_A9A9) as f32, id.wrapping_mul(0x91E1_0DA5) as f32);
    (scatter(b) - scatter(a)).normalize_or(Vec2::X)
}

#[cfg(test)]
mod tests;
