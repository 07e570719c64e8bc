//! Has the agents whose turn it is take their bearings, in parallel.

use bevy::ecs::change_detection::ContiguousMut;
use bevy::prelude::*;

use super::desk::Clock;
use super::gridlock::Gridlocks;
use super::groups::Groups;
use super::nav_grid::Grids;
use super::pool::{BATCH, Pool};
use super::survey::{Note, Outlook, PERIOD, Survey};
use super::traffic::{Stretch, Traffic};
use super::walker::Mode;
use super::{Journey, NavGrid, OnGrid, PointOfInterest, Walker};
use crate::avoidance::for_each;
use crate::grid::cell_of;
use crate::prefetch::prefetch;
use crate::scheduler::PathScheduler;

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

#[derive(Resource, Default, Deref, DerefMut)]
pub(super) struct Batches(Vec<Batch>);

/// A grid as the loop over agents needs it.
struct Zone<'a> {
    grid: &'a NavGrid,
    /// The circles that get full detail; `None` if all of it does.
    interest: Option<Vec<(Vec2, f32)>>,
}

type Interests<'w, 's> = Query<'w, 's, (&'static PointOfInterest, &'static Transform, Option<&'static OnGrid>)>;

fn zones<'a>(grids: &'a Grids, interests: &Interests) -> Vec<Option<Zone<'a>>> {
    let zone = |grid| Zone { grid, interest: (!interests.is_empty()).then(Vec::new) };
    let mut zones: Vec<_> = grids.by_zone().into_iter().map(|grid| grid.map(zone)).collect();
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
    (clock, scheduler): (Res<Clock>, Res<PathScheduler>),
    (groups, gridlocks, traffic): (Res<Groups>, Res<Gridlocks>, Res<Traffic>),
    mut batches: ResMut<Batches>,
) {
    let zones = zones(&grids, &interests);
    let outlook =
        &Outlook { clock: &clock, groups: &groups, gridlocks: &gridlocks, traffic: &traffic, scheduler: &scheduler };
    let mut slices = Vec::new();
    for (entities, walkers, journeys, transforms) in agents.contiguous_iter_mut().expect("components are in tables") {
        let (walkers, journeys) = (ContiguousMut::split(walkers).0, ContiguousMut::split(journeys).0);
        let columns = entities
            .chunks(BATCH)
            .zip(transforms.chunks(BATCH))
            .zip(walkers.chunks_mut(BATCH).zip(journeys.chunks_mut(BATCH)));
        for ((entities, transforms), (walkers, journeys)) in columns {
            slices.push(Slice { entities, transforms, walkers, journeys });
        }
    }
    batches.resize_with(slices.len(), Batch::default);
    for_each(&Pool::new(&clock.settings), slices.into_iter().zip(batches.iter_mut()), |(mut slice, batch)| {
        // Those whose turn it is go last, by when their journeys have reached the cache.
        let mut turns = std::mem::take(&mut batch.turns);
        for index in 0..slice.walkers.len() {
            let walker = &slice.walkers[index];
            if walker.mode != Mode::Asleep && walker.has_turn(clock.tick) {
                prefetch(slice.journeys.get(index));
                turns.push(index as u16);
            } else if walker.mode != Mode::Far {
                slice.follow(index, false, &zones, outlook, batch);
            }
        }
        for (nth, index) in turns.iter().copied().map(usize::from).enumerate() {
            if let Some(&soon) = turns.get(nth + LOOK_AHEAD) {
                slice.prefetch_surroundings(soon.into(), &zones);
            }
            slice.follow(index, true, &zones, outlook, batch);
        }
        turns.clear();
        batch.turns = turns;
    });
}

/// Some rows of a table of agents.
struct Slice<'a> {
    entities: &'a [Entity],
    transforms: &'a [Transform],
    walkers: &'a mut [Walker],
    journeys: &'a mut [Journey],
}

impl Slice<'_> {
    #[inline(always)]
    fn follow(&mut self, index: usize, regular: bool, zones: &[Option<Zone>], outlook: &Outlook, batch: &mut Batch) {
        let (entity, walker, journey) = (&self.entities[index], &mut self.walkers[index], &mut self.journeys[index]);
        if let Some(Some(zone)) = zones.get(usize::from(walker.planner.zone)) {
            Follower { entity, walker, journey, zone, outlook, batch }.follow(regular, &self.transforms[index]);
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
    fn follow(&mut self, regular: bool, transform: &Transform) {
        let clock = self.outlook.clock;
        if self.zone.grid.frame.point_of(transform.translation) != self.walker.written && !self.notice_move(transform) {
            return;
        }
        let walker = &*self.walker;
        if matches!(walker.mode, Mode::Off | Mode::Asleep) {
            return;
        }
        let close = walker.radius / 2.0 + walker.pace * clock.seconds;
        let at_aim = walker.is_under_way() && walker.position.distance_squared(walker.aim) < close * close;
        if regular || at_aim || walker.due {
            self.survey(regular);
        }
        if self.walker.chasing && (clock.tick.is_multiple_of(CHASE_PERIOD) || self.walker.mode == Mode::Far) {
            self.note(Note::Chase);
        }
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
        let planner = &*grid.planners.classes[usize::from(self.walker.planner.class)];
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
    #[inline]
    fn has_turn(&self, tick: u64) -> bool {
        (tick + u64::from(self.id / TURN_GROUP)).is_multiple_of(PERIOD)
    }
}
