//! Entities as the exact part of a snapshot stores them. A restore maps them to the present ones.

use bevy::prelude::*;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// An entity that is written as its bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Reflect)]
pub(crate) struct EntityBits(pub Entity);

impl Serialize for EntityBits {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.0.to_bits().serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for EntityBits {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let entity = Entity::try_from_bits(u64::deserialize(deserializer)?);
        entity.map(Self).ok_or_else(|| serde::de::Error::custom("not an entity"))
    }
}
