//! Runs the rounds of the solver for narrow ground.

use bevy::prelude::*;

use super::follow::Batches;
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
    concerned.sort_unstable_by_key(|it| (it.meets, it.id));
    let zones = grids.by_zone();
    for together in concerned.chunk_by(|a, b| a.meets == b.meets).filter(|all| all.iter().any(|it| it.is_awake)) {
        let Some(Some(grid)) = zones.get(usize::from(together[0].meets.0)) else { continue };
        let (entities, views): (Vec<_>, Vec<_>) = (agents.iter_many(together.iter().map(|it| it.entity)))
            .filter(|agent| agent.walker.life().is_on_grid())
            .map(|agent| {
                let floor = grid.planner(agent.walker.body().planner.class).floor();
                (agent.entity, (agent.walker, agent.journey, agent.crowd.turn, floor))
            })
            .unzip();
        let turns = pibt::solve(&views, ROUND as f32 * clock.seconds);
        let changed = entities.into_iter().zip(turns).zip(&views).filter(|((_, turn), view)| *turn != view.2);
        for (entity, turn) in changed.map(|(it, _)| it).collect::<Vec<_>>() {
            if let Ok(mut agent) = agents.get_mut(entity) {
                agent.crowd.turn = turn;
                agent.walker.apply(Transition::Disturbed);
            }
        }
    }
}
