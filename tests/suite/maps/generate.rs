use glam::IVec2;
use throng::grid::{Area, Grid, Terrain};
use throng::maps::generate::{Generator, Kind};
use throng::maps::to_text;

use super::assert_says;

const MAZES: [Kind; 3] = [Kind::Backtracker, Kind::Prim, Kind::Division];

/// How many separate parts the places have where a square of `side` cells `fits`.
fn parts(grid: &Grid, side: i32, fits: impl Fn(IVec2) -> bool) -> usize {
    let stands = |cell: &IVec2| Area::new(cell.x, cell.y, side, side).cells().all(&fits);
    let mut left: std::collections::BTreeSet<_> = grid.area().cells().filter(stands).map(<[i32; 2]>::from).collect();
    let mut parts = 0;
    while let Some(first) = left.pop_first() {
        let mut stack = vec![first];
        while let Some([x, y]) = stack.pop() {
            stack.extend([[x + 1, y], [x - 1, y], [x, y + 1], [x, y - 1]].into_iter().filter(|next| left.remove(next)));
        }
        parts += 1;
    }
    parts
}

/// The steps between free cells, past those that a tree would have.
fn cycles(grid: &Grid) -> usize {
    let free = || grid.area().cells().filter(|&cell| grid.is_free(cell));
    free().flat_map(|cell| IVec2::AXES.map(|step| cell + step)).filter(|&next| grid.is_free(next)).count() + 1
        - free().count()
}

#[test]
fn perfect_mazes_are_trees_over_every_room() {
    for (kind, seed) in MAZES.into_iter().flat_map(|kind| (0..8).map(move |seed| (kind, seed))) {
        for [width, height] in [[1, 1], [1, 9], [7, 1], [2, 2], [23, 14]] {
            let grid = Generator { seed, ..Generator::new(kind, width, height) }.build().unwrap();
            assert_eq!(grid.size().as_uvec2(), [2 * width + 1, 2 * height + 1].into());
            assert_eq!(to_text(&grid).matches('.').count() as u32, 2 * width * height - 1);
            assert_eq!((parts(&grid, 1, |cell| grid.is_free(cell)), cycles(&grid)), (1, 0), "{kind:?} {seed}");
        }
    }
}

#[test]
fn loops_open_their_share_of_the_walls() {
    for kind in MAZES {
        let cycles = |loops| cycles(&Generator { loops, ..Generator::new(kind, 41, 41) }.build().unwrap());
        assert!((340..460).contains(&cycles(0.25)));
        assert_eq!(cycles(1.0), 1600);
    }
}

#[test]
fn every_level_is_connected_by_ways_of_the_corridor_width() {
    for seed in 0..150u32 {
        let (kind, corridor) = (Kind::ALL[seed as usize % 5], 1 + seed % 7);
        let size = [seed * 37, seed * 53].map(|n| if kind.is_maze() { 1 + n % 11 } else { corridor + 2 + n % 131 });
        let generator =
            Generator { kind, size, seed: seed.into(), corridor: Some(corridor), loops: (seed % 3) as f32 / 4.0 };
        let grid = generator.build().unwrap();
        let is_way =
            |cell| if kind == Kind::Terrain { grid.terrain(cell) == Terrain::ROAD } else { grid.is_free(cell) };
        assert_eq!(parts(&grid, 1, |cell| grid.is_free(cell)), 1, "{generator:?}");
        assert_eq!(parts(&grid, corridor as i32, is_way), 1, "{generator:?}");
    }
}

#[test]
fn open_land_has_every_terrain() {
    let text = to_text(&Generator::new(Kind::Terrain, 256, 256).build().unwrap());
    assert!(".#=%~".chars().all(|symbol| text.matches(symbol).count() > 600));
}

#[test]
fn the_strokes_replay_the_level_that_the_seed_picks() {
    for kind in Kind::ALL {
        let generator = Generator { seed: 5, loops: 0.1, ..Generator::new(kind, 90, 70) };
        let mut carving = generator.carve().unwrap();
        carving.strokes.iter().for_each(|&(area, terrain)| carving.start.paint(area, terrain));
        assert_eq!(to_text(&carving.start), to_text(&generator.build().unwrap()));
        assert_ne!(to_text(&carving.start), to_text(&Generator { seed: 6, ..generator }.build().unwrap()));
    }
}

#[test]
fn a_long_maze_needs_little_stack() {
    for kind in MAZES {
        let build = move || Generator::new(kind, 300, 300).build().unwrap().size();
        assert_eq!(std::thread::Builder::new().stack_size(64 << 10).spawn(build).unwrap().join().unwrap().x, 601);
    }
}

#[test]
fn descriptions_come_from_toml_and_are_checked() {
    let build = |text: &str| toml::from_str::<Generator>(text).unwrap().build();
    assert_eq!(build("kind = 'prim'\nsize = [4, 2]\ncorridor = 3\nloops = 1").unwrap().size(), IVec2::new(17, 9));
    for (text, message) in [
        ("kind = 'prim'\nsize = [0, 2]", "at least 1 room"),
        ("kind = 'prim'\nsize = [4000000000, 2]", "8000000001×5 cells is not supported"),
        ("kind = 'rooms'\nsize = [5, 50]", "at least the corridor width plus 2"),
        ("kind = 'rooms'\nsize = [50, 50]\ncorridor = 0", "1 to 64"),
        ("kind = 'terrain'\nsize = [50, 50]\nloops = nan", "0 to 1"),
    ] {
        assert_says(&build(text).unwrap_err().to_string(), message);
    }
}
