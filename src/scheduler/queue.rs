//! The order in which jobs are served.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::job::Job;
use super::{Priority, Request, Ticket};
use crate::entity_bits::EntityBits;
use crate::search::fingerprint;

/// On one tick in this many, age alone decides. So an urgent request waits one tick more at most,
/// however old the backlog, and the backlog moves however many urgent requests come.
const AGEING_PERIOD: u64 = 4;
/// A larger army takes several searches, so that several threads smooth its routes.
const MOST_COALESCED: usize = 2560;
/// Room for this many requests is kept when a rush is over.
pub(super) const SPARE_ROOM: usize = 1024;

/// The jobs of one priority. Each is named by the ticket of its first request, so names rise along it.
#[derive(Clone, Default, Serialize, Deserialize)]
struct Line {
    jobs: VecDeque<Job>,
    /// The jobs that have not begun and so still take requests, by [`coalescing_key`].
    coalescing: FxHashMap<u64, Ticket>,
}

/// A hash of what requests must have in common to share a search.
fn coalescing_key(job: &Job) -> u64 {
    let range = job.reach.as_ref().map_or(0, |reach| reach.parts[0].most.to_bits());
    fingerprint(&job.goals.points)
        ^ (u64::from(range) << 32 | u64::from(job.planner.zone) << 16 | u64::from(job.planner.class))
}

impl Line {
    fn place_of(&self, name: Ticket) -> usize {
        self.jobs.partition_point(|job| job.name < name)
    }

    fn push(&mut self, job: Job, sharing: bool) {
        let key = coalescing_key(&job);
        if let Some(&name) = self.coalescing.get(&key).filter(|_| sharing) {
            let place = self.place_of(name);
            let shared = &mut self.jobs[place];
            if shared.can_share(&job) && shared.requests.len() < MOST_COALESCED {
                return shared.requests.extend(job.requests);
            }
        }
        self.coalescing.insert(key, job.name);
        self.jobs.push_back(job);
    }

    fn pop(&mut self) -> Option<Job> {
        let job = self.jobs.pop_front()?;
        let key = coalescing_key(&job);
        if self.coalescing.get(&key) == Some(&job.name) {
            self.coalescing.remove(&key);
        }
        Some(job)
    }

    /// Drops the jobs that nobody waits for once they are the most, and gives spare memory back.
    fn tidy(&mut self, owners: &FxHashMap<Ticket, EntityBits>) {
        if self.jobs.len() > 2 * owners.len() + 64 {
            self.jobs.retain(|job| job.requests.iter().any(|request| owners.contains_key(&request.ticket)));
            self.coalescing.retain(|_, name| self.jobs.binary_search_by_key(name, |job| job.name).is_ok());
        }
        let needed = self.jobs.len().max(SPARE_ROOM);
        if self.jobs.capacity() > 2 * needed {
            self.jobs.shrink_to(needed);
            self.coalescing.shrink_to(needed);
        }
    }
}

/// A line for each [`Priority`], the lowest first.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Queue([Line; Priority::Urgent as usize + 1]);

impl Queue {
    pub fn push(&mut self, ticket: Ticket, request: Request, sharing: bool) {
        self.0[request.priority as usize].push(Job::new(ticket, request), sharing);
    }

    pub fn put_back(&mut self, jobs: Vec<Job>) {
        for job in jobs {
            let line = &mut self.0[job.priority as usize];
            if !job.has_begun() {
                line.coalescing.entry(coalescing_key(&job)).or_insert(job.name);
            }
            line.jobs.insert(line.place_of(job.name), job);
        }
    }

    /// Takes out the next jobs that somebody is still waiting for.
    pub fn take(&mut self, most: u32, tick: u64, owners: &FxHashMap<Ticket, EntityBits>) -> Vec<Job> {
        self.0.iter_mut().for_each(|line| line.tidy(owners));
        let next = || {
            let mut lines = self.0.iter_mut().filter(|line| !line.jobs.is_empty());
            let by_age = tick.is_multiple_of(AGEING_PERIOD);
            let mut job = if by_age { lines.min_by_key(|line| line.jobs[0].name) } else { lines.next_back() }?.pop()?;
            job.requests.retain(|request| owners.contains_key(&request.ticket));
            Some(job)
        };
        std::iter::from_fn(next).filter(|job| !job.requests.is_empty()).take(most as usize).collect()
    }

    pub fn close_all(&mut self) {
        self.0.iter_mut().for_each(|line| line.coalescing.clear());
    }
}
