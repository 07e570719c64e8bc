//! Sums up the spots that do not cost 1. The figures depend on the map as it is and not on how it
//! came to be so, which lets a planner be rebuilt exactly.

use glam::IVec2;
use smallvec::SmallVec;

use super::Area;

#[derive(Clone)]
pub(super) struct Unevenness {
    /// How many lie in each column, and in each row.
    counts: [Vec<u16>; 2],
    /// The costs under 1, with how many spots have each.
    bargains: SmallVec<(f32, u32), 2>,
    is_stale: bool,
    /// The smallest area that holds them all.
    pub area: Area,
    /// The lowest cost of any spot, and at most 1.
    pub cheapest: f32,
}

impl Unevenness {
    pub fn none(size: IVec2) -> Self {
        let counts = size.to_array().map(|side| vec![0; side as usize]);
        Self { counts, bargains: SmallVec::new(), is_stale: false, area: Area::default(), cheapest: 1.0 }
    }

    /// Notes a spot's new cost. The figures follow at the next [`sum_up`](Self::sum_up).
    #[inline]
    pub fn change(&mut self, spot: IVec2, old: f32, new: f32) {
        for (cost, change) in [(old, -1), (new, 1)].into_iter().filter(|&(cost, _)| cost != 1.0) {
            for (counts, line) in self.counts.iter_mut().zip(spot.to_array()) {
                counts[line as usize] = counts[line as usize].wrapping_add_signed(change);
            }
            if cost < 1.0 {
                match self.bargains.iter_mut().find(|bargain| bargain.0 == cost) {
                    Some((_, count)) => *count = count.wrapping_add_signed(change.into()),
                    None => self.bargains.push((cost, 1)),
                }
            }
        }
        self.is_stale = true;
    }

    pub fn sum_up(&mut self) {
        if std::mem::take(&mut self.is_stale) {
            let is_used = |&count: &u16| count > 0;
            let min = self.counts.each_ref().map(|counts| counts.iter().position(is_used).unwrap_or(0) as i32);
            let max =
                self.counts.each_ref().map(|counts| counts.iter().rposition(is_used).map_or(0, |it| it + 1) as i32);
            self.area = Area { min: min.into(), max: max.into() };
            self.bargains.retain(|&(_, count)| count > 0);
            self.cheapest = self.bargains.iter().fold(1.0, |least, &(cost, _)| cost.min(least));
        }
    }
}
