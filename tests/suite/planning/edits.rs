use glam::vec2;
use rand::RngExt;
use throng::grid::{Area, Floor, Link, Profile, Terrain};
use throng::search::*;

use super::{assert_clears_walls, dijkstra, fits, random_area, random_cell, random_grid};
use crate::game::{dice, walled, with};

#[test]
fn a_repaired_planner_answers_like_a_fresh_one() {
    let (mut repaired_cost, mut fresh_cost) = (0.0, 0.0);
    for seed in 0..60 {
        let dice = &mut dice(seed);
        let (mut grid, radius) = (random_grid(dice), [0.4, 0.4, 0.9, 1.4][seed as usize % 4]);
        grid.take_changes();
        let mut planner = Planner::new(&grid, radius, &Profile::default());
        for _ in 0..25 {
            for _ in 0..dice.random_range(1..4) {
                let mut area = random_area(&grid, 5, dice);
                area.max[dice.random_range(0..2_u32) as usize] += dice.random_range(0..2) * 40;
                match dice.random_range(0..5) {
                    0 => grid.block(area),
                    1 => grid.unblock(area),
                    2 if seed % 4 == 1 => grid.paint(area, Terrain::SWAMP),
                    _ => grid.clear(area),
                }
            }
            let changes = grid.take_changes();
            planner.repair(&grid, &changes);
            let fresh = Planner::new(&grid, radius, &Profile::default());
            let cells = (0..12).map(|_| random_cell(&grid, dice));
            let spots: Vec<_> = cells.filter(|&spot| fits(&grid, spot, Floor::span_of(radius))).collect();
            let Some(&start) = spots.first() else { continue };
            let (costs, from) = (dijkstra(&grid, start, radius), planner.floor().centre(start));
            for &goal in &spots {
                let to = planner.floor().centre(goal);
                let route = planner.route(from, to, radius);
                assert_eq!(planner.region(start) == planner.region(goal), costs(goal).is_some(), "seed {seed}");
                assert_eq!(route.status == RouteStatus::Found, costs(goal).is_some(), "seed {seed}");
                assert_clears_walls(&grid, &route, radius);
                repaired_cost += route.cost(planner.floor());
                fresh_cost += fresh.route(from, to, radius).cost(fresh.floor());
            }
        }
    }
    assert!(fresh_cost > 10_000.0 && repaired_cost < fresh_cost * 1.005, "{repaired_cost} against {fresh_cost}");
}

#[test]
fn links_come_and_go() {
    for seed in 0..40 {
        let dice = &mut dice(seed);
        let (mut grid, mut links) = (random_grid(dice), Vec::new());
        let mut planner = Planner::new(&grid, 0.4, &Profile::default());
        for _ in 0..15 {
            let link =
                Link { two_way: dice.random(), ..Link::one_way(random_cell(&grid, dice), random_cell(&grid, dice)) };
            match dice.random_range(0..4) {
                0 if !links.is_empty() => _ = grid.remove_link(links.remove(0)),
                1 => grid.block(random_area(&grid, 12, dice)),
                _ => links.push(grid.add_link(link).unwrap()),
            }
            let changes = grid.take_changes();
            planner.repair(&grid, &changes);
            let [from, to] = [(); 2].map(|()| planner.floor().centre(random_cell(&grid, dice)));
            let mut exact = Search::default();
            exact.aim(Goals::point(to, 0.4), with(SearchSettings::default(), |it| it.algorithm = Algorithm::Astar));
            let (route, exact) = (planner.route(from, to, 0.4), exact.finish(&planner, from));
            // A goal in a wall may have several sides that are as near.
            let [ours, best] = [&route, &exact]
                .map(|it| (it.status, it.waypoints.last().map(|end| (end.distance(to) * 100.0).round())));
            assert_eq!(ours, best, "seed {seed}");
            assert!(route.cost(planner.floor()) <= exact.cost(planner.floor()) * 1.25 + 4.0, "seed {seed}");
        }
    }
}

#[test]
fn a_paused_search_never_answers_through_a_wall_built_meanwhile() {
    for algorithm in [Algorithm::Auto, Algorithm::Astar] {
        let mut grid = walled(200, 60, &[[100, 0, 1, 10], [100, 14, 1, 40]]);
        let (mut planner, mut search) = (Planner::new(&grid, 0.4, &Profile::default()), Search::default());
        let settings = with(SearchSettings::default(), |it| it.algorithm = algorithm);
        search.aim(Goals::point(vec2(190.5, 12.5), 0.4), settings);
        let budget = if algorithm == Algorithm::Auto { 10 } else { 150 };
        assert_eq!(search.advance(&planner, vec2(5.5, 12.5), &mut { budget }), Progress::Paused);
        grid.block(Area::new(100, 10, 1, 4));
        let changes = grid.take_changes();
        planner.repair(&grid, &changes);
        let route = search.finish(&planner, vec2(5.5, 12.5));
        assert_eq!(route.status, RouteStatus::Found);
        assert_clears_walls(&grid, &route, 0.4);
    }
}
