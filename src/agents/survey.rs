//! An agent takes its bearings: where to aim for the next few ticks, and what to report.
//!
//! This runs in parallel, so it changes only the agent's own state. Whatever touches others is left
//! as a [`Note`].

use bevy::prelude::*;
use smallvec::SmallVec;

use super::desk::Clock;
use super::edits::is_held;
use super::groups::{Group, Groups};
use super::passages::{Lookout, Sample};
use super::right_of_way::ASKING_DISTANCE;
use super::traffic::{self, Stretch, Traffic};
use super::walker::{Home, Mode};
use super::{Journey, NavGrid, Walker};
use crate::avoidance::{AvoidanceMode, Step};
use crate::grid::{Floor, cell_of};
use crate::knob;
use crate::scheduler::PathScheduler;
use crate::search::{Planner, nearest_on};

/// Each agent takes its bearings once in this many ticks, and whenever it reaches its aim.
pub(super) const PERIOD: u64 = 8;
/// A disc that grazes a corner slides round it, so a walker may cut it by this much of its radius.
const SLIM: f32 = 0.7;
/// How far ahead a walker looks for passages, in cells.
const LOOK_AHEAD: usize = 9;
/// The least time between one agent's searches, unless it is given a new order.
const SEARCH_SECONDS: f32 = 0.5;
/// How far from its route an agent may be pushed before it plans afresh, in cells.
const STRAY: f32 = 10.0;
/// Seconds without progress after which a walker settles for where it is, if that will do.
const SETTLING_SECONDS: f32 = 1.5;
/// Seconds without progress between attempts to plan round a jam.
const JAM_SECONDS: f32 = 3.0;
/// Seconds without progress after which a crowd counts as having no way through.
const DESPAIR_SECONDS: f32 = 60.0;
/// Seconds of peace before a displaced agent goes back, and how often in a row it tries.
const CALM_SECONDS: f32 = 0.5;
const MOST_RETURNS: u8 = 6;

/// What a survey leaves for the serial part of the tick.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Note {
    /// It has got to the end of its route, or as near as it needs.
    Finished,
    /// It has come within its order's range.
    InRange,
    Blocked,
    Replan,
    /// It is stuck, and this is where.
    Jam(Vec2),
    /// Others have the same goal.
    HasCompany,
    /// It wants a single-file passage.
    Petition,
    EnterLink,
    LeaveLink,
    GoHome,
    Chase,
    Teleported,
    OffGrid,
}

/// What all agents see in one tick.
pub(super) struct Outlook<'a> {
    pub clock: &'a Clock,
    pub groups: &'a Groups,
    pub traffic: &'a Traffic,
    pub scheduler: &'a PathScheduler,
}

pub(super) struct Survey<'a> {
    pub walker: &'a mut Walker,
    pub journey: &'a mut Journey,
    pub grid: &'a NavGrid,
    pub planner: &'a Planner,
    pub outlook: &'a Outlook<'a>,
    /// Whether this is its turn in the period, rather than an extra survey.
    pub regular: bool,
    pub notes: SmallVec<[Note; 2]>,
    pub announcements: &'a mut Vec<(Stretch, u32)>,
}

impl Survey<'_> {
    pub fn run(&mut self) {
        let clock = self.outlook.clock;
        let ticks = clock.tick - std::mem::replace(&mut self.journey.surveyed_tick, clock.tick);
        let elapsed = ticks.min(PERIOD) as f32 * clock.seconds;
        self.journey.route_age += elapsed;
        self.journey.leaving = (self.journey.leaving - elapsed).max(0.0);
        if let Some(home) = self.journey.home.as_mut().filter(|_| self.walker.step.meets_walker) {
            home.returns = 0;
        }
        (self.walker.due, self.walker.braking) = (false, true);
        self.pace();
        if self.walker.step.meets_companion && self.outlook.groups.get(self.walker.group).is_none() {
            self.notes.push(Note::HasCompany);
        }
        match self.walker.mode {
            Mode::Crossing => self.cross(elapsed),
            _ if self.walker.frozen => self.freeze(),
            _ if self.floor().is_wall(cell_of(self.walker.position)) => self.leave_wall(),
            Mode::Far => {
                self.stride();
                self.walk(elapsed);
            }
            Mode::Walking => self.walk(elapsed),
            _ => self.rest(elapsed),
        }
        // An answer is lost if it comes while its agent is disabled.
        let lost = |ticket| !self.outlook.scheduler.is_open(ticket);
        if self.journey.pending.is_some_and(|pending| pending.ticket.map_or(pending.since_tick + 1 < clock.tick, lost))
        {
            self.notes.push(Note::Replan);
        }
    }

    fn floor(&self) -> &Floor {
        self.planner.floor()
    }

    fn sees(&self, point: Vec2) -> bool {
        self.floor().is_clear(self.walker.position, point, self.walker.radius * SLIM)
    }

    fn pace(&mut self) {
        let ground = self.grid.ground(self.grid.terrain(cell_of(self.walker.position)));
        let top_speed = self.journey.live_order().map_or(f32::MAX, |order| order.top_speed);
        self.walker.pace =
            self.walker.speed.min(top_speed) * if self.floor().profile().flies { 1.0 } else { ground.pace };
    }

    fn cross(&mut self, elapsed: f32) {
        self.journey.timer -= elapsed;
        self.walker.due = true;
        if self.journey.timer <= 0.0 {
            self.notes.push(Note::LeaveLink);
        }
    }

    fn freeze(&mut self) {
        (self.walker.aim, self.walker.give, self.walker.step.velocity) = (self.walker.position, 0.0, Vec2::ZERO);
        if self.walker.mode == Mode::Resting && !self.walker.chasing {
            self.walker.mode = Mode::Asleep;
        }
    }

    fn leave_wall(&mut self) {
        let (position, radius) = (self.walker.position, self.walker.radius);
        let way_out = self.planner.nearest_free(position, radius);
        (self.walker.aim, self.walker.braking, self.walker.due) =
            (way_out.unwrap_or(position), false, way_out.is_some());
        self.walker.give = self.journey.lightness / 16.0;
        self.journey.home = None;
    }

    /// Covers a whole period's distance along the route, heeding walls but no other agent.
    fn stride(&mut self) {
        let seconds = PERIOD as f32 * self.outlook.clock.seconds;
        let (start, mut length) = (self.walker.position, self.walker.pace * seconds);
        while let Some(&next) = self.journey.ahead().first() {
            let end = self.walker.position.move_towards(next, length);
            if !self.floor().is_clear(self.walker.position, end, self.walker.radius * 0.98) {
                // Off its line, as after a shove: ordinary steps will slide it clear.
                self.walker.mode = Mode::Walking;
                break;
            }
            length -= std::mem::replace(&mut self.walker.position, end).distance(end);
            if end != next || self.journey.ahead().len() == 1 || self.journey.route.link_at(self.journey.next).is_some()
            {
                break;
            }
            self.journey.pass_waypoint();
        }
        self.walker.step = Step { velocity: (self.walker.position - start) / seconds, ..default() };
        (self.walker.jumped, self.journey.passage.waiting_at) = (self.walker.position != start, None);
    }

    fn walk(&mut self, elapsed: f32) {
        self.pass_waypoints();
        let (position, radius) = (self.walker.position, self.walker.radius);
        let Some(&next) = self.journey.ahead().first() else { return self.notes.push(Note::Finished) };
        let (left, next) = (self.journey.left(position), self.place_in_group(next));
        let journey = &mut *self.journey;
        let was_stalled = journey.stalled;
        if left < journey.least_left - radius / 2.0 || journey.passage.waiting_at.is_some() {
            (journey.least_left, journey.stalled) = (left, 0.0);
        } else {
            (journey.least_left, journey.stalled) =
                (journey.least_left.min(left + 4.0 * radius), journey.stalled + elapsed);
        }
        self.walker.give = self.give();
        (self.walker.aim, self.walker.braking) = (next, self.journey.ahead().len() == 1 && !self.is_passing());

        if let Some(note) = self.ending(left, next) {
            return self.notes.push(note);
        }
        self.watch_route(next, was_stalled);
        if self.walker.mode == Mode::Walking
            && self.outlook.clock.settings.avoidance.mode != AvoidanceMode::None
            && self.walker.layers != 0
        {
            self.read_passages(next);
        }
    }

    /// On the last leg, its own place round the goal, or as much of the way there as is open.
    fn place_in_group(&self, next: Vec2) -> Vec2 {
        let gathering =
            self.journey.ahead().len() == 1 && self.journey.passage.retreating.is_none() && !self.journey.homing;
        let group = self.outlook.groups.get(self.walker.group).filter(|_| gathering && !self.walker.chasing);
        let Some(offset) = group.map(|group| group.offset(self.walker.position)) else { return next };
        // On the near side it walks on until it meets the others, so that no hollow is left.
        let heading = self.walker.step.velocity.normalize_or_zero();
        let offset = offset - heading * offset.dot(heading).min(0.0) * knob!(NEAR, 1.0);
        let open = |&place: &Vec2| self.floor().is_clear(next, place, self.walker.radius * SLIM) && self.sees(place);
        [1.0, 0.5].into_iter().map(|share| next + offset * share).find(open).unwrap_or(next)
    }

    fn is_passing(&self) -> bool {
        self.journey.live_order().is_some_and(|order| order.passing)
    }

    /// Impatience makes a walker firmer, and by a different amount for each, which breaks ties.
    fn give(&self) -> f32 {
        let temper = 1.0 + (self.walker.id.wrapping_mul(0x9E37_79B9) >> 24) as f32 / 128.0;
        let firmness = 1.0
            + f32::from(!self.journey.homing) * self.journey.stalled.min(knob!(IMPMAX, 3.0)) * temper * knob!(IMP, 1.0);
        let meekness = match self.journey.passage.waiting_at {
            Some(_) => knob!(WAITGIVE, 8.0),
            None if self.journey.passage.retreating.is_some() => 1.0 / knob!(RETG, 32.0),
            None if self.journey.homing => knob!(HOMEGIVE, 3.0),
            None if self.journey.leaving > 0.0 => 1.0 / knob!(LEAVE, 8.0),
            None => 1.0,
        };
        self.journey.lightness * meekness / firmness
    }

    /// Moves on past each waypoint that is reached, or that the next can be seen round.
    fn pass_waypoints(&mut self) {
        let (position, floor) = (self.walker.position, self.planner.floor());
        while let &[corner, after, ..] = self.journey.ahead()
            && self.journey.route.link_at(self.journey.next).is_none()
        {
            let before = self.journey.route.waypoints[self.journey.next.saturating_sub(1)];
            let (distance, onward) = (position.distance(corner), after - corner);
            // From far off, the next can only be in sight once the line of its leg is crossed.
            let crossed = onward.perp_dot(position - corner) * onward.perp_dot(before - corner) <= 0.0;
            let close = distance < self.walker.radius / 2.0 + self.walker.pace * self.outlook.clock.seconds;
            let no_dearer = || {
                let by_corner = floor.line_cost(position, corner) + floor.line_cost(corner, after);
                floor.is_uniform() || floor.line_cost(position, after) <= by_corner + 0.05
            };
            let worth_a_look = crossed || distance < 3.0 * self.walker.radius || self.journey.stalled > 0.5;
            if !(distance < self.walker.radius / 4.0 || worth_a_look && self.sees(after) && (close || no_dearer())) {
                break;
            }
            self.journey.pass_waypoint();
        }
    }

    /// Whether the walk is over, one way or another.
    fn ending(&mut self, left: f32, next: Vec2) -> Option<Note> {
        let (walker, journey) = (&*self.walker, &*self.journey);
        let (position, radius, stalled) = (walker.position, walker.radius, journey.stalled);
        if journey.route.link_at(journey.next).is_some() && position.distance(next) < radius + 0.3 {
            return Some(Note::EnterLink);
        }
        if journey.passage.retreating.is_some() || journey.homing {
            let near_enough =
                journey.home.filter(|_| journey.passage.retreating.is_none()).map_or(0.0, |home| home.leash - radius);
            return (left <= near_enough.max(radius / 4.0) || stalled > JAM_SECONDS).then_some(Note::Finished);
        }
        let order = journey.live_order()?;
        if order.goals.points.iter().any(|goal| goal.distance(position) <= order.range) {
            return Some(Note::InRange);
        }
        let pack_radius = self.outlook.groups.get(walker.group).map_or(0.0, Group::pack_radius);
        let tolerance = if order.passing || pack_radius > 0.0 { radius * knob!(TOL, 1.0) } else { radius / 4.0 };
        let there = position.distance(next) + journey.beyond < tolerance;
        let settling = stalled > SETTLING_SECONDS;
        let slowed = walker.step.velocity.dot((next - position).normalize_or_zero()) < walker.pace * knob!(SLOWED, 0.5);
        let gathered = walker.step.meets_settled && (stalled > knob!(SETTLE, 1.5) || slowed && left <= pack_radius)
            || order.passing && walker.step.meets_companion && left <= pack_radius;
        let goal_is_taken = settling && left < 3.0 * radius + 1.0 && !is_held(self.grid, [position, next])
            || settling && left < 2.5 * radius;
        if (there || gathered || goal_is_taken) && !journey.outdated && journey.pending.is_none() {
            return Some(Note::Finished);
        }
        let ahead = position + (next - position).clamp_length_max(2.0 * radius + 1.0);
        let barred = stalled > JAM_SECONDS + SETTLING_SECONDS && is_held(self.grid, [position, ahead]);
        (barred || stalled > DESPAIR_SECONDS).then_some(Note::Blocked)
    }

    /// Asks for a new route if this one no longer serves.
    fn watch_route(&mut self, next: Vec2, was_stalled: f32) {
        let (position, journey) = (self.walker.position, &*self.journey);
        let glance = position + (next - position).clamp_length_max(3.0);
        let leg = [journey.route.waypoints[journey.next.saturating_sub(1)], next];
        let lost = !self.floor().is_clear(position, glance, self.walker.radius * knob!(LOST, 0.3))
            || position.distance_squared(nearest_on(leg, position)) > STRAY * STRAY;
        let interval = self.outlook.clock.settings.scheduler.replan_interval;
        let stagger = 0.75 + (self.walker.id % 32) as f32 / 64.0;
        let due = lost || journey.outdated || interval > 0.0 && journey.route_age > interval * stagger;
        if journey.pending.is_some() || journey.passage.retreating.is_some() {
            return;
        }
        if (journey.stalled / JAM_SECONDS) as u32 > (was_stalled / JAM_SECONDS) as u32 {
            self.notes.push(Note::Jam(glance));
        } else if due && journey.route_age >= SEARCH_SECONDS {
            self.notes.push(Note::Replan);
        }
    }

    /// Shifts the aim into a lane, wide of a corner, or to a place to wait.
    fn read_passages(&mut self, next: Vec2) {
        let mut lookout = Lookout::new(self.planner.floor(), self.walker.position, self.journey);
        let ahead: SmallVec<[Sample; LOOK_AHEAD]> = lookout.by_ref().take(LOOK_AHEAD).collect();
        let throat = traffic::throat(&ahead);
        if let Some(throat) = throat.filter(|_| self.regular && !self.journey.homing) {
            traffic::announce(self.walker, &ahead, throat, lookout, self.announcements);
        }
        let single_file =
            |sample: &Sample| sample.section.is_some_and(|section| section.is_single_file(self.walker.radius));
        let standing = &mut self.journey.passage;
        if ahead.iter().take(ASKING_DISTANCE).any(single_file) {
            if self.regular || !standing.admitted && standing.waiting_at.is_none() {
                self.notes.push(Note::Petition);
            }
        } else {
            if standing.waiting_at.is_some() {
                self.notes.push(Note::Petition);
            }
            standing.admitted = false;
        }

        if let Some(place) = standing.waiting_at {
            (self.walker.aim, self.walker.braking) = (place, true);
        } else if (standing.admitted
            || self.outlook.traffic.is_two_way(self.walker, ahead.iter().filter_map(|sample| sample.section)))
            && self.relents()
        {
            let back =
                ahead.first().map_or(Vec2::ZERO, |sample| sample.heading.perp() * knob!(RELR, 0.5) - sample.heading);
            (self.walker.aim, self.walker.braking) = (self.walker.position + back, false);
        } else if let Some(lane) = self.lane(&ahead, throat) {
            (self.walker.aim, self.walker.braking) = (lane, false);
            if throat == Some(0) {
                self.journey.leaving = knob!(LEAVES, 2.0);
            }
        } else {
            self.take_corner_wide(next);
            if throat.is_none() && !self.journey.homing {
                self.veer();
            }
        }
    }

    /// In a deadlock, each walker steps back now and then, at times of its own. That loosens the
    /// knot as shaking would.
    fn relents(&self) -> bool {
        let spell = (self.outlook.clock.tick as f32 * self.outlook.clock.seconds / knob!(RELT, 1.5)) as u32;
        let dice =
            (self.walker.id.wrapping_mul(0x9E37_79B9) ^ spell.wrapping_mul(0x85EB_CA6B)).wrapping_mul(0xC2B2_AE35);
        self.journey.stalled > knob!(RELS, 4.0) && (dice >> 24) < (knob!(RELP, 0.4) * 256.0) as u32
    }

    /// Its lane in the throat or, if that is round a corner, in the first passage.
    fn lane(&self, ahead: &[Sample], throat: Option<usize>) -> Option<Vec2> {
        let (position, radius) = (self.walker.position, self.walker.radius);
        let first = ahead.iter().position(|sample| sample.section.is_some()).filter(|&first| Some(first) != throat);
        let lanes =
            throat.into_iter().chain(first).filter_map(|index| self.outlook.traffic.lane(self.walker, ahead, index));
        lanes.filter(|lane| self.journey.left(position) > lane.distance(position) + 1.0).find(|&lane| {
            // A step or two is worth taking even if it ends at a wall.
            lane.distance(position) < 2.1 * radius || self.sees(lane)
        })
    }

    /// Held up by a crowd on open ground, it bears right. A knot of people who all do so turns
    /// like a roundabout, and lets each out on the far side.
    fn veer(&mut self) {
        let Walker { position, aim, radius, pace, step, .. } = *self.walker;
        let (towards, distance) = (aim - position).normalize_and_length();
        let held_up = knob!(VEER0, 0.9) - step.velocity.dot(towards).max(0.0) / pace;
        let gathering =
            self.outlook.groups.get(self.walker.group).is_some_and(|group| distance < 2.0 * group.pack_radius());
        if step.crowding > knob!(VEERC, 2.0)
            && held_up > 0.0
            && distance > 8.0 * radius
            && !gathering
            && (self.journey.ahead().len() == 1 || distance > knob!(VEERD, 20.0))
        {
            let aside = position
                + (towards + towards.perp() * held_up * knob!(VEER, 1.5)).normalize() * (6.0 * radius + pace / 2.0);
            if self.sees(aside) {
                (self.walker.aim, self.walker.braking) = (aside, false);
            }
        }
    }

    /// A walker that the crowd has pushed outwards stays there, so a stream widens until it can
    /// round the corner abreast.
    fn take_corner_wide(&mut self, corner: Vec2) {
        let (position, radius) = (self.walker.position, self.walker.radius);
        let (&[_, after, ..], true) =
            (self.journey.ahead(), self.walker.step.crowding > 0.5 || self.journey.berth > 0.0)
        else {
            return;
        };
        let (towards, distance) = (corner - position).normalize_and_length();
        let outward = towards.perp() * -towards.perp_dot(after - corner).signum();
        let drift = self.walker.step.velocity.normalize_or(towards).dot(outward) * distance;
        let keep = if self.walker.step.crowding > 0.5 { knob!(KEEP, 1.0) } else { 0.5 };
        let mut berth = ((self.journey.berth + drift) / 2.0 * keep).min(distance).min(knob!(BERTH, 12.0) * radius);
        while berth > radius / 4.0 {
            let aim = corner + outward * berth;
            if self.floor().is_clear(corner, aim, radius * SLIM) && self.floor().is_clear(position, aim, radius * SLIM)
            {
                (self.walker.aim, self.journey.berth) = (aim, berth);
                return;
            }
            berth /= 2.0;
        }
        self.journey.berth = 0.0;
    }

    /// Makes way, goes back to its place once left in peace, and then falls asleep.
    fn rest(&mut self, elapsed: f32) {
        let (walker, journey) = (&mut *self.walker, &mut *self.journey);
        (walker.aim, walker.give) = (walker.position, journey.lightness * knob!(RESTGIVE, 8.0));
        if let (Some(home), Some(group)) = (&mut journey.home, self.outlook.groups.get(walker.group)) {
            home.leash = home.leash.max(group.pack_radius());
        }
        if self.regular
            && journey.order.as_ref().is_none_or(|order| order.outcome.is_some())
            && is_in_single_file(self.planner.floor(), walker)
        {
            self.notes.push(Note::Petition);
        }
        journey.timer =
            if walker.step.velocity == Vec2::ZERO && !walker.step.meets_walker { journey.timer + elapsed } else { 0.0 };
        if journey.timer < CALM_SECONDS || journey.pending.is_some() {
            return;
        }
        let settled = Home { place: walker.position, leash: Home::PLAY * walker.radius, returns: 0 };
        let home = journey.home.get_or_insert(settled);
        if home.place.distance(walker.position) > home.leash {
            if home.returns < MOST_RETURNS {
                home.returns += 1;
                return self.notes.push(Note::GoHome);
            }
            *home = Home { returns: home.returns, ..settled };
        }
        if !walker.chasing {
            walker.mode = Mode::Asleep;
        }
    }
}

fn is_in_single_file(floor: &Floor, walker: &Walker) -> bool {
    let widest = (4.1 * walker.radius) as i32;
    super::right_of_way::is_hemmed_in(floor, walker)
        || (0..2).any(|axis| floor.gap(cell_of(walker.position), axis, widest.min(27)).is_some())
}
