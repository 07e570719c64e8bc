//! Spreads work over whatever threads the caller has.

use std::sync::{Mutex, PoisonError};

/// A thread pool.
pub trait Threads {
    /// Runs `work` on up to `most` threads at once, and returns when all have finished.
    fn broadcast(&self, most: usize, work: &(dyn Fn() + Sync));
}

/// Just the calling thread.
pub struct OneThread;

impl Threads for OneThread {
    fn broadcast(&self, _most: usize, work: &(dyn Fn() + Sync)) {
        work();
    }
}

/// Hands each item to whichever thread is free.
pub(crate) fn for_each<I: Iterator + Send>(threads: &dyn Threads, items: I, work: impl Fn(I::Item) + Sync) {
    let most = items.size_hint().1.unwrap_or(usize::MAX);
    let items = Mutex::new(items);
    let next = || items.lock().unwrap_or_else(PoisonError::into_inner).next();
    threads.broadcast(most, &|| std::iter::from_fn(next).for_each(&work));
}
