//! Turns the velocities that bodies want into steps that keep them apart and out of walls.
//!
//! One [`Crowd::step`] has four parts:
//!
//! 1. Bodies are sorted along the rows of a uniform grid, so that neighbours are close in memory.
//! 2. Sixteen at a time, they find their nearest neighbours and steer round them.
//! 3. Bodies that would still touch share out the correction.
//! 4. Walls cut short whatever is left.
//!
//! Bodies that are steered or pushed, and vehicles, have their velocities settled between the first two.
//!
//! The work is cut into bands of a fixed size and the vectors have a fixed width, so neither the
//! thread count nor the processor changes a bit of the result.
//!
//! The kernels are inlined whole, so that they are compiled for each instruction set. `build.rs` says
//! where the larger parts must stay apart.

mod band;
mod body;
mod contact;
mod control;
mod crowd;
mod driving;
mod lanes;
mod layout;
mod neighbours;
mod orca;
mod role;
mod settings;
mod sort;
mod steer;
mod surroundings;
mod threads;
mod walls;

pub use body::{Body, Presence, Step};
pub(crate) use body::{StepFields, Touching};
pub(crate) use control::{Control, Will};
pub use crowd::Crowd;
pub use driving::Drive;
pub(crate) use driving::{Chassis, Course, Vehicle, turned};
pub use orca::HalfPlane;
pub use role::Role;
pub(crate) use role::{RoleFields, Stance, Target, withstands};
pub use settings::{AvoidanceMode, AvoidanceSettings, MAX_NEIGHBOURS};
pub(crate) use sort::CHUNK;
pub use steer::Neighbour;
pub use surroundings::Surroundings;
pub(crate) use threads::for_each;
pub use threads::{OneThread, Threads};
