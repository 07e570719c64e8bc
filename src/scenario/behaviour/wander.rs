//! Wandering: a new random goal whenever an order ends. An observer costs nothing in between.

use bevy::prelude::*;

use crate::Walker;
use crate::prelude::*;
use crate::scenario::{Member, Seed};

/// The seed of its next goal.
#[derive(Component, Clone)]
pub struct Wander(pub Seed);

impl Wander {
    fn order(&mut self, grid: &mut NavGrid, agent: &Agent, from: Vec3, priority: Priority) -> Destination {
        let dice = &mut self.0.dice();
        let order = match grid.is_level() {
            true => Destination::point(grid.random_reachable(agent, from, dice).unwrap_or(from)),
            false => Destination::point(grid.random_reachable(agent, from.xy(), dice).unwrap_or(from.xy())),
        };
        order.with_priority(priority)
    }
}

pub fn begin(world: &mut World, agent: &Agent, priority: Priority, cast: impl Iterator<Item = (Entity, Vec3, Seed)>) {
    let Ok(mut grid) = world.query::<&mut NavGrid>().single_mut(world) else { return };
    let set_out = |(member, start, luck): (Entity, Vec3, Seed)| {
        let mut wander = Wander(luck);
        (member, (wander.order(grid.bypass_change_detection(), agent, start, priority), wander))
    };
    let bundles: Vec<_> = cast.map(set_out).collect();
    world.insert_batch(bundles);
}

pub fn wander_on(
    ended: On<OrderEnded>,
    mut wanderers: Query<(&mut Wander, &Agent, &Walker, &Member, &mut Destination)>,
    mut grid: Single<&mut NavGrid>,
) {
    if ended.outcome != Outcome::Cancelled
        && let Ok((mut wander, agent, walker, member, mut destination)) = wanderers.get_mut(ended.entity)
    {
        let from = grid.to_translation(walker.position());
        *destination = wander.order(grid.bypass_change_detection(), agent, from, member.priority);
    }
}
