//! `throng scen`: a Moving AI benchmark, on one thread and without the route cache.

use std::fmt;
use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Context, Result};
use clap::Args;
use serde::Serialize;
use throng::grid::centre_of;
use throng::maps::{self, BenchmarkQuery};
use throng::search::RouteStatus;

use crate::output::{OutputFile, progress, render};
use crate::pathfinder::SearchOptions;

#[derive(Args)]
pub struct Scen {
    /// A Moving AI .scen file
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
}

#[derive(Default, Serialize)]
struct Report {
    queries: usize,
    found: usize,
    prepare_ms: f64,
    planner_bytes: usize,
    search_us: f64,
    smooth_us: f64,
    expansions: f64,
    /// The smoothed routes' length over the benchmark's optimal grid length.
    length_ratio: Option<f64>,
}

impl Scen {
    pub fn execute(self) -> Result<String> {
        let benchmark = maps::load_benchmark(&self.file)?;
        let beside = self.file.with_file_name(&benchmark.map);
        let map =
            self.map.clone().or([beside.clone(), self.file.with_extension("")].into_iter().find(|it| it.is_file()));
        let map = map.with_context(|| {
            format!("{}: its map is not at {}; name it with --map", self.file.display(), beside.display())
        })?;
        let grid = maps::load(&map)?;
        for BenchmarkQuery { start, goal, line, .. } in &benchmark.queries {
            let inside = grid.check_point(centre_of(*start)).and(grid.check_point(centre_of(*goal)));
            inside.with_context(|| format!("{}: line {line}: on {}", self.file.display(), map.display()))?;
        }
        let mut routes = self.routes.as_deref().map(|path| OutputFile::create(path, [&self.file, &map])).transpose()?;

        let began = Instant::now();
        let planner = self.search.prepare(&grid);
        let (prepare_ms, queries) = (began.elapsed().as_secs_f64() * 1e3, benchmark.queries.len());
        let mut report = Report { queries, prepare_ms, planner_bytes: planner.memory(), ..Report::default() };
        let mut pathfinder = self.search.pathfinder(&planner)?;
        let (bar, mut length, mut optimum) = (progress(queries as u64, "queries"), 0.0, 0.0);
        for query in &benchmark.queries {
            let answer = pathfinder.plan(centre_of(query.start), centre_of(query.goal));
            report.search_us += answer.search_us / queries as f64;
            report.smooth_us += answer.smooth_us / queries as f64;
            report.expansions += answer.expansions as f64 / queries as f64;
            if answer.status == RouteStatus::Found {
                (report.found, length, optimum) = (report.found + 1, length + answer.length, optimum + query.optimum);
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
        let Self { queries, found, prepare_ms, planner_bytes, search_us, smooth_us, expansions, length_ratio } = self;
        writeln!(out, "queries    {queries}, of which {found} have a route")?;
        writeln!(out, "prepare    {prepare_ms:.2} ms, {} KiB", planner_bytes.div_ceil(1024))?;
        writeln!(out, "search     {search_us:.1} µs and {expansions:.0} expansions a query")?;
        writeln!(out, "smooth     {smooth_us:.1} µs a query")?;
        length_ratio.iter().try_for_each(|ratio| writeln!(out, "length     {ratio:.4} of the grid optimum"))
    }
}
