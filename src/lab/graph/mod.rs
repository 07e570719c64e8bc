//! What the classic searches need to know of a world, and two worlds that tell them.

mod grid;
mod waypoints;

use glam::Vec2;

pub use grid::GridGraph;
pub use waypoints::WaypointGraph;

/// A node's number, below [`Graph::node_count`].
pub type Node = u32;

/// Numbered nodes joined by one-way edges, each with a finite cost above zero.
///
/// Only the first three methods are required. Without the others A* and D* Lite have no sense of
/// direction, and expand as much as Dijkstra does.
pub trait Graph {
    /// How many nodes there are.
    fn node_count(&self) -> usize;

    /// The nodes one edge on from `node`, each with the edge's cost.
    fn edges_from(&self, node: Node) -> impl Iterator<Item = (Node, f32)>;

    /// The nodes with an edge to `node`, each with the edge's cost.
    fn edges_into(&self, node: Node) -> impl Iterator<Item = (Node, f32)>;

    /// How far apart two nodes are, whatever lies between. It must obey the triangle inequality.
    fn distance(&self, _from: Node, _to: Node) -> f32 {
        0.0
    }

    /// No edge costs less than this for each unit of [`distance`](Self::distance) that it covers.
    fn cheapest(&self) -> f32 {
        1.0
    }

    /// A*'s guess at the cost between two nodes. One that guesses too high gives longer routes.
    fn estimate(&self, from: Node, to: Node) -> f32 {
        self.distance(from, to) * self.cheapest()
    }
}

/// Why a change to a graph, or a search of one, was refused.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum GraphError {
    /// A node's number is too high.
    #[error("there is no node {node}: the graph has {count}, numbered from 0")]
    NoSuchNode {
        /// What was given.
        node: Node,
        /// How many nodes there are.
        count: usize,
    },
    /// An edge's cost is out of range.
    #[error("an edge's cost is {0}, but must be 0.001 to 1,000,000")]
    Cost(f32),
    /// A waypoint's position is out of range.
    #[error("a waypoint is at {0}, but must be within ±1,000,000")]
    Position(Vec2),
    /// A*'s weight is out of range.
    #[error("the weight is {0}, but must be 0 to 1000")]
    Weight(f32),
}

pub(super) fn check_node(graph: &impl Graph, node: Node) -> Result<(), GraphError> {
    let count = graph.node_count();
    ((node as usize) < count).then_some(()).ok_or(GraphError::NoSuchNode { node, count })
}
