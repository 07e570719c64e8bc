//! Describes a world in the [types that last](super::stored).

use bevy::ecs::entity::EntityHashMap;
use bevy::prelude::*;

use super::state::{Member, State};
use super::stored::{self, Crossing, Progress, Reference};
use crate::agent::{
    AgentState, Facing, HoldPosition, Kinematic, Outcome, Paused, Pushes, RotateToFacing, Steered, Team, Velocity,
    VelocityOnly, Walker,
};
use crate::grid::Profile;
use crate::orders::{Destination, Goal};
use crate::path::Journey;
use crate::world::{Agent, NavGrid, Obstacle, Parent, PointOfInterest, TimedDoor, pose_of};
use crate::{PathScheduler, SchedulerTotals};

/// `state` is that of `world`.
pub(super) fn describe(world: &World, state: &State) -> stored::World {
    let describer = Describer { world, state, places: state.entities().zip(0..).collect() };
    let SchedulerTotals { requests, searches, expansions, cache_hits, in_sight } =
        world.resource::<PathScheduler>().totals();
    let waits = state.resources.stats.waits.clone();
    stored::World {
        settings: state.settings,
        tick: state.resources.clock.tick,
        last_id: state.resources.roster.last_id,
        counts: stored::Counts { requests, searches, expansions, cache_hits, in_sight, waits },
        entities: state.members.iter().map(|member| describer.entity(member)).collect(),
    }
}

struct Describer<'a> {
    world: &'a World,
    state: &'a State,
    places: EntityHashMap<u32>,
}

impl Describer<'_> {
    fn reference(&self, entity: Entity) -> Reference {
        self.places.get(&entity).copied()
    }

    fn entity(&self, member: &Member) -> stored::Entity {
        let it = self.world.entity(member.entity.0);
        let mut entity = stored::Entity {
            transform: member.transform,
            in_world: member.in_world,
            grid: it.get().map(grid).map(Box::new),
            agent: None,
            destination: it.get().map(|destination| self.destination(destination)),
            obstacle: it.get().map(|&Obstacle { size, keys, ref shape }| stored::Obstacle {
                size,
                keys,
                shape: shape.clone(),
            }),
            interest_radius: it.get().map(|&PointOfInterest { radius }| radius),
            on_grid: member.on.iter().map(|grid| self.reference(grid.0)).collect(),
            holds_position: it.contains::<HoldPosition>(),
            paused: it.contains::<Paused>(),
            velocity_only: it.contains::<VelocityOnly>(),
            disabled: member.disabled,
            team: it.get().map(|&Team(team)| team),
            kinematic: it.contains::<Kinematic>(),
            steered: it.get().map(|&Steered(velocity)| velocity),
            pushes: it.get().map(|pushes: &Pushes| pushes.under_way.to_vec()).unwrap_or_default(),
            facing: it.get().map(|&Facing(facing)| facing),
            forward: it.get().map(|&RotateToFacing(axis)| axis),
            handling: it.get().copied(),
            door: it.get().map(|&TimedDoor { seconds }| seconds).zip(it.get().copied()),
        };
        self.add_agent(it, &mut entity);
        entity
    }

    fn add_agent(&self, it: EntityRef, entity: &mut stored::Entity) {
        let Ok((agent, walker, journey, velocity, &state)) =
            it.get_components::<(&Agent, &Walker, &Journey, &Velocity, &AgentState)>()
        else {
            return;
        };
        let zone = self.state.resources.zones.grids.get(usize::from(walker.zone())).copied().flatten();
        let grid = zone.and_then(|zone| self.world.get::<NavGrid>(zone.0));
        // Between ticks it is drawn part of the way through its step, and on a link wherever the game likes.
        if let (Some(grid), Some((translation, ..))) = (grid, &mut entity.transform) {
            let (plane, point) = (grid.frame.plane, grid.to_world(walker.position()));
            let parent = it.get().and_then(|child: &ChildOf| pose_of(self.world, child.parent())).map(Parent::new);
            let is_in_step =
                walker.is_interpolated() && plane.read(*translation, parent.as_ref()) == walker.body().written;
            if is_in_step || walker.life().is_on_link() {
                let height = grid.height_at(walker.position());
                plane.write(translation, point, height, parent.as_ref());
                entity.in_world.iter_mut().for_each(|(translation, ..)| plane.write(translation, point, height, None));
            }
        }
        let progress = match self.state.resources.recalled.0.get(&walker.id()) {
            Some(&progress) => {
                let is_new = it.get::<Destination>().is_none_or(|it| it.serial != Destination::RECALLED);
                Progress { replaced: progress.replaced || is_new, ..progress }
            }
            None => {
                let (progress, has_passed_stop) = progress(walker, journey, it.get(), grid);
                entity.destination.iter_mut().filter(|_| has_passed_stop).for_each(|it| _ = it.stops.remove(0));
                progress
            }
        };
        let &Agent { radius, speed, weight, layers, profile: Profile { ref costs, slope, climb, keys, flies } } = agent;
        let costs = costs.iter().map(|&(terrain, cost)| (terrain.0, cost)).collect();
        entity.agent = Some(stored::Agent {
            id: walker.id(),
            radius,
            speed,
            weight,
            layers,
            profile: stored::Profile { costs, slope, climb, keys, flies },
            state,
            velocity: velocity.0,
            in_cells: (walker.position(), walker.velocity()),
            progress,
        });
    }

    fn destination(&self, Destination { stops, terms, .. }: &Destination) -> stored::Destination {
        let stop = |stop: &Goal| match stop {
            Goal::Point(point) => stored::Stop::Point(*point),
            Goal::Nearest(points) => stored::Stop::Nearest(points.to_vec()),
            Goal::Target(target) => stored::Stop::Target(self.reference(target.0)),
            Goal::Targets(targets) => stored::Stop::Targets(targets.iter().map(|it| self.reference(it.0)).collect()),
        };
        stored::Destination {
            stops: stops.iter().map(stop).collect(),
            range: terms.range.most,
            top_speed: terms.top_speed,
            priority: terms.priority,
            exact: terms.exact,
            least_range: terms.range.least,
            edge_to_edge: terms.range.is_edge_to_edge,
            line_of_fire: terms.range.needs_line_of_fire,
            tag: terms.tag,
            facing: terms.facing,
            faces_goal: terms.faces_goal,
        }
    }
}

/// With whether it has passed the destination's first stop.
fn progress(
    walker: &Walker,
    journey: &Journey,
    destination: Option<&Destination>,
    grid: Option<&NavGrid>,
) -> (Progress, bool) {
    let crossing = walker.life().is_on_link().then_some(Crossing {
        exit: walker.aim(),
        seconds_left: journey.seconds_on_link(),
        link: Some(journey.link().0),
    });
    let is_taken_up = destination.is_some_and(|it| journey.assignment.has_taken_up(it));
    let Some(order) = journey.assignment.order() else {
        return (Progress { outcome: is_taken_up.then_some(Outcome::Cancelled), crossing, ..default() }, false);
    };
    let leads_there = is_taken_up || destination.zip(grid).is_some_and(|(it, grid)| order.leads_to(&it.stops[0], grid));
    let has_passed_stop =
        leads_there && order.outcome == Some(Outcome::Arrived) && destination.is_some_and(|it| it.stops.len() > 1);
    // One that is on its way back into range has been said to have arrived.
    let told = order.outcome.or((!order.is_open()).then_some(Outcome::Arrived));
    let outcome = told.filter(|_| is_taken_up && !order.suspended && !has_passed_stop);
    (Progress { open: order.is_open(), replaced: !leads_there, outcome, crossing, tag: order.tag }, has_passed_stop)
}

pub(super) fn grid(grid: &NavGrid) -> stored::Grid {
    stored::Grid {
        size: grid.size(),
        origin: grid.placement.origin,
        scale: grid.placement.scale,
        plane: grid.placement.plane,
        layout: grid.layout(),
        anchor: grid.placement.anchor,
        terrain: grid.terrain.iter().map(|terrain| terrain.0).collect(),
        grounds: grid.table.iter().map(|ground| (ground.cost, ground.pace)).collect(),
        blocks: grid.blocks.runs(),
        doors: grid.locks.runs(),
        heights: grid.heights.as_deref().map(<[f32]>::to_vec),
        storeys: grid.storeys.clone(),
        links: grid.links.clone(),
    }
}
