//! Route planning.

pub(crate) mod frontier;
mod settings;

pub use settings::{Algorithm, Heuristic, SearchSettings, TieBreak};
