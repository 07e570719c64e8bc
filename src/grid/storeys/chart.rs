//! A piece of a surface that does not overlap itself, while it grows.

use glam::IVec2;

use super::surface::{NONE, Node, SIDES, Surface};
use crate::grid::Area;

/// Depths are counted up to this.
pub(super) const DEEPEST: u8 = 32;

pub(super) struct Chart<'a> {
    surface: &'a Surface,
    pub members: Vec<u32>,
    /// The member over each cell, with a spare cell all round.
    taken: Vec<u32>,
    /// By node. Only those of members mean anything.
    depths: Vec<u8>,
}

impl<'a> Chart<'a> {
    pub fn new(surface: &'a Surface) -> Self {
        let (taken, depths) = (vec![NONE; surface.area().grown(1).count()], vec![0; surface.nodes.len()]);
        Self { surface, members: Vec::new(), taken, depths }
    }

    #[inline]
    fn slot(&self, cell: IVec2) -> usize {
        let area = self.surface.area();
        (cell - area.min + 1).dot(IVec2::new(1, area.max.x - area.min.x + 2)) as usize
    }

    pub fn clear(&mut self) {
        while let Some(node) = self.members.pop() {
            let slot = self.slot(self.surface.node(node).cell);
            self.taken[slot] = NONE;
        }
    }

    /// Takes a node in, unless it would lie over a member, or beside one that it is not joined to.
    #[inline]
    pub fn add(&mut self, node: u32) -> bool {
        let &Node { cell, beside, .. } = self.surface.node(node);
        let agrees = |side: usize| [NONE, beside[side]].contains(&self.taken[self.slot(cell + SIDES[side])]);
        let slot = self.slot(cell);
        let fits = self.taken[slot] == NONE && (0..4).all(agrees);
        if fits {
            self.taken[slot] = node;
            self.members.push(node);
        }
        fits
    }

    /// Grows by some `steps` from the members after the `first`, over the nodes that it `wants`.
    #[inline]
    pub fn spread(&mut self, mut first: usize, steps: u32, mut wants: impl FnMut(u32) -> bool) {
        for _ in 0..steps {
            let front = std::mem::replace(&mut first, self.members.len())..self.members.len();
            if front.is_empty() {
                return;
            }
            for member in front {
                let &Node { cell, beside, .. } = self.surface.node(self.members[member]);
                for (next, side) in beside.into_iter().zip(SIDES) {
                    if next != NONE && self.taken[self.slot(cell + side)] == NONE && wants(next) {
                        self.add(next);
                    }
                }
            }
        }
    }

    /// Counts each member's steps from where the chart is cut off. The surface may go on past its own area, so
    /// `at_edge` gives the depths there.
    pub fn measure(&mut self, at_edge: impl Fn(&Node) -> u8) {
        let (mut fronts, inside) = (vec![Vec::new(); usize::from(DEEPEST) + 1], self.surface.area().grown(-1));
        for &member in &self.members {
            let node = self.surface.node(member);
            let is_cut = |side: usize| self.taken[self.slot(node.cell + SIDES[side])] != node.beside[side];
            let uncut = || if inside.contains(node.cell) { DEEPEST } else { at_edge(node) };
            let depth = if (0..4).any(is_cut) { 1 } else { uncut() };
            self.depths[member as usize] = depth;
            fronts[usize::from(depth)].extend((depth < DEEPEST).then_some(member));
        }
        for depth in 1..DEEPEST {
            for member in std::mem::take(&mut fronts[usize::from(depth)]) {
                for side in SIDES {
                    let next = self.taken[self.slot(self.surface.node(member).cell + side)];
                    if next != NONE && self.depths[next as usize] > depth + 1 {
                        self.depths[next as usize] = depth + 1;
                        fronts[usize::from(depth) + 1].push(next);
                    }
                }
            }
        }
    }

    #[inline]
    pub fn depth(&self, member: u32) -> u8 {
        self.depths[member as usize]
    }

    pub fn nodes(&self) -> impl Iterator<Item = &Node> {
        self.members.iter().map(|&member| self.surface.node(member))
    }

    pub fn bounds(&self) -> Area {
        self.nodes().map(|node| Area::cell(node.cell)).reduce(Area::union).unwrap_or_default()
    }
}
