//! A request's way from submission to delivery.

use std::num::NonZeroU64;
use std::sync::Arc;

use bevy::prelude::*;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::cache::Cache;
use super::job::{Answer, Report, SearchRecord};
use super::queue::{Queue, SPARE_ROOM};
use super::workers::Workers;
use super::{Delivery, PlannerId, Reply, Request, SchedulerSettings, Ticket};
use crate::entity_bits::EntityBits;
use crate::grid::Area;
use crate::search::{Congestion, Planner, Route, SearchSettings};

/// Counts of the scheduler's work since the start.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct SchedulerTotals {
    /// Routes asked for.
    pub requests: u64,
    /// Searches begun.
    pub searches: u64,
    /// Nodes expanded.
    pub expansions: u64,
    /// Requests answered from the cache.
    pub cache_hits: u64,
    /// Requests whose goal was in plain sight.
    pub in_sight: u64,
}

/// The one queue of route requests, for all grids. Agents use it through their
/// [`Destination`](crate::Destination); a game only reads it.
#[derive(Resource, Default)]
pub struct PathScheduler {
    state: State,
    workers: Workers,
    slowest: Vec<SearchRecord>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
struct State {
    /// Whose each open ticket is. Work for any other ticket is thrown away.
    owners: FxHashMap<Ticket, EntityBits>,
    tickets_issued: u64,
    queue: Queue,
    cache: Cache,
    totals: SchedulerTotals,
}

/// A scheduler with no work in flight, as a checkpoint holds it.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Settled(State, Report);

impl Settled {
    pub fn with_totals(totals: SchedulerTotals) -> Self {
        Self(State { totals, ..default() }, default())
    }
}

impl PathScheduler {
    /// How many requests have no answer yet.
    pub fn pending(&self) -> usize {
        self.state.owners.len()
    }

    /// Its work so far.
    pub fn totals(&self) -> SchedulerTotals {
        self.state.totals
    }

    /// The memory that the route cache takes.
    pub fn cache_bytes(&self) -> usize {
        self.state.cache.bytes()
    }

    /// The slowest searches of the last few hundred ticks, slowest first.
    pub fn slowest_searches(&self) -> &[SearchRecord] {
        &self.slowest
    }

    pub(crate) fn cancel(&mut self, ticket: Ticket) {
        self.state.owners.remove(&ticket);
    }

    pub(crate) fn submit(
        &mut self,
        mut request: Request,
        planner: &Planner,
        congestion: &Congestion,
        settings: &SchedulerSettings,
    ) -> Reply {
        self.state.totals.requests += 1;
        let (from, radius) = (request.from, request.goals.radius);
        let in_sight = match (&request.reach, request.goals.points.as_slice()) {
            _ if !settings.sharing || request.is_barred => None,
            (Some(reach), _) => planner.approach(from, reach, Vec2::ZERO),
            (None, &[goal]) => planner.is_in_plain_sight(from, goal, radius).then_some(goal),
            (None, _) => None,
        };
        if let Some(end) = in_sight {
            self.state.totals.in_sight += 1;
            return Reply::Now(Route::through([from, end]));
        }
        // A route to a point can be cached.
        request.reach.take_if(|reach| reach.is_open(planner.floor()));
        if request.reach.is_none()
            && request.goals.points.len() == 1
            && let Some(route) = self.state.cache.find(request.planner, planner.floor(), from, &request.goals)
            && congestion.spares(&route, planner.floor())
        {
            self.state.totals.cache_hits += 1;
            return Reply::Now(route);
        }
        let ticket = Ticket(NonZeroU64::MIN.saturating_add(self.state.tickets_issued));
        self.state.tickets_issued += 1;
        self.state.owners.insert(ticket, EntityBits(request.agent));
        self.state.queue.push(ticket, request, settings.sharing);
        Reply::Later(ticket)
    }

    /// Takes out this tick's share of the queue.
    pub(crate) fn dispatch(
        &mut self,
        ground: impl Fn(PlannerId) -> Option<(Arc<Planner>, Congestion)>,
        settings: &SchedulerSettings,
        search: SearchSettings,
        tick: u64,
    ) {
        self.state.cache.set_limit(settings.cache_bytes);
        if self.state.owners.capacity() > 2 * self.state.owners.len().max(SPARE_ROOM) {
            self.state.owners.shrink_to(SPARE_ROOM);
        }
        let jobs = self.state.queue.take(settings.jobs_per_tick, tick, &self.state.owners);
        let jobs = jobs.into_iter().filter_map(|job| Some((ground(job.planner)?, job)));
        self.workers.deal(jobs.collect(), settings, search);
    }

    /// Sets the workers to what was dispatched.
    pub(crate) fn release(&mut self) {
        self.workers.release();
    }

    /// Waits for the last tick's work, and returns its routes in the order of their tickets.
    pub(crate) fn collect(&mut self, tick: u64) -> Vec<Delivery> {
        let Report { mut answers, unfinished, searches, expansions, slowest } = self.workers.finish();
        self.state.totals.searches += searches;
        self.state.totals.expansions += expansions;
        self.state.queue.put_back(unfinished);
        self.slowest.extend(slowest.map(|record| SearchRecord { tick, ..record }));
        self.slowest.retain(|record| record.tick + 300 > tick);
        self.slowest.sort_by_key(|record| std::cmp::Reverse(record.duration));
        self.slowest.truncate(8);

        answers.sort_unstable_by_key(|answer| answer.ticket);
        let wanted = answers.into_iter().filter_map(|Answer { ticket, mut route, outline, rough, label }| {
            let EntityBits(agent) = self.state.owners.remove(&ticket)?;
            if let Some(label) = label {
                // The agent gets the copy, which reuses the memory that its request has left on this thread.
                let copy = route.clone();
                self.state.cache.insert(label, std::mem::replace(&mut route, copy));
            }
            Some(Delivery { agent, route, outline, rough })
        });
        wanted.collect()
    }

    /// Forgets the cached routes that edits to a planner's grid may have broken or bettered.
    pub(crate) fn forget(&mut self, id: PlannerId, planner: &Planner, changes: &[Area]) {
        self.state.cache.forget(id, planner.floor(), changes);
    }

    /// Forgets every cached route, and shares no search that was begun before.
    pub(crate) fn forget_all(&mut self) {
        self.state.cache.clear();
        self.state.queue.close_all();
    }

    /// Waits for work in flight, which is still collected when it is due.
    pub(crate) fn settle(&mut self) -> Settled {
        self.workers.wait();
        Settled(self.state.clone(), self.workers.finished.clone())
    }

    /// Goes on from where a scheduler was settled.
    pub(crate) fn resume(Settled(mut state, finished): Settled, rename: impl Fn(Entity) -> Entity) -> Self {
        state.owners.values_mut().for_each(|agent| agent.0 = rename(agent.0));
        Self { state, workers: Workers::idle(finished), slowest: Vec::new() }
    }
}
