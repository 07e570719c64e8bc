//! The order in which behaviours run.

use bevy::ecs::schedule::ScheduleConfigs;
use bevy::ecs::system::ScheduleSystem;
use bevy::prelude::*;

use super::{errands, fighter, hero, monster, patrol};

pub fn systems() -> ScheduleConfigs<ScheduleSystem> {
    let fights = (fighter::pick_targets, fighter::strike, fighter::bury).chain_ignore_deferred();
    let fights = fights.run_if(any_with_component::<fighter::Fighter>);
    (patrol::go_round, errands::run_errands, hero::suffer_and_heal, hero::sweep, monster::think, fights)
        .chain_ignore_deferred()
}
