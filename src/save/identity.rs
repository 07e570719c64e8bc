//! Which entity of a world stands for each saved one.

use std::hash::{BuildHasher, RandomState};

use bevy::ecs::entity::{EntityHashMap, EntityHashSet};
use bevy::ecs::entity_disabling::Disabled;
use bevy::ecs::query::{Allow, QueryFilter};
use bevy::platform::time::Instant;
use bevy::prelude::*;
use rustc_hash::FxHashMap;

/// An entity of this world or another. Its id alone would match some stranger in another process.
type Key = (u64, Entity);

/// Tells this world from all others, and remembers what restores have spawned in it. The simulation
/// never reads it.
#[derive(Resource)]
pub(super) struct Lineage {
    origin: u64,
    heirs: FxHashMap<Key, Entity>,
}

impl Default for Lineage {
    fn default() -> Self {
        // On the web only the time differs between two runs.
        Self { origin: RandomState::new().hash_one(Instant::now()), heirs: default() }
    }
}

impl Lineage {
    pub fn origin_of(world: &mut World) -> u64 {
        world.get_resource_or_init::<Self>().origin
    }

    /// The last of the entities that have stood for one another.
    fn last_heir(&self, key: Key) -> Key {
        self.heirs.get(&key).map_or(key, |&heir| {
            let line = std::iter::successors(Some(heir), |&heir| self.heirs.get(&(self.origin, heir)).copied());
            (self.origin, line.last().unwrap_or(heir))
        })
    }
}

/// What is known of saved entities besides their ids.
#[derive(Clone, Default)]
pub(super) struct Clues {
    /// The world that they were in.
    pub origin: u64,
    /// The names that only one entity had.
    pub names: EntityHashMap<String>,
    /// Those whose present entity the caller has given.
    pub told: EntityHashMap<Entity>,
}

/// The entities whose names no other has.
pub(super) fn by_unique_name(world: &mut World) -> FxHashMap<String, Entity> {
    let mut named: FxHashMap<&str, Option<Entity>> = default();
    for (entity, name) in world.query_filtered::<(Entity, &Name), Allow<Disabled>>().iter(world) {
        named.entry(name).and_modify(|known| *known = None).or_insert(Some(entity));
    }
    named.into_iter().filter_map(|(name, entity)| Some((name.to_owned(), entity?))).collect()
}

/// Saved entities, matched with those of a world.
pub(super) struct Matching<'a> {
    clues: &'a Clues,
    /// The entities of the world that stand for one.
    pub taken: EntityHashSet,
    /// Whether they were saved in another world.
    pub is_foreign: bool,
    /// Those whose entity is now another, as all of another world's are.
    pub renamed: EntityHashMap<Entity>,
    missing: Vec<Entity>,
}

impl<'a> Matching<'a> {
    /// Finds those that still exist, that an earlier restore has spawned, or that are known by name.
    pub fn new(world: &mut World, saved: impl ExactSizeIterator<Item = Entity>, clues: &'a Clues) -> Self {
        let is_foreign = clues.origin != Lineage::origin_of(world);
        let taken = EntityHashSet::with_capacity(saved.len());
        let mut matching = Self { clues, taken, is_foreign, renamed: default(), missing: saved.collect() };
        let (lineage, exists) = (world.resource::<Lineage>(), |entity| world.entities().contains_spawned(entity));
        let living = |(origin, entity): Key| (origin == lineage.origin && exists(entity)).then_some(entity);
        matching.find(|saved| clues.told.get(&saved).copied().filter(|&told| exists(told)));
        matching.find(|saved| living((clues.origin, saved)));
        matching.find(|saved| living(lineage.last_heir((clues.origin, saved))));
        if !matching.missing.is_empty() && !clues.names.is_empty() {
            let named = by_unique_name(world);
            matching.find(|saved| named.get(clues.names.get(&saved)?).copied());
        }
        matching
    }

    fn find(&mut self, mut candidate: impl FnMut(Entity) -> Option<Entity>) {
        self.missing.retain(|&saved| {
            let found = candidate(saved).filter(|&found| self.taken.insert(found));
            self.renamed.extend(found.filter(|&found| found != saved || self.is_foreign).map(|found| (saved, found)));
            found.is_none()
        });
    }

    /// Pairs missing entities of one `kind` with the world's spare ones, from the oldest on.
    pub fn pair<F: QueryFilter>(&mut self, world: &mut World, kind: impl Iterator<Item = Entity>) {
        if !self.missing.is_empty() {
            let oldest_first = |mut entities: Vec<Entity>| {
                entities.sort_unstable_by_key(|entity| entity.index_u32());
                entities
            };
            let missing: EntityHashSet = self.missing.iter().copied().collect();
            let mut present = world.query_filtered::<Entity, (F, Allow<Disabled>)>();
            let spare = oldest_first(present.iter(world).filter(|entity| !self.taken.contains(entity)).collect());
            let wanted = oldest_first(kind.filter(|saved| missing.contains(saved)).collect());
            let pairs: EntityHashMap<Entity> = wanted.into_iter().zip(spare).collect();
            self.find(|saved| pairs.get(&saved).copied());
        }
    }

    pub fn spawn_missing(&mut self, world: &mut World) {
        let origin = self.clues.origin;
        world.resource_scope(|world, mut lineage: Mut<Lineage>| {
            if self.is_foreign {
                // Only the last file's entities are remembered, or loading would leak.
                let known = [origin, lineage.origin];
                lineage.heirs.retain(|(origin, _), _| known.contains(origin));
            }
            self.find(|saved| {
                let (last, heir) = (lineage.last_heir((origin, saved)), world.spawn_empty().id());
                lineage.heirs.insert(last, heir);
                Some(heir)
            });
        });
    }
}
