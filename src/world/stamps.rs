//! Keeps a grid's overlay in step with the obstacles and holders on it.
//!
//! A grid knows only which stamps lie on it, not whose they are. So it comes right at every tick, whatever
//! has been cloned, disabled or restored, and in whatever order.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{NavGrid, Obstacle, Pose};
use crate::grid::{Area, Mark, Stamp};

#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Stamps {
    /// As of the last tick, in order.
    laid: Arc<[Stamp]>,
    /// How many more or fewer of each there are since, for queries alone.
    foreseen: BTreeMap<Stamp, i32>,
    /// Where doors have opened or shut in this tick, until the planners know.
    pub moved_doors: Vec<Area>,
}

impl Stamps {
    pub fn foreseen(&self) -> impl Iterator<Item = Area> {
        self.foreseen.keys().map(|stamp| stamp.area())
    }

    /// The parts of the present ones that lie in an area.
    pub fn within(&self, area: Area) -> Vec<Stamp> {
        let known: BTreeSet<Stamp> = self.laid.iter().chain(self.foreseen.keys()).copied().collect();
        let clipped =
            |it: Stamp| std::iter::repeat_n(Stamp::new(it.area().intersection(area), it.mark), self.count(it) as usize);
        known.into_iter().flat_map(clipped).filter(|stamp| !stamp.area().is_empty()).collect()
    }

    fn count(&self, stamp: Stamp) -> i32 {
        let laid = self.laid.partition_point(|&it| it <= stamp) - self.laid.partition_point(|&it| it < stamp);
        laid as i32 + self.foreseen.get(&stamp).unwrap_or(&0)
    }
}

impl NavGrid {
    pub(super) fn stamps_of(&self, obstacle: &Obstacle, pose: Pose) -> impl Iterator<Item = Stamp> + use<> {
        let mark = Mark::Locked(obstacle.keys);
        obstacle.cells(self.frame.cells_of(pose), self.area()).into_iter().map(move |area| Stamp::new(area, mark))
    }

    /// The cells in whose middle an ordinary body would bump into one that holds position.
    pub(crate) fn stamp_of_holder(&self, position: glam::Vec2, radius: f32, layers: u8) -> Stamp {
        let half = (radius - 0.15).max(0.0);
        Stamp::new(Area::spanning(position - half, position + half).intersection(self.area()), Mark::Held(layers))
    }

    /// Lays or lifts some stamps for the queries that come before the next tick.
    pub(super) fn foresee(&mut self, stamps: &[Stamp], laid: bool) {
        self.notice_replacement();
        for &stamp in stamps {
            if laid || self.stamps.count(stamp) > 0 {
                *self.stamps.foreseen.entry(stamp).or_default() += if laid { 1 } else { -1 };
                self.grid.stamp(stamp, laid);
                self.planners.outdate_drafts(&mut self.grid, stamp.area());
            }
        }
    }

    /// Takes that back, so that the simulation does not depend on when an obstacle came.
    pub(super) fn forget_foreseen(&mut self) {
        for (stamp, more) in std::mem::take(&mut self.stamps.foreseen) {
            (0..more.abs()).for_each(|_| self.grid.stamp(stamp, more < 0));
            self.planners.outdate_drafts(&mut self.grid, stamp.area());
        }
    }

    /// Edits the overlay so that it has just these stamps.
    pub(crate) fn set_stamps(&mut self, stamps: &mut [Stamp]) {
        stamps.sort_unstable();
        if *stamps == *self.stamps.laid {
            return;
        }
        let old = std::mem::replace(&mut self.stamps.laid, stamps.into());
        let (mut old, mut new) = (old.iter().peekable(), stamps.iter().peekable());
        while let Some(&stamp) = old.peek().copied().into_iter().chain(new.peek().copied()).min() {
            let (was, is) = (old.next_if_eq(&&stamp).is_some(), new.next_if_eq(&&stamp).is_some());
            if was != is {
                self.grid.stamp(stamp, is);
                match stamp.mark {
                    Mark::Shut => self.stamps.moved_doors.push(stamp.area()),
                    _ => self.grid.touch(stamp.area()),
                }
            }
        }
    }
}
