//! Lower bounds on the distance between two nodes, from their distances to a few landmarks
//! (Goldberg and Harrelson, "Computing the Shortest Path: A* Search Meets Graph Theory", 2005).
//!
//! The bounds hold as long as no edge is cheaper than the difference across it. Closing a way
//! keeps that true, so only an opening has to be passed on.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use super::packed::Packed;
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
pub(super) struct Marks([i16; COUNT]);

impl Marks {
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
    marks: Paged<Marks, 64>,
    /// The cost that one step of a mark stands for.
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
        let mut graph = Packed::new(portals, regions);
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
            nearest.iter_mut().zip(&column).for_each(|(nearest, &mark)| *nearest = mark.min(*nearest));
            columns.push(column);
        }
        landmarks.store(&graph, &columns);
        landmarks
    }

    fn blank(portals: &Portals, step: f32) -> Self {
        Self { marks: Paged::new(portals.node_slots(), Marks::UNKNOWN), step, wear: 0, oldest: 0 }
    }

    fn store(&mut self, graph: &Packed, columns: &[Vec<i16>]) {
        for (number, &node) in graph.nodes.iter().enumerate() {
            self.marks[node as usize] = Marks(std::array::from_fn(|index| columns[index][number]));
        }
    }

    /// Each node's distance from the one of `places` that is in its region.
    fn measure(&self, graph: &mut Packed, places: &[u32]) -> Vec<i16> {
        graph.distances(places).map(|cost| cost.map_or(FAR, |cost| self.steps(cost))).collect()
    }

    pub fn residuals(&self, portals: &Portals, regions: &Regions) -> Residuals {
        let mut graph = Packed::new(portals, regions);
        let column = |index: usize| {
            let marks: Vec<i16> = graph.nodes.iter().map(|&node| self.marks[node as usize].0[index]).collect();
            let places = graph.best_of_each_region(marks.iter().map(|mark| -mark));
            let errors =
                self.measure(&mut graph, &places).iter().zip(marks).map(|(fresh, mark)| mark - fresh).collect();
            (places, errors)
        };
        Residuals { step: self.step, wear: self.wear, oldest: self.oldest, columns: (0..COUNT).map(column).collect() }
    }

    pub fn from_residuals(portals: &Portals, regions: &Regions, saved: Residuals) -> Self {
        let mut graph = Packed::new(portals, regions);
        let mut landmarks = Self { wear: saved.wear, oldest: saved.oldest, ..Self::blank(portals, saved.step) };
        let column = |(places, errors): (Vec<u32>, Vec<i16>)| {
            landmarks.measure(&mut graph, &places).iter().zip(errors).map(|(fresh, error)| fresh + error).collect()
        };
        let columns: Vec<_> = saved.columns.into_iter().map(column).collect();
        landmarks.store(&graph, &columns);
        landmarks
    }

    fn replace_oldest(&mut self, mut graph: Packed) {
        let others = |&node: &u32| {
            let mut marks = self.marks[node as usize].0;
            marks[self.oldest] = FAR;
            marks.into_iter().fold(FAR, i16::min)
        };
        let farthest = graph.best_of_each_region(graph.nodes.iter().map(others));
        for (mark, &node) in self.measure(&mut graph, &farthest).into_iter().zip(&graph.nodes) {
            self.marks[node as usize].0[self.oldest] = mark;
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
        self.marks.grow(portals.node_slots());
        for &node in &rebuilt.renumbered {
            self.marks[node as usize] = Marks::UNKNOWN;
        }
        let mut news: VecDeque<u32> = rebuilt.gates.iter().copied().collect();
        while let Some(gate) = news.pop_front() {
            let marks = self.marks[gate as usize / 2];
            for edge in portals.edges(gate) {
                let old = self.marks[edge.to as usize / 2];
                // Less than a whole step would let rounding pass for a short cut, all over the map.
                let fade = if old.differs_from(Marks::UNKNOWN) { FADE.max(self.step) } else { 0.0 };
                let new = old.near(marks, self.steps(edge.cost + fade));
                if new.differs_from(old) {
                    self.marks[edge.to as usize / 2] = new;
                    news.push_back(edge.to ^ 1);
                }
            }
        }
        self.wear += rebuilt.gates.len();
        if self.wear * WEAR_RATIO > portals.node_slots().max(4096) {
            self.replace_oldest(Packed::new(portals, regions));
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
        self.marks.memory()
    }
}
