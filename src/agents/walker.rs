//! The plugin's own state on an agent: what every tick touches, and what only some do.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::Outcome;
use super::destination::{Stop, Terms};
use super::edits::Tiles;
use crate::avoidance::Step;
use crate::grid::Area;
use crate::scheduler::{PlannerId, Priority, Ticket};
use crate::search::{Goals, Route};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Mode {
    /// Not on any grid.
    #[default]
    Off,
    /// At rest, and costs nothing until it is pushed.
    Asleep,
    /// Has nowhere to go, but may be moving.
    Resting,
    Walking,
    /// Walking, where nobody is looking.
    Far,
    Crossing,
}

/// An agent's body, in cells. It comes with [`Agent`](super::Agent), and is read-only.
#[derive(Component, Clone, Debug, Default, Serialize, Deserialize)]
#[component(on_add = super::desk::number_walker)]
pub struct Walker {
    pub(super) position: Vec2,
    /// The position one tick earlier.
    pub(super) previous: Vec2,
    /// The world point that the `Transform` was last known to hold. Any other is a teleport.
    pub(super) written: Vec2,
    pub(super) aim: Vec2,
    /// Its last step, and what it felt then.
    pub(super) step: Step,
    /// Where an edit might matter to its route.
    pub(super) tiles: Tiles,
    pub(super) radius: f32,
    pub(super) speed: f32,
    /// The speed that its order and the ground allow.
    pub(super) pace: f32,
    pub(super) give: f32,
    pub(super) id: u32,
    pub(super) group: u32,
    /// Its place among this tick's bodies.
    #[serde(skip)]
    pub(super) slot: u32,
    pub(super) planner: PlannerId,
    pub(super) layers: u8,
    pub(super) mode: Mode,
    /// Holds position, or is paused.
    pub(super) frozen: bool,
    pub(super) velocity_only: bool,
    /// Whether it means to stop at `aim`.
    pub(super) braking: bool,
    pub(super) chasing: bool,
    /// Whether it has stopped for good, rather than to wait for a route.
    pub(super) settled: bool,
    /// Whether it must take its bearings in this tick, though it is not its turn.
    pub(super) due: bool,
    /// Whether `position` was set by something other than a step.
    pub(super) jumped: bool,
}

impl Walker {
    /// Counts up in the order of spawning, and so is the same on every machine, unlike an `Entity`.
    pub fn id(&self) -> u32 {
        self.id
    }

    /// Where it is at the end of the last tick, without interpolation.
    pub fn position(&self) -> Vec2 {
        self.position
    }

    /// Cells a second.
    pub fn velocity(&self) -> Vec2 {
        self.step.velocity
    }

    /// The point that it is heading for just now.
    pub fn aim(&self) -> Vec2 {
        self.aim
    }

    /// How hemmed in it is: about the number of bodies that touch it.
    pub fn crowding(&self) -> f32 {
        self.step.crowding
    }

    /// Whether it is at rest and costs next to nothing.
    pub fn is_asleep(&self) -> bool {
        self.mode == Mode::Asleep
    }

    /// A number from 0 to 1 that is its own, and another for each `throw`.
    pub(super) fn dice(&self, throw: u32) -> f32 {
        let mixed = (self.id.wrapping_mul(0x9E37_79B9) ^ throw.wrapping_mul(0x85EB_CA6B)).wrapping_mul(0xC2B2_AE35);
        (mixed >> 16) as f32 / 65536.0
    }

    pub(super) fn is_under_way(&self) -> bool {
        matches!(self.mode, Mode::Walking | Mode::Far)
    }

    pub(super) fn wake(&mut self) {
        if self.mode == Mode::Asleep {
            self.mode = Mode::Resting;
        }
        self.due = true;
    }

    pub(super) fn stand(&mut self) {
        if self.mode != Mode::Off {
            (self.mode, self.aim, self.due) = (Mode::Resting, self.position, true);
        }
    }

    pub(super) fn jump_to(&mut self, position: Vec2) {
        (self.position, self.previous, self.aim, self.due) = (position, position, position, true);
    }
}

/// The stop that an agent is making for.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Order {
    pub stop: Stop,
    pub terms: Terms,
    pub goals: Goals,
    /// In cells.
    pub range: f32,
    /// In cells a second.
    pub top_speed: f32,
    /// Whether more stops follow.
    pub passing: bool,
    /// How it ended, if it has.
    pub outcome: Option<Outcome>,
}

impl Order {
    /// The same for all orders to one goal, and never 0.
    pub fn group(&self) -> u32 {
        self.goals.fingerprint() as u32 | 1
    }
}

/// Where an agent that has stopped belongs.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Home {
    pub place: Vec2,
    /// How far from there it is content.
    pub leash: f32,
    /// How often it has lately set out to go back.
    pub returns: u8,
}

impl Home {
    /// How far, in radii, an agent may be nudged without going back.
    pub const PLAY: f32 = 0.4;
}

/// A request that the scheduler has not yet answered.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Pending {
    /// `None` until the next dispatch.
    pub ticket: Option<Ticket>,
    pub since_tick: u64,
    pub purpose: Purpose,
}

/// What an answer will be used for.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) enum Purpose {
    Route,
    /// To replace the part of the route between two waypoints.
    Splice([usize; 2]),
    /// To replace the route, if it keeps out of a jam.
    Detour(Area),
}

/// An agent's route and how it is getting on, in cells. It comes with [`Agent`](super::Agent), and
/// is read-only.
#[derive(Component, Clone, Debug, Default, Serialize, Deserialize)]
#[component(on_remove = super::desk::withdraw)]
pub struct Journey {
    pub(super) order: Option<Order>,
    pub(super) orders_taken: u32,
    pub(super) route: Route,
    /// The waypoint being walked to.
    pub(super) next: usize,
    /// The length of the route beyond that waypoint.
    pub(super) beyond: f32,
    pub(super) pending: Option<Pending>,
    /// Whether most of the route has yet to be smoothed.
    pub(super) rough: bool,
    /// Whether it should plan again when it next may.
    pub(super) outdated: bool,
    /// How far its goal has moved since it planned.
    pub(super) drift: f32,
    /// Seconds since it last asked for a route.
    pub(super) route_age: f32,
    /// The least way that has been left, and the seconds since that last fell.
    pub(super) least_left: f32,
    pub(super) stalled: f32,
    /// How wide it is taking the next corner.
    pub(super) berth: f32,
    /// Seconds for which it goes before those who have yet to enter the passage that it is leaving.
    pub(super) leaving: f32,
    pub(super) passage: super::right_of_way::Standing,
    /// Its rank in disputes over single-file passages.
    pub(super) rank: i64,
    pub(super) retreats: u8,
    pub(super) home: Option<Home>,
    /// Whether the route leads home, rather than to the order's goal.
    pub(super) homing: bool,
    /// Seconds spent at rest, or on a link.
    pub(super) timer: f32,
    pub(super) surveyed_tick: u64,
    /// Its give before impatience and idleness are counted.
    pub(super) lightness: f32,
}

impl Journey {
    /// The route that it is following; empty if it has none.
    pub fn route(&self) -> &Route {
        &self.route
    }

    /// The waypoints that it has yet to pass.
    pub fn ahead(&self) -> &[Vec2] {
        self.route.waypoints.get(self.next..).unwrap_or_default()
    }

    /// What its order asks the scheduler for.
    pub fn request(&self) -> Option<(&Goals, Priority)> {
        self.order.as_ref().map(|order| (&order.goals, order.terms.priority))
    }

    /// The tick at which it asked for a route that has not yet come.
    pub fn waiting_since(&self) -> Option<u64> {
        self.pending.map(|pending| pending.since_tick)
    }

    /// Seconds for which it has got no nearer to its goal.
    pub fn stalled(&self) -> f32 {
        self.stalled
    }

    /// The length of the way left from `position`.
    #[inline]
    pub(super) fn left(&self, position: Vec2) -> f32 {
        self.ahead().first().map_or(0.0, |next| next.distance(position) + self.beyond)
    }

    pub(super) fn head_for(&mut self, waypoint: usize) {
        self.next = waypoint;
        self.beyond = self.route.legs_from(waypoint).map(|[a, b]| a.distance(b)).sum();
        self.berth = 0.0;
    }

    /// The same as heading for the next waypoint, at no cost however long the route.
    pub(super) fn pass_waypoint(&mut self) {
        if let ([a, b, ..], None) = (self.ahead(), self.route.link_at(self.next)) {
            self.beyond = (self.beyond - a.distance(*b)).max(0.0);
        }
        self.next += 1;
    }

    /// The order, unless it has ended.
    pub(super) fn live_order(&self) -> Option<&Order> {
        self.order.as_ref().filter(|order| order.outcome.is_none())
    }
}
