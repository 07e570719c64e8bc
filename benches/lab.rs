//! Times each technique of the reference shelf on a small and a large input.

use divan::{Bencher, black_box};
use glam::{IVec2, Vec2};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use throng::grid::{Area, Floor, Grid, Profile, Terrain};
use throng::lab::errand::Errand;
use throng::lab::graph::{Graph, GridGraph, Node};
use throng::lab::guards::GuardPosts;
use throng::lab::reactions::{Band, Reactions};
use throng::lab::search::{Classic, Search};

fn main() {
    divan::main();
}

fn rng() -> Xoshiro256PlusPlus {
    Xoshiro256PlusPlus::seed_from_u64(1)
}

/// A square map with a fifth of its cells wall, but none near its first and last corner.
fn rubble(side: u32) -> Grid {
    let mut rng = rng();
    let mut grid =
        Grid::from_fn(side, side, |_| if rng.random_bool(0.2) { Terrain::WALL } else { Terrain::GROUND }).unwrap();
    grid.clear(Area::cell(IVec2::ZERO).grown(4));
    grid.clear(Area::cell(grid.size()).grown(4));
    grid
}

fn corner_to_corner(search: &mut Search, graph: &GridGraph) -> f64 {
    search.begin(graph, 0, graph.node_count() as Node - 1).unwrap();
    search.finish(graph).unwrap().cost
}

#[divan::bench(consts = [64, 1024], args = Classic::ALL, sample_count = 11)]
fn search<const SIDE: u32>(bencher: Bencher, algorithm: Classic) {
    let floor = Floor::new(&rubble(SIDE), 0.4, &Profile::default());
    let mut search = Search::new(algorithm);
    bencher.bench_local(|| corner_to_corner(&mut search, &GridGraph::new(&floor)));
}

/// D* Lite, after a 3×3 block lands on the tenth step of its route.
#[divan::bench(args = [64, 1024], sample_count = 11, sample_size = 1)]
fn repair(bencher: Bencher, side: u32) {
    let mut grid = rubble(side);
    let mut floor = Floor::new(&grid, 0.4, &Profile::default());
    let mut search = Search::new(Classic::DstarLite);
    corner_to_corner(&mut search, &GridGraph::new(&floor));
    let block = Area::cell(GridGraph::new(&floor).spot(search.route().unwrap().nodes[10])).grown(1);
    grid.block(block);
    let spots = floor.refresh(&grid, block);
    let graph = GridGraph::new(&floor);
    bencher.with_inputs(|| search.clone()).bench_local_refs(|search| {
        search.replan(&graph, 0, graph.nodes_around(spots)).unwrap();
        search.finish(&graph).unwrap().cost
    });
}

#[divan::bench(args = [(60, 40), (512, 1000)], sample_count = 11)]
fn place_guards(bencher: Bencher, (side, guards): (u32, usize)) {
    let grid = rubble(side);
    bencher.bench(|| GuardPosts::new(guards).place(&grid).unwrap());
}

#[divan::bench(args = [8, 11], sample_count = 11)]
fn count_queens(bencher: Bencher, side: u32) {
    let grid = Grid::new(side, side).unwrap();
    bencher.bench(|| GuardPosts::new(side as usize).count(&grid).unwrap());
}

/// Random points on a plane, of which every third is a door whose key is the point before.
#[divan::bench(args = [6, 12, 20, 128], sample_count = 11)]
fn errand(bencher: Bencher, stops: usize) {
    let mut rng = rng();
    let points: Vec<_> = (0..stops).map(|_| Vec2::new(rng.random(), rng.random())).collect();
    let errand = Errand::from_fn(stops, |from, to| points[from].distance(points[to])).unwrap();
    let errand = (2..stops).step_by(3).fold(errand, |errand, door| errand.before(door - 1, door));
    bencher.bench(|| errand.solve().unwrap());
}

fn bands(count: u16) -> Vec<Band<u16>> {
    let mut rng = rng();
    (0..count).map(|reaction| Band { up_to: reaction.into(), frequency: rng.random(), reaction }).collect()
}

#[divan::bench(args = [5, 256], sample_count = 11)]
fn compile_reactions(bencher: Bencher, count: u16) {
    bencher.with_inputs(|| bands(count)).bench_values(|bands| Reactions::new(bands).unwrap());
}

#[divan::bench(args = [5, 256], sample_count = 11, sample_size = 10_000)]
fn decide(bencher: Bencher, count: u16) {
    let (reactions, mut rng) = (Reactions::new(bands(count)).unwrap(), rng());
    let value = || rng.random_range(-1.0..f32::from(count - 1));
    bencher.with_inputs(value).bench_local_values(|value| *black_box(&reactions).decide(value));
}
