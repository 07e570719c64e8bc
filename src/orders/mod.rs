//! What agents are told to do.
//!
//! A game inserts a [`Destination`], itself or through a [`GroupOrder`]. The agent's [`Assignment`] reads
//! it one stop at a time into an [`Order`], in cells, and sees to it that each destination ends in
//! exactly one [`OrderEnded`]. Nothing here knows how an agent gets there.

mod assignment;
mod destination;
mod fitting;
mod formation;
mod group_order;
mod march;
mod order;
mod pursuit;
mod range;
mod targets;

pub use assignment::OrderEnded;
pub(crate) use assignment::{Assignment, Chase, Inbox, Reading};
pub use destination::Destination;
pub(crate) use destination::{Goal, Terms};
pub use formation::Formation;
pub use group_order::GroupOrder;
pub(crate) use march::{Rank, Ranks, Squad, Squads};
pub(crate) use order::{Order, nudge};
pub(crate) use pursuit::Pursuit;
pub(crate) use range::Range;
pub(crate) use targets::Targets;
