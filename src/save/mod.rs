//! Saved games, and checkpoints for rollback.
//!
//! Both hold the settings, the clock, the scheduler, and every grid, agent, obstacle, point of
//! interest and chased entity, with the components of this crate, `Transform` and `Disabled`.
//!
//! | | [`save`] and [`restore`] | [`Checkpoint`] |
//! |---|---|---|
//! | Is | Bytes, with the game's own data | A value in memory |
//! | Costs | Compressing the world, and preparing its planners again | A copy of the agents; maps are shared |
//! | Goes on exactly | Under the same [`SIMULATION`], on any platform | Always |
//! | In later releases | Opens whole; agents plan again from where they stand | |
//!
//! Restoring works in place. An entity that still exists keeps its id, children and other components.
//! One that is missing is spawned, and agents and obstacles that the snapshot lacks are despawned.
//! In another process, a saved entity is taken to be the one that alone has the same `Name`; grids
//! and points of interest without one are paired in order.
//!
//! ```
//! # use bevy::prelude::*;
//! # use throng::prelude::*;
//! # let mut app = App::new();
//! # app.add_plugins(ThrongPlugin::default());
//! # let world = app.world_mut();
//! let hero = world.spawn(Agent::default()).id();
//! let bytes = throng::snapshot::save(world, &hero.to_bits())?;
//! world.despawn(hero);
//!
//! let (old_hero, entities) = throng::snapshot::restore::<u64>(world, &bytes)?;
//! assert!(world.get::<Agent>(entities[&Entity::from_bits(old_hero)]).is_some());
//! # Ok::<(), throng::snapshot::SnapshotError>(())
//! ```

mod checkpoint;
mod columns;
mod file;
mod format1;
mod identity;
mod load;
mod scenes;
mod state;
mod store;
mod stored;

pub use checkpoint::Checkpoint;
pub use file::{SIMULATION, Snapshot, SnapshotError, VERSION, restore, save};
