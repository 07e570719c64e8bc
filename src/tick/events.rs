//! Acts on what agents reported in their steering updates, one agent at a time.

use bevy::prelude::*;

use super::arbiter::Event;
use super::follow::Batches;
use super::lifecycle::{AgentMut, AgentParts, Lifecycle};
use crate::agent::{AgentError, Outcome, Roster, UPDATE_PERIOD};
use crate::crowd::arrival::Ending;
use crate::crowd::escape::CallsForRoom;
use crate::grid::Floor;
use crate::orders::{Chase, Order, Targets};
use crate::path::{self, Purpose};
use crate::search::Planner;
use crate::world::{Grids, NavGrid, is_held};

pub(super) fn act_on_events(
    (mut batches, mut roster): (ResMut<Batches>, ResMut<Roster>),
    mut agents: Query<AgentParts>,
    targets: Targets,
    grids: Grids,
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
        let (Some(grid), Some(planner)) = (grids.get(agent.walker.zone()), grids.planner(agent.walker.body().planner))
        else {
            continue;
        };
        match event {
            Event::OffGrid if !agent.walker.life().is_on_grid() => roster.readmit(entity),
            Event::OffGrid => lifecycle.refuse(agent, AgentError::Position(agent.walker.body().written)),
            Event::Teleported => lifecycle.after_teleport(agent),
            Event::Ended(Ending::AtEnd) => lifecycle.finish_route(agent),
            Event::Ended(Ending::InRange) => lifecycle.arrive(agent),
            Event::Ended(Ending::Blocked) => lifecycle.end(agent, Outcome::Blocked),
            Event::Ended(Ending::Obstructed) | Event::Replan => lifecycle.ask(agent, Purpose::Route),
            Event::Ended(Ending::AtLink) => enter_link(agent, grid, planner.floor(), lifecycle),
            Event::LeaveLink => path::leave_link(&mut agent.walker, &mut agent.journey),
            Event::TryAgain => try_again(agent, grid, planner, lifecycle),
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

/// Takes a blocked order up again if there is now a way with nobody holding position on it.
fn try_again(agent: &mut AgentMut, grid: &NavGrid, planner: &Planner, lifecycle: &mut Lifecycle) {
    agent.journey.restart_age();
    let route = |&goal: &Vec2| planner.route(agent.walker.position(), goal, agent.walker.radius());
    let goals = agent.journey.assignment.order().into_iter().flat_map(Order::points);
    if goals.map(route).any(|route| !route.legs_from(0).any(|leg| is_held(grid, leg))) {
        lifecycle.set_out(agent);
    }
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
