use serde_json::json;
use throng::scenario::gallery;

use super::*;

const SCENE: &str = "map = '../gap.map'
seconds = 14
[[group]]
radius = 0.4
speed = 3.0
starts = [[0.5, 0.5], [2.5, 2.5]]
goals = [[6.5, 0.5], [8.5, 3.5]]
[[group]]
starts = [[0.5, 4.5]]
[[event]]
at = 0
block = [4, 4, 1, 1]
[[event]]
at = 6
clear = [4, 0, 1, 5]";

#[test]
fn a_scene_is_reported_and_traced() {
    let folder = Folder::new();
    folder.write("scenes/a.toml", SCENE);
    let report = folder.json("run scenes/a.toml --trace t.csv --trace-every 30");
    assert_eq!([&report["agents"], &report["ticks"], &report["arrived"]], [3, 420, 2]);
    assert_numbers(&report, "tick_ms/mean tick_ms/p50 tick_ms/p99 tick_ms/max stage_ms/avoid searches cache_hits");
    assert_numbers(&report, "route_wait_ticks/p50 route_wait_ticks/p99 route_wait_ticks/max");
    assert!(folder.text("run scenes/a.toml").contains(report["state_hash"].as_str().unwrap()));

    let trace = folder.read("t.csv");
    assert!(trace.starts_with("time,agent,x,y\n0.000000,0,0.5000,0.5000\n0.000000,1,2.5000,2.5000\n"));
    let numbers = |row: &str| row.split(',').map(|field| field.parse().unwrap()).collect();
    let rows: Vec<Vec<f32>> = trace.lines().skip(1).map(numbers).collect();
    assert_eq!(rows.len(), 3 * 15);
    for (index, row) in rows.iter().enumerate() {
        assert_eq!(row[..2], [(index / 3) as f32, (index % 3) as f32]);
        assert!(row[0] > 6.0 || row[2] < 4.0, "the way is shut until then");
    }
    assert!((rows[42][2] - 6.5).abs() < 0.3 && (rows[42][3] - 0.5).abs() < 0.3);
}

#[test]
fn a_bare_map_is_wandered_by_the_seed() {
    let folder = Folder::new();
    let run = |options: &str| folder.json(&format!("run gap.map --agents 4 {options}"));
    let report = run("--ticks 600");
    assert_eq!([&report["agents"], &report["arrived"]], [4, 4]);
    assert!(report["arrivals"].as_u64() > Some(8));
    assert_eq!(run("--ticks 3 --realtime")["state_hash"], run("--ticks 3")["state_hash"]);
    assert_ne!(run("--ticks 3 --seed 1")["state_hash"], run("--ticks 3")["state_hash"]);
    assert_eq!(folder.json("run valley --agents 7 --ticks 0")["agents"], 7);
}

#[test]
fn threads_and_simd_do_not_change_the_result() {
    let folder = Folder::new();
    let hash =
        |options: &str| folder.json(&format!("run valley --agents 6000 --ticks 60 {options}"))["state_hash"].clone();
    let one = hash("--threads 1");
    ["--threads 2", "--threads 8", "--simd off", ""].into_iter().for_each(|it| assert_eq!(hash(it), one, "{it}"));
}

/// Runs `first` ticks and then `second`, in one process and in two. Returns the report in between.
fn assert_resumes(folder: &Folder, scene: &str, first: u32, second: u32) -> Value {
    let between = folder.json(&format!("run {scene} --ticks {first} --save s.bin"));
    let resumed = folder.json(&format!("run --resume s.bin --ticks {second} --save s.bin"));
    let unbroken = folder.json(&format!("run {scene} --ticks {}", first + second));
    for key in ["state_hash", "agents", "seconds", "arrivals", "states", "searches", "cache_hits"] {
        assert_eq!(resumed[key], unbroken[key], "{key} of {scene} after {first} ticks");
    }
    between
}

#[test]
fn every_built_in_scenario_resumes_exactly() {
    let folder = Folder::new();
    for exhibit in gallery() {
        assert_resumes(&folder, exhibit.name, 0, 20);
        assert_resumes(&folder, exhibit.name, 401, 500);
    }
}

#[test]
fn pending_searches_and_events_to_come_resume_exactly() {
    let folder = Folder::new();
    folder.write("slow.toml", "[scheduler]\nexpansions_per_tick = 300\n[search]\nalgorithm = 'astar'");
    let between = assert_resumes(&folder, "valley --agents 50 --settings slow.toml", 40, 200);
    assert!(between["states"]["planning"].as_u64() > Some(10));

    folder.write("scenes/a.toml", SCENE);
    assert_resumes(&folder, "scenes/a.toml", 100, 200);
    assert_eq!(folder.json("run --resume s.bin")["ticks"], json!(120));
}

#[test]
fn a_damaged_snapshot_is_refused() {
    let folder = Folder::new();
    folder.text("run gap.map --agents 3 --ticks 5 --save s.bin");
    let mut bytes = folder.bytes("s.bin");
    folder.write("cut.bin", &bytes[..bytes.len() / 2]);
    bytes[100] ^= 1;
    folder.write("flipped.bin", bytes);
    folder.refuses("run --resume cut.bin", 1, "cut.bin: the snapshot is damaged");
    folder.refuses("run --resume flipped.bin", 1, "flipped.bin: the snapshot is damaged");
    folder.refuses("run --resume gap.map", 1, "gap.map: it is not a Throng snapshot");
}

#[test]
fn bad_input_is_named_and_costs_no_file() {
    let folder = Folder::new();
    folder.write("bad.toml", "map = 'gap.map'\n[[group]]\ncount = 1\nradius = 0");
    folder.write("lost.toml", "\nmap = 'absent.map'");
    folder.write("rock.txt", "###");
    folder.write("settings.toml", "[scheduler]\njobs_per_tick = 0");
    folder.write("old.csv", "kept");
    folder.refuses("run bad.toml --trace old.csv --json", 1, "bad.toml: line 4: group[0].radius");
    folder.refuses("run lost.toml", 1, "lost.toml: line 2: map: absent.map");
    folder.refuses("run absent.toml", 1, "absent.toml");
    folder.refuses("run rock.txt", 1, "rock.txt: the map is all wall");
    folder.refuses("run gap.map --agents 2000001", 1, "the most is 2000000");
    folder.refuses("run gap.map --settings settings.toml", 1, "settings.toml: the setting scheduler.jobs_per_tick");
    // These would run for days if the path were not tried first.
    for output in ["--save absent/s.bin", "--trace absent/t.csv", "--save .", "--trace gap.map"] {
        folder.refuses(&format!("run gap.map --ticks 99999999999 {output}"), 1, "cannot be written");
    }
    assert_eq!((folder.read("old.csv").as_str(), folder.read("gap.map").as_str()), ("kept", GAP));
    assert_eq!(std::fs::read_dir(folder.0.path()).unwrap().count(), 6);
}

#[test]
fn a_snapshot_of_an_earlier_release_plays_to_its_end_with_a_note() {
    let folder = Folder::new();
    folder.write("1.bin", include_bytes!("../../snapshots/1.bin"));
    let output = folder.command("run --resume 1.bin --ticks 2400 --json").output().unwrap();
    assert!(String::from_utf8_lossy(&output.stderr).starts_with("note: another version wrote 1.bin"));
    let states = &serde_json::from_slice::<Value>(&output.stdout).unwrap()["states"];
    assert_eq!((&states["arrived"], &states["idle"]), (&json!(51), &json!(1)));
}
