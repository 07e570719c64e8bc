//! A snapshot as bytes.

use std::error::Error;
use std::io::{Read, Write};

use bevy::ecs::entity::EntityHashMap;
use bevy::prelude::*;
use flate2::Compression;
use flate2::read::DeflateDecoder;
use flate2::write::DeflateEncoder;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::identity::{Clues, Lineage, by_unique_name};
use super::state::State;
use super::{format1, load, store, stored};
use crate::world::foresee_obstacles;

const MAGIC: &[u8; 8] = b"THRONGSS";
/// The version of the format that [`save`] writes. Every earlier one is read too.
pub const VERSION: u32 = 2;
/// The version of the simulation: the hash of a test run, so that it changes whenever behaviour does.
/// Peers in lockstep must have the same.
pub const SIMULATION: u64 = 0x082e_8555_4412_e4cb;

/// Why a snapshot could not be written or was refused.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum SnapshotError {
    /// The bytes are something else.
    #[error("it is not a Throng snapshot")]
    NotASnapshot,
    /// A later release wrote it.
    #[error("it is a snapshot of format {0}, and this release reads formats 1 to {VERSION}")]
    Version(u32),
    /// The checksum is wrong, or a part cannot be read.
    #[error("the snapshot is damaged or cut off")]
    Damaged,
    /// The game's data could not be written, or is not of the type asked for.
    #[error("the snapshot's contents do not fit")]
    Contents(#[source] Box<dyn Error + Send + Sync>),
}

fn unfit(cause: impl Error + Send + Sync + 'static) -> SnapshotError {
    SnapshotError::Contents(cause.into())
}

fn damaged<E>(_: E) -> SnapshotError {
    SnapshotError::Damaged
}

/// Each part is compressed, and can be read without the others.
#[derive(Serialize, Deserialize)]
struct Parts<'a> {
    #[serde(with = "serde_bytes")]
    world: &'a [u8],
    #[serde(with = "serde_bytes")]
    game: &'a [u8],
    /// The release and the simulation that alone can read `exact`.
    release: &'a str,
    simulation: u64,
    #[serde(with = "serde_bytes")]
    exact: &'a [u8],
}

const RELEASE: &str = env!("CARGO_PKG_VERSION");

fn named(value: &impl Serialize) -> Vec<u8> {
    rmp_serde::to_vec_named(value).expect("the stored types are plain data")
}

fn compress(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = DeflateEncoder::new(Vec::new(), Compression::new(4));
    encoder.write_all(bytes).and_then(|()| encoder.finish()).expect("a vector takes any bytes")
}

fn decompress(part: &[u8]) -> Result<Vec<u8>, SnapshotError> {
    let mut bytes = Vec::new();
    DeflateDecoder::new(part).read_to_end(&mut bytes).map(|_| bytes).map_err(damaged)
}

fn read_part<T: DeserializeOwned>(part: &[u8]) -> Result<T, SnapshotError> {
    rmp_serde::from_slice(&decompress(part)?).map_err(damaged)
}

/// Saves a world that has the plugin, between two ticks, along with the game's own `data`.
/// Saving does not change how the simulation goes on.
pub fn save(world: &mut World, data: &impl Serialize) -> Result<Vec<u8>, SnapshotError> {
    let (data, state) = (postcard::to_vec(data).map_err(unfit)?, State::of(world));
    let mut names: EntityHashMap<String> =
        by_unique_name(world).into_iter().map(|(name, entity)| (entity, name)).collect();
    let game = stored::Game {
        data,
        origin: Lineage::origin_of(world),
        entities: state.entities().map(Entity::to_bits).collect(),
        names: (0..)
            .zip(state.entities())
            .filter_map(|(place, entity)| Some((place, names.remove(&entity)?)))
            .collect(),
    };
    let parts = Parts {
        world: &compress(&named(&store::describe(world, &state))),
        game: &compress(&named(&game)),
        release: RELEASE,
        simulation: SIMULATION,
        exact: &compress(&postcard::to_vec(&state).map_err(unfit)?),
    };
    let mut bytes = [&MAGIC[..], &VERSION.to_le_bytes(), &named(&parts)].concat();
    bytes.extend(xxh3_64(&bytes).to_le_bytes());
    Ok(bytes)
}

/// Reads a [`Snapshot`] and restores it. Returns the game's data, and the present entity for each
/// saved one. A snapshot that is refused leaves the world as it was.
pub fn restore<T: DeserializeOwned>(
    world: &mut World,
    bytes: &[u8],
) -> Result<(T, EntityHashMap<Entity>), SnapshotError> {
    let snapshot = Snapshot::read(bytes)?;
    Ok((snapshot.data()?, snapshot.restore(world)))
}

/// What [`save`] wrote, in this release or an earlier one, ready to be restored.
pub struct Snapshot {
    version: u32,
    is_exact: bool,
    state: State,
    clues: Clues,
    data: Vec<u8>,
}

impl Snapshot {
    /// The checksum catches damage, not forgery: read snapshots only from a source that you trust.
    pub fn read(bytes: &[u8]) -> Result<Self, SnapshotError> {
        match unwrap(bytes)? {
            (1, contents) => {
                let (world, game) = format1::read(contents).map_err(damaged)?;
                Self::new(1, game, |ids| load::load(&world, ids).map(|state| (state, false)).map_err(damaged))
            }
            (2, contents) => {
                let parts: Parts = rmp_serde::from_slice(contents).map_err(damaged)?;
                Self::new(2, read_part(parts.game)?, |ids| match (parts.release, parts.simulation) {
                    (RELEASE, SIMULATION) => {
                        Ok((postcard::from_bytes(&decompress(parts.exact)?).map_err(damaged)?, true))
                    }
                    _ => Ok((load::load(&read_part(parts.world)?, ids).map_err(damaged)?, false)),
                })
            }
            (later, _) => Err(SnapshotError::Version(later)),
        }
    }

    /// `state` makes the simulation for the saved entities, and says whether it is exact.
    fn new(
        version: u32,
        stored::Game { data, origin, entities, names }: stored::Game,
        state: impl FnOnce(&[Entity]) -> Result<(State, bool), SnapshotError>,
    ) -> Result<Self, SnapshotError> {
        let ids: Vec<Entity> =
            entities.into_iter().map(Entity::try_from_bits).collect::<Option<_>>().ok_or(SnapshotError::Damaged)?;
        let names = names.into_iter().filter_map(|(place, name)| Some((*ids.get(place as usize)?, name))).collect();
        let (state, is_exact) = state(&ids)?;
        Ok(Self { version, is_exact, state, clues: Clues { origin, names, ..default() }, data })
    }

    /// The format that it was written in.
    pub fn version(&self) -> u32 {
        self.version
    }

    /// Whether the simulation will go on exactly as the one that was saved. If another release or
    /// [`SIMULATION`] wrote it, agents keep their orders but plan again from where they stand.
    pub fn is_exact(&self) -> bool {
        self.is_exact
    }

    /// The game's data.
    pub fn data<T: DeserializeOwned>(&self) -> Result<T, SnapshotError> {
        postcard::from_bytes(&self.data).map_err(unfit)
    }

    /// Puts it into a world that has the plugin, [in place](super), and logs a warning unless it
    /// [is exact](Self::is_exact). Returns the present entity for each saved one.
    pub fn restore(&self, world: &mut World) -> EntityHashMap<Entity> {
        if !self.is_exact {
            warn!("another version of Throng wrote this snapshot, so agents plan again from where they stand");
        }
        let renamed = self.state.restore(world, &self.clues, None);
        for grid in self.state.columns.grids.entities().filter(|_| !self.is_exact) {
            foresee_obstacles(world, renamed.get(&grid).copied().unwrap_or(grid));
        }
        self.state.entities().map(|saved| (saved, renamed.get(&saved).copied().unwrap_or(saved))).collect()
    }
}

/// The format's version and the contents, if the envelope is whole.
fn unwrap(bytes: &[u8]) -> Result<(u32, &[u8]), SnapshotError> {
    let rest = bytes.strip_prefix(MAGIC).ok_or(SnapshotError::NotASnapshot)?;
    let (version, rest) = rest.split_first_chunk().ok_or(SnapshotError::Damaged)?;
    let (contents, checksum) = rest.split_last_chunk().ok_or(SnapshotError::Damaged)?;
    let is_whole = xxh3_64(&bytes[..bytes.len() - checksum.len()]) == u64::from_le_bytes(*checksum);
    is_whole.then_some((u32::from_le_bytes(*version), contents)).ok_or(SnapshotError::Damaged)
}
