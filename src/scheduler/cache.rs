//! Remembers routes, within a limit in bytes.

use std::sync::Arc;

use bevy::prelude::*;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::PlannerId;
use crate::grid::{Area, Floor};
use crate::search::{Goals, Route, RouteStatus};

/// What an entry and a link count as, besides the waypoints. Eviction changes routes, so these must
/// not vary with the machine.
const ENTRY_BYTES: usize = 200;
const HOP_BYTES: usize = 16;
// A hash table may be under half full.
const _: () = assert!(size_of::<(Key, Entry)>() * 7 / 3 + size_of::<Route>() <= ENTRY_BYTES);
/// Clones of a cache share each of these until it changes.
const SHARDS: usize = 32;

/// The planner stands for the grid, the size class and the cost profile.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
struct Key {
    planner: PlannerId,
    radius: u32,
    goal: IVec2,
    /// `None` for the latest route to the goal, which others may join part of the way.
    start: Option<IVec2>,
}

impl Key {
    fn new(planner: PlannerId, floor: &Floor, from: Vec2, goal: Vec2, radius: f32) -> Self {
        Self { planner, radius: radius.to_bits(), goal: floor.spot_at(goal), start: Some(floor.spot_at(from)) }
    }

    fn shard(&self) -> usize {
        self.goal.x.wrapping_add(self.goal.y.wrapping_mul(7)) as usize % SHARDS
    }
}

/// What a worker works out about a route so that it can be cached.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Label {
    key: Key,
    goal: Vec2,
    cost: f32,
}

impl Label {
    /// `None` unless the route leads to a single goal, or as near to it as it can.
    pub fn new(planner: PlannerId, floor: &Floor, goals: &Goals, route: &Route) -> Option<Self> {
        let (&[goal], &from) = (goals.points.as_slice(), route.waypoints.first()?) else { return None };
        // Any edit anywhere might open a way to a goal that is cut off.
        let cost = if route.status == RouteStatus::Found { route.cost(floor) } else { f32::INFINITY };
        Some(Self { key: Key::new(planner, floor, from, goal, goals.radius), goal, cost })
    }
}

#[derive(Clone, Serialize, Deserialize)]
struct Entry {
    route: Arc<Route>,
    from: Vec2,
    goal: Vec2,
    cost: f32,
}

impl Entry {
    fn bytes(&self) -> usize {
        ENTRY_BYTES + size_of_val(&*self.route.waypoints) + HOP_BYTES * self.route.hops.len()
    }
}

#[derive(Clone, Default, Serialize, Deserialize)]
struct Generation {
    shards: [Arc<FxHashMap<Key, Entry>>; SHARDS],
    /// Counts entries that have since been removed too, as the table does not shrink.
    bytes: usize,
}

impl Generation {
    fn get(&self, key: &Key) -> Option<&Entry> {
        self.shards[key.shard()].get(key)
    }

    fn shard_mut(&mut self, key: &Key) -> &mut FxHashMap<Key, Entry> {
        Arc::make_mut(&mut self.shards[key.shard()])
    }

    fn take(&mut self, key: &Key) -> Option<Entry> {
        self.get(key)?;
        self.shard_mut(key).remove(key)
    }

    fn retain(&mut self, keep: impl Fn(&Key, &Entry) -> bool) {
        for shard in self.shards.iter_mut().filter(|shard| !shard.iter().all(|(key, entry)| keep(key, entry))) {
            Arc::make_mut(shard).retain(|key, entry| keep(key, entry));
        }
    }
}

/// New and used entries go into the young generation. When that has half of the memory, the old
/// one is dropped whole, which approximates least-recently-used with no list to keep.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Cache {
    young: Generation,
    old: Generation,
    limit: usize,
}

impl Cache {
    pub fn bytes(&self) -> usize {
        self.young.bytes + self.old.bytes
    }

    pub fn set_limit(&mut self, limit: usize) {
        self.limit = limit;
        if self.bytes() > limit {
            self.clear();
        }
    }

    pub fn clear(&mut self) {
        *self = Self { limit: self.limit, ..default() };
    }

    pub fn insert(&mut self, Label { key, goal, cost }: Label, route: Route) {
        let entry = Entry { from: route.waypoints[0], route: Arc::new(route), goal, cost };
        self.keep(Key { start: None, ..key }, entry.clone());
        self.keep(key, entry);
    }

    fn keep(&mut self, key: Key, entry: Entry) {
        if entry.bytes() > self.limit / 2 {
            return;
        }
        if self.young.bytes + entry.bytes() > self.limit / 2 {
            self.old = std::mem::take(&mut self.young);
        }
        self.young.bytes += entry.bytes();
        self.young.bytes -= self.young.shard_mut(&key).insert(key, entry).map_or(0, |replaced| replaced.bytes());
    }

    /// A cached route between the same cells, or one to the same cell that passes close by.
    pub fn find(&mut self, planner: PlannerId, floor: &Floor, from: Vec2, goals: &Goals) -> Option<Route> {
        let (goal, radius) = (goals.points[0], goals.radius);
        let key = Key::new(planner, floor, from, goal, radius);
        [key, Key { start: None, ..key }].into_iter().find_map(|key| {
            if let Some(entry) = self.old.take(&key).filter(|_| self.young.get(&key).is_none()) {
                self.keep(key, entry);
            }
            let entry = self.young.get(&key)?;
            let mut route = entry.route.joined(floor, from, radius)?;
            let serves = match route.status {
                RouteStatus::Found => entry.goal == goal || route.extend_to(floor, goal, radius),
                _ => entry.goal == goal && goals.accept_partial,
            };
            serves.then_some(route)
        })
    }

    /// Drops each route for which a way through an edited area could cost as little. That covers
    /// the routes that cross the area, and those that it may now offer a short cut.
    pub fn forget(&mut self, planner: PlannerId, floor: &Floor, changes: &[Area]) {
        let whole = changes.iter().copied().reduce(Area::union).filter(|_| changes.len() > 8);
        let changes = whole.as_ref().map_or(changes, std::slice::from_ref);
        let per_cell = if floor.link_slots() > 0 || floor.storeys().is_some() { 0.0 } else { floor.cheapest() };
        let untouched = |key: &Key, entry: &Entry| {
            key.planner != planner
                || changes
                    .iter()
                    .map(|area| area.grown(floor.span() + 1))
                    .all(|area| (area.distance(entry.from) + area.distance(entry.goal)) * per_cell > entry.cost)
        };
        self.young.retain(untouched);
        self.old.retain(untouched);
    }
}
