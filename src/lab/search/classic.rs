//! The searches by name.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// One of the textbook searches.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Classic {
    /// Depth-first: any route.
    Dfs,
    /// Breadth-first: the route of fewest edges.
    Bfs,
    /// Breadth-first from both ends.
    Bidirectional,
    /// The cheapest route, searching evenly in all directions.
    Dijkstra,
    /// The cheapest route, searching towards the goal.
    Astar,
    /// The cheapest route, repaired when the graph changes.
    DstarLite,
}

impl Classic {
    /// From the simplest to the most elaborate.
    pub const ALL: [Self; 6] =
        [Self::Dfs, Self::Bfs, Self::Bidirectional, Self::Dijkstra, Self::Astar, Self::DstarLite];

    /// Its name on the command line and in files.
    pub fn name(self) -> &'static str {
        match self {
            Self::Dfs => "dfs",
            Self::Bfs => "bfs",
            Self::Bidirectional => "bidirectional",
            Self::Dijkstra => "dijkstra",
            Self::Astar => "astar",
            Self::DstarLite => "dstar-lite",
        }
    }
}

impl fmt::Display for Classic {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.pad(self.name())
    }
}

/// A name that no [`Classic`] has.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("there is no search called `{0}`: choose from {names}", names = Classic::ALL.map(Classic::name).join(", "))]
pub struct UnknownSearch(pub String);

impl FromStr for Classic {
    type Err = UnknownSearch;

    fn from_str(name: &str) -> Result<Self, UnknownSearch> {
        Self::ALL.into_iter().find(|classic| classic.name() == name).ok_or_else(|| UnknownSearch(name.into()))
    }
}
