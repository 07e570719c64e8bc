//! Keeps a grid's overlay in step with the obstacles and holders on it.
//!
//! A grid knows only which stamps lie on it, not whose they are. So it comes right at every tick, whatever
//! has been cloned, disabled or restored, and in whatever order.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use glam::IVec2;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::obstacle::add_row;
use super::{NavGrid, Obstacle, Pose};
use crate::grid::{Area, Mark, Stamp, cell_of};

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
        self.cells_of(obstacle, pose).into_iter().map(move |area| Stamp::new(area, mark))
    }

    /// In a level, it covers the floor that it stands on and no other.
    fn cells_of(&self, obstacle: &Obstacle, pose: Pose) -> SmallVec<Area, 1> {
        let to_cells = self.frame.cells_of(pose);
        let Some(storeys) = &self.storeys else { return obstacle.cells(to_cells, self.area()) };
        let foot = self.to_cells(pose.translation.as_vec3());
        let covered = obstacle.cells(to_cells, Area::cell(cell_of(self.on_plan(foot))).grown(self.size().x));
        let mut cells = storeys.flood(foot, covered.iter().copied().reduce(Area::union).unwrap_or_default());
        cells.retain(|&(_, on_plan)| covered.iter().any(|area| area.contains(on_plan)));
        cells.sort_unstable_by_key(|&(cell, on_plan)| ((cell - on_plan).to_array(), cell.y, cell.x));
        let mut areas = SmallVec::new();
        for run in cells.chunk_by(|a, b| a.0 + IVec2::X == b.0) {
            add_row(&mut areas, Area::cell(run[0].0).union(Area::cell(run[run.len() - 1].0)));
        }
        areas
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
