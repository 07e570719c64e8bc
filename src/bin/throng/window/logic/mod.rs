//! The panel's decisions, as plain structs that need no display.

pub mod count;
pub mod guard;
pub mod history;
pub mod limit;
pub mod undo;
pub mod watch;
