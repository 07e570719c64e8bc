//! Keeping an eye on the entities that an order leads to, or away from.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::{Range, Targets};
use crate::agent::Walker;
use crate::entity_bits::EntityBits;
use crate::search::Reach;
use crate::world::{Clock, NavGrid};

/// The time over which a target's velocity is smoothed, since a game may move it in uneven steps.
const SMOOTHING_SECONDS: f32 = 0.05;
/// As multiples of the pursuer's speed: a slower target stands still, and a faster one has jumped.
const STILL: f32 = 0.01;
const JUMP: f32 = 8.0;
/// A chaser aims ahead by at most this many times the time that it would take to where its target is now.
const FURTHEST_LEAD: f32 = 2.0;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Pursuit {
    pub(super) targets: SmallVec<EntityBits, 1>,
    /// The id of the agent that it chases, if it does.
    pub(super) quarry: Option<u32>,
    /// Which of them was nearest at the last look, where that was, and the tick.
    nearest: u32,
    point: Vec2,
    seen_at: u64,
    velocity: Vec2,
    /// Where it was when the route was last fitted to it.
    pub(super) anchor: Vec2,
}

impl Pursuit {
    pub(super) fn new(targets: &[EntityBits]) -> Self {
        let (targets, zero) = (targets.into(), Vec2::ZERO);
        Self { targets, quarry: None, nearest: u32::MAX, point: zero, seen_at: 0, velocity: zero, anchor: zero }
    }

    /// That of the nearest target, in cells a second.
    #[inline]
    pub fn velocity(&self) -> Vec2 {
        self.velocity
    }

    /// Where the nearest target is, and what is in range of them all. `None` if none is on the grid.
    #[inline]
    pub(super) fn look(
        &mut self,
        range: Range,
        walker: &Walker,
        grid: &NavGrid,
        targets: &Targets,
        clock: &Clock,
    ) -> Option<(Vec2, Reach)> {
        let (mut reach, mut nearest) = (range.reach(walker.radius()), None::<(u32, Vec2)>);
        let onlooker = Some((walker.position(), range.most.max(range.least)));
        for (index, target) in (0..).zip(&self.targets) {
            let Some(it) = targets.sight(target.0, grid, onlooker).filter(|it| grid.check_point(it.point).is_ok())
            else {
                continue;
            };
            range.surround(&it, &mut reach);
            if nearest.is_none_or(|(_, best)| it.point.distance(walker.position()) < best.distance(walker.position())) {
                nearest = Some((index, it.point));
            }
        }
        let ((index, point), speed) = (nearest?, walker.body().speed);
        // A target that is seen on another sheet has not moved by that.
        let shift = grid.shift(point) - grid.shift(self.point);
        (self.point, self.anchor) = (self.point + shift, self.anchor + shift);
        let seconds = clock.tick.saturating_sub(self.seen_at) as f32 * clock.seconds;
        if seconds > 0.0 {
            let seen = (point - self.point) / seconds;
            let smoothed = self.velocity.lerp(seen, seconds / (seconds + SMOOTHING_SECONDS));
            let is_walking = index == self.nearest && (STILL * speed..JUMP * speed).contains(&smoothed.length());
            self.velocity = if is_walking { smoothed } else { Vec2::ZERO };
        }
        (self.nearest, self.point, self.seen_at) = (index, point, clock.tick);
        Some((point, reach))
    }

    /// How far the target will have gone when a chaser at some `pace` meets a place that moves with it, and that is
    /// now some `way` off.
    #[inline]
    pub(super) fn lead(&self, way: Vec2, pace: f32) -> Vec2 {
        let (receding, squared) = (way.dot(self.velocity), way.length_squared());
        let root = (receding * receding + (pace * pace - self.velocity.length_squared()) * squared).max(0.0).sqrt();
        let latest = FURTHEST_LEAD * squared.sqrt() / pace;
        self.velocity * if root > receding { (squared / (root - receding)).min(latest) } else { latest }
    }
}
