//! The parts of a steering update in which a walker may come to a halt: at a link, at a door, and at its goal.

use super::{Arbiter, AtLink, Event};
use crate::agent::{Intent, Reason};
use crate::avoidance::Stance;
use crate::crowd::arrival::Ending;
use crate::crowd::{Situation, thresholds};

/// It can step onto a link from this many cells beyond its radius.
const BOARDING: f32 = 0.3;
/// The least time between the looks that one in a queue takes for another way.
const DOUBTING_SECONDS: f32 = 1.0;
/// The cosine of the turn that may be left when an order ends.
const FACING: f32 = 0.999;
/// One that is hemmed in, and has not turned for this long, ends its order as it stands.
const TURNING_SECONDS: f32 = 3.0;

impl Arbiter<'_> {
    #[inline]
    pub(super) fn await_link(&mut self, intent: Intent) -> Option<Intent> {
        let now = situation!(self, intent);
        let ahead @ (link, entry, distance) = thresholds::link_ahead(now)?;
        let (waiting, has_doubts) = self.around.queues.propose(now, ahead).unzip();
        let is_there = self.journey.corridor.is_nearing_link() && distance < self.walker.radius() + BOARDING;
        self.at_link =
            Some(if is_there { AtLink::Ready(link, entry, distance) } else { AtLink::Nearing(link, entry, distance) });
        let waiting = waiting.or(is_there.then(|| intent.stopping_at(entry, Reason::AwaitingLink)))?;
        if is_there {
            self.walker.update_soon();
        }
        if has_doubts == Some(true) && self.journey.route_age() > DOUBTING_SECONDS || self.journey.is_outdated() {
            self.events.push(Event::Replan);
        }
        self.journey.corridor.forgive_stall();
        self.take_stance(Stance::Waiting);
        Some(waiting)
    }

    #[inline]
    pub(super) fn await_door(&mut self, intent: Intent) -> Option<Intent> {
        thresholds::await_door(situation!(self, intent)).inspect(|_| self.journey.corridor.forgive_stall())
    }

    /// Reports an `ending`, once the agent faces as its order says.
    #[inline]
    pub(super) fn end_walk(&mut self, ending: Option<Ending>, intent: Intent, last: Intent) -> Option<Intent> {
        let order = self.journey.assignment.live();
        let is_turning = last.reason == Reason::Turning;
        // Turning may take it a little way off a point, but it has to stay in a range.
        let ending = ending.or((is_turning && order?.reach_to_enter().is_none()).then_some(Ending::AtEnd))?;
        let look = order.and_then(|order| order.look_from(self.walker.position())).zip(self.bearing);
        let is_askew = look.is_some_and(|(look, bearing)| look.dot(bearing.facing()) < FACING);
        let is_stuck = is_turning && self.journey.stalled() > TURNING_SECONDS;
        if !is_askew || is_stuck || !matches!(ending, Ending::AtEnd | Ending::InRange) {
            self.events.push(Event::Ended(ending));
            return Some(if is_turning { Intent { pace: 0.0, ..last } } else { intent });
        }
        self.walker.update_soon();
        if matches!(ending, Ending::InRange) {
            self.take_stance(Stance::Posted);
        }
        Some(intent.stopping_at(if is_turning { last.aim } else { self.walker.position() }, Reason::Turning))
    }
}
