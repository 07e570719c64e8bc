//! What agents do of their own accord. Each behaviour only reads agents and gives them
//! [`Destination`]s, as a game's own would.
//!
//! They give one result on every machine: each agent has dice of its own, and nothing depends on
//! the order of a query.

mod errands;
mod hero;
mod monster;
mod patrol;
mod wander;

use bevy::ecs::schedule::ScheduleConfigs;
use bevy::ecs::system::ScheduleSystem;
use bevy::prelude::*;
use rand::RngExt;
use serde::{Deserialize, Serialize};

pub use errands::{Errand, Errands, Stop};
pub use hero::Hero;
pub(super) use monster::Monster;
pub use monster::{MonsterReactions, Mood, Reaction, Senses};
pub(super) use patrol::Patrol;
pub use patrol::Round;
pub(super) use wander::{Wander, wander_on};

use super::error::{Checked, each, ensure};
use super::{Group, Script, Seed};
use crate::prelude::*;

/// What the agents of a group do.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Behaviour {
    /// Each takes a new random goal on arrival.
    Wander,
    /// They go from stop to stop, round and round.
    Patrol(Round),
    /// They run these errands one after another, and then again.
    Errands(Vec<Errand>),
    /// A [`Hero`], who wanders until [released](release).
    Hero,
    /// They stroll about their starts, and react to the hero.
    Monster(Senses),
}

impl Behaviour {
    pub(super) fn check(&self, grid: &Grid) -> Checked {
        match self {
            Self::Wander | Self::Hero => Ok(()),
            Self::Patrol(round) => round.check(grid).map_err(|error| error.under("patrol")),
            Self::Errands(errands) => {
                ensure(!errands.is_empty(), "errands", "outside a dungeon there must be at least one")?;
                each("errands", errands, |errand| errand.check(grid)).map(drop)
            }
            Self::Monster(senses) => senses.check().map_err(|error| error.under("monster")),
        }
    }

    /// Whether it picks its goals at random, so that a group may give the first ones.
    pub(super) fn wanders(&self) -> bool {
        matches!(self, Self::Wander | Self::Hero)
    }

    /// Sets the new members of a group going.
    pub(super) fn begin(&self, world: &mut World, group: &Group, members: &[Entity], starts: &[Vec2]) {
        let mut dice = world.resource_mut::<Script>().luck.dice();
        let cast = members.iter().zip(starts).map(|(&member, &start)| (member, start, Seed(dice.random())));
        match self {
            Self::Wander => wander::begin(world, group, cast),
            Self::Patrol(round) => {
                let patrol = Patrol::new(round.clone());
                world.insert_batch(members.iter().map(|&member| (member, patrol.clone())));
            }
            Self::Errands(errands) => {
                let errands = Errands::new(errands.clone());
                world.insert_batch(members.iter().map(|&member| (member, errands.clone())));
            }
            Self::Hero => {
                world.insert_batch(members.iter().zip(starts).map(|(&member, &start)| (member, Hero::new(start))));
                wander::begin(world, group, cast);
            }
            Self::Monster(senses) => {
                world.insert_batch(cast.map(|(member, home, luck)| (member, Monster { senses: *senses, home, luck })));
            }
        }
    }

    /// What an agent has yet to do.
    pub(super) fn of(agent: EntityRef) -> Option<Self> {
        (agent.contains::<Hero>().then_some(Self::Hero))
            .or(agent.contains::<Wander>().then_some(Self::Wander))
            .or_else(|| agent.get().map(Patrol::ahead).map(Self::Patrol))
            .or_else(|| agent.get().map(Errands::ahead).filter(|ahead| !ahead.is_empty()).map(Self::Errands))
            .or_else(|| agent.get().map(|monster: &Monster| Self::Monster(monster.senses)))
    }
}

/// Takes an agent off its behaviour, so that it follows only the orders that it is given. A
/// [`Hero`] stays one.
pub fn release(world: &mut World, agent: Entity) {
    if let Ok(mut agent) = world.get_entity_mut(agent) {
        agent.remove::<(Wander, Patrol, Errands, Monster, Mood)>();
    }
}

pub(super) fn systems() -> ScheduleConfigs<ScheduleSystem> {
    (patrol::go_round, errands::run_errands, hero::suffer_and_heal, monster::think).chain_ignore_deferred()
}
