//! What the searches that ignore costs remember: how each node was reached.

use super::step::{Counts, Mark};
use crate::lab::graph::Node;

/// The nodes from `end` back to the one that is its own parent, in the order of travel.
pub(super) fn trace_back(end: Node, parent: impl Fn(Node) -> Node) -> Vec<Node> {
    let back = |&node: &Node| Some(parent(node)).filter(|&parent| parent != node);
    let mut nodes: Vec<_> = std::iter::successors(Some(end), back).collect();
    nodes.reverse();
    nodes
}

#[derive(Clone, Default)]
pub(super) struct Tree {
    marks: Vec<Mark>,
    parents: Vec<Node>,
    /// Lists what to wipe, so that a short search of a large graph is quick to forget.
    reached: Vec<Node>,
    visited: usize,
}

impl Tree {
    pub fn begin(&mut self, nodes: usize, root: Node) {
        self.reached.drain(..).for_each(|node| self.marks[node as usize] = Mark::Unseen);
        self.marks.resize(nodes, Mark::Unseen);
        self.parents.resize(nodes, 0);
        self.visited = 0;
        self.reach(root, root);
    }

    /// Puts a node on the frontier, or gives one that is there another parent.
    #[inline]
    pub fn reach(&mut self, node: Node, parent: Node) {
        if self.mark(node) == Mark::Unseen {
            self.reached.push(node);
        }
        self.marks[node as usize] = Mark::Frontier;
        self.parents[node as usize] = parent;
    }

    #[inline]
    pub fn visit(&mut self, node: Node) {
        self.marks[node as usize] = Mark::Visited;
        self.visited += 1;
    }

    #[inline]
    pub fn mark(&self, node: Node) -> Mark {
        self.marks[node as usize]
    }

    pub fn counts(&self) -> Counts {
        Counts { expansions: self.visited, frontier: self.reached.len() - self.visited }
    }

    pub fn way_to(&self, end: Node) -> Vec<Node> {
        trace_back(end, |node| self.parents[node as usize])
    }
}
