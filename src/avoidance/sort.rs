//! Orders the bodies along the rows of a uniform grid.
//!
//! There is no table of cells: the bodies near a place are three runs of the sorted keys. So the
//! cost depends on the crowd alone, and not on the size of the map.

use glam::Vec2;

use super::lanes::Disc;
use super::threads::{Threads, for_each};
use super::{BAND, Body, Presence, Surroundings};

/// Keys are this much finer along a row than rows are high, which trims the runs to scan.
pub(super) const FINENESS: u32 = 4;
/// How far a body sees, in radii of the largest ordinary body.
const SIGHT: f32 = 7.0;
/// Two bodies may touch within a step if the gap between them is under this many full-speed steps.
const CLOSING_STEPS: f32 = 2.4;
const LEFT_OUT: u32 = u32::MAX;
const DIGIT_BITS: u32 = 11;

#[derive(Clone, Copy, Default)]
struct Entry {
    key: u32,
    id: u32,
    index: u32,
}

/// What is needed of a body besides its [`Disc`].
#[derive(Clone, Copy, Default)]
pub(super) struct Traits {
    pub speed: f32,
    pub id: u32,
    pub group: u32,
    pub floor: u32,
    /// The zone, above eight bits of layers.
    pub tag: u32,
    pub presence: Presence,
}

impl Traits {
    #[inline]
    pub fn meets(&self, other: &Self) -> bool {
        self.tag ^ other.tag < 256 && self.tag & other.tag & 255 != 0
    }
}

/// The figures of a crowd that choose its grid.
#[derive(Clone, Copy, Default)]
struct Census {
    present: usize,
    asleep: usize,
    /// In 256ths, as whole numbers add up alike in any order.
    radius_sum: u64,
    largest: f32,
    fastest: f32,
    any_tag: u32,
    missing_tag: u32,
}

impl Census {
    fn of(body: &Body) -> Self {
        Self {
            present: 1,
            asleep: usize::from(body.presence == Presence::Asleep),
            radius_sum: u64::from((body.radius * 256.0) as u32 + 1),
            largest: body.radius,
            fastest: body.speed,
            any_tag: tag(body),
            missing_tag: !tag(body),
        }
    }

    fn add(self, other: Self) -> Self {
        let larger = |a: f32, b: f32| if a > b { a } else { b };
        Self {
            present: self.present + other.present,
            asleep: self.asleep + other.asleep,
            radius_sum: self.radius_sum + other.radius_sum,
            largest: larger(self.largest, other.largest),
            fastest: larger(self.fastest, other.fastest),
            any_tag: self.any_tag | other.any_tag,
            missing_tag: self.missing_tag | other.missing_tag,
        }
    }
}

#[inline]
fn tag(body: &Body) -> u32 {
    u32::from(body.zone) << 8 | u32::from(body.layers)
}

/// The bodies that take part in a step, by rank.
#[derive(Default)]
pub(super) struct Sorted {
    pub keys: Vec<u32>,
    pub discs: Vec<Disc>,
    pub traits: Vec<Traits>,
    /// The height of a row, and how far a body sees.
    pub sight: f32,
    /// The keys in a row.
    pub row_length: u32,
    /// Bodies above this radius are too large for the grid, and look for their contacts singly.
    pub ordinary: f32,
    pub has_large: bool,
    /// The gap under which two bodies may touch within this step.
    pub margin: f32,
    /// Whether every body meets every other.
    pub one_layer: bool,
    zone_rows: Vec<u32>,
    ranks: Vec<u32>,
    entries: Vec<Entry>,
    spare: Vec<Entry>,
    censuses: Vec<Census>,
    stirred: Vec<u64>,
}

impl Sorted {
    #[inline]
    pub fn len(&self) -> usize {
        self.keys.len()
    }

    #[inline]
    pub fn rank_of(&self, index: usize) -> Option<usize> {
        self.ranks.get(index).filter(|&&rank| rank != LEFT_OUT).map(|&rank| rank as usize)
    }

    pub fn fill(&mut self, bodies: &[Body], around: &Surroundings, threads: &dyn Threads) {
        self.censuses.resize(bodies.len().div_ceil(BAND), Census::default());
        for_each(threads, self.censuses.iter_mut().zip(bodies.chunks(BAND)), |(census, bodies)| {
            let present = bodies.iter().filter(|body| body.presence != Presence::Absent);
            *census = present.map(Census::of).fold(Census::default(), Census::add);
        });
        let census = self.censuses.iter().copied().fold(Census::default(), Census::add);
        let bodies = if census.present == census.asleep { &[] } else { bodies };
        let key_count = self.choose_grid(census, around);
        self.list(bodies, census, threads);
        radix_sort(&mut self.entries, &mut self.spare, key_count);

        self.ranks.clear();
        self.ranks.resize(bodies.len(), LEFT_OUT);
        for (rank, entry) in (0..).zip(&self.entries) {
            self.ranks[entry.index as usize] = rank;
        }
        self.keys.resize(self.entries.len(), 0);
        self.discs.resize(self.entries.len(), Disc::default());
        self.traits.resize(self.entries.len(), Traits::default());
        let outputs = self.keys.chunks_mut(BAND).zip(self.discs.chunks_mut(BAND)).zip(self.traits.chunks_mut(BAND));
        for_each(threads, self.entries.chunks(BAND).zip(outputs), |(entries, ((keys, discs), traits))| {
            for (entry, ((key, disc), traits)) in entries.iter().zip(keys.iter_mut().zip(discs).zip(traits)) {
                let body @ &Body { speed, id, group, floor, presence, .. } = &bodies[entry.index as usize];
                (*key, *disc) = (entry.key, Disc::of(body));
                *traits = Traits { speed, id, group, floor, tag: tag(body), presence };
            }
        });
    }

    /// Sizes the rows to the crowd, stacks the zones one above the other, and counts the keys.
    fn choose_grid(&mut self, census: Census, around: &Surroundings) -> u32 {
        let mean_radius = census.radius_sum as f32 / 256.0 / census.present.max(1) as f32;
        self.ordinary = census.largest.min(2.0 * mean_radius);
        self.has_large = census.largest > self.ordinary;
        self.margin = CLOSING_STEPS * (census.fastest * around.seconds).min(4.0 * self.ordinary);
        self.one_layer = census.any_tag & census.missing_tag == 0 && census.any_tag & 255 != 0;
        self.sight = (SIGHT * self.ordinary).max(2.0 * self.ordinary + self.margin).max(0.01);
        let widest = around.zones.iter().map(|size| size.x).max().unwrap_or(0);
        loop {
            // Spare rows and columns keep a body's runs from wrapping round to far-off bodies.
            self.row_length = ((widest as f32 / self.sight) as u32 + 3) * FINENESS;
            self.zone_rows.clear();
            let mut rows = 1;
            for size in around.zones {
                self.zone_rows.push(rows as u32);
                rows += (size.y as f32 / self.sight) as u64 + 2;
            }
            match i32::try_from(rows * u64::from(self.row_length)) {
                Ok(count) => return count as u32,
                Err(_) => self.sight *= 2.0,
            }
        }
    }

    /// The row and column of a point. Ones off the map count as on its edge.
    #[inline]
    fn place(&self, point: Vec2, zone: u16) -> (u32, u32) {
        let scaled = point * self.sight.recip();
        let column = ((scaled.x * FINENESS as f32) as u32).min(self.row_length - 2 * FINENESS);
        (self.zone_rows[usize::from(zone)] + scaled.y as u32, column + FINENESS)
    }

    /// The ranks of the bodies in a square round a point, and of some just outside it.
    pub fn near(&self, point: Vec2, reach: f32, zone: u16) -> impl Iterator<Item = usize> {
        let ((top, left), (bottom, right)) = (self.place(point - reach, zone), self.place(point + reach, zone));
        (top..=bottom).flat_map(move |row| {
            let first = self.keys.partition_point(|&key| key < row * self.row_length + left);
            (first..self.len()).take_while(move |&rank| self.keys[rank] <= row * self.row_length + right)
        })
    }

    /// Makes an entry for each body that takes part.
    fn list(&mut self, bodies: &[Body], census: Census, threads: &dyn Threads) {
        let spare_sleepers = census.asleep * 2 > census.present;
        if spare_sleepers {
            self.stir(bodies, census);
        }
        let mut entries = std::mem::take(&mut self.entries);
        entries.resize(bodies.len(), Entry::default());
        for_each(
            threads,
            entries.chunks_mut(BAND).zip(bodies.chunks(BAND)).enumerate(),
            |(band, (entries, bodies))| {
                for (index, (entry, body)) in (band as u32 * BAND as u32..).zip(entries.iter_mut().zip(bodies)) {
                    let spared = spare_sleepers && body.presence == Presence::Asleep && !self.is_stirred(body);
                    let key = if body.presence == Presence::Absent || spared {
                        LEFT_OUT
                    } else {
                        let (row, column) = self.place(body.position, body.zone);
                        row * self.row_length + column
                    };
                    *entry = Entry { key, id: body.id, index };
                }
            },
        );
        if spare_sleepers || census.present < bodies.len() {
            entries.retain(|entry| entry.key != LEFT_OUT);
        }
        self.entries = entries;
    }

    /// Marks the ground near awake bodies in a hashed bitmap. Sleepers elsewhere are left out.
    fn stir(&mut self, bodies: &[Body], census: Census) {
        self.stirred.clear();
        self.stirred.resize((census.present / 4).next_power_of_two(), 0);
        for body in bodies.iter().filter(|body| matches!(body.presence, Presence::Resting | Presence::Walking)) {
            let reach = self.sight + body.radius - self.ordinary.min(body.radius);
            let [(top, left), (bottom, right)] = [-reach, reach].map(|by| self.place(body.position + by, body.zone));
            for row in top / 2..=bottom / 2 {
                for column in left / (2 * FINENESS)..=right / (2 * FINENESS) {
                    let bit = self.patch_bit(row, column);
                    self.stirred[bit / 64] |= 1 << (bit % 64);
                }
            }
        }
    }

    #[inline]
    fn patch_bit(&self, row: u32, column: u32) -> usize {
        row.wrapping_mul(0x9E37_79B1).wrapping_add(column) as usize & (self.stirred.len() * 64 - 1)
    }

    #[inline]
    fn is_stirred(&self, body: &Body) -> bool {
        let (row, column) = self.place(body.position, body.zone);
        let bit = self.patch_bit(row / 2, column / (2 * FINENESS));
        self.stirred[bit / 64] >> (bit % 64) & 1 != 0 || body.radius > self.ordinary
    }
}

/// Sorts by key, and equal keys by id.
fn radix_sort(entries: &mut Vec<Entry>, spare: &mut Vec<Entry>, key_count: u32) {
    let bits = key_count.max(2).ilog2() + 1;
    let digit_bits = bits.div_ceil(bits.div_ceil(DIGIT_BITS));
    spare.resize(entries.len(), Entry::default());
    for shift in (0..bits).step_by(digit_bits as usize) {
        let digit = |entry: &Entry| (entry.key >> shift & ((1 << digit_bits) - 1)) as usize % (1 << DIGIT_BITS);
        let mut starts = [0_u32; 1 << DIGIT_BITS];
        entries.iter().for_each(|entry| starts[digit(entry)] += 1);
        starts[..1 << digit_bits].iter_mut().fold(0, |start, count| start + std::mem::replace(count, start));
        for entry in entries.iter() {
            let start = &mut starts[digit(entry)];
            spare[*start as usize] = *entry;
            *start += 1;
        }
        std::mem::swap(entries, spare);
    }
    let order = |entry: &Entry| u64::from(entry.key) << 32 | u64::from(entry.id);
    let mut checked = 0;
    while let Some(offset) = entries[checked..].windows(2).position(|pair| order(&pair[0]) > order(&pair[1])) {
        let (at, key) = (checked + offset, entries[checked + offset].key);
        let first = at - entries[..at].iter().rev().take_while(|entry| entry.key == key).count();
        checked = at + entries[at..].iter().take_while(|entry| entry.key == key).count();
        entries[first..checked].sort_unstable_by_key(order);
    }
}
