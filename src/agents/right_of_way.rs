//! Right of way where there is no room to pass.
//!
//! A walker claims the cells ahead of it in a single-file passage. Those who come the other way wait
//! clear of the mouth, and when they have waited long enough nobody new is let in against them.
//! Where two meet inside all the same, as in a maze, the junior backs into the nearest side way and
//! takes the senior's rank with it. What that cannot sort out becomes a [gridlock](super::gridlock).

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::claims::{Claims, Crossing, Register, reversed};
use super::desk::{Clock, Desk, TravellerItem};
use super::passages::Section;
use super::rank::Rank;
use super::refuge::Refuge;
use super::single_file::{Way, is_hemmed_in};
use super::{AgentState, Journey, Walker};
use crate::grid::{Floor, cell_of};
use crate::search::{Planner, Route};

/// A walker claims a passage from this many cells away. From further off it only learns whether to
/// wait, so that it does not press those in front into the mouth.
const CLAIMING_DISTANCE: usize = 4;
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

/// A walker's place in the dispute over the passage ahead.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Standing {
    /// It has been let in, though it may not yet be inside.
    pub admitted: bool,
    /// Where it is waiting.
    pub waiting_at: Option<Vec2>,
    /// The tick at which it was first refused.
    pub refused_at: Option<u64>,
    /// While it backs away: the rank that it does so with.
    pub retreating: Option<Rank>,
}

enum Verdict {
    Go,
    WaitAt(Vec2),
    /// Along these points, for a walker of this rank.
    Retreat(Vec<Vec2>, Rank),
    /// Along these points, and that walker has to let it out.
    Sortie(Vec<Vec2>, Rank),
    /// It should back away, but has nowhere to go.
    Cornered,
}

impl TravellerItem<'_, '_> {
    /// Asks for the passage ahead, and does as it is told.
    pub fn petition(&mut self, planner: &Planner, claims: &mut Claims, desk: &mut Desk) {
        let (walker, journey, now) = (&*self.walker, &*self.journey, desk.clock.tick);
        let mut hearing = Hearing { register: claims.seen_by(walker, now), walker, journey, floor: planner.floor() };
        let waiting_at = match hearing.decide(&desk.clock) {
            Verdict::Go => None,
            Verdict::WaitAt(place) => Some(place),
            // A walk home is not worth holding up those with orders for.
            Verdict::Cornered if self.journey.live_order().is_none() => return self.give_up_walk(desk),
            Verdict::Cornered => {
                self.journey.rank = Rank::promoted(now, self.walker.id);
                desk.gridlocks.declare(&self.walker, &desk.clock);
                None
            }
            Verdict::Retreat(way, senior) => return self.retreat(way, senior.just_below(), planner, desk),
            Verdict::Sortie(way, senior) => {
                if let Some(home) = &mut self.journey.home {
                    home.sorties = home.sorties.saturating_add(1);
                }
                return self.retreat(way, senior.just_above(), planner, desk);
            }
        };
        if self.walker.is_under_way() {
            let (old, admitted) = (self.journey.standing(), waiting_at.is_none());
            let refused_at = old.refused_at.or(Some(now)).filter(|_| !admitted);
            self.walker.due |= old.waiting_at != waiting_at;
            self.journey.set_standing(Standing { admitted, waiting_at, refused_at, ..old });
            self.show(if admitted && old.retreating.is_none() { AgentState::Walking } else { AgentState::Waiting });
        }
    }

    fn retreat(&mut self, way: Vec<Vec2>, rank: Rank, planner: &Planner, desk: &mut Desk) {
        self.journey.shelve_route();
        self.cancel_request(desk);
        self.journey.homing = self.journey.live_order().is_none();
        if let Some(home) = self.journey.home.as_mut().filter(|_| rank.is_for_an_order()) {
            home.returns = 0;
        }
        self.journey.set_standing(Standing { admitted: true, retreating: Some(rank), ..default() });
        self.show(AgentState::Waiting);
        self.install(Route::through(way), planner);
    }
}

/// One walker's case.
struct Hearing<'a> {
    register: Register<'a>,
    walker: &'a Walker,
    journey: &'a Journey,
    floor: &'a Floor,
}

impl Hearing<'_> {
    fn decide(&mut self, clock: &Clock) -> Verdict {
        let (walker, standing) = (self.walker, self.journey.standing());
        let Way { crossings: way, mouth, narrow_until } = Way::ahead_of(walker, self.journey, self.floor);
        let rank = self.journey.present_rank();
        let is_outside = standing.retreating.is_none() && !is_hemmed_in(self.floor, walker.position);
        let Some((entry, section)) = mouth.filter(|&(entry, _)| entry > 0 && is_outside) else {
            return self.inside(&way, rank);
        };
        let passage = &way[entry..narrow_until];
        let since = standing.refused_at.unwrap_or(clock.tick);
        let turn = clock.ticks(TURN_SECONDS + passage.len() as f32 / walker.speed.max(SLOWEST));
        let is_stuck = self.journey.stalled > STUCK_SECONDS;
        let committed = standing.admitted && entry <= COMMITTED_DISTANCE && !is_stuck;
        let refuses = |&crossing: &Crossing| {
            self.register.holder(reversed(crossing)).is_some()
                || !committed && self.register.is_their_turn(crossing, since, turn)
        };
        if passage.iter().any(refuses) {
            self.register.want(passage, since);
            return Verdict::WaitAt(self.beside_mouth(section));
        }
        if entry <= CLAIMING_DISTANCE {
            self.claim(passage, rank);
        }
        Verdict::Go
    }

    fn claim(&mut self, way: &[Crossing], rank: Rank) {
        self.register.claim(way, rank);
        let goal = self.journey.ahead().last().filter(|_| self.journey.standing().retreating.is_none());
        if let Some(goal) = goal.map(|&goal| cell_of(goal)).filter(|&goal| way.iter().any(|&(cell, _)| cell == goal)) {
            self.register.mark_goal(goal);
        }
    }

    /// The nearest place that is out of the line of those who come out.
    fn beside_mouth(&self, mouth: Section) -> Vec2 {
        let Walker { position, radius, .. } = *self.walker;
        let (across, clearance) = (mouth.heading().perp(), CLEARANCE * radius);
        let aside = (position - mouth.middle()).dot(across);
        let places = [aside.signum(), -aside.signum()].map(|side| position + across * (side * clearance - aside));
        let reachable = places.into_iter().find(|&place| self.floor.is_clear(position, place, radius * 0.7));
        reachable.filter(|_| aside.abs() < clearance).unwrap_or(position)
    }

    fn inside(&mut self, way: &[Crossing], rank: Rank) -> Verdict {
        let here = cell_of(self.walker.position);
        // Whoever is followed by a senior goes on with that rank, or would hold the senior up.
        let rank = way.first().and_then(|&first| self.register.holder(first)).map_or(rank, |behind| behind.max(rank));
        let conflict = way.iter().position(|&crossing| self.register.is_opposed(crossing, rank));
        match (self.register.senior_on(here, rank), conflict) {
            (Some(senior), _) if conflict.is_some() || way.is_empty() => self.make_way(rank, senior),
            (_, Some(index)) if index <= STOPPING_DISTANCE => {
                self.register.occupy(here);
                Verdict::WaitAt(self.floor.centre(self.floor.spot_at(self.walker.position)))
            }
            _ => {
                self.claim(&way[..conflict.map_or(way.len(), |index| index - 1)], rank);
                Verdict::Go
            }
        }
    }

    fn make_way(&self, rank: Rank, senior: Rank) -> Verdict {
        let refuge = Refuge::new(&self.register, self.floor, self.walker, self.journey, rank);
        let retreat = |way| Verdict::Retreat(way, senior);
        // One that is on its way can force its own way out, and push aside whoever stops on it.
        let considered =
            || refuge.with_a_way_back().map(retreat).or_else(|| Some(Verdict::Sortie(refuge.sortie()?, senior)));
        let verdict = (self.journey.rank == Rank::IDLE).then(considered).flatten();
        verdict.or_else(|| refuge.nearest().map(retreat)).unwrap_or(Verdict::Cornered)
    }
}
