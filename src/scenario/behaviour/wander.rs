//! Wandering: a new random goal whenever an order ends. An observer costs nothing in between.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use crate::Walker;
use crate::prelude::*;
use crate::scenario::{Dice, Group, Member};

#[derive(Component, Clone, Serialize, Deserialize)]
pub struct Wander(Dice);

impl Wander {
    fn order(&mut self, grid: &mut NavGrid, agent: &Agent, from: Vec2, priority: Priority) -> Destination {
        Destination::point(grid.random_reachable(agent, from, &mut self.0).unwrap_or(from)).with_priority(priority)
    }
}

pub fn begin(world: &mut World, group: &Group, cast: impl Iterator<Item = (Entity, Vec2, Dice)>) {
    let Ok(mut grid) = world.query::<&mut NavGrid>().single_mut(world) else { return };
    let agent = group.agent();
    let set_out = |(member, start, dice)| {
        let mut wander = Wander(dice);
        (member, (wander.order(grid.bypass_change_detection(), &agent, start, group.priority), wander))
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
        *destination = wander.order(grid.bypass_change_detection(), agent, walker.position(), member.priority);
    }
}
