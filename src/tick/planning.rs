//! Carries requests to the scheduler and routes back, and keeps both up with edits of the map.

use bevy::prelude::*;

use super::lifecycle::{AgentMut, AgentParts, Lifecycle, in_order};
use super::{Stats, holders};
use crate::agent::{Outcome, Transition};
use crate::crowd::traffic::Jams;
use crate::entity_bits::EntityBits;
use crate::grid::Floor;
use crate::path::{self, Edits, Impact, Purpose, RUSH, RUSH_TICKS, Receipt};
use crate::scheduler::{Delivery, PathScheduler, PlannerId, Priority, Reply};
use crate::search::Outline;
use crate::world::{Company, Grids};

pub(super) fn collect_routes(
    mut agents: Query<AgentParts>,
    grids: Grids,
    mut stats: ResMut<Stats>,
    mut lifecycle: Lifecycle,
) {
    let tick = lifecycle.clock.tick;
    for delivery in lifecycle.scheduler.collect(tick) {
        if let Ok(mut agent) = agents.get_mut(delivery.agent)
            && let Some(planner) = grids.planner(agent.walker.body().planner)
        {
            deliver(&mut agent, delivery, planner.floor(), &mut stats, &mut lifecycle);
        }
    }
}

fn deliver(agent: &mut AgentMut, delivery: Delivery, floor: &Floor, stats: &mut Stats, lifecycle: &mut Lifecycle) {
    if let Some(since) = agent.journey.waiting_since() {
        stats.note_wait(lifecycle.clock.tick - since);
    }
    match path::receive(delivery, &mut agent.walker, &mut agent.journey, floor) {
        Receipt::Settled => {
            agent.crowd.reviews = default();
            lifecycle.regroup(agent);
        }
        Receipt::Useless => lifecycle.ask(agent, Purpose::Route),
        Receipt::Unreachable if agent.walker.life().is_ordered() => lifecycle.end(agent, Outcome::Unreachable),
        Receipt::Unreachable => lifecycle.give_up_walk(agent),
    }
}

/// Runs while no worker holds a planner, so that each is repaired in place.
pub(super) fn apply_edits(mut grids: Grids, mut agents: Query<AgentParts>, mut lifecycle: Lifecycle) {
    let zones = 0..grids.zones.grids.len() as u16;
    let apply =
        |zone| grids.get_mut(zone).map(|mut grid| grid.bypass_change_detection().apply_edits()).unwrap_or_default();
    let openings: Vec<_> = zones.map(apply).collect();
    let zones = grids.by_zone().into_iter().zip(openings);
    let edited: Vec<_> = zones.map(|(grid, openings)| Some((grid?, Edits::of(grid?, openings)?))).collect();
    for (grid, _) in edited.iter().flatten() {
        for (class, planner) in (0..).zip(grid.planners()) {
            lifecycle.scheduler.forget(PlannerId { zone: grid.zone(), class }, planner, grid.recent_edits());
        }
    }
    if edited.iter().all(Option::is_none) {
        return;
    }
    for mut agent in &mut agents {
        let PlannerId { zone, class } = agent.walker.body().planner;
        let (Some(Some((grid, edits))), true) = (edited.get(usize::from(zone)), agent.walker.life().is_on_grid())
        else {
            continue;
        };
        if edits.are_near(agent.walker.position(), grid.planner(class).floor()) {
            agent.walker.apply(Transition::Disturbed);
        }
        match edits.impact(&agent.walker, &agent.journey, grid.planner(class)) {
            Some(Impact::SetOut) => lifecycle.set_out(&mut agent),
            Some(Impact::Ask(purpose)) => lifecycle.ask(&mut agent, purpose),
            Some(Impact::Reconsider) => agent.journey.outdate(),
            None => {}
        }
    }
}

pub(super) fn dispatch_requests(
    mut agents: Query<AgentParts>,
    grids: Grids,
    jams: Res<Jams>,
    mut stats: ResMut<Stats>,
    mut lifecycle: Lifecycle,
) {
    let (settings, tick) = (lifecycle.clock.settings, lifecycle.clock.tick);
    let asking = std::mem::take(&mut lifecycle.requests.0);
    let is_rush = asking.len() > RUSH;
    for entity in in_order(asking.into_iter().map(|it| it.0), &agents) {
        let Ok(mut agent) = agents.get_mut(entity) else { continue };
        let is_early = |since: u64| tick < since + u64::from(agent.walker.id()) % RUSH_TICKS;
        let can_wait = || agent.journey.assignment.order().is_none_or(|order| order.priority <= Priority::Normal);
        if is_rush && agent.journey.waiting_since().is_some_and(is_early) && can_wait() {
            lifecycle.requests.0.push(EntityBits(entity));
            continue;
        }
        let home = agent.crowd.rest.home().unwrap_or(agent.walker.position());
        let Some(mut request) = path::to_submit(entity, &agent.walker, &agent.journey, home) else { continue };
        let Some(grid) = grids.get(agent.walker.zone()) else { continue };
        let way_round = agent.journey.assignment.live().and_then(|order| order.way_round);
        request.planner.class =
            way_round.filter(|&it| holders::has_way(it, &agent, grid)).unwrap_or(request.planner.class);
        let planner = grid.planner(request.planner.class);
        match lifecycle.scheduler.submit(request, planner, jams.of(agent.walker.company()), &settings.scheduler) {
            Reply::Later(ticket) => agent.journey.await_answer(ticket),
            Reply::Now(route) => {
                let delivery = Delivery { agent: entity, outline: Outline::of(&route), route, rough: false };
                let floor = grid.planner(agent.walker.body().planner.class).floor();
                deliver(&mut agent, delivery, floor, &mut stats, &mut lifecycle);
            }
        }
    }
    lifecycle.scheduler.dispatch(
        |id| {
            let planner = grids.planner(id)?;
            Some((planner.clone(), jams.of(Company { zone: id.zone, layers: planner.floor().kind().layers }).clone()))
        },
        &settings.scheduler,
        settings.search,
        tick,
    );
}

/// Searches are left until the tick is over, or they would compete with steering for the cores.
pub(super) fn release_searches(mut scheduler: ResMut<PathScheduler>) {
    scheduler.release();
}
