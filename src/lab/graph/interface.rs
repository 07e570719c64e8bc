//! The questions that a search asks of a graph.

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
