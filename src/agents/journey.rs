//! The state of an agent that only some ticks touch. What few agents need at a time is boxed.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::order::Order;
use super::rank::Rank;
use super::right_of_way::Standing;
use super::{Outcome, Walker};
use crate::grid::Area;
use crate::scheduler::{Priority, Ticket};
use crate::search::{Goals, Route, RouteStatus};

/// A route with more waypoints left than this is shelved, and rejoined this many further on.
const LONG_ROUTE: usize = 64;
const REJOINING: usize = 16;

/// Where an agent that has stopped belongs.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Home {
    pub place: Vec2,
    /// How far from there it is content.
    pub leash: f32,
    /// How often it has lately set out to go back.
    pub returns: u8,
    /// And to force its way out of a dead end.
    pub sorties: u8,
}

impl Home {
    /// How far, in radii, an agent may be nudged without going back.
    pub const PLAY: f32 = 0.4;

    pub fn new(place: Vec2, leash: f32) -> Self {
        Self { place, leash, returns: 0, sorties: 0 }
    }
}

/// A request that the scheduler has not yet answered.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Pending {
    /// `None` until the next dispatch.
    pub ticket: Option<Ticket>,
    pub since_tick: u64,
    pub purpose: Purpose,
}

/// What an answer will be used for.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) enum Purpose {
    Route,
    /// To replace the part of the route between two waypoints.
    Splice([usize; 2]),
    /// To replace the route, if it keeps out of a jam.
    Detour(Area),
    /// To lead to the start of this route.
    Rejoin(Box<Route>),
}

/// What a walker keeps only at a single-file passage.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
struct Dispute {
    standing: Standing,
    /// The far part of a long route, put by during a retreat.
    shelved: Route,
}

/// An agent's route and how it is getting on, in cells. It comes with [`Agent`](super::Agent), and
/// is read-only.
#[derive(Component, Clone, Debug, Default, Serialize, Deserialize)]
#[component(on_remove = super::desk::withdraw)]
pub struct Journey {
    pub(super) order: Option<Order>,
    /// The serial number of the destination that it has taken up.
    pub(super) serial: u32,
    pub(super) route: Route,
    /// The waypoint being walked to.
    next: u32,
    /// The length of the route beyond that waypoint.
    pub(super) beyond: f32,
    pub(super) pending: Option<Box<Pending>>,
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
    dispute: Option<Box<Dispute>>,
    /// Its rank in disputes over single-file passages.
    pub(super) rank: Rank,
    pub(super) home: Option<Box<Home>>,
    /// Whether the route leads home, rather than to the order's goal.
    pub(super) homing: bool,
    /// Seconds spent at rest, or on a link.
    pub(super) timer: f32,
    /// The low bits of the tick of its last survey.
    pub(super) surveyed_tick: u8,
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
        self.route.waypoints.get(self.next()..).unwrap_or_default()
    }

    /// What its order asks the scheduler for.
    pub fn request(&self, walker: &Walker) -> Option<(Goals, Priority)> {
        self.order.as_ref().map(|order| (order.goals(walker.radius), order.priority))
    }

    /// The tick at which it asked for a route that has not yet come.
    pub fn waiting_since(&self) -> Option<u64> {
        self.pending.as_ref().map(|pending| pending.since_tick)
    }

    /// Seconds for which it has got no nearer to its goal.
    pub fn stalled(&self) -> f32 {
        self.stalled
    }

    #[inline]
    pub(super) fn next(&self) -> usize {
        self.next as usize
    }

    /// The waypoint that the leg being walked starts from.
    #[inline]
    pub(super) fn last_passed(&self) -> Vec2 {
        self.route.waypoints[self.next().saturating_sub(1)]
    }

    /// Whether a link is entered at the waypoint being walked to.
    #[inline]
    pub(super) fn is_nearing_link(&self) -> bool {
        self.route.link_at(self.next()).is_some()
    }

    #[inline]
    pub(super) fn standing(&self) -> Standing {
        self.dispute.as_ref().map(|dispute| dispute.standing).unwrap_or_default()
    }

    #[inline]
    pub(super) fn set_standing(&mut self, standing: Standing) {
        if standing == Standing::default() {
            self.dispute = None;
        } else {
            self.dispute.get_or_insert_default().standing = standing;
        }
    }

    /// Its own rank, or the one that it retreats with.
    pub(super) fn present_rank(&self) -> Rank {
        self.standing().retreating.unwrap_or(self.rank)
    }

    /// Puts a long route by, as rejoining it is much cheaper than planning it again.
    pub(super) fn shelve_route(&mut self) {
        let is_final =
            self.route.status == RouteStatus::Found && self.pending.is_none() && !self.outdated && !self.rough;
        if is_final
            && self.ahead().len() > LONG_ROUTE
            && self.route.hops.is_empty()
            && self.standing().retreating.is_none()
        {
            let mut shelved = std::mem::take(&mut self.route);
            shelved.waypoints.drain(..self.next() + REJOINING);
            self.dispute.get_or_insert_default().shelved = shelved;
        }
    }

    pub(super) fn take_shelved(&mut self) -> Option<Route> {
        Some(std::mem::take(&mut self.dispute.as_mut()?.shelved)).filter(|route| !route.waypoints.is_empty())
    }

    pub(super) fn drop_route(&mut self) {
        (self.route, self.next, self.dispute) = default();
        (self.homing, self.outdated, self.rough, self.stalled) = default();
    }

    pub(super) fn outcome(&self) -> Option<Outcome> {
        self.order.as_ref()?.outcome
    }

    /// The length of the way left from `position`.
    #[inline]
    pub(super) fn left(&self, position: Vec2) -> f32 {
        self.ahead().first().map_or(0.0, |next| next.distance(position) + self.beyond)
    }

    pub(super) fn start_on(&mut self, route: Route, length: f32) {
        (self.route, self.next, self.beyond, self.berth) = (route, 0, length, 0.0);
    }

    pub(super) fn head_for(&mut self, waypoint: usize) {
        self.next = waypoint as u32;
        self.beyond = self.route.legs_from(waypoint).map(|[a, b]| a.distance(b)).sum();
        self.berth = 0.0;
    }

    /// The same as heading for the next waypoint, at no cost however long the route.
    pub(super) fn pass_waypoint(&mut self) {
        if let ([a, b, ..], false) = (self.ahead(), self.is_nearing_link()) {
            self.beyond = (self.beyond - a.distance(*b)).max(0.0);
        }
        self.next += 1;
    }

    /// The order, unless it has ended.
    pub(super) fn live_order(&self) -> Option<&Order> {
        self.order.as_ref().filter(|order| order.outcome.is_none())
    }
}
