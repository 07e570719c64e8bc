//! The navigation mesh, against the grid.

use bevy::math::Vec2;
use throng::grid::{Profile, Terrain, centre_of};
use throng::lab::navmesh::NavMesh;
use throng::search::{Planner, RouteStatus};

use super::{below, cases, scattered};

#[test]
fn it_finds_a_clear_taut_route_just_where_the_grid_does() {
    let (mut ours, mut grids) = (0.0, 0.0);
    for (seed, mut rng) in cases(60) {
        let mut terrains = vec![Terrain::GROUND; 2 + seed as usize % 12];
        terrains.push(Terrain::WALL);
        let grid = scattered(&mut rng, 24, 17, &terrains);
        let planner = Planner::new(&grid, 0.4, &Profile::default());
        let (mesh, floor) = (NavMesh::new(planner.floor(), 0.4), planner.floor());
        let free: Vec<_> = grid.area().cells().filter(|&cell| grid.is_free(cell)).map(centre_of).collect();
        for _ in 0..30 {
            let [from, to] = [(); 2].map(|()| free[below(&mut rng, free.len())]);
            let (route, on_grid) = (mesh.route(from, to), planner.route(from, to, 0.4));
            assert_eq!(route.is_some(), on_grid.status == RouteStatus::Found, "seed {seed}: {from} to {to}");
            let Some(route) = route else { continue };
            assert_eq!([route[0], route[route.len() - 1]], [from, to]);
            assert!(route.windows(2).all(|leg| floor.is_clear(leg[0], leg[1], 0.4)), "seed {seed}: {route:?}");
            let is_held =
                |&[a, b, c]: &[Vec2; 3]| !floor.is_clear(b.move_towards(a, 0.1), b.move_towards(c, 0.1), 0.403);
            assert!(route.array_windows().all(is_held), "seed {seed}: {route:?}");
            ours += route.windows(2).map(|leg| f64::from(leg[0].distance(leg[1]))).sum::<f64>();
            grids += on_grid.length();
        }
    }
    assert!((0.95..1.1).contains(&(ours / grids)), "{}", ours / grids);
}
