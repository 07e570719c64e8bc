//! Which gates can be walked between, so that a goal that is cut off costs no search.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::portals::{Portals, Rebuilt};
use crate::grid::Paged;

const UNLABELLED: u32 = u32::MAX;

/// A label for each gate, equal for two gates just when they are connected without links.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Regions {
    labels: Paged<u32, 1024>,
    next_label: u32,
}

/// Enough of a gate's neighbours to keep its region connected: the gates of a chunk that reach
/// each other all have edges, so a ring through them will do.
fn neighbours(portals: &Portals, gate: u32) -> impl Iterator<Item = u32> {
    let edges = portals.edges(gate);
    let next = edges.iter().find(|edge| edge.to > gate).or(edges.first()).map(|edge| edge.to);
    next.into_iter().chain(portals.link_of(gate).is_none().then_some(gate ^ 1))
}

impl Regions {
    pub fn new(portals: &Portals) -> Self {
        let mut regions = Self { labels: Paged::new(0, UNLABELLED), next_label: 0 };
        regions.repair(portals, &Rebuilt { gates: portals.all_gates().collect(), renumbered: Vec::new() });
        regions
    }

    #[inline]
    pub fn label(&self, gate: u32) -> u32 {
        self.labels[gate as usize]
    }

    /// Joins the regions that an edit connected, then parts those that it cut.
    pub fn repair(&mut self, portals: &Portals, rebuilt: &Rebuilt) {
        self.labels.grow(portals.node_slots() * 2);
        for &node in &rebuilt.renumbered {
            (0..2).for_each(|side| self.labels.set(node as usize * 2 + side, UNLABELLED));
        }
        let first_new_label = self.next_label;
        let mut gates = rebuilt.gates.clone();
        // The older label wins. It is the larger side of any earlier cut, so little is repainted.
        gates.sort_by_key(|&gate| self.label(gate));
        for &gate in &gates {
            let label = if self.label(gate) == UNLABELLED { self.new_label() } else { self.label(gate) };
            self.paint(portals, gate, label, |other| other > label);
        }
        gates.retain(|&gate| self.label(gate) < first_new_label);
        let mut labelled: Vec<_> = gates.iter().map(|&gate| (self.label(gate), gate)).collect();
        labelled.sort_unstable();
        for region in labelled.chunk_by(|a, b| a.0 == b.0) {
            self.part(portals, &region.iter().map(|&(_, gate)| gate).collect::<Vec<_>>());
        }
    }

    fn new_label(&mut self) -> u32 {
        self.next_label += 1;
        self.next_label - 1
    }

    fn paint(&mut self, portals: &Portals, from: u32, label: u32, covers: impl Fn(u32) -> bool) {
        self.labels.set(from as usize, label);
        let mut stack = smallvec::SmallVec::<u32, 16>::from([from]);
        while let Some(gate) = stack.pop() {
            for next in neighbours(portals, gate) {
                if covers(self.label(next)) {
                    self.labels[next as usize] = label;
                    stack.push(next);
                }
            }
        }
    }

    /// Spreads from all `seeds` at once. Fronts that meet merge, and a front that runs dry while
    /// another lives has been cut off. So the work is that of the smaller side (Even and
    /// Shiloach, 1981).
    fn part(&mut self, portals: &Portals, seeds: &[u32]) {
        let mut owner: FxHashMap<u32, usize> = seeds.iter().copied().zip(0..).collect();
        let mut merged_into: Vec<usize> = (0..seeds.len()).collect();
        let mut queued = vec![1; seeds.len()];
        let mut queue: VecDeque<u32> = seeds.iter().copied().collect();
        let mut fronts = seeds.len();
        while let Some(gate) = queue.pop_front().filter(|_| fronts > 1) {
            let front = root(&mut merged_into, owner[&gate]);
            for next in neighbours(portals, gate) {
                let first = *owner.entry(next).or_insert_with(|| {
                    queue.push_back(next);
                    queued[front] += 1;
                    front
                });
                let other = root(&mut merged_into, first);
                if other != front {
                    merged_into[other] = front;
                    queued[front] += queued[other];
                    fronts -= 1;
                }
            }
            queued[front] -= 1;
            if queued[front] == 0 && fronts > 1 {
                fronts -= 1;
                let label = self.new_label();
                self.paint(portals, gate, label, |other| other != label);
            }
        }
    }

    pub fn memory(&self) -> usize {
        self.labels.memory()
    }
}

fn root(merged_into: &mut [usize], mut front: usize) -> usize {
    while merged_into[front] != front {
        merged_into[front] = merged_into[merged_into[front]];
        front = merged_into[front];
    }
    front
}
