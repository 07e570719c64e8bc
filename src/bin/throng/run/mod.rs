//! `throng run`: a scenario without a window.

mod report;
mod trace;

use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow};
use bevy::tasks::{AsyncComputeTaskPool, ComputeTaskPool, TaskPoolBuilder};
use clap::{Args, ValueEnum, value_parser};
use throng::Settings;
use throng::scenario::{Scenario, Script, Simulation, TICKS_PER_SECOND};
use throng::snapshot::Snapshot;

use crate::input::{MapPart, read_settings};
use crate::output::{OutputFile, is_closed_pipe, progress, render};
use report::{Report, Timings};
use trace::Trace;

/// How long a scenario runs that does not say.
const SECONDS: f32 = 30.0;

#[derive(Args)]
pub struct Run {
    /// A scenario (.toml), a map, or a name from `throng gallery`
    #[arg(required_unless_present = "resume")]
    file: Option<PathBuf>,
    /// Go on from what --save wrote
    #[arg(long, value_name = "SNAPSHOT", conflicts_with_all = ["file", "agents", "seed", "layer", "level", "Baking"])]
    resume: Option<PathBuf>,
    /// How many agents wander the map [default: 500 on a bare map]
    #[arg(long, value_name = "N")]
    agents: Option<usize>,
    /// How many ticks of 1/30 s to run [default: to the scenario's `seconds`, or to 30 s]
    #[arg(long, value_name = "N")]
    ticks: Option<u64>,
    /// Take the place of the scenario's seed
    #[arg(long, value_name = "S")]
    seed: Option<u64>,
    #[command(flatten)]
    part: MapPart,
    /// Pace the ticks to the clock
    #[arg(long)]
    realtime: bool,
    /// A settings file, to take the place of the scenario's settings
    #[arg(long, value_name = "FILE")]
    settings: Option<PathBuf>,
    /// How many threads steer [default: one a core]
    #[arg(long, value_name = "T", value_parser = value_parser!(u16).range(1..=512))]
    threads: Option<u16>,
    /// Whether steering uses the processor's widest vectors [default: auto]
    #[arg(long)]
    simd: Option<Simd>,
    /// Write every agent's position over time
    #[arg(long, value_name = "OUT.csv")]
    trace: Option<PathBuf>,
    /// Trace only every K-th tick
    #[arg(long, value_name = "K", default_value = "1", requires = "trace")]
    trace_every: NonZero<u64>,
    /// Write a snapshot at the end
    #[arg(long, value_name = "OUT")]
    save: Option<PathBuf>,
    /// Print the report as one JSON object
    #[arg(long)]
    json: bool,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Simd {
    Auto,
    Off,
}

impl Run {
    pub fn execute(self) -> Result<String> {
        let scenario = self.file.as_deref().map(|file| self.scenario(file)).transpose()?;
        let map = scenario.as_ref().and_then(|scenario| scenario.map.as_ref());
        let inputs = || self.file.iter().chain(map).chain(&self.settings);
        let create_snapshot = || self.save.as_deref().map(|path| OutputFile::create(path, inputs())).transpose();
        // Only a trial, so that a run that is interrupted leaves no file behind.
        drop(create_snapshot()?);
        let others = inputs().chain(&self.resume).chain(&self.save);
        let mut trace =
            self.trace.as_deref().map(|path| OutputFile::create(path, others).map(Trace::new)).transpose()?;

        let mut simulation = match &scenario {
            Some(scenario) => Simulation::new(scenario)?,
            None => resume(&self.resume.clone().unwrap_or_default())?,
        };
        self.configure(&mut simulation.world().resource_mut())?;
        let timings = self.play(&mut simulation, &mut trace)?;

        if let Some(mut file) = create_snapshot()? {
            // Part of a snapshot is of no use to anybody, so here a closed pipe is an error like any other.
            file.write(&simulation.save()?).and_then(|()| file.finish()).map_err(|error| anyhow!("{error:#}"))?;
        }
        trace.map(Trace::finish).transpose()?;
        render(&Report::new(simulation.world(), timings), self.json)
    }

    fn scenario(&self, file: &Path) -> Result<Scenario> {
        let mut scenario = self.part.find_scenario(file)?;
        scenario.seed = self.seed.unwrap_or(scenario.seed);
        Ok(if let Some(count) = self.agents { scenario.with_wanderers(count) } else { scenario })
    }

    /// Applies the options to the settings, and starts the thread pools.
    fn configure(&self, settings: &mut Settings) -> Result<()> {
        if let Some(path) = &self.settings {
            *settings = read_settings(path)?;
        }
        settings.threads = self.threads.map_or(settings.threads, usize::from);
        settings.simd = self.simd.map_or(settings.simd, |simd| simd == Simd::Auto);

        let cores = bevy::tasks::available_parallelism();
        let pool = |threads: usize| move || TaskPoolBuilder::new().num_threads(threads.max(1)).build();
        // The thread that ticks is one of those that steer.
        ComputeTaskPool::get_or_init(pool(self.threads.map_or(cores, usize::from) - 1));
        AsyncComputeTaskPool::get_or_init(pool(cores));
        Ok(())
    }

    fn play(&self, simulation: &mut Simulation, trace: &mut Option<Trace>) -> Result<Timings> {
        let (script, rate) = (simulation.world().resource::<Script>(), f64::from(TICKS_PER_SECOND));
        let seconds_left = f64::from(script.seconds.unwrap_or(SECONDS)) - script.seconds_passed();
        let ticks = self.ticks.unwrap_or((seconds_left * rate).round() as u64);
        self.record(trace, simulation)?;

        let (bar, began, mut timings) = (progress(ticks, "ticks"), Instant::now(), Timings::default());
        for tick in 1..=ticks {
            timings.time_tick(simulation);
            if tick % self.trace_every == 0 {
                self.record(trace, simulation)?;
            }
            bar.inc(1);
            if self.realtime {
                std::thread::sleep(Duration::from_secs_f64(tick as f64 / rate).saturating_sub(began.elapsed()));
            }
        }
        Ok(timings)
    }

    /// When the trace's reader leaves, the run ends, unless it still owes a snapshot.
    fn record(&self, trace: &mut Option<Trace>, simulation: &mut Simulation) -> Result<()> {
        match trace.as_mut().map_or(Ok(()), |trace| trace.record(simulation.world())) {
            Err(error) if is_closed_pipe(&error) && self.save.is_some() => {
                *trace = None;
                Ok(())
            }
            recorded => recorded,
        }
    }
}

fn resume(file: &Path) -> Result<Simulation> {
    let resume = || {
        let snapshot = Snapshot::read(&std::fs::read(file)?)?;
        let simulation = Simulation::from_snapshot(&snapshot)?;
        if !snapshot.is_exact() {
            eprintln!("note: another version wrote {}, so agents plan again from where they stand", file.display());
        }
        anyhow::Ok(simulation)
    };
    resume().with_context(|| file.display().to_string())
}
