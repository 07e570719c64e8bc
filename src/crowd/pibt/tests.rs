use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};

use super::*;
use crate::grid::{Grid, Profile, Terrain, cell_of, centre_of};
use crate::search::Planner;

/// Where bodies on `cells` are after one move along their routes. Those from `frozen` on stay put.
fn step(cells: &[IVec2], routes: &[Vec<Vec2>], frozen: usize, floor: &Floor, throw: u32) -> Vec<IVec2> {
    let mover = |(index, (&cell, waypoints)): (usize, (&IVec2, _))| Mover {
        id: index as u32,
        position: centre_of(cell),
        aim: centre_of(cell),
        waypoints,
        floor,
        group: 0,
        is_frozen: index >= frozen,
        has_arrived: false,
        is_making_progress: true,
    };
    let moves = solve(cells.iter().zip(routes.iter().map(Vec::as_slice)).enumerate().map(mover).collect(), throw);
    moves.iter().zip(cells).map(|(its_move, &cell)| its_move.aim.map_or(cell, cell_of)).collect()
}

fn routes(cells: &[IVec2], goals: &[IVec2], planner: &Planner) -> Vec<Vec<Vec2>> {
    cells.iter().zip(goals).map(|(&from, &to)| planner.route(centre_of(from), centre_of(to), 0.5).waypoints).collect()
}

#[test]
fn moves_never_collide_swap_or_enter_a_wall() {
    for seed in 0..40 {
        let dice = &mut Xoshiro256PlusPlus::seed_from_u64(seed);
        let grid =
            Grid::from_fn(9, 9, |_| if dice.random_bool(0.25) { Terrain::WALL } else { Terrain::GROUND }).unwrap();
        let planner = Planner::new(&grid, 0.4, &Profile::default());
        let mut free: Vec<IVec2> = grid.area().cells().filter(|&cell| grid.is_free(cell)).collect();
        let [mut cells, goals] = [(); 2].map(|()| free.partial_shuffle(dice, 30).0.to_vec());
        for throw in 0..20 {
            let next = step(&cells, &routes(&cells, &goals, &planner), 27, planner.floor(), throw);
            for (me, (&from, &to)) in cells.iter().zip(&next).enumerate() {
                assert!(grid.is_free(to) && from.manhattan_distance(to) <= u32::from(me < 27), "seed {seed}");
                let clashes = |other: usize| next[other] == to || (cells[other], next[other]) == (to, from);
                assert!(!(0..me).any(clashes), "seed {seed}: {me} from {from} to {to}");
            }
            cells = next;
        }
    }
}

#[test]
fn the_most_senior_crosses_a_crowded_room_without_losing_a_step() {
    let grid = Grid::new(10, 5).unwrap();
    let planner = Planner::new(&grid, 0.4, &Profile::default());
    for seed in 0..20 {
        let mut others: Vec<IVec2> = Area::new(1, 0, 9, 5).cells().collect();
        others.shuffle(&mut Xoshiro256PlusPlus::seed_from_u64(seed));
        let mut cells = [&[ivec2(0, 2)], &others[..30]].concat();
        let goals = [&[ivec2(9, 2)], &[ivec2(0, 2); 30][..]].concat();
        for throw in 0..9 {
            cells = step(&cells, &routes(&cells, &goals, &planner), usize::MAX, planner.floor(), throw);
        }
        assert_eq!(cells[0], goals[0], "seed {seed}");
    }
}
