//! What becomes of a walker whose way is barred by agents that hold position.
//!
//! They are only dear ground to its own planner, so that most walkers need no other. One that they stop turns
//! to a planner to which they are walls, which knows without a search whether there is any way round.

use super::lifecycle::{AgentMut, Lifecycle};
use crate::agent::Outcome;
use crate::grid::Kind;
use crate::path::Purpose;
use crate::world::NavGrid;

/// Whether a class of planner finds a way to where the agent's own would lead it.
pub(super) fn has_way(class: u16, agent: &AgentMut, grid: &NavGrid) -> bool {
    let (own, from, radius) =
        (grid.planner(agent.walker.body().planner.class), agent.walker.footing(), agent.walker.radius());
    let goals = agent.journey.assignment.order().map_or(&[][..], |order| order.points());
    let is_cut_off = !goals.iter().any(|&goal| own.is_reachable(from, goal, radius));
    let end = |&goal| if is_cut_off { own.nearest_reachable(from, goal) } else { Some(goal) };
    goals.iter().filter_map(end).any(|end| grid.planner(class).is_reachable(from, end, radius))
}

fn way_round(agent: &AgentMut, grid: &mut NavGrid) -> Option<u16> {
    let kind = Kind { shuns_holders: true, ..grid.planner(agent.walker.body().planner.class).floor().kind().clone() };
    grid.class_of(kind).ok().filter(|&class| has_way(class, agent, grid))
}

pub(super) fn go_round_or_end(agent: &mut AgentMut, grid: &mut NavGrid, lifecycle: &mut Lifecycle) {
    let is_first_try = agent.journey.assignment.order().is_some_and(|order| order.way_round.is_none());
    match way_round(agent, grid).filter(|_| is_first_try) {
        None => lifecycle.end(agent, Outcome::Blocked),
        class => {
            agent.journey.assignment.set_way_round(class);
            lifecycle.halt(agent);
            lifecycle.ask(agent, Purpose::Route);
        }
    }
}

/// Takes a blocked order up again if there is now a way.
pub(super) fn try_again(agent: &mut AgentMut, grid: &mut NavGrid, lifecycle: &mut Lifecycle) {
    agent.journey.restart_age();
    if let class @ Some(_) = way_round(agent, grid) {
        lifecycle.set_out(agent);
        agent.journey.assignment.set_way_round(class);
    }
}
