//! The stop that an agent is making for, in cells.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::destination::{Goal, Terms};
use crate::agent::{AgentError, Outcome};
use crate::entity_bits::EntityBits;
use crate::grid::{Area, require};
use crate::scheduler::Priority;
use crate::search::{Goals, fingerprint};
use crate::world::{Agent, NavGrid, Obstacle};

/// A chaser stops this many radii inside its range, so that it need not start again at every step
/// of its target.
pub(super) const SLACK: f32 = 1.0;
/// A new goal within this many cells of the last is the same goal moved, and its route is mended.
pub(crate) const NUDGE: f32 = 3.0;
/// A body touches whatever is this many radii from its centre.
const TOUCH: f32 = 1.5;

/// What can be chased.
pub(crate) type Targets<'w, 's> =
    Query<'w, 's, (&'static Transform, Option<&'static Agent>, Option<&'static Obstacle>)>;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Order {
    /// Its point, the first of several, or where its target was last seen.
    pub goal: Vec2,
    pub special: Option<Box<Special>>,
    pub range: f32,
    pub top_speed: f32,
    pub priority: Priority,
    pub exact: bool,
    /// Whether more stops follow.
    pub passing: bool,
    /// Whether it has to be read again from the destination: after a stop, or a time off its grid.
    pub suspended: bool,
    /// How it ended, if it has.
    pub outcome: Option<Outcome>,
}

/// A stop that is more than one point.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Special {
    Nearest(Vec<Vec2>),
    /// With the cells that it covers, if it is an obstacle.
    Target(EntityBits, Option<Area>),
}

impl Order {
    /// For a body of `radius`. `None` if the target is gone.
    pub fn new(
        stop: &Goal,
        terms: Terms,
        radius: f32,
        grid: &NavGrid,
        targets: &Targets,
    ) -> Result<Option<Self>, AgentError> {
        require(terms.range >= 0.0, "the range", terms.range, "0 or more")?;
        require(terms.top_speed > 0.0, "the order's speed", terms.top_speed, "above 0")?;
        let mut range = terms.range / grid.cell_size();
        let (goal, special) = match stop {
            Goal::Point(point) => (on_map(*point, grid)?, None),
            Goal::Nearest(points) => {
                let points = points.iter().map(|&point| on_map(point, grid)).collect::<Result<Vec<_>, _>>()?;
                (*points.first().ok_or(AgentError::NoGoal)?, Some(Special::Nearest(points)))
            }
            Goal::Target(target) => {
                let Ok((transform, agent, obstacle)) = targets.get(target.0) else { return Ok(None) };
                let touching = agent.map_or(radius, |agent| agent.radius / grid.cell_size() + TOUCH * radius);
                range = (range - SLACK * radius).max(touching);
                let footprint = obstacle.and_then(|obstacle| obstacle.area(grid, transform));
                (on_map(grid.point_of(transform.translation), grid)?, Some(Special::Target(*target, footprint)))
            }
        };
        Ok(Some(Self {
            goal,
            special: special.map(Box::new),
            range,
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
            Some(Special::Nearest(points)) => points,
            _ => std::slice::from_ref(&self.goal),
        }
    }

    pub fn target(&self) -> Option<Entity> {
        if let Some(Special::Target(target, _)) = self.special.as_deref() { Some(target.0) } else { None }
    }

    /// Where its target is now, if that is still on the grid.
    pub fn sighting(&mut self, grid: &NavGrid, targets: &Targets) -> Option<Vec2> {
        let Special::Target(target, footprint) = self.special.as_deref_mut()? else { return None };
        let (transform, _, obstacle) = targets.get(target.0).ok()?;
        *footprint = obstacle.and_then(|obstacle| obstacle.area(grid, transform));
        on_map(grid.point_of(transform.translation), grid).ok()
    }

    /// Whether a body at `place` is near enough.
    #[inline]
    pub fn is_in_range(&self, place: Vec2, radius: f32) -> bool {
        let touches = |area: &Area| area.distance(place) <= TOUCH * radius;
        self.points().iter().any(|goal| goal.distance(place) <= self.range)
            || matches!(self.special.as_deref(), Some(Special::Target(_, Some(area))) if touches(area))
    }

    /// Whether the game has yet to hear how it ended. It hears nothing of a stop that is passed.
    pub fn is_open(&self) -> bool {
        self.outcome.is_none() || self.passing && self.outcome == Some(Outcome::Arrived)
    }

    pub fn goals(&self, radius: f32) -> Goals {
        Goals { points: self.points().into(), radius, accept_partial: !self.exact || self.range > 0.0 }
    }

    /// The same for all orders to one goal, and never 0.
    pub fn group(&self) -> u32 {
        fingerprint(self.points()) as u32 | 1
    }

    pub fn leads_to(&self, stop: &Goal, grid: &NavGrid) -> bool {
        let is_same = |points: &[Vec2]| points.iter().map(|&it| grid.to_cells(it)).eq(self.points().iter().copied());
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

    /// Whether it ended because no route leads to its goal.
    pub fn is_cut_off(&self) -> bool {
        matches!(self.outcome, Some(Outcome::Partial | Outcome::Unreachable))
    }
}

/// A world point, in cells.
fn on_map(point: Vec2, grid: &NavGrid) -> Result<Vec2, AgentError> {
    let cells = grid.to_cells(point);
    grid.check_point(cells).map(|()| cells).map_err(|_| AgentError::Goal(point))
}
