//! What the classic searches need to know of a world, and two worlds that tell them.

mod error;
mod grid;
mod interface;
mod waypoints;

pub use error::GraphError;
pub(super) use error::check_node;
pub use grid::GridGraph;
pub use interface::{Graph, Node};
pub use waypoints::WaypointGraph;
