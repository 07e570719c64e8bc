//! A graph laid out by hand, kept as adjacency lists.

use glam::Vec2;

use super::{Graph, GraphError, Node, check_node};

#[derive(Clone, Debug)]
struct Waypoint {
    position: Vec2,
    out: Vec<(Node, f32)>,
    into: Vec<(Node, f32)>,
}

/// Waypoints joined by one-way or two-way edges of any cost.
///
/// Positions only guide A* and D* Lite, whose routes stay the cheapest even if an edge costs less
/// than its length. A graph without a geometry may put every waypoint at zero.
#[derive(Clone, Debug, Default)]
pub struct WaypointGraph {
    waypoints: Vec<Waypoint>,
    /// The most distance that any edge has covered for a unit of cost.
    fastest: f32,
}

impl WaypointGraph {
    /// Adds a waypoint. They are numbered from 0.
    pub fn add(&mut self, position: Vec2) -> Result<Node, GraphError> {
        if !position.abs().cmple(Vec2::splat(1e6)).all() {
            return Err(GraphError::Position(position));
        }
        self.waypoints.push(Waypoint { position, out: Vec::new(), into: Vec::new() });
        Ok(self.waypoints.len() as Node - 1)
    }

    /// Where a waypoint is.
    pub fn position(&self, node: Node) -> Option<Vec2> {
        self.waypoints.get(node as usize).map(|waypoint| waypoint.position)
    }

    /// Adds an edge in one direction, or changes its cost.
    pub fn one_way(&mut self, from: Node, to: Node, cost: f32) -> Result<(), GraphError> {
        if !(0.001..=1e6).contains(&cost) {
            return Err(GraphError::Cost(cost));
        }
        self.cut(from, to)?;
        self.waypoints[from as usize].out.push((to, cost));
        self.waypoints[to as usize].into.push((from, cost));
        self.fastest = self.fastest.max(self.distance(from, to) / cost);
        Ok(())
    }

    /// Adds an edge in each direction, or changes their cost.
    pub fn two_way(&mut self, a: Node, b: Node, cost: f32) -> Result<(), GraphError> {
        self.one_way(a, b, cost)?;
        self.one_way(b, a, cost)
    }

    /// Removes the edge in one direction, if there is one.
    pub fn cut(&mut self, from: Node, to: Node) -> Result<(), GraphError> {
        check_node(self, from)?;
        check_node(self, to)?;
        self.waypoints[from as usize].out.retain(|&(node, _)| node != to);
        self.waypoints[to as usize].into.retain(|&(node, _)| node != from);
        Ok(())
    }
}

impl Graph for WaypointGraph {
    fn node_count(&self) -> usize {
        self.waypoints.len()
    }

    fn edges_from(&self, node: Node) -> impl Iterator<Item = (Node, f32)> {
        self.waypoints[node as usize].out.iter().copied()
    }

    fn edges_into(&self, node: Node) -> impl Iterator<Item = (Node, f32)> {
        self.waypoints[node as usize].into.iter().copied()
    }

    fn distance(&self, from: Node, to: Node) -> f32 {
        self.waypoints[from as usize].position.distance(self.waypoints[to as usize].position)
    }

    fn cheapest(&self) -> f32 {
        // The floor keeps estimates finite while no edge covers any distance.
        self.fastest.max(1e-9).recip()
    }
}
