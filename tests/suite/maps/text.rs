use glam::IVec2;
use throng::grid::{Area, Grid, Terrain};
use throng::maps::{Benchmark, BenchmarkQuery, from_text, load_benchmark, to_movingai, to_text};

use super::{assert_says, folder, load, show};

const MOVING_AI: &str = "type octile\nheight 2\nwidth 4\nmap\n.GS@\nOTW.\n";

#[test]
fn moving_ai_is_read_however_it_was_saved() {
    for text in [
        MOVING_AI.to_owned(),
        MOVING_AI.trim().replace('\n', "\r\n"),
        MOVING_AI.replace('\n', "\r"),
        format!("\u{feff}\n{}", MOVING_AI.replace('\n', " \t\n\n")),
        MOVING_AI.to_uppercase().replace(' ', "\t "),
        MOVING_AI.replace("height 2\nwidth 4", "width 4\nheight 2"),
    ] {
        assert_eq!(load(&[("a.map", text)], None, None), "...# ##~.");
    }
}

#[test]
fn plain_text_may_be_indented_or_use_digits_or_spaces() {
    assert_eq!(show(from_text("\n    .#@\n    =~%\n  ")), ".## =~%");
    assert_eq!(show(from_text("010\n001")), ".#. ..#");
    assert_eq!(show(from_text("####\r\n  # \r\n# ##")), "#### ..#. #.##");
    assert_eq!(show(from_text("\n  ###  \n\n  # # \n     \n  ###\n       ")), "### #.# ... ###");
}

#[test]
fn any_line_end_gives_the_same_rows_and_line_numbers() {
    for end in ["\n", "\r\n", "\r"] {
        assert_eq!(show(from_text(&[".#", "=~", ""].join(end))), ".# =~");
        assert_eq!(show(from_text(&["###", "# #", "###"].join(end))), "### #.# ###");
        assert_says(&show(from_text(&["...", "", ".."].join(end))), "line 3: this row has 2 cells");
        let benchmark: Benchmark = ["version 1", "", "0 a.map 9 8 1 2 3 4 5"].join(end).parse().unwrap();
        assert_eq!(benchmark.queries[0].line, 3);
    }
}

#[test]
fn written_maps_read_back() {
    let mut grid = Grid::from_fn(7, 3, |cell| Terrain((cell.x + cell.y) as u8 % 5)).unwrap();
    grid.block(Area::new(0, 0, 1, 1));
    let (plain, moving_ai) = (from_text(&to_text(&grid)).unwrap(), from_text(&to_movingai(&grid)).unwrap());
    assert_eq!([plain.size(), moving_ai.size()], [grid.size(); 2]);
    for cell in grid.area().cells() {
        assert_eq!(plain.terrain(cell), grid.terrain(cell));
        assert_eq!(moving_ai.is_free(cell), grid.is_free(cell));
    }
}

#[test]
fn bad_maps_are_refused_with_file_and_line() {
    for (text, message) in [
        (" \n\n".to_owned(), "the map is empty"),
        ("...\n\n..\n".into(), "line 3: this row has 2 cells, but the map is 3 wide"),
        ("..\n.é".into(), "line 2: cell 2 is 'é'"),
        ("0 1\n1 0".into(), "line 1: cell 2 is ' '"),
        (".".repeat(8193), "a map of 8193×1 cells is not supported"),
        (".\n".repeat(8193), "line 8193: the map must end after 8192 rows"),
        (MOVING_AI.replace('2', "99999999999"), "line 2: the height is 99999999999, but must be 1 to 8192"),
        (MOVING_AI.replace('4', "0"), "line 3: the width is 0"),
        (MOVING_AI.replace('2', "3"), "line 6: the map ends after 2 of its 3 rows"),
        (MOVING_AI.replace('2', "1"), "line 6: the map must end after 1 rows"),
        (MOVING_AI.replace("width 4\n", ""), "line 3: the header needs a width"),
        (MOVING_AI.replace("map\n", ""), "line 4: expected type, height, width or map"),
    ] {
        assert_says(&load(&[("a.map", text)], None, None), &format!("a.map: {message}"));
    }
    assert_says(&load(&[("a.map", b"..\n\xff.")], None, None), "a.map: line 2: this is not UTF-8");
    assert_says(&load(&[("a.map", MOVING_AI)], Some("Walls"), None), "has no layers");
    assert_says(&show(throng::maps::load("nowhere.map")), "nowhere.map: ");
}

#[test]
fn a_cut_off_map_is_never_taken_for_a_whole_one() {
    for length in "type".len()..MOVING_AI.trim().len() {
        assert!(from_text(&MOVING_AI[..length]).is_err(), "{length}");
    }
}

#[test]
fn benchmarks_take_tabs_spaces_and_folders() {
    let text = "\u{feff}version 1.0\r\n0\tmaps/my maps/a.map\t9\t8\t1\t2\t3\t4\t2.83\r\n\r\n7 a.map 9 8 8 7 0 0 0";
    let benchmark = load_benchmark(folder(&[("a.scen", text)]).path().join("a.scen")).unwrap();
    let queries = vec![
        BenchmarkQuery { start: IVec2::new(1, 2), goal: IVec2::new(3, 4), optimum: 2.83, line: 2 },
        BenchmarkQuery { start: IVec2::new(8, 7), goal: IVec2::ZERO, optimum: 0.0, line: 4 },
    ];
    assert_eq!(benchmark, Benchmark { map: "a.map".into(), queries });
}

#[test]
fn bad_benchmarks_are_refused() {
    for (rows, message) in [
        ("", "no queries"),
        ("0 a.map 9 8 1 2 3 4", "line 2: expected 9 fields"),
        ("0 a.map 9 8 1 2 3 8 1", "line 2: the cell (3, 8) is outside"),
        ("0 a.map 9 8 -1 2 3 4 1", "line 2: expected a whole number"),
        ("0 a.map 9 8 1 2 3 4 NaN", "line 2: expected a length"),
        ("0 a.map 9 8 1 2 3 4 1\n0 b.map 9 8 1 2 3 4 1", "line 3: this query is on b.map"),
    ] {
        assert_says(&format!("version 1\n{rows}").parse::<Benchmark>().unwrap_err().to_string(), message);
    }
}
