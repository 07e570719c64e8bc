//! The map: what each cell is made of, and where a body of a given size can stand.
//!
//! A [`Grid`] holds what is true for everybody. A [`Floor`] is a clearance map: that grid as one
//! kind of body meets it, and all that searches and steering read.
//!
//! Everything here is in cells: x runs along a row, y down the rows, cell `(x, y)` covers
//! `[x, x+1) × [y, y+1)`, and outside the map is wall.

mod area;
mod bits;
mod cell;
mod error;
mod floor;
mod layout;
mod limits;
mod map;
mod narrows;
mod outline;
mod overlay;
mod paged;
mod scatter;
mod sight;
mod solid;
mod storeys;
mod terrain;
mod unevenness;

pub use area::Area;
pub(crate) use cell::cells_along;
pub use cell::{cell_of, centre_of};
pub use error::GridError;
pub(crate) use error::require;
pub use floor::Floor;
pub(crate) use floor::Kind;
pub use layout::Layout;
pub use limits::{MAX_RADIUS, MAX_SIDE};
pub use map::Grid;
pub(crate) use outline::{Outline, direction};
pub(crate) use overlay::{Mark, Stamp};
pub(crate) use paged::{Layer, Paged};
pub(crate) use scatter::Scatter;
pub use storeys::Storey;
pub(crate) use storeys::{Columns, Measures, Storeys};
pub use terrain::{Ground, Link, LinkId, Profile, Terrain};
