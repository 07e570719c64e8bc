//! All the controls. They read and change the [`Shell`](super::shell::Shell), which knows nothing of them.

mod crowd;
mod dialogs;
mod hero;
mod inspector;
mod layout;
mod plots;
mod profile;
mod scenes;
mod see;
mod toolbar;
mod tune;
mod viewport;

pub use layout::{PanelState, show};
