//! The search lab: a level is carved before one's eyes, and two searches race across it.

mod controls;
mod race;
mod racer;
mod view;

pub use controls::show as controls;
pub use race::Lab;
pub use view::LabView;
