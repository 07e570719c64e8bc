//! Works out the velocity that each agent wants.

use std::sync::Arc;

use bevy::ecs::change_detection::ContiguousMut;
use bevy::prelude::*;

use super::desk::Clock;
use super::groups::Groups;
use super::nav_grid::Grids;
use super::pool::{BATCH, Pool};
use super::survey::{Note, Outlook, PERIOD, Survey};
use super::traffic::{Stretch, Traffic};
use super::walker::Mode;
use super::{Journey, NavGrid, OnGrid, PointOfInterest, Walker};
use crate::avoidance::{Body, Presence, for_each};
use crate::grid::cell_of;
use crate::prefetch::prefetch;
use crate::scheduler::PathScheduler;
use crate::search::Planner;

/// A walker slows down over the last stretch of this many seconds.
const BRAKING_SECONDS: f32 = 0.25;
/// Only a heap is this crowded. It spreads at this many radii a second, however slow its members.
const HEAP: f32 = 7.0;
const HEAP_SPEED: f32 = 12.0;
/// The longest step in a crowd, in radii.
const CROWDED_STEP: f32 = 0.8;
/// Agents take their turns in runs of this many, which lie together in memory.
const TURN_GROUP: u32 = 8;
/// How many surveys ahead scattered memory is asked for.
const LOOK_AHEAD: usize = 4;
/// All chasers look at their targets together, once in this many ticks, so that they share searches.
const CHASE_PERIOD: u64 = 4;

/// What one batch of agents has to tell.
#[derive(Default)]
pub(super) struct Batch {
    pub notes: Vec<(u32, Entity, Note)>,
    pub announcements: Vec<(Stretch, u32)>,
    /// The rows whose turn it is.
    turns: Vec<u16>,
}

/// This tick's agents, as avoidance takes them.
#[derive(Resource, Default)]
pub(super) struct Bodies {
    pub all: Vec<Body>,
    pub batches: Vec<Batch>,
    /// What the bodies refer to, which a game's system may change before avoidance has run.
    pub zone_sizes: Vec<IVec2>,
    pub planners: Vec<Arc<Planner>>,
}

/// A grid as the loop over agents needs it.
struct Zone<'a> {
    grid: &'a NavGrid,
    /// The number of its first floor among those of all zones.
    first_floor: u32,
    /// The circles that get full detail; `None` if all of it does.
    interest: Option<Vec<(Vec2, f32)>>,
}

impl Zone<'_> {
    #[inline]
    fn floor_of(&self, walker: &Walker) -> u32 {
        self.first_floor + u32::from(walker.planner.class)
    }
}

type Interests<'w, 's> = Query<'w, 's, (&'static PointOfInterest, &'static Transform, Option<&'static OnGrid>)>;

/// Lists the zones, and notes in `bodies` what avoidance will need of them.
fn zones<'a>(grids: &'a Grids, interests: &Interests, bodies: &mut Bodies) -> Vec<Option<Zone<'a>>> {
    bodies.zone_sizes.clear();
    let mut zones = Vec::new();
    for grid in grids.by_zone() {
        let first_floor = bodies.planners.len() as u32;
        bodies.zone_sizes.push(grid.map_or(IVec2::ZERO, |grid| grid.size()));
        bodies.planners.extend(grid.iter().flat_map(|grid| &grid.planners).cloned());
        zones.push(grid.map(|grid| Zone { grid, first_floor, interest: (!interests.is_empty()).then(Vec::new) }));
    }
    for (point, transform, on) in interests {
        let zone = grids.zone_of(on).and_then(|zone| zones.get_mut(usize::from(zone))?.as_mut());
        if let Some(Zone { grid, interest: Some(circles), .. }) = zone {
            circles.push((grid.to_cells(grid.point_of(transform.translation)), point.radius / grid.cell_size()));
        }
    }
    zones
}

pub(super) fn follow_routes(
    mut agents: Query<(Entity, &mut Walker, &mut Journey, &Transform)>,
    interests: Interests,
    grids: Grids,
    (clock, groups, traffic, scheduler): (Res<Clock>, Res<Groups>, Res<Traffic>, Res<PathScheduler>),
    mut bodies: ResMut<Bodies>,
) {
    let zones = zones(&grids, &interests, &mut bodies);
    let outlook = &Outlook { clock: &clock, groups: &groups, traffic: &traffic, scheduler: &scheduler };
    let (mut slices, mut count) = (Vec::new(), 0);
    for (entities, walkers, journeys, transforms) in agents.contiguous_iter_mut().expect("components are in tables") {
        let (walkers, journeys) = (ContiguousMut::split(walkers).0, ContiguousMut::split(journeys).0);
        let columns = entities
            .chunks(BATCH)
            .zip(transforms.chunks(BATCH))
            .zip(walkers.chunks_mut(BATCH).zip(journeys.chunks_mut(BATCH)));
        for ((entities, transforms), (walkers, journeys)) in columns {
            slices.push(Slice { first_slot: count as u32, entities, transforms, walkers, journeys });
            count += entities.len();
        }
    }
    let Bodies { all, batches, .. } = &mut *bodies;
    all.resize(count, Body::default());
    batches.resize_with(slices.len(), Batch::default);
    let mut unclaimed = all.as_mut_slice();
    let work =
        slices.into_iter().map(|slice| (unclaimed.split_off_mut(..slice.entities.len()).unwrap_or_default(), slice));
    for_each(&Pool::new(&clock.settings), work.zip(batches), |((bodies, mut slice), batch)| {
        // Those whose turn it is go last, by when their journeys have reached the cache.
        let mut turns = std::mem::take(&mut batch.turns);
        for (index, body) in bodies.iter_mut().enumerate() {
            let (walker, slot) = (&mut slice.walkers[index], slice.first_slot + index as u32);
            if walker.mode == Mode::Asleep
                && walker.slot == slot
                && walker.sleeps_on(body, &slice.transforms[index], &zones)
            {
                continue;
            }
            (walker.slot, body.presence) = (slot, Presence::Absent);
            if walker.has_turn(clock.tick) && walker.mode != Mode::Asleep {
                prefetch(slice.journeys.get(index));
                turns.push(index as u16);
            } else if walker.mode != Mode::Far {
                slice.follow(index, false, &zones, outlook, batch, body);
            }
        }
        for (nth, index) in turns.iter().copied().map(usize::from).enumerate() {
            if let Some(&soon) = turns.get(nth + LOOK_AHEAD) {
                slice.prefetch_surroundings(soon.into(), &zones);
            }
            slice.follow(index, true, &zones, outlook, batch, &mut bodies[index]);
        }
        turns.clear();
        batch.turns = turns;
    });
}

/// Some rows of a table of agents.
struct Slice<'a> {
    first_slot: u32,
    entities: &'a [Entity],
    transforms: &'a [Transform],
    walkers: &'a mut [Walker],
    journeys: &'a mut [Journey],
}

impl Slice<'_> {
    #[inline(always)]
    fn follow(
        &mut self,
        index: usize,
        regular: bool,
        zones: &[Option<Zone>],
        outlook: &Outlook,
        batch: &mut Batch,
        body: &mut Body,
    ) {
        let (entity, walker, journey) = (&self.entities[index], &mut self.walkers[index], &mut self.journeys[index]);
        if let Some(Some(zone)) = zones.get(usize::from(walker.planner.zone)) {
            Follower { entity, walker, journey, zone, outlook, batch }.follow(regular, &self.transforms[index], body);
        }
    }

    #[inline]
    fn prefetch_surroundings(&self, index: usize, zones: &[Option<Zone>]) {
        let walker = &self.walkers[index];
        prefetch(self.journeys[index].ahead().first());
        prefetch(self.transforms.get(index));
        if let Some(Some(zone)) = zones.get(usize::from(walker.planner.zone)) {
            prefetch(zone.grid.terrain_at(walker.position.as_ivec2()));
        }
    }
}

struct Follower<'a> {
    entity: &'a Entity,
    walker: &'a mut Walker,
    journey: &'a mut Journey,
    zone: &'a Zone<'a>,
    outlook: &'a Outlook<'a>,
    batch: &'a mut Batch,
}

impl Follower<'_> {
    #[inline(always)]
    fn follow(&mut self, regular: bool, transform: &Transform, body: &mut Body) {
        let clock = self.outlook.clock;
        if self.zone.grid.frame.point_of(transform.translation) != self.walker.written && !self.notice_move(transform) {
            return;
        }
        match self.walker.mode {
            Mode::Off => return,
            Mode::Asleep => {}
            _ => {
                let walker = &*self.walker;
                let close = walker.radius / 2.0 + walker.pace * clock.seconds;
                let at_aim = walker.is_under_way() && walker.position.distance_squared(walker.aim) < close * close;
                if regular || at_aim || walker.due {
                    self.survey(regular);
                }
                if self.walker.chasing && (clock.tick.is_multiple_of(CHASE_PERIOD) || self.walker.mode == Mode::Far) {
                    self.note(Note::Chase);
                }
            }
        }
        let walker = &*self.walker;
        let presence = match walker.mode {
            Mode::Off | Mode::Crossing | Mode::Far => return,
            Mode::Asleep => Presence::Asleep,
            _ if walker.settled || walker.frozen => Presence::Resting,
            _ => Presence::Walking,
        };
        // Contacts cannot sort out a crowd whose steps are as long as its bodies.
        let limit = if walker.step.crowding > 1.0 { CROWDED_STEP * walker.radius / clock.seconds } else { f32::MAX };
        let goes = !walker.frozen && (walker.mode == Mode::Walking || !walker.braking);
        *body = Body {
            position: walker.position,
            velocity: walker.step.velocity,
            desired: if goes { walker.desired(walker.pace.min(limit), clock.seconds) } else { Vec2::ZERO },
            radius: walker.radius,
            give: walker.give,
            speed: if walker.step.crowding > HEAP {
                walker.speed.max(HEAP_SPEED * walker.radius)
            } else {
                walker.speed
            }
            .min(limit),
            id: walker.id,
            group: walker.group,
            floor: self.zone.floor_of(walker),
            zone: walker.planner.zone,
            layers: walker.layers,
            presence,
        };
    }

    fn note(&mut self, note: Note) {
        self.batch.notes.push((self.walker.id, *self.entity, note));
    }

    /// Deals with a `Transform` that the game has moved, and says whether the agent is on its grid.
    #[inline(never)]
    fn notice_move(&mut self, transform: &Transform) -> bool {
        let was_off = self.walker.mode == Mode::Off;
        match self.walker.follow_transform(transform, self.zone.grid) {
            Err(_) if was_off => return false,
            Ok(false) => return true,
            Ok(true) if !was_off => self.note(Note::Teleported),
            _ => {
                self.note(Note::OffGrid);
                return false;
            }
        }
        self.walker.stand();
        true
    }

    #[inline(never)]
    fn survey(&mut self, regular: bool) {
        let grid = self.zone.grid;
        let planner = &*grid.planners[usize::from(self.walker.planner.class)];
        let walker = &mut *self.walker;
        if regular && walker.is_under_way() {
            let outside = |&(centre, radius): &(Vec2, f32)| centre.distance_squared(walker.position) > radius * radius;
            let unseen = self.zone.interest.as_ref().is_some_and(|circles| circles.iter().all(outside));
            let far =
                unseen && !walker.frozen && !walker.velocity_only && !planner.floor().is_wall(cell_of(walker.position));
            walker.mode = if far { Mode::Far } else { Mode::Walking };
        }
        let announcements = &mut self.batch.announcements;
        let mut survey = Survey {
            walker,
            journey: self.journey,
            grid,
            planner,
            outlook: self.outlook,
            regular,
            notes: default(),
            announcements,
        };
        survey.run();
        for note in survey.notes {
            self.note(note);
        }
    }
}

impl Walker {
    /// Whether the body that a sleeper had in the last tick still stands for it.
    #[inline]
    fn sleeps_on(&self, body: &Body, transform: &Transform, zones: &[Option<Zone>]) -> bool {
        let Some(Some(zone)) = zones.get(usize::from(self.planner.zone)) else { return false };
        (body.presence, body.id, body.floor) == (Presence::Asleep, self.id, zone.floor_of(self))
            && body.position == self.position
            && zone.grid.frame.point_of(transform.translation) == self.written
    }

    #[inline]
    fn has_turn(&self, tick: u64) -> bool {
        (tick + u64::from(self.id / TURN_GROUP)).is_multiple_of(PERIOD)
    }

    #[inline]
    fn desired(&self, pace: f32, seconds: f32) -> Vec2 {
        let way = self.aim - self.position;
        let time = if self.braking { BRAKING_SECONDS.max(seconds) } else { seconds };
        way / (way.length() / pace).max(time)
    }
}
