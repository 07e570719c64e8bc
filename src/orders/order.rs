//! The stop that an agent is making for, in cells.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::destination::{Goal, Terms};
use super::targets::{Sighting, Targets, edges_round};
use crate::agent::{AgentError, Outcome, Walker};
use crate::entity_bits::EntityBits;
use crate::grid::{Area, Floor, cell_of, require};
use crate::scheduler::Priority;
use crate::search::{Goals, Planner, Route, RouteStatus, fingerprint};
use crate::world::NavGrid;

/// A chaser stops this many radii inside its range, so that it need not start again at every step
/// of its target.
pub(super) const SLACK: f32 = 1.0;
/// A new goal within this many cells of the last is the same goal moved, and its route is mended.
pub(crate) const NUDGE: f32 = 3.0;
/// A body touches whatever is this many radii from its centre.
const TOUCH: f32 = 1.5;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Order {
    /// Its point, the first of several, or where its target was last seen.
    pub goal: Vec2,
    pub special: Option<Box<Special>>,
    /// How near it has to get, and the range that the game asked for.
    pub range: f32,
    asked_range: f32,
    pub top_speed: f32,
    pub priority: Priority,
    pub exact: bool,
    /// Whether more stops follow.
    pub passing: bool,
    /// Whether it has to be read again from the destination: after a stop, or a time off its grid.
    pub suspended: bool,
    /// The class of planner to which holders are walls, once they have barred its way.
    pub way_round: Option<u16>,
    /// How it ended, if it has.
    pub outcome: Option<Outcome>,
}

/// A stop that is more than one point.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Special {
    /// The points that were given, and the places at which they are reached.
    Nearest(Vec<Vec2>, Vec<Vec2>),
    /// With the cells that it covers, if it is an obstacle.
    Target(EntityBits, SmallVec<Area, 1>),
}

impl Order {
    /// `None` if the target is gone.
    pub fn new(
        stop: &Goal,
        terms: Terms,
        walker: &Walker,
        grid: &NavGrid,
        targets: &Targets,
    ) -> Result<Option<Self>, AgentError> {
        require(terms.range >= 0.0, "the range", terms.range, "0 or more")?;
        require(terms.top_speed > 0.0, "the order's speed", terms.top_speed, "above 0")?;
        let (mut range, radius) = (terms.range / grid.cell_size(), walker.radius());
        let (goal, special) = match stop {
            Goal::Point(point) => (on_map(*point, grid)?, None),
            Goal::Nearest(points) => {
                let points = points.iter().map(|&point| on_map(point, grid)).collect::<Result<Vec<_>, _>>()?;
                let places = places_of(&points, walker, grid);
                (*points.first().ok_or(AgentError::NoGoal)?, Some(Special::Nearest(points, places)))
            }
            Goal::Target(target) => {
                let Some(Sighting { point, radius: its, cells }) = targets.sight(target.0, grid) else {
                    return Ok(None);
                };
                let touching = its.map_or(radius, |its| its / grid.cell_size() + TOUCH * radius);
                range = (range - SLACK * radius).max(touching);
                (on_map(point, grid)?, Some(Special::Target(*target, cells)))
            }
        };
        Ok(Some(Self {
            goal,
            special: special.map(Box::new),
            range,
            asked_range: terms.range,
            way_round: None,
            top_speed: terms.top_speed / grid.cell_size(),
            priority: terms.priority,
            exact: terms.exact,
            passing: false,
            suspended: false,
            outcome: None,
        }))
    }

    /// The route leads to whichever of these is cheapest to reach.
    #[inline]
    pub fn points(&self) -> &[Vec2] {
        match self.special.as_deref() {
            Some(Special::Nearest(_, places)) => places,
            _ => std::slice::from_ref(&self.goal),
        }
    }

    /// The points that the game named.
    #[inline]
    fn given(&self) -> &[Vec2] {
        match self.special.as_deref() {
            Some(Special::Nearest(given, _)) => given,
            _ => std::slice::from_ref(&self.goal),
        }
    }

    pub fn target(&self) -> Option<Entity> {
        if let Some(Special::Target(target, _)) = self.special.as_deref() { Some(target.0) } else { None }
    }

    /// Where its target is now, if that is still on the grid.
    pub fn sighting(&mut self, grid: &NavGrid, targets: &Targets) -> Option<Vec2> {
        let Special::Target(target, footprint) = self.special.as_deref_mut()? else { return None };
        let Sighting { point, cells, .. } = targets.sight(target.0, grid)?;
        *footprint = cells;
        on_map(point, grid).ok()
    }

    /// Finds its places afresh, since obstacles may have come or gone. Says whether any has changed.
    pub(super) fn review_places(&mut self, walker: &Walker, grid: &NavGrid) -> bool {
        let Some(Special::Nearest(points, places)) = self.special.as_deref_mut() else { return false };
        std::mem::replace(places, places_of(points, walker, grid)) != *places
    }

    /// Whether a body at `place` is near enough. A range reaches through walls, and a touch does not.
    #[inline]
    pub fn is_in_range(&self, place: Vec2, radius: f32, floor: &Floor) -> bool {
        let reaches = |&goal: &Vec2| {
            goal.distance(place) <= self.range
                && (self.asked_range > 0.0 || floor.is_wall(cell_of(goal)) || floor.is_clear(place, goal, 0.0))
        };
        let touches = |area: &Area| area.distance(place) <= TOUCH * radius;
        self.given().iter().any(reaches)
            || matches!(self.special.as_deref(), Some(Special::Target(_, cells)) if cells.iter().any(touches))
    }

    /// Whether the game has yet to hear how it ended. It hears nothing of a stop that is passed.
    pub fn is_open(&self) -> bool {
        self.outcome.is_none() || self.passing && self.outcome == Some(Outcome::Arrived)
    }

    pub fn goals(&self, radius: f32) -> Goals {
        Goals { points: self.points().into(), radius, accept_partial: !self.exact || self.range > 0.0 }
    }

    /// The same for all who gather at one place, and never 0. Those who are cut off from the goal do not
    /// gather with those who can get there, nor with those who are stopped by other walls.
    pub fn group(&self, walker: &Walker, route: &Route) -> u32 {
        let is_cut_off = route.status == RouteStatus::Partial;
        let choice = route.waypoints.last().filter(|_| self.points().len() > 1 && !is_cut_off);
        let nearest = choice.and_then(|end| self.given().iter().min_by_key(|it| it.distance_squared(*end).to_bits()));
        let class = if is_cut_off { f32::from(walker.body().planner.class) } else { -1.0 };
        let terms = fingerprint(&[vec2(walker.zone().into(), class), vec2(self.asked_range, 0.0)]);
        (fingerprint(nearest.map_or(self.given(), std::slice::from_ref)) ^ terms) as u32 | 1
    }

    pub fn leads_to(&self, stop: &Goal, grid: &NavGrid) -> bool {
        let is_same = |points: &[Vec2]| points.iter().map(|&it| grid.to_cells(it)).eq(self.given().iter().copied());
        match stop {
            Goal::Target(target) => self.target() == Some(target.0),
            _ if self.target().is_some() => false,
            Goal::Point(point) => is_same(&[*point]),
            Goal::Nearest(points) => is_same(points),
        }
    }

    pub fn has_terms_of(&self, other: &Self) -> bool {
        let terms = |order: &Self| (order.range, order.top_speed, order.priority, order.exact);
        terms(self) == terms(other)
    }

    pub fn is_reachable(&self, walker: &Walker, planner: &Planner) -> bool {
        self.points().iter().any(|&goal| planner.is_reachable(walker.footing(), goal, walker.radius()))
    }

    /// Whether it ended because no route leads to its goal.
    pub fn is_cut_off(&self) -> bool {
        matches!(self.outcome, Some(Outcome::Partial | Outcome::Unreachable))
    }
}

/// Where a body reaches some points.
fn places_of(points: &[Vec2], walker: &Walker, grid: &NavGrid) -> Vec<Vec2> {
    let flies = grid.planner(walker.body().planner.class).floor().profile().flies;
    points
        .iter()
        .flat_map(|&point| if flies { [point].into() } else { edges_round(point, walker.radius(), grid) })
        .collect()
}

/// A world point, in cells.
fn on_map(point: Vec2, grid: &NavGrid) -> Result<Vec2, AgentError> {
    let cells = grid.to_cells(point);
    grid.check_point(cells).map(|()| cells).map_err(|_| AgentError::Goal(point))
}
