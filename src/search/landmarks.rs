//! Lower bounds on the distance between two nodes, from their distances to a few landmarks
//! (Goldberg and Harrelson, "Computing the Shortest Path: A* Search Meets Graph Theory", 2005).
//!
//! The bounds hold as long as no edge is cheaper than the difference across it. Closing a way
//! keeps that true, so only an opening has to be passed on.

use std::collections::{BTreeMap, VecDeque};

use serde::{Deserialize, Serialize};

use super::frontier::Frontier;
use super::portals::{Portals, Rebuilt};
use super::regions::Regions;

const COUNT: usize = 32;
const FAR: i16 = i16::MAX;
/// A short cut is passed on less this cost at each node, so that a small one fades out nearby.
const FADE: f32 = 1.0;
/// Bounds loosen as walls go up. One landmark is measured anew each time that edits have rebuilt
/// this many times fewer gates than the graph has room for.
const WEAR_RATIO: usize = 16;

/// A place's distance to each landmark of its region.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[repr(align(64))]
pub(super) struct Marks([i16; COUNT]);

impl Marks {
    pub const UNKNOWN: Self = Self([FAR; COUNT]);

    /// What they become if `other` is `steps` away.
    #[inline]
    fn near(self, other: Self, steps: i16) -> Self {
        Self(std::array::from_fn(|index| self.0[index].min(other.0[index].saturating_add(steps))))
    }
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Landmarks {
    marks: Vec<Marks>,
    /// The cost that one step of a mark stands for.
    step: f32,
    wear: usize,
    oldest: usize,
}

impl Landmarks {
    /// Puts each landmark as far as possible from the earlier ones.
    pub fn new(portals: &Portals, regions: &Regions) -> Self {
        let mut landmarks = Self { marks: vec![Marks::UNKNOWN; portals.node_slots()], ..Self::default() };
        let frontier = &mut Frontier::default();
        // A trial from anywhere finds the scale, and the first far corner.
        let reach = landmarks.measure(portals, regions, frontier, 0);
        let area = portals.layout.area().max.element_sum() as f32;
        landmarks.step = (2.0 * reach).max(16.0 * area) / f32::from(FAR);
        landmarks.record(portals, frontier, COUNT - 1);
        for index in 0..COUNT {
            landmarks.measure(portals, regions, frontier, index);
            landmarks.record(portals, frontier, index);
        }
        landmarks
    }

    /// Moves landmark `index` of every region to the gate farthest from the others, runs Dijkstra's
    /// search from there, and returns the greatest distance.
    fn measure(&mut self, portals: &Portals, regions: &Regions, frontier: &mut Frontier, index: usize) -> f32 {
        let mut farthest = BTreeMap::new();
        for gate in portals.all_gates().filter(|gate| gate % 2 == 0) {
            let marks = &mut self.marks[gate as usize / 2].0;
            marks[index] = FAR;
            let best = farthest.entry(regions.label(gate)).or_insert((-1, gate));
            *best = (*best).max((marks.iter().copied().fold(FAR, i16::min), gate));
        }
        frontier.reset(portals.node_slots());
        for &(_, gate) in farthest.values() {
            frontier.offer(gate / 2, 0.0, Frontier::ROOT, || (0.0, 0.0));
        }
        let mut reach = 0.0;
        while let Some((node, cost)) = frontier.pop() {
            reach = cost;
            // A parent here is the gate arrived at, whose own chunk has nothing better to give.
            let arrived_at = frontier.parent(node);
            for gate in [node * 2, node * 2 + 1].into_iter().filter(|&gate| gate != arrived_at) {
                for edge in portals.edges(gate) {
                    frontier.offer(edge.to / 2, cost + edge.cost, edge.to, || (cost + edge.cost, 0.0));
                }
            }
        }
        reach
    }

    fn record(&mut self, portals: &Portals, frontier: &Frontier, index: usize) {
        for node in portals.all_gates().filter(|gate| gate % 2 == 0).map(|gate| gate / 2) {
            self.marks[node as usize].0[index] = frontier.cost(node).map_or(FAR, |cost| self.steps(cost));
        }
    }

    #[inline]
    fn steps(&self, cost: f32) -> i16 {
        (cost / self.step) as i16
    }

    pub fn repair(&mut self, portals: &Portals, regions: &Regions, rebuilt: &Rebuilt) {
        if rebuilt.gates.len() * 2 > portals.node_slots() / 4 + 256 {
            return *self = Self::new(portals, regions);
        }
        self.marks.resize(portals.node_slots(), Marks::UNKNOWN);
        for &node in &rebuilt.renumbered {
            self.marks[node as usize] = Marks::UNKNOWN;
        }
        let mut news: VecDeque<u32> = rebuilt.gates.iter().copied().collect();
        while let Some(gate) = news.pop_front() {
            let marks = self.marks[gate as usize / 2];
            for edge in portals.edges(gate) {
                let old = self.marks[edge.to as usize / 2];
                let fade = if old == Marks::UNKNOWN { 0.0 } else { FADE };
                let new = old.near(marks, self.steps(edge.cost + fade));
                if new != old {
                    self.marks[edge.to as usize / 2] = new;
                    news.push_back(edge.to ^ 1);
                }
            }
        }
        self.wear += rebuilt.gates.len();
        if self.wear * WEAR_RATIO > portals.node_slots().max(4096) {
            let frontier = &mut Frontier::default();
            self.measure(portals, regions, frontier, self.oldest);
            self.record(portals, frontier, self.oldest);
            (self.wear, self.oldest) = (0, (self.oldest + 1) % COUNT);
        }
    }

    /// The marks of a place with the given distances to the gates round it.
    #[inline]
    pub fn locate(&self, gates: impl Iterator<Item = (u32, f32)>) -> Marks {
        gates.fold(Marks::UNKNOWN, |marks, (gate, cost)| marks.near(self.marks[gate as usize / 2], self.steps(cost)))
    }

    /// The least that the way from a node to a place can cost.
    #[inline]
    pub fn bound(&self, node: u32, place: &Marks) -> f32 {
        let gaps = self.marks[node as usize].0.iter().zip(place.0).map(|(&a, b)| (a - b).max(b - a));
        f32::from(gaps.fold(0, i16::max)) * self.step
    }

    pub fn memory(&self) -> usize {
        size_of_val(&*self.marks)
    }
}
