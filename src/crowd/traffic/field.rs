//! Where routes run, and which way.

use bevy::prelude::*;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use crate::grid::{Area, Paged, cell_of};

/// What one route adds to a cell that it runs through.
const ONE_ROUTE: f32 = 16.0;
/// And to the cell on its right, so that those who come the other way keep to their own right.
const BESIDE: f32 = 10.0;
/// What a walker that stands still adds, in every direction, to the cells within a reach of it.
const STANDING: f32 = 20.0;
const STANDING_REACH: i32 = 2;
/// The side of a square of cells that lies together in memory.
const TILE: i32 = 16;

/// The routes through a cell, split into their parts along +x, +y, -x and -y.
pub(super) type Flow = [u16; 4];

/// The flows of one grid.
#[derive(Clone)]
pub(super) struct Flows {
    size: IVec2,
    cells: Paged<Flow, { (TILE * TILE) as usize }>,
}

/// Points about a cell apart along a line, each with the heading there and the length that it stands for.
#[inline]
pub(super) fn samples(line: &[Vec2]) -> impl Iterator<Item = (Vec2, Vec2, f32)> {
    line.windows(2).flat_map(|leg| {
        let (heading, length) = (leg[1] - leg[0]).normalize_and_length();
        let count = length as u32 + 1;
        let step = length / count as f32;
        (0..count).map(move |index| (leg[0] + heading * ((index as f32 + 0.5) * step), heading, step))
    })
}

/// The parts of a flow that a heading has, as their indices.
#[inline]
pub(super) fn directions(heading: Vec2) -> [usize; 2] {
    [2 * usize::from(heading.x < 0.0), 1 + 2 * usize::from(heading.y < 0.0)]
}

/// The cost of a cell's length along a heading, from that in each of the four directions.
#[inline]
pub(super) fn cost_along(heading: Vec2, cost: impl Fn(usize) -> f32) -> f32 {
    Vec2::from(directions(heading).map(cost)).dot(heading * heading)
}

impl Flows {
    fn new(size: IVec2) -> Self {
        let tiles = ((size + TILE - 1) / TILE).element_product();
        Self { size, cells: Paged::new((tiles * TILE * TILE) as usize, Flow::default()) }
    }

    #[inline]
    fn index(&self, cell: IVec2) -> Option<usize> {
        let (tile, within) = (cell >> TILE.ilog2(), cell & (TILE - 1));
        let index = (tile.y * ((self.size.x + TILE - 1) / TILE) + tile.x) * TILE * TILE + within.y * TILE + within.x;
        Area { min: IVec2::ZERO, max: self.size }.contains(cell).then_some(index as usize)
    }

    #[inline]
    pub fn at(&self, cell: IVec2) -> Flow {
        self.index(cell).map_or_else(Flow::default, |index| self.cells[index])
    }

    /// Fills `row` with the flows from `first` on, which must all be on the map.
    #[inline]
    pub fn read_row(&self, mut first: IVec2, mut row: &mut [Flow]) {
        while let Some(index) = self.index(first).filter(|_| !row.is_empty()) {
            let (part, rest) = row.split_at_mut(row.len().min((TILE - first.x % TILE) as usize));
            part.copy_from_slice(self.cells.slice(index, part.len()));
            (first.x, row) = (first.x + part.len() as i32, rest);
        }
    }

    /// Sums wrap round, so that taking an entry off always undoes adding it.
    fn add(&mut self, Entry { line, delay, .. }: &Entry, sign: i16) {
        let mut add = |cell, parts: [f32; 4]| {
            if let Some(index) = self.index(cell) {
                let flow = self.cells[index].iter_mut().zip(parts);
                flow.for_each(|(flow, part)| *flow = flow.wrapping_add_signed(sign * (part + 0.5) as i16));
            }
        };
        if *delay > 0.0 {
            Area::cell(cell_of(line[0]))
                .grown(STANDING_REACH)
                .cells()
                .for_each(|cell| add(cell, [delay * STANDING; 4]));
        }
        for (point, heading, length) in samples(line) {
            let parts = Vec4::from((heading, -heading)).max(Vec4::ZERO) * length;
            let axis = if heading.x.abs() > heading.y.abs() { IVec2::X } else { IVec2::Y };
            add(cell_of(point), (parts * ONE_ROUTE).into());
            add(cell_of(point) + (axis * heading.signum().as_ivec2()).perp(), (parts * BESIDE).into());
        }
    }
}

/// A stretch that a walker has entered.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Entry {
    pub(super) id: u32,
    pub(super) zone: u16,
    /// Of that zone's grid.
    pub(super) size: IVec2,
    pub(super) line: SmallVec<[Vec2; 12]>,
    /// The share of its time that the walker has lately lost.
    pub(super) delay: f32,
    /// The tick at which it lapses.
    pub(super) until: u64,
}

/// The stretches that walkers are on, by their ids, and the flows that those add up to in each zone.
#[derive(Resource, Clone, Default, Serialize, Deserialize)]
#[serde(from = "Vec<Entry>", into = "Vec<Entry>")]
pub(crate) struct TrafficField {
    entries: FxHashMap<u32, Entry>,
    zones: FxHashMap<u16, Flows>,
}

impl TrafficField {
    pub(super) fn flows(&self, zone: u16) -> Option<&Flows> {
        self.zones.get(&zone)
    }

    /// In the place of the walker's last.
    pub fn enter(&mut self, entry: Entry) {
        self.withdraw(entry.id);
        self.zones.entry(entry.zone).or_insert_with(|| Flows::new(entry.size)).add(&entry, 1);
        self.entries.insert(entry.id, entry);
    }

    pub fn withdraw(&mut self, id: u32) {
        if let Some(entry) = self.entries.remove(&id) {
            self.zones.entry(entry.zone).and_modify(|flows| flows.add(&entry, -1));
        }
    }

    /// Withdraws the stretches that nobody has renewed.
    pub fn expire(&mut self, now: u64) {
        for (_, entry) in self.entries.extract_if(|_, entry| entry.until <= now) {
            self.zones.entry(entry.zone).and_modify(|flows| flows.add(&entry, -1));
        }
    }

    pub fn forget(&mut self, zones: &[u16]) {
        if !zones.is_empty() {
            self.entries.retain(|_, entry| !zones.contains(&entry.zone));
            self.zones.retain(|zone, _| !zones.contains(zone));
        }
    }
}

impl From<TrafficField> for Vec<Entry> {
    fn from(field: TrafficField) -> Self {
        field.entries.into_values().collect()
    }
}

impl From<Vec<Entry>> for TrafficField {
    fn from(entries: Vec<Entry>) -> Self {
        let mut field = Self::default();
        entries.into_iter().for_each(|entry| field.enter(entry));
        field
    }
}
