//! The components and events of agents, and the systems of one tick.

mod admit;
mod avoid;
mod claims;
mod components;
mod desk;
mod destination;
mod edits;
mod follow;
mod formation;
mod gridlock;
mod groups;
mod journey;
mod manners;
mod movement;
mod nav_grid;
mod notes;
mod obstacles;
mod order;
mod orders;
mod passages;
mod planners;
mod planning;
mod plugin;
mod pool;
mod rank;
mod refuge;
mod resting;
mod right_of_way;
mod shunting;
mod single_file;
pub mod snapshot;
mod stats;
mod survey;
mod traffic;
mod walker;
mod walking;

pub use avoid::Avoidance;
pub use components::{
    Agent, AgentError, AgentState, HoldPosition, LinkEntered, OrderEnded, Outcome, Paused, PointOfInterest, Rejected,
    Velocity, VelocityOnly,
};
pub use destination::Destination;
pub use formation::{Formation, GroupOrder};
pub use journey::Journey;
pub use nav_grid::{NavGrid, OnGrid, Plane};
pub use obstacles::Obstacle;
pub use plugin::{ThrongPlugin, ThrongSystems};
pub use stats::{Stats, state_hash};
pub use walker::Walker;
