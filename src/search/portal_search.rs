//! The search over the portal graph.
//!
//! It runs backwards, from the goals, and keeps what it has closed, so that later starts with the
//! same goals take up where the first left off (Silver, "Cooperative Pathfinding", 2005). Left
//! without a heuristic, it grows a flow field over just the area that its starts need.

use glam::{IVec2, Vec2};
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::chunk::STRIDE;
use super::flood::Flood;
use super::frontier::Frontier;
use super::grid_path::GridPath;
use super::{Congestion, Heuristic, Planner, Progress};
use crate::grid::{Area, Floor};

/// Overrates the distance left by this share. That follows one of many equally good ways instead of
/// all of them. The last stretch is not overrated, so that short routes stay short.
const GREED: f32 = 0.12;
const HOME_STRETCH: f32 = 48.0;
/// Marks a parent as a goal's index rather than a gate.
const GOAL: u32 = 1 << 30;

/// A node's parent: the gate or goal that it was reached from, and the side that it was reached on.
#[inline]
fn parent(from: u32, arrived_at: u32) -> u32 {
    from << 1 | arrived_at & 1
}

/// The gate through which the search leaves a node, and through which a walker enters it.
#[inline]
fn far_gate(frontier: &Frontier, node: u32) -> u32 {
    node << 1 | !frontier.parent(node) & 1
}

/// The jams that a search heeds, and whether it has come to any.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Tolls {
    pub congestion: Congestion,
    pub were_met: bool,
}

impl Tolls {
    pub fn are_due_on(&self, path: &GridPath, floor: &Floor) -> bool {
        let mut legs = path.turns.windows(2).map(|leg| [leg[0], leg[1]].map(|spot| floor.centre(spot)));
        legs.any(|leg| self.congestion.delay_on(floor, &leg) > 0.0)
            || path.hops.iter().any(|hop| self.congestion.queue_at(hop.link) > 0.0)
    }
}

/// Where a route leaves the start's chunk for: a gate, or a goal in the chunk itself.
#[derive(Clone, Copy)]
enum Exit {
    Gate(u32),
    Goal(IVec2),
}

impl Planner {
    /// The cost of walking into a node at one gate and out at `gate`, if that is allowed.
    #[inline]
    fn crossing_to(&self, gate: u32) -> Option<f32> {
        let Some(id) = self.portals.link_of(gate) else { return Some(0.0) };
        self.floor().link(id).filter(|link| link.two_way || gate % 2 == 1).map(|link| link.cost)
    }

    /// What jams add to the stored route between two gates.
    fn delay(&self, from: u32, to: u32, congestion: &Congestion) -> f32 {
        let mut line = SmallVec::<Vec2, 16>::from([self.floor().centre(self.portals.gate(from).spot.as_ivec2())]);
        self.portals.trace(from, to, |turn| line.push(self.floor().centre(turn)));
        congestion.delay_on(self.floor(), &line)
    }

    /// The distances to those of some goals that lie in a chunk.
    fn flood_from(&self, goals: &[IVec2], chunk: IVec2) -> Box<Flood> {
        Flood::from(self.floor(), chunk, goals.iter().copied().filter(|&goal| self.portals.layout.of(goal) == chunk))
    }

    /// Starts a search from the gates round its goals. The first goal in a chunk stands for them all.
    pub(super) fn seed(&self, frontier: &mut Frontier, goals: &[IVec2]) {
        frontier.reset(self.portals.node_slots());
        for (index, &goal) in (0..).zip(goals) {
            let chunk = self.portals.layout.of(goal);
            if goals[..index as usize].iter().rev().any(|&earlier| self.portals.layout.of(earlier) == chunk) {
                continue;
            }
            for (gate, cost) in self.portals.gates_reached(chunk, &self.flood_from(&goals[index as usize..], chunk)) {
                if let Some(cost) = self.crossing_to(gate).map(|crossing| cost + crossing) {
                    frontier.offer(gate / 2, cost, parent(GOAL | index, gate), || (cost, 0.0));
                }
            }
        }
    }

    /// Goes on until the best way from `start` is known or `budget` is spent.
    pub(super) fn reach(
        &self,
        frontier: &mut Frontier,
        goals: &[IVec2],
        start: IVec2,
        guided: bool,
        tolls: &mut Tolls,
        budget: &mut u32,
    ) -> Progress<Option<GridPath>> {
        let chunk = self.portals.layout.of(start);
        let flood = Flood::from(self.floor(), chunk, [start]);
        let located = self.landmarks.as_ref().map(|it| (it, it.locate(self.portals.gates_reached(chunk, &flood))));
        // A link may be a short cut to anywhere, which no distance on the map foresees.
        let per_cell = if self.portals.has_joints() { 0.0 } else { self.floor().cheapest() };
        let rank = |node: u32, spot: IVec2, cost: f32| {
            let bound = || located.as_ref().map_or(0.0, |(landmarks, place)| landmarks.bound(node, place));
            let left = || bound().max(Heuristic::Octile.distance(spot - start) * per_cell);
            let left = if guided { left() } else { 0.0 };
            (cost + left + GREED * (left - HOME_STRETCH).max(0.0), 0.0)
        };
        if guided {
            frontier.rerank(|node, cost| rank(node, self.portals.gate(node * 2).spot.as_ivec2(), cost));
        }

        let congestion = &tolls.congestion;
        let queue = |gate| self.portals.link_of(gate).map_or(0.0, |link| congestion.queue_at(link));
        let goals_here = goals.iter().filter_map(|&goal| Some((flood.distance(goal)?, Exit::Goal(goal))));
        let gates_closed = self.portals.gates_reached(chunk, &flood).filter_map(|(gate, distance)| {
            let closed = frontier.is_closed(gate / 2) && far_gate(frontier, gate / 2) == gate;
            Some((distance + frontier.cost(gate / 2).filter(|_| closed)? + queue(gate), Exit::Gate(gate)))
        });
        let mut best = goals_here.chain(gates_closed).min_by(|a, b| a.0.total_cmp(&b.0));
        let beats = |cost: f32, best: Option<(f32, Exit)>| best.is_none_or(|(best, _)| cost < best);

        while frontier.peek().is_some_and(|(_, estimate)| beats(estimate, best)) {
            let Some(rest) = budget.checked_sub(1) else { return Progress::Paused };
            let Some((node, cost)) = frontier.pop() else { break };
            *budget = rest;
            let gate = far_gate(frontier, node);
            let (here, cost) = (self.portals.gate(gate), cost + queue(gate));
            if here.chunk as usize == self.portals.layout.index(chunk)
                && let Some(distance) = flood.distance(here.spot.as_ivec2()).filter(|it| beats(cost + it, best))
            {
                best = Some((cost + distance, Exit::Gate(gate)));
            }
            let first = self.portals.layout.at(here.chunk) * STRIDE;
            let is_jammed = tolls.congestion.may_delay(self.floor(), Area { min: first, max: first + STRIDE + 1 });
            tolls.were_met |= is_jammed || queue(gate) > 0.0;
            for edge in self.portals.edges(gate) {
                let is_tolled = is_jammed && !frontier.is_closed(edge.to / 2);
                let cost = if is_tolled { cost + self.delay(gate, edge.to, &tolls.congestion) } else { cost };
                if let Some(cost) = self.crossing_to(edge.to).map(|crossing| cost + edge.cost + crossing) {
                    frontier.offer(edge.to / 2, cost, parent(gate, edge.to), || {
                        rank(edge.to / 2, edge.spot.as_ivec2(), cost)
                    });
                }
            }
        }
        Progress::Done(
            best.and_then(|(_, exit)| self.trace(frontier, goals, &flood, GridPath::starting_at(start), exit)),
        )
    }

    /// The spot of a node that has been reached, and of the gate that it was reached from.
    pub(super) fn step_into(&self, frontier: &Frontier, node: u32) -> (IVec2, Option<IVec2>) {
        let spot = |gate| self.portals.gate(gate).spot.as_ivec2();
        let from = frontier.parent(node) >> 1;
        (spot(far_gate(frontier, node) ^ 1), (from & GOAL == 0).then(|| spot(from)))
    }

    /// Strings the stored routes together. `None` if an edit has taken one away.
    fn trace(
        &self,
        frontier: &Frontier,
        goals: &[IVec2],
        start: &Flood,
        mut path: GridPath,
        exit: Exit,
    ) -> Option<GridPath> {
        let first = match exit {
            Exit::Gate(gate) => self.portals.gate(gate).spot.as_ivec2(),
            Exit::Goal(goal) => goal,
        };
        let mut turns = SmallVec::<IVec2, 16>::from([first]);
        start.descend(first, |turn| turns.push(turn));
        turns.into_iter().rev().for_each(|turn| path.walk(turn));
        let Exit::Gate(mut gate) = exit else { return Some(path) };
        loop {
            let beyond = gate ^ 1;
            if let Some(link) = self.portals.hop_of(gate) {
                path.hop(link, self.portals.gate(beyond).spot.as_ivec2());
            }
            gate = frontier.parent(gate / 2) >> 1;
            if gate & GOAL != 0 {
                let goal = goals[(gate ^ GOAL) as usize];
                let flood = self.flood_from(goals, self.portals.layout.of(goal));
                flood.distance(path.end())?;
                flood.descend(path.end(), |turn| path.walk(turn));
                return Some(path);
            }
            self.portals.trace(beyond, gate, |turn| path.walk(turn))?;
        }
    }
}
