//! The order in which jobs are served.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::job::{Job, Rider};
use super::{PlannerId, Priority, Request, Ticket};
use crate::saved::Saved;

/// On one tick in this many, age alone decides. So an urgent request waits one tick more at most,
/// however old the backlog, and the backlog moves however many urgent requests come.
const AGEING_PERIOD: u64 = 4;
/// A larger army takes several searches, so that several threads smooth its routes.
const MOST_RIDERS: usize = 2560;

/// What requests must have in common to share a search.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
struct Errand {
    planner: PlannerId,
    goals_hash: u64,
    priority: Priority,
}

/// Jobs are named by the ticket of their first rider, so a lower name is an older job.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Queue {
    by_age: BTreeMap<Ticket, Job>,
    by_priority: BTreeSet<(std::cmp::Reverse<Priority>, Ticket)>,
    /// The jobs that have not begun, and so still take riders.
    boarding: FxHashMap<Errand, Ticket>,
}

impl Errand {
    fn of(job: &Job) -> Self {
        Self { planner: job.planner, goals_hash: job.goals.fingerprint(), priority: job.priority }
    }
}

impl Queue {
    pub fn push(&mut self, rider: Rider, request: Request, sharing: bool) {
        let job = Job::new(rider, request);
        if sharing {
            let name = self.boarding.entry(Errand::of(&job)).or_insert(job.name);
            match self.by_age.get_mut(name) {
                Some(shared) if shared.goals == job.goals && shared.riders.len() < MOST_RIDERS => {
                    return shared.riders.push(rider);
                }
                _ => *name = job.name,
            }
        }
        self.put_back([job]);
    }

    pub fn put_back(&mut self, jobs: impl IntoIterator<Item = Job>) {
        for job in jobs {
            self.by_priority.insert((std::cmp::Reverse(job.priority), job.name));
            self.by_age.insert(job.name, job);
        }
    }

    /// Takes out the next jobs that somebody is still waiting for.
    pub fn take(&mut self, most: u32, tick: u64, owners: &FxHashMap<Ticket, Saved>) -> Vec<Job> {
        if self.by_age.len() > 2 * owners.len() + 64 {
            let abandoned =
                self.by_age.values().filter(|job| job.riders.iter().all(|rider| !owners.contains_key(&rider.ticket)));
            for name in abandoned.map(|job| job.name).collect::<Vec<_>>() {
                self.remove(name);
            }
        }
        let mut jobs = Vec::new();
        while jobs.len() < most as usize {
            let next = match tick % AGEING_PERIOD {
                0 => self.by_age.keys().next().copied(),
                _ => self.by_priority.first().map(|&(_, name)| name),
            };
            let Some(mut job) = next.and_then(|name| self.remove(name)) else { break };
            job.riders.retain(|rider| owners.contains_key(&rider.ticket));
            jobs.extend((!job.riders.is_empty()).then_some(job));
        }
        jobs
    }

    pub fn close_all(&mut self) {
        self.boarding.clear();
    }

    fn remove(&mut self, name: Ticket) -> Option<Job> {
        let job = self.by_age.remove(&name)?;
        self.by_priority.remove(&(std::cmp::Reverse(job.priority), name));
        if self.boarding.get(&Errand::of(&job)) == Some(&name) {
            self.boarding.remove(&Errand::of(&job));
        }
        Some(job)
    }
}
