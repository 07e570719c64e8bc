use glam::{IVec2, Vec2, vec2};
use rand::RngExt;
use throng::grid::{Area, Floor, Grid, Link, Profile, Terrain, centre_of};
use throng::maps::generate::{Generator, Kind};
use throng::search::*;

use super::{assert_clears_walls, dijkstra, fits, random_area, random_cell, random_grid};
use crate::game::{dice, walled, with};

fn planner(grid: &Grid, radius: f32) -> Planner {
    Planner::new(grid, radius, &Profile::default())
}

fn search(planner: &Planner, from: Vec2, goals: Goals, settings: SearchSettings) -> Route {
    let mut search = Search::default();
    search.aim(goals, settings);
    search.finish(planner, from)
}

fn astar() -> SearchSettings {
    with(SearchSettings::default(), |it| it.algorithm = Algorithm::Astar)
}

#[test]
fn routes_agree_with_dijkstra_and_clear_the_walls_at_any_radius() {
    let (mut taut, mut optimal) = (0.0, 0.0);
    for seed in 0..150 {
        let dice = &mut dice(seed);
        let (grid, radius) = (random_grid(dice), [0.1, 0.4, 0.5, 0.75, 1.0, 1.3][seed as usize % 6]);
        let (planner, span) = (planner(&grid, radius), Floor::span_of(radius));
        let spots: Vec<_> = (0..30).map(|_| random_cell(&grid, dice)).filter(|&it| fits(&grid, it, span)).collect();
        let Some(&start) = spots.first() else { continue };
        let (costs, from) = (dijkstra(&grid, start, radius), planner.floor().centre(start));
        for &goal in &spots {
            let to = planner.floor().centre(goal);
            let route = planner.route(from, to, radius);
            assert_clears_walls(&grid, &route, radius);
            assert_eq!(route.status == RouteStatus::Found, costs(goal).is_some(), "seed {seed}");
            assert_eq!(planner.is_reachable(from, to, radius), costs(goal).is_some(), "seed {seed}");
            let end = *route.waypoints.last().unwrap();
            let Some(cost) = costs(goal).map(f64::from) else {
                let reachable = grid.area().cells().filter(|&spot| costs(spot).is_some());
                let nearest = reachable.map(|spot| planner.floor().centre(spot).distance(to)).fold(f32::MAX, f32::min);
                assert!(end.distance(to) <= nearest + 0.001, "seed {seed}: a partial route stops short");
                continue;
            };
            assert_eq!((route.waypoints[0], end), (from, to));
            assert!(route.length() <= cost * 1.1 + 1.0, "seed {seed}: {} against {cost}", route.length());
            assert!((search(&planner, from, Goals::point(to, radius), astar()).length() - cost).abs() < 0.01);
            (taut, optimal) = (taut + route.length(), optimal + cost);
        }
    }
    assert!(optimal > 10_000.0 && taut < optimal, "{taut} against {optimal}");
}

#[test]
fn weighted_routes_cost_within_three_percent_of_dijkstra() {
    let (mut found, mut optimal) = (0.0, 0.0);
    for seed in 0..12 {
        let dice = &mut dice(seed);
        let mut grid = Generator { seed, ..Generator::new(Kind::Terrain, 160, 160) }.build().unwrap();
        for _ in 0..seed * 10 {
            grid.paint(
                random_area(&grid, 12, dice),
                [Terrain::ROAD, Terrain::SWAMP][dice.random_range(0..2_u32) as usize],
            );
        }
        let planner = planner(&grid, 0.4);
        let cells: Vec<_> = (0..40).map(|_| random_cell(&grid, dice)).filter(|&cell| grid.is_free(cell)).collect();
        let (costs, from) = (dijkstra(&grid, cells[0], 0.4), centre_of(cells[0]));
        for (goal, cost) in cells.iter().filter_map(|&cell| Some((centre_of(cell), costs(cell)?))) {
            let exact = search(&planner, from, Goals::point(goal, 0.4), astar()).cost(planner.floor());
            assert!((exact - cost).abs() < 0.01 + cost * 1e-3, "seed {seed}: {exact} against {cost}");
            (found, optimal) = (found + planner.route(from, goal, 0.4).cost(planner.floor()), optimal + cost);
        }
    }
    assert!(found < optimal * 1.03, "{found} against {optimal}");
}

#[test]
fn every_setting_of_astar_keeps_its_promise() {
    let grid = Generator::new(Kind::Rooms, 80, 80).build().unwrap();
    let planner = planner(&grid, 0.4);
    let mut free = grid.area().cells().filter(|&cell| grid.is_free(cell));
    let (start, goal) = (free.next().unwrap(), free.last().unwrap());
    let optimum = f64::from(dijkstra(&grid, start, 0.4)(goal).unwrap());
    let route = |settings| search(&planner, centre_of(start), Goals::point(centre_of(goal), 0.4), settings);
    for heuristic in [Heuristic::Octile, Heuristic::Euclidean, Heuristic::Chebyshev] {
        for tie_break in [TieBreak::NearestGoal, TieBreak::Straightest, TieBreak::None] {
            let settings = with(astar(), |it| (it.heuristic, it.tie_break) = (heuristic, tie_break));
            assert!((route(settings).length() - optimum).abs() < 0.01);
        }
    }
    assert!(route(with(astar(), |it| it.weight = 2.0)).length() <= 2.0 * optimum);
    let square = route(with(astar(), |it| (it.diagonals, it.heuristic) = (false, Heuristic::Manhattan)));
    assert!(square.length() > optimum && square.waypoints.windows(2).all(|leg| leg[0].cmpeq(leg[1]).any()));
}

#[test]
fn a_search_that_pauses_finds_the_same_route() {
    let grid = Generator::new(Kind::Prim, 60, 60).build().unwrap();
    let (planner, from, goals) = (planner(&grid, 0.4), vec2(1.5, 1.5), Goals::point(vec2(119.5, 119.5), 0.4));
    for settings in [SearchSettings::default(), astar()] {
        let (mut paused, mut pauses) = (Search::default(), 0);
        paused.aim(goals.clone(), settings);
        let route = loop {
            match paused.advance(&planner, from, &mut 3) {
                Progress::Paused => pauses += 1,
                Progress::Done(route) => break route,
            }
        };
        assert!(pauses > 3);
        assert_eq!(route, search(&planner, from, goals.clone(), settings));
    }
}

#[test]
fn each_size_takes_a_gap_that_it_fits() {
    let grid = walled(40, 40, &[[20, 0, 1, 5], [20, 6, 1, 14], [20, 22, 1, 8], [20, 33, 1, 7]]);
    let crossing = |radius: f32| {
        let route = planner(&grid, radius).route(vec2(5.0, 5.5), vec2(35.0, 5.5), radius);
        assert_clears_walls(&grid, &route, radius);
        (route.status == RouteStatus::Found).then(|| route.waypoints.iter().map(|it| it.y).fold(0.0, f32::max) as i32)
    };
    assert_eq!([0.4, 1.0, 1.2, 1.6].map(crossing), [Some(5), Some(21), Some(31), None]);
}

#[test]
fn a_goal_in_a_wall_gives_a_partial_route_unless_that_is_turned_off() {
    let planner = planner(&walled(30, 10, &[[20, 0, 10, 10]]), 0.4);
    let goals = Goals::point(vec2(25.0, 4.5), 0.4);
    let partial = search(&planner, vec2(2.5, 2.5), goals.clone(), SearchSettings::default());
    assert_eq!((partial.status, partial.waypoints.last()), (RouteStatus::Partial, Some(&vec2(19.6, 4.5))));
    let none = search(&planner, vec2(2.5, 2.5), Goals { accept_partial: false, ..goals }, SearchSettings::default());
    assert_eq!(none, Route::default());
}

#[test]
fn hopeless_questions_get_an_answer() {
    let (open, solid) = (planner(&walled(20, 20, &[]), 0.4), planner(&walled(20, 20, &[[0, 0, 20, 20]]), 0.4));
    assert_eq!(solid.route(Vec2::ONE, Vec2::splat(9.0), 0.4).status, RouteStatus::Unreachable);
    assert_eq!(solid.nearest_free(Vec2::ONE, 0.4), None);
    for bad in [Vec2::NAN, Vec2::INFINITY] {
        assert_eq!(open.route(bad, Vec2::ONE, 0.4).status, RouteStatus::Unreachable);
        assert_eq!(open.route(Vec2::ONE, bad, 0.4).status, RouteStatus::Unreachable);
    }
    assert_eq!(open.route(Vec2::ONE, Vec2::splat(1e30), 0.4).status, RouteStatus::Partial);
    assert_eq!(open.nearest_free(Vec2::splat(-1e30), 0.4), Some(Vec2::splat(0.4)));
}

#[test]
fn the_nearest_of_several_goals_is_the_nearest_by_foot() {
    let planner = planner(&walled(60, 40, &[[12, 0, 1, 38]]), 0.4);
    let goals = Goals {
        points: [vec2(14.5, 2.5), vec2(2.5, 25.5), vec2(50.5, 2.5)][..].into(),
        ..Goals::point(Vec2::ZERO, 0.4)
    };
    for settings in [SearchSettings::default(), astar()] {
        assert_eq!(search(&planner, vec2(10.5, 2.5), goals.clone(), settings).waypoints.last(), Some(&vec2(2.5, 25.5)));
    }
}

#[test]
fn a_slope_penalty_goes_round_a_hill() {
    let mut grid = walled(60, 40, &[]);
    grid.set_heights(|cell| (10.0 - (cell - IVec2::new(30, 20)).as_vec2().length()).max(0.0)).unwrap();
    let nearest_to_the_top = |slope| {
        let route = Planner::new(&grid, 0.4, &Profile { slope, ..Profile::default() }).route(
            vec2(5.5, 20.5),
            vec2(55.5, 20.5),
            0.4,
        );
        route.waypoints.iter().map(|point| (point.y - 20.5).abs()).fold(0.0, f32::max)
    };
    assert!(nearest_to_the_top(0.0) < 0.1 && nearest_to_the_top(3.0) > 8.0);
}

#[test]
fn links_are_taken_only_the_way_that_they_lead() {
    let mut grid = walled(100, 20, &[[30, 0, 1, 20], [60, 0, 1, 20]]);
    let down = grid.add_link(Link::one_way(IVec2::new(25, 5), IVec2::new(35, 5))).unwrap();
    let ladder = grid.add_link(Link::two_way(IVec2::new(90, 15), IVec2::new(55, 15))).unwrap();
    let planner = planner(&grid, 0.4);
    let [west, middle, east] = [5.5, 45.5, 95.5].map(|x| vec2(x, 10.5));
    for settings in [SearchSettings::default(), astar()] {
        let links = |from, to| {
            let route = search(&planner, from, Goals::point(to, 0.4), settings).smoothed(planner.floor(), 0.4);
            assert_eq!(planner.is_reachable(from, to, 0.4), route.status == RouteStatus::Found);
            (route.status, route.hops.iter().map(|hop| (hop.link, route.waypoints[hop.waypoint].x)).collect::<Vec<_>>())
        };
        assert_eq!(links(west, east), (RouteStatus::Found, vec![(down, 25.5), (ladder, 55.5)]));
        assert_eq!(links(east, middle), (RouteStatus::Found, vec![(ladder, 90.5)]));
        assert_eq!(links(middle, west), (RouteStatus::Partial, vec![]));
    }
}

#[test]
fn random_points_cover_just_what_is_reachable() {
    let planner = planner(&walled(200, 200, &[[4, 0, 1, 5], [0, 4, 5, 1]]), 0.4);
    let (dice, pen) = (&mut dice(1), Area::new(0, 0, 4, 4));
    let mut draw =
        |from: Vec2| (0..200).map(|_| planner.random_reachable(from, dice).unwrap().as_ivec2()).collect::<Vec<_>>();
    let inside = draw(Vec2::ONE);
    assert!(inside.iter().all(|&cell| pen.contains(cell)) && pen.cells().all(|cell| inside.contains(&cell)));
    assert!(draw(Vec2::splat(6.0)).iter().all(|&cell| !pen.grown(1).contains(cell)));
}
