//! Checks new and changed agents, and puts them on their grids.

use bevy::ecs::change_detection::Tick;
use bevy::ecs::entity_disabling::Disabled;
use bevy::ecs::query::{Allow, QueryData};
use bevy::ecs::system::SystemChangeTick;
use bevy::prelude::*;

use super::lifecycle::{AgentMut, AgentParts, Lifecycle, in_order};
use super::parents::Parents;
use crate::agent::{
    AgentError, Handling, HoldPosition, Kinematic, Outcome, Paused, Roster, Team, VelocityOnly, Walker,
};
use crate::grid::cell_of;
use crate::orders::Destination;
use crate::world::{Agent, Grids, NavGrid, OnGrid, in_world};

/// What the game has said about an agent.
#[derive(QueryData)]
pub(super) struct Description {
    agent: &'static Agent,
    transform: &'static Transform,
    child: Option<&'static ChildOf>,
    on: Option<&'static OnGrid>,
    team: Option<&'static Team>,
    holding: Has<HoldPosition>,
    paused: Has<Paused>,
    velocity_only: Has<VelocityOnly>,
    kinematic: Has<Kinematic>,
    handling: Option<&'static Handling>,
}

type Redescribed = Or<(Changed<Agent>, Changed<Team>, Changed<Handling>)>;

/// The change tick after which agents and destinations count as changed.
#[derive(Resource, Default)]
pub(crate) struct LastAdmission(pub Tick);

/// When part of a level is baked again, a cell may come to mean another floor. Those who rely on one are admitted anew,
/// at their places in the world.
pub(super) fn unseat_agents(
    mut agents: Query<(AgentParts, Option<&Destination>), Allow<Disabled>>,
    (grids, mut roster): (Grids, ResMut<Roster>),
    mut lifecycle: Lifecycle,
) {
    let is_edited = |grid: &&NavGrid| grid.is_level() && !grid.changes().is_empty();
    let grids = grids.by_zone();
    if !grids.iter().flatten().any(is_edited) {
        return;
    }
    for (mut agent, destination) in agents.iter_mut().filter(|it| it.0.walker.life().is_on_grid()) {
        let Some(grid) = grids.get(usize::from(agent.walker.zone())).copied().flatten().filter(is_edited) else {
            continue;
        };
        let has_changed = |&point: &Vec2| grid.changes().iter().any(|area| area.contains(cell_of(point)));
        let order = agent.journey.assignment.order().filter(|order| order.outcome != Some(Outcome::Arrived));
        let stop = destination.and_then(|destination| destination.stops.first());
        if !agent.walker.life().is_on_link()
            && (has_changed(&agent.walker.position())
                || agent.journey.ahead().iter().any(has_changed)
                || order.zip(stop).is_some_and(|(order, stop)| !order.leads_to(stop, grid)))
        {
            lifecycle.leave_grid(&mut agent);
            roster.readmit(agent.entity);
        }
    }
}

pub(super) fn admit_agents(
    (now, mut last): (SystemChangeTick, ResMut<LastAdmission>),
    (changed, mut roster): (Query<Entity, Redescribed>, ResMut<Roster>),
    (descriptions, parents): (Query<Description>, Res<Parents>),
    mut agents: Query<AgentParts, Allow<Disabled>>,
    disabled: Query<(), With<Disabled>>,
    mut grids: Grids,
    mut lifecycle: Lifecycle,
) {
    last.0 = now.this_run();
    let mut due: Vec<Entity> =
        std::mem::take(&mut roster.to_admit).into_iter().map(|it| it.0).chain(&changed).collect();
    if grids.zones.changed {
        lifecycle.scheduler.forget_all();
        due = agents.iter().map(|agent| agent.entity).collect();
    }
    for entity in in_order(due, &agents) {
        let Ok(agent) = &mut agents.get_mut(entity) else { continue };
        if agent.walker.life().is_on_grid() && grids.zones.emptied.contains(&agent.walker.zone()) {
            lifecycle.leave_grid(agent);
        }
        if disabled.contains(entity) {
            continue;
        }
        let description = descriptions.get(entity).ok();
        let zone = description.as_ref().and_then(|it| grids.zone_of(it.on));
        let is_ambiguous =
            zone.is_none() && description.as_ref().is_some_and(|it| it.on.is_none()) && !grids.all.is_empty();
        let admitted = match (description, zone.and_then(|zone| grids.get_mut(zone))) {
            (Some(description), Some(mut grid)) => {
                admit(agent, &description, &parents, grid.bypass_change_detection(), &mut lifecycle)
            }
            _ if is_ambiguous => Err(AgentError::WhichGrid),
            // Its grid may still be loading.
            _ => {
                lifecycle.leave_grid(agent);
                Ok(())
            }
        };
        if let Err(error) = admitted {
            lifecycle.refuse(agent, error);
        }
    }
    let enabled = std::mem::take(&mut roster.enabled).into_iter().map(|it| it.0).filter(|&it| !disabled.contains(it));
    for entity in in_order(enabled, &agents) {
        if let Ok(agent) = &mut agents.get_mut(entity)
            && let Some(planner) =
                grids.planner(agent.walker.body().planner).filter(|_| agent.walker.life().is_on_grid())
        {
            lifecycle.catch_up(agent, planner);
        }
    }
}

/// Changes nothing if the description says what it said before.
fn admit(
    agent: &mut AgentMut,
    it: &DescriptionItem,
    parents: &Parents,
    grid: &mut NavGrid,
    lifecycle: &mut Lifecycle,
) -> Result<(), AgentError> {
    it.handling.map(Handling::check).transpose()?;
    let planner = Walker::planner_for(it.agent, grid)?;
    if planner.zone != agent.walker.zone() {
        lifecycle.leave_grid(agent);
    }
    let is_entering = !agent.walker.life().is_on_grid();
    if is_entering {
        agent.walker.follow_transform(in_world(it.transform.translation, parents.of(it.child)), grid)?;
        lifecycle.enter_grid(agent);
    }
    let (frozen, velocity_only) = (it.holding || it.paused || it.kinematic, it.velocity_only || it.kinematic);
    let is_resized = agent.walker.describe(it.agent, planner, grid.cell_size(), frozen, velocity_only);
    agent.walker.set_a_vehicle(it.handling.is_some_and(Handling::is_a_vehicle));
    agent.walker.join_team(it.team.map(|team| team.0));
    let has_somewhere_to_go =
        agent.journey.assignment.order().is_some_and(|order| order.outcome != Some(Outcome::Arrived));
    if is_resized && has_somewhere_to_go && !is_entering {
        agent.journey.assignment.review_places(&agent.walker, grid);
        lifecycle.set_out(agent);
    }
    Ok(())
}
