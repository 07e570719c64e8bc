//! Acts on what agents reported in their steering updates, one agent at a time.

use bevy::prelude::*;

use super::arbiter::Event;
use super::follow::Batches;
use super::holders;
use super::lifecycle::{AgentMut, AgentParts, Lifecycle};
use crate::agent::{AgentError, Outcome, Roster, UPDATE_PERIOD};
use crate::crowd::arrival::Ending;
use crate::crowd::escape::CallsForRoom;
use crate::grid::Floor;
use crate::orders::{Chase, Order, Targets};
use crate::path::{self, Purpose};
use crate::search::{Planner, RouteStatus};
use crate::world::{Grids, NavGrid};

pub(super) fn act_on_events(
    (mut batches, mut roster): (ResMut<Batches>, ResMut<Roster>),
    mut agents: Query<AgentParts>,
    targets: Targets,
    mut grids: Grids,
    mut calls: ResMut<CallsForRoom>,
    mut lifecycle: Lifecycle,
) {
    let (tick, lifecycle, mut events) = (lifecycle.clock.tick, &mut lifecycle, Vec::new());
    batches.iter_mut().for_each(|batch| events.append(&mut batch.events));
    if tick.is_multiple_of(UPDATE_PERIOD) {
        calls.end_round();
        lifecycle.groups.measure(tick, agents.iter().map(|agent| (agent.walker, agent.journey)));
    }
    events.sort_by_key(|&(id, ..)| id);

    for (_, entity, event) in events {
        let Ok(agent) = &mut agents.get_mut(entity) else { continue };
        if let (Event::Ended(Ending::Blocked) | Event::TryAgain, Some(mut grid)) =
            (event, grids.get_mut(agent.walker.zone()))
        {
            let act = if matches!(event, Event::TryAgain) { holders::try_again } else { holders::go_round_or_end };
            act(agent, grid.bypass_change_detection(), lifecycle);
        }
        let (Some(grid), Some(planner)) = (grids.get(agent.walker.zone()), grids.planner(agent.walker.body().planner))
        else {
            continue;
        };
        match event {
            Event::OffGrid if !agent.walker.life().is_on_grid() => roster.readmit(entity),
            Event::OffGrid => lifecycle.refuse(agent, AgentError::Position(agent.walker.body().written)),
            Event::Teleported => lifecycle.after_teleport(agent),
            Event::Ended(Ending::AtEnd | Ending::InRange) if goes_on(agent, grid, planner, &targets, lifecycle) => {}
            Event::Ended(Ending::AtEnd) => lifecycle.finish_route(agent),
            Event::Ended(Ending::InRange) => lifecycle.arrive(agent),
            Event::Ended(Ending::Obstructed) | Event::Replan => lifecycle.ask(agent, Purpose::Route),
            Event::Ended(Ending::AtLink) => enter_link(agent, grid, planner.floor(), lifecycle),
            Event::LeaveLink => path::leave_link(&mut agent.walker, &mut agent.journey),
            Event::Ended(Ending::Blocked) | Event::TryAgain => {}
            Event::SetOut => lifecycle.set_out(agent),
            Event::GoHome => lifecycle.go_home(agent),
            Event::Chase => chase(agent, grid, planner, &targets, lifecycle),
            Event::HasCompany => lifecycle.groups.watch(agent.walker.body().group),
            Event::Trapped => calls.add(&agent.walker),
        }
    }
}

fn enter_link(agent: &mut AgentMut, grid: &NavGrid, floor: &Floor, lifecycle: &mut Lifecycle) {
    if let Some(entered) = path::enter_link(agent.entity, &mut agent.walker, &mut agent.journey, grid, floor) {
        if agent.journey.waiting_since().is_some() {
            lifecycle.ask(agent, Purpose::Route);
        }
        lifecycle.commands.trigger(entered);
    }
}

/// Takes a last look at the goal before a walk ends, and says whether that has shown it not to be over.
fn goes_on(
    agent: &mut AgentMut,
    grid: &NavGrid,
    planner: &Planner,
    targets: &Targets,
    lifecycle: &mut Lifecycle,
) -> bool {
    let (position, radius) = (agent.walker.position(), agent.walker.radius());
    let Some(order) = agent.journey.assignment.live() else { return false };
    let last_seen = order.goal;
    if order.way_round.is_some()
        && agent.journey.route().status == RouteStatus::Partial
        && order.is_reachable(&agent.walker, planner)
    {
        lifecycle.end(agent, Outcome::Blocked);
        return true;
    }
    if agent.journey.assignment.review_places(&agent.walker, grid) {
        lifecycle.set_out(agent);
        return true;
    }
    if agent.walker.is_chasing() {
        chase(agent, grid, planner, targets, lifecycle);
    }
    let has_moved_off =
        |it: &Order| it.goal.distance(last_seen) > radius && !it.is_in_range(position, radius, planner.floor());
    agent.journey.assignment.live().is_none_or(has_moved_off)
}

fn chase(agent: &mut AgentMut, grid: &NavGrid, planner: &Planner, targets: &Targets, lifecycle: &mut Lifecycle) {
    match agent.journey.assignment.chase(&agent.walker, agent.crowd.rest.leash(), grid, targets) {
        Chase::Unchanged => {}
        Chase::PassOn => lifecycle.arrive(agent),
        Chase::GiveUp => lifecycle.end(agent, Outcome::Cancelled),
        Chase::SetOut => lifecycle.set_out(agent),
        Chase::Moved(old) => lifecycle.follow_goal(agent, old, planner),
    }
}
