//! Where a formation's members stand when walls cut into its shape.

use bevy::prelude::*;
use rustc_hash::FxHashSet;

use crate::grid::Area;
use crate::search::{Route, RouteStatus};
use crate::world::{Agent, AnyPoint, NavGrid};

/// The room that a member keeps round itself, in radii.
const ROOM: f32 = 1.3;
/// How many steps from its first choice one that is displaced looks for room.
const FURTHEST: i32 = 24;

/// A place for each agent, which is its slot unless that is in a wall or a long way round one from the `goal`. Those
/// others get the nearest room on the goal's side. All is in the world's units.
pub(super) fn fit_to_walls(grid: &mut NavGrid, goal: AnyPoint, slots: Vec<(&Agent, Vec2)>) -> Vec<AnyPoint> {
    let (goal, mut site) = (grid.flat(goal), Site { anchor: grid.to_cells(goal), grid });
    let largest = slots.iter().map(|(agent, _)| agent.radius).fold(0.0, f32::max);
    let step = slots.iter().map(|(agent, _)| agent.radius).fold(largest, f32::min).max(largest / 8.0);
    let under = move |agent: &Agent, place: Vec2| {
        let (middle, reach) = ((place - goal) / step, (ROOM * agent.radius / step).max(1.0));
        Area::spanning(middle - reach, middle + reach).cells().filter(move |it| it.as_vec2().distance(middle) <= reach)
    };
    let mut places: Vec<_> =
        slots.iter().map(|&(agent, slot)| site.will_do(agent, goal, slot).then_some(slot)).collect();
    let mut taken = FxHashSet::default();
    if places.contains(&None) {
        taken
            .extend(slots.iter().zip(&places).filter_map(|(&(agent, _), &place)| Some(under(agent, place?))).flatten());
    }
    for (&(agent, slot), place) in slots.iter().zip(&mut places).filter(|(_, place)| place.is_none()) {
        let mut nearer = (1..8).map(|eighths| slot.lerp(goal, eighths as f32 / 8.0));
        let choice = nearer.find(|&it| site.sees(agent, goal, it)).unwrap_or(goal);
        let first = Area::cell(((choice - goal) / step).round().as_ivec2());
        let around = (0..=FURTHEST).flat_map(|far| first.grown(far).rim()).map(|it| goal + it.as_vec2() * step);
        let mut free = around.filter(|&it| !under(agent, it).any(|node| taken.contains(&node)));
        let found = free.find(|&it| site.sees(agent, choice, it)).unwrap_or(choice);
        taken.extend(under(agent, *place.insert(found)));
    }
    places.into_iter().flatten().map(|place| site.point(place)).collect()
}

/// The ground round a goal, which is at an `anchor` in cells.
struct Site<'a> {
    anchor: Vec2,
    grid: &'a mut NavGrid,
}

impl Site<'_> {
    fn point(&self, point: Vec2) -> AnyPoint {
        self.grid.on_storey_of(self.anchor, point)
    }

    fn sees(&mut self, agent: &Agent, from: Vec2, to: Vec2) -> bool {
        self.grid.line_of_sight(agent, self.point(from), self.point(to))
    }

    fn will_do(&mut self, agent: &Agent, goal: Vec2, slot: Vec2) -> bool {
        let [from, to] = [goal, slot].map(|point| self.grid.to_cells(self.point(point)));
        let longest = (1.5 * goal.distance(slot) + agent.radius) / self.grid.cell_size();
        let is_direct = |route: Route| route.status == RouteStatus::Found && route.length() as f32 <= longest;
        slot == goal
            || self.sees(agent, goal, slot)
            || self.grid.ask(agent, |planner, radius| Some(planner.route(from, to, radius))).is_some_and(is_direct)
    }
}
