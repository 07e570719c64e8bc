//! A grid as Bevy's scenes write it: in the [form that lasts](super::stored), without its obstacles.

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{load, store, stored};
use crate::NavGrid;

impl Serialize for NavGrid {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        store::grid(self).serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for NavGrid {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        load::grid(&stored::Grid::deserialize(deserializer)?).map_err(serde::de::Error::custom)
    }
}
