//! Brings planners up to date with edits, and tells the agents that those affect.

use std::sync::Arc;

use bevy::prelude::*;

use super::desk::{Desk, Traveller, TravellerItem};
use super::journey::Purpose;
use super::nav_grid::Grids;
use super::obstacles::Marks;
use super::order::Order;
use super::walker::Mode;
use crate::grid::{Area, Floor};
use crate::scheduler::PlannerId;
use crate::search::{Planner, RouteStatus, Tiles, nearest_on};

/// The edits of one grid in one tick.
struct Edits {
    areas: Vec<Area>,
    tiles: Tiles,
    /// The corners of a box round them all, with room for any body.
    bounds: [Vec2; 2],
}

/// Runs while no worker holds a planner, so that each is repaired in place.
pub(super) fn apply_edits(mut grids: Grids, mut agents: Query<Traveller>, mut marks: ResMut<Marks>, mut desk: Desk) {
    let mut edits: Vec<Option<Edits>> = Vec::new();
    for zone in 0..grids.zones.grids.len() as u16 {
        let Some(mut grid) = grids.get_mut(zone) else { continue };
        let grid = grid.bypass_change_detection();
        let areas = grid.take_edits();
        // A jam's toll is there for a few searches only, and no reason for others to plan again.
        marks.update_jams(zone, grid, desk.clock.tick);
        let with_jams = [grid.take_edits(), areas.clone()].concat();
        let mut planners = std::mem::take(&mut grid.planners.classes);
        for (class, planner) in (0..).zip(&mut planners).filter(|_| !with_jams.is_empty()) {
            Arc::make_mut(planner).repair(grid, &with_jams);
            desk.scheduler.forget(PlannerId { zone, class }, planner, &with_jams);
        }
        grid.planners.classes = planners;
        let widest = grid.planners().map(|planner| planner.floor().span()).max().unwrap_or(0);
        let wide = || areas.iter().map(|area| area.grown(widest));
        if let Some(bounds) = wide().reduce(Area::union) {
            let tiles = wide()
                .map(|area| Tiles::under([area.min.as_vec2(), area.max.as_vec2()]))
                .fold(Tiles::default(), Tiles::with);
            edits.resize_with(usize::from(zone), || None);
            edits.push(Some(Edits {
                areas: areas.clone(),
                tiles,
                bounds: [bounds.min.as_vec2(), bounds.max.as_vec2()],
            }));
        }
        grid.recent_edits = areas;
    }
    if edits.is_empty() {
        return;
    }
    let grids = grids.by_zone();
    for mut agent in &mut agents {
        let PlannerId { zone, class } = agent.walker.planner;
        if let (Some(Some(edits)), Some(Some(grid))) = (edits.get(usize::from(zone)), grids.get(usize::from(zone)))
            && agent.walker.mode != Mode::Off
        {
            agent.notice(edits, &grid.planners.classes[usize::from(class)], &mut desk);
        }
    }
}

impl Edits {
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

impl TravellerItem<'_, '_> {
    fn notice(&mut self, edits: &Edits, planner: &Planner, desk: &mut Desk) {
        let (position, radius, floor) = (self.walker.position, self.walker.radius, planner.floor());
        if edits.may_touch(position, position) && edits.near([position; 2], floor.span()).next().is_some() {
            self.walker.wake();
        }
        if !self.walker.tiles.meets(edits.tiles) {
            return;
        }
        let cut_off = self.journey.order.as_ref().is_some_and(Order::is_cut_off)
            || self.journey.route.status == RouteStatus::Partial && !self.journey.homing;
        if let Some(order) = self.journey.order.as_ref().filter(|_| cut_off)
            && order.points().iter().any(|&goal| planner.is_reachable(position, goal, radius))
        {
            return if order.outcome.is_some() { self.set_out(desk) } else { self.ask(Purpose::Route, desk) };
        }
        if self.journey.pending.is_none() && !self.journey.ahead().is_empty() {
            self.check_route(edits, floor, desk);
        }
    }

    /// Asks for a repair of just the legs that an edit has spoilt.
    fn check_route(&mut self, edits: &Edits, floor: &Floor, desk: &mut Desk) {
        let (route, next, radius) = (&self.journey.route, self.journey.next(), self.walker.radius);
        let link_is_gone = |hop: &crate::search::Hop| {
            let ends = [hop.waypoint, hop.waypoint + 1].map(|end| floor.spot_at(route.waypoints[end]));
            hop.waypoint >= next && !floor.hops().any(|(id, link)| id == hop.link && [link.from, link.to] == ends)
        };
        let legs = next.max(1) - 1..route.waypoints.len() - 1;
        let mut spoilt =
            legs.filter(|&leg| edits.may_touch(route.waypoints[leg], route.waypoints[leg + 1])).filter(|&leg| {
                let end = route.waypoints[leg + 1];
                let whole = [route.waypoints[leg], end];
                let ends = [if leg < next { nearest_on(whole, self.walker.position) } else { whole[0] }, end];
                edits
                    .near(ends, floor.span())
                    .any(|area| route.link_at(leg).is_none() && spoils(area, ends, radius, floor))
            });
        let (first, last) = (spoilt.next(), spoilt.next_back());
        if route.hops.iter().any(link_is_gone) {
            self.ask(Purpose::Route, desk);
        } else if let Some(first) = first {
            let after = last.unwrap_or(first) + 1;
            self.ask(
                if after + 1 < route.waypoints.len() { Purpose::Splice([first, after]) } else { Purpose::Route },
                desk,
            );
        }
    }
}
