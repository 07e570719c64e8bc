//! A floor seen as a graph.

use glam::IVec2;

use super::{Graph, Node};
use crate::grid::{Area, Floor};
use crate::search::{Heuristic, STEPS};

/// A view of a [`Floor`] with a node for each spot, in reading order. It costs nothing to make.
///
/// Steps cut no corner, a spot where the body does not fit has no edges, and links are left out.
#[derive(Clone, Copy)]
pub struct GridGraph<'a> {
    /// Where the body can stand.
    pub floor: &'a Floor,
    /// Eight neighbours rather than four.
    pub diagonals: bool,
    /// A*'s estimate. D* Lite cannot bear one that is too high, and always takes the best that is not.
    pub heuristic: Heuristic,
}

impl<'a> GridGraph<'a> {
    /// With eight neighbours and the octile heuristic.
    pub fn new(floor: &'a Floor) -> Self {
        Self { floor, diagonals: true, heuristic: Heuristic::Octile }
    }

    /// The node of a spot that is on the map.
    pub fn node(&self, spot: IVec2) -> Option<Node> {
        self.floor.area().contains(spot).then(|| self.number(spot))
    }

    /// The spot of a node.
    #[inline]
    pub fn spot(&self, node: Node) -> IVec2 {
        let width = self.floor.area().max.x as u32;
        IVec2::new((node % width) as i32, (node / width) as i32)
    }

    /// The nodes whose edges may have changed, given the spots that [`Floor::refresh`] returned.
    pub fn nodes_around(&self, spots: Area) -> impl Iterator<Item = Node> {
        spots.grown(1).intersection(self.floor.area()).cells().map(|spot| self.number(spot))
    }

    /// A route's length in cells, whatever the ground, with the true √2 for a diagonal.
    pub fn length(&self, nodes: &[Node]) -> f64 {
        let steps = nodes.windows(2).map(|pair| self.spot(pair[1]) - self.spot(pair[0]));
        steps.fold(0.0, |length, step| length + step.as_dvec2().length())
    }

    #[inline]
    fn number(&self, spot: IVec2) -> Node {
        (spot.y * self.floor.area().max.x + spot.x) as Node
    }
}

impl Graph for GridGraph<'_> {
    fn node_count(&self) -> usize {
        self.floor.area().count()
    }

    #[inline]
    fn edges_from(&self, node: Node) -> impl Iterator<Item = (Node, f32)> {
        let spot = self.spot(node);
        let neighbours = if self.diagonals { 8 } else { 4 };
        let steps = &STEPS[..if self.floor.fits(spot) { neighbours } else { 0 }];
        steps.iter().filter_map(move |&step| {
            let cost = self.floor.step_cost(spot, step)?;
            Some((self.number(spot + step), cost))
        })
    }

    /// A step costs the same in both directions.
    #[inline]
    fn edges_into(&self, node: Node) -> impl Iterator<Item = (Node, f32)> {
        self.edges_from(node)
    }

    #[inline]
    fn distance(&self, from: Node, to: Node) -> f32 {
        let exact_in_the_open = if self.diagonals { Heuristic::Octile } else { Heuristic::Manhattan };
        exact_in_the_open.distance(self.spot(to) - self.spot(from))
    }

    #[inline]
    fn cheapest(&self) -> f32 {
        self.floor.cheapest()
    }

    #[inline]
    fn estimate(&self, from: Node, to: Node) -> f32 {
        self.heuristic.distance(self.spot(to) - self.spot(from)) * self.cheapest()
    }
}
