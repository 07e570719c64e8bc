//! One agent by itself: its body, its life and its intent.
//!
//! A [`Walker`] holds the three, since every tick reads them together. The body is what the game has
//! described, in cells, and where it has got to. [`Life`] is the one state machine, of which
//! [`AgentState`] is the public view. An [`Intent`] is what the agent means to do for the next few
//! ticks, and why.

mod components;
mod error;
mod facing;
mod intent;
mod life;
mod push;
mod roster;
mod shown;
mod state;
mod walker;

pub use components::{HoldPosition, Kinematic, Paused, Steered, Team, Velocity, VelocityOnly};
pub use error::{AgentError, Rejected};
pub(crate) use facing::Bearing;
pub use facing::{Facing, Handling, RotateToFacing};
pub(crate) use intent::Intent;
pub use intent::Reason;
pub(crate) use life::{Life, Phase, Transition};
pub use push::Push;
pub(crate) use push::Pushes;
pub(crate) use roster::Roster;
pub(crate) use shown::Moved;
pub use state::{AgentState, Outcome};
pub use walker::Walker;
pub(crate) use walker::{AgentBody, ExactWalker, UPDATE_PERIOD, dice};
