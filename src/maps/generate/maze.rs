//! Mazes, after Buck, "Mazes for Programmers" (2015).

use glam::IVec2;
use rand::RngExt;

use super::lattice::Lattice;
use super::random::{Random, below};
use crate::grid::{Area, Terrain};
use crate::maps::canvas::Canvas;

pub(super) fn backtracker(canvas: &mut Canvas, corridor: i32, loops: f32, random: &mut Random) {
    dig(canvas, corridor, loops, random, |lattice, random, joined| lattice.backtrack(random, joined));
}

pub(super) fn prim(canvas: &mut Canvas, corridor: i32, loops: f32, random: &mut Random) {
    dig(canvas, corridor, loops, random, |lattice, random, joined| lattice.prim(random, joined));
}

/// Digs the passages of a tree out of solid wall.
fn dig(
    canvas: &mut Canvas,
    corridor: i32,
    loops: f32,
    random: &mut Random,
    grow_tree: impl FnOnce(&mut Lattice, &mut Random, &mut dyn FnMut(IVec2, IVec2)),
) {
    let mut lattice = Lattice::new(canvas.area().max / (corridor + 1));
    let only_room = lattice.area().count() == 1;
    let mut joined = |a, b| canvas.paint(passage(a, b, corridor), Terrain::GROUND);
    if only_room {
        joined(IVec2::ZERO, IVec2::ZERO);
    }
    grow_tree(&mut lattice, random, &mut joined);
    lattice.add_loops(loops, random, joined);
}

/// Recursive division: halves each chamber by a wall with one gap, until all are single rooms.
pub(super) fn division(canvas: &mut Canvas, corridor: i32, loops: f32, random: &mut Random) {
    let mut lattice = Lattice::new(canvas.area().max / (corridor + 1));
    canvas.paint(canvas.area().grown(-1), Terrain::GROUND);
    let mut chambers = vec![lattice.area()];
    while let Some(chamber) = chambers.pop() {
        let size = chamber.size();
        if size == IVec2::ONE {
            continue;
        }
        let axis = usize::from(if size.x == size.y { random.random() } else { size.y > size.x });
        let gap = chamber.min + below(size - IVec2::AXES[axis], random);
        let beyond = gap + IVec2::AXES[axis];
        let (mut near, mut far) = (chamber, chamber);
        (near.max[axis], far.min[axis]) = (beyond[axis], beyond[axis]);
        let [near_walls, far_walls] = [near, far].map(|half| passage(half.min, half.max - 1, corridor).grown(1));
        canvas.paint(near_walls.intersection(far_walls), Terrain::WALL);
        canvas.paint(passage(gap, beyond, corridor), Terrain::GROUND);
        lattice.open(gap, beyond);
        chambers.extend([far, near]);
    }
    lattice.add_loops(loops, random, |a, b| canvas.paint(passage(a, b, corridor), Terrain::GROUND));
}

/// The cells of two rooms and all between them.
fn passage(a: IVec2, b: IVec2, corridor: i32) -> Area {
    Area { min: a.min(b) * (corridor + 1) + 1, max: (a.max(b) + 1) * (corridor + 1) }
}
