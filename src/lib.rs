//! Crowd pathfinding and avoidance for Bevy.

mod agents;
#[cfg(feature = "assets")]
pub mod asset;
pub mod avoidance;
pub mod grid;
pub mod lab;
pub mod maps;
mod saved;
pub mod scenario;
mod scheduler;
pub mod search;
mod settings;

pub use agents::*;
pub use scheduler::{PathScheduler, Priority, SchedulerSettings, SchedulerTotals, SearchRecord};
pub use settings::{Settings, SettingsError};

/// What most games need.
pub mod prelude {
    pub use crate::grid::{Area, Grid, Link, Profile, Terrain};
    pub use crate::{
        Agent, AgentState, Destination, Formation, GroupOrder, HoldPosition, LinkEntered, NavGrid, Obstacle, OnGrid,
        OrderEnded, Outcome, Paused, Plane, PointOfInterest, Priority, Settings, ThrongPlugin, ThrongSystems, Velocity,
        VelocityOnly,
    };
}
