//! Where a formation's members stand when walls cut into its shape.

use bevy::prelude::*;
use rustc_hash::FxHashSet;

use crate::grid::Area;
use crate::search::RouteStatus;
use crate::world::{Agent, NavGrid};

/// The room that a member keeps round itself, in radii.
const ROOM: f32 = 1.3;
/// How many steps from its first choice one that is displaced looks for room.
const FURTHEST: i32 = 24;

/// A place for each agent, which is its slot unless that is in a wall or a long way round one from the `goal`. Those
/// others get the nearest room on the goal's side. All is in the world's units.
pub(super) fn fit_to_walls(grid: &mut NavGrid, goal: Vec2, slots: Vec<(&Agent, Vec2)>) -> Vec<Vec2> {
    let largest = slots.iter().map(|(agent, _)| agent.radius).fold(0.0, f32::max);
    let step = slots.iter().map(|(agent, _)| agent.radius).fold(largest, f32::min).max(largest / 8.0);
    let under = move |agent: &Agent, place: Vec2| {
        let (middle, reach) = ((place - goal) / step, (ROOM * agent.radius / step).max(1.0));
        Area::spanning(middle - reach, middle + reach).cells().filter(move |it| it.as_vec2().distance(middle) <= reach)
    };
    let mut places: Vec<_> =
        slots.iter().map(|&(agent, slot)| will_do(grid, agent, goal, slot).then_some(slot)).collect();
    let mut taken = FxHashSet::default();
    if places.contains(&None) {
        taken
            .extend(slots.iter().zip(&places).filter_map(|(&(agent, _), &place)| Some(under(agent, place?))).flatten());
    }
    for (&(agent, slot), place) in slots.iter().zip(&mut places).filter(|(_, place)| place.is_none()) {
        let mut nearer = (1..8).map(|eighths| slot.lerp(goal, eighths as f32 / 8.0));
        let choice = nearer.find(|&it| grid.line_of_sight(agent, goal, it)).unwrap_or(goal);
        let first = Area::cell(((choice - goal) / step).round().as_ivec2());
        let around = (0..=FURTHEST).flat_map(|far| first.grown(far).rim()).map(|it| goal + it.as_vec2() * step);
        let mut free = around.filter(|&it| !under(agent, it).any(|node| taken.contains(&node)));
        let found = free.find(|&it| grid.line_of_sight(agent, choice, it)).unwrap_or(choice);
        taken.extend(under(agent, *place.insert(found)));
    }
    places.into_iter().flatten().collect()
}

fn will_do(grid: &mut NavGrid, agent: &Agent, goal: Vec2, slot: Vec2) -> bool {
    let is_direct = |grid: &mut NavGrid| {
        let route = grid.route(agent, goal, slot);
        route.status == RouteStatus::Found && route.length() as f32 <= 1.5 * goal.distance(slot) + agent.radius
    };
    slot == goal || grid.line_of_sight(agent, goal, slot) || is_direct(grid)
}
