//! Makes a simulation of the [types that last](super::stored) alone. At the next tick its obstacles
//! are laid and its agents plan, as if they had just been spawned.

use std::sync::Arc;

use bevy::prelude::*;

use super::columns::Column;
use super::state::{Member, State};
use super::stored::{self, Counts, Reference};
use crate::SchedulerTotals;
use crate::agent::{
    AgentBody, AgentState, Facing, HoldPosition, Kinematic, Life, Paused, Pushes, RotateToFacing, Steered, Team,
    Transition, Velocity, VelocityOnly, Walker,
};
use crate::avoidance::Step;
use crate::entity_bits::EntityBits;
use crate::grid::{Grid, GridError, Ground, Profile, Terrain, require};
use crate::orders::{Destination, Goal, Range, Terms};
use crate::scheduler::Settled;
use crate::world::{Agent, NavGrid, Obstacle, Placement, PointOfInterest, Pose, TimedDoor};

/// `ids` has an entity for each of the world's.
pub(super) fn load(world: &stored::World, ids: &[Entity]) -> Result<State, GridError> {
    let Counts { requests, searches, expansions, cache_hits, in_sight, ref waits } = world.counts;
    let scheduler = Settled::with_totals(SchedulerTotals { requests, searches, expansions, cache_hits, in_sight });
    let mut state = State { settings: world.settings, scheduler, ..default() };
    let resources = &mut state.resources;
    (resources.clock.tick, resources.stats.ticks, resources.stats.waits) = (world.tick, world.tick, waits.clone());
    resources.roster.last_id = world.last_id;

    let named =
        |it: Reference| EntityBits(it.and_then(|it| ids.get(it as usize)).copied().unwrap_or(Entity::PLACEHOLDER));
    for (it, &entity) in world.entities.iter().zip(ids) {
        let on = it.on_grid.first().copied().map(named);
        state.members.push(Member {
            entity: EntityBits(entity),
            transform: it.transform,
            in_world: it.in_world,
            on,
            disabled: it.disabled,
        });
        let columns = &mut state.columns;
        add(&mut columns.grids, entity, it.grid.as_deref().map(grid).transpose()?);
        add(&mut columns.destinations, entity, it.destination.as_ref().map(|it| destination(it, named)));
        add(
            &mut columns.obstacles,
            entity,
            it.obstacle.as_ref().map(|it| Obstacle { size: it.size, keys: it.keys, shape: it.shape.clone() }),
        );
        add(&mut columns.footprints, entity, it.obstacle.is_some().then(default));
        add(&mut columns.interests, entity, it.interest_radius.map(|radius| PointOfInterest { radius }));
        add(&mut columns.holders, entity, it.holds_position.then_some(HoldPosition));
        add(&mut columns.paused, entity, it.paused.then_some(Paused));
        add(&mut columns.velocity_only, entity, it.velocity_only.then_some(VelocityOnly));
        add(&mut columns.teams, entity, it.team.map(Team));
        add(&mut columns.kinematic, entity, it.kinematic.then_some(Kinematic));
        add(&mut columns.steered, entity, it.steered.map(Steered));
        let pushes = (!it.pushes.is_empty()).then(|| Pushes { under_way: it.pushes[..].into(), ..default() });
        add(&mut columns.pushes, entity, pushes);
        add(&mut columns.facings, entity, it.facing.map(Facing));
        add(&mut columns.bearings, entity, it.facing.map(|_| default()));
        add(&mut columns.models, entity, it.forward.map(RotateToFacing));
        add(&mut columns.handlings, entity, it.handling);
        add(&mut columns.doors, entity, it.door.map(|(seconds, _)| TimedDoor { seconds }));
        add(&mut columns.door_states, entity, it.door.map(|(_, state)| state));
        if let Some(agent) = &it.agent {
            add_agent(&mut state, entity, agent);
        }
    }
    Ok(state)
}

fn add<C>(column: &mut Column<C>, entity: Entity, component: Option<C>) {
    column.0.extend(component.map(|component| (entity, component)));
}

fn add_agent(State { columns, resources, .. }: &mut State, entity: Entity, agent: &stored::Agent) {
    let &stored::Agent { id, radius, speed, weight, layers, state, velocity, in_cells, progress, .. } = agent;
    let stored::Profile { ref costs, slope, climb, keys, flies } = agent.profile;
    let costs = costs.iter().map(|&(terrain, cost)| (Terrain(terrain), cost)).collect();
    let profile = Profile { costs, slope, climb, keys, flies };
    columns.agents.0.push((entity, Agent { radius, speed, weight, layers, profile }));
    let body = AgentBody { id, position: in_cells.0, step: Step::alone(in_cells.1), ..default() };
    let life = if state == AgentState::Invalid { Life::default().after(Transition::Refused) } else { default() };
    columns.walkers.0.push((entity, Walker::from_exact((body, life, default(), default()))));
    columns.journeys.0.push((entity, default()));
    columns.crowd_states.0.push((entity, default()));
    columns.velocities.0.push((entity, Velocity(velocity)));
    columns.states.0.push((entity, state));
    resources.roster.readmit(entity);
    resources.recalled.0.extend((progress != default()).then_some((id, progress)));
}

fn destination(destination: &stored::Destination, named: impl Fn(Reference) -> EntityBits) -> Destination {
    let stop = |stop: &stored::Stop| match stop {
        stored::Stop::Point(point) => Goal::Point(*point),
        stored::Stop::Nearest(points) => Goal::Nearest(Arc::new(points.clone())),
        stored::Stop::Target(target) => Goal::Target(named(*target)),
        stored::Stop::Targets(targets) => Goal::Targets(Arc::new(targets.iter().map(|&it| named(it)).collect())),
    };
    let &stored::Destination { ref stops, range: most, least_range: least, top_speed, priority, exact, tag, .. } =
        destination;
    let range =
        Range { least, most, is_edge_to_edge: destination.edge_to_edge, needs_line_of_fire: destination.line_of_fire };
    let (facing, faces_goal) = (destination.facing, destination.faces_goal);
    let terms = Terms { range, top_speed, priority, exact, tag, facing, faces_goal };
    Destination { stops: stops.iter().map(stop).collect(), terms, serial: Destination::RECALLED }
}

pub(super) fn grid(stored: &stored::Grid) -> Result<NavGrid, GridError> {
    let mut terrain = stored.terrain.iter().map(|&terrain| Terrain(terrain));
    let mut grid = Grid::from_fn(stored.size.x as u32, stored.size.y as u32, |_| terrain.next().unwrap_or_default())?;
    for (terrain, &(cost, pace)) in (0..=u8::MAX).zip(&stored.grounds) {
        grid.set_ground(Terrain(terrain), Ground { cost, pace })?;
    }
    if let Some(mut heights) = stored.heights.as_ref().map(|heights| heights.iter().copied()) {
        grid.set_heights(|_| heights.next().unwrap_or_default())?;
    }
    grid.blocks.fill(&stored.blocks);
    grid.locks.fill(&stored.doors);
    (grid.links, grid.storeys) = (stored.links.clone(), stored.storeys.clone());
    let width = grid.storeys.as_ref().map_or(stored.size, |storeys| storeys.size());
    require(width == stored.size, "the width of a level", width.x as f32, "that of its grid")?;

    let &stored::Grid { origin, scale, plane, layout, anchor, .. } = stored;
    Ok(NavGrid::placed(grid.with_layout(layout), Placement { origin, scale, plane, anchor }, Pose::IDENTITY))
}
