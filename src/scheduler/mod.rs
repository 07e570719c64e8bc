//! Takes route requests, and answers them under a budget.
//!
//! Budgets count work, not time, and work started in one tick is always collected in the next. So
//! a slow machine gets the same routes at the same ticks as a fast one.

mod cache;
mod job;
mod path_scheduler;
mod queue;
mod request;
mod settings;
mod workers;

pub use job::SearchRecord;
pub(crate) use path_scheduler::Settled;
pub use path_scheduler::{PathScheduler, SchedulerTotals};
pub use request::Priority;
pub(crate) use request::{Delivery, PlannerId, Reply, Request, Ticket};
pub use settings::SchedulerSettings;
