//! Dijkstra's algorithm (1959) and A* (Hart, Nilsson and Raphael, 1968), which are one search:
//! always go on from the node with the lowest `cost so far + weight × estimate of the rest`.
//!
//! A weight of 0 is Dijkstra and 1 is A*; both find the cheapest route. A weight above 1 (Pohl,
//! 1970) expands fewer nodes, for a route that costs at most that many times as much.

use super::step::{Counts, Mark, Step};
use super::tree::trace_back;
use crate::lab::graph::{Graph, Node};
use crate::search::frontier::Frontier;

#[derive(Clone, Default)]
pub(super) struct BestFirst {
    frontier: Frontier,
    weight: f32,
    pub counts: Counts,
}

impl BestFirst {
    pub fn begin(&mut self, nodes: usize, start: Node, weight: f32) {
        self.frontier.reset(nodes);
        self.frontier.offer(start, 0.0, start, || (0.0, 0.0));
        self.weight = weight;
        self.counts = Counts { expansions: 0, frontier: 1 };
    }

    pub fn step(&mut self, graph: &impl Graph, goal: Node) -> Step {
        let Some((node, cost)) = self.frontier.pop() else { return Step::Exhausted };
        self.counts.expansions += 1;
        self.counts.frontier -= 1;
        if node == goal {
            return Step::Found(trace_back(goal, |node| self.frontier.parent(node)));
        }
        for (next, edge) in graph.edges_from(node) {
            self.counts.frontier += usize::from(self.frontier.cost(next).is_none());
            self.frontier.offer(next, cost + edge, node, || {
                let rest = if self.weight > 0.0 { self.weight * graph.estimate(next, goal) } else { 0.0 };
                // Of two nodes that promise the same, the one nearer the goal goes first.
                (cost + edge + rest, rest)
            });
        }
        Step::Going
    }

    pub fn mark(&self, node: Node) -> Mark {
        match self.frontier.cost(node) {
            None => Mark::Unseen,
            Some(_) if self.frontier.is_closed(node) => Mark::Visited,
            Some(_) => Mark::Frontier,
        }
    }
}
