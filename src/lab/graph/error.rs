//! Why a graph, or a search of one, refused.

use glam::Vec2;

use super::{Graph, Node};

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

pub(in crate::lab) fn check_node(graph: &impl Graph, node: Node) -> Result<(), GraphError> {
    let count = graph.node_count();
    ((node as usize) < count).then_some(()).ok_or(GraphError::NoSuchNode { node, count })
}
