//! Guard posts, against known counts and brute force.

use glam::IVec2;
use rand::RngExt;
use throng::grid::{Area, Grid, Terrain};
use throng::lab::guards::{GuardError, GuardPosts};

use super::{below, cases, scattered};

fn sees(grid: &Grid, a: IVec2, b: IVec2) -> bool {
    let way = b - a;
    let in_line = way.x == 0 || way.y == 0 || way.x.abs() == way.y.abs();
    in_line && (0..way.abs().max_element()).all(|step| grid.is_free(a + way.signum() * step))
}

fn is_valid(grid: &Grid, guards: &[IVec2]) -> bool {
    let apart = |(index, &a): (usize, &IVec2)| guards[..index].iter().all(|&b| !sees(grid, a, b));
    guards.iter().all(|&guard| grid.is_free(guard)) && guards.iter().enumerate().all(apart)
}

fn brute_force(grid: &Grid, guards: &[IVec2], cells: &[IVec2], wanted: usize) -> u64 {
    let with = |index: usize| brute_force(grid, &[guards, &[cells[index]]].concat(), &cells[index + 1..], wanted);
    match is_valid(grid, guards) {
        false => 0,
        true if guards.len() == wanted => 1,
        true => (0..cells.len()).map(with).sum(),
    }
}

#[test]
fn open_boards_have_the_known_counts_of_queens() {
    for (side, count) in (1..).zip([1, 0, 0, 2, 10, 4, 40, 92, 352, 724]) {
        assert_eq!(GuardPosts::new(side as usize).count(&Grid::new(side, side).unwrap()), Ok(count));
    }
}

#[test]
fn counts_and_completions_match_brute_force_among_walls() {
    for (seed, mut rng) in cases(300) {
        let grid = scattered(&mut rng, 5, 4, &[Terrain::GROUND, Terrain::GROUND, Terrain::GROUND, Terrain::WALL]);
        let off_limits = Area::new(0, 0, rng.random_range(0..3), 2);
        let cells: Vec<_> = grid.area().cells().filter(|&cell| !off_limits.contains(cell)).collect();
        let posted: Vec<_> = (0..seed % 3).map(|_| cells[below(&mut rng, cells.len())]).collect();
        let guards = posted.len() + below(&mut rng, 6);
        let expected = brute_force(&grid, &posted, &cells, guards);
        let posts = GuardPosts { posted, off_limits: vec![off_limits], seed, ..GuardPosts::new(guards) };

        assert_eq!(posts.check(&grid).is_ok(), is_valid(&grid, &posts.posted), "seed {seed}");
        if let Err(error) = posts.check(&grid) {
            assert_eq!(posts.place(&grid), Err(error));
            continue;
        }
        assert_eq!(posts.count(&grid), Ok(expected), "seed {seed}");
        match posts.place(&grid) {
            Ok(placed) => {
                assert!(placed.len() == guards && placed.starts_with(&posts.posted) && is_valid(&grid, &placed));
                assert!(!placed.iter().any(|&guard| off_limits.contains(guard)));
            }
            Err(error) => assert_eq!((error, expected), (GuardError::Impossible(guards), 0)),
        }
    }
}

#[test]
fn dozens_of_guards_are_scattered_over_a_maze() {
    for (seed, mut rng) in cases(10) {
        // Each room opens to the right or downwards.
        let mut grid = Grid::from_fn(61, 61, |_| Terrain::WALL).unwrap();
        for room in Area::new(0, 0, 30, 30).cells() {
            let right = room.y == 29 || (room.x < 29 && rng.random());
            grid.clear(Area::new(2 * room.x + 1, 2 * room.y + 1, 1 + i32::from(right), 2 - i32::from(right)));
        }
        let posts = GuardPosts { seed, ..GuardPosts::new(60) };
        let guards = posts.place(&grid).unwrap();
        assert!(guards.len() == 60 && is_valid(&grid, &guards));
        for (x, y) in [(0, 0), (30, 0), (0, 30), (30, 30)] {
            assert!(guards.iter().any(|&guard| Area::new(x, y, 31, 31).contains(guard)));
        }
        assert_eq!(posts.place(&grid).unwrap(), guards);
        assert_ne!(GuardPosts { seed: seed + 1, ..posts }.place(&grid).unwrap(), guards);
        assert_eq!(GuardPosts::new(1500).place(&grid), Err(GuardError::Impossible(1500)));
    }
}

#[test]
fn refusals_say_why() {
    let grid = Grid::new(12, 12).unwrap();
    let [a, b, outside] = [IVec2::new(1, 1), IVec2::new(5, 5), IVec2::MAX];
    let check = |posted: &[IVec2]| GuardPosts { posted: posted.to_vec(), ..GuardPosts::new(2) }.check(&grid);
    assert_eq!(check(&[a, b]), Err(GuardError::InSight(a, b)));
    assert_eq!(check(&[outside]), Err(GuardError::BadPost(outside)));
    assert_eq!(check(&[a, a, a]), Err(GuardError::TooManyPosted(3, 2)));
    assert_eq!(GuardPosts { work_limit: 1000, ..GuardPosts::new(12) }.count(&grid), Err(GuardError::GaveUp(1000)));
    assert_eq!(GuardPosts::new(1).place(&Grid::new(1025, 1024).unwrap()), Err(GuardError::MapTooLarge(1025 * 1024)));
}
