//! Depth-first search (Tarjan, 1972): always go on from the node found last.
//!
//! It finds a route if there is one, and promises nothing of its length.

use super::step::{Mark, Step};
use super::tree::Tree;
use crate::lab::graph::{Graph, Node};

#[derive(Clone, Default)]
pub(super) struct DepthFirst {
    pub tree: Tree,
    /// Takes the place of the call stack, which a long corridor would overflow.
    stack: Vec<Node>,
}

impl DepthFirst {
    pub fn begin(&mut self, nodes: usize, start: Node) {
        self.tree.begin(nodes, start);
        self.stack.clear();
        self.stack.push(start);
    }

    pub fn step(&mut self, graph: &impl Graph, goal: Node) -> Step {
        // A node is stacked again whenever a deeper one finds it, and only its top entry counts.
        let unvisited = std::iter::from_fn(|| self.stack.pop()).find(|&node| self.tree.mark(node) != Mark::Visited);
        let Some(node) = unvisited else { return Step::Exhausted };
        self.tree.visit(node);
        if node == goal {
            return Step::Found(self.tree.way_to(goal));
        }
        for (next, _) in graph.edges_from(node) {
            if self.tree.mark(next) != Mark::Visited {
                self.tree.reach(next, node);
                self.stack.push(next);
            }
        }
        Step::Going
    }
}
