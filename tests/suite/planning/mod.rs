//! The planner without Bevy, against flood fill, Dijkstra and plain geometry.

mod edits;
mod routes;

use std::collections::BTreeSet;

use glam::{IVec2, Vec2};
use rand::{Rng, RngExt};
use throng::grid::{Area, Floor, Grid, Terrain};
use throng::search::Route;

use crate::game::wall_depth;

fn random_area(grid: &Grid, longest: i32, dice: &mut impl Rng) -> Area {
    let cell = random_cell(grid, dice);
    Area::new(cell.x, cell.y, dice.random_range(1..=longest), dice.random_range(1..=longest))
}

fn random_cell(grid: &Grid, dice: &mut impl Rng) -> IVec2 {
    IVec2::new(dice.random_range(0..grid.size().x), dice.random_range(0..grid.size().y))
}

/// Boxes and long thin walls, from a few to so many that the map falls apart.
fn random_grid(dice: &mut impl Rng) -> Grid {
    let mut grid = Grid::new(dice.random_range(1..90), dice.random_range(1..90)).unwrap();
    for _ in 0..dice.random_range(0..=grid.area().count() as u32 / 25) {
        let mut area = random_area(&grid, 3, dice);
        if dice.random_bool(0.2) {
            area.max[dice.random_range(0..2_u32) as usize] += 20;
        }
        grid.paint(area, Terrain::WALL);
    }
    grid
}

fn fits(grid: &Grid, spot: IVec2, span: i32) -> bool {
    Area::new(spot.x, spot.y, span, span).cells().all(|cell| grid.is_free(cell))
}

/// The cost from `start` to every spot, by Dijkstra's search over the grid itself.
fn dijkstra(grid: &Grid, start: IVec2, radius: f32) -> impl Fn(IVec2) -> Option<f32> + use<> {
    let (span, width) = (Floor::span_of(radius), grid.size().x);
    let index = move |spot: IVec2| (spot.y * width + spot.x) as usize;
    let cost = |spot: IVec2| grid.ground(grid.terrain(spot)).cost;
    let mut best = vec![None; grid.area().count()];
    let mut open = BTreeSet::from([(0, start.to_array())]);
    while let Some((bits, spot)) = open.pop_first() {
        let (so_far, spot) = (f32::from_bits(bits), IVec2::from(spot));
        if best[index(spot)].is_none() {
            best[index(spot)] = Some(so_far);
            for next in Area::cell(spot).grown(1).cells() {
                if [next, next.with_x(spot.x), next.with_y(spot.y)].iter().all(|&it| fits(grid, it, span)) {
                    let step = (next - spot).as_vec2().length() * (cost(spot) + cost(next)) / 2.0;
                    open.insert(((so_far + step).to_bits(), next.to_array()));
                }
            }
        }
    }
    move |spot| best[index(spot)]
}

#[track_caller]
fn assert_clears_walls(grid: &Grid, route: &Route, radius: f32) {
    for leg in route.waypoints.windows(2) {
        let samples = (leg[0].distance(leg[1]) * 8.0) as u32 + 1;
        let points = (0..=samples).map(|sample| leg[0].lerp(leg[1], sample as f32 / samples as f32));
        let deepest = points.map(|point: Vec2| wall_depth(grid, point, radius)).fold(0.0, f32::max);
        assert!(deepest < 0.011, "{leg:?} cuts {deepest} of radius {radius} into a wall");
    }
}
