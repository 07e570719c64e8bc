//! A dungeon laid out as in Rogue (Toy and Wichman, 1980): a room on each plot of a lattice, and
//! corridors between neighbours.

use glam::IVec2;
use rand::RngExt;

use super::lattice::join_plots;
use super::random::{Random, below};
use crate::grid::{Area, Terrain};
use crate::maps::canvas::Canvas;

pub(super) fn draw(canvas: &mut Canvas, corridor: i32, loops: f32, random: &mut Random) {
    let passages = join_plots(canvas.area(), 5 * corridor + 8, loops, random, |plot, random| {
        let room = place_room(plot.grown(-1), corridor, random);
        canvas.paint(room, Terrain::GROUND);
        if random.random_ratio(1, 2) {
            raise_pillars(canvas, room, corridor);
        }
        room
    });
    for [a, b] in passages {
        canvas.paint(passage(a, b, corridor, random), Terrain::GROUND);
    }
}

/// Every room covers the middle of its plot, so that neighbours face each other for at least the
/// width of a corridor.
fn place_room(space: Area, corridor: i32, random: &mut Random) -> Area {
    let spare = space.size() - corridor;
    let mut margin = || below(spare / 3 + 1, random);
    Area { min: space.min + margin(), max: space.max - margin() }
}

/// Rows of pillars, with aisles wider than a corridor between and around them.
fn raise_pillars(canvas: &mut Canvas, room: Area, corridor: i32) {
    let (side, aisle) = (1 + corridor / 3, corridor + 1);
    let count = (room.size() - aisle) / (side + aisle);
    let first = room.min + (room.size() - count * (side + aisle) + aisle) / 2;
    for pillar in (Area { min: IVec2::ZERO, max: count }).cells() {
        let min = first + pillar * (side + aisle);
        canvas.paint(Area { min, max: min + side }, Terrain::WALL);
    }
}

/// A straight corridor somewhere along the walls with which two rooms face each other.
fn passage(a: Area, b: Area, corridor: i32, random: &mut Random) -> Area {
    // Along the axis that parts the rooms their overlap is inside out, and spans the gap.
    let Area { min, max } = a.intersection(b);
    let across = usize::from(min.x > max.x);
    let mut passage = Area { min: min.min(max), max: min.max(max) };
    passage.min[across] = random.random_range(min[across]..=max[across] - corridor);
    passage.max[across] = passage.min[across] + corridor;
    passage
}
