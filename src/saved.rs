//! Writes entities as their bits. A snapshot maps them to new entities when it is restored.

use bevy::prelude::*;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// An entity that can be saved.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Reflect)]
pub(crate) struct Saved(pub Entity);

impl Serialize for Saved {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.0.to_bits().serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Saved {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let entity = Entity::try_from_bits(u64::deserialize(deserializer)?);
        entity.map(Self).ok_or_else(|| serde::de::Error::custom("not an entity"))
    }
}
