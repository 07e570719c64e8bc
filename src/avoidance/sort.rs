//! Orders the bodies along the rows of a uniform grid.
//!
//! There is no table of cells: the bodies near a place are three runs of the sorted keys. So the
//! cost depends on the crowd alone, and not on the size of the map.
//!
//! The sort has two parallel passes. Each *chunk* of bodies is dealt into *strips* of the map; then
//! each strip collects its part of every chunk, and is sorted within the cache.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use glam::Vec2;

use super::body::{Tag, Traits};
use super::control::{Control, Held, Hold};
use super::lanes::Disc;
use super::layout::{ActiveRegion, Census, Layout};
use super::threads::{Threads, for_each};
use super::{Body, Presence, Role, Surroundings};
use crate::grid::Storey;
use crate::prefetch::prefetch;

/// The most bodies in a chunk.
pub(crate) const CHUNK: usize = 8192;
/// About how many bodies make a strip, if they are spread evenly.
const STRIP: usize = 4096;
/// How many bodies ahead scattered memory is asked for.
pub(super) const LOOK_AHEAD: usize = 32;
const DIGIT_BITS: u32 = 11;
const LEFT_OUT: u16 = u16::MAX;

/// What a body is sorted by, and where it is in its chunk.
#[derive(Clone, Copy, Default)]
struct SortKey {
    cell: u32,
    id: u32,
    /// Its place before the chunk is dealt, and after.
    offset: u16,
    place: u16,
}

/// A body in its strip.
#[derive(Clone, Copy, Default)]
struct Entry {
    sort_key: SortKey,
    chunk: u32,
}

#[derive(Default)]
struct Chunk {
    census: Census,
    /// Strip after strip; `ends` has where each stops.
    sort_keys: Vec<SortKey>,
    ends: Vec<u32>,
    /// Each body's place in `sort_keys`, and the rank for each place. Going through the place keeps
    /// what different strips write apart in memory.
    places: Vec<u16>,
    ranks: Vec<AtomicU32>,
}

impl Chunk {
    /// `keys` has each body's key and id, or `None` for one that is left out.
    fn deal(&mut self, keys: impl ExactSizeIterator<Item = Option<(u32, u32)>>, shift: u32, strips: usize) {
        let mut undealt = Vec::with_capacity(keys.len());
        self.places.clear();
        self.places.resize(keys.len(), LEFT_OUT);
        self.ends.clear();
        self.ends.resize(strips, 0);
        for (offset, key) in (0..).zip(keys) {
            if let Some((key, id)) = key {
                self.ends[(key >> shift) as usize] += 1;
                undealt.push(SortKey { cell: key, id, offset, place: 0 });
            }
        }
        counts_to_starts(&mut self.ends);
        self.sort_keys.resize(undealt.len(), SortKey::default());
        self.ranks.resize_with(undealt.len(), AtomicU32::default);
        for &sort_key in &undealt {
            let place = &mut self.ends[(sort_key.cell >> shift) as usize];
            self.sort_keys[*place as usize] = SortKey { place: *place as u16, ..sort_key };
            self.places[usize::from(sort_key.offset)] = *place as u16;
            *place += 1;
        }
    }

    fn strip(&self, strip: usize) -> &[SortKey] {
        &self.sort_keys[strip.checked_sub(1).map_or(0, |before| self.ends[before]) as usize..self.ends[strip] as usize]
    }
}

/// The bodies that take part in a step, by rank.
#[derive(Default)]
pub(super) struct Sorted {
    pub layout: Layout,
    pub keys: Vec<u32>,
    pub discs: Vec<Disc>,
    pub traits: Vec<Traits>,
    /// With their ids; empty unless somebody has one.
    pub roles: Vec<(u32, Role)>,
    /// Likewise.
    pub storeys: Vec<Storey>,
    pub held: Vec<Held>,
    /// The gap that bodies on their way try to keep, as a share of their radii.
    pub cushion: f32,
    chunks: Vec<Chunk>,
    active: ActiveRegion,
}

impl Sorted {
    #[inline]
    pub fn len(&self) -> usize {
        self.keys.len()
    }

    #[inline]
    pub fn rank_of(&self, index: usize) -> Option<usize> {
        let chunk = self.chunks.get(index / CHUNK)?;
        Some(chunk.ranks.get(usize::from(*chunk.places.get(index % CHUNK)?))?.load(Relaxed) as usize)
    }

    #[inline]
    pub fn storey(&self, rank: usize) -> Storey {
        self.storeys.get(rank).copied().unwrap_or_default()
    }

    /// Whether two bodies are in each other's way, if they are close.
    #[inline]
    pub fn meet(&self, one: usize, other: usize) -> bool {
        self.traits[one].tag.meets(self.traits[other].tag) && self.storey(one).meets(self.storey(other))
    }

    /// A body's disc, where it is on its own floor.
    #[inline]
    pub fn on_floor(&self, rank: usize) -> Disc {
        self.storeys.get(rank).map_or(self.discs[rank], |storey| self.discs[rank].moved(storey.shift()))
    }

    /// The ranks of the bodies in a square round a point, and of some just outside it.
    pub fn near(&self, point: Vec2, reach: f32, zone: u16) -> impl Iterator<Item = usize> {
        let [(top, left), (bottom, right)] = [-reach, reach].map(|by| self.layout.place(point + by, zone));
        (top..=bottom).flat_map(move |row| {
            let first = self.keys.partition_point(|&key| key < self.layout.key((row, left)));
            (first..self.len()).take_while(move |&rank| self.keys[rank] <= self.layout.key((row, right)))
        })
    }

    pub fn fill<T: Sync>(
        &mut self,
        members: &[&[T]],
        body_of: impl Fn(&T, usize) -> Body + Sync,
        controls: &[Control],
        around: &Surroundings,
        threads: &dyn Threads,
    ) {
        let Self { layout, keys, discs, traits, roles, storeys, held, chunks, active, .. } = self;
        held.clear();
        let body_of = &body_of;
        let bodies = |chunk: usize| {
            members[chunk].iter().enumerate().map(
                #[inline(always)]
                move |(offset, member)| body_of(member, chunk * CHUNK + offset),
            )
        };
        chunks.resize_with(members.len(), Chunk::default);
        for_each(threads, chunks.iter_mut().enumerate(), |(number, chunk)| chunk.census = Census::of(bodies(number)));
        let census = chunks.iter().map(|chunk| chunk.census).fold(Census::default(), Census::with);
        if census.present == census.asleep {
            keys.clear();
            return chunks.iter_mut().for_each(|chunk| chunk.places.clear());
        }
        layout.fit(census, around);
        let spare_sleepers = census.asleep * 2 > census.present;
        if spare_sleepers {
            let swept = |it: &Control| {
                let (radius, presence) = (layout.largest + it.reach(around.seconds), Presence::Walking);
                Body { position: it.position, radius, zone: it.zone, presence, ..Body::default() }
            };
            let fast = controls.iter().filter(|it| it.reach(around.seconds) > 0.0).map(swept);
            active.mark((0..chunks.len()).flat_map(bodies).chain(fast), census.present, layout);
        }
        let shift = (layout.key_count / census.present.div_ceil(STRIP) as u32).next_power_of_two().ilog2();
        let count = (layout.key_count >> shift) as usize + 1;
        for_each(threads, chunks.iter_mut().enumerate(), |(number, chunk)| {
            let keys = bodies(number).map(
                #[inline(always)]
                |body: Body| {
                    let place = (body.presence != Presence::Absent).then(|| layout.place(body.position, body.zone))?;
                    let may_sleep_on =
                        spare_sleepers && body.presence == Presence::Asleep && body.radius <= layout.ordinary;
                    (!may_sleep_on || active.covers(place)).then(|| (layout.key(place), body.id))
                },
            );
            chunk.deal(keys, shift, count);
        });

        let total = chunks.iter().map(|chunk| chunk.sort_keys.len()).sum();
        keys.resize(total, 0);
        discs.resize(total, Disc::default());
        traits.resize(total, Traits::default());
        roles.resize(if census.has_roles { total } else { 0 }, Default::default());
        storeys.resize(if census.has_storeys { total } else { 0 }, Storey::default());
        let (chunks, mut rest, mut ranked) = (&*chunks, (&mut keys[..], &mut discs[..], &mut traits[..]), 0);
        let (mut roles, mut storeys) = (&mut roles[..], &mut storeys[..]);
        let work = (0..count).map(|strip| {
            let size: usize = chunks.iter().map(|chunk| chunk.strip(strip).len()).sum();
            let outputs = (rest.0.split_off_mut(..size), rest.1.split_off_mut(..size), rest.2.split_off_mut(..size));
            ranked += size;
            let extras =
                (roles.split_off_mut(..size).unwrap_or_default(), storeys.split_off_mut(..size).unwrap_or_default());
            (strip, ranked - size, outputs, extras)
        });
        for_each(threads, work, |(strip, first, outputs, (roles, storeys))| {
            let (Some(keys), Some(discs), Some(traits)) = outputs else { return };
            let entries = &mut Vec::with_capacity(keys.len());
            for (number, chunk) in (0..).zip(chunks) {
                entries.extend(chunk.strip(strip).iter().map(|&sort_key| Entry { sort_key, chunk: number }));
            }
            radix_sort(entries, shift);
            let member = |entry: &Entry| &members[entry.chunk as usize][usize::from(entry.sort_key.offset)];
            for (nth, entry @ &Entry { sort_key, chunk }) in entries.iter().enumerate() {
                prefetch(entries.get(nth + LOOK_AHEAD).map(member));
                let mut body @ Body { speed, recent_velocity, id, group, floor, presence, .. } =
                    body_of(member(entry), chunk as usize * CHUNK + usize::from(sort_key.offset));
                // It could be pushed into a sleeper who is left out.
                if spare_sleepers && presence == Presence::Asleep && !active.surrounds(&body, layout) {
                    body.inverse_mass = 0.0;
                }
                (keys[nth], discs[nth]) = (sort_key.cell, Disc::of(&body));
                let (tag, hold) = (Tag::of(&body), Hold::Free);
                traits[nth] = Traits { speed, recent_velocity, id, group, floor, tag, presence, hold };
                if let Some(slot) = roles.get_mut(nth) {
                    *slot = (id, body.role);
                }
                if let Some(slot) = storeys.get_mut(nth) {
                    *slot = body.storey;
                }
                chunks[chunk as usize].ranks[usize::from(sort_key.place)].store((first + nth) as u32, Relaxed);
            }
        });
    }
}

fn counts_to_starts(counts: &mut [u32]) {
    counts.iter_mut().fold(0, |start, count| start + std::mem::replace(count, start));
}

/// Sorts by the low `bits` of the key, and equal keys by id.
fn radix_sort(entries: &mut Vec<Entry>, bits: u32) {
    let digit_bits = bits.div_ceil(bits.div_ceil(DIGIT_BITS).max(1)).max(1);
    let spare = &mut vec![Entry::default(); entries.len()];
    for shift in (0..bits).step_by(digit_bits as usize) {
        let digit = |entry: &Entry| (entry.sort_key.cell >> shift & ((1 << digit_bits) - 1)) as usize;
        let mut starts = vec![0; 1 << digit_bits];
        entries.iter().for_each(|entry| starts[digit(entry)] += 1);
        counts_to_starts(&mut starts);
        for entry in entries.iter() {
            let start = &mut starts[digit(entry)];
            spare[*start as usize] = *entry;
            *start += 1;
        }
        std::mem::swap(entries, spare);
    }
    // Bodies mostly come in the order of their ids, and the sort is stable, so few ties need work.
    let order = |entry: &Entry| u64::from(entry.sort_key.cell) << 32 | u64::from(entry.sort_key.id);
    let mut checked = 0;
    while let Some(offset) = entries[checked..].windows(2).position(|pair| order(&pair[0]) > order(&pair[1])) {
        let (at, key) = (checked + offset, entries[checked + offset].sort_key.cell);
        let first = at - entries[..at].iter().rev().take_while(|entry| entry.sort_key.cell == key).count();
        checked = at + entries[at..].iter().take_while(|entry| entry.sort_key.cell == key).count();
        entries[first..checked].sort_unstable_by_key(order);
    }
}
