//! One move for each body in a gridlock, a cell at a time, so that the most senior gets on.
//!
//! Each takes the step that it wants, and whoever stands there must move in turn. If that one cannot,
//! it tries its next best. This is PIBT: Okumura et al., "Priority Inheritance with Backtracking for
//! Iterative Multi-agent Path Finding" (2019).

#[cfg(test)]
mod tests;

use bevy::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::passages::LookAhead;
use crate::agent::dice;
use crate::grid::{Area, Floor};
use crate::search::STEPS;

/// How many spots of its way a body asks its juniors to keep off.
const FORESIGHT: usize = 8;
/// How many spots ahead it looks for opponents, for the pack at its goal, and for one to follow.
const OPPOSING_DISTANCE: usize = 3;
const JOINING_DISTANCE: usize = 2;
const FOLLOWING_DISTANCE: usize = 2;
/// The longest chain of bodies that one may push.
const LONGEST_CHAIN: usize = 200;
/// Of two that share a cell, one bars the other's way if it is this far ahead, in cells.
const AHEAD: f32 = 0.3;
/// One that is this far from the middle of its spot may count as being on the next.
const LEANING: f32 = 0.1;

/// What a body is to do.
#[derive(Clone, Copy, Default)]
pub(super) struct Move {
    /// `None` if it wants no step, and is in nobody's way.
    pub aim: Option<Vec2>,
    /// Whether it is kept from the step that it wants.
    pub is_held_up: bool,
    /// The id of the one whose priority it has inherited.
    pub pushed_by: Option<u32>,
    /// Whether it faces an opponent, and one of the two is getting through.
    pub is_passing: bool,
}

/// A body that takes part.
#[derive(Clone, Copy)]
pub(super) struct Mover<'a> {
    pub id: u32,
    pub position: Vec2,
    /// Where its last move was to.
    pub aim: Vec2,
    pub waypoints: &'a [Vec2],
    pub floor: &'a Floor,
    /// 0 is none.
    pub group: u32,
    pub is_frozen: bool,
    pub has_arrived: bool,
    pub is_making_progress: bool,
}

/// A mover, and what is worked out for it.
struct PibtAgent<'a> {
    mover: Mover<'a>,
    floor: &'a Floor,
    spot: IVec2,
    /// The spots that it wants to go through next.
    way: SmallVec<[IVec2; FORESIGHT]>,
    /// `None` until it has been decided.
    step: Option<IVec2>,
    is_pushing: bool,
    pushed_by: Option<u32>,
    /// Its place in the order in which moves are decided.
    priority: usize,
}

impl<'a> PibtAgent<'a> {
    fn new(mover @ Mover { floor, position, is_frozen, .. }: Mover<'a>) -> Self {
        let (spot, step) = (floor.spot_at(position), is_frozen.then_some(IVec2::ZERO));
        Self { mover, floor, spot, way: default(), step, is_pushing: false, pushed_by: None, priority: usize::MAX }
    }

    /// Turns its route into steps along the axes, as far as that is open.
    fn find_way(&mut self) {
        let mut last = self.spot;
        for point in LookAhead::new(self.floor, self.mover.position, self.mover.waypoints).by_strides_of(0.5).points() {
            let target = self.floor.spot_at(point);
            while last != target {
                let towards = last + (target - last).signum();
                let mut steps = [last.with_x(towards.x), last.with_y(towards.y)].into_iter();
                match steps.find(|&next| next != last && self.floor.fits(next)) {
                    Some(next) if self.way.len() < FORESIGHT => last = next,
                    _ => return,
                }
                // A route may double back to a waypoint that the body has overshot.
                let before = self.way.iter().take_while(|&&spot| spot != last && self.spot != last).count();
                self.way.truncate(before);
                self.way.extend((last != self.spot).then_some(last));
            }
        }
    }

    fn wish(&self) -> Option<IVec2> {
        Some(self.way.first()? - self.spot)
    }

    fn is_getting_through(&self) -> bool {
        !self.way.is_empty() && self.mover.is_making_progress
    }

    fn off_centre(&self) -> Vec2 {
        self.mover.position - self.floor.centre(self.spot)
    }

    fn area_at(&self, spot: IVec2) -> Area {
        Area { min: spot, max: spot + self.floor.span() }
    }

    /// The cells that a step brings it onto; for no step, those that it is on.
    fn area_entered(&self, step: IVec2) -> Area {
        let beyond = self.area_at(self.spot + step * self.floor.span());
        self.area_at(self.spot + step).intersection(beyond)
    }
}

/// The moves of `movers`, who are listed from the most senior. Ties go another way for each `throw`.
pub(super) fn solve(movers: Vec<Mover>, throw: u32) -> Vec<Move> {
    let agents = movers.into_iter().map(PibtAgent::new).collect();
    let mut pibt = Pibt { agents, standing: default(), wanted: default(), taken: default(), throw };
    pibt.set_up();
    for index in pibt.prioritise() {
        if pibt.agents[index].step.is_none() {
            pibt.decide(index, 0);
        }
    }
    (0..pibt.agents.len()).map(|index| pibt.move_of(index)).collect()
}

/// Agents are known by their index, so the lower is the senior.
struct Pibt<'a> {
    agents: Vec<PibtAgent<'a>>,
    standing: FxHashMap<IVec2, SmallVec<[usize; 2]>>,
    /// The first priority whose way leads over each cell.
    wanted: FxHashMap<IVec2, usize>,
    /// The cells that will be stood on after this move.
    taken: FxHashSet<IVec2>,
    throw: u32,
}

impl Pibt<'_> {
    fn set_up(&mut self) {
        let mut squarest_first: Vec<usize> = (0..self.agents.len()).collect();
        squarest_first.sort_by_cached_key(|&index| self.agents[index].off_centre().length_squared().to_bits());
        for index in squarest_first {
            self.agents[index].spot = self.spot_of_its_own(index);
            let agent = &self.agents[index];
            for cell in agent.area_at(agent.spot).cells() {
                self.standing.entry(cell).or_default().push(index);
                self.taken.extend(agent.mover.is_frozen.then_some(cell));
            }
        }
        for index in 0..self.agents.len() {
            self.agents[index].find_way();
            if self.agents[index].mover.is_frozen || self.has_come_to_its_pack(index) {
                self.agents[index].way.clear();
            }
        }
    }

    /// The order in which moves are decided. Each agent brings along the file that follows it, so that a
    /// door is passed in platoons.
    fn prioritise(&mut self) -> Vec<usize> {
        let mut followers: Vec<SmallVec<[usize; 2]>> = vec![default(); self.agents.len()];
        (0..self.agents.len())
            .for_each(|me| self.leader_of(me).into_iter().for_each(|leader| followers[leader].push(me)));
        let (mut order, mut waiting) = (Vec::new(), (0..self.agents.len()).rev().collect::<Vec<_>>());
        while let Some(index) = waiting.pop() {
            let agent = &mut self.agents[index];
            if agent.priority == usize::MAX {
                agent.priority = order.len();
                for cell in agent.way.iter().flat_map(|&spot| agent.area_at(spot).cells()) {
                    self.wanted.entry(cell).or_insert(agent.priority);
                }
                order.push(index);
                waiting.extend(followers[index].iter().rev());
            }
        }
        order
    }

    /// Whoever is just ahead of an agent, if that one goes the same way.
    fn leader_of(&self, me: usize) -> Option<usize> {
        let agent = &self.agents[me];
        let first_on = |pair: &[IVec2]| Some((self.others_in(agent.area_at(pair[0]), me).next()?, pair[1] - pair[0]));
        let (leader, onward) = agent.way.windows(2).take(FOLLOWING_DISTANCE).find_map(first_on)?;
        (self.agents[leader].wish() == Some(onward)).then_some(leader)
    }

    /// Bodies pack closer than cells, so one that has edged into another's counts as still outside.
    fn spot_of_its_own(&self, me: usize) -> IVec2 {
        let agent = &self.agents[me];
        let is_vacant = |spot| agent.floor.fits(spot) && self.others_in(agent.area_at(spot), me).next().is_none();
        if agent.mover.is_frozen || is_vacant(agent.spot) {
            return agent.spot;
        }
        let lean = |step: &IVec2| agent.off_centre().dot(step.as_vec2());
        let beside = STEPS[..4].iter().copied().filter(|step| lean(step) > LEANING && is_vacant(agent.spot + step));
        agent.spot + beside.max_by_key(|step| lean(step).to_bits()).unwrap_or_default()
    }

    /// It then settles as it would anywhere, rather than push the pack about.
    fn has_come_to_its_pack(&self, me: usize) -> bool {
        let group = self.agents[me].mover.group;
        self.met(me, JOINING_DISTANCE)
            .any(|(other, _)| other.mover.has_arrived && group != 0 && other.mover.group == group)
    }

    fn others_in(&self, area: Area, me: usize) -> impl Iterator<Item = usize> {
        area.cells().filter_map(|cell| self.standing.get(&cell)).flatten().copied().filter(move |&other| other != me)
    }

    /// Those on the first `spots` of an agent's way, each with the step that it would be met by.
    fn met(&self, me: usize, spots: usize) -> impl Iterator<Item = (&PibtAgent<'_>, IVec2)> {
        let agent = &self.agents[me];
        let steps = [&agent.spot].into_iter().chain(&agent.way).zip(&agent.way).take(spots);
        steps.flat_map(move |(&from, &to)| {
            self.others_in(agent.area_at(to), me).map(move |other| (&self.agents[other], to - from))
        })
    }

    fn move_of(&self, me: usize) -> Move {
        let agent = &self.agents[me];
        let step = agent.step.unwrap_or_default();
        let is_passing = self.met(me, OPPOSING_DISTANCE).any(|(other, step)| {
            let opposes = other.wish().map_or(other.mover.has_arrived && !other.mover.is_frozen, |wish| wish == -step);
            opposes && (agent.is_getting_through() || other.is_getting_through())
        });
        Move {
            aim: (step != IVec2::ZERO || agent.wish().is_some()).then(|| agent.floor.centre(agent.spot + step)),
            is_held_up: agent.wish().is_some_and(|wish| wish != step),
            pushed_by: agent.pushed_by,
            is_passing,
        }
    }

    /// Finds a step for an agent at the end of a `chain` of pushes, and says whether there was one.
    fn decide(&mut self, me: usize, chain: usize) -> bool {
        for step in self.steps_by_preference(me) {
            let pushed: SmallVec<[usize; 4]> = self.others_in(self.agents[me].area_entered(step), me).collect();
            if !self.allows(me, step, &pushed) || chain == LONGEST_CHAIN && !pushed.is_empty() {
                continue;
            }
            self.take(me, step);
            self.agents[me].is_pushing = true;
            let mut is_clear = true;
            for other in pushed {
                if self.agents[other].step.is_none() {
                    self.agents[other].pushed_by = Some(self.agents[me].mover.id);
                    is_clear &= self.decide(other, chain + 1);
                }
            }
            self.agents[me].is_pushing = false;
            if is_clear || step == IVec2::ZERO {
                return true;
            }
        }
        self.take(me, IVec2::ZERO);
        false
    }

    /// Its wish, then standing still, and then whatever is least in the way.
    fn steps_by_preference(&self, me: usize) -> SmallVec<[IVec2; 5]> {
        let agent = &self.agents[me];
        let open = STEPS[..4].iter().copied().filter(|&step| agent.floor.fits(agent.spot + step));
        let mut steps: SmallVec<[IVec2; 5]> = open.chain([IVec2::ZERO]).collect();
        let nuisance = |step: IVec2| {
            let spot = agent.spot + step;
            let is_needed = |cell: &IVec2| self.wanted.get(cell).is_some_and(|&other| other < agent.priority);
            let is_full = self.others_in(agent.area_entered(step), me).next().is_some();
            let changes_its_mind = spot != agent.floor.spot_at(agent.mover.aim);
            let luck = dice(agent.mover.id, self.throw ^ (spot.x as u32) << 8 ^ (spot.y as u32) << 20);
            (agent.area_at(spot).cells().filter(is_needed).count(), is_full, changes_its_mind, luck.to_bits())
        };
        steps.sort_by_cached_key(|&step| (Some(step) != agent.wish(), step != IVec2::ZERO, nuisance(step)));
        steps
    }

    fn allows(&self, me: usize, step: IVec2, pushed: &[usize]) -> bool {
        let agent = &self.agents[me];
        let is_ahead =
            |mate: usize| (self.agents[mate].mover.position - agent.mover.position).dot(step.as_vec2()) > AHEAD;
        // A ring of bodies that all push cannot turn, as the paper's agents could.
        let resists = |&other: &usize| self.agents[other].is_pushing || self.agents[other].step == Some(-step);
        !agent.area_entered(step).cells().any(|cell| self.taken.contains(&cell))
            && !self.others_in(agent.area_at(agent.spot), me).any(is_ahead)
            && !pushed.iter().any(resists)
    }

    fn take(&mut self, me: usize, step: IVec2) {
        let agent = &mut self.agents[me];
        agent.step = Some(step);
        self.taken.extend(agent.area_at(agent.spot + step).cells());
    }
}
