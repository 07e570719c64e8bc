//! The floors of a part of a level, and which of them are joined.

use glam::IVec2;

use crate::grid::Area;

pub(super) const SIDES: [IVec2; 4] = [IVec2::X, IVec2::Y, IVec2::NEG_X, IVec2::NEG_Y];
/// In the place of a node.
pub(super) const NONE: u32 = u32::MAX;

/// Some values for each cell of an area.
#[derive(Clone, Default)]
pub(crate) struct Columns<T = f32> {
    pub area: Area,
    /// Where each cell's begin, row by row, and where the last end.
    starts: Vec<u32>,
    values: Vec<T>,
}

impl<T> Columns<T> {
    /// `fill` pushes those of one cell.
    #[inline]
    pub fn new(area: Area, mut fill: impl FnMut(IVec2, &mut Vec<T>)) -> Self {
        let (mut starts, mut values) = (Vec::with_capacity(area.count() + 1), Vec::with_capacity(area.count()));
        starts.push(0);
        area.cells().for_each(|cell| {
            fill(cell, &mut values);
            starts.push(values.len() as u32);
        });
        Self { area, starts, values }
    }

    #[inline]
    fn range(&self, cell: IVec2) -> std::ops::Range<u32> {
        if !self.area.contains(cell) {
            return 0..0;
        }
        let index = (cell - self.area.min).dot(IVec2::new(1, self.area.size().x)) as usize;
        self.starts[index]..self.starts[index + 1]
    }

    #[inline]
    pub fn at(&self, cell: IVec2) -> &[T] {
        let range = self.range(cell);
        &self.values[range.start as usize..range.end as usize]
    }

    pub fn len(&self) -> usize {
        self.values.len()
    }
}

/// One floor over one cell of the plan.
#[derive(Clone, Copy)]
pub(super) struct Node {
    pub cell: IVec2,
    pub height: f32,
    /// The node that a step to each of the [`SIDES`] leads to.
    pub beside: [u32; 4],
}

pub(super) struct Surface {
    floors: Columns,
    pub nodes: Vec<Node>,
}

impl Surface {
    /// Floors are joined if they differ by at most a `step`.
    pub fn new(floors: Columns, step: f32) -> Self {
        let mut nodes = Vec::with_capacity(floors.len());
        floors.area.cells().for_each(|cell| {
            nodes.extend(floors.at(cell).iter().map(|&height| Node { cell, height, beside: [NONE; 4] }));
        });
        for node in 0..nodes.len() {
            let Node { cell, height, .. } = nodes[node];
            for side in 0..2 {
                let is_joined = |&other: &u32| {
                    let other = &nodes[other as usize];
                    (other.height - height).abs() <= step && other.beside[side + 2] == NONE
                };
                if let Some(other) = floors.range(cell + SIDES[side]).find(is_joined) {
                    (nodes[node].beside[side], nodes[other as usize].beside[side + 2]) = (other, node as u32);
                }
            }
        }
        Self { floors, nodes }
    }

    pub fn fingerprint(&self, seed: u64) -> u64 {
        let parts: [&[u8]; 2] = [bytemuck::cast_slice(&self.floors.starts), bytemuck::cast_slice(&self.floors.values)];
        parts.into_iter().fold(seed, |hash, part| xxhash_rust::xxh3::xxh3_64_with_seed(part, hash))
    }

    pub fn area(&self) -> Area {
        self.floors.area
    }

    #[inline]
    pub fn node(&self, node: u32) -> &Node {
        &self.nodes[node as usize]
    }

    pub fn find(&self, cell: IVec2, height: f32) -> Option<u32> {
        self.floors.range(cell).find(|&node| self.node(node).height == height)
    }
}
