//! One agent's steering update: the mechanisms propose, and this chooses its intent.
//!
//! | From the highest | Intent |
//! |---|---|
//! | On a link, or frozen | Stay |
//! | Caught in a wall | Walk out |
//! | In a gridlock | The move that PIBT gave it |
//! | Without a route | Rest, or close ranks |
//! | With one | Wait for right of way; make room; back off; keep its lane; go round, unless its route is placed for the traffic; follow the route |
//!
//! It runs in parallel, so it changes only the agent's own state. Whatever touches others is left as an
//! [`Event`].

use bevy::prelude::*;
use smallvec::SmallVec;

use crate::agent::{Intent, Reason, Transition, Walker};
use crate::avoidance::{AvoidanceMode, Touching};
use crate::crowd::arrival::{self, Ending};
use crate::crowd::escape::{self, CallsForRoom};
use crate::crowd::gridlock::{self, Gridlocks, Turn};
use crate::crowd::lanes::{self, Stretch, Traffic};
use crate::crowd::resting::{self, Wish};
use crate::crowd::{CrowdState, Groups, Passages, Situation, corners, traffic};
use crate::grid::{Floor, cell_of};
use crate::path::{self, Journey, Lapse};
use crate::scheduler::PathScheduler;
use crate::world::{Clock, NavGrid};

/// What an agent leaves for the serial part of the tick.
#[derive(Clone, Copy, Debug)]
pub(super) enum Event {
    Ended(Ending),
    LeaveLink,
    Replan,
    /// It has been blocked for a while, and the way may be open by now.
    TryAgain,
    GoHome,
    /// Others have the same goal.
    HasCompany,
    /// It is in a wall, with a crowd in the way out.
    Trapped,
    /// It wants a single-file passage.
    Reserve,
    /// It is stuck among others in cramped ground.
    Gridlocked,
    Chase,
    Teleported,
    OffGrid,
}

/// What all agents see in one tick.
pub(super) struct Surroundings<'a> {
    pub clock: &'a Clock,
    pub scheduler: &'a PathScheduler,
    pub groups: &'a Groups,
    pub gridlocks: &'a Gridlocks,
    pub traffic: &'a Traffic,
    pub calls: &'a CallsForRoom,
}

pub(super) struct Arbiter<'a> {
    pub walker: &'a mut Walker,
    pub journey: &'a mut Journey,
    pub crowd: &'a mut CrowdState,
    pub grid: &'a NavGrid,
    pub floor: &'a Floor,
    pub around: &'a Surroundings<'a>,
    /// Whether this is its turn in the period, rather than an extra update.
    pub is_regular: bool,
    pub elapsed: f32,
    pub events: SmallVec<[Event; 2]>,
    /// Whether its route is due for a review against the traffic.
    pub wants_review: bool,
    pub announcements: &'a mut Vec<(Stretch, u32)>,
}

/// Borrows only the fields that it needs, which a method could not.
macro_rules! situation {
    ($it:ident, $intent:expr) => {
        &Situation {
            walker: $it.walker,
            journey: $it.journey,
            grid: $it.grid,
            floor: $it.floor,
            clock: $it.around.clock,
            intent: $intent,
            elapsed: $it.elapsed,
            is_regular: $it.is_regular,
        }
    };
}

impl Arbiter<'_> {
    #[inline]
    pub fn update(&mut self) {
        self.journey.age(self.elapsed);
        self.crowd.precedence.age(self.elapsed);
        if self.walker.touches(Touching::WALKER) {
            self.crowd.rest.excuse_returns();
        }
        if self.walker.touches(Touching::COMPANION) && self.around.groups.get(self.walker.body().group).is_none() {
            self.events.push(Event::HasCompany);
        }
        let intent = self.choose(Intent { pace: self.pace(), brakes: true, ..*self.walker.intent() });
        self.walker.set_intent(intent);
        if self.journey.has_lost_answer(self.around.clock.tick, self.around.scheduler) {
            self.events.push(Event::Replan);
        }
    }

    /// The speed that its order and the ground allow.
    #[inline]
    fn pace(&self) -> f32 {
        let ground = self.grid.ground(self.grid.terrain(cell_of(self.walker.position())));
        let top_speed = self.journey.assignment.live().map_or(f32::MAX, |order| order.top_speed);
        self.walker.body().speed.min(top_speed) * if self.floor.profile().flies { 1.0 } else { ground.pace }
    }

    /// `last` is its last intent, at its present pace.
    #[inline]
    fn choose(&mut self, last: Intent) -> Intent {
        if self.walker.life().is_on_link() {
            return self.cross(last);
        }
        if self.walker.body().frozen {
            return self.freeze(last);
        }
        if escape::is_trapped(self.walker, self.floor) {
            return self.escape(last);
        }
        if self.walker.is_far() {
            path::stride(self.walker, &mut self.journey.corridor, last.pace, self.floor, self.around.clock);
            self.crowd.right_of_way.stop_waiting();
            return self.walk(last);
        }
        // One that a gridlock moves still keeps track of its route, or of its place.
        let own = if self.walker.life().follows_route() { self.walk(last) } else { self.rest(last) };
        self.crowd.gridlock.propose(self.walker, own.pace, self.around.gridlocks).unwrap_or(own)
    }

    fn cross(&mut self, last: Intent) -> Intent {
        self.walker.update_soon();
        if !self.walker.body().frozen {
            self.journey.set_seconds_on_link(self.journey.seconds_on_link() - self.elapsed);
            self.events.extend((self.journey.seconds_on_link() <= 0.0).then_some(Event::LeaveLink));
        }
        last
    }

    fn freeze(&mut self, last: Intent) -> Intent {
        self.walker.stop_dead();
        if !self.walker.is_chasing() {
            self.walker.apply(Transition::Calmed);
        }
        Intent { inverse_mass: 0.0, ..last }.stopping_at(self.walker.position(), Reason::Frozen)
    }

    fn escape(&mut self, last: Intent) -> Intent {
        let intent = escape::propose(situation!(self, last));
        if intent.aim != self.walker.position() {
            self.walker.update_soon();
        }
        self.crowd.rest.forget_home();
        self.events.extend((self.walker.crowding() > 1.0).then_some(Event::Trapped));
        intent
    }

    fn rest(&mut self, last: Intent) -> Intent {
        let (now, is_moved) = (situation!(self, last), self.crowd.gridlock.is_moved());
        let intent = self.crowd.rest.propose(now, self.around.groups);
        if intent.reason == Reason::ClosingRanks {
            return intent;
        }
        let bars_the_way = resting::bars_the_way(now);
        self.events.extend((self.is_regular && bars_the_way && !is_moved).then_some(Event::Reserve));
        match self.crowd.rest.wait(now, bars_the_way, is_moved, self.around.groups) {
            Some(Wish::TryAgain) => self.events.push(Event::TryAgain),
            Some(Wish::GoHome) => self.events.push(Event::GoHome),
            Some(Wish::Sleep) => self.walker.apply(Transition::Calmed),
            None => {}
        }
        intent
    }

    #[inline]
    fn walk(&mut self, last: Intent) -> Intent {
        let planner = self.grid.planner(self.walker.body().planner.class);
        traffic::join_group(self.walker, &mut self.journey.corridor, self.around.groups, planner);
        let Some(waypoint) = path::follow(self.walker, self.journey, self.floor, last.pace * self.around.clock.seconds)
        else {
            self.events.push(Event::Ended(Ending::AtEnd));
            return last;
        };
        let mut intent = self.follow_route(waypoint, last);
        if let Some(ending) = arrival::ending(situation!(self, intent), self.crowd, self.around.groups) {
            self.events.push(Event::Ended(ending));
            return intent;
        }
        if let Some(before) = self.watch_route(waypoint) {
            intent = intent.through(before, intent.reason);
        }
        let is_alone =
            self.around.clock.settings.avoidance.mode == AvoidanceMode::None || self.walker.body().layers == 0;
        self.wants_review = !is_alone
            && !self.walker.is_far()
            && self.walker.life().is_ordered()
            && self.crowd.reviews.is_due(&self.journey.corridor, self.around.clock.tick);
        if is_alone || self.walker.is_far() || self.crowd.gridlock.is_moved() {
            intent
        } else {
            self.mind_the_crowd(intent)
        }
    }

    /// What it would do with nobody in its way.
    #[inline]
    fn follow_route(&mut self, waypoint: Vec2, last: Intent) -> Intent {
        let retreat = self.crowd.right_of_way.reason();
        let place =
            retreat.is_none().then(|| arrival::place_in_group(situation!(self, last), waypoint, self.around.groups));
        arrival::note_progress(self.walker, &mut self.journey.corridor, self.crowd, self.elapsed);
        Intent {
            aim: place.flatten().unwrap_or(waypoint),
            pace: last.pace,
            inverse_mass: self.crowd.inverse_mass(self.walker, self.journey.stalled()),
            brakes: self.journey.ahead().len() == 1
                && self.journey.assignment.live().is_none_or(|order| !order.passing),
            reason: retreat.unwrap_or(if self.walker.life().is_ordered() {
                Reason::FollowingRoute
            } else {
                Reason::Returning
            }),
        }
    }

    /// Asks for a new route if this one no longer serves. Returns a waypoint that it has to go back to.
    #[inline]
    fn watch_route(&mut self, waypoint: Vec2) -> Option<Vec2> {
        if self.journey.waiting_since().is_some() || self.crowd.right_of_way.is_retreating() {
            return None;
        }
        match path::check_route(self.walker, self.journey, waypoint, self.floor, self.around.clock) {
            Some(Lapse::WentBack(before)) => return Some(before),
            Some(Lapse::Replan) => self.events.push(Event::Replan),
            None => {}
        }
        None
    }

    #[inline]
    fn mind_the_crowd(&mut self, intent: Intent) -> Intent {
        let (now, Surroundings { traffic, calls, groups, .. }) = (situation!(self, intent), self.around);
        let (passages, CrowdState { right_of_way, precedence, .. }) = (&Passages::ahead_of(now), &mut *self.crowd);
        if self.is_regular && self.walker.life().is_ordered() {
            lanes::announce(self.walker, passages, self.announcements);
        }
        self.events.extend(right_of_way.look_ahead(now, passages).then_some(Event::Reserve));
        self.events.extend(gridlock::is_locked(now, right_of_way.is_admitted()).then_some(Event::Gridlocked));

        let proposal = (right_of_way.propose(now))
            .or_else(|| calls.propose(now))
            .or_else(|| traffic.propose_backing_off(now, passages, right_of_way.is_admitted()))
            .or_else(|| traffic.propose_lane(now, passages, precedence))
            .or_else(|| now.journey.corridor.is_guided().then_some(intent));
        let (chosen, berth) =
            proposal.map_or_else(|| corners::propose(now, passages, groups), |it| (it, now.journey.corridor.berth));
        self.journey.corridor.berth = berth;
        // However it bends its course, a retreat is still for somebody.
        if intent.reason.is_waiting() && !chosen.reason.is_waiting() {
            Intent { reason: intent.reason, ..chosen }
        } else {
            chosen
        }
    }
}

/// A gridlock's move overrules an agent's intent at once, without waiting for its next update.
pub(super) fn overrule(walker: &mut Walker, crowd: &mut CrowdState, turn: Turn) {
    let was_moved = crowd.gridlock.is_moved();
    match crowd.gridlock.take(turn, walker, &mut crowd.right_of_way) {
        Some(intent) => {
            walker.apply(Transition::Disturbed);
            walker.set_intent(intent);
        }
        None if was_moved => walker.update_soon(),
        None => {}
    }
}
