//! What a run measured.

use std::fmt;
use std::time::{Duration, Instant};

use bevy::prelude::*;
use serde::{Serialize, Serializer};
use throng::scenario::{Member, Script, Simulation};
use throng::{AgentState, PathScheduler, Stats, ThrongSystems, state_hash};

use crate::output::percentile;

#[derive(Default)]
pub struct Timings {
    ticks: Vec<Duration>,
    stages: [Duration; ThrongSystems::ALL.len()],
}

impl Timings {
    pub fn time_tick(&mut self, simulation: &mut Simulation) {
        let began = Instant::now();
        simulation.tick();
        self.ticks.push(began.elapsed());
        let times = simulation.world().resource::<Stats>().stage_times;
        self.stages.iter_mut().zip(times).for_each(|(total, time)| *total += time);
    }
}

/// Times are of this run, and counts since the scenario began.
#[derive(Serialize)]
pub struct Report {
    title: String,
    agents: usize,
    ticks: usize,
    seconds: f64,
    /// Agents that have arrived at least once.
    arrived: usize,
    arrivals: u64,
    states: Named<usize>,
    state_hash: String,
    tick_ms: Named<f64>,
    stage_ms: Named<f64>,
    route_wait_ticks: Named<u64>,
    requests: u64,
    searches: u64,
    cache_hits: u64,
    in_sight: u64,
    expansions: u64,
}

/// Figures that keep their order.
struct Named<T>(Vec<(String, T)>);

impl<T> Named<T> {
    fn new(figures: impl IntoIterator<Item = (impl ToString, T)>) -> Self {
        Self(figures.into_iter().map(|(name, figure)| (name.to_string().to_lowercase(), figure)).collect())
    }
}

impl<T: Serialize> Serialize for Named<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(name, figure)| (name, figure)))
    }
}

impl<T: fmt::Display> fmt::Display for Named<T> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let figures: Vec<_> = self.0.iter().map(|(name, figure)| format!("{name} {figure:.3}")).collect();
        out.write_str(&figures.join(", "))
    }
}

impl Report {
    pub fn new(world: &mut World, Timings { mut ticks, stages }: Timings) -> Self {
        ticks.sort_unstable();
        let ms = |time: Duration| time.as_secs_f64() * 1e3;
        let mean = |total: Duration| ms(total) / ticks.len().max(1) as f64;
        let percents = [("p50", 50), ("p99", 99), ("max", 100)];
        let spread = percents.map(|(name, percent)| (name, ms(percentile(&ticks, percent))));

        let agents: Vec<(u32, AgentState)> =
            world.query::<(&Member, &AgentState)>().iter(world).map(|(it, &state)| (it.arrivals, state)).collect();
        let states =
            AgentState::ALL.map(|state| (format!("{state:?}"), agents.iter().filter(|it| it.1 == state).count()));
        let state_hash = format!("{:016x}", state_hash(world));
        let (script, stats) = (world.resource::<Script>(), world.resource::<Stats>());
        let waits = percents.map(|(name, percent)| (name, stats.wait_percentile(f64::from(percent) / 100.0)));
        let totals = world.resource::<PathScheduler>().totals();
        Self {
            title: script.title.clone(),
            agents: agents.len(),
            ticks: ticks.len(),
            seconds: script.seconds_passed(),
            arrived: agents.iter().filter(|&&(arrivals, _)| arrivals > 0).count(),
            arrivals: agents.iter().map(|&(arrivals, _)| u64::from(arrivals)).sum(),
            states: Named::new(states.into_iter().filter(|&(_, count)| count > 0)),
            state_hash,
            tick_ms: Named::new([("mean", mean(ticks.iter().sum()))].into_iter().chain(spread)),
            stage_ms: Named::new(ThrongSystems::ALL.map(|stage| (format!("{stage:?}"), mean(stages[stage as usize])))),
            route_wait_ticks: Named::new(waits),
            requests: totals.requests,
            searches: totals.searches,
            cache_hits: totals.cache_hits,
            in_sight: totals.in_sight,
            expansions: totals.expansions,
        }
    }
}

impl fmt::Display for Report {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let Self { title, agents, ticks, seconds, arrived, arrivals, requests, searches, cache_hits, in_sight, .. } =
            self;
        if !title.is_empty() {
            writeln!(out, "{title}")?;
        }
        writeln!(out, "run          {agents} agents, {ticks} ticks, to {seconds:.1} s")?;
        writeln!(out, "arrived      {arrived} agents, {arrivals} times in all")?;
        writeln!(out, "now          {}", self.states)?;
        writeln!(out, "tick, ms     {}", self.tick_ms)?;
        writeln!(out, "stages, ms   {}", self.stage_ms)?;
        writeln!(
            out,
            "routes       {requests} requests: {searches} searches, {cache_hits} cache hits, {in_sight} in sight"
        )?;
        writeln!(out, "wait, ticks  {}", self.route_wait_ticks)?;
        writeln!(out, "state hash   {}", self.state_hash)
    }
}
