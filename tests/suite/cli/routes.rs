use std::f64::consts::SQRT_2;

use serde_json::json;

use super::*;

const ACROSS: &str = "route gap.map --from 0.5,0.5 --to 6.5,0.5";
/// The shortest grid route of `ACROSS`, counted on the map.
const OPTIMUM: f64 = 6.0 + 4.0 * SQRT_2;
const ALGORITHMS: [&str; 7] = ["dfs", "bfs", "bidirectional", "dijkstra", "astar", "dstar-lite", "auto"];

fn grid_length(route: &Value) -> f64 {
    route["grid_length"].as_f64().unwrap()
}

#[test]
fn every_algorithm_joins_the_ends_or_gets_as_near_as_it_can() {
    let folder = Folder::new();
    for algorithm in ALGORITHMS {
        let route = folder.json(&format!("{ACROSS} --algorithm {algorithm}"));
        let waypoints = route["waypoints"].as_array().unwrap();
        assert_eq!(route["status"], "found");
        assert_eq!((&waypoints[0], waypoints.last().unwrap()), (&json!([0.5, 0.5]), &json!([6.5, 0.5])));
        let excess = grid_length(&route) - OPTIMUM;
        assert!(excess > -1e-6 && (excess < 1e-6 || !["dijkstra", "astar", "dstar-lite"].contains(&algorithm)));

        let status = |ends| folder.json(&format!("route gap.map {ends} --algorithm {algorithm}"))["status"].clone();
        assert_eq!(status("--from 0.5,0.5 --to 0.5,0.5"), "found");
        assert_eq!(status("--from 0.5,0.5 --to 8.5,0.5"), "partial");
        assert_eq!(status("--from 2,2 --to 7,4 --radius 0.9"), "partial");
        assert_eq!(status("--from 2,2 --to 7,4 --radius 5"), "unreachable");
    }
}

#[test]
fn options_shape_astar_and_are_not_ignored() {
    let folder = Folder::new();
    let astar = |options: &str| folder.json(&format!("{ACROSS} --algorithm astar {options}"));
    assert_eq!(grid_length(&astar("--neighbours 4 --heuristic manhattan --tie-break straightest")), 14.0);
    assert!(astar("--weight 0")["expansions"].as_u64() > astar("--weight 3")["expansions"].as_u64());
    folder.refuses(&format!("{ACROSS} --weight 2"), 1, "need --algorithm astar");
    folder.refuses(
        "route gap.map --from -1,0 --to 2,2",
        1,
        "gap.map (9×5 cells): --from: the point (-1, 0) is outside",
    );
}

#[test]
fn a_named_algorithm_is_drawn_and_all_can_be_compared() {
    let folder = Folder::new();
    folder.write("row.txt", "#######\n.......\n#######");
    let drawn = folder.text("route row.txt --from 2.5,1.5 --to 5.5,1.5 --algorithm dijkstra");
    assert!(drawn.starts_with("#######\nooS**G.\n#######\n"), "{drawn}");
    assert!(folder.text(ACROSS).starts_with("route      found"));

    let table = folder.text(&format!("{ACROSS} --compare"));
    assert_eq!(table.lines().skip(1).filter_map(|row| row.split(' ').next()).collect::<Vec<_>>(), ALGORITHMS);
    assert_numbers(&folder.json(&format!("{ACROSS} --compare")), "searches/0/peak_frontier searches/6/expansions");
}

#[test]
fn scen_answers_each_query_in_order() {
    let folder = Folder::new();
    let query = |ends: &str, length: f64| format!("0\tmaps/gap.map\t9\t5\t{ends}\t{length}\n");
    folder.write("a.scen", ["version 1\n".into(), query("0 0 6 0", OPTIMUM), query("0 0 8 0", 0.0)].concat());
    for algorithm in ["astar", "dstar-lite"] {
        let report = folder.json(&format!("scen a.scen --algorithm {algorithm} --routes out.jsonl"));
        assert_numbers(&report, "prepare_ms search_us smooth_us");
        assert_eq!((&report["queries"], &report["found"]), (&json!(2), &json!(1)));
        let routes: Vec<Value> = folder.read("out.jsonl").lines().map(|it| serde_json::from_str(it).unwrap()).collect();
        assert!((grid_length(&routes[0]) - OPTIMUM).abs() < 1e-6);
        assert_eq!(routes[1]["status"], "partial");
    }
    assert!(folder.text("scen a.scen").contains("2, of which 1 have a route"));

    folder.write("small.txt", "...");
    folder.write("elsewhere/a.scen", folder.read("a.scen"));
    folder.refuses("scen a.scen --map small.txt", 1, "a.scen: line 2");
    folder.refuses("scen elsewhere/a.scen", 1, "--map");
}
