//! Right of way where there is no room to pass.
//!
//! A walker reserves the cells ahead of it in a single-file passage. Those who come the other way wait
//! clear of the mouth, and when they have waited long enough nobody new is let in against them.
//! Where two meet inside all the same, as in a maze, the junior backs into the nearest side way and
//! takes the senior's rank with it. What that cannot sort out becomes a gridlock.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::passages::Section;
use super::rank::Rank;
use super::refuge::Refuge;
use super::reservations::{CellStep, Client, Holder, ReservationView, reversed};
use super::single_file::{CellPath, is_hemmed_in};
use super::situation::KNOT;
use super::{Passages, Reservations, Situation};
use crate::agent::{Intent, Reason, Walker};
use crate::grid::{Floor, cell_of};
use crate::path::Journey;
use crate::search::Route;
use crate::world::Clock;

/// How near a single-file passage a walker asks for it, unless it is in a queue.
const ASKING_DISTANCE: usize = 5;
/// A walker reserves a passage from this many cells away. From further off it only learns whether to
/// wait, so that it does not press those in front into the mouth.
const RESERVING_DISTANCE: usize = 4;
/// One that has been let in and is this near goes on when its side's turn ends.
const COMMITTED_DISTANCE: usize = 2;
/// Inside a passage, one that will meet a senior within this many cells stops where it is.
const STOPPING_DISTANCE: usize = 3;
/// Seconds for which one direction keeps a passage while others wait, besides the time to walk it.
const TURN_SECONDS: f32 = 6.0;
/// A walker slower than this, in cells a second, gets no longer a turn for it.
const SLOWEST: f32 = 0.01;
/// Seconds without progress after which a walker no longer holds a passage against those who wait.
const STUCK_SECONDS: f32 = 1.0;
/// How far from the line of those who come out a walker waits, in radii.
const CLEARANCE: f32 = 4.0;

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct RightOfWay {
    rank: Rank,
    /// Only at a single-file passage.
    contest: Option<Box<Contest>>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
struct Contest {
    /// It has been let in, though it may not yet be inside.
    is_admitted: bool,
    /// Where it is waiting, why, and the tick at which it was first refused.
    wait: Option<(Vec2, Reason)>,
    refused_at: Option<u64>,
    /// While it backs away: for whom, with the rank that it does so with.
    retreat: Option<Holder>,
    /// The far part of a long route, put by during a retreat.
    shelved: Option<Route>,
}

/// What a walker has to do about a passage, besides going on or waiting.
pub(crate) enum Ruling {
    /// Follow this route out of a senior's way. For a swap, the senior has to let it out.
    Retreat { route: Route, is_swap: bool, is_for_an_order: bool },
    /// It should back away, but has nowhere to go.
    Cornered,
}

enum Decision {
    Go,
    WaitAt(Vec2, Reason),
    Retreat(Vec<Vec2>, Holder),
    Swap(Vec<Vec2>, Holder),
    Cornered,
}

impl RightOfWay {
    pub(super) fn on_order(&mut self, id: u32, tick: u64) {
        self.rank = Rank::ordered(tick, id);
    }

    pub fn on_going_home(&mut self, id: u32, tick: u64) {
        self.rank = Rank::going_home(tick, id);
    }

    pub fn on_idle(&mut self) {
        self.rank = Rank::IDLE;
    }

    pub(super) fn on_route_lost(&mut self) {
        self.contest = None;
    }

    /// Its own rank, or the one that it retreats with.
    pub(super) fn rank(&self) -> Rank {
        self.retreat().map_or(self.rank, |retreat| retreat.rank)
    }

    #[inline]
    fn retreat(&self) -> Option<Holder> {
        self.contest.as_ref()?.retreat
    }

    #[inline]
    pub fn is_retreating(&self) -> bool {
        self.retreat().is_some()
    }

    /// Whether it has somewhere to go on to when its retreat is over.
    pub fn has_to_come_back(&self) -> bool {
        self.is_retreating() && self.rank != Rank::IDLE
    }

    #[inline]
    pub fn is_waiting(&self) -> bool {
        self.contest.as_ref().is_some_and(|contest| contest.wait.is_some())
    }

    #[inline]
    pub fn is_admitted(&self) -> bool {
        self.contest.as_ref().is_some_and(|contest| contest.is_admitted)
    }

    /// Why it follows its route, if that is a retreat.
    #[inline]
    pub fn reason(&self) -> Option<Reason> {
        self.retreat().map(|senior| Reason::Yielding { to: senior.id })
    }

    pub fn take_shelved(&mut self) -> Option<Route> {
        self.contest.as_mut()?.shelved.take()
    }

    #[inline]
    fn update(&mut self, change: impl FnOnce(&mut Contest)) {
        if let Some(contest) = &mut self.contest {
            change(contest);
        }
        self.contest
            .take_if(|it| !it.is_admitted && it.wait.is_none() && it.refused_at.is_none() && it.retreat.is_none());
    }

    pub fn stop_waiting(&mut self) {
        self.update(|contest| contest.wait = None);
    }

    /// It no longer waits for right of way, but goes on with a retreat.
    pub(super) fn suspend(&mut self) {
        self.update(|contest| (contest.is_admitted, contest.wait, contest.refused_at) = default());
    }

    /// Says whether it has to [ask](Self::ask) for a passage in this tick.
    #[inline]
    pub fn look_ahead(&mut self, now: &Situation, passages: &Passages) -> bool {
        let range = if now.walker.crowding() > KNOT || self.is_waiting() { usize::MAX } else { ASKING_DISTANCE };
        let mut near = passages.samples().iter().take(range).filter_map(|sample| sample.section);
        if near.any(|section| section.is_single_file(now.walker.radius())) {
            return now.is_regular || !self.is_admitted() && !self.is_waiting();
        }
        self.update(|contest| contest.is_admitted = false);
        self.is_waiting()
    }

    #[inline]
    pub fn propose(&self, now: &Situation) -> Option<Intent> {
        self.contest.as_ref()?.wait.map(|(place, reason)| now.intent.stopping_at(place, reason))
    }

    /// Asks for the passage ahead. Without an order, it will want to come back to `home`.
    pub fn ask(
        &mut self,
        walker: &mut Walker,
        journey: &mut Journey,
        home: Vec2,
        floor: &Floor,
        table: &mut Reservations,
        clock: &Clock,
    ) -> Option<Ruling> {
        let client = Client {
            zone: walker.zone(),
            id: walker.id(),
            group: walker.body().group,
            has_arrived: !walker.life().is_ordered(),
        };
        let table = table.seen_by(client, clock.tick);
        let wait = match (Applicant { table, walker, journey, own: self, home, floor }).decide(clock) {
            Decision::Go => None,
            Decision::WaitAt(place, reason) => Some((place, reason)),
            Decision::Retreat(way, senior) => {
                return Some(self.back_away(way, senior.rank.just_below(), senior, false, journey));
            }
            Decision::Swap(way, senior) => {
                return Some(self.back_away(way, senior.rank.just_above(), senior, true, journey));
            }
            Decision::Cornered => {
                self.rank = Rank::promoted(clock.tick, walker.id());
                self.go_on_or_wait(None, walker, clock.tick);
                return Some(Ruling::Cornered);
            }
        };
        self.go_on_or_wait(wait, walker, clock.tick);
        None
    }

    fn go_on_or_wait(&mut self, wait: Option<(Vec2, Reason)>, walker: &mut Walker, tick: u64) {
        if walker.life().follows_route() {
            let contest = self.contest.get_or_insert_default();
            if contest.wait.map(|it| it.0) != wait.map(|it| it.0) {
                walker.update_soon();
            }
            contest.refused_at = wait.and(contest.refused_at.or(Some(tick)));
            (contest.is_admitted, contest.wait) = (wait.is_none(), wait);
        }
    }

    fn back_away(
        &mut self,
        way: Vec<Vec2>,
        rank: Rank,
        senior: Holder,
        is_swap: bool,
        journey: &mut Journey,
    ) -> Ruling {
        let shelved = if self.is_retreating() { self.take_shelved() } else { journey.take_far_part() };
        let retreat = Some(Holder { rank, ..senior });
        self.contest = Some(Box::new(Contest { is_admitted: true, retreat, shelved, ..default() }));
        Ruling::Retreat { route: Route::through(way), is_swap, is_for_an_order: rank.is_for_an_order() }
    }
}

/// One walker that asks for a passage.
struct Applicant<'a> {
    table: ReservationView<'a>,
    walker: &'a Walker,
    journey: &'a Journey,
    own: &'a RightOfWay,
    home: Vec2,
    floor: &'a Floor,
}

impl Applicant<'_> {
    fn decide(&mut self, clock: &Clock) -> Decision {
        let (walker, rank) = (self.walker, self.own.rank());
        let CellPath { steps, mouth, narrow_until } = CellPath::ahead_of(walker, self.journey, self.floor);
        let is_outside = !self.own.is_retreating() && !is_hemmed_in(self.floor, walker.position());
        let Some((entry, section)) = mouth.filter(|&(entry, _)| entry > 0 && is_outside) else {
            return self.inside(&steps, rank);
        };
        let passage = &steps[entry..narrow_until];
        let since = self.own.contest.as_ref().and_then(|contest| contest.refused_at).unwrap_or(clock.tick);
        let turn = clock.ticks(TURN_SECONDS + passage.len() as f32 / walker.body().speed.max(SLOWEST));
        let is_stuck = self.journey.stalled() > STUCK_SECONDS;
        let committed = self.own.is_admitted() && entry <= COMMITTED_DISTANCE && !is_stuck;
        let refuses = |&step: &CellStep| {
            self.table.holder(reversed(step)).is_some() || !committed && self.table.is_their_turn(step, since, turn)
        };
        if passage.iter().any(refuses) {
            self.table.want(passage, since);
            return Decision::WaitAt(self.beside_mouth(section), Reason::Queueing);
        }
        if entry <= RESERVING_DISTANCE {
            self.reserve(passage, rank);
        }
        Decision::Go
    }

    fn reserve(&mut self, way: &[CellStep], rank: Rank) {
        self.table.reserve(way, rank);
        let goal = self.journey.ahead().last().filter(|_| !self.own.is_retreating());
        if let Some(goal) = goal.map(|&goal| cell_of(goal)).filter(|&goal| way.iter().any(|&(cell, _)| cell == goal)) {
            self.table.mark_goal(goal);
        }
    }

    /// The nearest place that is out of the line of those who come out.
    fn beside_mouth(&self, mouth: Section) -> Vec2 {
        let (position, radius) = (self.walker.position(), self.walker.radius());
        let (across, clearance) = (mouth.heading().perp(), CLEARANCE * radius);
        let aside = (position - mouth.middle()).dot(across);
        let places = [aside.signum(), -aside.signum()].map(|side| position + across * (side * clearance - aside));
        let reachable = places.into_iter().find(|&place| self.floor.is_clear(position, place, radius * 0.7));
        reachable.filter(|_| aside.abs() < clearance).unwrap_or(position)
    }

    fn inside(&mut self, way: &[CellStep], rank: Rank) -> Decision {
        let (position, here) = (self.walker.position(), cell_of(self.walker.position()));
        // Whoever is followed by a senior goes on with that rank, or would hold the senior up.
        let rank = way.first().and_then(|&first| self.table.holder(first)).map_or(rank, |behind| behind.rank.max(rank));
        let conflict = way.iter().position(|&step| self.table.is_opposed(step, rank));
        match (self.table.senior_on(here, rank), conflict) {
            (Some(senior), _) if conflict.is_some() || way.is_empty() => self.make_way(rank, senior),
            (_, Some(index)) if index <= STOPPING_DISTANCE => {
                self.table.occupy(here);
                let reason = self.table.holder(reversed(way[index])).map(|senior| Reason::Yielding { to: senior.id });
                Decision::WaitAt(self.floor.centre(self.floor.spot_at(position)), reason.unwrap_or(Reason::Queueing))
            }
            _ => {
                self.reserve(&way[..conflict.map_or(way.len(), |index| index - 1)], rank);
                Decision::Go
            }
        }
    }

    fn make_way(&self, rank: Rank, senior: Holder) -> Decision {
        let refuge = Refuge::new(&self.table, self.floor, self.walker.position(), self.home, rank);
        let retreat = |way| Decision::Retreat(way, senior);
        // One that is on its way can force its own way out, and push aside whoever stops on it.
        let considered =
            || refuge.with_a_way_back().map(retreat).or_else(|| Some(Decision::Swap(refuge.for_swap()?, senior)));
        let decision = (self.own.rank == Rank::IDLE).then(considered).flatten();
        decision.or_else(|| refuge.nearest().map(retreat)).unwrap_or(Decision::Cornered)
    }
}
