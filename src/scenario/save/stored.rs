//! What every later release reads of a running scenario, written as MessagePack with named fields.
//!
//! The types that it borrows are those of scenario files. A new field needs a default. None may be
//! renamed, or change its meaning.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use crate::lab::reactions::Reactions;
use crate::scenario::behaviour::{Errand, Round, Senses, Stop};
use crate::scenario::{Barrier, Defence, Event, Fighter, Mood, Reaction};
use crate::{Obstacle, Priority};

#[derive(Serialize, Deserialize)]
pub struct Play {
    pub title: String,
    pub watch: String,
    pub seconds: Option<f32>,
    pub seed: u64,
    pub ticks: u64,
    /// The seed of whatever is random next.
    pub luck: u64,
    pub members_numbered: u32,
    /// Those still to come.
    pub events: Vec<Event>,
    pub reactions: Option<Reactions<Reaction>>,
    #[serde(default)]
    pub defence: Option<Defence>,
    /// Each with the centre of its obstacle, unless it is open.
    pub barriers: Vec<(Barrier, Option<Vec2>)>,
    /// By the id of the agent.
    pub roles: Vec<(u32, Vec<Role>)>,
}

#[derive(Serialize, Deserialize)]
pub enum Role {
    Member { number: u32, team: u8, priority: Priority, arrivals: u32 },
    Wanderer { luck: u64 },
    Patrol { round: Round, stop: usize, ticks_rested: u32 },
    Errands { errands: Vec<Errand>, finished: usize, stops_left: Vec<Stop> },
    Hero { health: f32, shrine: Vec2, deaths: u32 },
    Monster { senses: Senses, home: Vec2, luck: u64, mood: Mood },
    Fighter(Fighter),
}

/// Where a barrier's obstacle stands, by which the two find each other again.
pub fn centre_of_obstacle(entity: EntityRef) -> Option<Vec2> {
    Some(entity.get::<Transform>().filter(|_| entity.contains::<Obstacle>())?.translation.xy())
}
