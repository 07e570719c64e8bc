//! Random spanning trees over a lattice of rooms: the plan of every generated level.
//!
//! The algorithms are those of Buck, "Mazes for Programmers" (2015); one of them randomises Prim,
//! "Shortest Connection Networks and Some Generalizations" (1957).

use glam::IVec2;
use rand::RngExt;
use smallvec::SmallVec;

use super::random::{Random, below};
use crate::grid::Area;

pub(super) const STEPS: [IVec2; 4] = [IVec2::X, IVec2::Y, IVec2::NEG_X, IVec2::NEG_Y];

/// The bits of a room's state. The two lowest say whether a passage leaves it along each axis.
const IN_TREE: u8 = 4;
const IN_FRONTIER: u8 = 8;

/// Rooms in rows and columns, and the passages between them. Methods report each new passage to
/// `joined`, as the rooms at its ends.
pub(super) struct Lattice {
    area: Area,
    rooms: Vec<u8>,
}

impl Lattice {
    pub fn new(size: IVec2) -> Self {
        let area = Area { min: IVec2::ZERO, max: size };
        Self { area, rooms: vec![0; area.count()] }
    }

    pub fn area(&self) -> Area {
        self.area
    }

    /// Walks on to a new room while there is one, and otherwise backs up.
    pub fn backtrack(&mut self, random: &mut Random, mut joined: impl FnMut(IVec2, IVec2)) {
        let mut trail = vec![self.plant(random)];
        while let Some(&room) = trail.last() {
            if let Some(next) = self.random_neighbour(room, false, random) {
                self.grow(room, next, &mut joined);
                trail.push(next);
            } else {
                trail.pop();
            }
        }
    }

    /// Joins a random room of the tree's frontier to it, until none is left.
    pub fn prim(&mut self, random: &mut Random, mut joined: impl FnMut(IVec2, IVec2)) {
        let mut frontier = vec![self.plant(random)];
        while !frontier.is_empty() {
            let room = frontier.swap_remove(random.random_range(0..frontier.len() as u32) as usize);
            if let Some(parent) = self.random_neighbour(room, true, random) {
                self.grow(parent, room, &mut joined);
            }
            for next in STEPS.map(|step| room + step) {
                if self.area.contains(next) && !self.has(next, IN_TREE | IN_FRONTIER) {
                    self.set(next, IN_FRONTIER);
                    frontier.push(next);
                }
            }
        }
    }

    /// Opens each wall that is left, with a chance of `share`.
    pub fn add_loops(&mut self, share: f32, random: &mut Random, mut joined: impl FnMut(IVec2, IVec2)) {
        for room in self.area.cells() {
            for (axis, next) in IVec2::AXES.map(|step| room + step).into_iter().enumerate() {
                if self.area.contains(next) && !self.has(room, 1 << axis) && random.random::<f32>() < share {
                    self.open(room, next);
                    joined(room, next);
                }
            }
        }
    }

    /// Notes a passage between two neighbours.
    pub fn open(&mut self, a: IVec2, b: IVec2) {
        self.set(a.min(b), 1 << u8::from(a.x == b.x));
    }

    fn plant(&mut self, random: &mut Random) -> IVec2 {
        let root = below(self.area.max, random);
        self.set(root, IN_TREE);
        root
    }

    fn grow(&mut self, parent: IVec2, room: IVec2, joined: &mut impl FnMut(IVec2, IVec2)) {
        self.set(room, IN_TREE);
        self.open(parent, room);
        joined(parent, room);
    }

    fn random_neighbour(&self, room: IVec2, in_tree: bool, random: &mut Random) -> Option<IVec2> {
        let fits = |&next: &IVec2| self.area.contains(next) && self.has(next, IN_TREE) == in_tree;
        let choices: SmallVec<IVec2, 4> = STEPS.iter().map(|&step| room + step).filter(fits).collect();
        (!choices.is_empty()).then(|| choices[random.random_range(0..choices.len() as u32) as usize])
    }

    /// A room's place in row order.
    pub fn index(size: IVec2, room: IVec2) -> usize {
        (room.y * size.x + room.x) as usize
    }

    fn has(&self, room: IVec2, bits: u8) -> bool {
        self.rooms[Self::index(self.area.max, room)] & bits != 0
    }

    fn set(&mut self, room: IVec2, bits: u8) {
        self.rooms[Self::index(self.area.max, room)] |= bits;
    }
}

/// Cuts `area` into plots about `pitch` cells a side, and returns the passages of a random tree
/// with loops between them. `furnish` makes what stands on each plot.
pub(super) fn join_plots<T: Copy>(
    area: Area,
    pitch: i32,
    loops: f32,
    random: &mut Random,
    mut furnish: impl FnMut(Area, &mut Random) -> T,
) -> Vec<[T; 2]> {
    let size = (area.size() / pitch).max(IVec2::ONE);
    let [columns, rows] = [0, 1].map(|axis| {
        let (count, play) = (size[axis], pitch / 5);
        let cut = |index| {
            let shift = if index % count == 0 { 0 } else { random.random_range(-play..=play) };
            area.min[axis] + area.size()[axis] * index / count + shift
        };
        (0..=count).map(cut).collect::<Vec<_>>()
    });
    let corner = |room: IVec2| IVec2::new(columns[room.x as usize], rows[room.y as usize]);
    let mut lattice = Lattice::new(size);
    let plots = lattice.area.cells().map(|room| Area { min: corner(room), max: corner(room + 1) });
    let things: Vec<T> = plots.map(|plot| furnish(plot, random)).collect();
    let mut pairs = Vec::new();
    let mut joined = |a, b| pairs.push([a, b].map(|room| things[Lattice::index(size, room)]));
    lattice.prim(random, &mut joined);
    lattice.add_loops(loops, random, joined);
    pairs
}
