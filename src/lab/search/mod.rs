//! Six textbook searches behind one handle, which runs them to the end or a few nodes at a time.
//!
//! ```
//! use glam::Vec2;
//! use throng::lab::graph::WaypointGraph;
//! use throng::lab::search::{Classic, Search};
//!
//! let mut graph = WaypointGraph::default();
//! let gate = graph.add(Vec2::new(0.0, 0.0))?;
//! let well = graph.add(Vec2::new(3.0, 4.0))?;
//! let keep = graph.add(Vec2::new(6.0, 0.0))?;
//! graph.two_way(gate, well, 5.0)?;
//! graph.two_way(well, keep, 5.0)?;
//! graph.one_way(gate, keep, 6.0)?;
//!
//! let mut search = Search::new(Classic::DstarLite);
//! search.begin(&graph, gate, keep)?;
//! assert_eq!(search.finish(&graph).unwrap().nodes, [gate, keep]);
//!
//! graph.cut(gate, keep)?;
//! search.replan(&graph, gate, [gate])?;
//! assert_eq!(search.finish(&graph).unwrap().nodes, [gate, well, keep]);
//! # Ok::<(), throng::lab::graph::GraphError>(())
//! ```

mod best_first;
mod bidirectional;
mod breadth_first;
mod classic;
mod depth_first;
mod dstar_lite;
mod handle;
mod step;
mod tree;

pub use classic::{Classic, UnknownSearch};
pub use handle::{Route, Search, Stats, Status};
pub use step::Mark;
