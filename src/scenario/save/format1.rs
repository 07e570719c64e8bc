//! Reads a scenario's part of a snapshot of format 1, whose layout is frozen.

use bevy::prelude::*;
use serde::Deserialize;

use super::stored::{Play, Role, centre_of_obstacle};
use crate::lab::reactions::{Band, Reactions};
use crate::scenario::behaviour::{Errand, Round, Senses, Stop};
use crate::scenario::{Barrier, Cells, Event, Gate, Mood, Reaction, Slide};
use crate::{Priority, Walker};

type Dice = [u64; 4];
type OldCells = [i32; 4];
type Stops = Vec<(Vec2, u32)>;
type OldErrands = (Vec<(Stops, Option<Vec2>)>, usize, Stops);
type OldBarrier = (OldCells, u32, Option<(IVec2, f32)>, Option<(f32, f32)>, f32);

#[derive(Deserialize)]
pub struct Extras {
    title: String,
    watch: String,
    seconds: Option<f32>,
    seed: u64,
    events: Vec<(f32, Option<OldCells>, Option<OldCells>)>,
    dice: Dice,
    members_numbered: u32,
    ticks: u64,
    bands: Option<Vec<(f32, f32, usize)>>,
    parts: Vec<Parts>,
}

#[derive(Deserialize)]
struct Parts {
    entity: u64,
    member: Option<(u32, u8, usize, u32)>,
    wander: Option<u64>,
    patrol: Option<(Vec<Vec2>, f32, f32, usize, u32)>,
    errands: Option<OldErrands>,
    hero: Option<(f32, Vec2, u32)>,
    monster: Option<([f32; 4], Vec2, Dice)>,
    mood: Option<usize>,
    barrier: Option<OldBarrier>,
}

/// `restored` finds the entity that has taken the place of the one with some bits.
pub fn read<'a>(old: Extras, restored: impl Fn(u64) -> Option<EntityRef<'a>>) -> Play {
    let reactions = [Reaction::Ignore, Reaction::Chase, Reaction::CallForHelp, Reaction::Flee];
    let band =
        |(up_to, frequency, tag): (_, _, usize)| Band { up_to, frequency, reaction: reactions[tag % reactions.len()] };
    let event = |(at, block, clear): (_, Option<_>, Option<_>)| Event {
        at,
        block: block.map(cells),
        clear: clear.map(cells),
        push: None,
    };
    let placed = |parts: &Parts| Some((barrier(parts.barrier?), restored(parts.entity).and_then(centre_of_obstacle)));
    let cast = |parts: Parts| Some((restored(parts.entity)?.get::<Walker>()?.id(), roles(parts)));
    Play {
        defence: None,
        title: old.title,
        watch: old.watch,
        seconds: old.seconds,
        seed: old.seed,
        ticks: old.ticks,
        luck: old.dice[0],
        members_numbered: old.members_numbered,
        events: old.events.into_iter().map(event).collect(),
        reactions: old.bands.and_then(|bands| Reactions::new(bands.into_iter().map(band).collect::<Vec<_>>()).ok()),
        barriers: old.parts.iter().filter_map(placed).collect(),
        roles: old.parts.into_iter().filter_map(cast).collect(),
    }
}

fn cells([x, y, width, height]: OldCells) -> Cells {
    Cells(x, y, width, height)
}

fn barrier((area, keys, slide, gate, phase): OldBarrier) -> Barrier {
    let (slide, gate) =
        (slide.map(|(by, seconds)| Slide { by, seconds }), gate.map(|(closed, open)| Gate { closed, open }));
    Barrier { area: cells(area), keys, slide, gate, phase, ..Default::default() }
}

fn roles(old: Parts) -> Vec<Role> {
    let priorities = [Priority::Background, Priority::Normal, Priority::High, Priority::Urgent];
    let moods = [Mood::Patrolling, Mood::Chasing, Mood::Calling, Mood::Fleeing, Mood::GoingHome];
    let stops = |stops: Stops| stops.into_iter().map(|(at, keys)| Stop { at, keys }).collect();
    let roles = [
        old.member.map(|(number, team, tag, arrivals)| Role::Member {
            number,
            team,
            priority: priorities[tag % priorities.len()],
            arrivals,
        }),
        old.wander.map(|luck| Role::Wanderer { luck }),
        old.patrol.map(|(stops, within, rest, stop, ticks_rested)| Role::Patrol {
            round: Round { stops: stops.into(), within, rest },
            stop,
            ticks_rested,
        }),
        old.errands.map(|(errands, finished, left)| {
            let errands = errands.into_iter().map(|(all, end)| Errand { stops: stops(all), end }).collect();
            Role::Errands { errands, finished, stops_left: stops(left) }
        }),
        old.hero.map(|(health, shrine, deaths)| Role::Hero { health, shrine, deaths }),
        old.monster.map(|([roam, sight, earshot, leash], home, dice)| {
            let mood = moods[old.mood.unwrap_or(0) % moods.len()];
            Role::Monster { senses: Senses { roam, sight, earshot, leash }, home, luck: dice[0], mood }
        }),
    ];
    roles.into_iter().flatten().collect()
}
