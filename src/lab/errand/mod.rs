//! Errands: the best order in which to visit several stops, when keys must come before their doors.
//!
//! This is the sequential ordering problem (Escudero, 1988), a travelling salesman with rules.
//!
//! ```
//! use throng::lab::errand::Errand;
//!
//! // Along one corridor: the start, a door close by, and its key far off the other way.
//! let places = [0.0_f32, 1.0, -5.0];
//! let errand = Errand::from_fn(3, |from, to| (places[from] - places[to]).abs())?;
//! assert_eq!(errand.solve()?.order, [0, 1, 2]);
//! assert_eq!(errand.before(2, 1).solve()?.order, [0, 2, 1]);
//! # Ok::<(), throng::lab::errand::ErrandError>(())
//! ```

mod backtrack;
mod error;
mod improve;
mod problem;
mod rules;
mod solve;

pub use error::{ErrandError, MAX_STOPS};
pub use problem::Errand;
pub use solve::{EXACT_STOPS, Tour};
