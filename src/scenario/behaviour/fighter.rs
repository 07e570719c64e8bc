//! Fighters: each goes for the nearest enemy, strikes while it is in range, and dies when its health is gone.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use crate::AnyPoint;
use crate::prelude::*;
use crate::scenario::error::{Checked, amount, ensure, in_range};
use crate::scenario::scenery::check_place;
use crate::scenario::script::ticks_in;
use crate::scenario::{Flashes, Member, Script};

/// Targets are picked in one tick of this many, since [`Nearby`] sorts the crowd in each tick that it is asked.
const ROUND_TICKS: u64 = 2;
/// A fighter without a target thinks in one round of this many, and one on its way in three times as many.
const THINKING_ROUNDS: u64 = 4;
/// Another enemy has to be this many times nearer than its target for it to change.
const FICKLENESS: f32 = 1.3;

/// How a fighter fights, in cells and seconds.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Arms {
    /// What it starts with.
    pub health: u32,
    /// What each blow takes. With 0 it attacks nobody.
    pub damage: u32,
    /// The time between two blows.
    pub reload: f32,
    /// From edge to edge, with a line of fire; 0 for a blow by hand.
    pub range: f32,
    /// How far off it notices an enemy.
    pub sight: f32,
    /// Where it goes while it sees none.
    pub advance: Option<AnyPoint>,
}

impl Default for Arms {
    fn default() -> Self {
        Self { health: 100, damage: 10, reload: 1.0, range: 0.0, sight: 15.0, advance: None }
    }
}

impl Arms {
    pub(in crate::scenario) fn check(&self, grid: &NavGrid) -> Checked {
        ensure(self.health > 0, "health", "it must be above 0")?;
        in_range("reload", self.reload, 0.1..=1e6)?;
        amount("range", self.range).and(amount("sight", self.sight))?;
        self.advance.iter().try_for_each(|point| check_place(grid, point)).map_err(|error| error.under("advance"))
    }
}

/// An agent that fights for its [`Team`].
#[derive(Component, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Fighter {
    /// How it fights.
    pub arms: Arms,
    /// What it has left.
    pub health: u32,
}

type Soldier<'a> = (Entity, &'a Fighter, &'a Member, &'a Team, &'a AgentState, Option<&'a Destination>);

pub fn pick_targets(
    fighters: Query<Soldier>,
    places: Query<&Transform>,
    nearby: Nearby,
    script: Res<Script>,
    mut commands: Commands,
) {
    if !script.ticks.is_multiple_of(ROUND_TICKS) {
        return;
    }
    for (entity, Fighter { arms, .. }, member, &team, state, order) in fighters {
        let turn = script.ticks / ROUND_TICKS + u64::from(member.number);
        if !turn.is_multiple_of(THINKING_ROUNDS) || state.is_busy() && !turn.is_multiple_of(3 * THINKING_ROUNDS) {
            continue;
        }
        let target = order.and_then(|order| order.targets().next());
        if target.is_some() && *state == AgentState::Arrived {
            continue;
        }
        let distance =
            |target| Some(places.get(target).ok()?.translation.distance(places.get(entity).ok()?.translation));
        let worth_a_look = target.and_then(distance).map_or(arms.sight, |distance| distance / FICKLENESS);
        let enemy = (arms.damage > 0).then(|| nearby.nearest_enemy(entity, team, worth_a_look)).flatten();
        let order = match (enemy, arms.advance) {
            (Some(enemy), _) => Destination::entity(enemy.entity).within(arms.range).edge_to_edge().in_line_of_fire(),
            (None, Some(point)) if *state == AgentState::Idle => Destination::point(point),
            _ => continue,
        };
        commands.entity(entity).insert(order.with_priority(member.priority));
    }
}

/// Blows add up alike in any order, and the dead are taken away only once all have been dealt.
pub fn strike(
    strikers: Query<(Entity, &Member, &AgentState, &Destination), With<Fighter>>,
    mut fighters: Query<(&mut Fighter, &Transform)>,
    (script, mut flashes): (Res<Script>, ResMut<Flashes>),
) {
    for (entity, member, _, order) in strikers.iter().filter(|it| *it.2 == AgentState::Arrived) {
        if let Some(target) = order.targets().next()
            && let Ok((&Fighter { arms, .. }, &from)) = fighters.get(entity)
            && (script.ticks + u64::from(member.number)).is_multiple_of(ticks_in(arms.reload).into())
            && let Ok((mut victim, to)) = fighters.get_mut(target)
        {
            victim.health = victim.health.saturating_sub(arms.damage);
            if arms.range > 0.0 {
                flashes.shot(from.translation.xy(), to.translation.xy(), member.team);
            }
        }
    }
}

pub fn bury(fighters: Query<(Entity, &Fighter), Changed<Fighter>>, mut commands: Commands) {
    fighters
        .iter()
        .filter(|(_, fighter)| fighter.health == 0)
        .for_each(|(dead, _)| commands.entity(dead).try_despawn());
}
