//! The stop that an agent is making for, in cells.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::destination::{Goal, Terms};
use super::range::TOUCH;
use super::targets::{Sighting, Targets, edges_round};
use super::{Pursuit, Range};
use crate::agent::{AgentError, Outcome, Walker};
use crate::avoidance::Target;
use crate::entity_bits::EntityBits;
use crate::grid::{Floor, require};
use crate::scheduler::Priority;
use crate::search::{Goals, Planner, Reach, Route, RouteStatus, fingerprint};
use crate::world::{AnyPoint, Clock, NavGrid};

/// A new goal within this many cells of the last is the same goal moved, and its route is mended.
pub(crate) fn nudge(grain: i32) -> f32 {
    (3 * grain) as f32
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Order {
    /// Its point, the first of several, or where its target was last seen.
    pub goal: Vec2,
    pub(super) special: Option<Box<Special>>,
    pub top_speed: f32,
    pub priority: Priority,
    pub tag: u32,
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

/// What a stop has that is more than one point.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Special {
    /// The points that were given, if there are several, and the places at which they are reached.
    given: Vec<Vec2>,
    places: Vec<Vec2>,
    range: Range,
    pub reach: Option<Reach>,
    pub pursuit: Option<Pursuit>,
    /// The only places in range that its routes may lead to, if others are taken.
    pub posts: Vec<Vec2>,
    /// It has arrived before and not been left behind, so the game hears nothing if it does so again.
    pub is_quiet: bool,
    /// As in its terms.
    facing: Option<Vec2>,
    faces_goal: bool,
}

impl Order {
    /// `None` if the target is gone.
    pub fn new(
        stop: &Goal,
        Terms { range, top_speed, priority, exact, tag, facing, faces_goal }: Terms,
        walker: &Walker,
        grid: &NavGrid,
        targets: &Targets,
        clock: &Clock,
    ) -> Result<Option<Self>, AgentError> {
        require(facing.is_finite(), "the order's facing", facing.element_sum(), "a finite direction")?;
        let facing = grid.frame.unscaled(facing).try_normalize();
        let mut special = Special { range: range.in_cells(grid.cell_size())?, facing, faces_goal, ..default() };
        require(top_speed > 0.0, "the order's speed", top_speed, "above 0")?;
        let goal = match stop {
            Goal::Point(point) => on_map(*point, grid)?,
            Goal::Nearest(points) => {
                special.given = points.iter().map(|&point| on_map(point, grid)).collect::<Result<_, _>>()?;
                *special.given.first().ok_or(AgentError::NoGoal)?
            }
            Goal::Target(_) | Goal::Targets(_) => {
                let mut pursuit = Pursuit::new(stop.targets());
                let Some((goal, reach)) = pursuit.look(special.range, walker, grid, targets, clock) else {
                    let astray = stop.targets().iter().find_map(|target| targets.sight(target.0, grid, None));
                    return astray.map_or(Ok(None), |it| Err(AgentError::Goal(grid.to_world(it.point))));
                };
                pursuit.anchor = goal;
                (special.reach, special.pursuit) = (Some(reach), Some(pursuit));
                goal
            }
        };
        let mut order = Self {
            goal,
            special: (range.is_given() || facing.is_some() || faces_goal || !matches!(stop, Goal::Point(_)))
                .then(|| Box::new(special)),
            way_round: None,
            top_speed: top_speed / grid.cell_size(),
            priority,
            tag,
            exact,
            passing: false,
            suspended: false,
            outcome: None,
        };
        order.review_places(walker, grid);
        Ok(Some(order))
    }

    /// The route leads to whichever of these is cheapest to reach, unless it can end in range.
    #[inline]
    pub fn points(&self) -> &[Vec2] {
        match self.special.as_deref() {
            Some(Special { posts, .. }) if !posts.is_empty() => posts,
            Some(Special { places, .. }) if !places.is_empty() => places,
            _ => std::slice::from_ref(&self.goal),
        }
    }

    /// The points that the game named.
    #[inline]
    fn given(&self) -> &[Vec2] {
        let several = self.special.as_deref().map(|special| &special.given[..]).filter(|given| !given.is_empty());
        several.unwrap_or(std::slice::from_ref(&self.goal))
    }

    /// What is in range, if it has a range or a target.
    #[inline]
    pub fn reach(&self) -> Option<&Reach> {
        self.special.as_deref()?.reach.as_ref()
    }

    /// The same, if every agent has to get into range to arrive. Those who merely pass a stop gather instead, as do
    /// those who are sent to the very place of an entity without a body.
    #[inline]
    pub fn reach_to_enter(&self) -> Option<&Reach> {
        let Special { range, reach, .. } = self.special.as_deref().filter(|_| !self.passing)?;
        reach.as_ref().filter(|reach| range.is_given() || reach.parts[0].solid > 0.0)
    }

    /// The same, if its routes may end anywhere in it.
    pub fn reach_to_search(&self) -> Option<&Reach> {
        self.reach().filter(|_| self.special.as_deref().is_some_and(|special| special.posts.is_empty()))
    }

    #[inline]
    pub fn pursuit(&self) -> Option<&Pursuit> {
        self.special.as_deref()?.pursuit.as_ref()
    }

    /// Whether it has a target that is on the move.
    #[inline]
    pub fn is_moving(&self) -> bool {
        self.pursuit().is_some_and(|pursuit| pursuit.velocity() != Vec2::ZERO)
    }

    /// How far its target will have gone once a chaser at some `pace` has caught up a `way`, short of walls.
    #[inline]
    pub fn lead(&self, way: Vec2, pace: f32, floor: &Floor) -> Vec2 {
        let Some(pursuit) = self.pursuit().filter(|_| self.is_moving()) else { return Vec2::ZERO };
        let lead = pursuit.lead(way, pace);
        let mut shorter = [1.0, 0.5, 0.25].into_iter().map(|share| lead * share);
        shorter.find(|&lead| floor.is_clear(self.goal, self.goal + lead, 0.0)).unwrap_or_default()
    }

    pub(super) fn targets(&self) -> &[EntityBits] {
        self.pursuit().map_or(&[], |pursuit| &pursuit.targets)
    }

    pub fn target(&self) -> Option<Entity> {
        self.targets().first().map(|target| target.0)
    }

    /// Looks where its targets have got to, and says whether any is still on the grid.
    #[inline]
    pub(super) fn look(&mut self, walker: &Walker, grid: &NavGrid, targets: &Targets, clock: &Clock) -> bool {
        let Some(Special { range, reach, pursuit: Some(pursuit), is_quiet, .. }) = self.special.as_deref_mut() else {
            return true;
        };
        let Some((goal, seen)) = pursuit.look(*range, walker, grid, targets, clock) else { return false };
        *is_quiet &= seen.gap(walker.on_plan() + grid.shift(goal)) < nudge(grid.grain());
        (self.goal, *reach) = (goal, Some(seen));
        true
    }

    /// Finds where its points are reached afresh, since obstacles may have come or gone. Says whether that has changed.
    pub(super) fn review_places(&mut self, walker: &Walker, grid: &NavGrid) -> bool {
        let Some(special) = self.special.as_deref_mut().filter(|special| special.pursuit.is_none()) else {
            return false;
        };
        let (radius, flies) = (walker.radius(), grid.planner(walker.body().planner.class).floor().profile().flies);
        let places_of = |&point: &Vec2| if flies { [point].into() } else { edges_round(point, radius, grid) };
        let places: Vec<Vec2> = special.given.iter().flat_map(places_of).collect();
        if special.range.is_given() {
            let (range, mut reach) = (special.range, special.range.reach(radius));
            let given = if special.given.is_empty() { std::slice::from_ref(&self.goal) } else { &special.given };
            given.iter().for_each(|&point| range.surround(&Sighting { point, ..default() }, &mut reach));
            let edges = places.iter().filter(|place| range.least == 0.0 && !given.contains(place));
            let touch = Range { most: TOUCH * radius, ..default() };
            edges.for_each(|&point| touch.surround(&Sighting { point, ..default() }, &mut reach));
            special.reach = Some(reach);
        }
        std::mem::replace(&mut special.places, places) != special.places
    }

    #[inline]
    pub fn is_in_range(&self, place: Vec2, floor: &Floor) -> bool {
        self.reach().is_some_and(|reach| reach.contains(place, floor))
    }

    /// The way to face at a place, when it ends there.
    #[inline]
    pub fn look_from(&self, place: Vec2) -> Option<Vec2> {
        let special = self.special.as_deref().filter(|_| !self.passing)?;
        let nearest = || self.given().iter().min_by_key(|goal| goal.distance_squared(place).to_bits());
        // From a point itself there is no way to it.
        let is_apart = special.faces_goal && self.reach().is_some();
        special.facing.or_else(|| (nearest().filter(|_| is_apart)? - place).try_normalize())
    }

    pub(super) fn is_quiet(&self) -> bool {
        self.special.as_deref().is_some_and(|special| special.is_quiet)
    }

    /// Whether the game has yet to hear how it ended. It hears nothing of a stop that is passed.
    pub fn is_open(&self) -> bool {
        self.outcome.is_none() && !self.is_quiet() || self.passing && self.outcome == Some(Outcome::Arrived)
    }

    pub fn goals(&self, radius: f32) -> Goals {
        Goals { points: self.points().into(), radius, accept_partial: !self.exact || self.reach().is_some() }
    }

    /// The same for all who gather at one place, and 0 for one that looks for room instead. Those who are cut off
    /// from the goal do not gather with those who can get there, nor with those who are stopped by other walls.
    pub fn group(&self, walker: &Walker, route: &Route) -> u32 {
        let is_cut_off = route.status == RouteStatus::Partial;
        if !is_cut_off && self.reach_to_enter().is_some() {
            return 0;
        }
        let choice = route.waypoints.last().filter(|_| self.points().len() > 1 && !is_cut_off);
        let nearest = choice.and_then(|end| self.given().iter().min_by_key(|it| it.distance_squared(*end).to_bits()));
        let class = if is_cut_off { f32::from(walker.body().planner.class) } else { -1.0 };
        let terms = fingerprint(&[vec2(walker.zone().into(), class), vec2(self.range().most, 0.0)]);
        (fingerprint(nearest.map_or(self.given(), std::slice::from_ref)) ^ terms) as u32 | 1
    }

    /// Gives it the id of the agent that it leads to.
    pub fn name_quarry(&mut self, id: Option<u32>) {
        self.special.iter_mut().flat_map(|special| &mut special.pursuit).for_each(|pursuit| pursuit.quarry = id);
    }

    /// What it wants room at, or has room at.
    #[inline]
    pub fn sought(&self) -> Target {
        match (self.reach_to_enter(), self.pursuit().and_then(|pursuit| pursuit.quarry)) {
            _ if self.special.is_none() || self.outcome.is_some_and(|it| it != Outcome::Arrived) => Target::None,
            _ if self.is_flight() => Target::None,
            (_, Some(id)) => Target::Body(id),
            (Some(_), None) => match self.target() {
                Some(entity) => Target::Entity(entity.index_u32()),
                None => Target::Place(fingerprint(self.given()) as u32),
            },
            (None, None) => Target::None,
        }
    }

    #[inline]
    pub fn is_flight(&self) -> bool {
        self.reach().is_some_and(Reach::is_flight)
    }

    fn range(&self) -> Range {
        self.special.as_deref().map(|special| special.range).unwrap_or_default()
    }

    pub fn leads_to(&self, stop: &Goal, grid: &NavGrid) -> bool {
        let is_same = |points: &[AnyPoint]| points.iter().map(|&it| grid.to_cells(it)).eq(self.given().iter().copied());
        self.targets() == stop.targets()
            && match stop {
                Goal::Point(point) => is_same(&[*point]),
                Goal::Nearest(points) => is_same(points),
                Goal::Target(_) | Goal::Targets(_) => true,
            }
    }

    pub fn has_terms_of(&self, other: &Self) -> bool {
        let terms = |order: &Self| (order.range(), order.top_speed, order.priority, order.exact, order.tag);
        let look = |order: &Self| order.special.as_deref().map(|it| (it.facing, it.faces_goal)).unwrap_or_default();
        terms(self) == terms(other) && look(self) == look(other)
    }

    pub fn is_reachable(&self, walker: &Walker, planner: &Planner) -> bool {
        match self.reach() {
            Some(reach) => !reach.is_flight() && planner.can_reach(walker.footing(), reach),
            None => self.points().iter().any(|&goal| planner.is_reachable(walker.footing(), goal, walker.radius())),
        }
    }

    /// Whether it ended because no route leads to its goal.
    pub fn is_cut_off(&self) -> bool {
        matches!(self.outcome, Some(Outcome::Partial | Outcome::Unreachable))
    }
}

/// A world point, in cells.
fn on_map(point: AnyPoint, grid: &NavGrid) -> Result<Vec2, AgentError> {
    let cells = grid.to_cells(point);
    grid.check_point(cells).map(|()| cells).map_err(|_| AgentError::Goal(grid.flat(point)))
}
