//! Acts on what agents reported in their steering updates, one agent at a time.

use bevy::prelude::*;

use super::arbiter::Event;
use super::follow::Batches;
use super::holders;
use super::lifecycle::{AgentMut, AgentParts, Lifecycle};
use crate::agent::{AgentError, Outcome, Reason, Roster, UPDATE_PERIOD};
use crate::crowd::arrival::Ending;
use crate::crowd::escape::CallsForRoom;
use crate::orders::{Chase, Ranks, Squads};
use crate::path::{self, Purpose};
use crate::search::{Route, RouteStatus};
use crate::world::{Grids, NavGrid};

pub(super) fn act_on_events(
    (mut batches, mut roster): (ResMut<Batches>, ResMut<Roster>),
    mut agents: Query<AgentParts>,
    (ranks, mut squads): (Query<&Ranks>, ResMut<Squads>),
    mut grids: Grids,
    mut calls: ResMut<CallsForRoom>,
    mut lifecycle: Lifecycle,
) {
    let (tick, lifecycle, mut events) = (lifecycle.clock.tick, &mut lifecycle, Vec::new());
    batches.iter_mut().for_each(|batch| events.append(&mut batch.events));
    if tick.is_multiple_of(UPDATE_PERIOD) {
        calls.end_round();
        squads.keep_pace(ranks.iter());
        lifecycle.groups.measure(tick, agents.iter().map(|agent| (agent.walker, agent.journey)));
    }
    events.sort_by_key(|&(id, ..)| id);

    for (_, entity, event) in events {
        let Ok(agent) = &mut agents.get_mut(entity) else { continue };
        let Some(mut grid) = grids.get_mut(agent.walker.zone()) else { continue };
        let grid = grid.bypass_change_detection();
        if usize::from(agent.walker.body().planner.class) >= grid.planners().count() {
            continue;
        }
        match event {
            Event::OffGrid if !agent.walker.life().is_on_grid() => roster.readmit(entity),
            Event::OffGrid => lifecycle.refuse(agent, AgentError::Position(agent.walker.body().written)),
            Event::Teleported => lifecycle.after_teleport(agent),
            Event::Ended(Ending::AtEnd) => finish_route(agent, grid, lifecycle),
            Event::Ended(Ending::InRange) => come_into_range(agent, lifecycle),
            Event::Chase(Chase::PassOn) => lifecycle.arrive(agent),
            Event::Ended(Ending::Obstructed) | Event::Replan => lifecycle.ask(agent, Purpose::Route),
            Event::Ended(Ending::Blocked) => holders::go_round_or_end(agent, grid, lifecycle),
            Event::TryAgain => holders::try_again(agent, grid, lifecycle),
            Event::SetOut => lifecycle.set_out(agent),
            Event::GoHome => lifecycle.go_home(agent),
            Event::Chase(Chase::GiveUp) => lifecycle.end(agent, Outcome::Cancelled),
            Event::Chase(Chase::SetOut) => give_chase(agent, grid, lifecycle),
            Event::InRank(squad, lag) => squads.report(squad, lag),
            Event::HasCompany => lifecycle.groups.watch(agent.walker.body().group),
            Event::Trapped => calls.add(&agent.walker),
        }
    }
    squads.advance(lifecycle.clock.seconds);
}

/// Takes a last look at the goal, which may show that the walk is not over.
fn finish_route(agent: &mut AgentMut, grid: &NavGrid, lifecycle: &mut Lifecycle) {
    let is_kept_off = agent.journey.assignment.live().is_some_and(|order| {
        order.way_round.is_some()
            && agent.journey.route().status == RouteStatus::Partial
            && order.is_reachable(&agent.walker, grid.planner(agent.walker.body().planner.class))
    });
    if is_kept_off {
        lifecycle.end(agent, Outcome::Blocked)
    } else if agent.journey.assignment.review_places(&agent.walker, grid) {
        lifecycle.set_out(agent)
    } else {
        lifecycle.finish_route(agent)
    }
}

/// A chaser goes on for the rest of the tick, or a target that moves would be out of range again at once.
fn come_into_range(agent: &mut AgentMut, lifecycle: &mut Lifecycle) {
    let last = *agent.walker.intent();
    lifecycle.arrive(agent);
    if agent.walker.is_chasing() && !agent.walker.life().is_on_link() {
        agent.walker.set_intent(last.through(last.aim, Reason::KeepingInRange));
    }
}

/// A follower that has dropped out of range does not break its stride to wait for a route, if it needs none.
fn give_chase(agent: &mut AgentMut, grid: &NavGrid, lifecycle: &mut Lifecycle) {
    lifecycle.set_out(agent);
    let (planner, last) = (grid.planner(agent.walker.body().planner.class), *agent.walker.intent());
    let order = agent.journey.assignment.live().filter(|_| !agent.walker.life().is_on_link());
    if let Some(end) =
        order.and_then(|order| path::interception(&agent.walker, order, agent.walker.body().speed, planner))
    {
        agent.journey.cancel_request(&mut lifecycle.scheduler);
        agent.journey.install(Route::through([agent.walker.position(), end]), &mut agent.walker, planner.floor());
        agent.walker.set_intent(last.through(end, Reason::FollowingRoute));
    }
}
