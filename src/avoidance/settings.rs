//! The choices that shape avoidance.

use serde::{Deserialize, Serialize};

/// The most neighbours that a body looks at.
pub const MAX_NEIGHBOURS: usize = 8;

/// How bodies keep out of each other's way. Walls hold in every mode.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum AvoidanceMode {
    /// Look ahead with ORCA, then resolve contacts.
    #[default]
    Orca,
    /// Be repelled by whoever is near, then resolve contacts.
    PotentialField,
    /// Only resolve contacts.
    PushApart,
    /// Walk through each other.
    None,
}

/// How bodies avoid each other.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct AvoidanceSettings {
    /// The method.
    pub mode: AvoidanceMode,
    /// How many seconds ORCA looks ahead in the open. It shortens this in a crowd.
    pub horizon: f32,
    /// How many of its nearest neighbours a body steers round, up to [`MAX_NEIGHBOURS`].
    pub neighbours: usize,
}

impl Default for AvoidanceSettings {
    fn default() -> Self {
        Self { mode: AvoidanceMode::Orca, horizon: 1.0, neighbours: 6 }
    }
}
