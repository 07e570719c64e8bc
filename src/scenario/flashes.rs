//! What has just happened that leaves no trace in the world.

use std::collections::VecDeque;

use bevy::prelude::*;

use crate::grid::Area;

/// How many ticks each kind is shown for.
const SHOT_TICKS: u32 = 4;
const REFUSAL_TICKS: u32 = 45;

/// The shots and refused buildings of the last moments, for drawing. They are no part of a snapshot.
#[derive(Resource, Default)]
pub struct Flashes {
    tick: u32,
    /// Each with its tick, the oldest first.
    shots: VecDeque<(u32, ([Vec2; 2], u8))>,
    refusals: VecDeque<(u32, Area)>,
}

impl Flashes {
    /// From where to where, and of which team.
    pub fn shots(&self) -> impl Iterator<Item = ([Vec2; 2], u8)> {
        self.shots.iter().map(|it| it.1)
    }

    /// The sites at which a tower would have sealed the way.
    pub fn refusals(&self) -> impl Iterator<Item = Area> {
        self.refusals.iter().map(|it| it.1)
    }

    pub(super) fn shot(&mut self, from: Vec2, to: Vec2, team: u8) {
        self.shots.push_back((self.tick, ([from, to], team)));
    }

    pub(super) fn refusal(&mut self, site: Area) {
        self.refusals.push_back((self.tick, site));
    }

    pub(super) fn fade(mut flashes: ResMut<Self>) {
        flashes.tick = flashes.tick.wrapping_add(1);
        let now = flashes.tick;
        while flashes.shots.pop_front_if(|it| now.wrapping_sub(it.0) > SHOT_TICKS).is_some() {}
        while flashes.refusals.pop_front_if(|it| now.wrapping_sub(it.0) > REFUSAL_TICKS).is_some() {}
    }
}
