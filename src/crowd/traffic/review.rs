//! One walker's look at the traffic ahead.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::costs::SIDE;
use super::field::{Entry, Flows, samples};
use super::lattice::Lattice;
use super::window::Window;
use crate::agent::{Reason, UPDATE_PERIOD, Walker};
use crate::crowd::recovery::Rung;
use crate::crowd::{Groups, Situation};
use crate::grid::{Area, Floor, Grid, cell_of};
use crate::path::{Corridor, Journey};
use crate::search::{Congestion, Planner};
use crate::world::Clock;

/// A route is reviewed each time that the walker could have gone this many cells.
const PERIOD_CELLS: f32 = 12.0;
/// How wide and high a stretch is at most, in cells. The rest of a window is room to go round.
const REACH: f32 = 40.0;
/// How far to either side another way may end, in cells, and at how many places on each.
const LEEWAY: f32 = 20.0;
const ENDS: usize = 6;
/// What another way has to save, and what a straighter line may cost more, in cells.
const WORTH_A_CHANGE: f32 = 2.0;
const WORTH_A_TURN: f32 = 0.5;
/// How much longer a way from spot to spot is than the same way straightened.
const ZIGZAG: f32 = 1.05;
/// No other way is looked for until the traffic met comes to this many routes for a cell's length.
const WORTH_A_LOOK: f32 = 8.0;
/// What a route that runs the same way counts for in that.
const ALONGSIDE: f32 = 0.06;
/// A stretch that jams make this many cells dearer calls for a new route, if the last is some seconds old.
const JAMMED: f32 = 40.0;
const REPLAN_SECONDS: f32 = 10.0;
/// One this many radii of its pack from the goal makes straight for it.
const JOINING: f32 = 4.0;

type Line = SmallVec<Vec2, 48>;

/// When a walker's route is reviewed. Ticks wrap round.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(crate) struct Reviews {
    /// The tick of the last, and the ticks from then until the next; 0 before the first.
    last: u32,
    wait: u32,
}

impl Reviews {
    /// A straight line over open ground is left to steering, unless that gets nowhere.
    #[inline]
    pub fn is_due(&self, now: &Situation) -> bool {
        let (corridor, way) = (&now.journey.corridor, (now.intent.aim - now.walker.position()).abs());
        let floor = Lattice(now.floor);
        let is_in_a_passage =
            || floor.is_in_a_passage(now.walker.position() / floor.unit(), usize::from(way.x > way.y), 27);
        let is_held_up = Rung::of(now.journey) >= Rung::HeldUp || now.walker.reason() == Reason::Barred;
        (now.clock.tick as u32).wrapping_sub(self.last) >= self.wait
            && corridor.can_be_guided()
            && (corridor.route().waypoints.len() > 2 || is_held_up || is_in_a_passage())
    }

    pub fn put_off(&mut self, ticks: u32, tick: u64) {
        *self = Self { last: tick as u32, wait: ticks };
    }

    /// Follows a stretch, and returns its entry for the field. The next review is in no fewer than `least` ticks.
    pub fn conclude(
        &mut self,
        stretch: Stretch,
        walker: &Walker,
        journey: &mut Journey,
        grid: &Grid,
        least: u32,
        clock: &Clock,
    ) -> Entry {
        if stretch.is_jammed && journey.route_age() > REPLAN_SECONDS {
            journey.outdate();
        }
        let (corridor, unit) = (&mut journey.corridor, grid.grain() as f32);
        match stretch.is_new {
            true => corridor.guide(&scaled(&stretch.line, unit), stretch.replaces),
            false => corridor.make_room_for_guides(),
        }
        let period = clock.ticks(PERIOD_CELLS / (walker.body().speed / unit).max(1.0));
        *self = Self { last: clock.tick as u32, wait: least.max(period as u32) };
        let (id, company, until) = (walker.id(), walker.company(), clock.tick + period + 2 * UPDATE_PERIOD);
        Entry {
            id,
            company,
            size: grid.size() / grid.grain(),
            line: stretch.line[..].into(),
            copies: stretch.copies,
            until,
        }
    }
}

/// A group sorts itself out round its goal, so near there a member drops its way through the traffic.
#[inline]
pub(crate) fn join_group(walker: &Walker, corridor: &mut Corridor, groups: &Groups, planner: &Planner) {
    if corridor.is_guided()
        && let (Some(group), Some(&goal)) = (groups.get(walker.body().group), corridor.ahead().last())
        && walker.position().distance(goal) < JOINING * group.pack_radius()
        && corridor.route().hops.is_empty()
        && planner.is_in_plain_sight(walker.position(), goal, walker.radius())
    {
        corridor.guide(&[walker.position(), goal], corridor.ahead().len());
    }
}

/// The part of a route that lies just ahead.
pub(crate) struct Stretch {
    /// From where the walker is, in the lattice's units.
    line: Line,
    /// How many of the waypoints ahead it takes the place of.
    replaces: usize,
    is_new: bool,
    /// Whether even so it leads through a jam, and another route altogether may be quicker.
    is_jammed: bool,
    /// The parts of it that other sheets have too.
    copies: Vec<[Vec2; 2]>,
}

impl Stretch {
    /// The stretch ahead of a walker, by another way if the traffic makes that cheaper.
    pub fn review(
        walker: &Walker,
        journey: &Journey,
        floor: &Floor,
        flows: Option<&Flows>,
        congestion: &Congestion,
    ) -> Self {
        let (corridor, lattice, unit) = (&journey.corridor, Lattice(floor), Lattice(floor).unit());
        let wasted =
            if Rung::of(journey) == Rung::Stuck { journey.stalled() * walker.intent().pace / unit } else { 0.0 };
        let stretch =
            Self::ahead_of(walker.position() / unit, corridor.ahead_on_foot().iter().map(|it| it / unit), lattice);
        let onward = corridor.ahead_on_foot().get(stretch.replaces).map(|it| it / unit);
        let cheaper = |flows| stretch.cheaper(onward, walker.radius() / unit, wasted, lattice, flows, congestion);
        let stretch = match flows.and_then(cheaper) {
            Some(line) => Self { line, is_new: true, ..stretch },
            None => stretch,
        };
        let is_jammed = stretch.replaces < corridor.ahead().len() && congestion.delay(&stretch.line) > JAMMED;
        let mut copies = floor.storeys().map_or_default(|storeys| storeys.copies_along(&scaled(&stretch.line, unit)));
        copies.as_flattened_mut().iter_mut().for_each(|end| *end /= unit);
        Self { is_jammed, copies, ..stretch }
    }

    fn ahead_of(position: Vec2, waypoints: impl Iterator<Item = Vec2>, floor: Lattice) -> Self {
        let fits_whole = floor.area().max.cmple(IVec2::splat(SIDE as i32));
        let reach = Vec2::select(fits_whole, Vec2::INFINITY, Vec2::splat(REACH));
        let (mut line, mut min, mut max): (Line, _, _) = ([position].into(), position, position);
        let mut length = 4.0 * SIDE as f32;
        for (replaces, waypoint) in waypoints.enumerate() {
            let from = line[replaces];
            let (heading, leg) = (waypoint - from).normalize_and_length();
            let room = Vec2::select(heading.cmplt(Vec2::ZERO), from - (max - reach), min + reach - from);
            let most = (room / heading.abs().max(Vec2::splat(1e-6))).min_element().min(length);
            if most < leg {
                line.extend((most > 0.0).then_some(from + heading * most));
                return Self { line, replaces, is_new: false, is_jammed: false, copies: Vec::new() };
            }
            line.push(waypoint);
            (min, max, length) = (min.min(waypoint), max.max(waypoint), length - leg);
        }
        Self { replaces: line.len() - 1, line, is_new: false, is_jammed: false, copies: Vec::new() }
    }

    /// For a walker that has `wasted` the time for some cells where it stands. Where the route goes `onward`, the
    /// way may end to one side, or a wide stream would pinch at the end of every stretch.
    fn cheaper(
        &self,
        onward: Option<Vec2>,
        radius: f32,
        wasted: f32,
        floor: Lattice,
        flows: &Flows,
        congestion: &Congestion,
    ) -> Option<Line> {
        let &[from, .., to] = &self.line[..] else { return None };
        let met = |(point, heading, length): (Vec2, Vec2, f32)| {
            (flows.routes(cell_of(point), -heading) + ALONGSIDE * flows.routes(cell_of(point), heading)) * length
        };
        if wasted + congestion.delay(&self.line) + samples(&self.line).map(met).sum::<f32>() < WORTH_A_LOOK {
            return None;
        }
        let (start, mut ends) = (floor.footing(from), SmallVec::<_, 16>::from([(floor.footing(to), 0.0)]));
        let further = |end: Vec2| onward.map_or(0.0, |onward| end.distance(onward) - to.distance(onward));
        for (onward, side) in onward.into_iter().flat_map(|onward| [(onward, LEEWAY), (onward, -LEEWAY)]) {
            let beside = (1..=ENDS).map(|nth| {
                floor.spot_at(to + (onward - to).normalize_or_zero().perp() * side * nth as f32 / ENDS as f32)
            });
            let open = beside.take_while(|&spot| floor.is_clear(floor.centre(spot), onward, radius));
            ends.extend(open.map(|spot| (spot, further(floor.centre(spot)))));
        }
        let bounds = self.line.iter().map(|&point| Area::cell(floor.spot_at(point))).reduce(Area::union)?;
        Window::with(bounds, floor, flows, congestion, |window| {
            if let Some((ahead, ..)) = samples(&self.line).nth(1).filter(|_| wasted > 0.0) {
                let obstruction = Area::cell(floor.spot_at(ahead)).grown(1).cells().filter(|&spot| spot != start);
                obstruction.for_each(|spot| window.costs.add(spot, [wasted / 2.0; 4]));
            }
            let cost = |window: &Window, line: &[Vec2]| -> f32 {
                samples(line)
                    .map(|(point, heading, length)| window.costs.along(floor.spot_at(point), heading) * length)
                    .sum()
            };
            let worth = cost(window, &self.line) - WORTH_A_CHANGE;
            let turns = window.cheapest_way(start, &ends, worth * ZIGZAG, floor)?;
            let end = turns.last().filter(|&&end| end != ends[0].0).map_or(to, |&end| floor.centre(end));
            let line: Line =
                [from].into_iter().chain(turns.iter().map(|&spot| floor.centre(spot))).chain([end]).collect();
            let line = straightened(&line, |a, b| floor.is_clear(a, b, radius), |line| cost(window, line));
            // A coarse lattice may step over a thin wall.
            let is_open =
                || floor.unit() == 1.0 || line.array_windows().all(|&[a, b]| floor.is_clear(a, b, radius / 2.0));
            (cost(window, &line) + further(end) < worth && is_open()).then_some(line)
        })
    }
}

fn scaled(line: &[Vec2], by: f32) -> Line {
    line.iter().map(|point| point * by).collect()
}

/// Drops the turns that can be seen past at little more cost.
fn straightened(line: &[Vec2], is_clear: impl Fn(Vec2, Vec2) -> bool, cost: impl Fn(&[Vec2]) -> f32) -> Line {
    let (mut kept, mut spent): (Line, _) = ([line[0]].into(), cost(&line[..2]));
    for leg in line[1..].windows(2) {
        let (last, onward) = (kept[kept.len() - 1], cost(leg));
        let direct = is_clear(last, leg[1]).then(|| cost(&[last, leg[1]]));
        match direct.filter(|&direct| direct <= spent + onward + WORTH_A_TURN) {
            Some(direct) => spent = direct.min(spent + onward),
            None => {
                kept.push(leg[0]);
                spent = onward;
            }
        }
    }
    kept.push(line[line.len() - 1]);
    kept
}
