//! 3D levels on the command line.

use serde_json::{Value, json};

use super::{Folder, assert_numbers};
use crate::levels::files::obj;
use crate::levels::{bridge, triangles};

fn with_bridge() -> Folder {
    let folder = Folder::new();
    folder.write("bridge.obj", obj(&triangles(&bridge())));
    folder
}

#[test]
fn routes_and_queries_have_three_coordinates() {
    let folder = with_bridge();
    let route = folder.json("route bridge.obj --from 30,0,15 --to 30,4,15");
    assert_eq!(route["waypoints"].as_array().unwrap().last(), Some(&json!([30.0, 4.0, 15.0])));
    assert!((45.0..52.0).contains(&route["length"].as_f64().unwrap()));
    assert_eq!(folder.json("route bridge.obj --from 30,0,15 --to 30,4,15 --slope 10")["status"], "partial");
    assert_eq!(folder.json("route bridge.obj --from 30,0,15 --to 30,4,15 --algorithm astar")["status"], "found");
    folder.write("q.csv", "\u{feff}FROM_X, from_y,from_z,to_x,to_y,to_z,length\r\n\r\n30,0,15, 30,4,15,50\r\n \r\n");
    assert_numbers(&folder.json("scen q.csv --map bridge.obj --routes out.jsonl"), "bake_ms prepare_ms length_ratio");
    assert_eq!(serde_json::from_str::<Value>(&folder.read("out.jsonl")).unwrap()["waypoints"], route["waypoints"]);
}

#[test]
fn a_scenario_runs_on_a_level() {
    let folder = with_bridge();
    folder.write("s.toml", "map = 'bridge.obj'\n[[group]]\nstarts = [[30, 0, 15]]\ngoal = [30, 4, 15]");
    assert_eq!(folder.json("run s.toml --trace t.csv --trace-every 900")["arrived"], 1);
    let trace = folder.read("t.csv");
    assert!(
        trace.starts_with("time,agent,x,y,z\n0.000000,0,30.0000,0.0000,15.0000\n") && trace.contains(",4.0000,"),
        "{trace}"
    );
    assert!(folder.json("run bridge.obj --agents 50")["arrived"].as_u64() > Some(45));
}

#[test]
fn what_is_for_the_other_kind_of_map_is_refused() {
    let folder = with_bridge();
    folder.refuses("route bridge.obj --from 1,1 --to 2,0,2", 1, "--from: a point on this map has 3 numbers");
    folder.refuses("route gap.map --from 1,1,1 --to 2,2", 1, "a point on this map has 2 numbers");
    folder.refuses("route bridge.obj --from 1,0,1 --to 200,0,2", 1, "--to: no floor is near");
    folder.refuses("route gap.map --from 1,1 --to 2,2 --step 0.3", 1, "flat map");
    folder.refuses("run gap.map --step 0.3", 1, "it needs a level");
    folder.refuses("run bridge.obj --scale 100", 1, "bridge.obj: the level measures 6000.00");
    folder.write("s.toml", "map = 'bridge.obj'\n[[paint]]\narea = [1, 1, 2, 2]\nterrain = 'wall'");
    folder.refuses("run s.toml", 1, "line 2: paint: a level cannot have it");
}
