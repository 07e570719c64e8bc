//! The order in which behaviours run.

use bevy::ecs::schedule::ScheduleConfigs;
use bevy::ecs::system::ScheduleSystem;
use bevy::prelude::*;

use super::{errands, hero, monster, patrol};

pub fn systems() -> ScheduleConfigs<ScheduleSystem> {
    (patrol::go_round, errands::run_errands, hero::suffer_and_heal, monster::think).chain_ignore_deferred()
}
