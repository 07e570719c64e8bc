//! Runs jobs on the async compute pool.

use std::sync::Arc;

use bevy::tasks::{AsyncComputeTaskPool, TaskPool};
use crossbeam_channel::{Receiver, Sender, unbounded};

use super::SchedulerSettings;
use super::job::{Job, Report};
use crate::search::{Congestion, Planner, Search, SearchSettings};

/// A tick's jobs and budget are dealt into this many batches, whatever the number of threads, so
/// that the same jobs finish on every machine.
const BATCHES: usize = 4;
/// A smaller budget is not split, so that the most urgent job gets all of it.
const LEAST_BUDGET: u32 = 4096;

struct Batch {
    number: usize,
    jobs: Vec<((Arc<Planner>, Congestion), Job)>,
    settings: SearchSettings,
    budget: u32,
}

impl Batch {
    /// Lets go of its planners before it returns, so that they can be repaired in place.
    fn run(mut self) -> (usize, Report) {
        let mut report = Report::default();
        for ((planner, congestion), job) in self.jobs {
            Search::with_spare(|search| {
                job.work(&planner, congestion, self.settings, search, &mut self.budget, &mut report)
            });
        }
        (self.number, report)
    }
}

struct InFlight {
    unclaimed: Receiver<Batch>,
    /// Gone once the workers have been set going.
    deliver: Option<Sender<(usize, Report)>>,
    results: Receiver<(usize, Report)>,
    count: usize,
}

#[derive(Default)]
pub(super) struct Workers {
    pub finished: Report,
    in_flight: Option<InFlight>,
}

impl Workers {
    pub fn idle(finished: Report) -> Self {
        Self { finished, in_flight: None }
    }

    pub fn deal(
        &mut self,
        jobs: Vec<((Arc<Planner>, Congestion), Job)>,
        settings: &SchedulerSettings,
        search: SearchSettings,
    ) {
        if jobs.is_empty() {
            return;
        }
        let budget = settings.expansions_per_tick;
        let count = jobs.len().min(((budget / LEAST_BUDGET) as usize).clamp(1, BATCHES));
        let batch = |number| Batch { number, jobs: Vec::new(), settings: search, budget: budget / count as u32 };
        let mut batches: Vec<Batch> = (0..count).map(batch).collect();
        for (index, job) in jobs.into_iter().enumerate() {
            batches[index % count].jobs.push(job);
        }

        let ((offer, unclaimed), (deliver, results)) = (unbounded(), unbounded());
        for batch in batches {
            offer.send(batch).expect("the receiver is in scope");
        }
        self.in_flight = Some(InFlight { unclaimed, deliver: Some(deliver), results, count });
        if !settings.background {
            self.wait();
        }
    }

    pub fn release(&mut self) {
        let Some(InFlight { unclaimed, deliver, count, .. }) = &mut self.in_flight else { return };
        let pool = AsyncComputeTaskPool::get_or_init(TaskPool::default);
        for deliver in deliver.take().into_iter().cycle().take(pool.thread_num().min(*count)) {
            let unclaimed = unclaimed.clone();
            pool.spawn(async move { unclaimed.try_iter().try_for_each(|batch| deliver.send(batch.run()).ok()) })
                .detach();
        }
    }

    /// Runs the batches that no worker has got to, and waits for the rest.
    pub fn wait(&mut self) {
        let Some(InFlight { unclaimed, results, count, .. }) = self.in_flight.take() else { return };
        let mut done: Vec<_> = unclaimed.try_iter().map(Batch::run).collect();
        done.extend(results.iter().take(count - done.len()));
        done.sort_by_key(|&(number, ..)| number);
        done.into_iter().for_each(|(_, report)| self.finished.add(report));
    }

    pub fn finish(&mut self) -> Report {
        self.wait();
        std::mem::take(&mut self.finished)
    }
}
