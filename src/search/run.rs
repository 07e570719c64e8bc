//! Runs a search from points to points: finds where bodies can really start and end, picks the
//! algorithm, and keeps what later starts can share.

use std::cell::RefCell;

use glam::{IVec2, Vec2};
use serde::{Deserialize, Serialize};
use smallvec::{SmallVec, smallvec};

use super::astar::AStar;
use super::frontier::Frontier;
use super::way::Way;
use super::{Algorithm, Heuristic, Hop, Planner, Progress, Region, Route, RouteStatus, SearchSettings};
use crate::grid::{Area, Floor};

/// A route up to this long is checked by an exact search that stays within the margin of its ends,
/// and that looks only for a route shorter than this share of it.
const SHORT: f32 = 72.0;
const MARGIN: i32 = 10;
const WORTH_HAVING: f32 = 0.9;

/// Where a body wants to go.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Goals {
    /// The route leads to whichever of these is cheapest to reach.
    pub points: SmallVec<[Vec2; 1]>,
    /// The body's radius.
    pub radius: f32,
    /// Whether a route to the nearest reachable place will do if no point can be reached.
    pub accept_partial: bool,
}

impl Goals {
    /// One point, or as near to it as possible.
    pub fn point(point: Vec2, radius: f32) -> Self {
        Self { points: smallvec![point], radius, accept_partial: true }
    }
}

/// A hash of some goals' points, the same on every machine.
pub(crate) fn fingerprint(points: &[Vec2]) -> u64 {
    let bits = points.iter().map(|point| u64::from(point.x.to_bits()) << 32 | u64::from(point.y.to_bits()));
    bits.fold(0, |hash, point| xxhash_rust::xxh3::xxh3_64_with_seed(&point.to_le_bytes(), hash))
}

/// Where routes from one region end, and the search that is growing from there.
#[derive(Clone, Serialize, Deserialize)]
struct Ends {
    region: Region,
    revision: u64,
    status: RouteStatus,
    spots: SmallVec<[IVec2; 1]>,
    places: SmallVec<[Vec2; 1]>,
    nodes: usize,
}

/// A search that can pause, and the memory that it reuses.
///
/// [`aim`](Self::aim) it, then [`advance`](Self::advance) it for one start after another: all of
/// them share its work. The planner may be repaired between calls.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Search {
    goals: Goals,
    settings: SearchSettings,
    as_field: bool,
    frontier: Frontier,
    #[serde(skip)]
    local: Frontier,
    ends: Option<Ends>,
    /// The spot that the paused search is for.
    paused_at: Option<IVec2>,
    astar: Option<AStar>,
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
        let Some(start) = planner.footing(from) else { return Progress::Done(Route::default()) };
        // A paused search goes on over an edited map, or constant edits would starve it.
        let mut resumed = self.paused_at.take() == Some(start);
        loop {
            let ends = match self.ends.take_if(|ends| resumed && ends.nodes == planner.portals.node_slots()) {
                Some(ends) => ends,
                None => self.begin(planner, start),
            };
            let way = match (&self.astar, ends.status) {
                (_, RouteStatus::Unreachable) => Progress::Done(None),
                (Some(astar), _) => astar.advance(&mut self.frontier, planner.floor(), budget),
                (None, _) => match planner.reach(&mut self.frontier, &ends.spots, start, !self.as_field, budget) {
                    Progress::Done(Some(way)) => Progress::Done(Some(self.refine(planner.floor(), way, budget))),
                    other => other,
                },
            };
            let current = ends.revision == planner.revision();
            let ends = self.ends.insert(ends);
            match way {
                Progress::Paused => {
                    self.paused_at = Some(start);
                    return Progress::Paused;
                }
                Progress::Done(Some(way))
                    if current || ends.status == RouteStatus::Found && way.is_open(planner.floor()) =>
                {
                    return Progress::Done(to_route(planner, &way, from, ends));
                }
                Progress::Done(_) if current => return Progress::Done(Route::default()),
                Progress::Done(_) => resumed = false,
            }
        }
    }

    /// Portals can be several cells out of the way, which may put a short route on the wrong side of
    /// an obstacle. So where a short one looks roundabout, a small exact search tries to beat it.
    fn refine(&mut self, floor: &Floor, way: Way, budget: &mut u32) -> Way {
        let (start, end) = (way.turns[0], way.end());
        let direct = Heuristic::Octile.distance(end - start);
        if direct > SHORT || floor.cheapest() < 1.0 || !way.hops.is_empty() {
            return way;
        }
        let cost_limit = way.length() * WORTH_HAVING - 1.0;
        if !(direct..SHORT).contains(&cost_limit)
            || floor.is_clear(floor.centre(start), floor.centre(end), floor.span() as f32 / 2.0)
        {
            return way;
        }
        let window = Area::cell(start).union(Area::cell(end)).grown(MARGIN).intersection(floor.area());
        let mut astar = AStar::new(&mut self.local, window, start, vec![end], SearchSettings::default());
        astar.cost_limit = cost_limit;
        match astar.advance(&mut self.local, floor, budget) {
            Progress::Done(Some(better)) => better,
            _ => way,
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
        let ends = shared.unwrap_or_else(|| find_ends(planner, &self.goals, region, start));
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

fn find_ends(planner: &Planner, goals: &Goals, region: Region, start: IVec2) -> Ends {
    let regions = planner.regions_from(region);
    let points = goals.points.iter().copied().filter(|point| point.is_finite());
    let exact = points.clone().filter_map(|goal| Some((planner.exact_end(&regions, goal, goals.radius)?, goal)));
    let (mut ends, mut status) = (exact.collect::<SmallVec<[_; 1]>>(), RouteStatus::Found);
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
) -> SmallVec<[(IVec2, Vec2); 1]> {
    let floor = planner.floor();
    let gap = |&(spot, goal): &(IVec2, Vec2)| floor.centre(spot).distance(goal);
    let nearest: SmallVec<[_; 1]> = goals.map(|goal| (planner.nearest_end(regions, start, goal), goal)).collect();
    let least = nearest.iter().map(gap).fold(f32::INFINITY, f32::min);
    let is_beside_it = |end @ &(_, goal): &(IVec2, Vec2)| {
        planner.footing(goal).is_some_and(|spot| gap(end) <= gap(&(spot, goal)) + 0.01)
    };
    let good = nearest.iter().filter(|end| gap(end) == least || is_beside_it(end));
    let sides = good.flat_map(|end @ &(spot, goal)| {
        let offset = floor.centre(spot) - goal;
        let others = [offset.perp(), -offset, -offset.perp()].map(|offset| (floor.spot_at(goal + offset), goal));
        let as_near = move |side: &(IVec2, Vec2)| gap(side) <= gap(end) + 0.01 && planner.is_in(regions, side.0);
        std::iter::once(*end).chain(others.into_iter().filter(as_near))
    });
    sides.collect()
}

fn to_route(planner: &Planner, way: &Way, from: Vec2, ends: &Ends) -> Route {
    let floor = planner.floor();
    let mut waypoints = Vec::with_capacity(way.turns.len() + 2);
    waypoints.extend(Some(from).filter(|&from| from != floor.centre(way.turns[0])));
    let hops = way.hops.iter().map(|hop| Hop { waypoint: hop.waypoint + waypoints.len(), ..*hop }).collect();
    waypoints.extend(way.turns.iter().map(|&spot| floor.centre(spot)));
    let end = ends.spots.iter().position(|&spot| spot == way.end()).map(|index| ends.places[index]);
    if let Some(end) = end.filter(|&end| waypoints.len() == 1 || end != floor.centre(way.end())) {
        waypoints.push(end);
    }
    Route { status: ends.status, waypoints, hops }
}
