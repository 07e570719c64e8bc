//! `throng scen`: a list of queries, on one thread and without the route cache.

use std::fmt;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use clap::Args;
use serde::Serialize;
use throng::maps::level;
use throng::search::RouteStatus;

use crate::input::{Baking, MapPart};
use crate::output::{OutputFile, progress, render};
use crate::pathfinder::SearchOptions;
use crate::queries::{self, Query};

#[derive(Args)]
pub struct Scen {
    /// A Moving AI .scen file, or for a 3D level a .csv file
    file: PathBuf,
    /// Its map [default: the one that it names, in the same folder]
    #[arg(long, value_name = "FILE")]
    map: Option<PathBuf>,
    #[command(flatten)]
    search: SearchOptions,
    /// Write each route as a line of JSON
    #[arg(long, value_name = "OUT.jsonl")]
    routes: Option<PathBuf>,
    /// Print the report as one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    baking: Baking,
}

#[derive(Default, Serialize)]
struct Report {
    queries: usize,
    found: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    bake_ms: Option<f64>,
    prepare_ms: f64,
    planner_bytes: usize,
    search_us: f64,
    smooth_us: f64,
    expansions: f64,
    /// The smoothed routes' length over that which the file gives.
    length_ratio: Option<f64>,
}

impl Scen {
    pub fn execute(self) -> Result<String> {
        let (map, queries) = match &self.map {
            Some(map) if level::is_level(map) => (map.clone(), queries::in_a_level(&self.file)?),
            _ => queries::of_moving_ai(&self.file, self.map.clone())?,
        };
        let (grid, baking) = MapPart { baking: self.baking, ..MapPart::default() }.load_map(&map)?;
        for &Query { ends, line, .. } in &queries {
            let inside = ends.into_iter().try_for_each(|end| grid.check_place(end));
            inside.with_context(|| format!("{}: line {line}: on {}", self.file.display(), map.display()))?;
        }
        let mut routes = self.routes.as_deref().map(|path| OutputFile::create(path, [&self.file, &map])).transpose()?;

        let began = Instant::now();
        let planner = self.search.prepare(&grid)?;
        let ms = |time: Duration| time.as_secs_f64() * 1e3;
        let (prepare_ms, bake_ms, count) = (ms(began.elapsed()), baking.map(ms), queries.len());
        let mut report =
            Report { queries: count, bake_ms, prepare_ms, planner_bytes: planner.memory(), ..Report::default() };
        let mut pathfinder = self.search.pathfinder(&grid, &planner)?;
        let (bar, mut length, mut optimum) = (progress(count as u64, "queries"), 0.0, 0.0);
        for query in &queries {
            let answer = pathfinder.plan(query.ends[0], query.ends[1]);
            report.search_us += answer.search_us / count as f64;
            report.smooth_us += answer.smooth_us / count as f64;
            report.expansions += answer.expansions as f64 / count as f64;
            if answer.status == RouteStatus::Found {
                (report.found, length, optimum) = (report.found + 1, length + answer.length, optimum + query.length);
            }
            routes.iter_mut().try_for_each(|file| file.write(render(&answer, true)?.as_bytes()))?;
            bar.inc(1);
        }
        routes.map(OutputFile::finish).transpose()?;
        render(&Report { length_ratio: (optimum > 0.0).then(|| length / optimum), ..report }, self.json)
    }
}

impl fmt::Display for Report {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let Self { queries, found, bake_ms, prepare_ms, planner_bytes, search_us, smooth_us, expansions, length_ratio } =
            self;
        writeln!(out, "queries    {queries}, of which {found} have a route")?;
        bake_ms.iter().try_for_each(|ms| writeln!(out, "bake       {ms:.2} ms"))?;
        writeln!(out, "prepare    {prepare_ms:.2} ms, {} KiB", planner_bytes.div_ceil(1024))?;
        writeln!(out, "search     {search_us:.1} µs and {expansions:.0} expansions a query")?;
        writeln!(out, "smooth     {smooth_us:.1} µs a query")?;
        let measure = if bake_ms.is_some() { "the file's lengths" } else { "the grid optimum" };
        length_ratio.iter().try_for_each(|ratio| writeln!(out, "length     {ratio:.4} of {measure}"))
    }
}
