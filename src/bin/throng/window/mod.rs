//! The desktop window. It uses only the library's public API.
//!
//! The [`engine`] runs a scenario on a thread of its own. A [`scene`] holds what that last looked
//! like, and [`draw`] puts it on screen. The [`shell`] owns the scene and the [`lab`]; the [`panel`] and
//! the [`keys`] act on the shell. Imports run only that way.

mod actions;
mod app;
mod camera;
mod draw;
mod engine;
mod files;
mod keys;
mod lab;
mod logic;
mod orbit;
mod palette;
mod panel;
mod scene;
mod search_widgets;
mod shell;
mod source;
mod theme;
mod tools;

use std::path::PathBuf;

use anyhow::Result;
use throng::scenario::gallery;

use crate::input::MapPart;
use engine::Pace;
use scene::{Loading, Opening};
use source::Source;

#[derive(clap::Args, Default)]
#[command(mut_group("MapPart", |part| part.requires("file")))]
pub struct Options {
    /// Starts with this many agents in all
    #[arg(long, value_name = "COUNT")]
    agents: Option<usize>,
    /// Starts paused
    #[arg(long)]
    paused: bool,
    #[command(flatten)]
    part: MapPart,
    /// The size of the window [default: 1280 720]
    #[arg(long, num_args = 2, value_names = ["WIDTH", "HEIGHT"], value_parser = clap::value_parser!(u32).range(480..=8192))]
    size: Vec<u32>,
}

/// Shows a scenario or a map, or else the first of the gallery, until the window is closed.
pub fn open(file: Option<PathBuf>, Options { agents, paused, part, size }: Options) -> Result<()> {
    app::start_threads();
    let source = match file {
        Some(path) => Source::File(path, part),
        None => Source::Given(Box::new(gallery()[0].scenario())),
    };
    let loading = Loading::start(Opening { count: agents, ..source.into() });
    let about = loading.outcome.recv()??;
    let scene = loading.into_scene(about, Pace { paused, ..Pace::default() });
    app::run(shell::Shell::new(scene)?, size.last_chunk().copied().unwrap_or([1280, 720]))
}
