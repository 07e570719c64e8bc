//! How agents get along. docs/crowds.md shows each mechanism at work.
//!
//! A mechanism looks at an agent's [`Situation`], and may propose an [`Intent`](crate::agent::Intent).
//! None applies its own proposal, or knows which of the others would win: that is the arbiter's business.
//! What one remembers of an agent is its own part of [`CrowdState`], and what it knows of them all is a
//! resource of its own.

pub(crate) mod arrival;
pub(crate) mod escape;
mod groups;
pub(crate) mod lanes;
pub(crate) mod pibt;
pub(crate) mod ranks;
pub(crate) mod recovery;
pub(crate) mod resting;
mod situation;
mod state;
pub(crate) mod surround;
pub(crate) mod thresholds;
pub(crate) mod traffic;
mod way;

pub(crate) use groups::Groups;
pub(crate) use situation::Situation;
pub(crate) use state::CrowdState;
