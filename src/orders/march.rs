//! Formations on the march. An unseen leader walks a line down the middle of the way, and each member keeps its
//! distance along that line and beside it, so that rank after rank wheels at a corner.

use std::collections::BTreeMap;
use std::sync::Arc;

use bevy::prelude::*;
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use crate::grid::{Floor, cells_along};
use crate::search::{Route, RouteStatus};
use crate::world::AnyPoint;

/// The leader slows as its members lag, and would stand if they did so by this many of their radii.
const LAG: f32 = 3.0;
/// It never drops below this share of its pace, so that no straggler holds it for ever.
const CRAWL: f32 = 0.2;
/// How often the line is eased away from walls and corners.
const EASINGS: usize = 40;

/// A member's part in one group order.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Rank {
    /// The same for the same order.
    pub(super) order: u64,
    pub squad: u32,
    /// How far it is ahead of the leader and to its side, in cells.
    pub offset: Vec2,
    /// Where it ends up, in the world and in cells.
    pub(super) place: AnyPoint,
    pub goal: Vec2,
}

/// Those of the last group order that an agent was given, and of any that this was queued behind.
#[derive(Component, Clone, Debug, Default, PartialEq, Deref, Serialize, Deserialize)]
#[component(clone_behavior = Ignore)]
pub(crate) struct Ranks(pub(super) SmallVec<Rank, 1>);

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Squad {
    /// Points that are a `step` apart.
    line: Arc<[Vec2]>,
    step: f32,
    /// Whether the shape turns with the line.
    wheels: bool,
    pace: f32,
    /// How far the leader has come, and its speed. It sets out when a member does.
    along: f32,
    speed: f32,
    /// How many have reported since its speed was set, and the sum of their lags squared.
    reports: (u32, f32),
}

impl Squad {
    /// One that follows a route for bodies of `radius`, with room for a `half_width` on either side where there is any.
    pub(super) fn along(
        route: &Route,
        half_width: f32,
        radius: f32,
        floor: &Floor,
        speed: f32,
        wheels: bool,
    ) -> Option<Self> {
        if route.status == RouteStatus::Unreachable || !route.hops.is_empty() || route.length() < 1.0 {
            return None;
        }
        let (room, step) = (half_width + 2.0 * radius, (half_width / 3.0).max(1.0));
        let (mut line, _) = evenly(&route.waypoints, step);
        let free = |from: Vec2, way: Vec2| {
            cells_along([from, from + way * room]).find(|&(cell, _)| floor.is_wall(cell)).map_or(1.0, |hit| hit.1)
        };
        let inner = 1..line.len() - 1;
        for index in (0..EASINGS).flat_map(|_| inner.clone()) {
            let (before, point, after) = (line[index - 1], line[index], line[index + 1]);
            let side = (after - before).normalize_or_zero().perp();
            let shift = ((free(point, side) - free(point, -side)) * room / 4.0).clamp(-0.5, 0.5);
            let eased = point.midpoint(before.midpoint(after)) + side * shift;
            let cost = |point| floor.line_cost(before, point) + floor.line_cost(point, after);
            let is_open = floor.is_clear(before, eased, 0.0) && floor.is_clear(eased, after, 0.0);
            if is_open && cost(eased) <= 1.5 * cost(point) {
                line[index] = eased;
            }
        }
        let (line, step) = evenly(&line, step);
        Some(Self { line: line.into(), step, wheels, pace: speed, along: 0.0, speed: 0.0, reports: (0, 0.0) })
    }

    fn length(&self) -> f32 {
        self.step * (self.line.len() - 1) as f32
    }

    /// The line goes straight on beyond its ends.
    #[inline]
    fn point(&self, along: f32) -> Vec2 {
        let leg = ((along / self.step) as usize).min(self.line.len() - 2);
        self.line[leg].lerp(self.line[leg + 1], along / self.step - leg as f32)
    }

    #[inline]
    fn heading(&self, along: f32) -> Vec2 {
        let along = if self.wheels { along } else { 0.0 };
        (self.point(along + self.step) - self.point(along - self.step)).normalize_or(Vec2::X)
    }

    /// How the shape is turned at the start, and at the end.
    pub(super) fn headings(&self) -> [Vec2; 2] {
        [0.0, self.length()].map(|along| self.heading(along))
    }

    /// Cells a second.
    #[inline]
    pub fn speed(&self) -> f32 {
        if self.speed == 0.0 { self.pace } else { self.speed }
    }

    /// Where a member belongs once the leader has gone some way `further`.
    #[inline]
    pub fn slot(&self, offset: Vec2, further: f32) -> Vec2 {
        let ahead = if self.wheels { offset.x } else { 0.0 };
        let along = (self.along + further).min(self.length()) + ahead;
        self.point(along) + self.heading(along).rotate(offset - Vec2::X * ahead)
    }
}

/// The same line with its points the same distance apart, which is about `step`, and that distance.
fn evenly(line: &[Vec2], step: f32) -> (Vec<Vec2>, f32) {
    let length: f32 = line.windows(2).map(|leg| leg[0].distance(leg[1])).sum();
    let count = (length / step).ceil().max(1.0);
    let (mut points, mut walked, step) = (Vec::new(), 0.0, length / count);
    for leg in line.windows(2) {
        let end = walked + leg[0].distance(leg[1]);
        while points.len() < count as usize && points.len() as f32 * step <= end {
            points.push(leg[0].move_towards(leg[1], points.len() as f32 * step - walked));
        }
        walked = end;
    }
    points.extend(line.last());
    (points, step)
}

/// The squads that have yet to arrive, by their numbers.
#[derive(Resource, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Squads {
    last: u32,
    marching: BTreeMap<u32, Squad>,
}

impl Squads {
    /// Numbers a group, which may have no line to march along.
    pub(super) fn add(&mut self, squad: Option<Squad>) -> u32 {
        self.last = self.last.wrapping_add(1);
        self.marching.extend(squad.map(|squad| (self.last, squad)));
        self.last
    }

    #[inline]
    pub fn get(&self, number: u32) -> Option<&Squad> {
        self.marching.get(&number)
    }

    /// A member is this many of its radii behind its slot.
    pub fn report(&mut self, number: u32, lag: f32) {
        if let Some(squad) = self.marching.get_mut(&number) {
            let ((count, sum), lag) = (squad.reports, lag.min(2.0 * LAG));
            (squad.speed, squad.reports) = (squad.speed(), (count + 1, sum + lag * lag));
        }
    }

    pub fn advance(&mut self, seconds: f32) {
        self.marching.retain(|_, squad| {
            squad.along += squad.speed * seconds;
            squad.along < squad.length()
        });
    }

    /// Sets each leader's speed by what its members have reported, and forgets those that have no members left.
    pub fn keep_pace<'a>(&mut self, members: impl Iterator<Item = &'a Ranks>) {
        let mut is_unheard = false;
        for squad in self.marching.values_mut() {
            let (count, sum) = std::mem::take(&mut squad.reports);
            let share = 1.0 - sum / count.max(1) as f32 / (LAG * LAG);
            squad.speed = if count == 0 { 0.0 } else { squad.pace * share.max(CRAWL) };
            is_unheard |= count == 0;
        }
        if is_unheard {
            let named: FxHashSet<u32> = members.flat_map(|ranks| ranks.iter().map(|rank| rank.squad)).collect();
            self.marching.retain(|number, _| named.contains(number));
        }
    }
}
