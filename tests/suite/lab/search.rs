//! The classic searches, against Bellman-Ford.

use glam::{IVec2, Vec2};
use rand::RngExt;
use throng::grid::{Area, Floor, Grid, Profile, Terrain};
use throng::lab::graph::{Graph, GraphError, GridGraph, Node, WaypointGraph};
use throng::lab::search::{Classic, Mark, Search, Status};
use throng::search::Heuristic;

use super::{Rng, below, cases, scattered};
use crate::game::with;

const PLAIN: &[Terrain] = &[Terrain::GROUND, Terrain::GROUND, Terrain::GROUND, Terrain::WALL];
const MIXED: &[Terrain] = &[Terrain::GROUND, Terrain::GROUND, Terrain::ROAD, Terrain::SWAMP, Terrain::WALL];

fn floor_of(grid: &Grid) -> Floor {
    Floor::new(grid, 0.4, &Profile::default())
}

fn any_node(rng: &mut Rng, graph: &impl Graph) -> Node {
    below(rng, graph.node_count()) as Node
}

fn bellman_ford(graph: &impl Graph, start: Node, goal: Node, price: impl Fn(f32) -> f64) -> Option<f64> {
    let mut costs = vec![f64::INFINITY; graph.node_count()];
    costs[start as usize] = 0.0;
    loop {
        let before = costs.clone();
        for from in 0..costs.len() {
            for (to, cost) in graph.edges_from(from as Node) {
                costs[to as usize] = costs[to as usize].min(costs[from] + price(cost));
            }
        }
        if costs == before {
            return Some(costs[goal as usize]).filter(|cost| cost.is_finite());
        }
    }
}

/// Finishes a search, and holds it to what its algorithm promises.
fn check(search: &mut Search, graph: &impl Graph, start: Node, goal: Node, seed: u64) {
    let algorithm = search.algorithm();
    let cheapest = bellman_ford(graph, start, goal, f64::from);
    let route = search.finish(graph);
    assert_eq!(route.is_some(), cheapest.is_some(), "{algorithm}, seed {seed}");
    let (Some(route), Some(cheapest)) = (route, cheapest) else { return };
    assert_eq!((route.nodes[0], *route.nodes.last().unwrap()), (start, goal));
    let edge = |pair: &[Node]| f64::from(graph.edges_from(pair[0]).find(|edge| edge.0 == pair[1]).unwrap().1);
    assert_eq!(route.cost, route.nodes.windows(2).map(edge).sum::<f64>());
    match algorithm {
        Classic::Dfs => {}
        Classic::Bfs | Classic::Bidirectional => {
            let fewest = bellman_ford(graph, start, goal, |_| 1.0);
            assert_eq!(Some(route.nodes.len() as f64 - 1.0), fewest, "{algorithm}, seed {seed}");
        }
        _ => assert!(route.cost <= cheapest * (1.0 + 1e-5), "{algorithm}, seed {seed}: {} > {cheapest}", route.cost),
    }
}

fn check_all(searches: &mut [Search], graph: &impl Graph, rng: &mut Rng, seed: u64) {
    let (start, goal) = (any_node(rng, graph), any_node(rng, graph));
    for search in searches {
        search.begin(graph, start, goal).unwrap();
        check(search, graph, start, goal, seed);
    }
}

/// Costs have nothing to do with lengths, so the straight line alone would be a misleading guide.
fn random_waypoints(rng: &mut Rng, directed: bool) -> WaypointGraph {
    let mut graph = WaypointGraph::default();
    for _ in 0..=below(rng, 40) {
        graph.add(Vec2::new(rng.random_range(0.0..20.0), rng.random_range(0.0..20.0))).unwrap();
    }
    for _ in 0..graph.node_count() * 2 {
        let (a, b, cost) = (any_node(rng, &graph), any_node(rng, &graph), rng.random_range(2.0..30.0));
        if directed { graph.one_way(a, b, cost) } else { graph.two_way(a, b, cost) }.unwrap();
    }
    graph
}

#[test]
fn every_search_keeps_its_promise_on_graph_after_graph() {
    let mut searches = Classic::ALL.map(Search::new);
    for (seed, mut rng) in cases(600) {
        let graph = random_waypoints(&mut rng, seed % 2 == 0);
        check_all(&mut searches, &graph, &mut rng, seed);

        let (width, height) = (rng.random_range(1..18), rng.random_range(1..18));
        let floor = floor_of(&scattered(&mut rng, width, height, if seed % 2 == 0 { PLAIN } else { MIXED }));
        check_all(&mut searches, &GridGraph { diagonals: seed % 3 > 0, ..GridGraph::new(&floor) }, &mut rng, seed);
    }
}

#[test]
fn a_grid_has_four_or_eight_neighbours_and_cuts_no_corner() {
    let mut grid = Grid::new(3, 3).unwrap();
    grid.block(Area::new(1, 0, 1, 1));
    let floor = floor_of(&grid);
    let graph = GridGraph::new(&floor);
    let neighbours = |graph: GridGraph, node| graph.edges_from(node).map(|edge| edge.0).collect::<Vec<_>>();
    assert_eq!(neighbours(graph, 4), [5, 7, 3, 8, 6]);
    assert_eq!(neighbours(GridGraph { diagonals: false, ..graph }, 4), [5, 7, 3]);
    assert!(neighbours(graph, 1).is_empty());
    assert_eq!(graph.length(&[0, 3, 7]), 1.0 + std::f64::consts::SQRT_2);
    assert_eq!((graph.node(IVec2::new(2, 1)), graph.node(IVec2::new(3, 1))), (Some(5), None));
}

#[test]
fn heuristics_and_weights_stay_within_their_bounds() {
    use Heuristic::*;
    for (seed, mut rng) in cases(60) {
        let floor = floor_of(&scattered(&mut rng, 20, 20, PLAIN));
        for (heuristic, excess) in [(Octile, 1.0), (Euclidean, 1.0), (Chebyshev, 1.0), (Manhattan, 1.415)] {
            let graph = GridGraph { heuristic, ..GridGraph::new(&floor) };
            let (start, goal) = (any_node(&mut rng, &graph), any_node(&mut rng, &graph));
            let cheapest = bellman_ford(&graph, start, goal, f64::from);
            for weight in [0.5, 1.0, 1.5, 3.0] {
                let mut search = Search::new(Classic::Astar).with_weight(weight).unwrap();
                search.begin(&graph, start, goal).unwrap();
                let cost = search.finish(&graph).map(|route| route.cost);
                let bound = cheapest.map(|cost| cost * (f64::from(weight) * excess).max(1.0) + 1e-4);
                assert!(cheapest <= cost && cost <= bound, "{heuristic:?} × {weight}, seed {seed}");
            }
            check_all(&mut [Search::new(Classic::DstarLite)], &graph, &mut rng, seed);
        }
    }
}

#[test]
fn guidance_saves_expansions() {
    let floor = floor_of(&Grid::new(101, 101).unwrap());
    let expansions = |algorithm, heuristic, weight| {
        let graph = GridGraph { heuristic, ..GridGraph::new(&floor) };
        let mut search = Search::new(algorithm).with_weight(weight).unwrap();
        search.begin(&graph, 40 * 101 + 35, 60 * 101 + 65).unwrap();
        search.finish(&graph).unwrap();
        search.stats().expansions
    };
    let plain = |algorithm| expansions(algorithm, Heuristic::Octile, 1.0);
    let vague = |weight| expansions(Classic::Astar, Heuristic::Chebyshev, weight);
    assert_eq!(plain(Classic::Astar), 31);
    assert!(vague(2.0) < vague(1.0) && vague(1.0) < plain(Classic::Dijkstra));
    assert!(plain(Classic::Bidirectional) < plain(Classic::Bfs));
}

#[test]
fn single_steps_give_the_same_result_and_marks_match_the_figures() {
    for (_, mut rng) in cases(20) {
        let floor = floor_of(&scattered(&mut rng, 12, 12, MIXED));
        let graph = GridGraph::new(&floor);
        for algorithm in Classic::ALL {
            let mut search = Search::new(algorithm);
            search.begin(&graph, 13, 130).unwrap();
            let mut whole = search.clone();
            let count = |search: &Search, mark| (0..144).filter(|&node| search.mark(node) == mark).count();
            let (mut steps, mut peak) = (0, count(&search, Mark::Frontier));
            while *search.advance(&graph, 1) == Status::Searching {
                steps += 1;
                peak = peak.max(count(&search, Mark::Frontier));
                assert_eq!((search.stats().expansions, count(&search, Mark::Visited)), (steps, steps), "{algorithm}");
                assert_eq!(search.stats().peak_frontier, peak, "{algorithm}");
            }
            assert_eq!(search.route(), whole.finish(&graph));
            assert_eq!(search.stats().expansions, whole.stats().expansions);
        }
    }
}

#[test]
fn replanning_follows_walls_terrain_and_a_moving_start() {
    for (seed, mut rng) in cases(150) {
        let mut grid = scattered(&mut rng, 14, 14, if seed % 2 == 0 { PLAIN } else { MIXED });
        if seed % 5 == 0 {
            grid.set_heights(|_| rng.random_range(0.0..1.0)).unwrap();
        }
        let mut floor = Floor::new(&grid, 0.4, &with(Profile::default(), |it| it.slope = 0.3));
        let (mut start, goal) = (15, 180);
        let mut search = Search::new(if seed % 10 == 1 { Classic::Astar } else { Classic::DstarLite });
        search.begin(&GridGraph::new(&floor), start, goal).unwrap();
        for round in 0..25 {
            let area = Area::new(rng.random_range(0..14), rng.random_range(0..14), 1, rng.random_range(1..4));
            grid.paint(area, MIXED[below(&mut rng, MIXED.len())]);
            let spots = floor.refresh(&grid, area);
            let graph = GridGraph::new(&floor);
            let onward = search.route().and_then(|route| route.nodes.get(1).copied());
            start = onward.filter(|_| round % 7 > 0).unwrap_or_else(|| any_node(&mut rng, &graph));
            search.replan(&graph, start, graph.nodes_around(spots)).unwrap();
            // Some edits come in the middle of a search.
            if round % 4 == 0 {
                search.advance(&graph, 5);
            } else {
                check(&mut search, &graph, start, goal, seed);
            }
        }
    }
}

#[test]
fn dstar_lite_follows_edits_to_one_way_edges() {
    for (seed, mut rng) in cases(200) {
        let mut graph = random_waypoints(&mut rng, true);
        let mut search = Search::new(Classic::DstarLite);
        search.begin(&graph, 0, 0).unwrap();
        for round in 0..30 {
            let [start, from, to] = [(); 3].map(|()| any_node(&mut rng, &graph));
            let old = graph.edges_from(from).next();
            match old {
                Some((to, _)) if round % 2 == 0 => graph.cut(from, to).unwrap(),
                _ => graph.one_way(from, to, rng.random_range(0.5..30.0)).unwrap(),
            }
            if round == 15 {
                graph.add(Vec2::ZERO).unwrap();
            }
            search.replan(&graph, start, [from]).unwrap();
            check(&mut search, &graph, start, 0, seed);
        }
    }
}

#[test]
fn dstar_lite_redoes_little_after_a_wall_near_the_start() {
    let mut grid = Grid::new(100, 100).unwrap();
    grid.block(Area::new(50, 10, 1, 90));
    let mut floor = floor_of(&grid);
    let (start, goal) = (8005, 8095);
    let mut search = Search::new(Classic::DstarLite);
    search.begin(&GridGraph::new(&floor), start, goal).unwrap();
    let old = search.finish(&GridGraph::new(&floor)).unwrap().cost;
    let first = search.stats().expansions;

    let wall = Area::new(2, 77, 9, 1);
    grid.block(wall);
    let spots = floor.refresh(&grid, wall);
    let graph = GridGraph::new(&floor);
    search.replan(&graph, start, graph.nodes_around(spots)).unwrap();
    check(&mut search, &graph, start, goal, 0);
    assert!(search.route().unwrap().cost > old);
    assert!(search.stats().expansions * 5 < first, "{:?} after {first}", search.stats());
    assert_eq!(search.mark(goal), Mark::Kept);
}

#[test]
fn a_long_corridor_overflows_no_stack() {
    let wall = |cell: IVec2| cell.y % 2 == 1 && cell.x != if cell.y % 4 == 1 { 499 } else { 0 };
    let grid = Grid::from_fn(500, 501, |cell| if wall(cell) { Terrain::WALL } else { Terrain::GROUND }).unwrap();
    let floor = floor_of(&grid);
    let graph = GridGraph::new(&floor);
    for mut search in Classic::ALL.map(Search::new) {
        search.begin(&graph, 0, 500 * 501 - 1).unwrap();
        assert_eq!(search.finish(&graph).unwrap().nodes.len(), 251 * 500 + 250);
    }
}

#[test]
fn bad_input_is_refused() {
    let mut graph = WaypointGraph::default();
    let [a, b] = [Vec2::ZERO, Vec2::X].map(|position| graph.add(position).unwrap());
    for cost in [0.0, -1.0, f32::NAN, f32::INFINITY] {
        assert!(matches!(graph.two_way(a, b, cost), Err(GraphError::Cost(_))));
    }
    assert!(matches!(graph.add(Vec2::NAN), Err(GraphError::Position(_))));
    let missing = Err(GraphError::NoSuchNode { node: 2, count: 2 });
    assert_eq!(graph.one_way(a, 2, 1.0), missing);
    assert_eq!(graph.edges_from(a).count(), 0);
    assert!(Search::new(Classic::Astar).with_weight(f32::NAN).is_err());
    for mut search in Classic::ALL.map(Search::new) {
        assert_eq!(search.begin(&graph, a, 2), missing);
        assert_eq!((search.mark(a), search.advance(&graph, 1)), (Mark::Unseen, &Status::Idle));
        search.begin(&graph, a, b).unwrap();
        assert_eq!(search.replan(&graph, a, [2]), missing);
        assert_eq!(search.advance(&WaypointGraph::default(), 1), &Status::Idle);
    }
}

#[test]
fn names_are_those_of_the_command_line() {
    let names = ["dfs", "bfs", "bidirectional", "dijkstra", "astar", "dstar-lite"];
    assert_eq!(names.map(|name| name.parse::<Classic>().unwrap()), Classic::ALL);
    assert_eq!(serde_json::json!(Classic::ALL), serde_json::json!(names));
    assert!("jps".parse::<Classic>().unwrap_err().to_string().contains(&names.join(", ")));
}
