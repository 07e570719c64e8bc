//! Snapshots of this release and of others, restoring in place, and rollback.

mod in_place;
mod releases;
mod rollback;

use bevy::prelude::*;
use throng::{Walker, snapshot};

use crate::game::{Game, walled};

/// A game of another process, which has no grid yet.
fn another_game() -> Game {
    let mut game = Game::new(walled(1, 1, &[]));
    game.world.despawn(game.map);
    game
}

/// The snapshot as another version of the simulation would have written it.
pub fn of_another_version(mut bytes: Vec<u8>) -> Vec<u8> {
    let tag = [b"simulation".as_slice(), &[0xcf], &snapshot::SIMULATION.to_be_bytes()].concat();
    let place = bytes.windows(tag.len()).position(|it| it == tag).unwrap();
    bytes[place + tag.len() - 1] ^= 1;
    bytes.truncate(bytes.len() - 8);
    bytes.extend(xxhash_rust::xxh3::xxh3_64(&bytes).to_le_bytes());
    bytes
}

fn count<C: Component>(world: &mut World) -> usize {
    world.query::<&C>().iter(world).len()
}

fn ids(world: &mut World) -> Vec<u32> {
    world.query::<&Walker>().iter(world).sort_by_key::<&Walker, _>(|walker| walker.id()).map(Walker::id).collect()
}
