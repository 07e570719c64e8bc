//! Picking agents, looking into one, and giving them orders.

use bevy::prelude::*;
use throng::avoidance::Neighbour;
use throng::prelude::*;
use throng::scenario::{Hero, Member, release};
use throng::{Avoidance, Journey, Walker};

use super::picture::Stale;
use super::sandbox::grid_of;
use super::{Sandbox, TICK};

/// A copy of all that is known of one agent.
pub struct Inspection {
    pub agent: Agent,
    pub state: AgentState,
    pub team: usize,
    pub position: Vec2,
    pub hero: Option<Hero>,
    pub walker: Walker,
    pub journey: Journey,
    pub neighbours: Vec<Neighbour>,
}

impl Inspection {
    /// Where the agent is drawn, `lag` of a step behind the last tick.
    pub fn place(&self, lag: f32) -> Vec2 {
        self.position - self.walker.velocity() * TICK.as_secs_f32() * lag
    }

    pub(super) fn of(world: &World, entity: Entity) -> Option<Self> {
        let walker: &Walker = world.get(entity)?;
        Some(Self {
            agent: world.get::<Agent>(entity)?.clone(),
            state: *world.get(entity)?,
            team: world.get::<Member>(entity)?.team.into(),
            position: world.get::<Transform>(entity)?.translation.xy(),
            hero: world.get(entity).copied(),
            journey: world.get::<Journey>(entity)?.clone(),
            neighbours: world.resource::<Avoidance>().neighbours_of(walker),
            walker: walker.clone(),
        })
    }
}

/// An order to the selected agents.
pub struct March {
    /// The ends of the front rank; the same point twice to gather round it.
    pub front: [Vec2; 2],
    pub queued: bool,
}

impl Sandbox {
    pub fn select_within(&mut self, corners: [Vec2; 2], add: bool) {
        let (world, rect) = (self.simulation.world(), Rect::from_corners(corners[0], corners[1]));
        let mut agents = world.query_filtered::<(Entity, &Transform), With<Agent>>();
        let inside =
            agents.iter(world).filter(|(_, at)| rect.contains(at.translation.xy())).map(|(it, _)| it).collect();
        self.select(inside, add);
    }

    /// Selects the nearest agent whose body is within `reach` of a point.
    pub fn select_at(&mut self, point: Vec2, reach: f32, add: bool) {
        let world = self.simulation.world();
        let mut agents = world.query::<(Entity, &Transform, &Agent)>();
        let gaps = agents.iter(world).map(|(it, at, agent)| (it, at.translation.xy().distance(point) - agent.radius));
        let nearest = gaps.filter(|&(_, gap)| gap <= reach).min_by(|a, b| a.1.total_cmp(&b.1));
        self.select(nearest.map(|(agent, _)| agent).into_iter().collect(), add);
    }

    pub fn select(&mut self, mut agents: Vec<Entity>, add: bool) {
        agents.extend(self.selected.iter().filter(|_| add));
        agents.sort_unstable();
        agents.dedup();
        (self.selected, self.stale) = (agents, Stale::ALL);
    }

    /// With nobody selected, the order is the hero's.
    pub fn march(&mut self, March { front: [left, right], queued }: March) {
        let world = self.simulation.world();
        let members = if self.selected.is_empty() { hero(world).into_iter().collect() } else { self.selected.clone() };
        members.iter().for_each(|&member| release(world, member));
        let goal = onto_map(world, left.midpoint(right));
        let mut order = GroupOrder::new(members.clone(), goal).with_priority(Priority::Urgent);
        if left != right {
            let places = members.iter().filter_map(|&agent| world.get::<Walker>(agent));
            let (approach, across) = (places.map(|it| goal - it.position()).sum::<Vec2>(), (right - left).perp());
            let facing = across * across.dot(approach).signum();
            order = order.in_formation(Formation::Ranks(left.distance(right))).facing(facing).in_step();
        }
        (if queued { order.queued() } else { order }).apply(world);
        self.stale = Stale::ALL;
    }

    /// Sends the hero a few cells in a direction, or stops it if that is zero.
    pub fn steer(&mut self, direction: Vec2) {
        let world = self.simulation.world();
        let Some(hero) = hero(world) else { return };
        release(world, hero);
        let heading = world.get::<Walker>(hero).zip(direction.try_normalize());
        let ahead = heading.map(|(walker, direction)| walker.position() + 3.0 * direction);
        match ahead.map(|ahead| onto_map(world, ahead)) {
            Some(goal) => _ = world.entity_mut(hero).insert(Destination::point(goal).with_priority(Priority::Urgent)),
            None => _ = world.entity_mut(hero).remove::<Destination>(),
        }
    }
}

fn onto_map(world: &mut World, point: Vec2) -> Vec2 {
    point.clamp(Vec2::splat(0.5), grid_of(world).1.size().as_vec2() - 0.5)
}

pub(super) fn hero(world: &mut World) -> Option<Entity> {
    world.query_filtered::<Entity, With<Hero>>().iter(world).next()
}
