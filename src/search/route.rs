//! The answer to a request.

use std::ops::Range;

use glam::Vec2;
use serde::{Deserialize, Serialize};

use super::seams::smooth_over_seams;
use super::smooth::smooth;
use crate::grid::{Floor, LinkId};

/// A body joins another's route from this many cells away at most, and this share of the way left.
const JOINING_DISTANCE: f32 = 3.0;
const JOINING_SHARE: f32 = 0.03;

/// The point of a leg that is nearest to `point`.
#[inline]
pub(crate) fn nearest_on([a, b]: [Vec2; 2], point: Vec2) -> Vec2 {
    a + (b - a) * ((point - a).dot(b - a) / a.distance_squared(b).max(1e-12)).clamp(0.0, 1.0)
}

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

/// A line for a body's centre to follow: in cells, unless a [`NavGrid`](crate::NavGrid) was asked for it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Route<P = Vec2> {
    /// Whether it gets there.
    pub status: RouteStatus,
    /// Both ends and every turn; empty if there is no route.
    pub waypoints: Vec<P>,
    /// The legs that take links, in order.
    pub hops: Box<[Hop]>,
}

impl Default for Route {
    fn default() -> Self {
        Self { status: RouteStatus::Unreachable, waypoints: Vec::new(), hops: Box::default() }
    }
}

impl Route {
    /// A route that gets there, and takes no link.
    pub(crate) fn through(waypoints: impl Into<Vec<Vec2>>) -> Self {
        Self { status: RouteStatus::Found, waypoints: waypoints.into(), hops: Box::default() }
    }

    /// The same route, pulled taut round corners at `radius` wherever that costs no more.
    pub fn smoothed(&self, floor: &Floor, radius: f32) -> Self {
        if self.hops.iter().any(|hop| hop.link == LinkId::SEAM) {
            return smooth_over_seams(self, floor, radius);
        }
        let mut taut = Self { status: self.status, waypoints: Vec::new(), hops: self.hops.clone() };
        for (index, stretch) in self.stretches().enumerate() {
            smooth(floor, radius, &self.waypoints[stretch], &mut taut.waypoints);
            if let Some(hop) = taut.hops.get_mut(index) {
                hop.waypoint = taut.waypoints.len() - 1;
            }
        }
        taut
    }

    /// Pulls just some waypoints taut. It must have no links.
    pub(crate) fn smooth_part(&mut self, part: Range<usize>, floor: &Floor, radius: f32) {
        let mut waypoints = self.waypoints[..part.start].to_vec();
        smooth(floor, radius, &self.waypoints[part.clone()], &mut waypoints);
        waypoints.extend(&self.waypoints[part.end..]);
        self.waypoints = waypoints;
    }

    /// The distance walked.
    pub fn length(&self) -> f64 {
        self.legs_from(0).map(|[a, b]| a.as_dvec2().distance(b.as_dvec2())).fold(0.0, |sum, leg| sum + leg)
    }

    /// Its cost over a floor, links included. A cell's length of plain ground costs 1.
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

    /// This route for a body at `from`, if that is at its start or, on a long one, close beside it.
    pub(crate) fn joined(&self, floor: &Floor, from: Vec2, radius: f32) -> Option<Self> {
        let walked = &self.waypoints[..self.hops.first().map_or(self.waypoints.len(), |hop| hop.waypoint + 1)];
        let meetings = walked.windows(2).map(|leg| nearest_on([leg[0], leg[1]], from)).enumerate();
        let (leg, meeting) = meetings.min_by_key(|(_, meeting)| meeting.distance_squared(from).to_bits())?;
        let allowed = JOINING_DISTANCE.min(from.distance(walked[walked.len() - 1]) * JOINING_SHARE);
        if from.distance(meeting) > allowed && floor.spot_at(from) != floor.spot_at(walked[0]) {
            return None;
        }
        let direct = floor.is_uniform() && floor.is_clear(from, walked[leg + 1], radius);
        if !direct && !floor.is_clear(from, meeting, radius) {
            return None;
        }
        let lead_in = if direct { &[from][..] } else { &[from, meeting] };
        let hops = self.hops.iter().map(|hop| Hop { waypoint: hop.waypoint + lead_in.len() - (leg + 1), ..*hop });
        Some(Self {
            status: self.status,
            waypoints: [lead_in, &self.waypoints[leg + 1..]].concat(),
            hops: hops.collect(),
        })
    }

    /// Moves the end to a goal near by, or adds a leg to it. Says whether either was clear.
    pub(crate) fn extend_to(&mut self, floor: &Floor, goal: Vec2, radius: f32) -> bool {
        let [.., corner, end] = self.waypoints[..] else { return false };
        let no_dearer =
            || floor.line_cost(corner, goal) <= floor.line_cost(corner, end) + floor.line_cost(end, goal) + 0.01;
        if self.link_at(self.waypoints.len() - 2).is_none() && floor.is_clear(corner, goal, radius) && no_dearer() {
            self.waypoints.pop();
        } else if !floor.is_clear(end, goal, radius) {
            return false;
        }
        self.waypoints.push(goal);
        true
    }

    /// The same route in other points, in which a seam is none.
    pub fn mapped<P>(&self, point: impl Fn(Vec2) -> P) -> Route<P> {
        let (mut waypoints, mut hops) = (Vec::with_capacity(self.waypoints.len()), Vec::new());
        for (index, &waypoint) in self.waypoints.iter().enumerate() {
            match self.link_at(index) {
                Some(LinkId::SEAM) => continue,
                link => hops.extend(link.map(|link| Hop { waypoint: waypoints.len(), link })),
            }
            waypoints.push(point(waypoint));
        }
        Route { status: self.status, waypoints, hops: hops.into() }
    }

    /// The runs of waypoints between links.
    pub(super) fn stretches(&self) -> impl Iterator<Item = Range<usize>> {
        let ends = self.hops.iter().map(|hop| hop.waypoint + 1).chain([self.waypoints.len()]);
        ends.scan(0, |start, end| Some(std::mem::replace(start, end)..end))
    }
}
