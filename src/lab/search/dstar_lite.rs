//! D* Lite (Koenig and Likhachev, 2002): an A* that repairs its work when the graph changes.
//!
//! It searches from the goal, so that what it knows stays true as the start moves. Each node holds
//! its cost to the goal twice: as last `settled` (the paper's g), and as `offered` by its
//! neighbours now (rhs). The frontier is the nodes where the two differ, and a changed edge
//! disturbs only the nodes whose cheapest way led over it.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::step::{Counts, Mark, Step};
use crate::lab::graph::{Graph, Node};

/// Estimates are rounded, so a node this near to tying with the start may still matter to it.
const ROUNDING: f64 = 1.0 + 1e-6;

/// The estimate of the whole route through a node, then the node's cost to the goal.
/// Floats that are not negative sort as their bits do.
type Key = [u64; 2];

#[derive(Clone, Copy)]
struct Label {
    settled: f64,
    offered: f64,
    /// The plan in which the node was last expanded, counted from 1.
    expanded_in: u32,
    touched: bool,
}

impl Label {
    const UNSEEN: Self = Self { settled: f64::INFINITY, offered: f64::INFINITY, expanded_in: 0, touched: false };

    fn is_open(self) -> bool {
        self.settled != self.offered
    }
}

#[derive(Clone, Default)]
pub(super) struct DStarLite {
    labels: Vec<Label>,
    /// Lists the labels to wipe before the next search.
    touched: Vec<Node>,
    /// Entries are never removed or updated in place; stale ones are dealt with when they surface.
    queue: BinaryHeap<Reverse<(Key, Node)>>,
    start: Node,
    goal: Node,
    /// The [`Graph::cheapest`] that the queue's keys were made with.
    pub cheapest: f32,
    /// How far the start has moved (kₘ). Adding it to new keys saves lowering all the old ones.
    moved: f64,
    plan: u32,
    pub counts: Counts,
}

impl DStarLite {
    pub fn begin(&mut self, graph: &impl Graph, start: Node, goal: Node) {
        self.touched.drain(..).for_each(|node| self.labels[node as usize] = Label::UNSEEN);
        self.labels.resize(graph.node_count(), Label::UNSEEN);
        self.queue.clear();
        (self.start, self.goal, self.cheapest) = (start, goal, graph.cheapest());
        (self.moved, self.plan, self.counts) = (0.0, 1, Counts::default());
        self.update(graph, goal, |label| label.offered = 0.0);
    }

    /// Takes in a new start, and the nodes whose outgoing edges have changed.
    pub fn repair(&mut self, graph: &impl Graph, start: Node, changed: &[Node]) {
        self.moved += self.estimate(graph, start);
        self.start = start;
        self.plan += 1;
        self.counts.expansions = 0;
        changed.iter().for_each(|&node| self.reconsider(graph, node));
    }

    pub fn step(&mut self, graph: &impl Graph) -> Step {
        let Some(node) = self.next_to_expand(graph) else { return self.walk_to_goal(graph) };
        self.counts.expansions += 1;
        self.labels[node as usize].expanded_in = self.plan;
        let Label { settled, offered, .. } = self.label(node);
        if offered < settled {
            // Good news spreads as it does in A*.
            self.update(graph, node, |label| label.settled = offered);
            for (before, edge) in graph.edges_into(node) {
                let cost = offered + f64::from(edge);
                if cost < self.label(before).offered {
                    self.update(graph, before, |label| label.offered = cost);
                }
            }
        } else {
            // Bad news: forget the old cost, and let the nodes that relied on it look elsewhere.
            self.update(graph, node, |label| label.settled = f64::INFINITY);
            for (before, edge) in graph.edges_into(node) {
                if self.label(before).offered == settled + f64::from(edge) {
                    self.reconsider(graph, before);
                }
            }
        }
        Step::Going
    }

    /// The most promising open node, unless none is left that could change the start's cost.
    fn next_to_expand(&mut self, graph: &impl Graph) -> Option<Node> {
        let start = self.label(self.start);
        let enough = if start.is_open() { f64::INFINITY } else { (start.settled + self.moved) * ROUNDING };
        loop {
            let &Reverse((queued, node)) = self.queue.peek().filter(|top| f64::from_bits(top.0.0[0]) <= enough)?;
            self.queue.pop();
            if self.label(node).is_open() {
                let key = self.key(graph, node);
                if key <= queued {
                    return Some(node);
                }
                self.queue.push(Reverse((key, node)));
            }
        }
    }

    /// Follows the best edge from each node, downhill to the goal.
    fn walk_to_goal(&self, graph: &impl Graph) -> Step {
        let mut nodes = vec![self.start];
        let mut node = self.start;
        while node != self.goal {
            match self.best_edge(graph, node) {
                Some((next, _)) if self.label(next).settled < self.label(node).settled => node = next,
                _ => return Step::Exhausted,
            }
            nodes.push(node);
        }
        Step::Found(nodes)
    }

    /// The neighbour through which the goal is cheapest, and that cost.
    fn best_edge(&self, graph: &impl Graph, node: Node) -> Option<(Node, f64)> {
        let ways = graph.edges_from(node).map(|(next, edge)| (next, self.label(next).settled + f64::from(edge)));
        ways.min_by(|a, b| a.1.total_cmp(&b.1))
    }

    fn reconsider(&mut self, graph: &impl Graph, node: Node) {
        let cost = self.best_edge(graph, node).map_or(f64::INFINITY, |(_, cost)| cost);
        if node != self.goal && cost != self.label(node).offered {
            self.update(graph, node, |label| label.offered = cost);
        }
    }

    /// Changes a label, and queues its node if that leaves it open.
    fn update(&mut self, graph: &impl Graph, node: Node, change: impl FnOnce(&mut Label)) {
        let label = &mut self.labels[node as usize];
        if !std::mem::replace(&mut label.touched, true) {
            self.touched.push(node);
        }
        self.counts.frontier -= usize::from(label.is_open());
        change(label);
        if label.is_open() {
            self.counts.frontier += 1;
            self.queue.push(Reverse((self.key(graph, node), node)));
        }
    }

    fn key(&self, graph: &impl Graph, node: Node) -> Key {
        let Label { settled, offered, .. } = self.label(node);
        let cost = settled.min(offered);
        [cost + self.estimate(graph, node) + self.moved, cost].map(f64::to_bits)
    }

    fn estimate(&self, graph: &impl Graph, node: Node) -> f64 {
        // A little low, so that rounding cannot put a node ahead of the one it relies on, and have it redone.
        f64::from(graph.distance(self.start, node)) * f64::from(self.cheapest) * 0.9999
    }

    #[inline]
    fn label(&self, node: Node) -> Label {
        self.labels[node as usize]
    }

    pub fn mark(&self, node: Node) -> Mark {
        match self.label(node) {
            label if label.is_open() => Mark::Frontier,
            label if label.expanded_in == self.plan => Mark::Visited,
            label if label.settled.is_finite() => Mark::Kept,
            _ => Mark::Unseen,
        }
    }
}
