//! How one agent gets its route, keeps its place on it, and has it mended.
//!
//! A [`Journey`] joins the agent's order to a [`Corridor`], as Detour calls a route with a cursor, and to
//! at most one [`PathRequest`]. All that is here takes the agent to be alone on the map.

mod corridor;
mod edits;
mod following;
mod journey;
mod links;
mod request;
mod routing;
mod sheets;

pub(crate) use corridor::Corridor;
pub(crate) use edits::{Edits, Impact};
pub(crate) use following::{FAR_SLIM, Lapse, SEARCH_SECONDS, SLIM, check_route, follow, sees, stride};
pub(crate) use journey::ExactJourney;
pub use journey::Journey;
pub use links::{EndCrossing, LinkEntered};
pub(crate) use links::{enter_link, leave_link};
pub(crate) use request::{PathRequest, Purpose, RUSH, RUSH_TICKS, Requests};
pub(crate) use routing::{Receipt, drag_end, drag_goal, go_straight, interception, receive, to_submit};
pub(crate) use sheets::change_sheet;
