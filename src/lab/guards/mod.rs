//! Guard posts: the N queens puzzle on a map with walls.
//!
//! Backtracking (Golomb and Baumert, 1965) with forward checking and the fail-first order
//! (Haralick and Elliott, 1980).
//!
//! ```
//! use throng::grid::Grid;
//! use throng::lab::guards::GuardPosts;
//!
//! assert_eq!(GuardPosts::new(8).count(&Grid::new(8, 8).unwrap()), Ok(92));
//! ```

mod board;
mod posts;

pub use posts::{GuardError, GuardPosts, MAX_CELLS};
