//! Hands the agents to avoidance, as bodies that want to move.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use bevy::ecs::change_detection::ContiguousMut;
use bevy::prelude::*;

use super::Stats;
use super::controls::Controls;
use super::pool::Pool;
use crate::agent::{AgentBody, Walker};
use crate::avoidance::{AvoidanceSettings, Body, CHUNK, Crowd, Neighbour, Presence, Stance, Surroundings, Touching};
use crate::grid::Floor;
use crate::search::Planner;
use crate::world::{Clock, Grids, NavGrid};

/// Only a heap is this crowded. It spreads at this many radii a second, however slow its members.
const HEAP: f32 = 7.0;
const HEAP_SPEED: f32 = 12.0;
/// How many times faster than in its last step one that is shoved may go.
const SHOVED: f32 = 1.5;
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
        let mut neighbours = self.crowd.neighbours_of(walker.body().slot as usize, &self.settings);
        neighbours.iter_mut().for_each(|it| it.position += walker.body().storey.shift());
        neighbours
    }
}

pub(super) fn avoid(
    mut walkers: Query<&mut Walker>,
    (mut avoidance, mut controls): (ResMut<Avoidance>, ResMut<Controls>),
    grids: Grids,
    clock: Res<Clock>,
    mut stats: ResMut<Stats>,
) {
    let floors_of = |grid: Option<_>| grid.into_iter().flat_map(NavGrid::planners).map(Planner::floor).collect();
    let zones: Vec<Vec<&Floor>> = grids.by_zone().into_iter().map(floors_of).collect();
    let Clock { settings, seconds, .. } = *clock;
    let around = Surroundings { zones: &zones, settings: settings.avoidance, seconds, simd: settings.simd };

    let tables = walkers.contiguous_iter_mut().expect("walkers are stored in tables");
    let mut chunks: Vec<_> = tables.flat_map(|table| ContiguousMut::split(table).0.chunks_mut(CHUNK)).collect();
    let renumber = AtomicBool::new(false);
    avoidance.crowd.step_chunks(
        &chunks.iter().map(|chunk| &**chunk).collect::<Vec<_>>(),
        // Each pass then works out only the fields that it reads.
        #[inline(always)]
        |walker, slot| {
            if walker.body().slot as usize != slot {
                renumber.store(true, Relaxed);
            }
            body_of(walker, seconds)
        },
        &mut controls.all,
        &around,
        &Pool::new(&settings),
    );
    if renumber.into_inner() {
        for (first, chunk) in (0..).step_by(CHUNK).zip(&mut chunks) {
            (first..).zip(chunk.iter_mut()).for_each(|(slot, walker)| walker.set_slot(slot));
        }
    }
    avoidance.settings = settings.avoidance;
    stats.overlap = avoidance.crowd.deepest_overlap();
}

#[inline(always)]
fn body_of(walker: &Walker, seconds: f32) -> Body {
    let (&AgentBody { position, step, radius, speed, frozen, role, .. }, life, intent) =
        (walker.body(), walker.life(), walker.intent());
    let presence = match () {
        () if !life.is_on_grid() || life.is_on_link() || walker.is_far() => Presence::Absent,
        () if walker.is_asleep() => Presence::Asleep,
        () if !life.is_ordered() || frozen || role.stance == Stance::Waiting => Presence::Resting,
        () if intent.in_file => Presence::InFile,
        () => Presence::Walking,
    };
    // Contacts cannot sort out a crowd whose steps are as long as its bodies.
    let limit = if step.crowding() > 1.0 { radius * (CROWDED_STEP / seconds) } else { f32::MAX };
    let speed = if step.crowding() > HEAP { speed.max(HEAP_SPEED * radius) } else { speed };
    // One that is shoved counts by its weight alone, and may turn back and gather speed to get away.
    let (speed, inverse_mass, recent_velocity) = match walker.touches(Touching::SHOVER) && !frozen {
        true => (speed.max(SHOVED * step.velocity.length()), walker.body().inverse_mass, Vec2::ZERO),
        false => (speed, intent.inverse_mass, walker.body().recent_velocity),
    };
    let goes = !frozen && (life.follows_route() || !intent.brakes);
    let &AgentBody { id, group, planner, layers, .. } = walker.body();
    Body {
        position: walker.on_plan(),
        storey: walker.body().storey,
        velocity: step.velocity,
        recent_velocity,
        desired: if goes { intent.velocity(position, limit, seconds) } else { Vec2::ZERO },
        radius,
        inverse_mass,
        speed: speed.min(limit),
        id,
        // One that stands on its way is no part of the pack at its goal.
        group: if life.is_ordered() && presence != Presence::Walking && presence != Presence::InFile {
            0
        } else {
            group
        },
        floor: planner.class,
        zone: planner.zone,
        layers,
        presence,
        role,
    }
}
