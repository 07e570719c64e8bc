//! The `throng` program: a window on a crowd, and the same simulation without one.

mod input;
mod maps;
mod output;
mod pathfinder;
mod queries;
mod route;
mod run;
mod scen;
#[cfg(feature = "sim")]
mod window;

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use clap::{Args, Parser, Subcommand};

/// Crowd pathfinding and avoidance. Without a command, opens the window.
#[derive(Parser)]
#[command(version)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Subcommand)]
enum Command {
    /// Opens the window on a scenario or a map
    View(View),
    /// Runs a scenario or a map without a window, and reports on it
    Run(run::Run),
    /// Plans one route between two points
    Route(route::Query),
    /// Plans every query of a benchmark, and times them
    Scen(scen::Scen),
    /// Prints any supported map as Moving AI text
    Map(maps::Convert),
    /// Prints a generated maze or level as Moving AI text
    Maze(maps::Generate),
    /// Lists the built-in scenarios, or prints the file of one
    Gallery(maps::Browse),
}

#[derive(Args, Default)]
struct View {
    /// A scenario (.toml), a map, or a name from `throng gallery`
    file: Option<PathBuf>,
    #[cfg(feature = "sim")]
    #[command(flatten)]
    options: window::Options,
}

impl View {
    #[cfg(feature = "sim")]
    fn open(self) -> Result<()> {
        window::open(self.file, self.options)
    }

    #[cfg(not(feature = "sim"))]
    fn open(self) -> Result<()> {
        anyhow::bail!("this build has no window: build it with the `sim` feature, or use `throng run`")
    }
}

impl Command {
    /// Returns what goes to standard output.
    fn execute(self) -> Result<String> {
        match self {
            Self::View(view) => view.open().map(|()| String::new()),
            Self::Run(run) => run.execute(),
            Self::Route(query) => query.execute(),
            Self::Scen(scen) => scen.execute(),
            Self::Map(convert) => convert.execute(),
            Self::Maze(generate) => generate.execute(),
            Self::Gallery(browse) => browse.execute(),
        }
    }
}

fn main() -> ExitCode {
    let command = Cli::parse().command.unwrap_or_else(|| Command::View(View::default()));
    let print = |text: String| Ok(io::stdout().write_all(text.as_bytes()).and_then(|()| io::stdout().flush())?);
    let Err(error) = command.execute().and_then(print) else { return ExitCode::SUCCESS };
    if output::is_closed_pipe(&error) {
        return ExitCode::SUCCESS;
    }
    _ = writeln!(io::stderr(), "error: {error:#}");
    ExitCode::FAILURE
}
