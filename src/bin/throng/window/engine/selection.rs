//! Picking agents, and giving them orders.

use bevy::prelude::*;
use throng::prelude::*;
use throng::scenario::release;
use throng::{AnyPoint, Walker};

use super::queries::{hero, with_grid};
use super::view::View;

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

    pub fn select_within(&mut self, world: &mut World, view: &View, corners: [Vec2; 2], add: bool) {
        let rect = Rect::from_corners(corners[0], corners[1]);
        let mut agents = world.query_filtered::<(Entity, &Transform), With<Agent>>();
        let inside = agents
            .iter(world)
            .filter(|(_, at)| view.shown(at.translation).is_some_and(|at| rect.contains(at)))
            .map(|(it, _)| it)
            .collect();
        self.select(inside, add);
    }

    /// Selects the nearest agent whose body is within `reach` of a point.
    pub fn select_at(&mut self, world: &mut World, view: &View, point: Vec2, reach: f32, add: bool) {
        let mut agents = world.query::<(Entity, &Transform, &Agent)>();
        let gaps = agents.iter(world).filter_map(|(it, at, agent)| {
            let chest = Vec3::Y * if view.orbit.is_some() { 2.0 * agent.radius } else { 0.0 };
            Some((it, view.shown(at.translation + chest)?.distance(point) - agent.radius))
        });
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
    pub fn order(&self, world: &mut World, view: &View, MoveOrder { front, queued }: MoveOrder) {
        let grid = with_grid(world).1;
        let Some((goal, [left, right])) = aimed_at(grid, view, front) else { return };
        let middle = left.midpoint(right);
        let approach: Vec2 = {
            let (world, grid) = with_grid(world);
            let places = self.0.iter().copied().filter_map(|agent| world.get::<Transform>(agent));
            places.map(|it| middle - grid.point_of(it.translation)).sum()
        };
        let members = if self.0.is_empty() { hero(world).into_iter().collect() } else { self.0.clone() };
        members.iter().for_each(|&member| release(world, member));

        let mut order = GroupOrder::new(members.clone(), goal).with_priority(Priority::Urgent);
        if left != right {
            let across = (right - left).perp();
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

/// The goal that the ends of a front in the view mean, and those ends on the ground.
fn aimed_at(grid: &NavGrid, view: &View, front @ [left, right]: [Vec2; 2]) -> Option<(AnyPoint, [Vec2; 2])> {
    let Some(orbit) = view.orbit else {
        return Some((left.midpoint(right).clamp(Vec2::splat(0.5), grid.size().as_vec2() - 0.5).into(), front));
    };
    let [top, bottom] = orbit.sight_line(left.midpoint(right));
    let goal = grid.pick(Ray3d::new(top, Dir3::new(bottom - top).ok()?))?;
    let level_with_it = |[top, bottom]: [Vec3; 2]| top.lerp(bottom, (top.y - goal.y) / (top.y - bottom.y)).xz();
    Some((goal.into(), front.map(|end| level_with_it(orbit.sight_line(end)))))
}
