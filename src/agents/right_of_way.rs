//! Right of way where there is no room to pass.
//!
//! A walker claims the cells ahead of it in a single-file passage. Those who come the other way wait
//! clear of the mouth, and when they have waited long enough nobody new is let in against them.
//! Where two meet inside all the same, as in a maze, the junior backs into the nearest side way and
//! takes the senior's rank with it, as in Okumura et al., "Priority Inheritance with Backtracking
//! for Iterative Multi-agent Path Finding" (2019).

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::claims::{Claims, Crossing, Register, reversed};
use super::desk::{Clock, Desk, TravellerItem};
use super::passages::{Lookout, Section, single_file_width};
use super::rank::Rank;
use super::refuge::Refuge;
use super::{AgentState, Journey, Walker};
use crate::grid::{Floor, cell_of, centre_of};
use crate::search::{Planner, Route, STEPS};

/// A walker claims a passage from this many cells away. From further off it only learns whether to
/// wait, so that it does not press those in front into the mouth.
const CLAIMING_DISTANCE: usize = 4;
/// One that has been let in and is this near goes on when its side's turn ends.
const COMMITTED_DISTANCE: usize = 2;
/// How much of a passage is claimed at a time.
const LONGEST_CLAIM: usize = 40;
/// Junctions and bends up to this long do not end a passage.
const WIDE_SPELL: usize = 3;
/// Seconds for which one direction keeps a passage while others wait, besides the time to walk it.
const TURN_SECONDS: f32 = 6.0;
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

/// Whether a point is at a bend or junction of narrow ways, with no room to step aside.
fn is_hemmed_in(floor: &Floor, point: Vec2) -> bool {
    STEPS[4..].iter().all(|&step| floor.is_wall(cell_of(point) + step * floor.span()))
}

/// Whether nobody could get past an agent where it stands.
pub(super) fn stands_in_single_file(floor: &Floor, walker: &Walker) -> bool {
    let narrow = |axis| floor.gap(cell_of(walker.position), axis, single_file_width(walker.radius)).is_some();
    narrow(0) || narrow(1) || is_hemmed_in(floor, walker.position)
}

fn crossing(point: Vec2, heading: Vec2) -> Crossing {
    let axis = usize::from(heading.x.abs() < heading.y.abs());
    (cell_of(point), axis + 2 * usize::from(heading[axis] < 0.0))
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
                None
            }
            Verdict::Retreat(way, senior) => return self.retreat(way, senior.just_below(), planner, desk),
            Verdict::Sortie(way, senior) => {
                self.journey.sorties = self.journey.sorties.saturating_add(1);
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

/// The cells that a walker will cross, as far as the end of the first single-file passage.
#[derive(Default)]
struct Way {
    crossings: Vec<Crossing>,
    /// Where among them that passage begins, and ends.
    mouth: Option<(usize, Section)>,
    narrow_until: usize,
}

impl Way {
    fn ahead_of(walker: &Walker, journey: &Journey, floor: &Floor) -> Self {
        let mut way = Self { crossings: Vec::with_capacity(2 * LONGEST_CLAIM), ..default() };
        let mut wide_spell = 0;
        for sample in Lookout::new(floor, walker.position, journey) {
            let section = sample.section.filter(|section| section.is_single_file(walker.radius));
            let is_narrow = section.is_some() || is_hemmed_in(floor, sample.point);
            wide_spell = if is_narrow || way.mouth.is_none() { 0 } else { wide_spell + 1 };
            if wide_spell > WIDE_SPELL || way.crossings.len() >= LONGEST_CLAIM {
                return way;
            }
            way.push(
                section.map_or(crossing(sample.point, sample.heading), |it| crossing(it.middle(), it.heading())),
                floor,
            );
            if let Some(section) = section {
                way.mouth.get_or_insert((way.crossings.len() - 1, section));
                way.narrow_until = way.crossings.len();
            }
        }
        // Samples are a cell apart, so the last may fall short of the cell that the route ends in.
        if let (Some(&(last, _)), Some(&end)) = (way.crossings.last(), journey.ahead().last())
            && (cell_of(end) - last).abs().max_element() == 1
        {
            way.push(crossing(end, (cell_of(end) - last).as_vec2()), floor);
        }
        way
    }

    /// Fills in the cell at a bend, which the samples may have cut across.
    fn push(&mut self, next @ (cell, _): Crossing, floor: &Floor) {
        if let Some(&(last, _)) = self.crossings.last().filter(|(last, _)| (cell - last).abs() == IVec2::ONE) {
            let [one, other] = [last.with_x(cell.x), last.with_y(cell.y)];
            if floor.is_wall(one) != floor.is_wall(other) {
                let bend = if floor.is_wall(one) { other } else { one };
                self.crossings.push(crossing(centre_of(bend), (bend - last).as_vec2()));
            }
        }
        self.crossings.push(next);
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
        let rank = standing.retreating.unwrap_or(self.journey.rank);
        let is_outside = standing.retreating.is_none() && !is_hemmed_in(self.floor, walker.position);
        let Some((entry, section)) = mouth.filter(|&(entry, _)| entry > 0 && is_outside) else {
            return self.inside(&way, rank);
        };
        let passage = &way[entry..narrow_until];
        let (since, turn) = (
            standing.refused_at.unwrap_or(clock.tick),
            clock.ticks(TURN_SECONDS + passage.len() as f32 / walker.speed),
        );
        let committed = standing.admitted && entry <= COMMITTED_DISTANCE;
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
            (_, Some(index)) if index <= WIDE_SPELL => {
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
