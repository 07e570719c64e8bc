//! Following a route: passing its waypoints, noticing when it fails, and knowing when to stop.

use bevy::prelude::*;

use super::groups::Group;
use super::obstacles::is_held;
use super::order::Order;
use super::passages::Lookout;
use super::survey::{Note, SLIM, Survey};
use super::walker::Mode;
use crate::avoidance::{AvoidanceMode, Touching};
use crate::search::{Tiles, nearest_on};

/// The least time between one agent's searches, unless it is given a new order.
const SEARCH_SECONDS: f32 = 0.5;
/// The time within which a route that came half smoothed is finished.
const SMOOTHING_SECONDS: f32 = 10.0;
/// How far from its route an agent may be pushed before it plans afresh, in cells.
const STRAY: f32 = 10.0;
/// How far ahead it makes sure that the way is open, in cells.
const GLANCE: f32 = 3.0;
/// Seconds without progress after which a walker settles for where it is, if that will do.
const SETTLING_SECONDS: f32 = 1.5;
/// Seconds without progress before it tries to plan round a jam. Each later try waits twice as long.
const JAM_SECONDS: f32 = 3.0;
/// Seconds without progress after which a crowd counts as having no way through.
const DESPAIR_SECONDS: f32 = 60.0;

/// How readily walkers give way, against 1 for one that is getting on well.
mod give {
    pub const WAITING: f32 = 10.0;
    pub const GOING_HOME: f32 = 3.0;
    pub const LEAVING_A_PASSAGE: f32 = 1.0 / 4.0;
    /// It has to get out of a corner past the very one that it is making room for.
    pub const RETREATING: f32 = 1.0 / 32.0;
}

impl Survey<'_> {
    pub fn walk(&mut self, elapsed: f32) {
        self.finish_smoothing();
        self.pass_waypoints();
        let Some(&waypoint) = self.journey.ahead().first() else { return self.notes.push(Note::Finished) };
        let (left, aim) = (self.journey.left(self.walker.position), self.place_in_group(waypoint));
        let journey = &mut *self.journey;
        if left < journey.least_left - self.walker.radius / 2.0 || journey.standing().waiting_at.is_some() {
            (journey.least_left, journey.stalled) = (left, 0.0);
        } else if !self.walker.shunted || journey.stalled < DESPAIR_SECONDS / 2.0 {
            // Standing aside for a long column must not end in despair.
            journey.stalled += elapsed;
        }
        let stops = journey.ahead().len() == 1 && journey.live_order().is_none_or(|order| !order.passing);
        (self.walker.aim, self.walker.braking, self.walker.give) = (aim, stops, self.give());

        if let Some(note) = self.ending(left, aim) {
            return self.notes.push(note);
        }
        self.watch_route(waypoint, elapsed);
        let meets_others = self.outlook.clock.settings.avoidance.mode != AvoidanceMode::None && self.walker.layers != 0;
        if self.walker.mode == Mode::Walking && meets_others && !self.walker.shunted {
            self.mind_the_crowd(elapsed);
        }
    }

    /// Each member of an army does this at a time of its own.
    fn finish_smoothing(&mut self) {
        let (floor, journey) = (self.floor(), &mut *self.journey);
        if journey.rough && journey.pending.is_none() && journey.route_age > SMOOTHING_SECONDS * self.walker.dice(3) {
            journey.rough = false;
            if journey.route.hops.is_empty() {
                journey.route.smooth_part(journey.next()..journey.route.waypoints.len(), floor, self.walker.radius);
                journey.head_for(journey.next());
                self.walker.tiles = Tiles::of(&journey.route);
            }
        }
    }

    /// Moves on past each waypoint that is reached, or that the next can be seen round.
    fn pass_waypoints(&mut self) {
        let (position, radius, floor) = (self.walker.position, self.walker.radius, self.floor());
        while let &[corner, after, ..] = self.journey.ahead()
            && !self.journey.is_nearing_link()
        {
            let before = self.journey.last_passed();
            let (distance, onward) = (position.distance(corner), after - corner);
            // From far off, the next can only be in sight once the line of its leg is crossed.
            let crossed = onward.perp_dot(position - corner) * onward.perp_dot(before - corner) <= 0.0;
            let worth_a_look = crossed || distance < 3.0 * radius || self.journey.stalled > 0.5;
            let no_dearer = || {
                let by_corner = || floor.line_cost(position, corner) + floor.line_cost(corner, after);
                let close = distance < radius / 2.0 + self.walker.pace * self.outlook.clock.seconds;
                close || floor.is_uniform() || floor.line_cost(position, after) <= by_corner() + 0.05
            };
            let wide_enough = nearest_on([position, after], corner).distance(corner) >= self.journey.berth * 0.8;
            if distance >= radius / 4.0 && !(worth_a_look && wide_enough && self.sees(after) && no_dearer()) {
                break;
            }
            self.journey.pass_waypoint();
        }
    }

    /// On the last leg, its own place round the goal, or as much of the way there as is open.
    fn place_in_group(&self, waypoint: Vec2) -> Vec2 {
        let gathering = |order: &Order| order.range == 0.0 && self.journey.standing().retreating.is_none();
        let Some(group) = self.outlook.groups.get(self.walker.group).filter(|_| self.journey.ahead().len() == 1) else {
            return waypoint;
        };
        if !self.journey.live_order().is_some_and(gathering)
            || self.journey.stalled > 2.0 * SETTLING_SECONDS && self.walker.step.crowding() < 1.0
            || self.walker.position.distance(waypoint) > group.horizon()
        {
            return waypoint;
        }
        // On the near side it walks on until it meets the others, so that no hollow is left.
        let leg = (waypoint - self.journey.last_passed()).normalize_or_zero();
        let (offset, heading) = (
            group.offset(self.walker.position),
            (leg + self.walker.step.velocity / self.walker.pace).normalize_or(leg),
        );
        let offset = offset - heading * offset.dot(heading).min(0.0);
        let open =
            |&place: &Vec2| self.floor().is_clear(waypoint, place, self.walker.radius * SLIM) && self.sees(place);
        [1.0, 0.5].into_iter().map(|share| waypoint + offset * share).find(open).unwrap_or(waypoint)
    }

    /// Impatience makes a walker firmer, and by a different amount for each, which breaks ties.
    fn give(&self) -> f32 {
        let journey = &*self.journey;
        let temper = if journey.homing { 0.0 } else { 1.5 + 3.0 * self.walker.dice(0) };
        let role = match journey.standing().waiting_at {
            Some(_) => give::WAITING,
            None if journey.standing().retreating.is_some() => give::RETREATING,
            None if journey.homing => give::GOING_HOME,
            None if journey.leaving > 0.0 => give::LEAVING_A_PASSAGE,
            None => 1.0,
        };
        journey.lightness * role / (1.0 + temper * journey.stalled.min(2.0))
    }

    /// Whether the walk is over, one way or another.
    fn ending(&self, left: f32, aim: Vec2) -> Option<Note> {
        let (position, radius, journey) = (self.walker.position, self.walker.radius, &*self.journey);
        if journey.is_nearing_link() && position.distance(aim) < radius + 0.3 {
            return Some(Note::EnterLink);
        }
        if journey.standing().retreating.is_some() || journey.homing {
            let home = journey.home.as_ref().filter(|_| journey.standing().retreating.is_none());
            let near_enough = home.map_or(0.0, |home| home.leash - radius).max(radius / 4.0);
            return (left <= near_enough || journey.stalled > JAM_SECONDS).then_some(Note::Finished);
        }
        let order = journey.live_order()?;
        if order.is_in_range(position, radius) {
            return Some(Note::InRange);
        }
        if self.is_there(order, left, aim) && !journey.outdated && journey.pending.is_none() {
            return Some(Note::Finished);
        }
        if journey.stalled > SETTLING_SECONDS && journey.pending.is_none() {
            let mut just_ahead = Lookout::new(self.floor(), position, journey).take(self.floor().span() as usize + 2);
            // Only a route that was planned since it came to a stop shows that there is no way round.
            if just_ahead.any(|sample| is_held(self.grid, [sample.point, sample.point + sample.heading / 2.0])) {
                return Some(if journey.route_age < journey.stalled { Note::Blocked } else { Note::Replan });
            }
        }
        (journey.stalled > DESPAIR_SECONDS).then_some(Note::Blocked)
    }

    /// Whether it is at the end of its route, or as near as those who got there first allow.
    fn is_there(&self, order: &Order, left: f32, aim: Vec2) -> bool {
        let (position, radius, stalled) = (self.walker.position, self.walker.radius, self.journey.stalled);
        let pack_radius = self.outlook.groups.get(self.walker.group).map_or(0.0, Group::pack_radius);
        let tolerance = if order.passing || pack_radius > 0.0 { radius } else { radius / 4.0 };
        let outside_by = left - order.range - pack_radius;
        let slowed = || self.walker.step.velocity.dot((aim - position).normalize_or_zero()) < self.walker.pace * 0.9;
        // Walls can keep a group from packing round its goal. The further out, the longer it tries.
        let gathered = outside_by <= 0.0 && slowed() || stalled > SETTLING_SECONDS + outside_by.max(0.0) / 2.0;
        let goal_is_taken = || {
            let end = self.journey.ahead().last().copied().unwrap_or(aim);
            left < 3.0 * radius + 1.0 && is_held(self.grid, [end; 2]) || left < 2.5 * radius
        };
        position.distance(aim) + self.journey.beyond < tolerance
            || self.meets(Touching::SETTLED) && gathered
            || self.meets(Touching::COMPANION) && order.passing && outside_by <= 0.0
            || stalled > SETTLING_SECONDS && goal_is_taken()
    }

    /// Asks for a new route if this one no longer serves.
    fn watch_route(&mut self, waypoint: Vec2, elapsed: f32) {
        let (position, journey) = (self.walker.position, &*self.journey);
        if journey.pending.is_some() || journey.standing().retreating.is_some() {
            return;
        }
        let (before, glance) = (journey.last_passed(), position.move_towards(waypoint, GLANCE));
        let walled_off =
            self.walker.mode != Mode::Far && !self.floor().is_clear(position, glance, self.walker.radius / 2.0);
        let can_go_back = journey.next() > 1 && journey.route.link_at(journey.next() - 1).is_none();
        if walled_off && can_go_back && position.distance(before) < GLANCE && self.sees(before) {
            self.journey.head_for(self.journey.next() - 1);
            return self.steer_for(before);
        }
        let strayed = position.distance_squared(nearest_on([before, waypoint], position)) > STRAY * STRAY;
        let interval = self.outlook.clock.settings.scheduler.replan_interval;
        let stale = interval > 0.0 && journey.route_age > interval * (0.75 + self.walker.dice(1) / 2.0);
        let tries = |stalled: f32| ((stalled / JAM_SECONDS) as u32).checked_ilog2();
        // The pack at its goal is no jam.
        if tries(journey.stalled) > tries(journey.stalled - elapsed) && !self.meets(Touching::SETTLED) {
            self.notes.push(Note::Jam(glance));
        } else if (walled_off || strayed || stale || journey.outdated) && journey.route_age >= SEARCH_SECONDS {
            self.notes.push(Note::Replan);
        }
    }
}
