//! What edits of the map mean for an agent's route.

use bevy::prelude::*;

use super::{Corridor, Journey, Purpose};
use crate::agent::Walker;
use crate::grid::{Area, Floor, LinkId};
use crate::orders::Order;
use crate::search::{Hop, Planner, RouteStatus, Tiles, nearest_on};
use crate::world::NavGrid;

/// A route is planned again if it is this many times, and this many cells, longer than a straight way
/// through an opening.
const ROUNDABOUT: (f32, f32) = (1.5, 8.0);

/// The edits of one grid in one tick.
pub(crate) struct Edits<'a> {
    areas: &'a [Area],
    /// Those that opened a cell.
    openings: Vec<Area>,
    tiles: Tiles,
    /// The corners of a box round them all, with room for any body.
    bounds: [Vec2; 2],
}

/// What an agent should do about them.
pub(crate) enum Impact {
    /// Its order had ended because the goal was cut off, and a way has opened.
    SetOut,
    Ask(Purpose),
    /// Its route still serves, but a much shorter one may have opened.
    Reconsider,
}

impl<'a> Edits<'a> {
    pub fn of(grid: &'a NavGrid, openings: Vec<Area>) -> Option<Self> {
        let widest = grid.planners().map(|planner| planner.floor().span()).max().unwrap_or(0);
        let wide = || grid.recent_edits().iter().map(|area| area.grown(widest));
        let corners = |area: Area| [area.min.as_vec2(), area.max.as_vec2()];
        let bounds = corners(wide().reduce(Area::union)?);
        let tiles = wide().map(corners).map(Tiles::under).fold(Tiles::default(), Tiles::with);
        Some(Self { areas: grid.recent_edits(), openings, tiles, bounds })
    }

    #[inline]
    pub fn are_near(&self, position: Vec2, floor: &Floor) -> bool {
        self.may_touch(position, position) && self.near([position; 2], floor.span()).next().is_some()
    }

    #[inline]
    pub fn impact(&self, walker: &Walker, journey: &Journey, planner: &Planner) -> Option<Impact> {
        self.on_route(walker, journey, planner)
            .or_else(|| self.offers_short_cut(walker, journey).then_some(Impact::Reconsider))
    }

    #[inline]
    fn offers_short_cut(&self, walker: &Walker, journey: &Journey) -> bool {
        let Some(order) = journey.assignment.live().filter(|_| !self.openings.is_empty()) else { return false };
        let worth_having = (journey.corridor.beyond() - ROUNDABOUT.1) / ROUNDABOUT.0;
        let leads_there = |goal: &Vec2| {
            goal.distance(walker.position()) < worth_having
                && self
                    .openings
                    .iter()
                    .any(|area| area.distance(walker.position()) + area.distance(*goal) < worth_having)
        };
        order.points().iter().any(leads_there)
    }

    #[inline]
    fn on_route(&self, walker: &Walker, journey: &Journey, planner: &Planner) -> Option<Impact> {
        if !journey.corridor.tiles.meets(self.tiles) {
            return None;
        }
        let is_cut_off = journey.assignment.order().is_some_and(Order::is_cut_off)
            || journey.route().status == RouteStatus::Partial && walker.life().is_ordered();
        if let Some(order) = journey.assignment.order().filter(|_| is_cut_off)
            && order.is_reachable(walker, planner)
        {
            return Some(if order.outcome.is_some() { Impact::SetOut } else { Impact::Ask(Purpose::Route) });
        }
        let has_route = journey.pending.is_none() && !journey.ahead().is_empty();
        has_route.then(|| self.repair(walker, &journey.corridor, planner.floor()))?.map(Impact::Ask)
    }

    /// A request for just the legs that are spoilt.
    fn repair(&self, walker: &Walker, corridor: &Corridor, floor: &Floor) -> Option<Purpose> {
        let (route, next) = (corridor.route(), corridor.next());
        let link_is_gone = |hop: &Hop| {
            let ends = [hop.waypoint, hop.waypoint + 1].map(|end| floor.spot_at(route.waypoints[end]));
            hop.waypoint >= next
                && hop.link != LinkId::SEAM
                && !floor.hops().any(|(id, link)| id == hop.link && [link.from, link.to] == ends)
        };
        if route.hops.iter().any(link_is_gone) {
            return Some(Purpose::Route);
        }
        let is_spoilt = |&leg: &usize| {
            let whole @ [start, end] = [route.waypoints[leg], route.waypoints[leg + 1]];
            let ends = || [if leg < next { nearest_on(whole, walker.position()) } else { start }, end];
            self.may_touch(start, end)
                && route.link_at(leg).is_none()
                && self.near(ends(), floor.span()).any(|area| spoils(area, ends(), walker.radius(), floor))
        };
        let mut spoilt = (next.max(1) - 1..route.waypoints.len() - 1).filter(is_spoilt);
        let first = spoilt.next()?;
        let after = spoilt.next_back().unwrap_or(first) + 1;
        Some(if after + 1 < route.waypoints.len() && route.hops.is_empty() {
            Purpose::Splice([first, after])
        } else {
            Purpose::Route
        })
    }

    #[inline]
    fn may_touch(&self, a: Vec2, b: Vec2) -> bool {
        let ([low, high], ends) = (self.bounds, [a, b]);
        let before = |limit: Vec2| ends.map(|end| end.cmple(limit).bitmask());
        let ([a_low, b_low], [a_high, b_high]) = (before(low), before(high));
        a_low & b_low == 0 && a_high | b_high == 0b11
    }

    /// The areas that a body on a leg may come near.
    fn near(&self, [a, b]: [Vec2; 2], margin: i32) -> impl Iterator<Item = Area> {
        let leg = Area::spanning(a, b).grown(margin);
        self.areas.iter().copied().filter(move |area| !leg.intersection(*area).is_empty()).filter(move |area| {
            let (middle, reach) = ((area.min + area.max).as_vec2() / 2.0, area.size().as_vec2().length() / 2.0);
            nearest_on([a, b], middle).distance(middle) <= reach + margin as f32
        })
    }
}

/// Whether an edited area has closed a leg, or made it dearer than the ground round it.
fn spoils(area: Area, [a, b]: [Vec2; 2], radius: f32, floor: &Floor) -> bool {
    let beside = |end: Vec2| floor.cost(floor.spot_at(end).max(IVec2::ZERO));
    let middle = nearest_on([a, b], (area.min + area.max).as_vec2() / 2.0);
    let span = (b - a).normalize_or_zero() * (area.size().as_vec2().length() / 2.0 + 1.0);
    let (enter, leave) = (nearest_on([a, b], middle - span), nearest_on([a, b], middle + span));
    !floor.is_clear(a, b, radius)
        || floor.line_cost(enter, leave) > enter.distance(leave) * beside(enter).min(beside(leave)) + 0.5
}
