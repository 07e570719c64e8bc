//! Bevy's compute pool, as the threads that steer.

use bevy::tasks::{ComputeTaskPool, TaskPool};

use crate::Settings;
use crate::avoidance::{Threads, for_each};

/// How many agents make one piece of work for a thread.
pub(super) const BATCH: usize = 2048;

pub(super) struct Pool {
    threads: usize,
}

impl Pool {
    pub fn new(settings: &Settings) -> Self {
        Self { threads: if settings.threads == 0 { usize::MAX } else { settings.threads } }
    }

    /// For the items of a query whose columns are not worth taking apart.
    pub fn for_each_item<T: Send>(&self, items: impl Iterator<Item = T>, work: impl Fn(&mut T) + Sync) {
        let mut items: Vec<T> = items.collect();
        for_each(self, items.chunks_mut(BATCH), |batch| batch.iter_mut().for_each(&work));
    }
}

impl Threads for Pool {
    /// The calling thread takes a share, so that a pool of one still makes two.
    fn broadcast(&self, most: usize, work: &(dyn Fn() + Sync)) {
        let helpers = most.min(self.threads).saturating_sub(1);
        if helpers == 0 {
            return work();
        }
        let pool = ComputeTaskPool::get_or_init(TaskPool::default);
        pool.scope(|scope| {
            for _ in 0..helpers.min(pool.thread_num()) {
                scope.spawn(async { work() });
            }
            work();
        });
    }
}
