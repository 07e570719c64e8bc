//! Orders the bodies along the rows of a uniform grid.
//!
//! There is no table of cells: the bodies near a place are three runs of the sorted keys. So the
//! cost depends on the crowd alone, and not on the size of the map.
//!
//! The sort has two parallel passes. Each *pile* of bodies is dealt into *strips* of the map; then
//! each strip collects its part of every pile, and is sorted within the cache.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use glam::Vec2;

use super::body::Tag;
use super::lanes::Disc;
use super::layout::{Census, Layout, Stirred};
use super::threads::{Threads, for_each};
use super::{Body, LOOK_AHEAD, Presence, Surroundings};
use crate::prefetch::prefetch;

const PILE: usize = 8192;
/// About how many bodies make a strip, if they are spread evenly.
const STRIP: usize = 4096;
const DIGIT_BITS: u32 = 11;
const LEFT_OUT: u32 = u32::MAX;

#[derive(Clone, Copy, Default)]
struct Entry {
    key: u32,
    id: u32,
    /// Its place among the bodies, and in its pile once that is dealt.
    index: u32,
    place: u32,
}

/// What is needed of a body besides its [`Disc`].
#[derive(Clone, Copy, Default)]
pub(super) struct Traits {
    pub speed: f32,
    pub id: u32,
    pub group: u32,
    pub floor: u32,
    pub tag: Tag,
    pub presence: Presence,
}

#[derive(Default)]
struct Pile {
    census: Census,
    /// Strip after strip; `ends` has where each stops.
    entries: Vec<Entry>,
    ends: Vec<u32>,
    /// Each body's place in `entries`, and the rank for each place. Going through the place keeps
    /// what different strips write apart in memory.
    places: Vec<u32>,
    ranks: Vec<AtomicU32>,
}

impl Pile {
    /// `key` is `None` for a body that is left out.
    fn deal(&mut self, first: usize, bodies: &[Body], shift: u32, strips: usize, key: impl Fn(&Body) -> Option<u32>) {
        let mut undealt = Vec::with_capacity(bodies.len());
        self.ends.clear();
        self.ends.resize(strips, 0);
        for (index, body) in (first as u32..).zip(bodies) {
            if let Some(key) = key(body) {
                self.ends[(key >> shift) as usize] += 1;
                undealt.push(Entry { key, id: body.id, index, place: 0 });
            }
        }
        counts_to_starts(&mut self.ends);
        self.entries.resize(undealt.len(), Entry::default());
        self.ranks.resize_with(undealt.len(), AtomicU32::default);
        self.places.clear();
        self.places.resize(bodies.len(), LEFT_OUT);
        for &entry in &undealt {
            let place = &mut self.ends[(entry.key >> shift) as usize];
            self.entries[*place as usize] = Entry { place: *place, ..entry };
            self.places[entry.index as usize - first] = *place;
            *place += 1;
        }
    }

    fn strip(&self, strip: usize) -> &[Entry] {
        &self.entries[strip.checked_sub(1).map_or(0, |before| self.ends[before]) as usize..self.ends[strip] as usize]
    }
}

/// The bodies that take part in a step, by rank.
#[derive(Default)]
pub(super) struct Sorted {
    pub layout: Layout,
    pub keys: Vec<u32>,
    pub discs: Vec<Disc>,
    pub traits: Vec<Traits>,
    piles: Vec<Pile>,
    stirred: Stirred,
}

impl Sorted {
    #[inline]
    pub fn len(&self) -> usize {
        self.keys.len()
    }

    #[inline]
    pub fn rank_of(&self, index: usize) -> Option<usize> {
        let pile = self.piles.get(index / PILE)?;
        Some(pile.ranks.get(*pile.places.get(index % PILE)? as usize)?.load(Relaxed) as usize)
    }

    /// The ranks of the bodies in a square round a point, and of some just outside it.
    pub fn near(&self, point: Vec2, reach: f32, zone: u16) -> impl Iterator<Item = usize> {
        let [(top, left), (bottom, right)] = [-reach, reach].map(|by| self.layout.place(point + by, zone));
        (top..=bottom).flat_map(move |row| {
            let first = self.keys.partition_point(|&key| key < self.layout.key((row, left)));
            (first..self.len()).take_while(move |&rank| self.keys[rank] <= self.layout.key((row, right)))
        })
    }

    pub fn fill(&mut self, bodies: &[Body], around: &Surroundings, threads: &dyn Threads) {
        let Self { layout, keys, discs, traits, piles, stirred } = self;
        piles.resize_with(bodies.len().div_ceil(PILE), Pile::default);
        for_each(threads, piles.iter_mut().zip(bodies.chunks(PILE)), |(pile, bodies)| pile.census = Census::of(bodies));
        let census = piles.iter().map(|pile| pile.census).fold(Census::default(), Census::with);
        if census.present == census.asleep {
            keys.clear();
            return piles.iter_mut().for_each(|pile| pile.places.clear());
        }
        layout.fit(census, around);
        let spare_sleepers = census.asleep * 2 > census.present;
        if spare_sleepers {
            stirred.mark(bodies, layout);
        }
        let key = |body: &Body| {
            let place = (body.presence != Presence::Absent).then(|| layout.place(body.position, body.zone))?;
            let may_sleep_on = spare_sleepers && body.presence == Presence::Asleep && body.radius <= layout.ordinary;
            (!may_sleep_on || stirred.covers(place)).then(|| layout.key(place))
        };
        let shift = (layout.key_count / census.present.div_ceil(STRIP) as u32).next_power_of_two().ilog2();
        let count = (layout.key_count >> shift) as usize + 1;
        for_each(threads, piles.iter_mut().zip(bodies.chunks(PILE)).enumerate(), |(number, (pile, bodies))| {
            pile.deal(number * PILE, bodies, shift, count, key);
        });

        let total = piles.iter().map(|pile| pile.entries.len()).sum();
        keys.resize(total, 0);
        discs.resize(total, Disc::default());
        traits.resize(total, Traits::default());
        let (piles, mut rest, mut ranked) = (&*piles, (&mut keys[..], &mut discs[..], &mut traits[..]), 0);
        let work = (0..count).map(|strip| {
            let size: usize = piles.iter().map(|pile| pile.strip(strip).len()).sum();
            let outputs = (rest.0.split_off_mut(..size), rest.1.split_off_mut(..size), rest.2.split_off_mut(..size));
            ranked += size;
            (strip, ranked - size, outputs)
        });
        for_each(threads, work, |(strip, first, outputs)| {
            let (Some(keys), Some(discs), Some(traits)) = outputs else { return };
            let entries = &mut Vec::with_capacity(keys.len());
            piles.iter().for_each(|pile| entries.extend_from_slice(pile.strip(strip)));
            radix_sort(entries, shift);
            for (offset, entry) in entries.iter().enumerate() {
                prefetch(entries.get(offset + LOOK_AHEAD).map(|entry| &bodies[entry.index as usize]));
                let body @ &Body { speed, id, group, floor, presence, .. } = &bodies[entry.index as usize];
                (keys[offset], discs[offset]) = (entry.key, Disc::of(body));
                traits[offset] = Traits { speed, id, group, floor, tag: Tag::of(body), presence };
                piles[entry.index as usize / PILE].ranks[entry.place as usize].store((first + offset) as u32, Relaxed);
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
        let digit = |entry: &Entry| (entry.key >> shift & ((1 << digit_bits) - 1)) as usize % (1 << DIGIT_BITS);
        let mut starts = [0; 1 << DIGIT_BITS];
        entries.iter().for_each(|entry| starts[digit(entry)] += 1);
        counts_to_starts(&mut starts[..1 << digit_bits]);
        for entry in entries.iter() {
            let start = &mut starts[digit(entry)];
            spare[*start as usize] = *entry;
            *start += 1;
        }
        std::mem::swap(entries, spare);
    }
    // Bodies mostly come in the order of their ids, and the sort is stable, so few ties need work.
    let order = |entry: &Entry| u64::from(entry.key) << 32 | u64::from(entry.id);
    let mut checked = 0;
    while let Some(offset) = entries[checked..].windows(2).position(|pair| order(&pair[0]) > order(&pair[1])) {
        let (at, key) = (checked + offset, entries[checked + offset].key);
        let first = at - entries[..at].iter().rev().take_while(|entry| entry.key == key).count();
        checked = at + entries[at..].iter().take_while(|entry| entry.key == key).count();
        entries[first..checked].sort_unstable_by_key(order);
    }
}
