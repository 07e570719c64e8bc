//! The ground that agents walk on, as entities of a Bevy world.
//!
//! A [`NavGrid`] places a grid in the world and answers queries. Each one is a *zone*, with a planner
//! for each kind of agent on it. Obstacles leave a *footprint* on its overlay. Nothing here
//! knows of agents, beyond the [`Agent`] that describes a body to a query.

mod body;
mod clock;
mod door;
mod footprint;
mod frame;
mod hierarchy;
mod nav_grid;
mod obstacle;
mod placement;
mod planners;
mod point;
mod queries;
mod stamps;
mod zones;

pub use body::Agent;
pub(crate) use clock::Clock;
pub(crate) use door::Callers;
pub use door::{DoorMoved, DoorPhase, DoorState, TimedDoor};
pub(crate) use footprint::{Footprint, foresee_obstacles, watch_obstacles};
pub(crate) use frame::Frame;
pub use frame::Plane;
#[cfg(feature = "meshes")]
pub(crate) use hierarchy::local;
pub(crate) use hierarchy::{Parent, Pose, Poses, in_world, pose_of, upright};
pub(crate) use nav_grid::ExactGrid;
pub use nav_grid::NavGrid;
pub use obstacle::{Obstacle, ObstacleShape, PointOfInterest};
pub use placement::MapAnchor;
pub(crate) use placement::Placement;
pub use point::{AnyPoint, Point};
pub use zones::OnGrid;
pub(crate) use zones::{Company, Grids, Zones, number_grids};
