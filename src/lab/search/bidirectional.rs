//! Bidirectional breadth-first search (Pohl, 1971): spread from both ends until the two meet.
//!
//! Two small circles cover less than one large one, and a walled-in goal is noticed at once.

use super::breadth_first::BreadthFirst;
use super::step::{Counts, Mark, Step};
use crate::lab::graph::{Graph, Node};

#[derive(Clone, Default)]
pub(super) struct Bidirectional {
    forward: BreadthFirst,
    backward: BreadthFirst,
    going_forward: bool,
    left_in_layer: usize,
}

impl Bidirectional {
    pub fn begin(&mut self, nodes: usize, start: Node, goal: Node) {
        self.forward.begin(nodes, start);
        self.backward.begin(nodes, goal);
        self.left_in_layer = 0;
    }

    pub fn step(&mut self, graph: &impl Graph) -> Step {
        let Self { forward, backward, .. } = self;
        // Sides change only between whole layers. Otherwise the first meeting may be an edge too long.
        if self.left_in_layer == 0 {
            self.going_forward = forward.queue.len() <= backward.queue.len();
            self.left_in_layer = forward.queue.len().min(backward.queue.len());
        }
        self.left_in_layer = self.left_in_layer.saturating_sub(1);
        let step = match self.going_forward {
            true => forward.spread(|node| graph.edges_from(node), |node| backward.tree.mark(node) != Mark::Unseen),
            false => backward.spread(|node| graph.edges_into(node), |node| forward.tree.mark(node) != Mark::Unseen),
        };
        let Step::Found(half) = step else { return step };
        let meeting = half[half.len() - 1];
        let mut nodes = forward.tree.way_to(meeting);
        nodes.extend(backward.tree.way_to(meeting).iter().rev().skip(1));
        Step::Found(nodes)
    }

    pub fn mark(&self, node: Node) -> Mark {
        self.forward.tree.mark(node).max(self.backward.tree.mark(node))
    }

    pub fn counts(&self) -> Counts {
        let (a, b) = (self.forward.tree.counts(), self.backward.tree.counts());
        Counts { expansions: a.expansions + b.expansions, frontier: a.frontier + b.frontier }
    }
}
