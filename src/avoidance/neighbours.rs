//! Finds the nearest neighbours of sixteen bodies at once.
//!
//! Bodies next to each other in the sorted order have nearly the same candidates. Each candidate
//! is tried against all sixteen, and sinks through a sorting network to its place in each list.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, mask32x16, u32x16};

use super::MAX_NEIGHBOURS;
use super::lanes::{Discs, LANES};
use super::layout::FINENESS;
use super::sort::Sorted;
use crate::grid::Storey;

/// A candidate's number takes the low bits of its distance, so that one comparison moves both.
const NUMBER_BITS: u32 = 11;
const NUMBER_MASK: u32 = (1 << NUMBER_BITS) - 1;
/// Bounds the work where a whole crowd stands on one point.
const LONGEST_RUN: usize = 256;
const NOBODY: u32 = u32::MAX;

/// The runs of candidates in the rows above, at and below a block. They only ever move forward.
pub(super) struct Runs([Range<usize>; 3]);

impl Runs {
    pub fn starting_at(sorted: &Sorted, rank: usize) -> Self {
        Self([0, 1, 2].map(|row| {
            let first = sorted.keys.partition_point(|&key| key < Self::keys(sorted, &(rank..rank + 1), row).start);
            first..first
        }))
    }

    /// The keys that a block can see in one of the three rows.
    #[inline(always)]
    fn keys(sorted: &Sorted, block: &Range<usize>, row: u32) -> Range<u32> {
        let beside = |rank: usize| sorted.keys[rank] + row * sorted.layout.row_length - sorted.layout.row_length;
        beside(block.start).saturating_sub(FINENESS)..beside(block.end - 1) + FINENESS + 1
    }

    /// Shortens a block of scattered bodies that lies along a dense row, whose runs would be too long.
    #[inline(always)]
    pub fn fit<S: Simd>(&self, simd: S, sorted: &Sorted, mut block: Range<usize>) -> Range<usize> {
        while sorted.keys[block.end - 1] - sorted.keys[block.start] > 8 * FINENESS
            && (self.is_too_long(simd, sorted, &block, 0) || self.is_too_long(simd, sorted, &block, 2))
        {
            block.end -= block.len() / 2;
        }
        block
    }

    #[inline(always)]
    fn is_too_long<S: Simd>(&self, simd: S, sorted: &Sorted, block: &Range<usize>, row: u32) -> bool {
        let keys = Self::keys(sorted, block, row);
        let first = first_above(simd, &sorted.keys, self.0[row as usize].start, keys.start);
        sorted.keys.get(first + LONGEST_RUN).is_some_and(|&key| key < keys.end)
    }

    /// Moves on to `block`, and returns its runs with no rank twice.
    #[inline(always)]
    fn advance<S: Simd>(&mut self, simd: S, sorted: &Sorted, block: &Range<usize>) -> [Range<usize>; 3] {
        let (mut covered, mut runs) = (0, self.0.clone());
        for (row, (cursor, run)) in (0..).zip(self.0.iter_mut().zip(&mut runs)) {
            let keys = Self::keys(sorted, block, row);
            *cursor = first_above(simd, &sorted.keys, cursor.start, keys.start)
                ..first_above(simd, &sorted.keys, cursor.end, keys.end);
            *run = cursor.start.max(covered)..cursor.end;
            if run.len() > LONGEST_RUN {
                let start = block.start.saturating_sub(LONGEST_RUN / 2).clamp(run.start, run.end - LONGEST_RUN);
                *run = start..start + LONGEST_RUN;
            }
            covered = run.end;
        }
        runs
    }
}

/// The first rank from `rank` on whose key is at least `key`, found a vector at a time.
#[inline(always)]
fn first_above<S: Simd>(simd: S, keys: &[u32], mut rank: usize, key: u32) -> usize {
    while let Some(window) = keys[rank..].first_chunk::<{ 2 * LANES }>() {
        let mut below = 0;
        for half in window.as_chunks::<LANES>().0 {
            below += u32x16::from_slice(simd, half).simd_lt(key).to_bitmask().count_ones() as usize;
        }
        rank += below;
        if below < window.len() {
            return rank;
        }
    }
    rank + keys[rank..].partition_point(|&other| other < key)
}

/// The neighbours of a block, nearest first.
pub(super) struct Nearest<S: Simd> {
    lists: [u32x16<S>; MAX_NEIGHBOURS],
    run_starts: [u32; 3],
}

impl<S: Simd> Nearest<S> {
    #[cfg_attr(whole_kernels, inline(always))]
    pub fn find(
        simd: S,
        sorted: &Sorted,
        runs: &mut Runs,
        block: &Range<usize>,
        ranks: u32x16<S>,
        me: &Discs<S>,
    ) -> Self {
        let runs = runs.advance(simd, sorted, block);
        let nobody = u32x16::splat(simd, NOBODY);
        let mut lists = [nobody; MAX_NEIGHBOURS];
        let mut tags = nobody;
        if !sorted.layout.one_layer {
            tags = u32x16::from_fn(simd, |lane| sorted.traits[ranks[lane] as usize].tag.0);
        }
        let (mut sheets, mut elevations) = (nobody, f32x16::splat(simd, 0.0));
        if !sorted.storeys.is_empty() {
            sheets = u32x16::from_fn(simd, |lane| sorted.storeys[ranks[lane] as usize].sheet());
            elevations = f32x16::from_fn(simd, |lane| sorted.storeys[ranks[lane] as usize].elevation());
        }
        let widest = f32x16::splat(simd, 4.0 * sorted.layout.ordinary * sorted.layout.ordinary);
        for (row, run) in (0..).zip(&runs) {
            let numbered = (row * LONGEST_RUN as u32..).zip(run.clone());
            for ((number, rank), other) in numbered.zip(&sorted.discs[run.clone()]) {
                let (dx, dy) = (me.position.x - other.position().x, me.position.y - other.position().y);
                let (squared, touching) = (dx * dx + dy * dy, me.radius + other.radius());
                let mut seen = squared.simd_lt(sorted.layout.sight * sorted.layout.sight) & ranks.simd_ne(rank as u32);
                if !sorted.layout.one_layer {
                    let tag = sorted.traits[rank].tag.0;
                    seen &= (tags ^ tag).simd_lt(256) & (tags & (tag & 255)).simd_ne(0);
                }
                if let Some(storey) = sorted.storeys.get(rank) {
                    seen &=
                        sheets.simd_eq(storey.sheet()) | (elevations - storey.elevation()).abs().simd_lt(Storey::APART);
                }
                // This orders bodies of all sizes by how near they are to touching, with no root.
                let nearness = (squared + widest - touching * touching).max(1e-30);
                let mut entry = seen.select(nearness.to_bits() & !NUMBER_MASK | number, nobody);
                for kept in &mut lists {
                    (*kept, entry) = ((*kept).min(entry), (*kept).max(entry));
                }
            }
        }
        Self { lists, run_starts: runs.map(|run| run.start as u32) }
    }

    /// Which lanes have an `nth` neighbour, and its rank. The others get rank 0.
    #[inline(always)]
    pub fn nth(&self, nth: usize) -> (mask32x16<S>, [u32; LANES]) {
        let list = self.lists[nth];
        let (present, number) = (list.simd_ne(NOBODY), list & NUMBER_MASK);
        let mut ranks = u32x16::splat(list.token(), 0);
        for (first, start) in (0..).step_by(LONGEST_RUN).zip(self.run_starts) {
            ranks = (present & number.simd_ge(first)).select(number - first + start, ranks);
        }
        (present, *ranks)
    }
}
