//! The solver for ground where bodies cannot pass each other.
//!
//! It is PIBT (Okumura et al., "Priority Inheritance with Backtracking for Iterative Multi-agent Path
//! Finding", 2019), with the swap of Okumura, "Improving LaCAM for Scalable Eventually Optimal Multi-Agent
//! Pathfinding" (2023). Unlike those it looks several steps ahead, and moves only the bodies that would meet
//! head-on. The rest steer for themselves, so a crowd does not walk on a lattice.

mod claims;
mod mover;
mod queues;
mod solver;

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::Situation;
use super::recovery::{self, Rung};
use super::way::{self, Step};
use crate::agent::{Intent, Reason, Walker};
use crate::avoidance::Stance;
use crate::grid::{Area, Floor};
use crate::path::Journey;
use mover::{Move, Mover};
use solver::MOST_SPOTS;

/// The ticks between two rounds.
pub(crate) const ROUND: u64 = 4;
/// Smaller bodies pass within a cell. The cost of larger ones grows with their area.
const RADII: std::ops::RangeInclusive<f32> = 0.24..=4.0;
/// How many spots ahead a body looks for a narrow place, and how many past it its way goes on.
const FORESIGHT: usize = 8;
const EXIT: usize = 3;
const LONGEST_WAY: usize = 32;
/// One in a crowd takes part if it is this many spots from a narrow place, since it may block the way out.
const NEAR: i32 = 2;
/// One that yields is this many times firmer, so that it gets out through a queue.
const FIRMNESS: f32 = 3.0;
/// One that merges at less than this share of its pace is in a queue.
const QUEUEING: f32 = 0.5;

fn foresight(floor: &Floor) -> usize {
    FORESIGHT + way::width(floor) as usize
}

/// Whether an agent takes part in the rounds until its next steering update.
#[inline]
pub(crate) fn is_concerned(&Situation { walker, journey, floor, .. }: &Situation) -> bool {
    let (position, reach) = (walker.position(), foresight(floor) * way::stride(floor) as usize);
    let is_near = |spots| floor.has_narrows(Area::cell(floor.spot_at(position)).grown(spots * way::stride(floor)));
    let mut ahead = way::spots_along(floor, position, journey.corridor.ahead_on_foot()).take(reach);
    RADII.contains(&(walker.radius() / way::stride(floor) as f32))
        && if walker.life().follows_route() {
            recovery::is_wedged(walker, journey, floor)
                || floor.may_have_narrows(position, reach as f32)
                    && (walker.is_in_company() && is_near(NEAR) || ahead.any(|spot| floor.is_narrow(spot)))
        } else {
            recovery::is_by_a_wall(walker, floor) || is_near(1)
        }
}

/// Whether a way has yet to get a little beyond its first narrow place. A long one is claimed as far as a fork.
fn goes_on(way: &[Step], floor: &Floor, rung: Rung) -> bool {
    let Some(last) = way.iter().rposition(|step| step.is_narrow) else { return way.len() < foresight(floor) };
    let is_past_a_fork = way.len() > FORESIGHT
        && way.last_chunk().is_some_and(|steps: &[Step; 3]| {
            steps.iter().all(|step| step.is_narrow) && way::exits(floor, steps[1].spot) > 2
        });
    way.len() < (last + way::width(floor) as usize + EXIT).min(MOST_SPOTS)
        && (rung >= Rung::HeldUp || way.len() < LONGEST_WAY && !is_past_a_fork)
}

/// An agent's standing with the solver.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Turn {
    given: Move,
    /// The tick from which its seniority counts.
    since: u32,
    /// Seconds for which it has now been refused.
    waited: f32,
}

impl Turn {
    /// It is junior to all who are on their way.
    pub fn restart(&mut self, tick: u64) {
        self.since = tick as u32;
    }

    /// Its agent has changed sheets.
    pub(super) fn shift(&mut self, by: Vec2) {
        if let Move::Step(aim) | Move::Wait(aim) | Move::Yield { aim, .. } = &mut self.given {
            *aim += by;
        }
    }

    pub fn dismiss(&mut self) {
        *self = Self { since: self.since, ..default() };
    }

    /// Whether it is kept from following its route.
    #[inline]
    pub fn is_held(self) -> bool {
        matches!(self.given, Move::Wait(_) | Move::Yield { .. })
    }

    /// Whether it is held, or goes slowly to let others in first.
    #[inline]
    pub fn is_queueing(self) -> bool {
        self.is_held() || matches!(self.given, Move::Merge(share) if share < QUEUEING)
    }

    /// What becomes of its `own` intent.
    #[inline]
    pub fn propose(self, walker: &Walker, own: Intent) -> Intent {
        let firm = |by: f32| Intent { inverse_mass: walker.body().inverse_mass / by, ..own };
        match self.given {
            Move::Go | Move::Approach => own,
            Move::Merge(share) => Intent { pace: own.pace * share, ..own },
            Move::Step(aim) => firm(FIRMNESS).through(aim, own.reason),
            Move::Wait(place) => firm(1.0).stopping_at(place, Reason::Queueing),
            Move::Yield { aim, to } => {
                firm(FIRMNESS).through(recovery::shaken(walker, aim, self.waited), Reason::Yielding { to })
            }
        }
    }

    fn mover<'a>(self, walker: &Walker, journey: &Journey, floor: &'a Floor) -> Mover<'a> {
        let body = walker.body();
        let is_waiting = body.role.stance == Stance::Waiting;
        let ahead = if body.frozen || is_waiting { &[] } else { journey.corridor.ahead_on_foot() };
        let spots = way::spots_along(floor, body.position, ahead);
        let (rung, is_ordered) = (Rung::of(journey), walker.life().is_ordered() && !is_waiting);
        let mut way = way::through(floor, spots, |way| goes_on(way, floor, rung));
        if recovery::is_wedged(walker, journey, floor) && (rung == Rung::Stuck || !matches!(self.given, Move::Merge(_)))
        {
            way.iter_mut().take(EXIT).for_each(|step| step.is_narrow = true);
        }
        Mover {
            id: body.id,
            floor,
            position: body.position,
            shift: body.storey.shift(),
            radius: body.radius,
            speed: body.speed,
            momentum: walker.velocity().length() / body.speed,
            aim: walker.aim(),
            way,
            goal: journey.ahead().last().map(|&goal| floor.spot_at(goal)),
            group: body.group,
            role: body.role,
            is_stuck: rung == Rung::Stuck && is_ordered,
            is_frozen: body.frozen,
            is_ordered,
            since: self.since,
            waited: self.waited,
        }
    }
}

/// The next turn of each of some agents who can meet, listed by their ids. A round lasts some `seconds`.
pub(crate) fn solve(agents: &[(&Walker, &Journey, Turn, &Floor)], seconds: f32) -> Vec<Turn> {
    let movers: Vec<_> =
        agents.iter().map(|&(walker, journey, turn, floor)| turn.mover(walker, journey, floor)).collect();
    let next = |(given, mover): (Move, &Mover)| {
        let waited =
            if matches!(given, Move::Go | Move::Merge(_) | Move::Step(_)) { 0.0 } else { mover.waited + seconds };
        Turn { given, since: mover.since, waited }
    };
    solver::solve(&movers).into_iter().zip(&movers).map(next).collect()
}
