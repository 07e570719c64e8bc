//! Monsters: they stroll about their homes, react to the hero's health through a decision tree from
//! [`lab::reactions`](crate::lab::reactions), and go home when drawn too far.

use bevy::prelude::*;
use rand::RngExt;
use serde::{Deserialize, Serialize};

use super::{Hero, Mood};
use crate::lab::reactions::Reactions;
use crate::prelude::*;
use crate::scenario::error::{Checked, amount};
use crate::scenario::{Member, Script, Seed};

/// A monster thinks on one tick in this many, and not all on the same.
const THINKING_TICKS: u64 = 6;
/// The chance, at each thought, that a monster at rest strolls on.
const RESTLESSNESS: f32 = 0.06;
/// The share of its speed at which it does.
const STROLLING_PACE: f32 = 0.4;
/// It flees until the hero is this many times further off than it can see.
const FLIGHT: f32 = 1.5;

/// What a monster does on seeing the hero.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Reaction {
    /// Nothing.
    Ignore,
    /// It attacks.
    Chase,
    /// It attacks, and so do all within earshot.
    CallForHelp,
    /// It runs away.
    Flee,
}

/// The scenario's bands of the hero's health. Without them, monsters always chase.
#[derive(Resource, Clone, Debug, Deref)]
pub struct MonsterReactions(pub Reactions<Reaction>);

impl MonsterReactions {
    pub(in crate::scenario) fn set(world: &mut World, reactions: Option<Reactions<Reaction>>) {
        match reactions {
            Some(reactions) => world.insert_resource(Self(reactions)),
            None => _ = world.remove_resource::<Self>(),
        }
    }
}

/// A monster's ranges, in cells.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Senses {
    /// How far it strolls from its start.
    pub roam: f32,
    /// How far it sees the hero, unless something is in the way.
    pub sight: f32,
    /// How far it hears a call for help.
    pub earshot: f32,
    /// How far from its start it can be drawn.
    pub leash: f32,
}

impl Default for Senses {
    fn default() -> Self {
        Self { roam: 5.0, sight: 8.0, earshot: 8.0, leash: 22.0 }
    }
}

impl Senses {
    pub(super) fn check(&self) -> Checked {
        let ranges = [("roam", self.roam), ("sight", self.sight), ("earshot", self.earshot), ("leash", self.leash)];
        ranges.into_iter().try_for_each(|(key, range)| amount(key, range))
    }
}

#[derive(Component, Clone)]
#[require(Mood)]
pub struct Monster {
    pub senses: Senses,
    pub home: Vec2,
    pub luck: Seed,
}

/// The hero, as monsters know it.
#[derive(Clone, Copy)]
struct Quarry {
    entity: Entity,
    place: Vec2,
    reaction: Reaction,
}

/// What one monster has to go on.
struct Situation<'a> {
    agent: &'a Agent,
    place: Vec2,
    mood: Mood,
    busy: bool,
    quarry: Option<Quarry>,
    callers: &'a [Vec2],
}

impl Monster {
    fn mood(&self, &Situation { agent, place, mood, busy, quarry, callers }: &Situation, grid: &mut NavGrid) -> Mood {
        let Senses { sight, earshot, leash, .. } = self.senses;
        let calm = if mood == Mood::Patrolling { mood } else { Mood::GoingHome };
        if mood == Mood::GoingHome {
            return if busy { mood } else { Mood::Patrolling };
        }
        let Some(hero) = quarry.filter(|_| place.distance(self.home) <= leash) else { return calm };
        let distance = place.distance(hero.place);
        let seen = distance <= sight && grid.line_of_sight(agent, place, hero.place);
        let called = || callers.iter().any(|caller| caller.distance(place) <= earshot);
        match hero.reaction {
            Reaction::Chase if seen => Mood::Chasing,
            Reaction::CallForHelp if seen => Mood::Calling,
            Reaction::Flee if seen => Mood::Fleeing,
            Reaction::Flee if mood == Mood::Fleeing && (busy || hero.place.distance(self.home) <= sight) => mood,
            Reaction::Chase | Reaction::CallForHelp if mood.is_hostile() && distance <= leash || called() => {
                Mood::Chasing
            }
            _ => calm,
        }
    }

    /// The order that a mood calls for, unless the one that it has will do.
    fn order(&mut self, mood: Mood, now: &Situation, grid: &mut NavGrid) -> Option<Destination> {
        match mood {
            Mood::Chasing | Mood::Calling if !now.mood.is_hostile() => Some(Destination::entity(now.quarry?.entity)),
            Mood::Fleeing if now.mood != mood => {
                Some(Destination::away_from([now.quarry?.entity], FLIGHT * self.senses.sight))
            }
            Mood::GoingHome if now.mood != mood => Some(Destination::point(self.home)),
            Mood::Patrolling if !now.busy && self.luck.dice().random::<f32>() < RESTLESSNESS => {
                let goal = self.home + (Vec2::from_array(self.luck.dice().random()) * 2.0 - 1.0) * self.senses.roam;
                let is_near = grid.check_point(goal).is_ok() && grid.line_of_sight(now.agent, self.home, goal);
                is_near.then(|| Destination::point(goal).at_speed(now.agent.speed * STROLLING_PACE))
            }
            _ => None,
        }
    }
}

type Thinker<'a> = (Entity, &'a mut Monster, &'a mut Mood, &'a Member, &'a Agent, &'a Transform, &'a AgentState);

pub fn think(
    mut monsters: Query<Thinker>,
    heroes: Query<(Entity, &Hero, &Transform, &crate::Walker)>,
    reactions: Option<Res<MonsterReactions>>,
    script: Res<Script>,
    mut grid: Single<&mut NavGrid>,
    mut commands: Commands,
) {
    let grid = grid.bypass_change_detection();
    let quarry = heroes.iter().min_by_key(|(.., walker)| walker.id()).map(|(entity, hero, transform, _)| Quarry {
        entity,
        place: transform.translation.xy(),
        reaction: reactions.map_or(Reaction::Chase, |reactions| *reactions.decide(hero.health)),
    });
    let calling = monsters.iter().filter(|(_, _, mood, ..)| **mood == Mood::Calling);
    let callers: Vec<Vec2> = calling.map(|(.., transform, _)| transform.translation.xy()).collect();

    for (entity, mut monster, mut mood, member, agent, transform, &state) in &mut monsters {
        // The plugin has not met it before the first tick is over.
        if script.ticks == 0 || !(script.ticks + u64::from(member.number)).is_multiple_of(THINKING_TICKS) {
            continue;
        }
        let place = transform.translation.xy();
        let now = Situation { agent, place, mood: *mood, busy: state.is_busy(), quarry, callers: &callers };
        mood.set_if_neq(monster.mood(&now, grid));
        if let Some(order) = monster.order(*mood, &now, grid) {
            // What the player can see gets its routes first.
            let watched = quarry.is_some_and(|hero| hero.place.distance(place) <= monster.senses.leash);
            commands.entity(entity).insert(order.with_priority(if watched { Priority::High } else { member.priority }));
        }
    }
}
