//! One agent's steering update: the mechanisms propose, and this chooses its intent.
//!
//! | From the highest | Intent |
//! |---|---|
//! | On a link, or frozen | Stay |
//! | Caught in a wall | Walk out |
//! | Refused a narrow place | Wait, or yield, as the solver says |
//! | Without a route | Keep in range; close ranks; rest |
//! | With one | Wait at a link or a door; turn to face at its end; make room for one who is caught; go round those who stand fast, or wait; keep its rank; keep its lane; go round a knot; follow the route |
//!
//! It runs in parallel, so it changes only the agent's own state. Whatever touches others is left as an
//! [`Event`].

use bevy::prelude::*;
use smallvec::SmallVec;

use super::crossings::AtLink;
use crate::agent::{Bearing, Intent, Phase, Reason, Transition, Walker};
use crate::avoidance::{AvoidanceMode, Stance, Target, Touching};
use crate::crowd::arrival::{self, Ending};
use crate::crowd::escape::CallsForRoom;
use crate::crowd::resting::{self, Wish};
use crate::crowd::surround::Stands;
use crate::crowd::thresholds::LinkQueues;
use crate::crowd::traffic::{self, HoldUp, TrafficField};
use crate::crowd::{CrowdState, Groups, Situation, lanes, pibt, recovery};
use crate::grid::Floor;
use crate::orders::{Chase, Order, Ranks, Squads, Targets};
use crate::path::{self, Journey, Lapse};
use crate::search::Planner;
use crate::world::{Clock, NavGrid};

/// How often one whom enemies bar looks for another way.
const BARRED_SECONDS: f32 = 4.0;

/// What an agent leaves for the serial part of the tick.
#[derive(Clone, Copy, Debug)]
pub(super) enum Event {
    Ended(Ending),
    Replan,
    /// It has been blocked for a while, and the way may be open by now.
    TryAgain,
    /// It was cut off from its goal, and no longer is.
    SetOut,
    GoHome,
    /// Others have the same goal.
    HasCompany,
    /// It is in a wall, with a crowd in the way out.
    Trapped,
    Chase(Chase),
    /// It marches with this squad, and is so many radii behind its slot.
    InRank(u32, f32),
    Teleported,
    OffGrid,
}

/// What all agents see in one tick.
pub(super) struct Surroundings<'a> {
    pub clock: &'a Clock,
    pub groups: &'a Groups,
    pub field: &'a TrafficField,
    pub calls: &'a CallsForRoom,
    pub stands: &'a Stands,
    pub squads: &'a Squads,
    pub queues: &'a LinkQueues,
    pub targets: &'a Targets<'a, 'a>,
}

pub(super) struct Arbiter<'a> {
    pub walker: &'a mut Walker,
    pub journey: &'a mut Journey,
    pub crowd: &'a mut CrowdState,
    pub ranks: Option<&'a Ranks>,
    pub bearing: Option<&'a Bearing>,
    pub grid: &'a NavGrid,
    pub floor: &'a Floor,
    pub around: &'a Surroundings<'a>,
    pub elapsed: f32,
    pub events: SmallVec<Event, 2>,
    /// Whether its route is due for a review against the traffic.
    pub wants_review: bool,
    pub wants_stands: bool,
    pub hold_up: Option<HoldUp>,
    pub at_link: Option<AtLink>,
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
        }
    };
}

// After the macro, which they use.
mod combat;
mod halts;

impl<'a> Arbiter<'a> {
    #[inline]
    pub fn update(&mut self) {
        self.journey.age(self.elapsed);
        if let Some(by) = path::change_sheet(self.walker, self.journey, self.floor) {
            self.crowd.on_sheet_changed(by, self.floor);
        }
        self.walker.set_role(self.journey.assignment.order().map_or(Target::None, Order::sought), Stance::Free);
        if self.walker.touches(Touching::WALKER) {
            self.crowd.rest.excuse_returns();
        }
        if !self.walker.life().is_ordered() && self.crowd.rest.is_at_home(self.walker) {
            self.crowd.turn.restart(self.around.clock.tick);
        }
        if self.walker.touches(Touching::COMPANION) && self.around.groups.get(self.walker.body().group).is_none() {
            self.events.push(Event::HasCompany);
        }
        let intent = self.choose(Intent { pace: self.pace(), brakes: true, ..*self.walker.intent() });
        let is_afoot = !self.walker.life().is_on_link() && intent.reason != Reason::LeavingWall;
        let is_concerned = is_afoot && self.meets_others() && pibt::is_concerned(situation!(self, intent));
        self.walker.set_in_narrows(is_concerned || is_afoot && self.meets_others() && self.crowd.turn.is_held());
        if !self.walker.is_in_narrows() || self.walker.body().frozen {
            self.crowd.turn.dismiss();
        }
        self.walker.set_intent(self.crowd.turn.propose(self.walker, intent));
        // Whatever took its route away, an order never waits for nothing.
        if self.walker.life().phase() == Phase::Planning && self.journey.waiting_since().is_none() {
            self.events.push(Event::Replan);
        }
    }

    #[inline]
    fn meets_others(&self) -> bool {
        self.around.clock.settings.avoidance.mode != AvoidanceMode::None
            && self.walker.body().layers != 0
            && !self.walker.is_far()
    }

    #[inline]
    fn planner(&self) -> &'a Planner {
        self.grid.planner(self.walker.body().planner.class)
    }

    /// The speed that its order and the ground allow.
    #[inline]
    fn pace(&self) -> f32 {
        let top_speed = self.journey.assignment.live().map_or(f32::MAX, |order| order.top_speed);
        self.walker.body().speed.min(top_speed)
            * self.grid.pace_at(self.walker.position(), self.walker.body().planner.class)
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
        if self.crowd.escape.is_trapped(self.walker, self.journey, self.floor) {
            return self.escape(last);
        }
        if self.walker.is_far() {
            path::stride(self.walker, &mut self.journey.corridor, last.pace, self.floor, self.around.clock);
            return self.walk(last);
        }
        if self.walker.life().follows_route() { self.walk(last) } else { self.rest(last) }
    }

    fn cross(&mut self, last: Intent) -> Intent {
        self.walker.update_soon();
        if !self.walker.body().frozen {
            self.journey.set_seconds_on_link(self.journey.seconds_on_link() - self.elapsed);
        }
        self.at_link = Some(AtLink::Riding);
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
        let intent = self.crowd.escape.propose(situation!(self, last));
        if intent.aim != self.walker.position() {
            self.walker.update_soon();
        }
        if self.crowd.escape.is_hopeless() && self.walker.life().phase() == Phase::Walking {
            self.events.push(Event::Ended(Ending::Blocked));
        }
        self.crowd.rest.forget_home();
        self.events.extend((self.walker.crowding() > 1.0).then_some(Event::Trapped));
        intent
    }

    fn rest(&mut self, last: Intent) -> Intent {
        let at_post = self.keep_post(last);
        let (now, is_moved) = (situation!(self, last), self.crowd.turn.is_held());
        let intent = at_post.unwrap_or_else(|| self.crowd.rest.propose(now, self.around.groups));
        if !intent.brakes {
            return intent;
        }
        let (bars_the_way, planner) = (resting::bars_the_way(now), self.planner());
        match self.crowd.rest.wait(now, bars_the_way, is_moved, self.around.groups) {
            Some(Wish::TryAgain) => self.events.push(Event::TryAgain),
            Some(Wish::GoHome) => self.events.push(Event::GoHome),
            // It may have been pushed or carried to where there is a way.
            Some(Wish::Sleep) if self.journey.assignment.has_found_a_way(self.walker, planner) => {
                self.events.push(Event::SetOut)
            }
            Some(Wish::Sleep) => self.walker.apply(Transition::Calmed),
            None => {}
        }
        intent
    }

    #[inline]
    fn walk(&mut self, last: Intent) -> Intent {
        let planner = self.planner();
        self.aim_at_room(last);
        traffic::join_group(self.walker, &mut self.journey.corridor, self.around.groups, planner);
        let Some(waypoint) = path::follow(self.walker, self.journey, self.floor, last.pace * self.around.clock.seconds)
        else {
            self.events.push(Event::Ended(Ending::AtEnd));
            return last;
        };
        let stalled = self.journey.stalled();
        let mut intent = self.follow_route(waypoint, last);
        if recovery::lets_others_try(self.journey, stalled) {
            self.crowd.turn.restart(self.around.clock.tick);
        }
        let ending = arrival::ending(situation!(self, intent), self.crowd, self.around.groups);
        if let Some(halted) = self.await_link(intent).or_else(|| self.end_walk(ending, intent, last)) {
            return halted;
        }
        if let Some(before) = self.watch_route(waypoint) {
            intent = intent.through(before, intent.reason);
        }
        if let Some(halted) = self.await_door(intent) {
            return halted;
        }
        let in_rank = self.keep_rank(intent);
        if !self.meets_others() {
            return in_rank.unwrap_or(intent);
        }
        let (intent, going_round) = (in_rank.unwrap_or(intent), self.go_round(in_rank.unwrap_or(intent)));
        let (now, Surroundings { field, calls, groups, .. }) = (situation!(self, intent), self.around);
        let is_barred = going_round.is_some_and(|intent| intent.reason == Reason::Barred);
        self.events.extend((is_barred && self.journey.route_age() > BARRED_SECONDS).then_some(Event::Replan));
        let picks_its_way = in_rank.is_some()
            || self.walker.body().role.stance != Stance::Free && !is_barred
            || self.journey.assignment.live().is_some_and(Order::is_flight);
        self.wants_review = !picks_its_way && self.walker.life().is_ordered() && self.crowd.reviews.is_due(now);
        let hold_up = HoldUp::of(now, self.crowd.turn.is_held() || is_barred).filter(|_| !picks_its_way);
        self.hold_up = if is_barred { hold_up.map(HoldUp::for_good) } else { hold_up };
        (calls.propose(now).or(going_round).or(in_rank))
            .or_else(|| lanes::keep_lane(now, field.flows(self.walker.company())?))
            .or_else(|| lanes::bear_right(now, groups))
            .unwrap_or(intent)
    }

    /// What it would do with nobody in its way.
    #[inline]
    fn follow_route(&mut self, waypoint: Vec2, last: Intent) -> Intent {
        let place = arrival::place_in_group(situation!(self, last), waypoint, self.around.groups);
        // One that stands though it has a post to go to is getting nowhere.
        let is_holding_back =
            matches!(last.reason, Reason::AwaitingRoom | Reason::KeepingRank) && !self.crowd.approach.has_claim();
        let pace = if is_holding_back { self.walker.intent().pace } else { last.pace };
        arrival::note_progress(self.walker, &mut self.journey.corridor, self.crowd, pace, self.elapsed);
        Intent {
            aim: place.unwrap_or(waypoint),
            pace: last.pace,
            inverse_mass: self.crowd.inverse_mass(self.walker, self.journey.stalled()),
            in_file: false,
            brakes: self.journey.ahead().len() == 1
                && self
                    .journey
                    .assignment
                    .live()
                    .is_none_or(|order| !order.passing && order.reach_to_enter().is_none() && !order.is_moving()),
            reason: if self.walker.life().is_ordered() { Reason::FollowingRoute } else { Reason::Returning },
        }
    }

    /// Asks for a new route if this one no longer serves. Returns a waypoint that it has to go back to.
    #[inline]
    fn watch_route(&mut self, waypoint: Vec2) -> Option<Vec2> {
        if self.journey.waiting_since().is_some() {
            return None;
        }
        match path::check_route(self.walker, self.journey, waypoint, self.floor, self.around.clock) {
            Some(Lapse::WentBack(before)) => return Some(before),
            Some(Lapse::Replan) => self.events.push(Event::Replan),
            None => {}
        }
        None
    }
}
