//! Works out the velocity that each agent wants.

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
use crate::scheduler::PathScheduler;

/// A walker slows down over the last stretch of this many seconds.
const BRAKING_SECONDS: f32 = 0.25;
/// Only a heap is this crowded. It spreads at this many radii a second, however slow its members.
const HEAP: f32 = 7.0;
const HEAP_SPEED: f32 = 12.0;
/// The longest step in a crowd, in radii.
const CROWDED_STEP: f32 = 0.8;
/// Agents take their turns in runs of this many, which lie together in memory.
const TURN_GROUP: u32 = 8;
/// All chasers look at their targets together, once in this many ticks, so that they share searches.
const CHASE_PERIOD: u64 = 4;

/// What one batch of agents has to tell.
#[derive(Default)]
pub(super) struct Batch {
    pub notes: Vec<(u32, Entity, Note)>,
    pub announcements: Vec<(Stretch, u32)>,
}

/// This tick's agents, as avoidance takes them.
#[derive(Resource, Default)]
pub(super) struct Bodies {
    pub all: Vec<Body>,
    pub batches: Vec<Batch>,
}

/// A grid as the loop over agents needs it.
struct Zone<'a> {
    grid: &'a NavGrid,
    /// The number of its first floor among those of all zones.
    first_floor: u32,
    /// The circles that get full detail; `None` if all of it does.
    interest: Option<Vec<(Vec2, f32)>>,
}

pub(super) fn follow_routes(
    mut agents: Query<(Entity, &mut Walker, &mut Journey, &Transform)>,
    interests: Query<(&PointOfInterest, &Transform, Option<&OnGrid>)>,
    grids: Grids,
    (clock, groups, traffic, scheduler): (Res<Clock>, Res<Groups>, Res<Traffic>, Res<PathScheduler>),
    mut bodies: ResMut<Bodies>,
) {
    let mut floors = 0;
    let zone = |grid: &'_ NavGrid, floors: &mut u32| std::mem::replace(floors, *floors + grid.planners.len() as u32);
    let interest = (!interests.is_empty()).then(Vec::new);
    let zones = grids
        .by_zone()
        .into_iter()
        .map(|grid| grid.map(|grid| Zone { grid, first_floor: zone(grid, &mut floors), interest: interest.clone() }));
    let mut zones: Vec<Option<Zone>> = zones.collect();
    for (point, transform, on) in &interests {
        if let Some(Zone { grid, interest: Some(circles), .. }) =
            grids.zone_of(on).and_then(|zone| zones[usize::from(zone)].as_mut())
        {
            circles.push((grid.to_cells(grid.frame.point_of(transform.translation)), point.radius / grid.cell_size()));
        }
    }

    let tables = agents.contiguous_iter_mut().expect("the components are stored in tables");
    let work: Vec<_> = tables
        .flat_map(|(entities, walkers, journeys, transforms)| {
            let (walkers, journeys) = (ContiguousMut::split(walkers).0, ContiguousMut::split(journeys).0);
            let own = walkers.chunks_mut(BATCH).zip(journeys.chunks_mut(BATCH));
            own.zip(entities.chunks(BATCH).zip(transforms.chunks(BATCH)))
        })
        .collect();
    let Bodies { all, batches } = &mut *bodies;
    all.resize(work.iter().map(|((walkers, _), _)| walkers.len()).sum(), Body::default());
    batches.resize_with(work.len(), Batch::default);
    let (mut rest, mut slots) = (all.as_mut_slice(), 0);
    let work = work.into_iter().zip(batches).map(|(agents, batch)| {
        let count = agents.0.0.len();
        slots += count as u32;
        (agents, batch, slots - count as u32, rest.split_off_mut(..count).unwrap_or_default())
    });

    let outlook = Outlook { clock: &clock, groups: &groups, traffic: &traffic, scheduler: &scheduler };
    for_each(
        &Pool::new(&clock.settings),
        work,
        |(((walkers, journeys), (entities, transforms)), batch, first, bodies)| {
            for (index, (walker, body)) in walkers.iter_mut().zip(bodies).enumerate() {
                walker.slot = first + index as u32;
                body.presence = Presence::Absent;
                if let Some(Some(zone)) = zones.get(usize::from(walker.planner.zone)) {
                    let mut agent = Follower {
                        entity: &entities[index],
                        walker,
                        journey: &mut journeys[index],
                        zone,
                        outlook: &outlook,
                        batch,
                    };
                    agent.follow(&transforms[index], body);
                }
            }
        },
    );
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
    fn follow(&mut self, transform: &Transform, body: &mut Body) {
        let clock = self.outlook.clock;
        if self.zone.grid.frame.point_of(transform.translation) != self.walker.written && !self.notice_move(transform) {
            return;
        }
        let regular = (clock.tick + u64::from(self.walker.id / TURN_GROUP)).is_multiple_of(PERIOD);
        match self.walker.mode {
            Mode::Off => return,
            Mode::Asleep => {}
            Mode::Far if !regular => return,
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
            floor: self.zone.first_floor + u32::from(walker.planner.class),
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
    #[inline]
    fn desired(&self, pace: f32, seconds: f32) -> Vec2 {
        let way = self.aim - self.position;
        let time = if self.braking { BRAKING_SECONDS.max(seconds) } else { seconds };
        way / (way.length() / pace).max(time)
    }
}
