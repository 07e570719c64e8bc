//! Lower bounds on the distance between two nodes, from their distances to a few landmarks
//! (Goldberg and Harrelson, "Computing the Shortest Path: A* Search Meets Graph Theory", 2005).
//!
//! The bounds hold as long as no edge is cheaper than the difference across it. Closing a way
//! keeps that true, so only an opening has to be passed on.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use super::packed::PackedGraph;
use super::portals::{Portals, Rebuilt};
use super::regions::Regions;
use crate::grid::Paged;

const COUNT: usize = 32;
const FAR: i16 = i16::MAX;
/// A short cut is passed on less this cost at each node, so that a small one fades out nearby.
const FADE: f32 = 1.0;
/// Bounds loosen as walls go up. One landmark is measured anew each time that edits have rebuilt
/// this many times fewer gates than the graph has room for.
const WEAR_RATIO: usize = 16;

/// A place's distance to each landmark of its region.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub(super) struct LandmarkDistances([i16; COUNT]);

impl LandmarkDistances {
    pub const UNKNOWN: Self = Self([FAR; COUNT]);

    /// Unlike `==` on arrays, this is done in line.
    #[inline]
    fn differs_from(self, other: Self) -> bool {
        self.0.into_iter().zip(other.0).fold(0, |bits, (a, b)| bits | (a ^ b)) != 0
    }

    /// What they become if `other` is `steps` away.
    #[inline]
    fn near(self, other: Self, steps: i16) -> Self {
        Self(std::array::from_fn(|index| self.0[index].min(other.0[index].saturating_add(steps))))
    }
}

#[derive(Clone)]
pub(super) struct Landmarks {
    distances: Paged<LandmarkDistances, 64>,
    /// The cost that one step of a distance stands for.
    step: f32,
    wear: usize,
    oldest: usize,
}

/// Landmarks as they are saved. Edits leave them in a state that the map does not determine, but
/// that differs little from a fresh measurement.
#[derive(Serialize, Deserialize)]
pub(super) struct Residuals {
    step: f32,
    wear: usize,
    oldest: usize,
    /// For each landmark: where it is in each region, and how far each node's mark is off.
    columns: Vec<(Vec<u32>, Vec<i16>)>,
}

impl Landmarks {
    /// Puts each landmark as far as possible from the earlier ones.
    pub fn new(portals: &Portals, regions: &Regions) -> Self {
        let mut graph = PackedGraph::new(portals, regions);
        // A trial from anywhere finds the scale, and the first far corner.
        let anywhere = graph.best_of_each_region(std::iter::repeat(0));
        let trial: Vec<f32> = graph.distances(&anywhere).map(Option::unwrap_or_default).collect();
        let (reach, area) = (trial.iter().copied().fold(0.0, f32::max), portals.layout.area().max.element_sum() as f32);
        let step = (2.0 * reach).max(16.0 * area) / f32::from(FAR);
        let mut landmarks = Self::blank(portals, step);
        let mut nearest: Vec<i16> = trial.into_iter().map(|cost| landmarks.steps(cost)).collect();
        let mut columns = Vec::new();
        for _ in 0..COUNT {
            let farthest = graph.best_of_each_region(nearest.iter().copied());
            let column = landmarks.measure(&mut graph, &farthest);
            if columns.is_empty() {
                nearest.fill(FAR);
            }
            nearest.iter_mut().zip(&column).for_each(|(nearest, &distance)| *nearest = distance.min(*nearest));
            columns.push(column);
        }
        landmarks.store(&graph, &columns);
        landmarks
    }

    fn blank(portals: &Portals, step: f32) -> Self {
        Self { distances: Paged::new(portals.node_slots(), LandmarkDistances::UNKNOWN), step, wear: 0, oldest: 0 }
    }

    fn store(&mut self, graph: &PackedGraph, columns: &[Vec<i16>]) {
        for (number, &node) in graph.nodes.iter().enumerate() {
            self.distances[node as usize] = LandmarkDistances(std::array::from_fn(|index| columns[index][number]));
        }
    }

    /// Each node's distance from the one of `places` that is in its region.
    fn measure(&self, graph: &mut PackedGraph, places: &[u32]) -> Vec<i16> {
        graph.distances(places).map(|cost| cost.map_or(FAR, |cost| self.steps(cost))).collect()
    }

    pub fn residuals(&self, portals: &Portals, regions: &Regions) -> Residuals {
        let mut graph = PackedGraph::new(portals, regions);
        let column = |index: usize| {
            let distances: Vec<i16> = graph.nodes.iter().map(|&node| self.distances[node as usize].0[index]).collect();
            let places = graph.best_of_each_region(distances.iter().map(|distance| -distance));
            let errors = self
                .measure(&mut graph, &places)
                .iter()
                .zip(distances)
                .map(|(fresh, distance)| distance - fresh)
                .collect();
            (places, errors)
        };
        Residuals { step: self.step, wear: self.wear, oldest: self.oldest, columns: (0..COUNT).map(column).collect() }
    }

    pub fn from_residuals(portals: &Portals, regions: &Regions, saved: Residuals) -> Self {
        let mut graph = PackedGraph::new(portals, regions);
        let mut landmarks = Self { wear: saved.wear, oldest: saved.oldest, ..Self::blank(portals, saved.step) };
        let column = |(places, errors): (Vec<u32>, Vec<i16>)| {
            landmarks.measure(&mut graph, &places).iter().zip(errors).map(|(fresh, error)| fresh + error).collect()
        };
        let columns: Vec<_> = saved.columns.into_iter().map(column).collect();
        landmarks.store(&graph, &columns);
        landmarks
    }

    fn replace_oldest(&mut self, mut graph: PackedGraph) {
        let others = |&node: &u32| {
            let mut distances = self.distances[node as usize].0;
            distances[self.oldest] = FAR;
            distances.into_iter().fold(FAR, i16::min)
        };
        let farthest = graph.best_of_each_region(graph.nodes.iter().map(others));
        for (distance, &node) in self.measure(&mut graph, &farthest).into_iter().zip(&graph.nodes) {
            self.distances[node as usize].0[self.oldest] = distance;
        }
        (self.wear, self.oldest) = (0, (self.oldest + 1) % COUNT);
    }

    #[inline]
    fn steps(&self, cost: f32) -> i16 {
        (cost / self.step) as i16
    }

    pub fn repair(&mut self, portals: &Portals, regions: &Regions, rebuilt: &Rebuilt) {
        if rebuilt.gates.len() * 2 > portals.node_slots() / 4 + 256 {
            return *self = Self::new(portals, regions);
        }
        self.distances.grow(portals.node_slots());
        for &node in &rebuilt.renumbered {
            self.distances[node as usize] = LandmarkDistances::UNKNOWN;
        }
        let mut news: VecDeque<u32> = rebuilt.gates.iter().copied().collect();
        while let Some(gate) = news.pop_front() {
            let distances = self.distances[gate as usize / 2];
            for edge in portals.edges(gate) {
                let old = self.distances[edge.to as usize / 2];
                // Less than a whole step would let rounding pass for a short cut, all over the map.
                let fade = if old.differs_from(LandmarkDistances::UNKNOWN) { FADE.max(self.step) } else { 0.0 };
                let new = old.near(distances, self.steps(edge.cost + fade));
                if new.differs_from(old) {
                    self.distances[edge.to as usize / 2] = new;
                    news.push_back(edge.to ^ 1);
                }
            }
        }
        self.wear += rebuilt.gates.len();
        if self.wear * WEAR_RATIO > portals.node_slots().max(4096) {
            self.replace_oldest(PackedGraph::new(portals, regions));
        }
    }

    /// Those of a place, from its distances to the gates round it.
    #[inline]
    pub fn locate(&self, gates: impl Iterator<Item = (u32, f32)>) -> LandmarkDistances {
        gates.fold(LandmarkDistances::UNKNOWN, |distances, (gate, cost)| {
            distances.near(self.distances[gate as usize / 2], self.steps(cost))
        })
    }

    /// The least that the way from a node to a place can cost.
    #[inline]
    pub fn bound(&self, node: u32, place: &LandmarkDistances) -> f32 {
        let gaps = self.distances[node as usize].0.iter().zip(place.0).map(|(&a, b)| (a - b).max(b - a));
        f32::from(gaps.fold(0, i16::max)) * self.step
    }

    pub fn memory(&self) -> usize {
        self.distances.memory()
    }
}
