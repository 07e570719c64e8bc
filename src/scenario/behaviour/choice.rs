//! Which behaviour a group has, and putting agents on it or taking them off.

use bevy::prelude::*;
use rand::RngExt;
use serde::{Deserialize, Serialize};

use super::{Arms, Errand, Errands, Fighter, Hero, Monster, Mood, Patrol, Round, Senses, Wander, wander};
use crate::prelude::*;
use crate::scenario::error::{Checked, each, ensure};
use crate::scenario::level::NOT_IN_A_LEVEL;
use crate::scenario::{Script, Seed};

/// What the agents of a group do.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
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
    /// They fight those of other teams.
    Fighter(Arms),
}

impl Behaviour {
    pub(in crate::scenario) fn check(&self, grid: &NavGrid) -> Checked {
        ensure(!grid.is_level() || matches!(self, Self::Wander | Self::Fighter(_)), "", NOT_IN_A_LEVEL)?;
        match self {
            Self::Wander | Self::Hero => Ok(()),
            Self::Patrol(round) => round.check(grid).map_err(|error| error.under("patrol")),
            Self::Errands(errands) => {
                ensure(!errands.is_empty(), "errands", "outside a dungeon there must be at least one")?;
                each("errands", errands, |errand| errand.check(grid)).map(drop)
            }
            Self::Monster(senses) => senses.check().map_err(|error| error.under("monster")),
            Self::Fighter(arms) => arms.check(grid).map_err(|error| error.under("fighter")),
        }
    }

    /// Whether it picks its goals at random, so that a group may give the first ones.
    pub(in crate::scenario) fn wanders(&self) -> bool {
        matches!(self, Self::Wander | Self::Hero)
    }

    /// Sets the new members of a group going.
    pub(in crate::scenario) fn begin(
        &self,
        world: &mut World,
        agent: &Agent,
        priority: Priority,
        members: &[Entity],
        starts: &[Vec3],
    ) {
        let mut dice = world.resource_mut::<Script>().luck.dice();
        let cast = members.iter().zip(starts).map(|(&member, &start)| (member, start, Seed(dice.random())));
        match self {
            Self::Wander => wander::begin(world, agent, priority, cast),
            Self::Patrol(round) => {
                let patrol = Patrol::new(round.clone());
                world.insert_batch(members.iter().map(|&member| (member, patrol.clone())));
            }
            Self::Errands(errands) => {
                let errands = Errands::new(errands.clone());
                world.insert_batch(members.iter().map(|&member| (member, errands.clone())));
            }
            Self::Hero => {
                world.insert_batch(members.iter().zip(starts).map(|(&member, &start)| (member, Hero::new(start.xy()))));
                wander::begin(world, agent, priority, cast);
            }
            Self::Monster(senses) => {
                world.insert_batch(
                    cast.map(|(member, home, luck)| (member, Monster { senses: *senses, home: home.xy(), luck })),
                );
            }
            &Self::Fighter(arms) => {
                world.insert_batch(members.iter().map(|&member| (member, Fighter { arms, health: arms.health })));
            }
        }
    }

    /// What an agent has yet to do.
    pub(in crate::scenario) fn of(agent: EntityRef) -> Option<Self> {
        (agent.contains::<Hero>().then_some(Self::Hero))
            .or(agent.contains::<Wander>().then_some(Self::Wander))
            .or_else(|| agent.get().map(Patrol::ahead).map(Self::Patrol))
            .or_else(|| agent.get().map(Errands::ahead).filter(|ahead| !ahead.is_empty()).map(Self::Errands))
            .or_else(|| agent.get().map(|monster: &Monster| Self::Monster(monster.senses)))
            .or_else(|| {
                agent.get().map(|&Fighter { arms, health }| Self::Fighter(Arms { health: health.max(1), ..arms }))
            })
    }
}

/// Takes an agent off its behaviour, so that it follows only the orders that it is given. A
/// [`Hero`] stays one.
pub fn release(world: &mut World, agent: Entity) {
    if let Ok(mut agent) = world.get_entity_mut(agent) {
        agent.remove::<(Wander, Patrol, Errands, Monster, Mood, Fighter)>();
    }
}
