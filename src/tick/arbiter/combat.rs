//! The parts of a steering update for an agent with a range to enter, enemies in its way, or a rank to keep.

use super::{Arbiter, Event};
use crate::agent::{Intent, Outcome};
use crate::avoidance::Stance;
use crate::crowd::surround::Plan;
use crate::crowd::{Situation, ranks};
use crate::orders::Order;
use crate::path;
use crate::search::RouteStatus;

/// The longest that a flight from several threats keeps its route.
const FLIGHT_SECONDS: f32 = 1.5;

impl Arbiter<'_> {
    pub(super) fn take_stance(&mut self, stance: Stance) {
        self.walker.set_role(self.walker.body().role.target, stance);
    }

    /// For one that has arrived in range.
    #[inline]
    pub(super) fn keep_post(&mut self, last: Intent) -> Option<Intent> {
        let order = self.journey.assignment.order().filter(|order| order.outcome == Some(Outcome::Arrived))?;
        let reach = order.reach().filter(|reach| reach.contains(self.walker.position(), self.floor))?;
        let (intent, stance) = self.crowd.approach.keep_post(situation!(self, last), order, reach, self.around.stands);
        let must_enter = order.reach_to_enter().is_some();
        if must_enter {
            self.crowd.rest.stay_here(self.walker);
            self.take_stance(stance);
        }
        intent.filter(|intent| must_enter || !intent.brakes)
    }

    /// Fits its route to where its target has got to, and to the room that there is.
    #[inline]
    pub(super) fn aim_at_room(&mut self, last: Intent) {
        let (position, planner) = (self.walker.position(), self.planner());
        let Some(order) = self.journey.assignment.live().filter(|order| order.reach().is_some()) else { return };
        if order.is_flight() {
            // Only the nearest threat is watched, so a route from several does not last either.
            let is_stale =
                order.reach().is_some_and(|it| it.parts.len() > 1) && self.journey.route_age() > FLIGHT_SECONDS;
            let has_moved = self.journey.assignment.take_shift(2.0 * self.walker.radius()).is_some();
            return if has_moved || is_stale {
                self.journey.outdate()
            };
        }
        if let Some((shift, &end)) =
            self.journey.assignment.take_shift(self.walker.radius() / 4.0).zip(self.journey.ahead().last())
        {
            path::drag_end(end + shift, shift.length(), self.walker, self.journey, self.floor);
        }
        let Some(order) = self.journey.assignment.live().filter(|_| !self.journey.ahead().is_empty()) else { return };
        let plan = match order.reach_to_enter().filter(|_| self.journey.route().status == RouteStatus::Found) {
            Some(reach) => self.crowd.approach.plan(situation!(self, last), order.goal, reach, self.around.stands),
            None => Plan::Nearest,
        };
        let end = match plan {
            Plan::Straight(post) => {
                let ahead = post + order.lead(post - position, last.pace, self.floor);
                Some(if ahead == post || path::sees(self.walker, ahead, self.floor) { ahead } else { post })
            }
            // A way round holders, or through traffic to a goal that stands still, is not to be cut short.
            Plan::Nearest
                if order.way_round.is_some() || order.pursuit().is_none() && self.journey.corridor.is_guided() =>
            {
                None
            }
            Plan::Nearest => path::interception(self.walker, order, last.pace, planner),
            Plan::Search(posts) if self.journey.waiting_since().is_none() => {
                let is_first = order.reach_to_search().is_some();
                self.journey.assignment.set_posts(posts);
                self.events
                    .extend((is_first || self.journey.route_age() >= path::SEARCH_SECONDS).then_some(Event::Replan));
                None
            }
            Plan::Search(_) | Plan::Keep => None,
            Plan::StartAfresh => return self.journey.corridor.forgive_stall(),
        };
        end.into_iter().for_each(|end| path::go_straight(end, self.walker, self.journey));
    }

    /// For one that may meet others who stand their ground.
    #[inline]
    pub(super) fn go_round(&mut self, intent: Intent) -> Option<Intent> {
        let order = self
            .journey
            .assignment
            .live()
            .filter(|order| !order.is_flight() && self.journey.route().status == RouteStatus::Found);
        let (now, reach) = (situation!(self, intent), order.and_then(Order::reach_to_enter));
        self.wants_stands = self.crowd.approach.is_concerned(now, reach);
        let (intent, stance) =
            self.wants_stands.then(|| self.crowd.approach.propose(now, reach, self.around.stands))?;
        self.take_stance(stance);
        intent
    }

    /// For a member of a formation on the march.
    #[inline]
    pub(super) fn keep_rank(&mut self, intent: Intent) -> Option<Intent> {
        let (ranks, goal) = (self.ranks?, self.journey.assignment.live()?.goal);
        let rank = ranks.iter().find(|rank| rank.goal == goal)?;
        let kept = ranks::keep_rank(situation!(self, intent), self.around.squads.get(rank.squad)?, rank.offset);
        self.events.push(Event::InRank(rank.squad, kept.map_or(0.0, |(_, lag)| lag)));
        let (in_rank, _) = kept.filter(|_| !self.walker.is_in_narrows())?;
        // Its own route has to be of use when the ranks break.
        let position = self.walker.position();
        if self.journey.ahead().len() > 1 && self.planner().is_in_plain_sight(position, goal, self.walker.radius()) {
            path::go_straight(goal, self.walker, self.journey);
        } else if (intent.aim - position).dot(in_rank.aim - position) < 0.0 {
            self.journey.outdate();
        }
        Some(in_rank)
    }
}
