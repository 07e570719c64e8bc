//! A copy of the portal graph without its gaps, for searches that visit all of it.

use rustc_hash::FxHashMap;

use super::frontier::Frontier;
use super::portals::Portals;
use super::regions::Regions;

/// Nodes are numbered from 0, and node `n` has the gates `2n` and `2n + 1`.
pub(super) struct PackedGraph {
    /// Each node's number in the portal graph.
    pub nodes: Vec<u32>,
    /// Each node's region, numbered from 0.
    regions: Vec<u32>,
    region_count: usize,
    /// Where each gate's edges begin, and then their end.
    starts: Vec<u32>,
    edges: Vec<(u32, f32)>,
    frontier: Frontier,
}

impl PackedGraph {
    pub fn new(portals: &Portals, regions: &Regions) -> Self {
        let nodes: Vec<u32> = portals.all_gates().filter(|gate| gate % 2 == 0).map(|gate| gate / 2).collect();
        let mut numbers = vec![0; portals.node_slots()];
        (0..).zip(&nodes).for_each(|(number, &node)| numbers[node as usize] = number);
        let (mut starts, mut edges) = (vec![0], Vec::new());
        for gate in nodes.iter().flat_map(|node| [node * 2, node * 2 + 1]) {
            edges.extend(portals.edges(gate).iter().map(|it| (numbers[it.to as usize / 2] * 2 + it.to % 2, it.cost)));
            starts.push(edges.len() as u32);
        }
        let mut labels = FxHashMap::default();
        let region = |node: &u32| {
            let next = labels.len() as u32;
            *labels.entry(regions.label(node * 2)).or_insert(next)
        };
        let regions = nodes.iter().map(region).collect();
        Self { nodes, regions, region_count: labels.len(), starts, edges, frontier: Frontier::default() }
    }

    /// The node of each region that has the highest of `scores`.
    pub fn best_of_each_region(&self, scores: impl Iterator<Item = i16>) -> Vec<u32> {
        let mut best = vec![(i16::MIN, 0); self.region_count];
        for ((node, score), &region) in (0..).zip(scores).zip(&self.regions) {
            best[region as usize] = best[region as usize].max((score, node));
        }
        best.into_iter().map(|(_, node)| node).collect()
    }

    /// Every node's distance from the nearest of `sources`, by Dijkstra's search.
    pub fn distances(&mut self, sources: &[u32]) -> impl Iterator<Item = Option<f32>> + use<'_> {
        let frontier = &mut self.frontier;
        frontier.reset(self.nodes.len());
        sources.iter().for_each(|&node| frontier.offer(node, 0.0, Frontier::ROOT, || (0.0, 0.0)));
        while let Some((node, cost)) = frontier.pop() {
            // A parent here is the gate arrived at, whose own chunk has nothing better to give.
            let (first, last) = match frontier.parent(node) {
                Frontier::ROOT => (node * 2, node * 2 + 1),
                gate => (gate ^ 1, gate ^ 1),
            };
            for &(to, step) in
                &self.edges[self.starts[first as usize] as usize..self.starts[last as usize + 1] as usize]
            {
                frontier.offer(to / 2, cost + step, to, || (cost + step, 0.0));
            }
        }
        (0..self.nodes.len() as u32).map(|node| self.frontier.cost(node))
    }
}
