//! Route planning.
//!
//! A [`Planner`] holds what is prepared for one kind of body on one grid, and repairs it after
//! edits. It answers quick questions itself; a [`Search`] runs on it under a budget, and can pause.
//!
//! ```
//! use glam::Vec2;
//! use throng::grid::{Area, Grid, Profile};
//! use throng::search::{Planner, RouteStatus};
//!
//! let mut grid = Grid::new(64, 64)?;
//! grid.block(Area::new(30, 0, 2, 50));
//! let planner = Planner::new(&grid, 0.4, &Profile::default());
//! let route = planner.route(Vec2::new(5.5, 5.5), Vec2::new(60.5, 5.5), 0.4);
//! assert_eq!(route.status, RouteStatus::Found);
//! assert_eq!(route.waypoints.len(), 4);
//! # Ok::<(), throng::grid::GridError>(())
//! ```

mod astar;
mod chunk;
mod flood;
pub(crate) mod frontier;
mod landmarks;
mod outline;
mod packed;
mod planner;
mod portal_search;
mod portals;
mod regions;
mod route;
mod run;
mod settings;
mod smooth;
mod way;

pub(crate) use astar::STEPS;
pub(crate) use outline::{Outline, Tiles};
pub(crate) use planner::Recipe;
pub use planner::{Planner, Region};
pub(crate) use route::nearest_on;
pub use route::{Hop, Route, RouteStatus};
pub(crate) use run::fingerprint;
pub use run::{Goals, Search};
pub use settings::{Algorithm, Heuristic, SearchSettings, TieBreak};

/// What became of work that was given a budget.
#[derive(Clone, Debug, PartialEq)]
pub enum Progress<T> {
    /// The budget ran out. Call again to go on.
    Paused,
    /// Finished.
    Done(T),
}
