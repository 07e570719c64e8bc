use super::*;

#[test]
fn map_prints_moving_ai_text() {
    let folder = Folder::new();
    folder.write("plain.txt", ".#~\r\n=%.\r\n");
    assert_eq!(folder.text("map gap.map"), GAP);
    assert_eq!(folder.text("map plain.txt"), "type octile\nheight 2\nwidth 3\nmap\n.@@\n...\n");
    assert_eq!(folder.text("map plain.txt --plain"), ".#~\n=%.\n");

    folder.write("ragged.txt", "...\n..\n");
    folder.refuses("map ragged.txt", 1, "ragged.txt: line 2");
    folder.refuses("map absent.map", 1, "absent.map");
    folder.refuses("map gap.map --layer Walls", 1, "no layers");
}

#[test]
fn maze_prints_a_seeded_tree_of_rooms() {
    let folder = Folder::new();
    for generator in ["backtracker", "prim", "division"] {
        let maze = |seed| folder.text(&format!("maze --generator {generator} --size 7x4 --seed {seed}"));
        assert!(maze(1).starts_with("type octile\nheight 9\nwidth 15\nmap\n"));
        assert_eq!(maze(1).matches('.').count(), 2 * 7 * 4 - 1);
        assert!(maze(1) == maze(1) && maze(1) != maze(2));
    }
    folder.refuses("maze --size 5000x5000", 1, "not supported");
}

#[test]
fn gallery_prints_files_that_run_as_the_built_in_ones_do() {
    let folder = Folder::new();
    assert_eq!(folder.text("gallery").lines().count(), throng::scenario::gallery().len());
    folder.write("copy.toml", folder.text("gallery town"));
    assert_eq!(folder.json("run copy.toml --ticks 9")["state_hash"], folder.json("run town --ticks 9")["state_hash"]);
}
