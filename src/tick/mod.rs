//! The systems of one tick. They alone see all of an agent, and hand each part to the folder that owns it.
//!
//! | Stage | Systems |
//! |---|---|
//! | Request | [`parents`], [`admission`], [`doors`], [`props`], [`intake`] |
//! | Collect, Dispatch | [`planning`] |
//! | Follow | [`follow`] has the [`arbiter`] choose intents in parallel; [`events`] then acts on what it reported; [`traffic`], [`crossings`], [`narrows`] |
//! | Avoid | [`controls`], [`avoid`] |
//! | Move | [`movement`], [`facing`] |
//!
//! Whatever starts or ends a walk goes through [`lifecycle`].

mod admission;
mod arbiter;
mod avoid;
mod controls;
mod crossings;
mod doors;
mod events;
mod facing;
mod follow;
mod holders;
mod intake;
mod lifecycle;
mod lookout;
mod movement;
mod narrows;
mod parents;
mod planning;
mod plugin;
mod pool;
mod props;
mod stages;
mod stats;
mod traffic;

pub(crate) use admission::LastAdmission;
pub use avoid::Avoidance;
pub(crate) use intake::{Crossing, Progress, Recalled};
pub use plugin::ThrongPlugin;
pub use stages::ThrongSystems;
pub use stats::{Stats, state_hash};
