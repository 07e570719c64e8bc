//! A tower defence that plays itself. Waves of creeps make for the exit, and a builder puts towers in their way, unless
//! that would seal it.

use bevy::prelude::*;
use rand::RngExt;
use serde::{Deserialize, Serialize};

use super::behaviour::{Arms, Fighter};
use super::error::{Checked, amount, in_range};
use super::scenery::check_point;
use super::script::ticks_in;
use super::{Barrier, Behaviour, Cells, Flashes, Group, Script, TICKS_PER_SECOND, spawn_group};
use crate::prelude::*;

const TOWERS: Team = Team(0);
const CREEPS: Team = Team(1);
/// The side of a tower, and of the yard at each end that is never built on, in cells.
const TOWER: i32 = 2;
const YARD: i32 = 6;
/// The builder takes this many ticks to pick a site.
const BUILDING_TICKS: u64 = 5;
/// Each wave has this share of the first one's health more than the last.
const GROWTH: f32 = 0.25;

/// The rules of a tower defence, in cells and seconds. Every obstacle in it is a tower, which shoots once a second.
#[derive(Resource, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Defence {
    /// Where creeps appear.
    pub entry: Vec2,
    /// Where they leave.
    pub exit: Vec2,
    /// How many make a wave.
    pub creeps: usize,
    /// That of each in the first wave.
    pub health: u32,
    /// The time between two waves.
    pub every: f32,
    /// The builder stops at this many towers.
    pub towers: usize,
    /// How far a tower shoots.
    pub range: f32,
    /// What each shot takes.
    pub damage: u32,
}

impl Default for Defence {
    fn default() -> Self {
        let (entry, exit) = (Vec2::NAN, Vec2::NAN);
        Self { entry, exit, creeps: 20, health: 100, every: 10.0, towers: 100, range: 5.0, damage: 5 }
    }
}

impl Defence {
    pub(super) fn check(&self, grid: &Grid) -> Checked {
        check_point(grid, &self.entry).map_err(|error| error.under("entry"))?;
        check_point(grid, &self.exit).map_err(|error| error.under("exit"))?;
        in_range("creeps", self.creeps, 1..=1000)?;
        in_range("health", self.health, 1..=1_000_000)?;
        in_range("every", self.every, 0.1..=1e6).and(amount("range", self.range))
    }

    pub(super) fn set(world: &mut World, defence: Option<Self>) {
        match defence {
            Some(defence) => world.insert_resource(defence),
            None => _ = world.remove_resource::<Self>(),
        }
    }

    fn yard(point: Vec2) -> Area {
        Area::cell(point.as_ivec2()).grown(YARD / 2)
    }
}

pub(super) fn send_waves(world: &mut World) {
    let (&Defence { entry, exit, creeps, health, every, .. }, ticks) =
        (world.resource(), world.resource::<Script>().ticks);
    let period = u64::from(ticks_in(every));
    if ticks.is_multiple_of(period) {
        let health = (health as f32 * (1.0 + GROWTH * (ticks / period) as f32)) as u32;
        let behaviour = Some(Behaviour::Fighter(Arms { health, damage: 0, advance: Some(exit.into()), ..default() }));
        let map = world.query::<&NavGrid>().single(world).map(|grid| grid.area()).unwrap_or_default();
        let area = Some(Defence::yard(entry).intersection(map).into());
        // If the entry has been painted over, the wave is lost.
        _ = spawn_group(world, &Group { count: Some(creeps), area, team: CREEPS.0, behaviour, ..default() });
    }
}

pub(super) fn shoot(
    towers: Query<&Transform, With<Obstacle>>,
    mut fighters: Query<&mut Fighter>,
    nearby: Nearby,
    (defence, script, mut flashes): (Res<Defence>, Res<Script>, ResMut<Flashes>),
    mut commands: Commands,
) {
    let is_loaded =
        |tower: &Vec2| (script.ticks + (7.0 * tower.x + tower.y) as u64).is_multiple_of(TICKS_PER_SECOND.into());
    for tower in towers.iter().map(|it| it.translation.xy()).filter(is_loaded) {
        if let Some(creep) = nearby.nearest_enemy(tower, TOWERS, defence.range)
            && let Ok(mut fighter) = fighters.get_mut(creep.entity)
        {
            fighter.health = fighter.health.saturating_sub(defence.damage);
            flashes.shot(tower, creep.position, TOWERS.0);
        }
    }
    let through = nearby.within(defence.exit, YARD as f32 / 2.0).into_iter().filter(|it| it.team == Some(CREEPS));
    through.for_each(|creep| commands.entity(creep.entity).try_despawn());
}

/// Tries a site on the creeps' shortest way.
pub(super) fn build(
    mut grid: Single<&mut NavGrid>,
    creeps: Query<&Transform, With<Fighter>>,
    towers: Query<(), With<Obstacle>>,
    (defence, mut script, mut flashes): (Res<Defence>, ResMut<Script>, ResMut<Flashes>),
    mut commands: Commands,
) {
    if !(script.ticks + 1).is_multiple_of(BUILDING_TICKS) || towers.iter().len() >= defence.towers {
        return;
    }
    let (grid, creep, mut dice) = (grid.bypass_change_detection(), Agent::default(), script.luck.dice());
    let way = grid.route(&creep, defence.entry, defence.exit).waypoints;
    let Some(leg) = way.windows(2).nth(dice.random_range(0..way.len().max(2) as u32 - 1) as usize) else { return };
    let corner = leg[0].lerp(leg[1], dice.random()).as_ivec2() / TOWER * TOWER;
    let site = Area { min: corner, max: corner + TOWER };
    let is_in_a_yard = [defence.entry, defence.exit].iter().any(|&it| !Defence::yard(it).intersection(site).is_empty());
    let mut places: Vec<Vec2> = creeps.iter().map(|it| it.translation.xy()).collect();
    if is_in_a_yard
        || !site.cells().all(|it| grid.is_free(it))
        || places.iter().any(|&it| site.distance(it) < creep.radius)
    {
        return;
    }
    let tower = Barrier { area: Cells::from(site), ..default() };
    let place = Transform::from_translation((corner.as_vec2() + TOWER as f32 / 2.0).extend(0.0));
    places.extend([defence.entry, defence.exit]);
    if grid.would_separate(&creep, &tower.obstacle(), &place, &places) {
        flashes.refusal(site);
    } else {
        commands.spawn((tower.obstacle(), place, tower));
    }
}
