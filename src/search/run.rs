//! Runs a search from points to points: finds where bodies can really start and end, picks the
//! algorithm, and keeps what later starts can share.

use std::cell::RefCell;

use glam::{IVec2, Vec2};
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::astar::AStar;
use super::frontier::Frontier;
use super::grid_path::GridPath;
use super::portal_search::Tolls;
use super::{
    Algorithm, Congestion, Goals, Heuristic, Hop, Planner, Progress, Reach, Region, Route, RouteStatus, SearchSettings,
};
use crate::grid::{Area, Floor};

/// A route up to this long is checked by an exact search that stays within the margin of its ends,
/// and that looks only for a route shorter than this share of it.
const SHORT: f32 = 72.0;
const MARGIN: i32 = 10;
const WORTH_HAVING: f32 = 0.9;

/// Where routes from one region end, and the search that is growing from there.
#[derive(Clone, Serialize, Deserialize)]
struct Ends {
    region: Region,
    revision: u64,
    status: RouteStatus,
    spots: SmallVec<IVec2, 1>,
    places: SmallVec<Vec2, 1>,
    nodes: usize,
}

/// A search that can pause, and the memory that it reuses.
///
/// [`aim`](Self::aim) it, then [`advance`](Self::advance) it for one start after another: all of
/// them share its work. The planner may be repaired between calls.
#[derive(Clone, Default)]
pub struct Search {
    goals: Goals,
    /// Where it may end instead. The goals then only say where to go if it cannot.
    reach: Option<Box<Reach>>,
    settings: SearchSettings,
    as_field: bool,
    frontier: Frontier,
    pub(super) local: Frontier,
    ends: Option<Ends>,
    /// The spot that the paused search is for.
    paused_at: Option<IVec2>,
    astar: Option<AStar>,
    tolls: Tolls,
}

/// A search as a snapshot holds it. [`Search`] itself has no serde, which would freeze its fields.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct PausedSearch(#[serde(with = "SearchFields")] pub Search);

#[derive(Serialize, Deserialize)]
#[serde(remote = "Search")]
struct SearchFields {
    goals: Goals,
    reach: Option<Box<Reach>>,
    settings: SearchSettings,
    as_field: bool,
    frontier: Frontier,
    #[serde(skip)]
    local: Frontier,
    ends: Option<Ends>,
    paused_at: Option<IVec2>,
    astar: Option<AStar>,
    tolls: Tolls,
}

impl Search {
    /// Lends this thread's own search, whose memory is then reused.
    pub(crate) fn with_spare<T>(work: impl FnOnce(&mut Self) -> T) -> T {
        thread_local!(static SPARE: RefCell<Search> = RefCell::default());
        SPARE.with_borrow_mut(work)
    }

    /// Forgets what it was doing, and takes new goals.
    pub fn aim(&mut self, goals: Goals, settings: SearchSettings) {
        let Self { frontier, local, .. } = std::mem::take(self);
        *self = Self { goals, settings, frontier, local, ..Self::default() };
    }

    /// Ends wherever it first comes into range, until it is next aimed.
    pub(crate) fn settle_for(&mut self, reach: Option<Box<Reach>>) {
        self.reach = reach;
    }

    /// Goes round jams where that is quicker, until it is next aimed.
    pub(crate) fn heed(&mut self, congestion: Congestion) {
        self.tolls.congestion = congestion;
    }

    /// Whether its routes may not be the shortest once a jam has cleared.
    pub(crate) fn has_met_a_jam(&self) -> bool {
        self.tolls.were_met
    }

    /// Spreads evenly from the goals, which is quicker when starts are many and scattered.
    pub fn as_field(&mut self) {
        self.as_field = true;
    }

    /// Runs to the end, whatever that takes.
    pub fn finish(&mut self, planner: &Planner, from: Vec2) -> Route {
        loop {
            if let Progress::Done(route) = self.advance(planner, from, &mut { u32::MAX }) {
                return route;
            }
        }
    }

    /// Works towards the unsmoothed route from `from`, taking one from `budget` for each node that
    /// it expands.
    pub fn advance(&mut self, planner: &Planner, from: Vec2, budget: &mut u32) -> Progress<Route> {
        if let Some(threats) = self.reach.as_ref().filter(|reach| reach.is_flight()) {
            return Progress::Done(planner.flee(&mut self.local, from, threats, budget));
        }
        let Some(start) = planner.footing(from) else { return Progress::Done(Route::default()) };
        // A paused search goes on over an edited map, or constant edits would starve it.
        let mut resumed = self.paused_at.take() == Some(start);
        loop {
            let ends = match self.ends.take_if(|ends| resumed && ends.nodes == planner.portals.node_slots()) {
                Some(ends) => ends,
                None => self.begin(planner, start),
            };
            let path = match (&self.astar, ends.status) {
                (_, RouteStatus::Unreachable) => Progress::Done(None),
                (Some(astar), _) => astar.advance(&mut self.frontier, planner.floor(), budget),
                (None, _) => {
                    match planner.reach(&mut self.frontier, &ends.spots, start, !self.as_field, &mut self.tolls, budget)
                    {
                        Progress::Done(Some(path)) => Progress::Done(Some(self.refine(planner.floor(), path, budget))),
                        other => other,
                    }
                }
            };
            let current = ends.revision == planner.revision();
            let ends = self.ends.insert(ends);
            match path {
                Progress::Paused => {
                    self.paused_at = Some(start);
                    return Progress::Paused;
                }
                Progress::Done(Some(path))
                    if current || ends.status == RouteStatus::Found && path.is_open(planner.floor()) =>
                {
                    return Progress::Done(to_route(planner, &path, from, ends));
                }
                Progress::Done(_) if current => return Progress::Done(Route::default()),
                Progress::Done(_) => resumed = false,
            }
        }
    }

    /// Portals can be several cells out of the way, which may put a short route on the wrong side of
    /// an obstacle. So where a short one looks roundabout, a small exact search tries to beat it.
    fn refine(&mut self, floor: &Floor, path: GridPath, budget: &mut u32) -> GridPath {
        let (start, end) = (path.turns[0], path.end());
        let direct = Heuristic::Octile.distance(end - start);
        // Where a body is many cells wide, a portal is never far out of its way.
        let short = SHORT / floor.grain() as f32;
        if direct > short || floor.cheapest() < 1.0 || !path.hops.is_empty() {
            return path;
        }
        let cost_limit = path.length() * WORTH_HAVING - 1.0;
        if !(direct..short).contains(&cost_limit)
            || floor.is_clear(floor.centre(start), floor.centre(end), floor.span() as f32 / 2.0)
        {
            return path;
        }
        let window = Area::cell(start).union(Area::cell(end)).grown(MARGIN).intersection(floor.area());
        let mut astar = AStar::new(&mut self.local, window, start, vec![end], SearchSettings::default());
        astar.cost_limit = cost_limit;
        match astar.advance(&mut self.local, floor, budget) {
            Progress::Done(Some(better)) if !self.tolls.are_due_on(&better, floor) => better,
            _ => path,
        }
    }

    /// Whether the last route was planned wholly on the planner as it is now.
    pub(crate) fn is_current(&self, planner: &Planner) -> bool {
        self.ends.as_ref().is_some_and(|ends| ends.revision == planner.revision())
    }

    /// Every place that the search has reached, for drawing: where it is, where it was reached
    /// from, and whether it is closed.
    pub fn reached<'a>(&'a self, planner: &'a Planner) -> impl Iterator<Item = (Vec2, Option<Vec2>, bool)> + 'a {
        let began = self.ends.as_ref().is_some_and(|ends| ends.status != RouteStatus::Unreachable);
        self.frontier.reached().take_while(move |_| began).map(move |(node, closed)| {
            let parent = self.frontier.parent(node);
            let (spot, from) = match &self.astar {
                Some(astar) => (astar.spot(node), (parent != Frontier::ROOT).then(|| astar.spot(parent))),
                None => planner.step_into(&self.frontier, node),
            };
            (planner.floor().centre(spot), from.map(|spot| planner.floor().centre(spot)), closed)
        })
    }

    fn begin(&mut self, planner: &Planner, start: IVec2) -> Ends {
        let region = planner.region(start).expect("a body fits on its footing");
        let shared = self.ends.take().filter(|ends| ends.region == region && ends.revision == planner.revision());
        let fresh = shared.is_none();
        let ends = shared.unwrap_or_else(|| find_ends(planner, &self.goals, self.reach.as_deref(), region, start));
        match self.settings.algorithm {
            _ if ends.status == RouteStatus::Unreachable => {}
            Algorithm::Auto if fresh => planner.seed(&mut self.frontier, &ends.spots),
            Algorithm::Auto => {}
            Algorithm::Astar => {
                let window = planner.floor().area();
                self.astar = Some(AStar::new(&mut self.frontier, window, start, ends.spots.to_vec(), self.settings));
            }
        }
        ends
    }
}

impl Planner {
    /// Plans a taut route now, with the default settings and no budget.
    pub fn route(&self, from: Vec2, to: Vec2, radius: f32) -> Route {
        Search::with_spare(|search| {
            search.aim(Goals::point(to, radius), SearchSettings::default());
            search.finish(self, from).smoothed(self.floor(), radius)
        })
    }
}

fn find_ends(planner: &Planner, goals: &Goals, reach: Option<&Reach>, region: Region, start: IVec2) -> Ends {
    let regions = planner.regions_from(region);
    let points = goals.points.iter().copied().filter(|point| point.is_finite());
    let exact = points.clone().filter_map(|goal| Some((planner.exact_end(&regions, goal, goals.radius)?, goal)));
    let mut ends: SmallVec<_, 1> = match reach {
        Some(reach) => planner.ends_within(&regions, reach).collect(),
        None => exact.collect(),
    };
    let mut status = RouteStatus::Found;
    if ends.is_empty() && goals.accept_partial {
        ends = nearest_ends(planner, &regions, start, points);
        status = RouteStatus::Partial;
    }
    Ends {
        region,
        revision: planner.revision(),
        status: if ends.is_empty() { RouteStatus::Unreachable } else { status },
        spots: ends.iter().map(|&(spot, _)| spot).collect(),
        places: ends.iter().map(|&(spot, goal)| planner.stand(spot, goal, goals.radius)).collect(),
        nodes: planner.portals.node_slots(),
    }
}

/// Where to go if no goal can be reached: to any side of a goal that merely lies in a wall, or else
/// as near as possible to one that is cut off.
fn nearest_ends(
    planner: &Planner,
    regions: &[Region],
    start: IVec2,
    goals: impl Iterator<Item = Vec2>,
) -> SmallVec<(IVec2, Vec2), 1> {
    let floor = planner.floor();
    let gap = |&(spot, goal): &(IVec2, Vec2)| floor.centre(spot).distance(goal);
    let nearest: SmallVec<_, 1> = goals.map(|goal| (planner.nearest_end(regions, start, goal), goal)).collect();
    let least = nearest.iter().map(gap).fold(f32::INFINITY, f32::min);
    let is_beside_it = |end @ &(_, goal): &(IVec2, Vec2)| {
        planner.footing(goal).is_some_and(|spot| gap(end) <= gap(&(spot, goal)) + 0.01)
    };
    let good = nearest.iter().filter(|end| gap(end) == least || is_beside_it(end));
    let sides = good.flat_map(|end @ &(spot, goal)| {
        let offset = floor.centre(spot) - goal;
        let others = [offset.perp(), -offset, -offset.perp()].map(|offset| (floor.spot_at(goal + offset), goal));
        let as_near = move |side: &(IVec2, Vec2)| {
            gap(side) <= gap(end) + 0.01
                && planner.is_in(regions, side.0)
                && [spot, side.0].iter().all(|&it| floor.are_on_one_sheet(goal, floor.centre(it)))
        };
        std::iter::once(*end).chain(others.into_iter().filter(as_near))
    });
    sides.collect()
}

fn to_route(planner: &Planner, path: &GridPath, from: Vec2, ends: &Ends) -> Route {
    let floor = planner.floor();
    let mut waypoints = Vec::with_capacity(path.turns.len() + 2);
    waypoints.extend(Some(from).filter(|&from| from != floor.centre(path.turns[0])));
    let hops = path.hops.iter().map(|hop| Hop { waypoint: hop.waypoint + waypoints.len(), ..*hop }).collect();
    waypoints.extend(path.turns.iter().map(|&spot| floor.centre(spot)));
    let end = ends.spots.iter().position(|&spot| spot == path.end()).map(|index| ends.places[index]);
    if let Some(end) = end.filter(|&end| waypoints.len() == 1 || end != floor.centre(path.end())) {
        waypoints.push(end);
    }
    Route { status: ends.status, waypoints, hops }
}
