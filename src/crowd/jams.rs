//! A walker that is stuck makes the narrowest place ahead as dear as its wait has been, and plans
//! again. Another way is then taken only if it is worth it.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::passages::LookAhead;
use crate::agent::Walker;
use crate::avoidance::Touching;
use crate::grid::{Area, Floor, Grid, OverlayKind, cell_of};
use crate::path::Journey;
use crate::world::Stamp;

/// Seconds without progress before the first try. Each later one waits twice as long.
pub(super) const JAM_SECONDS: f32 = 3.0;
/// A passage narrower than this is avoided as a whole when it is jammed.
const WIDEST_JAM: i32 = 8;
/// On open ground a crowd mostly clears by itself, so it is planned round only after this long.
const OPEN_JAM_SECONDS: f32 = 5.0;
/// A jam is marked for this many ticks. On average one may be marked in each interval, and a few at once.
const LASTING_TICKS: u64 = 8;
const INTERVAL: u64 = 24;
const BURST: u64 = 4;

/// Whether it is time for a try. The pack at its goal is no jam.
#[inline]
pub(crate) fn is_jammed(walker: &Walker, stalled: f32, elapsed: f32) -> bool {
    let tries = |stalled: f32| ((stalled / JAM_SECONDS) as u32).checked_ilog2();
    tries(stalled) > tries(stalled - elapsed) && !walker.touches(Touching::SETTLED)
}

/// The cost penalties that are on the grids for a few searches.
#[derive(Resource, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Jams {
    jams: Vec<Jam>,
    rationed_until: u64,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
struct Jam {
    stamp: Stamp,
    is_laid: bool,
    until: u64,
}

impl Jams {
    /// Returns the area that is now dear, for a walker who is stuck before `place`.
    pub fn report(&mut self, place: Vec2, walker: &Walker, journey: &Journey, floor: &Floor, now: u64) -> Option<Area> {
        let ahead = LookAhead::new(floor, walker.position(), journey.corridor.ahead_on_foot());
        let narrowest = ahead.take(12).filter_map(|it| it.section).min_by_key(|section| section.width());
        let area = match narrowest.filter(|it| it.width() < WIDEST_JAM) {
            Some(section) => {
                let half = section.heading().perp().abs() * (section.width() as f32 / 2.0 - 0.5);
                Area::spanning(section.middle() - half, section.middle() + half)
            }
            None if journey.stalled() < OPEN_JAM_SECONDS => return None,
            None => Area::cell(cell_of(place)).grown(1),
        };
        let kind = OverlayKind::Penalty((journey.stalled() * walker.body().speed).min(100.0) as i16);
        self.mark(Stamp { zone: walker.zone(), area, kind }, now).then_some(area)
    }

    /// Each costs two repairs of the planners, so they are rationed.
    fn mark(&mut self, stamp: Stamp, now: u64) -> bool {
        if self.jams.iter().any(|it| (it.stamp.zone, it.stamp.area) == (stamp.zone, stamp.area) && it.until > now + 2) {
            return true;
        }
        let is_allowed = self.rationed_until < now + BURST * INTERVAL;
        if is_allowed {
            self.rationed_until = self.rationed_until.max(now) + INTERVAL;
            self.jams.push(Jam { stamp, is_laid: false, until: now + LASTING_TICKS });
        }
        is_allowed
    }

    pub fn forget(&mut self, zones: &[u16]) {
        self.jams.retain(|jam| !zones.contains(&jam.stamp.zone));
    }

    /// Lays and lifts those of one grid.
    pub fn update(&mut self, zone: u16, grid: &mut Grid, now: u64) {
        self.jams.retain_mut(|jam| {
            let lasts = jam.until > now;
            if jam.stamp.zone == zone && jam.is_laid != lasts {
                grid.mark(jam.stamp.area, jam.stamp.kind, lasts);
                jam.is_laid = lasts;
            }
            lasts || jam.is_laid
        });
    }
}
