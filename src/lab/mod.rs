//! The reference shelf: classic game AI algorithms, written to be read and watched.
//!
//! - [`search`]: six textbook searches, run step by step over any [`graph`].
//! - [`navmesh`]: A* over triangles, and the funnel algorithm.
//! - [`guards`]: posts from which no guard sees another.
//! - [`errand`]: the best order in which to visit several stops.
//! - [`reactions`]: the decision tree with the fewest expected comparisons.
//!
//! Nothing here needs Bevy, and the crowd's own planner uses none of it.

pub mod errand;
pub mod graph;
pub mod guards;
pub mod navmesh;
pub mod reactions;
pub mod search;
