//! Searches that spread from one spot with no goal in view: Dijkstra's algorithm, and a flight from threats.

use glam::{IVec2, Vec2};
use rustc_hash::FxHashSet;

use super::frontier::Frontier;
use super::{Planner, Reach, Route, RouteStatus, STEPS, Search};
use crate::grid::{Area, Floor, cell_of};

/// How far a flight looks, in cells. A longer one is planned in stages.
const FURTHEST: i32 = 32;
/// It prefers a way that goes on for this many cells more than it needs, and so is no dead end.
const ROOM_TO_SPARE: f32 = 8.0;

/// The spots of a window, as the nodes of a search.
struct Spread<'a> {
    frontier: &'a mut Frontier,
    window: Area,
}

impl<'a> Spread<'a> {
    fn new(frontier: &'a mut Frontier, window: Area, start: IVec2) -> Self {
        frontier.reset(window.count());
        let mut spread = Self { frontier, window };
        spread.offer(start, 0.0, Frontier::ROOT, 0.0);
        spread
    }

    fn spot(&self, node: u32) -> IVec2 {
        let width = self.window.size().x as u32;
        self.window.min + IVec2::new((node % width) as i32, (node / width) as i32)
    }

    #[inline]
    fn offer(&mut self, spot: IVec2, cost: f32, parent: u32, estimate: f32) {
        if self.window.contains(spot) {
            let node = (spot - self.window.min).dot(IVec2::new(1, self.window.size().x));
            self.frontier.offer(node as u32, cost, parent, || (cost + estimate, estimate));
        }
    }

    /// Closes a node, and opens its neighbours for which there is an `estimate` of the way left.
    fn next(&mut self, floor: &Floor, estimate: impl Fn(IVec2) -> Option<f32>) -> Option<(u32, IVec2, f32)> {
        let (node, cost) = self.frontier.pop()?;
        let spot = self.spot(node);
        for step in STEPS {
            if let Some(further) = floor.step_cost(spot, step)
                && let Some(estimate) = estimate(spot + step)
            {
                self.offer(spot + step, cost + further, node, estimate);
            }
        }
        Some((node, spot, cost))
    }
}

impl Planner {
    /// The cell in the middle of each spot that costs at most `limit` to get to, with that cost, cheapest first.
    pub(crate) fn cells_within(&self, from: Vec2, limit: f32) -> Vec<(IVec2, f32)> {
        let (floor, mut cells) = (self.floor(), Vec::new());
        let Some(start) = self.footing(from) else { return cells };
        let reach = if self.portals.has_joints() { f32::INFINITY } else { limit / floor.cheapest() };
        let window = Area::cell(start).grown(reach.clamp(0.0, 1e6) as i32).intersection(floor.area());
        Search::with_spare(|search| {
            let (mut spread, mut seen) = (Spread::new(&mut search.local, window, start), FxHashSet::default());
            while let Some((node, spot, cost)) = spread.next(floor, |_| Some(0.0)).filter(|it| it.2 <= limit) {
                let cell = cell_of(floor.centre(spot));
                cells.extend(seen.insert(floor.home(cell)).then_some((floor.home(cell), cost)));
                for twin in floor.storeys().into_iter().flat_map(|it| it.twins(cell)).map(|twin| spot + twin - cell) {
                    if floor.fits(twin) {
                        spread.offer(twin, cost, node, 0.0);
                    }
                }
                for (_, link) in floor.hops().filter(|(_, link)| link.from == spot) {
                    spread.offer(link.to, cost + link.cost, node, 0.0);
                }
            }
        });
        cells
    }

    /// The taut way to the safest place near by. It gets no nearer to the threats, and stays on its own side of each.
    /// It is partial if that place is no safer than where it starts.
    pub(super) fn flee(&self, frontier: &mut Frontier, from: Vec2, threats: &Reach, budget: &mut u32) -> Route {
        let (floor, radius, danger) = (self.floor(), threats.radius, threats.gap(from));
        let Some(start) = self.footing(from) else { return Route::default() };
        let is_on_its_side = |place: Vec2| {
            let mut near = threats.parts.iter().filter(|part| part.distance(place) < part.least + ROOM_TO_SPARE);
            near.all(|part| (place - part.nearest(from)).dot(from - part.nearest(from)) >= 0.0)
        };
        let tolerated = danger.max(threats.gap(floor.centre(start)));
        let estimate = |spot| {
            let gap = threats.gap(floor.centre(spot));
            (gap <= tolerated && is_on_its_side(floor.centre(spot))).then_some((gap + ROOM_TO_SPARE).max(0.0))
        };
        let mut spread = Spread::new(
            frontier,
            Area::cell(start).grown(FURTHEST * floor.grain().min(2)).intersection(floor.area()),
            start,
        );
        let mut safest = (danger - radius, None);
        while let Some((node, spot, _)) = spread.next(floor, estimate).filter(|_| safest.0 > -ROOM_TO_SPARE) {
            *budget = budget.saturating_sub(1);
            let gap = threats.gap(floor.centre(spot));
            if gap < safest.0 || gap < 0.0 && safest.1.is_none() {
                safest = (gap, Some(node));
            }
        }
        let Some(end) = safest.1 else { return Route { status: RouteStatus::Partial, ..Route::through([from; 2]) } };
        let parent = |&node: &u32| Some(spread.frontier.parent(node)).filter(|&parent| parent != Frontier::ROOT);
        let back = std::iter::successors(Some(end), parent);
        let mut steps: Vec<Vec2> = back.map(|node| floor.centre(spread.spot(node))).collect();
        let cuts_in = |a: Vec2, b: Vec2| (1..8).any(|nth| threats.gap(a.lerp(b, nth as f32 / 8.0)) > danger);
        let mut waypoints = vec![from];
        while let Some(step) = steps.pop() {
            let last = waypoints[waypoints.len() - 1];
            if steps.last().is_none_or(|&next| !floor.is_clear(last, next, radius) || cuts_in(last, next)) {
                waypoints.push(step);
            }
        }
        Route::through(waypoints)
    }
}
