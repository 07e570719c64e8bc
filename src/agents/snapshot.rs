//! Saves the whole simulation, so that another process goes on exactly as this one would.
//!
//! A snapshot holds the settings, the scheduler with its queue, paused searches and cache, and
//! every grid, agent, obstacle, point of interest and chased entity, with the components of this
//! crate and `Transform`. A game passes its own data along with it.
//!
//! ```
//! # use bevy::prelude::*;
//! # use throng::prelude::*;
//! # let mut app = App::new();
//! # app.add_plugins(ThrongPlugin::default());
//! # let world = app.world_mut();
//! let hero = world.spawn(Agent::default()).id();
//! let bytes = throng::snapshot::save(world, &hero.to_bits())?;
//!
//! let (old_hero, entities) = throng::snapshot::restore::<u64>(world, &bytes)?;
//! assert!(world.get::<Agent>(entities[&Entity::from_bits(old_hero)]).is_some());
//! # Ok::<(), throng::snapshot::SnapshotError>(())
//! ```

use bevy::ecs::entity::{EntityHashMap, EntityHashSet};
use bevy::prelude::*;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::claims::Claims;
use super::desk::{Backlog, Clock};
use super::destination::Stop;
use super::gridlock::Gridlocks;
use super::groups::Groups;
use super::nav_grid::Zones;
use super::obstacles::{Footprint, Marks};
use super::order::Special;
use super::traffic::Traffic;
use super::*;
use crate::saved::Saved;
use crate::{PathScheduler, Settings};

const MAGIC: &[u8; 8] = b"THRONGSS";
/// The version of the format that [`save`] writes.
pub const VERSION: u32 = 1;

/// Why a snapshot could not be written or was refused.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum SnapshotError {
    /// The bytes are something else.
    #[error("it is not a Throng snapshot")]
    NotASnapshot,
    /// A later release wrote it.
    #[error("it is a snapshot of format {0}, and this release reads format {VERSION}")]
    Version(u32),
    /// The checksum is wrong.
    #[error("the snapshot is damaged or cut off")]
    Damaged,
    /// The game's data could not be written, or is not of the type asked for.
    #[error("the snapshot's contents do not fit")]
    Contents(#[from] postcard::Error),
}

/// Lists the resources once, for saving them by reference and loading them by value.
macro_rules! resources {
    ($($name:ty),*) => {
        type Resources = ($($name,)*);

        fn resources(world: &World) -> impl Serialize {
            ($(world.resource::<$name>(),)*)
        }
    };
}
resources!(Settings, Clock, Stats, Groups, Traffic, Claims, Gridlocks, Marks, Zones, Backlog, PathScheduler);

/// One entity. `G` and `A` are references when saving and values when loading.
#[derive(Serialize, Deserialize)]
struct Record<G, A> {
    entity: Saved,
    transform: Option<(Vec3, Quat, Vec3)>,
    grid: Option<G>,
    agent: Option<A>,
    destination: Option<Destination>,
    on: Option<Saved>,
    obstacle: Option<Obstacle>,
    footprint: Option<Footprint>,
    interest: Option<PointOfInterest>,
    holding: bool,
    paused: bool,
    velocity_only: bool,
}

type AgentParts = (Agent, Walker, Journey, Velocity, AgentState);
type Simulated = Or<(With<NavGrid>, With<Agent>, With<Obstacle>, With<PointOfInterest>)>;

/// Saves a world that has the plugin, between two ticks, along with the game's own `data`.
/// Saving does not change how the simulation goes on.
pub fn save(world: &mut World, data: &impl Serialize) -> Result<Vec<u8>, SnapshotError> {
    world.resource_mut::<PathScheduler>().settle();
    let mut entities: Vec<Entity> = world.query_filtered::<Entity, Simulated>().iter(world).collect();
    for destination in world.query::<&Destination>().iter(world) {
        entities.extend(
            destination.stops.iter().filter_map(|stop| if let Stop::Target(it) = stop { Some(it.0) } else { None }),
        );
    }
    let mut seen = EntityHashSet::new();
    let records = entities.into_iter().filter(|&entity| seen.insert(entity)).filter_map(|entity| {
        let it = world.get_entity(entity).ok()?;
        Some(Record {
            entity: Saved(entity),
            transform: it
                .get::<Transform>()
                .map(|transform| (transform.translation, transform.rotation, transform.scale)),
            grid: it.get::<NavGrid>(),
            agent: it.get_components::<(&Agent, &Walker, &Journey, &Velocity, &AgentState)>().ok(),
            destination: it.get().cloned(),
            on: it.get::<OnGrid>().map(|on| Saved(on.0)),
            obstacle: it.get().copied(),
            footprint: it.get().cloned(),
            interest: it.get().copied(),
            holding: it.contains::<HoldPosition>(),
            paused: it.contains::<Paused>(),
            velocity_only: it.contains::<VelocityOnly>(),
        })
    });
    let header = [&MAGIC[..], &VERSION.to_le_bytes()].concat();
    let mut bytes = postcard::to_extend(&(resources(world), records.collect::<Vec<_>>(), data), header)?;
    bytes.extend(xxh3_64(&bytes).to_le_bytes());
    Ok(bytes)
}

/// Replaces the simulation in a world that has the plugin. Returns the game's data, and the new
/// entity for each saved one. A snapshot that is refused leaves the world as it was.
///
/// The checksum catches damage, not forgery: load snapshots only from a source that you trust.
pub fn restore<T: DeserializeOwned>(
    world: &mut World,
    bytes: &[u8],
) -> Result<(T, EntityHashMap<Entity>), SnapshotError> {
    let (resources, records, data): (Resources, Vec<Record<NavGrid, AgentParts>>, T) =
        postcard::from_bytes(unwrap(bytes)?)?;
    for entity in world.query_filtered::<Entity, Simulated>().iter(world).collect::<Vec<_>>() {
        _ = world.try_despawn(entity);
    }
    let entities: EntityHashMap<Entity> =
        records.iter().map(|record| (record.entity.0, world.spawn_empty().id())).collect();
    let renamed = |old: Entity| entities.get(&old).copied().unwrap_or(Entity::PLACEHOLDER);
    for record in records {
        record.insert(world, &renamed);
    }

    let (settings, clock, stats, groups, traffic, claims, gridlocks, marks, mut zones, mut backlog, mut scheduler) =
        resources;
    let Backlog { to_admit, to_order, to_plan, .. } = &mut backlog;
    for saved in zones.grids.iter_mut().flatten().chain([to_admit, to_order, to_plan].into_iter().flatten()) {
        saved.0 = renamed(saved.0);
    }
    scheduler.map_entities(renamed);
    world.insert_resource(settings);
    world.insert_resource(clock);
    world.insert_resource(stats);
    world.insert_resource(groups);
    world.insert_resource(traffic);
    world.insert_resource(claims);
    world.insert_resource(gridlocks);
    world.insert_resource(marks);
    world.insert_resource(zones);
    world.insert_resource(backlog);
    world.insert_resource(scheduler);
    Ok((data, entities))
}

/// The contents, if the envelope is whole.
fn unwrap(bytes: &[u8]) -> Result<&[u8], SnapshotError> {
    let rest = bytes.strip_prefix(MAGIC).ok_or(SnapshotError::NotASnapshot)?;
    let (version, rest) = rest.split_first_chunk().ok_or(SnapshotError::Damaged)?;
    let (contents, checksum) = rest.split_last_chunk().ok_or(SnapshotError::Damaged)?;
    match u32::from_le_bytes(*version) {
        _ if xxh3_64(&bytes[..bytes.len() - checksum.len()]) != u64::from_le_bytes(*checksum) => {
            Err(SnapshotError::Damaged)
        }
        VERSION => Ok(contents),
        other => Err(SnapshotError::Version(other)),
    }
}

impl Record<NavGrid, AgentParts> {
    fn insert(mut self, world: &mut World, renamed: &impl Fn(Entity) -> Entity) {
        let order = self.agent.as_mut().and_then(|(_, _, journey, ..)| journey.order.as_mut());
        if let Some(Special::Target(target, _)) = order.and_then(|order| order.special.as_deref_mut()) {
            target.0 = renamed(target.0);
        }
        for stop in self.destination.iter_mut().flat_map(|destination| &mut destination.stops) {
            if let Stop::Target(target) = stop {
                target.0 = renamed(target.0);
            }
        }
        let mut entity = world.entity_mut(renamed(self.entity.0));
        if let Some(agent) = self.agent {
            // Adding a walker numbers it afresh.
            let id = agent.1.id;
            entity.insert(agent).entry::<Walker>().and_modify(|mut walker| walker.id = id);
        }
        insert(
            &mut entity,
            self.transform.map(|(translation, rotation, scale)| Transform { translation, rotation, scale }),
        );
        insert(&mut entity, self.grid);
        insert(&mut entity, self.destination);
        insert(&mut entity, self.on.map(|grid| OnGrid(renamed(grid.0))));
        insert(&mut entity, self.footprint);
        insert(&mut entity, self.obstacle);
        insert(&mut entity, self.interest);
        insert(&mut entity, self.holding.then_some(HoldPosition));
        insert(&mut entity, self.paused.then_some(Paused));
        insert(&mut entity, self.velocity_only.then_some(VelocityOnly));
    }
}

fn insert(entity: &mut EntityWorldMut, component: Option<impl Component>) {
    if let Some(component) = component {
        entity.insert(component);
    }
}
