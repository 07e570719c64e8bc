//! Where routes run, and which way.

use std::collections::BTreeMap;

use bevy::prelude::*;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use crate::grid::{Area, Paged, cell_of};
use crate::world::Company;

/// What one route adds to a cell that it runs through.
pub(super) const ONE_ROUTE: f32 = 16.0;
/// The side of a square of cells that lies together in memory.
const TILE: i32 = 16;
/// Rows of flows are read in runs of this many cells.
pub(super) const RUN: usize = 8;

/// The routes through each square of a [`Lattice`](super::lattice::Lattice), split into their parts along +x, +y, -x and -y.
#[derive(Clone)]
pub(crate) struct Flows {
    size: IVec2,
    /// A tile has a plane for each part.
    parts: Paged<u16, { 4 * (TILE * TILE) as usize }>,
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

/// The two parts that a heading has, as their indices.
#[inline]
pub(super) fn parts_of(heading: Vec2) -> [usize; 2] {
    [2 * usize::from(heading.x < 0.0), 1 + 2 * usize::from(heading.y < 0.0)]
}

impl Flows {
    fn new(size: IVec2) -> Self {
        let tiles = ((size + TILE - 1) / TILE).element_product();
        Self { size, parts: Paged::new(4 * (tiles * TILE * TILE) as usize, 0) }
    }

    #[inline]
    fn index(&self, cell: IVec2, part: usize) -> Option<usize> {
        let (tile, within) = (cell >> TILE.ilog2(), cell & (TILE - 1));
        let plane = (tile.y * ((self.size.x + TILE - 1) / TILE) + tile.x) * 4 + part as i32;
        Area { min: IVec2::ZERO, max: self.size }
            .contains(cell)
            .then_some(((plane * TILE + within.y) * TILE + within.x) as usize)
    }

    /// How many routes cross a cell along a heading.
    #[inline]
    pub fn routes(&self, cell: IVec2, heading: Vec2) -> f32 {
        let parts =
            parts_of(heading).map(|part| self.index(cell, part).map_or(0.0, |index| f32::from(self.parts[index])));
        Vec2::from(parts).dot(heading.abs()) / ONE_ROUTE
    }

    /// Each part of a run of cells, which must begin at a multiple of [`RUN`].
    #[inline]
    pub(super) fn run(&self, first: IVec2) -> [[u16; RUN]; 4] {
        let Some(index) = self.index(first, 0) else { return default() };
        let planes = self.parts.slice(index, 3 * (TILE * TILE) as usize + RUN);
        std::array::from_fn(|part| std::array::from_fn(|x| planes[part * (TILE * TILE) as usize + x]))
    }

    fn enter(&mut self, entry: &Entry, sign: i16) {
        self.add(&entry.line, sign);
        entry.copies.iter().for_each(|leg| self.add(leg, sign));
    }

    /// Sums wrap round, so that taking a line off always undoes adding it.
    fn add(&mut self, line: &[Vec2], sign: i16) {
        samples(line).for_each(|(point, heading, length)| {
            for (part, share) in parts_of(heading).into_iter().zip(heading.abs().to_array()) {
                let amount = (share * length * ONE_ROUTE + 0.5) as i16;
                if let Some(index) = self.index(cell_of(point), part).filter(|_| amount > 0) {
                    let flow = &mut self.parts[index];
                    *flow = flow.wrapping_add_signed(sign * amount);
                }
            }
        });
    }
}

/// A stretch that a walker has entered.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Entry {
    pub(super) id: u32,
    pub(super) company: Company,
    /// Of its grid.
    pub(super) size: IVec2,
    pub(super) line: SmallVec<Vec2, 12>,
    /// The parts of that which other sheets of a level have too.
    pub(super) copies: Vec<[Vec2; 2]>,
    /// The tick at which it lapses.
    pub(super) until: u64,
}

/// The stretches that walkers are on, by their ids, and the flows of those that each company meets.
#[derive(Resource, Clone, Default, Serialize, Deserialize)]
#[serde(from = "Sources", into = "Sources")]
pub(crate) struct TrafficField {
    entries: FxHashMap<u32, Entry>,
    met: BTreeMap<Company, Flows>,
}

/// The companies with the sizes of their grids, and the entries.
type Sources = (Vec<(Company, IVec2)>, Vec<Entry>);

fn add(met: &mut BTreeMap<Company, Flows>, entry: &Entry, sign: i16) {
    let others = met.range_mut(entry.company.neighbours()).filter(|(other, _)| other.meets(entry.company));
    others.for_each(|(_, flows)| flows.enter(entry, sign));
}

impl TrafficField {
    #[inline]
    pub fn flows(&self, company: Company) -> Option<&Flows> {
        self.met.get(&company)
    }

    /// In the place of the walker's last.
    pub fn enter(&mut self, entry: Entry) {
        self.withdraw(entry.id);
        self.met.entry(entry.company).or_insert_with(|| {
            let mut flows = Flows::new(entry.size);
            self.entries.values().filter(|it| it.company.meets(entry.company)).for_each(|it| flows.enter(it, 1));
            flows
        });
        add(&mut self.met, &entry, 1);
        self.entries.insert(entry.id, entry);
    }

    pub fn withdraw(&mut self, id: u32) {
        self.entries.remove(&id).inspect(|entry| add(&mut self.met, entry, -1));
    }

    /// Withdraws the stretches that nobody has renewed.
    pub fn expire(&mut self, now: u64) {
        self.entries.extract_if(|_, entry| entry.until <= now).for_each(|(_, entry)| add(&mut self.met, &entry, -1));
    }

    pub fn forget(&mut self, zone: u16) {
        self.entries.retain(|_, entry| entry.company.zone != zone);
        self.met.retain(|company, _| company.zone != zone);
    }
}

impl From<TrafficField> for Sources {
    fn from(TrafficField { entries, met }: TrafficField) -> Self {
        (met.into_iter().map(|(company, flows)| (company, flows.size)).collect(), entries.into_values().collect())
    }
}

impl From<Sources> for TrafficField {
    fn from((companies, entries): Sources) -> Self {
        let mut field =
            Self { met: companies.into_iter().map(|(it, size)| (it, Flows::new(size))).collect(), ..default() };
        entries.into_iter().for_each(|entry| field.enter(entry));
        field
    }
}
