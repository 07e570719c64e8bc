//! What a mechanism has to go on.

use bevy::prelude::*;

use crate::agent::{Intent, Walker};
use crate::grid::Floor;
use crate::path::{self, Journey};
use crate::world::{Clock, NavGrid};

/// One agent, at its steering update.
#[derive(Clone, Copy)]
pub(crate) struct Situation<'a> {
    pub walker: &'a Walker,
    pub journey: &'a Journey,
    pub grid: &'a NavGrid,
    pub floor: &'a Floor,
    pub clock: &'a Clock,
    /// What it would do if it were alone.
    pub intent: Intent,
    /// Seconds since its last update.
    pub elapsed: f32,
}

impl Situation<'_> {
    #[inline]
    pub(super) fn sees(&self, point: Vec2) -> bool {
        path::sees(self.walker, point, self.floor)
    }

    /// The length of the way left.
    #[inline]
    pub(super) fn left(&self) -> f32 {
        self.journey.corridor.left(self.walker.position())
    }
}
