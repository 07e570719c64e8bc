//! Facing, vehicles, pushes, players, links and doors.

mod doors;
mod facing;
mod links;
mod players;
mod pushes;
mod vehicles;

use bevy::prelude::*;
use throng::prelude::*;

use crate::game::Game;

/// The deepest overlap among some agents, as a share of two radii.
fn overlap(game: &Game, agents: &[Entity]) -> f32 {
    let is_afoot = |agent: &&Entity| game.state(**agent) != AgentState::Crossing;
    let discs: Vec<_> =
        agents.iter().filter(is_afoot).map(|&it| (game.at(it), game.get::<Agent>(it).unwrap().radius)).collect();
    let pairs = discs.iter().enumerate().flat_map(|(nth, a)| discs[..nth].iter().map(move |b| (a, b)));
    pairs.map(|(a, b)| 1.0 - a.0.distance(b.0) / (a.1 + b.1)).fold(0.0, f32::max)
}

fn facing(game: &Game, agent: Entity) -> Vec2 {
    game.get::<Facing>(agent).unwrap().0
}

fn command(game: &mut Game, agent: Entity, command: impl EntityCommand<Out = ()>) {
    command.apply(game.entity_mut(agent));
    game.flush();
}

/// Checks from an agent's positions and facings alone that it keeps to its limits.
pub struct Tachograph {
    agent: Entity,
    handling: Handling,
    place: Vec2,
    facing: Vec2,
    velocity: Vec2,
    /// The distance gone backwards, and the angle turned through either way.
    pub reversed: f32,
    pub turned: f32,
}

impl Tachograph {
    /// Gives an agent that stands its limits and a facing.
    pub fn fit(game: &mut Game, agent: Entity, handling: Handling, facing: Vec2) -> Self {
        game.give(agent, (handling, Facing(facing)));
        Self { agent, handling, place: game.at(agent), facing, velocity: Vec2::ZERO, reversed: 0.0, turned: 0.0 }
    }

    /// After each tick.
    #[track_caller]
    pub fn check(&mut self, game: &Game) {
        let (place, facing) = (game.at(self.agent), game.get::<Facing>(self.agent).unwrap().0);
        let (step, Handling { drive, turn_rate, acceleration }) = (place - self.place, self.handling);
        let turn = self.facing.perp_dot(facing).atan2(self.facing.dot(facing)).abs();
        // What rounding a position can hide.
        let noise = 4.0 * f32::EPSILON * place.length();
        let change = (step * game.rate).distance(self.velocity) - 2.0 * noise * game.rate;
        let who = format_args!("{} at {place}", self.agent);
        assert!(turn <= turn_rate / game.rate + 1e-5, "{who} turns at {}", turn * game.rate);
        assert!(change * game.rate <= acceleration * 1.001, "{who} accelerates at {}", change * game.rate);
        assert!(
            drive == Drive::Legs || facing.perp_dot(step).abs() <= noise,
            "{who} slips by {}",
            facing.perp_dot(step)
        );
        if let Drive::Wheels(radius) = drive {
            assert!((turn - 1e-5) * radius <= step.length() + noise, "{who} turns within {}", step.length() / turn);
        }
        (self.reversed, self.turned) = (self.reversed + (-facing.dot(step)).max(0.0), self.turned + turn);
        (self.place, self.facing, self.velocity) = (place, facing, step * game.rate);
    }
}
