//! The answer to a request.

use std::ops::Range;

use glam::Vec2;
use serde::{Deserialize, Serialize};

use super::smooth::smooth;
use crate::grid::{Floor, LinkId};

/// Whether a route gets there.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum RouteStatus {
    /// It ends at the goal.
    Found,
    /// The goal is in a wall or cut off; it ends at the nearest place that can be reached.
    Partial,
    /// There is no route.
    #[default]
    Unreachable,
}

/// A leg of a route that takes a link.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Hop {
    /// The waypoint at which the link is entered; it comes out at the next.
    pub waypoint: usize,
    /// The link.
    pub link: LinkId,
}

/// A line for a body's centre to follow, in cells.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Route {
    /// Whether it gets there.
    pub status: RouteStatus,
    /// Both ends and every turn; empty if there is no route.
    pub waypoints: Vec<Vec2>,
    /// The legs that take links, in order.
    pub hops: Vec<Hop>,
}

impl Route {
    /// A route of one leg.
    pub(crate) fn straight(from: Vec2, to: Vec2) -> Self {
        Self { status: RouteStatus::Found, waypoints: vec![from, to], hops: Vec::new() }
    }

    /// The same route, pulled taut round corners at `radius` wherever that costs no more.
    pub fn smoothed(&self, floor: &Floor, radius: f32) -> Self {
        let mut taut = Self { status: self.status, waypoints: Vec::new(), hops: self.hops.clone() };
        for (index, stretch) in self.stretches().enumerate() {
            smooth(floor, radius, &self.waypoints[stretch], &mut taut.waypoints);
            if let Some(hop) = taut.hops.get_mut(index) {
                hop.waypoint = taut.waypoints.len() - 1;
            }
        }
        taut
    }

    /// The distance walked.
    pub fn length(&self) -> f64 {
        self.legs_from(0).map(|[a, b]| a.as_dvec2().distance(b.as_dvec2())).fold(0.0, |sum, leg| sum + leg)
    }

    /// Its cost over a floor, links included.
    pub fn cost(&self, floor: &Floor) -> f32 {
        let links = self.hops.iter().filter_map(|hop| floor.link(hop.link)).map(|link| link.cost);
        self.legs_from(0).map(|[a, b]| floor.line_cost(a, b)).chain(links).sum()
    }

    /// The link that is entered at a waypoint, if any.
    #[inline]
    pub fn link_at(&self, waypoint: usize) -> Option<LinkId> {
        self.hops.iter().find(|hop| hop.waypoint == waypoint).map(|hop| hop.link)
    }

    /// The legs that are walked, from a waypoint on.
    pub(crate) fn legs_from(&self, first: usize) -> impl Iterator<Item = [Vec2; 2]> {
        let walked = (first..self.waypoints.len().saturating_sub(1)).filter(|&leg| self.link_at(leg).is_none());
        walked.map(|leg| [self.waypoints[leg], self.waypoints[leg + 1]])
    }

    /// The runs of waypoints between links.
    fn stretches(&self) -> impl Iterator<Item = Range<usize>> {
        let ends = self.hops.iter().map(|hop| hop.waypoint + 1).chain([self.waypoints.len()]);
        ends.scan(0, |start, end| Some(std::mem::replace(start, end)..end))
    }

    pub(crate) fn memory(&self) -> usize {
        self.waypoints.capacity() * size_of::<Vec2>() + self.hops.capacity() * size_of::<Hop>()
    }
}
