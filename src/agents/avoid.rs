//! Hands the agents to avoidance, as bodies that want to move.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use bevy::ecs::change_detection::ContiguousMut;
use bevy::prelude::*;

use super::desk::Clock;
use super::nav_grid::Grids;
use super::pool::Pool;
use super::walker::Mode;
use super::{NavGrid, Walker};
use crate::Stats;
use crate::avoidance::{AvoidanceSettings, Body, CHUNK, Crowd, Neighbour, Presence, Surroundings};
use crate::grid::Floor;
use crate::search::Planner;

/// A walker slows down over the last stretch of this many seconds.
const BRAKING_SECONDS: f32 = 0.25;
/// Only a heap is this crowded. It spreads at this many radii a second, however slow its members.
const HEAP: f32 = 7.0;
const HEAP_SPEED: f32 = 12.0;
/// The longest step in a crowd, in radii.
const CROWDED_STEP: f32 = 0.8;

/// What avoidance saw in the last tick.
#[derive(Resource, Default)]
pub struct Avoidance {
    pub(super) crowd: Crowd,
    settings: AvoidanceSettings,
}

impl Avoidance {
    /// The neighbours that an agent steered round, with the velocities that each allowed, in cells.
    pub fn neighbours_of(&self, walker: &Walker) -> Vec<Neighbour> {
        self.crowd.neighbours_of(walker.slot as usize, &self.settings)
    }
}

pub(super) fn avoid(
    mut walkers: Query<&mut Walker>,
    mut avoidance: ResMut<Avoidance>,
    grids: Grids,
    clock: Res<Clock>,
    mut stats: ResMut<Stats>,
) {
    let floors_of = |grid: Option<_>| grid.into_iter().flat_map(NavGrid::planners).map(Planner::floor).collect();
    let zones: Vec<Vec<&Floor>> = grids.by_zone().into_iter().map(floors_of).collect();
    let Clock { settings, seconds, .. } = *clock;
    let around = Surroundings { zones: &zones, settings: settings.avoidance, seconds, simd: settings.simd };

    let tables = walkers.contiguous_iter_mut().expect("walkers are stored in tables");
    let mut piles: Vec<_> = tables.flat_map(|table| ContiguousMut::split(table).0.chunks_mut(CHUNK)).collect();
    let renumber = AtomicBool::new(false);
    avoidance.crowd.step_chunks(
        &piles.iter().map(|pile| &**pile).collect::<Vec<_>>(),
        // Each pass then works out only the fields that it reads.
        #[inline(always)]
        |walker, slot| {
            if walker.slot as usize != slot {
                renumber.store(true, Relaxed);
            }
            walker.body(seconds)
        },
        &around,
        &Pool::new(&settings),
    );
    if renumber.into_inner() {
        for (first, pile) in (0..).step_by(CHUNK).zip(&mut piles) {
            (first..).zip(pile.iter_mut()).for_each(|(slot, walker)| walker.slot = slot);
        }
    }
    avoidance.settings = settings.avoidance;
    stats.overlap = avoidance.crowd.deepest_overlap();
}

impl Walker {
    #[inline(always)]
    fn body(&self, seconds: f32) -> Body {
        let presence = match self.mode {
            Mode::Off | Mode::Crossing | Mode::Far => Presence::Absent,
            Mode::Asleep => Presence::Asleep,
            _ if self.settled || self.frozen => Presence::Resting,
            _ => Presence::Walking,
        };
        // Contacts cannot sort out a crowd whose steps are as long as its bodies.
        let limit = if self.step.crowding() > 1.0 { self.radius * (CROWDED_STEP / seconds) } else { f32::MAX };
        let speed = if self.step.crowding() > HEAP { self.speed.max(HEAP_SPEED * self.radius) } else { self.speed };
        let goes = !self.frozen && (self.mode == Mode::Walking || !self.braking);
        Body {
            position: self.position,
            velocity: self.step.velocity,
            desired: if goes { self.desired(self.pace.min(limit), seconds) } else { Vec2::ZERO },
            radius: self.radius,
            inverse_mass: self.give,
            speed: speed.min(limit),
            id: self.id,
            group: self.group,
            floor: self.planner.class,
            zone: self.planner.zone,
            layers: self.layers,
            presence,
        }
    }

    #[inline]
    fn desired(&self, pace: f32, seconds: f32) -> Vec2 {
        let way = self.aim - self.position;
        let time = if self.braking { BRAKING_SECONDS.max(seconds) } else { seconds };
        way * (pace / way.length().max(pace * time).max(f32::MIN_POSITIVE))
    }
}
