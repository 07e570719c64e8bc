//! Scenario files, and running them with or without a window. Built on the public API alone.

mod cast;
mod file;
mod script;
mod simulation;

pub use cast::{Member, add_wanderers};
pub use file::{Event, Group, MAX_AGENTS, Scenario, ScenarioError};
pub use script::{ScenarioPlugin, TICKS_PER_SECOND};
pub use simulation::Simulation;
