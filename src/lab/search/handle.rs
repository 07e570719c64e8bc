//! Runs any of the searches, and keeps its figures.

use std::time::Duration;

use web_time::Instant;

use super::Classic;
use super::best_first::BestFirst;
use super::bidirectional::Bidirectional;
use super::breadth_first::BreadthFirst;
use super::depth_first::DepthFirst;
use super::dstar_lite::DStarLite;
use super::step::{Counts, Mark, Step};
use crate::lab::graph::{Graph, GraphError, Node, check_node};

/// Where a search stands.
#[derive(Clone, Debug, PartialEq)]
pub enum Status {
    /// It has not begun.
    Idle,
    /// It has more to expand.
    Searching,
    /// It has ended with a route.
    Found(Route),
    /// It has ended, and there is no route.
    Unreachable,
}

/// A way through a graph.
#[derive(Clone, Debug, PartialEq)]
pub struct Route {
    /// From start to goal, both included.
    pub nodes: Vec<Node>,
    /// The sum of the edges' costs.
    pub cost: f64,
}

impl Route {
    fn along(graph: &impl Graph, nodes: Vec<Node>) -> Self {
        let edge = |from, to| graph.edges_from(from).filter(|edge| edge.0 == to).fold(f32::INFINITY, |a, b| a.min(b.1));
        Self { cost: nodes.windows(2).fold(0.0, |cost, pair| cost + f64::from(edge(pair[0], pair[1]))), nodes }
    }
}

/// The work done since a search began or was last replanned.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Stats {
    /// How many times a node was taken from the frontier.
    pub expansions: usize,
    /// The most nodes that were on the frontier at once.
    pub peak_frontier: usize,
    /// The time spent searching, without pauses or the setting up of tables.
    pub time: Duration,
}

#[derive(Clone)]
enum State {
    DepthFirst(DepthFirst),
    BreadthFirst(BreadthFirst),
    Bidirectional(Bidirectional),
    BestFirst(BestFirst),
    DStarLite(DStarLite),
}

/// Any [`Classic`] search. Keep it for the next query: its tables are allocated only once.
///
/// It does not hold on to the graph, which may therefore be edited between two calls; tell the
/// search so with [`replan`](Self::replan).
#[derive(Clone)]
pub struct Search {
    algorithm: Classic,
    weight: f32,
    state: State,
    nodes: usize,
    goal: Node,
    status: Status,
    stats: Stats,
}

impl Search {
    /// An idle search.
    pub fn new(algorithm: Classic) -> Self {
        let state = match algorithm {
            Classic::Dfs => State::DepthFirst(DepthFirst::default()),
            Classic::Bfs => State::BreadthFirst(BreadthFirst::default()),
            Classic::Bidirectional => State::Bidirectional(Bidirectional::default()),
            Classic::Dijkstra | Classic::Astar => State::BestFirst(BestFirst::default()),
            Classic::DstarLite => State::DStarLite(DStarLite::default()),
        };
        Self { algorithm, weight: 1.0, state, nodes: 0, goal: 0, status: Status::Idle, stats: Stats::default() }
    }

    /// With a factor on A*'s estimate, which the other searches ignore.
    pub fn with_weight(self, weight: f32) -> Result<Self, GraphError> {
        (0.0..=1000.0).contains(&weight).then_some(Self { weight, ..self }).ok_or(GraphError::Weight(weight))
    }

    /// Forgets the last query and takes up another, without expanding anything yet.
    pub fn begin(&mut self, graph: &impl Graph, start: Node, goal: Node) -> Result<(), GraphError> {
        check_node(graph, start)?;
        check_node(graph, goal)?;
        (self.nodes, self.goal) = (graph.node_count(), goal);
        let weight = if self.algorithm == Classic::Astar { self.weight } else { 0.0 };
        match &mut self.state {
            State::DepthFirst(search) => search.begin(self.nodes, start),
            State::BreadthFirst(search) => search.begin(self.nodes, start),
            State::Bidirectional(search) => search.begin(self.nodes, start, goal),
            State::BestFirst(search) => search.begin(self.nodes, start, weight),
            State::DStarLite(search) => search.begin(graph, start, goal),
        }
        self.set_out(graph, start, Duration::ZERO);
        Ok(())
    }

    /// Plans for the same goal from `start`, after the edges that leave the `changed` nodes were
    /// added, removed or given another cost. An idle search stays idle.
    ///
    /// D* Lite keeps what is still true, unless the graph has another number of nodes or a lower
    /// [`Graph::cheapest`]. The others begin again.
    pub fn replan(
        &mut self,
        graph: &impl Graph,
        start: Node,
        changed: impl IntoIterator<Item = Node>,
    ) -> Result<(), GraphError> {
        let changed: Vec<_> = changed.into_iter().collect();
        changed.iter().chain([&start]).try_for_each(|&node| check_node(graph, node))?;
        match &mut self.state {
            _ if self.status == Status::Idle => {}
            State::DStarLite(search) if graph.node_count() == self.nodes && graph.cheapest() >= search.cheapest => {
                let began = Instant::now();
                search.repair(graph, start, &changed);
                self.set_out(graph, start, began.elapsed());
            }
            _ => self.begin(graph, start, self.goal)?,
        }
        Ok(())
    }

    fn set_out(&mut self, graph: &impl Graph, start: Node, time: Duration) {
        self.stats = Stats { expansions: 0, peak_frontier: self.counts().frontier, time };
        let arrived = start == self.goal;
        self.status = if arrived { Status::Found(Route::along(graph, vec![start])) } else { Status::Searching };
    }

    /// Expands up to `steps` nodes. A graph with another number of nodes than the search began on
    /// is not the same graph, and leaves it idle.
    pub fn advance(&mut self, graph: &impl Graph, steps: usize) -> &Status {
        if graph.node_count() != self.nodes {
            self.status = Status::Idle;
        }
        if self.status == Status::Searching {
            let began = Instant::now();
            self.status = (0..steps).find_map(|_| self.step(graph)).unwrap_or(Status::Searching);
            self.stats.time += began.elapsed();
        }
        &self.status
    }

    /// Runs to the end, and returns the route if there is one.
    pub fn finish(&mut self, graph: &impl Graph) -> Option<&Route> {
        self.advance(graph, usize::MAX);
        self.route()
    }

    /// Expands one node, and tells if that ended the search.
    fn step(&mut self, graph: &impl Graph) -> Option<Status> {
        let step = match &mut self.state {
            State::DepthFirst(search) => search.step(graph, self.goal),
            State::BreadthFirst(search) => search.step(graph, self.goal),
            State::Bidirectional(search) => search.step(graph),
            State::BestFirst(search) => search.step(graph, self.goal),
            State::DStarLite(search) => search.step(graph),
        };
        let Counts { expansions, frontier } = self.counts();
        self.stats.expansions = expansions;
        self.stats.peak_frontier = self.stats.peak_frontier.max(frontier);
        match step {
            Step::Going => None,
            Step::Found(nodes) => Some(Status::Found(Route::along(graph, nodes))),
            Step::Exhausted => Some(Status::Unreachable),
        }
    }

    #[inline]
    fn counts(&self) -> Counts {
        match &self.state {
            State::DepthFirst(search) => search.tree.counts(),
            State::BreadthFirst(search) => search.tree.counts(),
            State::Bidirectional(search) => search.counts(),
            State::BestFirst(search) => search.counts,
            State::DStarLite(search) => search.counts,
        }
    }

    /// How to draw a node.
    pub fn mark(&self, node: Node) -> Mark {
        match &self.state {
            _ if node as usize >= self.nodes || self.status == Status::Idle => Mark::Unseen,
            State::DepthFirst(search) => search.tree.mark(node),
            State::BreadthFirst(search) => search.tree.mark(node),
            State::Bidirectional(search) => search.mark(node),
            State::BestFirst(search) => search.mark(node),
            State::DStarLite(search) => search.mark(node),
        }
    }

    /// Which search this is.
    pub fn algorithm(&self) -> Classic {
        self.algorithm
    }

    /// Where it stands.
    pub fn status(&self) -> &Status {
        &self.status
    }

    /// The route, once one is found.
    pub fn route(&self) -> Option<&Route> {
        if let Status::Found(route) = &self.status { Some(route) } else { None }
    }

    /// The work done so far.
    pub fn stats(&self) -> Stats {
        self.stats
    }
}
