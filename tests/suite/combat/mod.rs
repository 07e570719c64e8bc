//! Units that fight, judged from their positions.

mod flight;
mod following;
mod formations;
mod nearby;
mod range;
mod surround;
mod teams;

use bevy::prelude::*;
use throng::prelude::*;

use crate::game::Game;

/// Of a default agent.
const RADIUS: f32 = 0.4;
const SPEED: f32 = 3.0;

/// Idle agents in columns of `rows`, a cell apart, from a corner on.
fn block(game: &mut Game, corner: impl Into<Vec2>, count: i32, rows: i32) -> Vec<Entity> {
    let corner = corner.into();
    (0..count).map(|nth| game.idler(corner + ivec2(nth / rows, nth % rows).as_vec2())).collect()
}

fn order(game: &mut Game, agents: &[Entity], order: &Destination) {
    agents.iter().for_each(|&agent| _ = game.give(agent, order.clone()));
}

fn places(game: &Game, agents: &[Entity]) -> Vec<Vec2> {
    agents.iter().map(|&agent| game.at(agent)).collect()
}

fn in_state(game: &Game, state: AgentState, agents: &[Entity]) -> Vec<Entity> {
    agents.iter().copied().filter(|&agent| game.state(agent) == state).collect()
}

/// The furthest that any gets from where it is now, in some seconds.
fn stir(game: &mut Game, agents: &[Entity], seconds: f32) -> f32 {
    let (before, mut furthest) = (places(game, agents), 0.0_f32);
    game.watch(seconds, |game| {
        furthest = agents.iter().zip(&before).map(|(&it, &old)| game.at(it).distance(old)).fold(furthest, f32::max);
    });
    furthest
}

/// Runs until `done`, and returns how far an agent has walked.
#[track_caller]
fn walked(game: &mut Game, agent: Entity, most_seconds: f32, mut done: impl FnMut(&mut Game) -> bool) -> f32 {
    let (mut last, mut length) = (game.at(agent), 0.0);
    game.until(most_seconds, |game| {
        length += std::mem::replace(&mut last, game.at(agent)).distance(game.at(agent));
        done(game)
    });
    length
}
