//! Acts on what agents reported in their steering updates, one agent at a time.

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;

use super::arbiter::{self, Event};
use super::follow::Batches;
use super::lifecycle::{AgentMut, AgentParts, Lifecycle};
use crate::agent::{AgentError, Outcome, Roster, UPDATE_PERIOD};
use crate::crowd::Reservations;
use crate::crowd::arrival::Ending;
use crate::crowd::escape::CallsForRoom;
use crate::crowd::gridlock::{Gridlocks, Turn};
use crate::crowd::lanes::Traffic;
use crate::crowd::right_of_way::Ruling;
use crate::grid::Floor;
use crate::orders::{Chase, Order, Targets};
use crate::path::{self, Purpose};
use crate::search::Planner;
use crate::world::{Clock, Grids, NavGrid, is_held};

/// What the crowd's mechanisms know of all agents.
#[derive(SystemParam)]
pub(super) struct Mechanisms<'w> {
    traffic: ResMut<'w, Traffic>,
    reservations: ResMut<'w, Reservations>,
    gridlocks: ResMut<'w, Gridlocks>,
    calls: ResMut<'w, CallsForRoom>,
}

pub(super) fn act_on_events(
    (mut batches, mut roster): (ResMut<Batches>, ResMut<Roster>),
    mut agents: Query<AgentParts>,
    targets: Targets,
    grids: Grids,
    mut crowd: Mechanisms,
    mut lifecycle: Lifecycle,
) {
    let (tick, lifecycle, mut events) = (lifecycle.clock.tick, &mut lifecycle, Vec::new());
    for batch in batches.iter_mut() {
        events.append(&mut batch.events);
        crowd.traffic.hear(&batch.announcements);
        batch.announcements.clear();
    }
    if tick.is_multiple_of(UPDATE_PERIOD) {
        crowd.traffic.end_round();
        crowd.calls.end_round();
        crowd.reservations.sweep(tick);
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
            Event::Trapped => crowd.calls.add(&agent.walker),
            Event::Reserve => reserve(agent, planner.floor(), &mut crowd, lifecycle),
            Event::Gridlocked => crowd.gridlocks.declare(&agent.walker, &lifecycle.clock),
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

fn reserve(agent: &mut AgentMut, floor: &Floor, crowd: &mut Mechanisms, lifecycle: &mut Lifecycle) {
    let AgentMut { walker, journey, crowd: own, .. } = agent;
    let home = own.rest.home().unwrap_or(walker.position());
    match own.right_of_way.ask(walker, journey, home, floor, &mut crowd.reservations, &lifecycle.clock) {
        None => {}
        Some(Ruling::Retreat { route, is_swap, is_for_an_order }) => {
            if is_swap {
                own.rest.count_swap();
            }
            if is_for_an_order {
                own.rest.excuse_returns();
            }
            journey.cancel_request(&mut lifecycle.scheduler);
            journey.install(route, walker, floor);
        }
        // A walk home is not worth holding up those with orders for.
        Some(Ruling::Cornered) if journey.assignment.live().is_none() => lifecycle.give_up_walk(agent),
        Some(Ruling::Cornered) => crowd.gridlocks.declare(walker, &lifecycle.clock),
    }
}

pub(super) fn solve_gridlocks(
    mut agents: Query<AgentParts>,
    mut gridlocks: ResMut<Gridlocks>,
    grids: Grids,
    clock: Res<Clock>,
) {
    if !gridlocks.begin_round(clock.tick) {
        return;
    }
    let mut held = Vec::new();
    for mut agent in &mut agents {
        if gridlocks.holds(&agent.walker) {
            held.push(agent);
        } else if agent.crowd.gridlock.is_moved() {
            arbiter::overrule(&mut agent.walker, &mut agent.crowd, Turn::default());
        }
    }
    let views: Vec<_> = held.iter().map(|agent| (&*agent.walker, &*agent.journey, &agent.crowd.right_of_way)).collect();
    for (turn, agent) in gridlocks.solve(&views, &grids, &clock).into_iter().zip(&mut held) {
        arbiter::overrule(&mut agent.walker, &mut agent.crowd, turn);
    }
}
