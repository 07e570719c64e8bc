//! One search, and the requests that are coalesced into it.

use std::sync::Arc;
use std::time::Duration;

use bevy::platform::time::Instant;
use bevy::prelude::*;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::cache::Label;
use super::{PlannerId, Priority, Request, Ticket};
use crate::search::{
    Congestion, Goals, Outline, PausedSearch, Planner, Progress, Reach, Route, Search, SearchSettings,
};

/// With requests in more blocks of the map than this, one field is cheaper than aiming at each.
const SCATTERED: usize = 48;
const BLOCK: i32 = 16;
/// Smoothing is most of what a request costs in a field. So that an army sets out at once, only this
/// many turns are smoothed for each, and it does the rest itself on the way.
const HEAD: usize = 8;

/// What a request does not share with the others of its job.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct CoalescedRequest {
    pub ticket: Ticket,
    pub from: Vec2,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Job {
    pub name: Ticket,
    pub planner: PlannerId,
    pub goals: Goals,
    pub reach: Option<Box<Reach>>,
    pub priority: Priority,
    /// Once it has begun, the last is served first.
    pub requests: SmallVec<CoalescedRequest, 1>,
    scattered: bool,
    /// Its search, while that is paused.
    paused: Option<Arc<PausedSearch>>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Answer {
    pub ticket: Ticket,
    pub route: Route,
    pub outline: Outline,
    /// Whether only its beginning has been smoothed.
    pub rough: bool,
    /// What to cache it under, if it is fit for that.
    pub label: Option<Label>,
}

/// A search that took long.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SearchRecord {
    /// When its route was delivered.
    pub tick: u64,
    /// Where it started, in cells.
    pub from: Vec2,
    /// Where it was going.
    pub goals: Goals,
    /// The nodes that it expanded in its last tick.
    pub expansions: u32,
    /// How long that took, with smoothing.
    pub duration: Duration,
}

/// What some jobs came to in one tick.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Report {
    pub answers: Vec<Answer>,
    pub unfinished: Vec<Job>,
    pub searches: u64,
    pub expansions: u64,
    #[serde(skip)]
    pub slowest: Option<SearchRecord>,
}

impl Report {
    pub fn add(&mut self, other: Self) {
        self.answers.extend(other.answers);
        self.unfinished.extend(other.unfinished);
        self.searches += other.searches;
        self.expansions += other.expansions;
        self.slowest = self.slowest.take().into_iter().chain(other.slowest).max_by_key(|record| record.duration);
    }
}

impl Job {
    pub fn new(ticket: Ticket, request: Request) -> Self {
        let Request { planner, from, goals, reach, priority, .. } = request;
        let requests = [CoalescedRequest { ticket, from }].into();
        Self { name: ticket, planner, goals, reach, priority, requests, scattered: false, paused: None }
    }

    /// Whether one search can serve both.
    pub fn can_share(&self, other: &Self) -> bool {
        (self.planner, &self.goals, &self.reach) == (other.planner, &other.goals, &other.reach) && !self.is_flight()
    }

    fn is_flight(&self) -> bool {
        self.reach.as_ref().is_some_and(|reach| reach.is_flight())
    }

    pub fn has_begun(&self) -> bool {
        self.paused.is_some()
    }

    /// Serves requests until none is left or the budget is spent. A job that has to pause takes the
    /// worker's `search` with it.
    pub fn work(
        mut self,
        planner: &Planner,
        congestion: Congestion,
        settings: SearchSettings,
        search: &mut Search,
        budget: &mut u32,
        report: &mut Report,
    ) {
        if *budget == 0 {
            return report.unfinished.push(self);
        }
        match self.paused.take() {
            Some(paused) => *search = Arc::unwrap_or_clone(paused).0,
            None => {
                report.searches += 1;
                self.begin(planner, settings, search);
                search.heed(congestion);
            }
        }
        // The answer that the next request may be able to join.
        let mut lead: Option<usize> = None;
        while let Some(&request) = self.requests.last().filter(|_| *budget > 0) {
            let joined = lead.map(|lead| &report.answers[lead]).and_then(|lead| {
                let route = lead.route.joined(planner.floor(), request.from, self.goals.radius)?;
                Some(Answer {
                    ticket: request.ticket,
                    outline: Outline::of(&route),
                    route,
                    rough: lead.rough,
                    label: None,
                })
            });
            let searched = joined.is_none();
            let Some(answer) = joined.or_else(|| self.serve(request, planner, settings, search, budget, report)) else {
                break;
            };
            lead = if searched { search.is_current(planner).then_some(report.answers.len()) } else { lead };
            *budget = budget.saturating_sub(1);
            report.answers.push(answer);
            self.requests.pop();
        }
        if !self.requests.is_empty() {
            self.paused = Some(Arc::new(PausedSearch(std::mem::take(search))));
            report.unfinished.push(self);
        }
    }

    /// `None` if the budget ran out first.
    fn serve(
        &self,
        CoalescedRequest { ticket, from }: CoalescedRequest,
        planner: &Planner,
        settings: SearchSettings,
        search: &mut Search,
        budget: &mut u32,
        report: &mut Report,
    ) -> Option<Answer> {
        let (began, before, floor) = (Instant::now(), *budget, planner.floor());
        let progress = search.advance(planner, from, budget);
        let expansions = before - *budget;
        report.expansions += u64::from(expansions);
        let Progress::Done(mut route) = progress else { return None };
        *budget = budget.saturating_sub(route.waypoints.len() as u32);
        let rough = settings.smoothing && self.scattered && route.hops.is_empty() && route.waypoints.len() > 2 * HEAD;
        if rough {
            route.smooth_part(0..HEAD, floor, self.goals.radius);
        } else if settings.smoothing && !self.is_flight() {
            route = route.smoothed(floor, self.goals.radius);
        }
        let duration = began.elapsed();
        if report.slowest.as_ref().is_none_or(|record| record.duration < duration) {
            report.slowest = Some(SearchRecord { tick: 0, from, goals: self.goals.clone(), expansions, duration });
        }
        let label = (!rough && self.reach.is_none() && search.is_current(planner) && !search.has_met_a_jam())
            .then(|| Label::new(self.planner, floor, &self.goals, &route));
        Some(Answer { ticket, outline: Outline::of(&route), route, rough, label: label.flatten() })
    }

    /// Puts neighbours next to each other, so that each can build on the work done for the last.
    fn begin(&mut self, planner: &Planner, settings: SearchSettings, search: &mut Search) {
        search.aim(self.goals.clone(), settings);
        search.settle_for(self.reach.clone());
        if self.requests.len() > 1 {
            let block = |request: &CoalescedRequest| (planner.floor().spot_at(request.from) / BLOCK).to_array();
            self.requests.sort_by_cached_key(|request| {
                let spot = planner.floor().spot_at(request.from);
                (planner.region(spot), block(request), spot.to_array())
            });
            self.scattered = self.requests.chunk_by(|a, b| block(a) == block(b)).count() > SCATTERED;
            if self.scattered {
                search.as_field();
            }
        }
    }
}
