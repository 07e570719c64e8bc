//! The pipeline's searches and the lab's behind one handle, for `throng route` and `throng scen`.

use std::fmt;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use bevy::math::Vec2;
use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use serde::Serialize;
use throng::grid::{MAX_RADIUS, Profile};
use throng::lab::graph::{GridGraph, Node};
use throng::lab::search::{self as lab, Classic, Mark};
use throng::search::{self, Goals, Heuristic, Planner, Progress, Route, RouteStatus, Search, SearchSettings, TieBreak};

use throng::{AnyPoint, NavGrid};

use crate::input::by_name;

/// The default planner, or a textbook search.
#[derive(Clone, Copy, PartialEq)]
pub struct Algorithm(Option<Classic>);

impl Algorithm {
    const AUTO: Self = Self(None);

    pub fn all() -> impl Iterator<Item = Self> {
        Classic::ALL.map(Some).into_iter().chain([None]).map(Self)
    }

    pub fn name(self) -> &'static str {
        self.0.map_or("auto", Classic::name)
    }
}

#[derive(Args)]
pub struct SearchOptions {
    /// The body's radius, in cells or in a level metres
    #[arg(long, value_name = "R", default_value_t = 0.4, value_parser = radius, allow_negative_numbers = true)]
    radius: f32,
    /// The search [default: auto, which the scheduler uses]
    #[arg(long, value_name = "A", value_parser = algorithm())]
    pub algorithm: Option<Algorithm>,
    /// A*'s estimate: octile (the default), euclidean, chebyshev or manhattan
    #[arg(long, value_name = "H", value_parser = by_name::<Heuristic>)]
    heuristic: Option<Heuristic>,
    /// A factor on A*'s estimate, 0 to 100 [default: 1]
    #[arg(long, value_name = "W", value_parser = weight, allow_negative_numbers = true)]
    weight: Option<f32>,
    /// Which of two equal nodes A* takes: nearest-goal (the default), straightest or none
    #[arg(long, value_name = "T", value_parser = by_name::<TieBreak>)]
    tie_break: Option<TieBreak>,
    /// The neighbours of a cell, for all but `auto` [default: 8]
    #[arg(long, value_name = "N", value_parser = ["4", "8"])]
    neighbours: Option<String>,
}

fn algorithm() -> impl TypedValueParser<Value = Algorithm> {
    PossibleValuesParser::new(Algorithm::all().map(Algorithm::name)).map(|name| Algorithm(name.parse().ok()))
}

fn radius(text: &str) -> Result<f32, String> {
    let radius = text.parse().ok().filter(|&radius| radius > 0.0 && radius <= MAX_RADIUS);
    radius.ok_or_else(|| format!("expected a number above 0 and at most {MAX_RADIUS}"))
}

fn weight(text: &str) -> Result<f32, &'static str> {
    text.parse().ok().filter(|weight| (0.0..=100.0).contains(weight)).ok_or("expected a number from 0 to 100")
}

impl SearchOptions {
    pub fn prepare(&self, grid: &NavGrid) -> Result<Planner> {
        ensure!(self.radius <= MAX_RADIUS * grid.cell_size(), "--radius is more than {MAX_RADIUS} cells");
        Ok(Planner::new(grid, self.radius / grid.cell_size(), &Profile::default()))
    }

    /// The search that the options ask for. Those that it would ignore are refused.
    pub fn pathfinder<'a>(&self, grid: &'a NavGrid, planner: &'a Planner) -> Result<Pathfinder<'a>> {
        let algorithm = self.algorithm.unwrap_or(Algorithm::AUTO);
        let is_astar = algorithm.0 == Some(Classic::Astar);
        let tunes_astar = self.heuristic.is_some() || self.weight.is_some() || self.tie_break.is_some();
        ensure!(is_astar || !tunes_astar, "--heuristic, --weight and --tie-break need --algorithm astar");
        ensure!(
            algorithm.0.is_some() || self.neighbours.is_none(),
            "--neighbours needs an --algorithm other than auto"
        );
        let mut pathfinder = self.textbook(grid, planner, if is_astar { Algorithm::AUTO } else { algorithm })?;
        if is_astar {
            (pathfinder.algorithm, pathfinder.settings.algorithm) = (algorithm, search::Algorithm::Astar);
        }
        Ok(pathfinder)
    }

    /// A search from the lab, which counts its frontier too; or else the default planner.
    pub fn textbook<'a>(
        &self,
        grid: &'a NavGrid,
        planner: &'a Planner,
        algorithm: Algorithm,
    ) -> Result<Pathfinder<'a>> {
        ensure!(algorithm.0.is_none() || !grid.is_level(), "only auto and astar can search a 3D level");
        let mut settings = SearchSettings::default();
        settings.heuristic = self.heuristic.unwrap_or_default();
        settings.weight = self.weight.unwrap_or(1.0);
        settings.tie_break = self.tie_break.unwrap_or_default();
        settings.diagonals = self.neighbours.as_deref() != Some("4");
        let searcher = match algorithm.0 {
            Some(classic) => Searcher::Lab(Box::new(lab::Search::new(classic).with_weight(settings.weight)?)),
            None => Searcher::Pipeline(Box::default()),
        };
        Ok(Pathfinder { algorithm, grid, planner, radius: self.radius / grid.cell_size(), settings, searcher })
    }
}

enum Searcher {
    Pipeline(Box<Search>),
    Lab(Box<lab::Search>),
}

pub struct Pathfinder<'a> {
    algorithm: Algorithm,
    grid: &'a NavGrid,
    planner: &'a Planner,
    radius: f32,
    settings: SearchSettings,
    searcher: Searcher,
}

/// A route, and what finding it took.
#[derive(Serialize)]
pub struct Answer {
    pub algorithm: &'static str,
    pub status: RouteStatus,
    pub grid_length: f64,
    pub length: f64,
    pub waypoints: Vec<AnyPoint>,
    pub expansions: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub peak_frontier: Option<usize>,
    pub search_us: f64,
    pub smooth_us: f64,
    #[serde(skip)]
    pub unsmoothed: Vec<Vec2>,
}

fn timed<T>(work: impl FnOnce() -> T) -> (T, f64) {
    let began = Instant::now();
    (work(), began.elapsed().div_duration_f64(Duration::from_micros(1)))
}

impl Pathfinder<'_> {
    pub fn plan(&mut self, from: AnyPoint, to: AnyPoint) -> Answer {
        let (grid, size) = (self.grid, f64::from(self.grid.cell_size()));
        let ((route, expansions, peak_frontier), search_us) =
            timed(|| self.search(grid.to_cells(from), grid.to_cells(to)));
        let place =
            |cells: Vec2| if grid.is_level() { grid.to_translation(cells).into() } else { AnyPoint::from(cells) };
        let (taut, smooth_us) = timed(|| route.smoothed(self.planner.floor(), self.radius));
        Answer {
            algorithm: self.algorithm.name(),
            status: route.status,
            grid_length: route.length() * size,
            length: taut.length() * size,
            waypoints: taut.mapped(place).waypoints,
            expansions,
            peak_frontier,
            search_us,
            smooth_us,
            unsmoothed: route.waypoints,
        }
    }

    /// The places that the last search reached, and whether it expanded each.
    pub fn reached(&self) -> Vec<(Vec2, bool)> {
        match &self.searcher {
            Searcher::Pipeline(search) => {
                search.reached(self.planner).map(|(place, _, closed)| (place, closed)).collect()
            }
            Searcher::Lab(search) => {
                let floor = self.planner.floor();
                let marks = floor.area().cells().zip(0..).map(|(spot, node)| (spot, search.mark(node)));
                let seen = marks.filter(|&(_, mark)| mark != Mark::Unseen);
                seen.map(|(spot, mark)| (floor.centre(spot), mark == Mark::Visited)).collect()
            }
        }
    }

    /// The unsmoothed route, the expansions, and the peak frontier if that is counted.
    fn search(&mut self, from: Vec2, to: Vec2) -> (Route, usize, Option<usize>) {
        let (planner, radius, SearchSettings { diagonals, heuristic, .. }) = (self.planner, self.radius, self.settings);
        match &mut self.searcher {
            Searcher::Pipeline(search) => {
                let mut budget = u32::MAX;
                search.aim(Goals::point(to, radius), self.settings);
                let route = match search.advance(planner, from, &mut budget) {
                    Progress::Done(route) => route,
                    Progress::Paused => search.finish(planner, from),
                };
                (route, (u32::MAX - budget) as usize, None)
            }
            Searcher::Lab(search) => {
                let graph = GridGraph { floor: planner.floor(), diagonals, heuristic };
                let route = ends(planner, from, to, radius).and_then(|(status, places)| {
                    let [start, goal] = places.map(|place| graph.node(graph.floor.spot_at(place)));
                    search.begin(&graph, start?, goal?).ok()?;
                    let turns = turns(&graph, &search.finish(&graph)?.nodes);
                    Some(Route { status, waypoints: join(from, turns, places[1]), hops: Box::default() })
                });
                (route.unwrap_or_default(), search.stats().expansions, Some(search.stats().peak_frontier))
            }
        }
    }
}

/// Where a body can really start and end, which the lab's searches have to be told.
fn ends(planner: &Planner, from: Vec2, to: Vec2, radius: f32) -> Option<(RouteStatus, [Vec2; 2])> {
    let start = planner.nearest_free(from, radius)?;
    if planner.is_reachable(from, to, radius) {
        Some((RouteStatus::Found, [start, planner.nearest_free(to, radius)?]))
    } else {
        Some((RouteStatus::Partial, [start, *planner.route(from, to, radius).waypoints.last()?]))
    }
}

/// Both ends of a way, and the places where it changes direction.
fn turns(graph: &GridGraph, nodes: &[Node]) -> Vec<Vec2> {
    let spot = |index: usize| graph.spot(nodes[index]);
    let is_turn = |&at: &usize| at == 0 || at + 1 == nodes.len() || spot(at) - spot(at - 1) != spot(at + 1) - spot(at);
    (0..nodes.len()).filter(is_turn).map(|index| graph.floor.centre(spot(index))).collect()
}

fn join(from: Vec2, turns: Vec<Vec2>, end: Vec2) -> Vec<Vec2> {
    let mut waypoints = [&[from][..], &turns].concat();
    waypoints.dedup();
    if waypoints.len() == 1 || waypoints.last() != Some(&end) {
        waypoints.push(end);
    }
    waypoints
}

impl fmt::Display for Answer {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let Self { algorithm, grid_length, length, expansions, search_us, smooth_us, .. } = self;
        let status = match self.status {
            RouteStatus::Found => "found",
            RouteStatus::Partial => "partial: the goal cannot be reached, and this is as near as it gets",
            RouteStatus::Unreachable => {
                return writeln!(out, "route      unreachable: the body fits nowhere on the map");
            }
        };
        let text = |&point| Vec::<f32>::from(point).iter().map(|it| format!("{it:.2}")).collect::<Vec<_>>().join(",");
        let waypoints: Vec<_> = self.waypoints.iter().map(text).collect();
        writeln!(out, "route      {status}")?;
        writeln!(out, "length     {length:.2}, and {grid_length:.2} before smoothing")?;
        writeln!(
            out,
            "search     {algorithm}: {expansions} expansions in {search_us:.0} µs, smoothed in {smooth_us:.0} µs"
        )?;
        writeln!(out, "waypoints  {}", waypoints.join("  "))
    }
}
