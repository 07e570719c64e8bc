//! Runs a scenario on a thread of its own, so that no tick, however slow, holds up the panel.
//!
//! The window sends closures to run between ticks, and gets [`FrameData`] back. The [`Sandbox`] that
//! they run on is made of parts, each of which owns its state and knows only the world:
//!
//! | Part | Owns |
//! |---|---|
//! | [`population`] | The size of crowd that is wanted |
//! | [`editor`] | The edits that can be undone |
//! | [`selection`] | The selected agents |
//! | [`profiler`] | The measurements of ticks |
//! | [`extract`] | What the window has been sent to draw, with the [`overlays`] and the [`shading`] |

mod editor;
mod extract;
mod frame;
mod inspection;
#[cfg(test)]
mod overlay_tests;
mod overlays;
mod pace;
mod population;
mod profiler;
mod queries;
mod sandbox;
mod searches;
mod selection;
mod shading;
#[cfg(test)]
mod tests;
mod thread;
mod view;

pub use editor::{AgentTemplate, Brush};
pub use frame::{Drawing, FrameData, Status};
pub use inspection::Inspection;
pub use pace::{Pace, TICK};
pub use sandbox::Sandbox;
pub use selection::MoveOrder;
pub use thread::Engine;
pub use view::{Overlays, Shading, View};
