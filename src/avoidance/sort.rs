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

/// The most bodies in a pile.
pub const PILE: usize = 8192;
/// About how many bodies make a strip, if they are spread evenly.
const STRIP: usize = 4096;
const DIGIT_BITS: u32 = 11;
const LEFT_OUT: u16 = u16::MAX;

/// A body in its pile.
#[derive(Clone, Copy, Default)]
struct Card {
    key: u32,
    id: u32,
    /// Its place before the pile is dealt, and after.
    offset: u16,
    place: u16,
}

/// A body in its strip.
#[derive(Clone, Copy, Default)]
struct Entry {
    card: Card,
    pile: u32,
}

/// What is needed of a body besides its [`Disc`].
#[derive(Clone, Copy, Default)]
pub(super) struct Traits {
    pub speed: f32,
    pub id: u32,
    pub group: u32,
    pub floor: u16,
    pub tag: Tag,
    pub presence: Presence,
}

#[derive(Default)]
struct Pile {
    census: Census,
    /// Strip after strip; `ends` has where each stops.
    cards: Vec<Card>,
    ends: Vec<u32>,
    /// Each body's place in `cards`, and the rank for each place. Going through the place keeps
    /// what different strips write apart in memory.
    places: Vec<u16>,
    ranks: Vec<AtomicU32>,
}

impl Pile {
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
                undealt.push(Card { key, id, offset, place: 0 });
            }
        }
        counts_to_starts(&mut self.ends);
        self.cards.resize(undealt.len(), Card::default());
        self.ranks.resize_with(undealt.len(), AtomicU32::default);
        for &card in &undealt {
            let place = &mut self.ends[(card.key >> shift) as usize];
            self.cards[*place as usize] = Card { place: *place as u16, ..card };
            self.places[usize::from(card.offset)] = *place as u16;
            *place += 1;
        }
    }

    fn strip(&self, strip: usize) -> &[Card] {
        &self.cards[strip.checked_sub(1).map_or(0, |before| self.ends[before]) as usize..self.ends[strip] as usize]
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
        Some(pile.ranks.get(usize::from(*pile.places.get(index % PILE)?))?.load(Relaxed) as usize)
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
        around: &Surroundings,
        threads: &dyn Threads,
    ) {
        let Self { layout, keys, discs, traits, piles, stirred } = self;
        let body_of = &body_of;
        let bodies = |pile: usize| {
            members[pile].iter().enumerate().map(
                #[inline(always)]
                move |(offset, member)| body_of(member, pile * PILE + offset),
            )
        };
        piles.resize_with(members.len(), Pile::default);
        for_each(threads, piles.iter_mut().enumerate(), |(number, pile)| pile.census = Census::of(bodies(number)));
        let census = piles.iter().map(|pile| pile.census).fold(Census::default(), Census::with);
        if census.present == census.asleep {
            keys.clear();
            return piles.iter_mut().for_each(|pile| pile.places.clear());
        }
        layout.fit(census, around);
        let spare_sleepers = census.asleep * 2 > census.present;
        if spare_sleepers {
            stirred.mark((0..piles.len()).flat_map(bodies), census.present, layout);
        }
        let shift = (layout.key_count / census.present.div_ceil(STRIP) as u32).next_power_of_two().ilog2();
        let count = (layout.key_count >> shift) as usize + 1;
        for_each(threads, piles.iter_mut().enumerate(), |(number, pile)| {
            let keys = bodies(number).map(
                #[inline(always)]
                |body: Body| {
                    let place = (body.presence != Presence::Absent).then(|| layout.place(body.position, body.zone))?;
                    let may_sleep_on =
                        spare_sleepers && body.presence == Presence::Asleep && body.radius <= layout.ordinary;
                    (!may_sleep_on || stirred.covers(place)).then(|| (layout.key(place), body.id))
                },
            );
            pile.deal(keys, shift, count);
        });

        let total = piles.iter().map(|pile| pile.cards.len()).sum();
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
            for (number, pile) in (0..).zip(piles) {
                entries.extend(pile.strip(strip).iter().map(|&card| Entry { card, pile: number }));
            }
            radix_sort(entries, shift);
            let member = |entry: &Entry| &members[entry.pile as usize][usize::from(entry.card.offset)];
            for (nth, entry @ &Entry { card, pile }) in entries.iter().enumerate() {
                prefetch(entries.get(nth + LOOK_AHEAD).map(member));
                let mut body @ Body { speed, id, group, floor, presence, .. } =
                    body_of(member(entry), pile as usize * PILE + usize::from(card.offset));
                // It could be pushed into a sleeper who is left out.
                if spare_sleepers && presence == Presence::Asleep && !stirred.surrounds(&body, layout) {
                    body.give = 0.0;
                }
                (keys[nth], discs[nth]) = (card.key, Disc::of(&body));
                traits[nth] = Traits { speed, id, group, floor, tag: Tag::of(&body), presence };
                piles[pile as usize].ranks[usize::from(card.place)].store((first + nth) as u32, Relaxed);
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
        let digit = |entry: &Entry| (entry.card.key >> shift & ((1 << digit_bits) - 1)) as usize;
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
    let order = |entry: &Entry| u64::from(entry.card.key) << 32 | u64::from(entry.card.id);
    let mut checked = 0;
    while let Some(offset) = entries[checked..].windows(2).position(|pair| order(&pair[0]) > order(&pair[1])) {
        let (at, key) = (checked + offset, entries[checked + offset].card.key);
        let first = at - entries[..at].iter().rev().take_while(|entry| entry.card.key == key).count();
        checked = at + entries[at..].iter().take_while(|entry| entry.card.key == key).count();
        entries[first..checked].sort_unstable_by_key(order);
    }
}
