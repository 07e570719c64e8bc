//! Gives the agents whose turn it is their steering update, in parallel.

use bevy::ecs::change_detection::ContiguousMut;
use bevy::prelude::*;

use super::arbiter::{Arbiter, Event, Surroundings};
use super::crossings::AtLink;
use super::parents::Parents;
use super::pool::{BATCH, Pool};
use crate::agent::{Bearing, Moved, Transition, UPDATE_PERIOD, Walker};
use crate::avoidance::{Touching, for_each};
use crate::crowd::escape::CallsForRoom;
use crate::crowd::pibt::ROUND;
use crate::crowd::surround::{Stand, Stands, StandsWanted};
use crate::crowd::thresholds::LinkQueues;
use crate::crowd::traffic::{HoldUp, TrafficField};
use crate::crowd::{CrowdState, Groups};
use crate::orders::{Order, Ranks, Squads, Targets};
use crate::path::{self, Journey};
use crate::prefetch::prefetch;
use crate::search::Reach;
use crate::world::{Clock, Company, Grids, NavGrid, OnGrid, PointOfInterest, Poses, in_world};

/// How many updates ahead scattered memory is asked for.
const LOOK_AHEAD: usize = 4;

/// What one batch of agents has to tell.
#[derive(Default)]
pub(super) struct Batch {
    pub events: Vec<(u32, Entity, Event)>,
    pub hold_ups: Vec<HoldUp>,
    pub at_links: Vec<(u32, Entity, AtLink)>,
    /// Those who take part in this tick's round of the solver for narrow ground.
    pub in_narrows: Vec<Concerned>,
    /// Those whose routes are due for a review.
    pub reviews: Vec<(u32, Entity)>,
    wants_stands: bool,
    /// The rows whose turn it is.
    turns: Vec<u16>,
}

pub(super) struct Concerned {
    pub company: Company,
    pub id: u32,
    pub entity: Entity,
    pub is_awake: bool,
}

#[derive(Resource, Default, Deref, DerefMut)]
pub(super) struct Batches(Vec<Batch>);

/// A grid as the loop over agents needs it.
struct Zone<'a> {
    grid: &'a NavGrid,
    /// The circles that get full detail, on every storey; `None` if all of it does.
    interest: Option<Vec<(Vec2, f32)>>,
}

type Interests<'w, 's> = (Query<'w, 's, (&'static PointOfInterest, Entity, Option<&'static OnGrid>)>, Poses<'w, 's>);

fn zones<'a>(grids: &'a Grids, (interests, poses): &Interests) -> Vec<Option<Zone<'a>>> {
    let zone = |grid| Zone { grid, interest: (!interests.is_empty()).then(Vec::new) };
    let mut zones: Vec<_> = grids.by_zone().into_iter().map(|grid| grid.map(zone)).collect();
    for (point, entity, on) in interests {
        let zone = grids.zone_of(on).and_then(|zone| zones.get_mut(usize::from(zone))?.as_mut());
        if let (Some(Zone { grid, interest: Some(circles), .. }), Some(pose)) = (zone, poses.of(entity)) {
            circles.push((
                grid.frame.in_cells(grid.point_of(pose.translation.as_vec3())),
                point.radius / grid.cell_size(),
            ));
        }
    }
    zones
}

type Row<'a> = (
    Entity,
    &'a mut Walker,
    &'a mut Journey,
    &'a mut CrowdState,
    &'a Transform,
    Option<&'a ChildOf>,
    Option<&'a Ranks>,
    Option<&'a Bearing>,
);

/// Lists in parallel where the agents stand.
fn find_stands(slices: &[Slice], zones: &[Option<Zone>], pool: &Pool) -> Stands {
    let mut lists = vec![Vec::new(); slices.len()];
    for_each(pool, slices.iter().zip(&mut lists), |(slice, list)| {
        let parts = |index: usize| move || (&slice.journeys[index], &slice.crowds[index].approach);
        for (index, walker) in slice.walkers.iter().enumerate() {
            if let Some((place, stand)) = Stand::of(walker, parts(index))
                && let Some(Some(zone)) = zones.get(usize::from(walker.zone()))
            {
                zone.grid.copies(place).for_each(|place| list.push((place, stand)));
            }
        }
    });
    Stands::new(lists.concat())
}

pub(super) fn update_intents(
    mut agents: Query<Row>,
    interests: Interests,
    grids: Grids,
    (clock, parents): (Res<Clock>, Res<Parents>),
    (groups, field, calls): (Res<Groups>, Res<TrafficField>, Res<CallsForRoom>),
    (targets, squads, queues): (Targets, Res<Squads>, Res<LinkQueues>),
    (mut batches, mut wanted): (ResMut<Batches>, ResMut<StandsWanted>),
) {
    let zones = zones(&grids, &interests);
    let mut slices = Vec::new();
    for (entities, walkers, journeys, crowds, transforms, children, ranks, bearings) in
        agents.contiguous_iter_mut().expect("components are in tables")
    {
        let (walkers, journeys) = (ContiguousMut::split(walkers).0, ContiguousMut::split(journeys).0);
        let columns = entities
            .chunks(BATCH)
            .zip(transforms.chunks(BATCH))
            .zip(walkers.chunks_mut(BATCH).zip(journeys.chunks_mut(BATCH)))
            .zip(ContiguousMut::split(crowds).0.chunks_mut(BATCH));
        let (mut children, mut ranks) = (children.map(|all| all.chunks(BATCH)), ranks.map(|all| all.chunks(BATCH)));
        let mut bearings = bearings.map(|all| all.chunks(BATCH));
        for (((entities, transforms), (walkers, journeys)), crowds) in columns {
            let children = children.as_mut().and_then(Iterator::next).unwrap_or_default();
            let ranks = ranks.as_mut().and_then(Iterator::next).unwrap_or_default();
            let (bearings, parents) = (bearings.as_mut().and_then(Iterator::next).unwrap_or_default(), &*parents);
            slices.push(Slice { entities, transforms, children, ranks, bearings, parents, walkers, journeys, crowds });
        }
    }
    batches.resize_with(slices.len(), Batch::default);
    let (pool, clock, targets) = (&Pool::new(&clock.settings), &*clock, &targets);
    let stands = &if clock.tick <= wanted.0 { find_stands(&slices, &zones, pool) } else { default() };
    let around = &Surroundings {
        clock,
        groups: &groups,
        calls: &calls,
        field: &field,
        stands,
        squads: &squads,
        queues: &queues,
        targets,
    };
    for_each(pool, slices.into_iter().zip(batches.iter_mut()), |(mut slice, batch)| {
        // Those whose turn it is go last, by when their journeys have reached the cache.
        let mut turns = std::mem::take(&mut batch.turns);
        for index in 0..slice.walkers.len() {
            let walker = &slice.walkers[index];
            if !walker.is_asleep() && walker.has_turn(clock.tick) && !walker.dozes(clock.tick) {
                prefetch(slice.journeys.get(index));
                prefetch(slice.crowds.get(index));
                turns.push(index as u16);
            } else if !walker.is_far() {
                slice.follow(index, false, &zones, around, batch);
            }
        }
        for (nth, index) in turns.iter().copied().map(usize::from).enumerate() {
            if let Some(&soon) = turns.get(nth + LOOK_AHEAD) {
                slice.prefetch_surroundings(soon.into(), &zones);
            }
            slice.follow(index, true, &zones, around, batch);
        }
        turns.clear();
        batch.turns = turns;
    });
    if batches.iter_mut().fold(false, |any, batch| std::mem::take(&mut batch.wants_stands) | any) {
        wanted.0 = clock.tick + UPDATE_PERIOD;
    }
}

/// Some rows of a table of agents.
struct Slice<'a> {
    entities: &'a [Entity],
    transforms: &'a [Transform],
    /// Empty if they have no parents.
    children: &'a [ChildOf],
    /// Likewise, if they have had no group order, or have no facing.
    ranks: &'a [Ranks],
    bearings: &'a [Bearing],
    parents: &'a Parents,
    walkers: &'a mut [Walker],
    journeys: &'a mut [Journey],
    crowds: &'a mut [CrowdState],
}

impl Slice<'_> {
    #[inline(always)]
    fn follow(
        &mut self,
        index: usize,
        regular: bool,
        zones: &[Option<Zone>],
        around: &Surroundings,
        batch: &mut Batch,
    ) {
        let (entity, walker, journey) = (&self.entities[index], &mut self.walkers[index], &mut self.journeys[index]);
        if let Some(Some(zone)) = zones.get(usize::from(walker.zone())) {
            let place = in_world(self.transforms[index].translation, self.parents.of(self.children.get(index)));
            let (crowd, ranks, bearing) = (&mut self.crowds[index], self.ranks.get(index), self.bearings.get(index));
            Follower { entity, walker, journey, crowd, ranks, bearing, zone, around, batch }.follow(regular, place);
            if walker.is_in_narrows() && around.clock.tick.is_multiple_of(ROUND) {
                let (company, is_awake) = (walker.company(), !walker.is_asleep());
                batch.in_narrows.push(Concerned { company, id: walker.id(), entity: *entity, is_awake });
            }
        }
    }

    #[inline]
    fn prefetch_surroundings(&self, index: usize, zones: &[Option<Zone>]) {
        let walker = &self.walkers[index];
        prefetch(self.journeys[index].ahead().first());
        prefetch(self.transforms.get(index));
        if let Some(Some(zone)) = zones.get(usize::from(walker.zone())) {
            prefetch(zone.grid.terrain_at(walker.position().as_ivec2()));
        }
    }
}

struct Follower<'a> {
    entity: &'a Entity,
    walker: &'a mut Walker,
    journey: &'a mut Journey,
    crowd: &'a mut CrowdState,
    ranks: Option<&'a Ranks>,
    bearing: Option<&'a Bearing>,
    zone: &'a Zone<'a>,
    around: &'a Surroundings<'a>,
    batch: &'a mut Batch,
}

impl Follower<'_> {
    #[inline(always)]
    fn follow(&mut self, is_regular: bool, place: Vec3) {
        let clock = self.around.clock;
        let is_moved = !self.walker.is_shown_at(place, self.zone.grid);
        if is_moved && !self.notice_move(place) || !self.walker.life().is_on_grid() {
            return;
        }
        if self.walker.is_asleep() {
            if self.around.stands.is_awaited(self.walker.body().role.target) {
                self.walker.apply(Transition::Disturbed);
            }
        } else if is_regular || self.walker.is_due(clock.seconds) {
            self.look(is_regular, true);
        } else if self.walker.is_watchful() {
            self.look(false, false);
        }
    }

    /// Looks at its goal, and has a steering update if that `is_due` or what it sees calls for one.
    #[inline]
    fn look(&mut self, is_regular: bool, is_due: bool) {
        let (grid, &Surroundings { targets, clock, .. }) = (self.zone.grid, self.around);
        if let Some(chase) =
            self.journey.assignment.chase(self.walker, || self.crowd.rest.leash(), grid, targets, clock)
        {
            return self.report(Event::Chase(chase));
        }
        let has_news = |order: &Order| match order.outcome {
            None => order.is_in_range(self.walker.position(), grid.planner(self.walker.body().planner.class).floor()),
            Some(_) => order.is_moving(),
        };
        if is_due || self.journey.assignment.order().is_some_and(has_news) {
            self.update(is_regular);
        }
    }

    fn report(&mut self, event: Event) {
        self.batch.events.push((self.walker.id(), *self.entity, event));
    }

    /// Deals with a `Transform` that the game has moved, and says whether the agent is on its grid.
    #[inline(never)]
    fn notice_move(&mut self, place: Vec3) -> bool {
        let was_on_grid = self.walker.life().is_on_grid();
        match self.walker.follow_transform(place, self.zone.grid) {
            Err(_) if !was_on_grid => return false,
            Ok(Moved::No) => return true,
            Ok(Moved::ALittle) => {
                if self.journey.assignment.order().is_none() {
                    self.crowd.rest.forget_home();
                }
                return true;
            }
            Ok(Moved::Teleported) if was_on_grid => self.report(Event::Teleported),
            _ => {
                self.report(Event::OffGrid);
                return false;
            }
        }
        self.walker.lose_route();
        true
    }

    #[inline(never)]
    fn update(&mut self, is_regular: bool) {
        let (&Zone { grid, ref interest }, Self { walker, journey, crowd, ranks, bearing, around, batch, .. }) =
            (self.zone, &mut *self);
        let (body, floor) = (walker.body(), grid.planner(walker.body().planner.class).floor());
        if let Some(circles) = interest.as_ref().filter(|_| is_regular && walker.life().follows_route()) {
            let stride = body.speed * UPDATE_PERIOD as f32 * around.clock.seconds;
            let is_clear_of_walls = || {
                floor.is_clear(body.position, body.position, body.radius * path::FAR_SLIM)
                    && !floor.has_shut_door_within(body.position, stride + body.radius)
            };
            let is_unseen =
                circles.iter().all(|&(centre, radius)| centre.distance_squared(walker.on_plan()) > radius * radius);
            // Finding room in a range takes ordinary steps, or it would land on others and be pushed out again.
            let reach = journey.assignment.live().and_then(Order::reach_to_enter);
            let is_near = |reach: &Reach| reach.gap(body.position) < stride + 2.0 * body.radius;
            let is_closing =
                reach.is_some_and(|reach| is_near(reach) || walker.touches(Touching::HEAPED | Touching::WAITER));
            walker.set_far(is_unseen && !is_closing && !body.frozen && !body.velocity_only && is_clear_of_walls());
        } else if is_regular {
            walker.set_far(false);
        }
        let elapsed = f32::from(walker.begin_update(around.clock.tick)) * around.clock.seconds;
        let mut arbiter = Arbiter {
            walker,
            journey,
            crowd,
            ranks: *ranks,
            bearing: *bearing,
            grid,
            floor,
            around,
            elapsed,
            events: default(),
            wants_review: false,
            wants_stands: false,
            hold_up: None,
            at_link: None,
        };
        arbiter.update();
        let Arbiter { events, wants_review, wants_stands, hold_up, at_link, .. } = arbiter;
        batch.wants_stands |= wants_stands;
        batch.hold_ups.extend(hold_up);
        events.into_iter().for_each(|event| self.report(event));
        self.batch.at_links.extend(at_link.map(|news| (self.walker.id(), *self.entity, news)));
        self.batch.reviews.extend(wants_review.then_some((self.walker.id(), *self.entity)));
    }
}
