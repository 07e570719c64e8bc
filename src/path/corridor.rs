//! A route, and an agent's place on it.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use crate::grid::{Floor, LinkId};
use crate::search::{Hop, Outline, Route, RouteStatus, Tiles, nearest_on};

/// Two routes are much the same if their lengths differ by less than this many cells.
const SAME_LENGTH: f32 = 4.0;
/// About the most waypoints that a way through the traffic adds.
const USUAL_GUIDES: usize = 10;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Corridor {
    route: Route,
    /// The waypoint being walked to.
    next: u32,
    /// The length of the route beyond that waypoint.
    beyond: f32,
    /// Where an edit might matter.
    pub(super) tiles: Tiles,
    /// The least way that has been left, and the seconds since that last fell.
    least_left: f32,
    stalled: f32,
    /// Whether most of the route has yet to be smoothed.
    pub(super) is_rough: bool,
    /// How many of the first waypoints were placed for the traffic, and so are not to be cut.
    guides: u16,
}

impl Corridor {
    #[inline]
    pub fn route(&self) -> &Route {
        &self.route
    }

    /// The waypoints that are yet to be passed.
    #[inline]
    pub fn ahead(&self) -> &[Vec2] {
        self.route.waypoints.get(self.next()..).unwrap_or_default()
    }

    /// The same, as far as the next link.
    #[inline]
    pub fn ahead_on_foot(&self) -> &[Vec2] {
        let link = self.route.hops.iter().find(|hop| hop.waypoint >= self.next());
        link.map_or(self.ahead(), |hop| &self.route.waypoints[self.next()..=hop.waypoint])
    }

    #[inline]
    pub fn next(&self) -> usize {
        self.next as usize
    }

    /// The waypoint that the leg being walked starts from.
    #[inline]
    pub fn last_passed(&self) -> Vec2 {
        self.route.waypoints[self.next().saturating_sub(1)]
    }

    /// Whether a link is entered at the waypoint being walked to.
    #[inline]
    pub fn is_nearing_link(&self) -> bool {
        self.route.link_at(self.next()).is_some()
    }

    /// Both sides of the seam that ends the way [on foot](Self::ahead_on_foot), if one does.
    #[inline]
    pub(super) fn seam_ahead(&self) -> Option<[Vec2; 2]> {
        let hop =
            self.route.hops.iter().find(|hop| hop.waypoint >= self.next()).filter(|it| it.link == LinkId::SEAM)?;
        self.route.waypoints[hop.waypoint..].first_chunk().copied()
    }

    /// Moves all up to the next link or seam to another sheet.
    pub(super) fn shift(&mut self, by: Vec2) {
        let end = self.next() + self.ahead_on_foot().len();
        self.route.waypoints[..end].iter_mut().for_each(|waypoint| *waypoint += by);
        self.tiles = Tiles::of(&self.route);
    }

    /// The same, and joins it to what lies beyond the seam, for a walker that comes to be at a `position`.
    pub(super) fn cross_seam(&mut self, by: Vec2, position: Vec2, floor: &Floor, radius: f32) {
        self.shift(by);
        let (seam, left_before) = (self.next() + self.ahead_on_foot().len() - 1, self.left(position));
        let before = if seam > self.next() { self.route.waypoints[seam - 1] } else { position };
        let after = self.route.waypoints.get(seam + 2).filter(|_| self.route.link_at(seam + 1).is_none());
        let is_straight = |&after: &Vec2| floor.is_clear(before, after, radius) && floor.is_plain(before, after);
        let dropped = 1 + usize::from(after.is_some_and(is_straight));
        self.route.waypoints.drain(seam..seam + dropped);
        let later = self.route.hops.iter().filter(|hop| hop.waypoint > seam);
        let later = later.map(|hop| Hop { waypoint: hop.waypoint - dropped, ..*hop });
        self.route.hops = self.route.hops.iter().copied().filter(|hop| hop.waypoint < seam).chain(later).collect();
        self.guides = self.guides.min(seam as u16);
        self.head_for(self.next());
        self.least_left += self.left(position) - left_before;
    }

    #[inline]
    pub fn beyond(&self) -> f32 {
        self.beyond
    }

    /// The length of the way left from `position`.
    #[inline]
    pub fn left(&self, position: Vec2) -> f32 {
        self.ahead().first().map_or(0.0, |next| next.distance(position) + self.beyond)
    }

    /// Seconds for which the agent has got no nearer to the end.
    #[inline]
    pub fn stalled(&self) -> f32 {
        self.stalled
    }

    /// Getting nearer by `enough` is progress, and anything less adds to the stall.
    #[inline]
    pub fn note_progress(&mut self, position: Vec2, enough: f32, stride: f32, elapsed: f32) {
        let gain = self.least_left - self.left(position);
        if gain > enough {
            self.measure_from(position);
        }
        // More than it can have walked comes of a change of waypoints.
        self.stalled = if (enough..enough + stride).contains(&gain) { 0.0 } else { self.stalled + elapsed };
    }

    pub(super) fn measure_from(&mut self, position: Vec2) {
        self.least_left = self.left(position);
    }

    pub(super) fn clear(&mut self, tiles: Tiles) {
        *self = Self { tiles, least_left: self.least_left, ..default() };
    }

    /// Starts on a route from wherever the agent has got to while it waited.
    pub(super) fn start(&mut self, route: Route, outline: Outline, position: Vec2, floor: &Floor) {
        let (mut next, mut walked, mut nearest) = (1, 0.0, f32::INFINITY);
        let moved = position.distance(route.waypoints[0]);
        let before_links = route.hops.first().map_or(usize::MAX, |hop| hop.waypoint);
        for (leg, [a, b]) in route.legs_from(0).enumerate().take(before_links) {
            let meeting = nearest_on([a, b], position);
            if position.distance(meeting) < nearest && (leg == 0 || floor.is_clear(position, meeting, 0.0)) {
                (next, nearest) = (leg + 1, position.distance(meeting));
            }
            walked += a.distance(b);
            if walked > 2.0 * moved {
                break;
            }
        }
        *self = Self { route, next: 0, beyond: outline.length, tiles: outline.tiles, guides: 0, ..*self };
        (0..next.min(before_links)).for_each(|_| self.pass_waypoint());
        // Much the same route again must not pass for progress.
        let left = self.left(position);
        let is_same = self.stalled > 0.0 && (left - self.least_left).abs() < SAME_LENGTH;
        self.least_left = if is_same { self.least_left.min(left) } else { left };
    }

    pub(super) fn head_for(&mut self, waypoint: usize) {
        self.next = waypoint as u32;
        self.beyond = self.route.legs_from(waypoint).map(|[a, b]| a.distance(b)).sum();
    }

    /// The same as heading for the next waypoint, at no cost however long the route.
    pub(super) fn pass_waypoint(&mut self) {
        if let ([a, b, ..], false) = (self.ahead(), self.is_nearing_link()) {
            self.beyond = (self.beyond - a.distance(*b)).max(0.0);
        }
        self.next += 1;
    }

    pub(super) fn finish_smoothing(&mut self, floor: &Floor, radius: f32) {
        self.is_rough = false;
        if self.route.hops.is_empty() {
            self.route.smooth_part(self.next()..self.route.waypoints.len(), floor, radius);
            self.head_for(self.next());
            self.tiles = Tiles::of(&self.route);
        }
    }

    /// Moves the end to a goal near by, and returns whether the way there was clear, and the way left before.
    pub(super) fn drag_end(&mut self, goal: Vec2, position: Vec2, floor: &Floor, radius: f32) -> (bool, f32) {
        let is_clear = self.route.status == RouteStatus::Found && self.route.extend_to(floor, goal, radius);
        let left_before = self.left(position);
        self.head_for(self.next());
        self.tiles = Tiles::of(&self.route);
        self.least_left += self.left(position) - left_before;
        (is_clear, left_before)
    }

    /// Whether the waypoint being walked to was placed for the traffic.
    #[inline]
    pub fn is_guided(&self) -> bool {
        self.next < self.guides.into()
    }

    #[inline]
    pub fn can_be_guided(&self) -> bool {
        !self.is_rough && !self.ahead().is_empty()
    }

    /// Follows `line` in the place of the next `replaced` waypoints, which must come before any link.
    pub fn guide(&mut self, line: &[Vec2], replaced: usize) {
        let (left_before, passed) = (self.left(line[0]), self.next());
        self.route.waypoints.splice(..passed + replaced, line.iter().copied());
        let ahead = self.route.hops.iter().filter(|hop| hop.waypoint >= passed);
        self.route.hops =
            ahead.map(|hop| Hop { waypoint: hop.waypoint + line.len() - passed - replaced, ..*hop }).collect();
        self.head_for(1);
        (self.tiles, self.guides) = (Tiles::of(&self.route), line.len() as u16 - 1);
        self.least_left += self.left(line[0]) - left_before;
    }

    /// Drops the rest of its route for a straight line.
    pub fn go_straight(&mut self, position: Vec2, end: Vec2) {
        (self.route.status, self.route.hops, self.is_rough) = (RouteStatus::Found, default(), false);
        self.guide(&[position, end], self.ahead().len());
    }

    /// Counts the time without progress from now.
    pub fn forgive_stall(&mut self) {
        self.stalled = 0.0;
    }

    /// Takes some seconds off the time without progress.
    pub fn excuse_stall(&mut self, seconds: f32) {
        self.stalled = (self.stalled - seconds).max(0.0);
    }

    /// Counts that time, and the way left, from now.
    pub fn start_afresh(&mut self, position: Vec2) {
        self.forgive_stall();
        self.measure_from(position);
    }

    /// So that a walk through traffic allocates once, rather than at every change of lane.
    pub fn make_room_for_guides(&mut self) {
        if self.guides == 0 {
            self.route.waypoints.reserve_exact(USUAL_GUIDES);
        }
    }
}
