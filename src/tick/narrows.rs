//! Runs the rounds of the solver for narrow ground.

use bevy::prelude::*;

use super::follow::{Batches, Concerned};
use super::lifecycle::AgentParts;
use crate::agent::Transition;
use crate::crowd::pibt::{self, ROUND};
use crate::world::{Clock, Grids};

pub(super) fn solve_narrows(
    mut batches: ResMut<Batches>,
    mut agents: Query<AgentParts>,
    grids: Grids,
    clock: Res<Clock>,
) {
    let mut concerned: Vec<_> = batches.iter_mut().flat_map(|batch| batch.in_narrows.drain(..)).collect();
    concerned.sort_unstable_by_key(|it| (it.company.zone, it.id));
    let (zones, mut given) = (grids.by_zone(), Vec::new());
    for in_zone in concerned.chunk_by(|a, b| a.company.zone == b.company.zone) {
        let Some(Some(grid)) = zones.get(usize::from(in_zone[0].company.zone)) else { continue };
        for layer in distinct_layers(in_zone) {
            let together = in_zone.iter().filter(|it| it.company.layers & layer != 0);
            if !together.clone().any(|it| it.is_awake) {
                continue;
            }
            let (entities, views): (Vec<_>, Vec<_>) = (agents.iter_many(together.map(|it| it.entity)).matched())
                .filter(|agent| agent.walker.life().is_on_grid())
                .map(|agent| {
                    let floor = grid.planner(agent.walker.body().planner.class).floor();
                    (agent.entity, (agent.walker, agent.journey, agent.crowd.turn, floor))
                })
                .unzip();
            let turns = entities.into_iter().zip(pibt::solve(&views, ROUND as f32 * clock.seconds)).zip(&views);
            given.extend(turns.filter(|((_, turn), view)| *turn != view.2 || turn.is_held()).map(|(it, _)| it));
        }
    }
    // One that is on several layers waits if any of them makes it.
    given.sort_by_key(|(_, turn)| turn.is_held());
    for (entity, turn) in given {
        if let Some(mut agent) = agents.get_mut(entity).ok().filter(|agent| agent.crowd.turn != turn) {
            agent.crowd.turn = turn;
            agent.walker.apply(Transition::Disturbed);
        }
    }
}

/// The bits of the layers that need a round of their own, since their agents are not all on another too.
fn distinct_layers(agents: &[Concerned]) -> impl Iterator<Item = u8> {
    let shared: [Option<u8>; 8] = std::array::from_fn(|layer| {
        agents.iter().map(|it| it.company.layers).filter(|layers| layers >> layer & 1 != 0).reduce(|a, b| a & b)
    });
    let is_within = move |layer: usize, other: usize| shared[layer].is_some_and(|all| all >> other & 1 != 0);
    let is_covered =
        move |layer| (0..8).any(|other| is_within(layer, other) && (other < layer || !is_within(other, layer)));
    (0..8).filter(move |&layer| shared[layer].is_some() && !is_covered(layer)).map(|layer| 1 << layer)
}
