//! Where two bodies cannot pass each other.

use glam::{IVec2, Vec2};

use super::bits::WINDOW;
use super::{Area, Floor};

impl Floor {
    /// Whether a spot is in a passage too narrow for two bodies, or at its mouth.
    #[inline]
    pub(crate) fn is_narrow(&self, spot: IVec2) -> bool {
        self.narrow.get(spot.x, spot.y)
    }

    /// Whether any of some spots is.
    #[inline]
    pub(crate) fn has_narrows(&self, spots: Area) -> bool {
        self.narrow.any(spots.intersection(self.area()))
    }

    /// False only if none is within `reach`, at most 27, of a point on the map.
    #[inline]
    pub(crate) fn may_have_narrows(&self, point: Vec2, reach: f32) -> bool {
        self.narrow_bands.any_in_bands(point, reach)
    }

    /// After a change to some `spots`.
    pub(super) fn find_narrows(&mut self, spots: Area) {
        const RUN: i32 = WINDOW - 2;
        let spots = spots.grown(2 * self.span() - 1).intersection(self.area());
        for y in spots.min.y..spots.max.y {
            for first in (spots.min.x..spots.max.x).step_by(RUN as usize) {
                let count = RUN.min(spots.max.x - first);
                let mut narrow = self.with_broken_ring(IVec2::new(first, y));
                for x in (0..count).filter(|_| self.span() > 1) {
                    let is_tight = |axis| self.gap(IVec2::new(first + x, y), axis, 2 * self.span() - 1).is_some();
                    narrow |= u64::from((0..2).any(is_tight)) << x;
                }
                narrow &= !self.shut.window(first, y);
                // Writing would copy a page that clones share.
                let mut changed = (narrow ^ self.narrow.window(first, y)) & ((1 << count) - 1);
                if changed != 0 {
                    let mut row = self.narrow.row_mut(y);
                    while changed != 0 {
                        let x = changed.trailing_zeros();
                        row.set(first + x as i32, narrow >> x & 1 != 0);
                        changed &= changed - 1;
                    }
                }
            }
        }
        self.narrow_bands.gather(&self.narrow, spots);
    }

    /// A bit for each spot of a row whose ring of neighbours is broken in two places, or has one way out.
    fn with_broken_ring(&self, first: IVec2) -> u64 {
        let [above, here, below] = [-1, 0, 1].map(|y| !self.shut.window(first.x - 1, first.y + y));
        let (sides, corners) = ([above >> 1, here >> 2, below >> 1, here], [above >> 2, below >> 2, below, above]);
        let arc_ends = std::array::from_fn(|side| sides[side] & !(corners[side] & sides[(side + 1) % 4]));
        let two_of = |[a, b, c, d]: [u64; 4]| a & b | c & d | (a | b) & (c | d);
        two_of(arc_ends) | (sides[0] | sides[1] | sides[2] | sides[3]) & !two_of(sides)
    }
}
