//! Breadth-first search (Moore, 1959): always go on from the node found first.
//!
//! It spreads in layers, and so finds the route of fewest edges, whatever they cost.

use std::collections::VecDeque;

use super::step::{Mark, Step};
use super::tree::Tree;
use crate::lab::graph::{Graph, Node};

#[derive(Clone, Default)]
pub(super) struct BreadthFirst {
    pub tree: Tree,
    pub queue: VecDeque<Node>,
}

impl BreadthFirst {
    pub fn begin(&mut self, nodes: usize, start: Node) {
        self.tree.begin(nodes, start);
        self.queue.clear();
        self.queue.push_back(start);
    }

    pub fn step(&mut self, graph: &impl Graph, goal: Node) -> Step {
        self.spread(|node| graph.edges_from(node), |node| node == goal)
    }

    /// Expands the oldest node along `edges`, and stops at a new one that `is_goal`.
    pub fn spread<Edges>(&mut self, edges: impl Fn(Node) -> Edges, is_goal: impl Fn(Node) -> bool) -> Step
    where
        Edges: Iterator<Item = (Node, f32)>,
    {
        let Some(node) = self.queue.pop_front() else { return Step::Exhausted };
        self.tree.visit(node);
        for (next, _) in edges(node) {
            if self.tree.mark(next) == Mark::Unseen {
                self.tree.reach(next, node);
                self.queue.push_back(next);
                if is_goal(next) {
                    return Step::Found(self.tree.way_to(next));
                }
            }
        }
        Step::Going
    }
}
