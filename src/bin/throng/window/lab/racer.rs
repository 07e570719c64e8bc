//! One of the two searches that race.

use std::time::Instant;

use bevy::math::{IVec2, Vec2};
use bevy_egui::egui::Color32;
use throng::grid::{Area, centre_of};
use throng::lab::graph::GridGraph;
use throng::lab::search::{self as classic, Classic, Mark, Stats};
use throng::search::{Goals, Heuristic, Planner, Progress, RouteStatus, Search, SearchSettings};

use crate::window::draw::Raster;
use crate::window::palette::{CLOSED, KEPT, OPEN};

pub const RADIUS: f32 = 0.4;

/// `None` is the planner that crowds use.
pub const ALGORITHMS: [(Option<Classic>, &str); 7] = [
    (Some(Classic::Dfs), "Depth-first"),
    (Some(Classic::Bfs), "Breadth-first"),
    (Some(Classic::Bidirectional), "Bidirectional"),
    (Some(Classic::Dijkstra), "Dijkstra"),
    (Some(Classic::Astar), "A*"),
    (Some(Classic::DstarLite), "D* Lite"),
    (None, "Default planner"),
];

#[derive(Clone, Copy, PartialEq)]
pub struct Entry {
    pub algorithm: Option<Classic>,
    pub heuristic: Heuristic,
    pub weight: f32,
}

impl Entry {
    pub const fn of(algorithm: Classic) -> Self {
        Self { algorithm: Some(algorithm), heuristic: Heuristic::Octile, weight: 1.0 }
    }

    pub fn name(self) -> &'static str {
        ALGORITHMS.iter().find(|(algorithm, _)| *algorithm == self.algorithm).map_or("", |(_, name)| name)
    }

    fn graph(self, planner: &Planner) -> GridGraph<'_> {
        GridGraph { heuristic: self.heuristic, ..GridGraph::new(planner.floor()) }
    }
}

enum Runner {
    Classic(Box<classic::Search>),
    Planner(Box<Search>),
}

pub struct Racer {
    pub entry: Entry,
    runner: Runner,
    ends: [IVec2; 2],
    pub stats: Stats,
    /// The route, once the search has ended; empty if there is none.
    pub route: Option<Vec<Vec2>>,
}

impl Racer {
    /// Both ends must be on the map.
    pub fn new(entry: Entry, planner: &Planner, ends: [IVec2; 2]) -> Self {
        let runner = match entry.algorithm {
            Some(algorithm) => {
                let graph = entry.graph(planner);
                let [start, goal] = ends.map(|end| graph.node(end).expect("the ends are on the map"));
                let mut search = classic::Search::new(algorithm).with_weight(entry.weight).expect("a slider set it");
                search.begin(&graph, start, goal).expect("the ends are on the map");
                Runner::Classic(Box::new(search))
            }
            None => {
                let mut search = Search::default();
                let goals = Goals { accept_partial: false, ..Goals::point(centre_of(ends[1]), RADIUS) };
                search.aim(goals, SearchSettings::default());
                Runner::Planner(Box::new(search))
            }
        };
        Self { entry, runner, ends, stats: Stats::default(), route: None }
    }

    /// Plans again after an edit or a move of the ends. Only D* Lite keeps any of its work.
    pub fn replan(&mut self, planner: &Planner, ends: [IVec2; 2], edited: Area) {
        let graph = self.entry.graph(planner);
        if let (Runner::Classic(search), Some(start)) = (&mut self.runner, graph.node(ends[0]))
            && ends[1] == self.ends[1]
            && search.replan(&graph, start, graph.nodes_around(edited).filter(|_| !edited.is_empty())).is_ok()
        {
            (self.ends, self.stats, self.route) = (ends, search.stats(), None);
        } else {
            *self = Self::new(self.entry, planner, ends);
        }
    }

    pub fn advance(&mut self, planner: &Planner, steps: usize) {
        let graph = self.entry.graph(planner);
        match &mut self.runner {
            _ if self.route.is_some() => {}
            Runner::Classic(search) => {
                self.route = match search.advance(&graph, steps) {
                    classic::Status::Searching => None,
                    classic::Status::Found(route) => {
                        Some(route.nodes.iter().map(|&it| centre_of(graph.spot(it))).collect())
                    }
                    _ => Some(Vec::new()),
                };
                self.stats = search.stats();
            }
            Runner::Planner(search) => {
                self.route = (0..steps).find_map(|_| {
                    let (began, mut budget) = (Instant::now(), 1);
                    let progress = search.advance(planner, centre_of(self.ends[0]), &mut budget);
                    self.stats.time += began.elapsed();
                    self.stats.expansions += 1 - budget as usize;
                    let open = search.reached(planner).filter(|&(.., closed)| !closed).count();
                    self.stats.peak_frontier = self.stats.peak_frontier.max(open);
                    let Progress::Done(route) = progress else { return None };
                    let found = route.status == RouteStatus::Found;
                    Some(if found { route.smoothed(planner.floor(), RADIUS).waypoints } else { Vec::new() })
                });
            }
        }
    }

    pub fn length(&self) -> Option<f32> {
        let route = self.route.as_ref().filter(|route| !route.is_empty())?;
        Some(route.windows(2).fold(0.0, |length, leg| length + leg[0].distance(leg[1])))
    }

    /// The cells that a classic search knows of.
    pub fn marks(&self, planner: &Planner) -> Option<Raster> {
        let (Runner::Classic(search), graph) = (&self.runner, self.entry.graph(planner)) else { return None };
        Some(Raster::of_squares(planner.floor().area(), 1, |cell| match graph.node(cell).map(|it| search.mark(it)) {
            Some(Mark::Frontier) => OPEN.gamma_multiply(0.8),
            Some(Mark::Visited) => CLOSED.gamma_multiply(0.38),
            Some(Mark::Kept) => KEPT.gamma_multiply(0.22),
            _ => Color32::TRANSPARENT,
        }))
    }

    /// The portals that the default planner has reached, each from where, and whether it is closed.
    pub fn portals(&self, planner: &Planner) -> Vec<(Vec2, Option<Vec2>, bool)> {
        if let Runner::Planner(search) = &self.runner { search.reached(planner).collect() } else { Vec::new() }
    }
}
