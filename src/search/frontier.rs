//! The open and closed sets that every best-first search here runs on.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use bytemuck::Zeroable;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Zeroable, Serialize, Deserialize)]
struct Visit {
    /// [`Frontier::open_stamp`] while open and one more once closed. Anything lower is left over
    /// from an earlier search, so nothing needs clearing between searches.
    stamp: u32,
    cost: f32,
    parent: u32,
}

/// A heap that keeps its least entry aside. A guided search mostly goes on from a node that it has
/// just opened, which then never has to be sifted.
#[derive(Clone, Default, Serialize, Deserialize)]
struct Heap {
    least: Option<u64>,
    rest: BinaryHeap<Reverse<u64>>,
}

impl Heap {
    #[inline]
    fn push(&mut self, entry: u64) {
        match self.least {
            Some(least) => {
                self.least = Some(least.min(entry));
                self.rest.push(Reverse(least.max(entry)));
            }
            None if self.rest.peek().is_some_and(|top| top.0 < entry) => self.rest.push(Reverse(entry)),
            None => self.least = Some(entry),
        }
    }

    #[inline]
    fn peek(&self) -> Option<u64> {
        self.least.or_else(|| self.rest.peek().map(|top| top.0))
    }

    #[inline]
    fn pop(&mut self) {
        if self.least.take().is_none() {
            self.rest.pop();
        }
    }
}

/// Packs an estimate, a tie-breaker and a node, so that one integer comparison orders them.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
struct Packing {
    node_bits: u32,
}

impl Packing {
    /// Floats that are not negative sort as their 31 bits do. The tie-breaker gets the bits that
    /// the node leaves, as a whole number.
    #[inline]
    fn entry(self, node: u32, (estimate, tie): (f32, f32)) -> u64 {
        let tie = u64::from(tie as u32).min((1 << (33 - self.node_bits)) - 1);
        u64::from(estimate.to_bits()) << 33 | tie << self.node_bits | u64::from(node)
    }

    #[inline]
    fn node(self, entry: u64) -> u32 {
        (entry & ((1 << self.node_bits) - 1)) as u32
    }
}

/// A priority queue of numbered nodes, with the best known way to each. Reused between searches.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(from = "PackedFrontier", into = "PackedFrontier")]
pub(crate) struct Frontier {
    visits: Vec<Visit>,
    heap: Heap,
    packing: Packing,
    open_stamp: u32,
}

impl Frontier {
    /// The parent of a node that a search starts from.
    pub const ROOT: u32 = u32::MAX;

    /// Forgets the last search, and makes room for nodes numbered below `nodes`.
    pub fn reset(&mut self, nodes: usize) {
        self.heap.rest.clear();
        (self.heap.least, self.packing) = (None, Packing { node_bits: nodes.next_power_of_two().ilog2() });
        if self.visits.len() < nodes || self.open_stamp > u32::MAX - 4 {
            // Zeroed pages cost nothing until a search reaches them.
            self.visits = bytemuck::zeroed_vec(nodes);
            self.open_stamp = 0;
        }
        self.open_stamp += 2;
    }

    /// Records a way to `node` if it is the best so far. Only then is `rank` asked for the estimate
    /// of the whole route and a tie-breaker, neither negative.
    #[inline]
    pub fn offer(&mut self, node: u32, cost: f32, parent: u32, rank: impl FnOnce() -> (f32, f32)) {
        let visit = &mut self.visits[node as usize];
        if visit.stamp < self.open_stamp || (visit.stamp == self.open_stamp && cost < visit.cost) {
            *visit = Visit { stamp: self.open_stamp, cost, parent };
            self.heap.push(self.packing.entry(node, rank()));
        }
    }

    /// The open node with the lowest estimate, and that estimate.
    #[inline]
    pub fn peek(&mut self) -> Option<(u32, f32)> {
        loop {
            let entry = self.heap.peek()?;
            if !self.is_closed(self.packing.node(entry)) {
                return Some((self.packing.node(entry), f32::from_bits((entry >> 33) as u32)));
            }
            self.heap.pop();
        }
    }

    /// Closes the open node with the lowest estimate, and returns it with its cost.
    #[inline]
    pub fn pop(&mut self) -> Option<(u32, f32)> {
        let (node, _) = self.peek()?;
        self.heap.pop();
        let visit = &mut self.visits[node as usize];
        visit.stamp += 1;
        Some((node, visit.cost))
    }

    /// Ranks the open nodes afresh from their costs, to aim the search somewhere else.
    pub fn rerank(&mut self, mut rank: impl FnMut(u32, f32) -> (f32, f32)) {
        let mut entries = std::mem::take(&mut self.heap.rest).into_vec();
        entries.extend(self.heap.least.take().map(Reverse));
        entries.retain_mut(|slot| {
            let node = self.packing.node(slot.0);
            let open = !self.is_closed(node);
            if open {
                slot.0 = self.packing.entry(node, rank(node, self.visits[node as usize].cost));
            }
            open
        });
        self.heap.rest = entries.into();
    }

    #[inline]
    pub fn is_closed(&self, node: u32) -> bool {
        self.visits[node as usize].stamp > self.open_stamp
    }

    /// The cost of the best known way to a node.
    #[inline]
    pub fn cost(&self, node: u32) -> Option<f32> {
        self.visits.get(node as usize).filter(|visit| visit.stamp >= self.open_stamp).map(|visit| visit.cost)
    }

    /// What was offered as the parent of a node that has been reached.
    #[inline]
    pub fn parent(&self, node: u32) -> u32 {
        self.visits[node as usize].parent
    }

    /// Every node reached so far, and whether it is closed.
    pub fn reached(&self) -> impl Iterator<Item = (u32, bool)> {
        (0..self.visits.len() as u32).filter(|&node| self.cost(node).is_some()).map(|node| (node, self.is_closed(node)))
    }
}

/// A frontier without the leftovers of earlier searches.
#[derive(Serialize, Deserialize)]
struct PackedFrontier {
    nodes: usize,
    visits: Vec<(u32, Visit)>,
    heap: Heap,
    packing: Packing,
    open_stamp: u32,
}

impl From<Frontier> for PackedFrontier {
    fn from(frontier: Frontier) -> Self {
        let visits = frontier.reached().map(|(node, _)| (node, frontier.visits[node as usize])).collect();
        Self {
            nodes: frontier.visits.len(),
            visits,
            heap: frontier.heap,
            packing: frontier.packing,
            open_stamp: frontier.open_stamp,
        }
    }
}

impl From<PackedFrontier> for Frontier {
    fn from(packed: PackedFrontier) -> Self {
        let mut visits: Vec<Visit> = bytemuck::zeroed_vec(packed.nodes);
        for (node, visit) in packed.visits {
            visits[node as usize] = visit;
        }
        Self { visits, heap: packed.heap, packing: packed.packing, open_stamp: packed.open_stamp }
    }
}
