//! One of the two searches that race.

use std::time::Instant;

use bevy::math::{IVec2, Vec2};
use bevy_egui::egui::Color32;
use throng::grid::{Area, centre_of};
use throng::lab::graph::GridGraph;
use throng::lab::navmesh::NavMesh;
use throng::lab::search::{self as classic, Classic, Mark, Stats};
use throng::search::{Goals, Heuristic, Planner, Progress, RouteStatus, Search, SearchSettings};

use crate::window::draw::Raster;
use crate::window::palette::{CLOSED, KEPT, OPEN};

pub const RADIUS: f32 = 0.4;

#[derive(Clone, Copy, PartialEq)]
pub enum Algorithm {
    OnCells(Classic),
    NavMesh,
    /// The one that crowds use.
    Planner,
}

pub const ALGORITHMS: [(Algorithm, &str); 8] = [
    (Algorithm::OnCells(Classic::Dfs), "Depth-first"),
    (Algorithm::OnCells(Classic::Bfs), "Breadth-first"),
    (Algorithm::OnCells(Classic::Bidirectional), "Bidirectional"),
    (Algorithm::OnCells(Classic::Dijkstra), "Dijkstra"),
    (Algorithm::OnCells(Classic::Astar), "A*"),
    (Algorithm::OnCells(Classic::DstarLite), "D* Lite"),
    (Algorithm::NavMesh, "Navmesh and funnel"),
    (Algorithm::Planner, "Default planner"),
];

#[derive(Clone, Copy, PartialEq)]
pub struct Entry {
    pub algorithm: Algorithm,
    pub heuristic: Heuristic,
    pub weight: f32,
}

impl Entry {
    pub const fn of(algorithm: Classic) -> Self {
        Self { algorithm: Algorithm::OnCells(algorithm), heuristic: Heuristic::Octile, weight: 1.0 }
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
    NavMesh(Box<(NavMesh, classic::Search)>),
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
            Algorithm::OnCells(algorithm) => {
                let graph = entry.graph(planner);
                let [start, goal] = ends.map(|end| graph.node(end).expect("the ends are on the map"));
                let mut search = classic::Search::new(algorithm).with_weight(entry.weight).expect("a slider set it");
                search.begin(&graph, start, goal).expect("the ends are on the map");
                Runner::Classic(Box::new(search))
            }
            Algorithm::NavMesh => {
                let (mesh, mut search) = (NavMesh::new(planner.floor(), RADIUS), classic::Search::new(Classic::Astar));
                if let [Some(start), Some(goal)] = ends.map(|end| mesh.locate(centre_of(end))) {
                    search.begin(&mesh, start, goal).expect("both are triangles of the mesh");
                }
                Runner::NavMesh(Box::new((mesh, search)))
            }
            Algorithm::Planner => {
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
            Runner::NavMesh(both) => {
                let (mesh, search) = &mut **both;
                self.route = match search.advance(mesh, steps) {
                    classic::Status::Searching => None,
                    classic::Status::Found(route) => Some(mesh.funnel(&route.nodes, self.ends.map(centre_of))),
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
        let mark = |cell| graph.node(cell).map_or(Mark::Unseen, |it| search.mark(it));
        Some(Raster::of_squares(planner.floor().area(), 1, |cell| colour_of(mark(cell))))
    }

    /// The triangles of its mesh, each in the colour of its mark.
    pub fn triangles(&self) -> Vec<([Vec2; 3], Color32)> {
        let Runner::NavMesh(both) = &self.runner else { return Vec::new() };
        (0..).zip(both.0.triangles()).map(|(node, corners)| (corners, colour_of(both.1.mark(node)))).collect()
    }

    /// The portals that the default planner has reached, each from where, and whether it is closed.
    pub fn portals(&self, planner: &Planner) -> Vec<(Vec2, Option<Vec2>, bool)> {
        if let Runner::Planner(search) = &self.runner { search.reached(planner).collect() } else { Vec::new() }
    }
}

fn colour_of(mark: Mark) -> Color32 {
    match mark {
        Mark::Frontier => OPEN.gamma_multiply(0.8),
        Mark::Visited => CLOSED.gamma_multiply(0.38),
        Mark::Kept => KEPT.gamma_multiply(0.22),
        _ => Color32::TRANSPARENT,
    }
}
