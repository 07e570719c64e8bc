//! The hero of an MMO zone, whom monsters wear down, and who knocks them back.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::Mood;
use crate::prelude::*;
use crate::scenario::{Flashes, Script, TICKS_PER_SECOND};

/// Health lost in a second to each monster within reach.
const BITE: f32 = 1.5;
/// Health regained in a second while none is.
const HEALING: f32 = 2.0;
/// The gap across which a monster bites, in cells.
const REACH: f32 = 0.8;
/// Every so many ticks the hero sweeps away those who attack within this gap, by some cells in some seconds.
const SWEEP_TICKS: u64 = 120;
const SWEEP: f32 = 1.6;
const KNOCK_BACK: (f32, f32) = (3.5, 0.45);

/// The agent that monsters react to. To steer it, [`release`](super::release) it and give it a
/// [`Steered`] velocity or a [`Destination`].
#[derive(Component, Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Hero {
    /// 0 to [`FULL_HEALTH`](Self::FULL_HEALTH).
    pub health: f32,
    /// Where it comes back to life.
    pub shrine: Vec2,
    /// How often it has.
    pub deaths: u32,
}

impl Hero {
    /// Its health at the start.
    pub const FULL_HEALTH: f32 = 100.0;

    /// In full health.
    pub fn new(shrine: Vec2) -> Self {
        Self { health: Self::FULL_HEALTH, shrine, deaths: 0 }
    }
}

pub fn suffer_and_heal(
    mut heroes: Query<(&mut Hero, &Agent, &mut Transform)>,
    monsters: Query<(&Mood, &Agent, &Transform), Without<Hero>>,
) {
    for (mut hero, body, mut place) in &mut heroes {
        let bites = |&(mood, monster, transform): &(&Mood, &Agent, &Transform)| {
            mood.is_hostile()
                && transform.translation.xy().distance(place.translation.xy()) <= body.radius + monster.radius + REACH
        };
        let change = match monsters.iter().filter(bites).count() {
            0 => HEALING,
            biters => -BITE * biters as f32,
        };
        hero.health = (hero.health + change / TICKS_PER_SECOND as f32).min(Hero::FULL_HEALTH);
        if hero.health <= 0.0 {
            *hero = Hero { deaths: hero.deaths + 1, ..Hero::new(hero.shrine) };
            place.translation = hero.shrine.extend(place.translation.z);
        }
    }
}

pub fn sweep(
    heroes: Query<(&Agent, &Transform), With<Hero>>,
    monsters: Query<(Entity, &Mood, &Agent, &Transform)>,
    (script, mut flashes): (Res<Script>, ResMut<Flashes>),
    mut commands: Commands,
) {
    let heroes = heroes.iter().filter(|_| script.ticks.is_multiple_of(SWEEP_TICKS));
    for (hero, centre) in heroes.map(|(hero, place)| (hero, place.translation.xy())) {
        for (entity, _, monster, place) in monsters.iter().filter(|(_, mood, ..)| mood.is_hostile()) {
            let (away, distance) = (place.translation.xy() - centre).normalize_and_length();
            if distance <= hero.radius + monster.radius + SWEEP {
                let cells = KNOCK_BACK.0 * (hero.radius / monster.radius).min(1.0);
                commands.entity(entity).queue(Push::knock_back(away * cells, KNOCK_BACK.1));
                flashes.shot(centre, place.translation.xy(), 0);
            }
        }
    }
}
