//! An order to go somewhere.

use std::sync::Arc;

use bevy::ecs::entity::MapEntities;
use bevy::prelude::*;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::Range;
use crate::entity_bits::EntityBits;
use crate::scheduler::Priority;
use crate::world::{AnyPoint, Point};

/// One place that an order leads to.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Goal {
    Point(AnyPoint),
    /// Behind a thin pointer, so that the commoner stops stay small.
    Nearest(Arc<Vec<AnyPoint>>),
    Target(EntityBits),
    Targets(Arc<Vec<EntityBits>>),
}

impl Goal {
    pub fn targets(&self) -> &[EntityBits] {
        match self {
            Self::Target(target) => std::slice::from_ref(target),
            Self::Targets(targets) => targets,
            Self::Point(_) | Self::Nearest(_) => &[],
        }
    }
}

/// An order to an [`Agent`](crate::Agent). Inserting another replaces it, and removing it cancels
/// it. It ends with an [`OrderEnded`](crate::OrderEnded) event. Inserting an order with the same
/// terms and first stop as the one under way does not interrupt it.
///
/// A [`Point`] is a `Vec2` on the grid's plane, or a translation.
///
/// ```
/// use bevy::prelude::*;
/// use throng::prelude::*;
///
/// let patrol = Destination::point(Vec2::new(4.0, 9.0)).then(Vec2::new(30.0, 9.0));
/// let attack = Destination::entity(Entity::PLACEHOLDER).within(6.0).with_priority(Priority::Urgent);
/// ```
#[derive(Component, Reflect, Clone, Debug, PartialEq, Serialize, Deserialize)]
#[reflect(opaque, Component, Clone, Debug, PartialEq, Serialize, Deserialize)]
#[component(map_entities)]
pub struct Destination {
    /// Those not yet passed; never empty.
    pub(crate) stops: SmallVec<Goal, 1>,
    pub(crate) terms: Terms,
    /// Given when it is taken up, so that it is not taken twice; 0 until then.
    pub(crate) serial: u32,
}

/// All of an order but where it leads.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Terms {
    pub range: Range,
    pub top_speed: f32,
    pub priority: Priority,
    pub exact: bool,
    pub tag: u32,
    /// How it ends: facing this way unless that is zero, or facing its goal.
    pub facing: Vec2,
    pub faces_goal: bool,
}

impl MapEntities for Destination {
    fn map_entities<M: EntityMapper>(&mut self, mapper: &mut M) {
        self.map_targets(|target| mapper.get_mapped(target));
    }
}

impl Destination {
    /// The serial number of one that has come out of a save, and is yet to be taken up.
    pub(crate) const RECALLED: u32 = u32::MAX;

    fn new(stop: Goal) -> Self {
        let terms = Terms {
            range: default(),
            top_speed: f32::INFINITY,
            priority: default(),
            exact: false,
            tag: 0,
            facing: Vec2::ZERO,
            faces_goal: false,
        };
        Self { stops: [stop].into(), terms, serial: 0 }
    }

    /// To a point. Agents sent to the very same point gather round it.
    pub fn point(point: impl Point) -> Self {
        Self::new(Goal::Point(point.into()))
    }

    /// To whichever of several points is cheapest to reach. One under an obstacle is reached at its edge.
    pub fn nearest(points: impl IntoIterator<Item = impl Point>) -> Self {
        Self::new(Goal::Nearest(Arc::new(points.into_iter().map(Into::into).collect())))
    }

    /// After another entity's `Transform`, wherever that goes. An agent or an obstacle is reached on touching it,
    /// and those who are sent to it surround it. They cut it off if it crosses their path, and keep pace once
    /// they have arrived. If the target is despawned, the order goes on to its next stop or is cancelled.
    pub fn entity(target: Entity) -> Self {
        Self::new(Goal::Target(EntityBits(target)))
    }

    /// To ground that is at least `distance` from every one of some entities, by a way that leads no nearer to
    /// them and not past them. If it is cornered, it ends as `Partial` at the safest place.
    pub fn away_from(threats: impl IntoIterator<Item = Entity>, distance: f32) -> Self {
        // With no range at all, it would go and touch them.
        let distance = if distance == 0.0 { f32::EPSILON } else { distance };
        Self::new(Goal::Targets(Arc::new(threats.into_iter().map(EntityBits).collect()))).beyond(distance)
    }

    /// And after that to another point. A stop that cannot be reached is passed as near as may be.
    pub fn then(mut self, point: impl Point) -> Self {
        self.push(point);
        self
    }

    /// Stops as soon as each goal is this near: by default from centre to centre, and through any wall. Those
    /// for whom there is no room in range of the last goal wait until there is.
    pub fn within(mut self, range: f32) -> Self {
        self.terms_mut().range.most = range;
        self
    }

    /// Keeps at least this far from each goal. Without [`within`](Self::within), that makes the order a
    /// [flight](Self::away_from).
    pub fn beyond(mut self, range: f32) -> Self {
        self.terms_mut().range.least = range;
        self
    }

    /// Measures its ranges from the edge of the body to the edge of the target: an agent's disc, or the cells
    /// under an obstacle.
    pub fn edge_to_edge(mut self) -> Self {
        self.terms_mut().range.is_edge_to_edge = true;
        self
    }

    /// Counts as in range only where no cell in between [stops fire](crate::grid::Grid::stops_fire). Bodies do not
    /// stop it, and flyers shoot over everything.
    pub fn in_line_of_fire(mut self) -> Self {
        self.terms_mut().range.needs_line_of_fire = true;
        self
    }

    /// Has an agent with a [`Facing`](crate::Facing) turn this way at its last stop. It has arrived once it has.
    pub fn facing(mut self, direction: Vec2) -> Self {
        *self.terms_mut() = Terms { facing: direction, faces_goal: false, ..self.terms };
        self
    }

    /// The same, towards its target or its point. It then goes on turning as the target moves.
    pub fn facing_target(mut self) -> Self {
        *self.terms_mut() = Terms { facing: Vec2::ZERO, faces_goal: true, ..self.terms };
        self
    }

    /// Gives it a number of the game's own, which its [`OrderEnded`](crate::OrderEnded) carries.
    pub fn tagged(mut self, tag: u32) -> Self {
        self.terms_mut().tag = tag;
        self
    }

    /// Does not set out for a goal that cannot be reached, instead of going as near as possible.
    pub fn exact(mut self) -> Self {
        self.terms_mut().exact = true;
        self
    }

    /// Walks no faster than this.
    pub fn at_speed(mut self, speed: f32) -> Self {
        self.terms_mut().top_speed = speed;
        self
    }

    /// Sets its place in the scheduler's queue.
    pub fn with_priority(mut self, priority: Priority) -> Self {
        self.terms_mut().priority = priority;
        self
    }

    /// Adds a stop to the end of an order, without interrupting it.
    pub fn push(&mut self, point: impl Point) {
        self.stops.push(Goal::Point(point.into()));
        self.serial = 0;
    }

    /// Those of its [places](Self::places) that were given as a `Vec2`.
    pub fn points(&self) -> impl Iterator<Item = Vec2> {
        self.places().filter_map(|place| if let AnyPoint::Flat(point) = place { Some(point) } else { None })
    }

    /// The single points that are still to be visited, in order.
    pub fn places(&self) -> impl Iterator<Item = AnyPoint> {
        self.stops.iter().filter_map(|stop| if let Goal::Point(point) = stop { Some(*point) } else { None })
    }

    /// The way that it is to end [facing](Self::facing), if it has been given one.
    pub fn final_facing(&self) -> Option<Vec2> {
        (self.terms.facing != Vec2::ZERO).then_some(self.terms.facing)
    }

    /// The entities that it leads to, or away from.
    pub fn targets(&self) -> impl Iterator<Item = Entity> {
        self.stops.iter().flat_map(Goal::targets).map(|target| target.0)
    }

    pub(crate) fn map_targets(&mut self, mut map: impl FnMut(Entity) -> Entity) {
        for stop in &mut self.stops {
            match stop {
                Goal::Target(target) => target.0 = map(target.0),
                Goal::Targets(targets) => Arc::make_mut(targets).iter_mut().for_each(|it| it.0 = map(it.0)),
                Goal::Point(_) | Goal::Nearest(_) => {}
            }
        }
    }

    fn terms_mut(&mut self) -> &mut Terms {
        self.serial = 0;
        &mut self.terms
    }
}
