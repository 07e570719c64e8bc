//! Two bodies that may touch within a step.
//!
//! A contact has no friction, so crowds do not arch over doors. The body that is walking into the
//! other takes most of the correction, so pressure dies out along a queue instead of adding up.

use glam::Vec2;

use super::lanes::Disc;
use super::sort::{Sorted, Traits};
use super::{Meets, Presence};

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
const PASSIVE_GIVE: f32 = 0.4;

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
    /// What `a` and `b` feel.
    pub meets: [Meets; 2],
}

impl Contact {
    /// The contact between two ranks, and their overlap. `None` if neither can move.
    #[inline(always)]
    pub fn between(sorted: &Sorted, a: usize, b: usize, per_second: f32) -> Option<(Self, f32)> {
        let ((one, other), (us, them)) = ((&sorted.discs[a], &sorted.discs[b]), (&sorted.traits[a], &sorted.traits[b]));
        let (offset, touching) = (other.position() - one.position(), one.radius() + other.radius());
        let distance = offset.length();
        let normal = if distance > 1e-4 { offset * distance.recip() } else { any_direction(us.id, them.id) };
        let depth = 1.0 - distance / touching;
        let (mine, theirs) = match depth > overlap::HEAP {
            true => (f32::from(one.give() > 0.0), f32::from(other.give() > 0.0)),
            false => (yielding(one, normal), yielding(other, -normal)),
        };
        let creep = 0.05 * us.speed;
        let still = |disc: &Disc| disc.desired() == Vec2::ZERO && disc.velocity().length_squared() < creep * creep;
        let slop = if still(one) && still(other) { overlap::AT_REST } else { overlap::SLOP };
        let closing_to = |allowed: f32| (allowed - depth) * touching * per_second;
        let limit = closing_to(slop).max(-PARTING_SPEED * us.speed);
        let hard_limit = if depth > overlap::HEAP { f32::MAX } else { closing_to(overlap::DEEPEST).max(0.0) };
        let meets = if limit < us.speed { [feeling(us, them), feeling(them, us)] } else { [Meets::default(); 2] };
        let contact =
            Self { a: a as u32, b: b as u32, normal, limit, hard_limit, share: mine / (mine + theirs), meets };
        (mine + theirs > 0.0).then_some((contact, depth))
    }

    #[inline(always)]
    pub fn solve(&self, velocities: &mut [Vec2]) {
        self.project(self.limit, self.share, velocities);
    }

    /// Keeps well within the hard limit, with even shares: a light body caught between a heavy one
    /// and a wall would otherwise take many sweeps. Says whether it had to do anything.
    #[inline(always)]
    pub fn firm_up(&self, velocities: &mut [Vec2]) -> bool {
        let share = if self.share == 0.0 || self.share == 1.0 { self.share } else { 0.5 };
        self.project(self.hard_limit / 2.0, share, velocities) > 0.0
    }

    #[inline(always)]
    fn project(&self, limit: f32, share: f32, velocities: &mut [Vec2]) -> f32 {
        let (a, b) = (velocities[self.a as usize], velocities[self.b as usize]);
        let excess = self.normal.dot(a - b) - limit;
        let excess = if excess > 0.0 { excess } else { 0.0 };
        velocities[self.a as usize] = a - self.normal * share * excess;
        velocities[self.b as usize] = b + self.normal * (1.0 - share) * excess;
        excess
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

/// How readily a body backs off from a contact that lies along `normal`.
#[inline(always)]
fn yielding(disc: &Disc, normal: Vec2) -> f32 {
    let pressing = disc.desired().dot(normal).max(0.0) / (disc.desired().length() + 1e-6);
    disc.give() * (PASSIVE_GIVE + pressing)
}

#[inline(always)]
fn feeling(me: &Traits, other: &Traits) -> Meets {
    match (me.group == other.group && me.group != 0, other.presence == Presence::Walking) {
        (true, true) => Meets::COMPANION | Meets::WALKER,
        (true, false) => Meets::COMPANION | Meets::SETTLED,
        (false, true) => Meets::WALKER,
        (false, false) => Meets::BYSTANDER,
    }
}

/// Parts two bodies that stand on one point, each in a direction of its own.
#[cold]
fn any_direction(a: u32, b: u32) -> Vec2 {
    let scatter = |id: u32| Vec2::new(id.wrapping_mul(0xC13F_A9A9) as f32, id.wrapping_mul(0x91E1_0DA5) as f32);
    (scatter(b) - scatter(a)).normalize_or(Vec2::X)
}
