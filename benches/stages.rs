//! Times each stage of the pipeline on small and large inputs.
//!
//! `THRONG_MAPS` names a folder of Moving AI maps, each with its `.map.scen`, to take the place of
//! the generated ones.

mod common;

use std::sync::LazyLock;

use bevy::prelude::*;
use common::map::Map;
use common::run::{Run, one_thread};
use common::{RADIUS, SPEED, Trip};
use divan::Bencher;
use throng::PathScheduler;
use throng::avoidance::{AvoidanceMode, AvoidanceSettings, Body, Crowd, OneThread, Presence, Surroundings};
use throng::grid::{Floor, cell_of};
use throng::lab::{self, graph::GridGraph, search::Classic};
use throng::maps::generate::Kind;
use throng::prelude::*;
use throng::scenario::{Scenario, TICKS_PER_SECOND};
use throng::search::{Goals, Planner, Route, Search};

const TRIPS: usize = 200;

static MAPS: LazyLock<Vec<Map>> = LazyLock::new(|| {
    let Some(folder) = std::env::var_os("THRONG_MAPS") else {
        let sizes = |kind| [128, 1024].map(|side| Map::generate(kind, side, TRIPS));
        return [Kind::Rooms, Kind::Terrain, Kind::Prim].into_iter().flat_map(sizes).collect();
    };
    let files = std::fs::read_dir(folder).expect("THRONG_MAPS is a folder").map(|entry| entry.unwrap().path());
    files.filter(|path| path.extension() == Some("map".as_ref())).map(|path| Map::load(&path, TRIPS)).collect()
});

fn main() {
    divan::main();
}

fn unsmoothed(search: &mut Search, planner: &Planner, [from, to]: Trip) -> Route {
    search.aim(Goals::point(to, RADIUS), default());
    search.finish(planner, from)
}

#[divan::bench(args = MAPS.iter(), sample_count = 3)]
fn prepare(bencher: Bencher, map: &Map) {
    bencher.bench(|| map.planner());
}

#[divan::bench(args = MAPS.iter(), sample_count = 5, sample_size = 1)]
fn search(bencher: Bencher, map: &Map) {
    let (planner, mut search) = (map.planner(), Search::default());
    let all = || map.trips.iter().map(|&trip| unsmoothed(&mut search, &planner, trip)).collect::<Vec<_>>();
    bencher.counter(map.trips.len()).bench_local(all);
}

#[divan::bench(args = MAPS.iter(), sample_count = 5, sample_size = 1)]
fn smoothing(bencher: Bencher, map: &Map) {
    let (planner, mut search) = (map.planner(), Search::default());
    let routes: Vec<_> = map.trips.iter().map(|&trip| unsmoothed(&mut search, &planner, trip)).collect();
    let all = || routes.iter().map(|route| route.smoothed(planner.floor(), RADIUS)).collect::<Vec<_>>();
    bencher.counter(routes.len()).bench(all);
}

/// An agent that all but stands still.
fn snail() -> Agent {
    Agent::new(RADIUS, 0.001)
}

/// Snails that never meet, so that ticks do little but plan.
fn planning_only(map: &Map, trips: &[Trip], cache_bytes: usize) -> (Run, Vec<Entity>) {
    let mut settings = one_thread();
    (settings.scheduler.cache_bytes, settings.scheduler.sharing) = (cache_bytes, false);
    settings.avoidance.mode = AvoidanceMode::None;
    let mut run = Run::on(&map.grid, settings);
    let agents = run.send(&snail(), trips);
    run.set_out();
    (run, agents)
}

/// Has new agents make the same trips. An old one would keep its route if its order were repeated.
fn start_over(run: &mut Run, agents: &mut Vec<Entity>, trips: &[Trip]) {
    agents.drain(..).for_each(|agent| _ = run.world().despawn(agent));
    *agents = run.send(&snail(), trips);
}

/// Ticks until no request is open.
fn answer_requests(run: &mut Run) {
    let requests = |run: &mut Run| run.world().resource::<PathScheduler>().totals().requests;
    let before = requests(run);
    run.tick();
    assert!(requests(run) > before, "nobody asked for a route");
    while run.world().resource::<PathScheduler>().pending() > 0 {
        run.tick();
    }
}

/// The same trips planned again, through the plugin, with a cache of so many bytes.
#[divan::bench(consts = [0, 4 << 20], args = MAPS.iter(), sample_count = 5, sample_size = 1)]
fn cache<const BYTES: usize>(bencher: Bencher, map: &Map) {
    let (mut run, mut agents) = planning_only(map, &map.trips, BYTES);
    bencher.counter(agents.len()).bench_local(|| {
        start_over(&mut run, &mut agents, &map.trips);
        answer_requests(&mut run);
    });
}

mod repair {
    use super::*;

    /// A 4×4 building is placed and removed again: two repairs.
    #[divan::bench(args = MAPS.iter(), sample_count = 50, sample_size = 1)]
    fn planner(bencher: Bencher, map: &Map) {
        let (mut grid, mut planner) = (map.grid.clone(), map.planner());
        let mut sites = map.trips.iter().cycle().map(|trip| cell_of(trip[0])).map(|at| Area::new(at.x, at.y, 4, 4));
        grid.take_changes();
        bencher.counter(2_usize).bench_local(|| {
            let site = sites.next().unwrap();
            for edit in [Grid::block, Grid::unblock] {
                edit(&mut grid, site);
                let changes = grid.take_changes();
                planner.repair(&grid, &changes);
            }
        });
    }

    #[divan::bench(args = MAPS.iter(), sample_count = 3, sample_size = 1)]
    fn route_spliced(bencher: Bencher, map: &Map) {
        break_route(bencher, map, |_, _, _| {});
    }

    #[divan::bench(args = MAPS.iter(), sample_count = 3, sample_size = 1)]
    fn route_replanned(bencher: Bencher, map: &Map) {
        break_route(bencher, map, start_over);
    }

    /// The other way to mend a route: D* Lite, which has to keep each agent's whole search.
    #[divan::bench(args = MAPS.iter(), sample_count = 3, sample_size = 1)]
    fn route_by_dstar_lite(bencher: Bencher, map: &Map) {
        let ((trip, site), mut grid) = (broken_trip(map), map.grid.clone());
        let (mut floor, mut search) =
            (Floor::new(&grid, RADIUS, &default()), lab::search::Search::new(Classic::DstarLite));
        let graph = GridGraph::new(&floor);
        let [start, goal] = trip.map(|end| graph.node(cell_of(end)).unwrap());
        search.begin(&graph, start, goal).unwrap();
        search.finish(&graph);
        grid.block(site);
        let spots = floor.refresh(&grid, site);
        let graph = GridGraph::new(&floor);
        bencher.counter(1_usize).with_inputs(|| search.clone()).bench_local_refs(|search| {
            search.replan(&graph, start, graph.nodes_around(spots)).unwrap();
            search.finish(&graph).map(|route| route.cost)
        });
    }

    /// The longest trip, and a cell half way along its route.
    fn broken_trip(map: &Map) -> (Trip, Area) {
        let planner = map.planner();
        let routes = map.trips.iter().map(|&trip| (trip, planner.route(trip[0], trip[1], RADIUS)));
        let (trip, route) = routes.max_by_key(|(_, route)| route.length() as u64).unwrap();
        let leg = &route.waypoints[route.waypoints.len() / 2 - 1..];
        (trip, Area::cell(cell_of(leg[0].midpoint(leg[1]))))
    }

    /// That cell is blocked, with many agents on the route.
    fn break_route(bencher: Bencher, map: &Map, react: fn(&mut Run, &mut Vec<Entity>, &[Trip])) {
        let (trip, site) = broken_trip(map);
        let trips = [trip; TRIPS];
        bencher.counter(TRIPS).with_inputs(|| planning_only(map, &trips, 0)).bench_local_refs(|(run, agents)| {
            run.grid().block(site);
            react(run, agents, &trips);
            answer_requests(run);
        });
    }
}

/// One step of the field scene, with distances scaled by `spread`.
fn step(bencher: Bencher, count: usize, spread: f32, mode: AvoidanceMode) {
    let field = Map::field(count);
    let size = (field.grid.size().as_vec2() * spread).ceil().as_uvec2();
    let floor = Floor::new(&Grid::new(size.x, size.y).unwrap(), RADIUS, &default());
    let body = |(&[start, goal], id): (&Trip, u32)| {
        let desired = (goal - start).normalize_or_zero() * SPEED;
        let walker = Body { radius: RADIUS, inverse_mass: 1.0, speed: SPEED, layers: 1, ..default() };
        Body { position: start * spread, velocity: desired, desired, id, presence: Presence::Walking, ..walker }
    };
    let bodies: Vec<Body> = field.trips.iter().zip(0..).map(body).collect();
    let mut settings = AvoidanceSettings::default();
    settings.mode = mode;
    let around = Surroundings { zones: &[vec![&floor]], settings, seconds: 1.0 / TICKS_PER_SECOND as f32, simd: true };
    let mut crowd = Crowd::default();
    bencher.counter(count).bench_local(|| crowd.step(&bodies, &around, &OneThread));
}

/// Sorting, finding neighbours and contacts, without steering, by the cells to each body.
#[divan::bench(consts = [500, 100_000], args = [1_u8, 4, 64], sample_count = 21)]
fn neighbours<const COUNT: usize>(bencher: Bencher, cells: u8) {
    step(bencher, COUNT, (f32::from(cells) / 4.0).sqrt(), AvoidanceMode::PushApart);
}

#[divan::bench(
    consts = [500, 100_000],
    args = [AvoidanceMode::Orca, AvoidanceMode::PotentialField, AvoidanceMode::PushApart, AvoidanceMode::None],
    sample_count = 21,
)]
fn avoidance<const COUNT: usize>(bencher: Bencher, mode: AvoidanceMode) {
    step(bencher, COUNT, 1.0, mode);
}

/// A whole tick of a crowd with one behaviour, round a hero, at one agent to 25 cells.
#[divan::bench(consts = [500, 20_000], args = ["wander", "patrol", "errands", "monster"], sample_count = 90, sample_size = 1)]
fn behaviour<const COUNT: usize>(bencher: Bencher, name: &str) {
    let side = 5 * COUNT.isqrt();
    let (near, far) = (side / 4, side * 3 / 4);
    let behaviour = match name {
        "patrol" => format!("{{ patrol = {{ stops = [[{near}, {near}], [{far}, {far}]], within = 8 }} }}"),
        "errands" => {
            format!("{{ errands = [{{ stops = [{{ at = [{near}, {far}] }}, {{ at = [{far}, {near}] }}] }}] }}")
        }
        "monster" => "{ monster = {} }".to_owned(),
        plain => format!("{plain:?}"),
    };
    let groups = format!("[{{ count = 1, behaviour = 'hero' }}, {{ count = {COUNT}, behaviour = {behaviour} }}]");
    let scenario = Scenario::from_toml(&format!("size = [{side}, {side}]\ngroup = {groups}")).unwrap();
    let mut run = Run::of(&Scenario { settings: one_thread(), ..scenario });
    run.ticks(30);
    bencher.counter(COUNT).bench_local(|| run.tick());
}
