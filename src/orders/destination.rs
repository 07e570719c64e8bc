//! An order to go somewhere.

use std::sync::Arc;

use bevy::ecs::entity::MapEntities;
use bevy::prelude::*;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use crate::entity_bits::EntityBits;
use crate::scheduler::Priority;

/// One place that an order leads to.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Goal {
    Point(Vec2),
    /// Behind a thin pointer, so that the commoner stops stay small.
    Nearest(Arc<Vec<Vec2>>),
    Target(EntityBits),
}

/// An order to an [`Agent`](crate::Agent). Inserting another replaces it, and removing it cancels
/// it. It ends with an [`OrderEnded`](crate::OrderEnded) event. Inserting an order whose first
/// stop is the one under way does not interrupt it.
///
/// Points are the two world coordinates of the grid's [`Plane`](crate::Plane).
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
    pub range: f32,
    pub top_speed: f32,
    pub priority: Priority,
    pub exact: bool,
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
        let terms = Terms { range: 0.0, top_speed: f32::INFINITY, priority: default(), exact: false };
        Self { stops: [stop].into(), terms, serial: 0 }
    }

    /// To a point. Agents sent to the very same point gather round it.
    pub fn point(point: Vec2) -> Self {
        Self::new(Goal::Point(point))
    }

    /// To whichever of several points is cheapest to reach. One under an obstacle is reached at its edge.
    pub fn nearest(points: impl IntoIterator<Item = Vec2>) -> Self {
        Self::new(Goal::Nearest(Arc::new(points.into_iter().collect())))
    }

    /// After another entity's `Transform`, wherever that goes. An agent or an obstacle is
    /// reached on touching it. If the target is despawned, the order goes on to its next stop or is
    /// cancelled.
    pub fn entity(target: Entity) -> Self {
        Self::new(Goal::Target(EntityBits(target)))
    }

    /// And after that to another point. A stop that cannot be reached is passed as near as may be.
    pub fn then(mut self, point: Vec2) -> Self {
        self.push(point);
        self
    }

    /// Stops as soon as each goal is this near: from centre to centre, and through any wall.
    pub fn within(mut self, range: f32) -> Self {
        self.terms_mut().range = range;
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
    pub fn push(&mut self, point: Vec2) {
        self.stops.push(Goal::Point(point));
        self.serial = 0;
    }

    /// The single points that are still to be visited, in order.
    pub fn points(&self) -> impl Iterator<Item = Vec2> {
        self.stops.iter().filter_map(|stop| if let Goal::Point(point) = stop { Some(*point) } else { None })
    }

    /// The entities that it leads to.
    pub(crate) fn targets(&self) -> impl Iterator<Item = Entity> {
        self.stops.iter().filter_map(|stop| if let Goal::Target(target) = stop { Some(target.0) } else { None })
    }

    pub(crate) fn map_targets(&mut self, mut map: impl FnMut(Entity) -> Entity) {
        for stop in &mut self.stops {
            if let Goal::Target(target) = stop {
                target.0 = map(target.0);
            }
        }
    }

    fn terms_mut(&mut self) -> &mut Terms {
        self.serial = 0;
        &mut self.terms
    }
}
