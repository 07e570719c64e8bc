//! The sparse graph that long routes are searched on, after Botea, Müller and Schaeffer, "Near
//! Optimal Hierarchical Path-Finding" (2004).
//!
//! A *node* is a portal (a spot on the border of two chunks), a seam or a link. Each has two *gates*,
//! one in each chunk that it joins; gates `2n` and `2n + 1` belong to node `n`. Every two gates
//! that can reach each other inside a chunk have an edge, with its route stored.

use glam::{IVec2, U16Vec2};
use smallvec::SmallVec;

use super::chunk::{Chunks, SIDE, STRIDE};
use super::flood::Flood;
use crate::grid::{Area, Floor, LinkId, Paged};

/// The most portals that a border can have: every other spot.
const PER_BORDER: usize = SIDE / 2;
/// The longest stretch of open border that one portal stands for.
const WIDEST_PORTAL: i32 = 8;

/// Where a gate is: a node's end in one chunk.
#[derive(Clone, Copy, Default)]
pub(super) struct PortalEnd {
    pub chunk: u32,
    pub spot: U16Vec2,
}

/// The best way from one gate to another of the same chunk.
#[derive(Clone, Copy)]
pub(super) struct Edge {
    pub to: u32,
    pub cost: f32,
    /// Where `to` is, repeated here to save the search a cache miss.
    pub spot: U16Vec2,
    /// Where in the chunk's `turns` the route begins.
    route: u32,
}

#[derive(Clone, Default)]
struct Chunk {
    /// Which spots of the west and north borders are portals.
    borders: [u16; 2],
    /// In rising order.
    gates: Box<[u32]>,
    /// For each pair of gates: a count, then that many turns from the higher gate to the lower,
    /// each packed as `y << 4 | x`.
    turns: Box<[u8]>,
}

/// What a repair did, for the tables that are kept beside the graph.
#[derive(Default)]
pub(super) struct Rebuilt {
    /// The gates that the rebuilt chunks now have.
    pub gates: Vec<u32>,
    /// Nodes whose numbers now mean another place, or none.
    pub renumbered: Vec<u32>,
}

#[derive(Clone)]
pub(super) struct Portals {
    pub layout: Chunks,
    chunks: Paged<Chunk, 16>,
    gates: Paged<(PortalEnd, Box<[Edge]>), 128>,
    /// The ends of each seam and then of each link, as the chunks know them.
    joints: Vec<Option<[IVec2; 2]>>,
    seams: u32,
}

impl Portals {
    /// A graph with no nodes yet, to be filled by a repair of the whole floor.
    pub fn empty(floor: &Floor) -> Self {
        let layout = Chunks::covering(floor.area().max);
        let chunks = Paged::new(layout.area().count(), Chunk::default());
        Self {
            layout,
            chunks,
            gates: Paged::new(0, Default::default()),
            joints: Vec::new(),
            seams: floor.crossings().len() as u32,
        }
    }

    /// One more than the highest node number.
    #[inline]
    pub fn node_slots(&self) -> usize {
        self.first_joint() as usize + self.joints.len()
    }

    #[inline]
    fn first_link(&self) -> u32 {
        self.first_joint() + self.seams
    }

    #[inline]
    fn first_joint(&self) -> u32 {
        (self.layout.area().max.element_product() as usize * 2 * PER_BORDER) as u32
    }

    /// The link that a gate is an end of. Its even gate is at the link's start.
    #[inline]
    pub fn link_of(&self, gate: u32) -> Option<LinkId> {
        (gate / 2).checked_sub(self.first_link()).map(LinkId)
    }

    /// The link or seam that a gate is an end of.
    #[inline]
    pub fn hop_of(&self, gate: u32) -> Option<LinkId> {
        (gate / 2 >= self.first_joint()).then(|| self.link_of(gate).unwrap_or(LinkId::SEAM))
    }

    /// The gate of a link at one of its ends.
    pub fn link_gate(&self, link: LinkId, end: IVec2) -> u32 {
        let start = (self.first_link() + link.0) * 2;
        start + u32::from(self.gate(start).spot.as_ivec2() != end)
    }

    /// Whether a way may be shorter than the distance on the grid.
    pub fn has_joints(&self) -> bool {
        self.joints.iter().any(Option::is_some)
    }

    #[inline]
    pub fn gate(&self, gate: u32) -> PortalEnd {
        self.gates[gate as usize].0
    }

    #[inline]
    pub fn gates_in(&self, chunk: IVec2) -> &[u32] {
        &self.chunks[self.layout.index(chunk)].gates
    }

    pub fn all_gates(&self) -> impl Iterator<Item = u32> {
        self.chunks.iter().flat_map(|chunk| &chunk.gates).copied()
    }

    /// The gates that a flood of `chunk` reached, with their distances.
    #[inline]
    pub fn gates_reached(&self, chunk: IVec2, flood: &Flood) -> impl Iterator<Item = (u32, f32)> {
        self.gates_in(chunk).iter().filter_map(|&gate| Some((gate, flood.distance(self.gate(gate).spot.as_ivec2())?)))
    }

    /// The edges from a gate, by rising `to`.
    #[inline]
    pub fn edges(&self, gate: u32) -> &[Edge] {
        &self.gates[gate as usize].1
    }

    /// Reports the turns between two gates of a chunk, and then the second gate. `None` if the
    /// edge is gone.
    #[inline]
    pub fn trace(&self, from: u32, to: u32, mut turn: impl FnMut(IVec2)) -> Option<()> {
        let edge = self.edges(from).iter().find(|edge| edge.to == to)?;
        let gate = self.gate(from);
        let (count, rest) = self.chunks[gate.chunk as usize].turns[edge.route as usize..].split_first()?;
        let first = self.layout.at(gate.chunk) * STRIDE;
        let turns =
            rest[..usize::from(*count)].iter().map(|&byte| first + IVec2::new((byte & 15).into(), (byte >> 4).into()));
        if from > to {
            turns.for_each(&mut turn)
        } else {
            turns.rev().for_each(&mut turn)
        }
        turn(edge.spot.as_ivec2());
        Some(())
    }

    /// Rebuilds the chunks that hold changed spots, and neighbours whose portals moved.
    pub fn repair(&mut self, floor: &Floor, changed: &[Area]) -> Rebuilt {
        let (layout, mut rebuilt) = (self.layout, Rebuilt::default());
        let mut stale: Vec<IVec2> = changed.iter().flat_map(|&spots| layout.touching(spots).cells()).collect();
        // Where a portal stands also depends on the spots on either side of its border.
        for chunk in changed.iter().flat_map(|spots| layout.touching(spots.grown(1)).cells()) {
            for axis in (0..2).filter(|&axis| chunk[axis] > 0) {
                let portals = place_portals(floor, chunk * STRIDE, axis);
                if self.chunks[layout.index(chunk)].borders[axis] != portals {
                    self.chunks[layout.index(chunk)].borders[axis] = portals;
                    let first = self.first_node(chunk, axis);
                    rebuilt.renumbered.extend(first..first + PER_BORDER as u32);
                    stale.extend([chunk, chunk - IVec2::AXES[axis]]);
                }
            }
        }
        self.joints.resize(self.seams as usize + floor.link_slots(), None);
        let links = (0..).map(|id| floor.link(LinkId(id)).map(|link| [link.from, link.to]));
        for ((node, known), ends) in
            (self.first_joint()..).zip(&mut self.joints).zip(floor.crossings().iter().copied().chain(links))
        {
            if ends != *known {
                rebuilt.renumbered.push(node);
                stale.extend([ends, *known].into_iter().flatten().flatten().map(|spot| self.layout.of(spot)));
                *known = ends;
            }
        }
        self.gates.grow(self.node_slots() * 2);
        stale.sort_unstable_by_key(|&chunk| self.layout.index(chunk));
        stale.dedup();
        for &chunk in &stale {
            for &gate in &self.chunks[self.layout.index(chunk)].gates {
                self.gates[gate as usize] = Default::default();
            }
        }
        let ends = (self.first_joint()..)
            .zip(&self.joints)
            .flat_map(|(node, ends)| (node * 2..).zip(ends.iter().flatten().copied()));
        let mut ends: Vec<_> = ends.collect();
        let chunk_of = |end: &(u32, IVec2)| layout.index(layout.of(end.1));
        ends.sort_by_cached_key(chunk_of);
        for chunk in stale {
            let ends = &ends[ends.partition_point(|end| chunk_of(end) < layout.index(chunk))..];
            let mut gates = self.find_gates(chunk);
            gates.extend(ends.iter().copied().take_while(|end| chunk_of(end) == layout.index(chunk)));
            self.rebuild(floor, chunk, &gates);
            rebuilt.gates.extend(self.gates_in(chunk));
        }
        rebuilt
    }

    fn first_node(&self, chunk: IVec2, axis: usize) -> u32 {
        ((self.layout.index(chunk) * 2 + axis) * PER_BORDER) as u32
    }

    /// The gates that a chunk should have on its borders, in rising order, with their spots.
    fn find_gates(&self, chunk: IVec2) -> SmallVec<(u32, IVec2), 32> {
        let mut gates = SmallVec::new();
        for (side, axis) in [(0, 0), (0, 1), (1, 0), (1, 1)] {
            let owner = chunk + IVec2::AXES[axis] * side;
            if self.layout.area().contains(owner) {
                let portals = self.chunks[self.layout.index(owner)].borders[axis];
                let offsets = (0..SIDE as i32).filter(|offset| portals >> offset & 1 != 0);
                for (node, offset) in (self.first_node(owner, axis)..).zip(offsets) {
                    gates.push((node * 2 + side as u32, owner * STRIDE + IVec2::AXES[1 - axis] * offset));
                }
            }
        }

        gates
    }

    fn rebuild(&mut self, floor: &Floor, chunk: IVec2, gates: &[(u32, IVec2)]) {
        if gates.is_empty() && self.gates_in(chunk).is_empty() {
            return;
        }
        let mut flood = Flood::new(floor, chunk);
        let mut turns = SmallVec::<u8, 512>::new();
        // The cost and route between each two gates.
        let mut ways = smallvec::from_elem::<Option<(f32, u32)>, 256>(None, gates.len() * gates.len());
        for (low, &(_, source)) in gates.iter().enumerate().take(gates.len().saturating_sub(1)) {
            flood.spread([source]);
            for (high, &(_, spot)) in gates.iter().enumerate().skip(low + 1) {
                let Some(cost) = flood.distance(spot) else { continue };
                let route = turns.len();
                turns.push(0);
                flood.descend(spot, |turn| turns.push((turn - chunk * STRIDE).dot(IVec2::new(1, 16)) as u8));
                turns.pop();
                turns[route] = (turns.len() - route - 1) as u8;
                ways[low * gates.len() + high] = Some((cost, route as u32));
                ways[high * gates.len() + low] = Some((cost, route as u32));
            }
        }
        let index = self.layout.index(chunk);
        for (&(gate, spot), ways) in gates.iter().zip(ways.chunks(gates.len().max(1))) {
            let edge = |(&(to, spot), path): (&(u32, IVec2), &Option<_>)| {
                path.map(|(cost, route)| Edge { to, cost, spot: spot.as_u16vec2(), route })
            };
            let edges: SmallVec<Edge, 32> = gates.iter().zip(ways).filter_map(edge).collect();
            self.gates[gate as usize] =
                (PortalEnd { chunk: index as u32, spot: spot.as_u16vec2() }, edges.as_slice().into());
        }
        let chunk = &mut self.chunks[index];
        chunk.gates = gates.iter().map(|&(gate, _)| gate).collect();
        chunk.turns = turns.as_slice().into();
    }

    pub fn memory(&self) -> usize {
        let owned = |chunk: &Chunk| size_of_val(&*chunk.gates) + chunk.turns.len();
        let edges: usize = self.gates.iter().map(|(_, edges)| size_of_val(&**edges)).sum();
        edges + self.chunks.memory() + self.gates.memory() + self.chunks.iter().map(owned).sum::<usize>()
    }
}

/// Chooses the portals of the border that begins at `first` and is crossed along `axis`.
///
/// Each open stretch is cut into even pieces, unless the whole border is open and has one best
/// place to cross. A piece's portal is a spot that can be walked straight through, on its cheapest
/// ground, nearest its middle.
fn place_portals(floor: &Floor, first: IVec2, axis: usize) -> u16 {
    let (across, along) = (IVec2::AXES[axis], IVec2::AXES[1 - axis]);
    let spot = |offset: i32| first + along * offset;
    let in_the_open = || {
        let surroundings = Area { min: first - across, max: spot(STRIDE) + across + floor.span() };
        !floor.has_wall(surroundings)
            && (floor.is_uniform() || has_one_best_run(std::array::from_fn(|offset| floor.cost(spot(offset as i32)))))
    };
    let (mut portals, mut start) = (0, 0);
    while start <= STRIDE {
        let length = (start..=STRIDE).take_while(|&offset| floor.fits(spot(offset))).count() as i32;
        let pieces = if length > STRIDE && in_the_open() { 1 } else { (length + WIDEST_PORTAL - 1) / WIDEST_PORTAL };
        for piece in 0..pieces {
            let (from, to) = (start + length * piece / pieces, start + length * (piece + 1) / pieces);
            let best = (from..to).min_by_key(|&offset| {
                let through = floor.fits(spot(offset) - across) && floor.fits(spot(offset) + across);
                (!through, floor.cost(spot(offset)).to_bits(), (2 * offset + 1 - from - to).abs())
            });
            portals |= best.map_or(0, |offset| 1 << offset);
        }
        start += length + 1;
    }
    portals
}

/// Whether the cheapest ground of a border is all in one piece.
fn has_one_best_run(costs: [f32; SIDE]) -> bool {
    let cheapest = costs.into_iter().fold(f32::INFINITY, f32::min);
    costs.chunk_by(|a, b| a == b).filter(|run| run[0] == cheapest).count() == 1
}
