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
mod congestion;
mod flood;
pub(crate) mod frontier;
mod goals;
mod grid_path;
mod landmarks;
mod outline;
mod packed;
mod planner;
mod portal_search;
mod portals;
mod progress;
mod reach;
mod regions;
mod route;
mod run;
mod seams;
mod settings;
mod smooth;
mod spread;

pub(crate) use astar::STEPS;
pub(crate) use congestion::Congestion;
pub use goals::Goals;
pub(crate) use goals::fingerprint;
pub(crate) use outline::{Outline, Tiles};
pub(crate) use planner::Recipe;
pub use planner::{Planner, Region};
pub use progress::Progress;
pub(crate) use reach::{Barrier, Part, Reach};
pub(crate) use route::nearest_on;
pub use route::{Hop, Route, RouteStatus};
pub(crate) use run::PausedSearch;
pub use run::Search;
pub use settings::{Algorithm, Heuristic, SearchSettings, TieBreak};
