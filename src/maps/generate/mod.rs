//! Seeded levels. In each, every free cell can be reached from every other.
//!
//! ```
//! use throng::maps::generate::{Generator, Kind};
//!
//! let grid = Generator { seed: 7, loops: 0.1, ..Generator::new(Kind::Prim, 20, 10) }.build()?;
//! assert_eq!(grid.size(), [41, 21].into());
//! # Ok::<(), throng::grid::GridError>(())
//! ```

mod generator;
mod land;
mod lattice;
mod maze;
mod random;
mod rooms;

pub use generator::{Carving, Generator, Kind};
