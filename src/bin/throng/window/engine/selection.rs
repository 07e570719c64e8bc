//! Picking agents, and giving them orders.

use bevy::prelude::*;
use throng::Walker;
use throng::prelude::*;
use throng::scenario::release;

use super::queries::{grid_of, hero};

/// An order to the selected agents.
pub struct MoveOrder {
    /// The ends of the front rank; the same point twice to gather round it.
    pub front: [Vec2; 2],
    pub queued: bool,
}

#[derive(Default)]
pub(super) struct Selection(Vec<Entity>);

impl Selection {
    pub fn agents(&self) -> &[Entity] {
        &self.0
    }

    pub fn select_within(&mut self, world: &mut World, corners: [Vec2; 2], add: bool) {
        let rect = Rect::from_corners(corners[0], corners[1]);
        let mut agents = world.query_filtered::<(Entity, &Transform), With<Agent>>();
        let inside =
            agents.iter(world).filter(|(_, at)| rect.contains(at.translation.xy())).map(|(it, _)| it).collect();
        self.select(inside, add);
    }

    /// Selects the nearest agent whose body is within `reach` of a point.
    pub fn select_at(&mut self, world: &mut World, point: Vec2, reach: f32, add: bool) {
        let mut agents = world.query::<(Entity, &Transform, &Agent)>();
        let gaps = agents.iter(world).map(|(it, at, agent)| (it, at.translation.xy().distance(point) - agent.radius));
        let nearest = gaps.filter(|&(_, gap)| gap <= reach).min_by(|a, b| a.1.total_cmp(&b.1));
        self.select(nearest.map(|(agent, _)| agent).into_iter().collect(), add);
    }

    fn select(&mut self, mut agents: Vec<Entity>, add: bool) {
        agents.extend(self.0.iter().filter(|_| add));
        agents.sort_unstable();
        agents.dedup();
        self.0 = agents;
    }

    pub fn clear(&mut self) {
        self.0.clear();
    }

    pub fn forget_despawned(&mut self, world: &World) {
        self.0.retain(|&agent| world.get::<Walker>(agent).is_some());
    }

    /// With nobody selected, the order is the hero's.
    pub fn order(&self, world: &mut World, MoveOrder { front: [left, right], queued }: MoveOrder) {
        let members = if self.0.is_empty() { hero(world).into_iter().collect() } else { self.0.clone() };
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
    }
}

/// Has the hero run in a direction, or stop if that is zero.
pub(super) fn steer_hero(world: &mut World, direction: Vec2) {
    let Some(hero) = hero(world) else { return };
    release(world, hero);
    let speed = world.get::<Agent>(hero).map_or(0.0, |agent| agent.speed);
    world.entity_mut(hero).remove::<Destination>().insert(Steered(direction.normalize_or_zero() * speed));
}

fn onto_map(world: &mut World, point: Vec2) -> Vec2 {
    point.clamp(Vec2::splat(0.5), grid_of(world).1.size().as_vec2() - 0.5)
}
