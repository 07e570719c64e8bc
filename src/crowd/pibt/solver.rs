//! One round: from the most senior down, each body claims its way or makes room for those who have.

use bevy::prelude::*;
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::claims::{ByCell, Claim};
use super::mover::{Move, Mover};
use super::{LONGEST_WAY, queues};
use crate::avoidance::Stance;
use crate::crowd::way::{self, Step, Way};
use crate::search::STEPS;

/// The most spots looked at for a refuge, and the longest file that inherits one priority.
pub(super) const MOST_SPOTS: usize = 200;
/// Two bodies meet on a spot if one is there before the other has got this many cells clear.
const CLEARANCE: f32 = 2.5;
/// A body gets off a spot that a senior is this many steps from.
const SOON: f32 = 2.5;
/// How far the way out of a narrow place is kept clear, in bodies.
const EXIT_LANE: i32 = 4;
/// How many steps short of a narrow place a queue stops.
const STANDOFF: usize = 1;

pub(super) fn solve(movers: &[Mover]) -> Vec<Move> {
    let (places, count) = (queues::line_up(movers), movers.len());
    let (standing, claims) = (ByCell::with_capacity(count), ByCell::with_capacity(16 * count));
    let mut solver = Solver { movers, moves: vec![None; count], standing, claims };
    movers.iter().enumerate().for_each(|(me, mover)| solver.standing.insert(mover.area(mover.spot()), me));
    for (me, leader) in queues::by_seniority(movers, &places) {
        solver.decide(me, leader, 0);
    }
    let mut moves: Vec<_> = solver.moves.into_iter().map(Option::unwrap_or_default).collect();
    for (given, mover) in moves.iter_mut().zip(movers).filter(|(given, mover)| **given == Move::Go && mover.is_stuck) {
        *given = mover.way.get(1).map_or(Move::Go, |next| Move::Step(mover.floor.centre(next.spot)));
    }
    queues::merge(movers, &places, &mut moves);
    moves
}

struct Solver<'a> {
    movers: &'a [Mover<'a>],
    moves: Vec<Option<Move>>,
    standing: ByCell<usize>,
    claims: ByCell<Claim>,
}

impl Solver<'_> {
    /// Says whether it is out of its seniors' way, or getting out. It waits if its platoon's `leader` does.
    fn decide(&mut self, me: usize, leader: Option<usize>, depth: usize) -> bool {
        let mover = &self.movers[me];
        if self.moves[me].is_some() || mover.is_frozen {
            return true;
        }
        let refused = leader.filter(|&leader| self.moves[leader] != Some(Move::Go));
        match self.conflict(me).or_else(|| mover.entry().zip(refused)) {
            Some((index, senior)) => return self.give_way(me, index, senior),
            None if mover.way.len() > 1 => self.lead(me, leader.is_none(), depth),
            None => {}
        }
        true
    }

    /// The first step at which it would meet a senior with no room to pass, and that senior.
    fn conflict(&self, me: usize) -> Option<(usize, usize)> {
        let mover = &self.movers[me];
        mover.way.iter().enumerate().find_map(|(index, step)| {
            let meets = |claim: Claim| {
                let other = &self.movers[claim.owner];
                let is_in_its_queue = mover.role.stance == Stance::Waiting && mover.role.target == other.role.target;
                if is_in_its_queue || mover.withstands(other) {
                    return false;
                }
                let shares = mover.is_ordered && claim.heading.dot(step.heading) >= 0;
                if claim.is_sole || shares || !step.is_narrow && !claim.is_narrow {
                    return claim.is_sole;
                }
                let margin = (CLEARANCE * way::stride(mover.floor) as f32 + mover.radius + other.radius)
                    / mover.speed.min(other.speed);
                let is_meanwhile = !mover.is_ordered || (claim.seconds - mover.seconds(index as f32)).abs() < margin;
                // Those who have arrived would take turns at the goal with the rest of their group for ever.
                let is_of_its_pack = !mover.is_ordered && mover.group != 0 && mover.group == other.group;
                !is_of_its_pack
                    && self.is_coming(claim, me)
                    && if claim.is_wish { !mover.is_inside() } else { is_meanwhile }
            };
            self.claims.find(mover.area(step.spot), meets).map(|claim| (index, claim.owner))
        })
    }

    /// Claims its way, and lends its priority to those who stand on it.
    fn lead(&mut self, me: usize, is_first: bool, depth: usize) {
        let (mover, before) = (&self.movers[me], self.claims.len());
        self.moves[me] = Some(Move::Go);
        self.claim(me, &mover.way, false);
        let Some(last) = mover.way.iter().rposition(|step| step.is_narrow) else { return };
        if let ([exit, out, ..], true) = (&mover.way[last..], is_first) {
            // A straight lane stays clear beyond the exit, wherever each then turns off.
            let step = way::square(mover.floor, out.spot) - way::square(mover.floor, exit.spot);
            let lane =
                (1..EXIT_LANE * way::width(mover.floor)).map(|far| exit.spot + step * far * way::stride(mover.floor));
            let lane = lane.take_while(|&spot| mover.floor.fits(spot) && !mover.floor.is_narrow(spot));
            let claim =
                Claim { owner: me, heading: step * 2, seconds: 0.01, is_narrow: false, is_sole: false, is_wish: false };
            lane.for_each(|spot| self.claims.insert(mover.area(spot), claim));
        }
        for (index, step) in mover.way.iter().enumerate().take(last + 2).filter(|_| depth < MOST_SPOTS) {
            let mut others = SmallVec::<usize, 4>::new();
            self.standing.find(mover.area(step.spot), |other| {
                others.push(other);
                false
            });
            // Backing away from somebody who is far off would free nothing.
            let can_swap = step.is_narrow && index < LONGEST_WAY;
            if let Some(other) = others.into_iter().find(|&other| !self.decide(other, None, depth + 1) && can_swap) {
                self.claims.truncate(before);
                return self.swap(me, other);
            }
        }
    }

    /// Backs away with somebody who is cornered on its way, until a fork lets them change places.
    fn swap(&mut self, me: usize, other: usize) {
        let (mover, them) = (&self.movers[me], &self.movers[other]);
        let index = mover.nearest_step(&mover.way, mover.view_of(them));
        let onward = way::square(mover.floor, mover.way[1].spot) - way::square(mover.floor, mover.spot());
        let behind = mover.spot() - onward * way::stride(mover.floor);
        let back = mover.way[..=index].iter().rev().map(|step| step.spot).chain((index == 0).then_some(behind));
        let out = way::through(them.floor, back.map(|spot| spot + (them.shift - mover.shift).as_ivec2()), |_| true);
        self.send(other, &out, me, |given| given == Move::Go);
        self.evacuate(me, other);
    }

    /// For one that would meet a `senior` at a step of its way.
    fn give_way(&mut self, me: usize, index: usize, senior: usize) -> bool {
        let mover = &self.movers[me];
        let is_needed = |area, heading: IVec2| {
            let needs = |it: Claim| {
                it.is_sole
                    || !it.is_wish
                        && it.heading.dot(heading) <= 0
                        && self.is_coming(it, me)
                        && it.seconds * mover.speed < SOON * way::stride(mover.floor) as f32
            };
            self.claims.find(area, needs).is_some()
        };
        let room = mover.way[..=index].iter().rposition(|step| !step.is_narrow).filter(|_| index > 0);

        let is_in_the_way = room.is_none() || is_needed(mover.core(), mover.way[0].heading);
        let is_open = |step: &Step| {
            let stays =
                |other: usize| other != me && matches!(self.moves[other], Some(Move::Wait(_) | Move::Yield { .. }));
            !is_needed(mover.area(step.spot), step.heading)
                && self.standing.find(mover.area(step.spot), stays).is_none()
        };
        let goes_on = !is_in_the_way
            && room >= Some(STANDOFF + way::width(mover.floor) as usize)
            && mover.way.get(1).is_some_and(is_open);
        let is_leaving = is_in_the_way && self.evacuate(me, senior);
        if !is_leaving {
            let place = if mover.position.distance(mover.aim) < mover.radius { mover.aim } else { mover.position };
            let place = if self.movers[senior].is_stuck { mover.floor.centre(mover.spot()) } else { place };
            self.moves[me] = Some(if goes_on { Move::Approach } else { Move::Wait(place) });
        }
        if room.is_some() && mover.is_ordered {
            self.claim(me, &mover.way, true);
        }
        is_leaving || !is_in_the_way
    }

    /// Sets off for a refuge, if there is one.
    fn evacuate(&mut self, me: usize, senior: usize) -> bool {
        let is_under_way = |given| matches!(given, Move::Go | Move::Yield { .. });
        self.way_to_refuge(me, senior).map(|way| self.send(me, &way, senior, is_under_way)).is_some()
    }

    /// Has a body yield along a way, and moves up those who stand on it, unless their move `stands`.
    fn send(&mut self, me: usize, way: &[Step], senior: usize, stands: fn(Move) -> bool) {
        let (mover, to) = (&self.movers[me], self.movers[senior].id);
        self.moves[me] = Some(Move::Yield { aim: mover.floor.centre(way.get(1).unwrap_or(&way[0]).spot), to });
        self.claim(me, way, false);
        for step in way {
            self.standing.find(mover.area(step.spot), |other| {
                let index = mover.nearest_step(way, mover.view_of(&self.movers[other]));
                if let Some(next) = way.get(index + 1).filter(|_| !self.moves[other].is_some_and(stands))
                    && !self.movers[other].withstands(mover)
                    && (index > 0
                        || mover.runs_into(
                            &self.movers[other],
                            way::square(mover.floor, next.spot) - way::square(mover.floor, way[0].spot),
                        ))
                {
                    let aim = mover.floor.centre(next.spot) + (self.movers[other].shift - mover.shift);
                    self.moves[other] = Some(Move::Yield { aim, to });
                }
                false
            });
        }
    }

    /// Breadth first, to the nearest spot that nobody needs or stays on.
    fn way_to_refuge(&self, me: usize, senior: usize) -> Option<Way> {
        let (mover, senior) = (&self.movers[me], &self.movers[senior]);
        let (floor, start) = (mover.floor, mover.spot());
        let lean = (mover.aim - mover.position).clamp_length_max(0.3) + mover.position - floor.centre(start);
        let mut steps: [IVec2; 4] = std::array::from_fn(|index| STEPS[index]);
        steps.sort_by_key(|step| (step.as_vec2().dot(lean) * -1000.0) as i32);
        let is_on = |spot, test: &dyn Fn(usize) -> bool| {
            self.standing.find(mover.area(spot), |other| other != me && test(other)).is_some()
        };
        let is_claimed = |area, test: &dyn Fn(Claim) -> bool| {
            self.claims.find(area, |it| !it.is_wish && it.owner != me && test(it)).is_some()
        };
        let mut visits = SmallVec::<(IVec2, usize, f32), 32>::from([(start, 0, 0.0)]);
        let mut seen = FxHashSet::default();
        for index in 0..MOST_SPOTS {
            let (spot, _, seconds) = *visits.get(index)?;
            if !is_claimed(mover.area(spot), &|_| true)
                && (index == 0 || !is_on(spot, &|other| self.moves[other] != Some(Move::Go)))
            {
                let back = std::iter::successors(Some(index), |&index| (index > 0).then(|| visits[index].1));
                let spots: SmallVec<IVec2, 16> = back.map(|index| visits[index].0).collect();
                return Some(way::through(floor, spots.into_iter().rev(), |_| true));
            }
            // Beyond a goal in a passage it would be shut in.
            let is_last_stop = senior.goal.is_some_and(|goal| way::square(floor, goal) == way::square(floor, spot))
                && way::exits(floor, spot) == 2
                && floor.is_narrow(spot);
            for (step, next) in steps.into_iter().filter_map(|step| Some((step, way::beside(floor, spot, step)?))) {
                let opposes = |it: Claim| {
                    it.heading.dot(step) < 0
                        && it.seconds <= if it.is_narrow { seconds + mover.seconds(2.0) } else { 0.0 }
                };
                let is_between = |other: usize| {
                    let comes = |aim: Vec2| (aim - self.movers[other].position).dot(step.as_vec2()) < 0.0;
                    mover.runs_into(&self.movers[other], step)
                        && match self.moves[other] {
                            Some(Move::Yield { aim, .. }) => comes(aim),
                            given => given == Some(Move::Go),
                        }
                };
                let square = way::square(floor, next);
                if square != way::square(floor, start)
                    && !(is_last_stop && senior.way.iter().all(|step| way::square(floor, step.spot) != square))
                    && !is_claimed(
                        mover.area(next).intersection(mover.area(next).moved(step * (way::width(floor) - 1))),
                        &opposes,
                    )
                    && !is_on(next, &|other| self.movers[other].is_frozen || self.movers[other].withstands(mover))
                    && !(index == 0 && is_on(start, &is_between))
                    && seen.insert(square)
                {
                    visits.push((next, index, seconds + mover.seconds(1.0)));
                }
            }
        }
        None
    }

    fn claim(&mut self, me: usize, way: &[Step], is_wish: bool) {
        let mover = &self.movers[me];
        for (index, &Step { spot, heading, is_narrow }) in way.iter().enumerate() {
            let is_sole = mover.is_stuck && self.moves[me] == Some(Move::Go) && (index as f32) < SOON;
            let claim = Claim { owner: me, heading, seconds: mover.seconds(index as f32), is_narrow, is_sole, is_wish };
            self.claims.insert(mover.area(spot), claim);
        }
    }

    /// False if a claim's owner shares a cell with a body, but is already past it.
    fn is_coming(&self, claim: Claim, me: usize) -> bool {
        let offset = self.movers[me].position - self.movers[me].view_of(&self.movers[claim.owner]);
        claim.seconds > 0.0 || offset.dot(claim.heading.as_vec2()) > 0.0
    }
}
