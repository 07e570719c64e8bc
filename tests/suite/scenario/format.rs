use throng::prelude::*;

use super::*;

fn refusal(text: &str) -> String {
    Scenario::from_toml(text).and_then(|scenario| Simulation::new(&scenario)).err().expect(text).to_string()
}

#[test]
fn faults_are_named_with_their_line() {
    for (rest, message) in [
        ("secnds = 3", "line 2: unknown field `secnds`"),
        ("seconds = nan", "line 2: seconds: it is NaN"),
        ("version = 2\nfuture = true", "line 2: version: the file is of format 2"),
        ("rows = '..'", "exactly one of"),
        ("layer = 'walls'", "line 2: layer: it needs a `map` file"),
        ("[settings.scheduler]\njobs_per_tick = 0", "line 3: settings.scheduler.jobs_per_tick: it must be at least 1"),
        ("[terrain.swamp]\ncost = 0", "line 2: terrain.swamp: a terrain's cost is 0"),
        ("[terrain.lava]\ncost = 2", "line 2: unknown variant `lava`"),
        ("[[door]]\narea = [1, 1, 1, 1]\nkeys = 0", "line 4: door[0].keys"),
        ("[[link]]\nfrom = [1, 1]\nto = [1, 99]", "line 2: link[0]: the point (1.5, 99.5) is outside"),
        ("[[event]]\nat = 1\nblock = [50, 1, 2, 2]", "line 4: event[0].block: it is outside the map"),
        ("[[event]]\nat = 1", "line 2: event[0]: an event needs exactly one"),
        ("[[event]]\nat = 1\nblock = [1, 1, 2, 2, 2]", "line 4: block: expected 4 numbers, not 5"),
        ("[[obstacle]]\narea = [1, 1, 1, 1]\ngate = { closed = 0, open = 1 }", "line 4: obstacle[0].gate.closed"),
        ("[[obstacle]]\narea = [-2000000000, 0, 2000000005, 1]", "line 3: obstacle[0].area: its edges must be within"),
        ("[[obstacle]]\narea = [1, 1, 1, 1]\nphase = inf", "line 4: obstacle[0].phase: it is inf"),
        ("[[obstacle]]\narea = [1, 1, 1, 1]\nphase = -1", "line 4: obstacle[0].phase: it is -1"),
        (
            "[[group]]\ncount = 1\ngoals = [[1, 1]]\nbehaviour.monster = {}",
            "line 2: group[0]: a group may have only one",
        ),
        ("[[group]]\ncount = 1\nweight = 0", "line 4: group[0].weight: it is 0, but must be 0.000001 to 1000000"),
        ("[[band]]\nup_to = 5\nfrequency = 0\nreaction = 'flee'", "line 2: at least one band"),
        ("[[group]]\ncount = 1\nraduis = 1", "line 4: unknown field `raduis`"),
        ("[[group]]\ncount = 1\n[[group]]\ncount = 1\nradius = 0", "line 6: group[1].radius: it is 0"),
        ("[[group]]\ncount = 1\nspeed = -1", "line 4: group[0].speed: it is -1"),
        ("[[group]]\nradius = 1", "line 2: group[0].count: a group needs either"),
        ("[[group]]\nstarts = [\n[1, 1],\n[nan, 1]]", "line 5: group[0].starts[1]: the point (NaN, 1)"),
        ("[[group]]\nstarts = [[1, 1, 2, 2]]", "line 3: expected 2 numbers, or 3 in a level, not 4"),
        ("[[group]]\ncount = 1\ngoal = [20, 1]", "line 4: group[0].goal: the point (20, 1) is outside"),
        ("[[group]]\nstarts = [[1, 1], [2, 2]]\ngoals = [[3, 3]]", "line 4: group[0].goals: the group has 2 agents"),
        ("[[group]]\ncount = 1\ngoal = [1, 1]\nbehaviour = 'wander'", "line 2: group[0]: a group may have only one"),
        ("[[group]]\ncount = 1\nradius = 9", "line 2: group[0].area: a body of radius 9 fits nowhere"),
        ("[[group]]\ncount = 1\nbehaviour.patrol.stops = [[1, 1]]", "line 4: group[0].behaviour.patrol.stops"),
        ("[[group]]\ncount = 2000000\n[[group]]\ncount = 1", "line 5: group[1].count: that makes 2000001 agents"),
        ("[[group]]\ncount = 9000000000000000000", "but the most is 2000000"),
    ] {
        let said = refusal(&format!("size = [20, 10]\n{rest}"));
        assert!(said.contains(message), "{said:?} lacks {message:?}");
    }
    assert!(refusal("\nrows = '''\n...\n..\n'''").starts_with("line 4: rows: this row has 2 cells"));
    assert!(refusal("rows = '###'\n[[group]]\nstarts = [[1, 0]]").starts_with("line 1: rows: the map is all wall"));
    assert!(refusal("size = [9000, 9000]").starts_with("line 1: size: a map of 9000×9000"));
    assert!(refusal("[dungeon]\nlevels = 0").starts_with("line 2: dungeon.levels"));
    assert!(refusal("").contains("exactly one of"));
}

#[test]
fn too_many_planners_are_refused_before_any_is_made() {
    for (side, most) in [(4096, 32), (20, 1024)] {
        let group = |keys| format!("[[group]]\ncount = 1\nprofile.keys = {keys}\n");
        // The first two share a planner.
        let groups: String = [0].into_iter().chain(0..=most).map(group).collect();
        let said = refusal(&format!("size = [{side}, {side}]\n{groups}"));
        assert!(
            said.contains(&format!("group[{}]: a map of this size has room for at most {most}", most + 1)),
            "{said}"
        );
    }
}

#[test]
fn a_giant_takes_no_more_memory_to_place_than_a_dwarf() {
    let [dwarves, giants] = [0.4, 16.0].map(|radius| {
        let mut simulation = start(&format!("size = [600, 600]\ngroup = [{{ count = 1, radius = {radius} }}]"));
        let group = throng::scenario::Group { count: Some(100), radius, ..default() };
        allocation_counter::measure(|| _ = throng::scenario::spawn_group(simulation.world(), &group).unwrap()).bytes_max
    });
    assert!(giants < 2 * dwarves, "{giants} against {dwarves} bytes");
}

#[test]
fn a_byte_order_mark_and_crlf_change_nothing() {
    let clean = "rows = '''\n......\n..##..\n......\n'''\n[[group]]\ncount = 3\nbehaviour = 'wander'\n";
    let saved = format!("\u{feff}{}", clean.replace('\n', "\r\n"));
    assert_eq!(hash_after(&mut start(&saved), 2), hash_after(&mut start(clean), 2));
}

#[test]
fn scattered_starts_keep_clear_of_walls_obstacles_and_each_other() {
    // The last group is more than its area has cells.
    let mut simulation = start(
        "size = [60, 30]
        paint = [{ area = [10, 0, 3, 20], terrain = 'wall' }]
        obstacle = [{ area = [20, 10, 6, 6] }]
        group = [
            { count = 20, radius = 1.3, area = [0, 0, 40, 30] },
            { count = 400, area = [0, 0, 40, 30] },
            { starts = [[5, 5]], radius = 2 },
            { count = 130, area = [45, 5, 10, 10] },
        ]",
    );
    let bodies: Vec<_> = places(&mut simulation).into_iter().zip(all::<Agent>(&mut simulation)).collect();
    assert_eq!(bodies.len(), 551);
    for (index, (place, agent)) in bodies.iter().enumerate() {
        assert!(
            [Area::new(10, 0, 3, 20), Area::new(20, 10, 6, 6)].iter().all(|it| it.distance(*place) >= agent.radius)
        );
        assert!(bodies[..index].iter().all(|(other, its)| other.distance(*place) >= agent.radius + its.radius));
    }
    assert!(bodies[421..].iter().all(|(place, _)| Area::new(45, 5, 10, 10).distance(*place) == 0.0));
}

#[test]
fn a_group_has_what_its_table_says() {
    let mut simulation = start(
        "size = [40, 20]
        terrain.swamp.cost = 9
        [[group]]
        starts = [[2, 2], [2, 5], [2, 8]]
        goal = [30, 10]
        formation = 'line'
        team = 3
        weight = 2
        layers = 6
        profile = { keys = 5, costs = { water = 2 } }
        [[group]]
        starts = [[5, 15]]
        goal = [30, 15]
        hold = true",
    );
    let profile = Profile::default().with_keys(5).with_cost(Terrain::WATER, 2.0);
    assert_eq!(all::<Agent>(&mut simulation)[0], Agent { weight: 2.0, layers: 6, profile, ..default() });
    assert_eq!(all::<Member>(&mut simulation).iter().map(|member| member.team).collect::<Vec<_>>(), [3, 3, 3, 0]);
    assert_eq!(grid(&mut simulation).ground(Terrain::SWAMP).cost, 9.0);
    play(&mut simulation, 15);
    let [a, b, c, holder] = places(&mut simulation)[..] else { panic!() };
    assert!(a.midpoint(c).distance(b) < 0.3 && b.distance(Vec2::new(30.0, 10.0)) < 0.3, "{a} {b} {c}");
    assert_eq!(holder, Vec2::new(5.0, 15.0));
}

#[test]
fn events_walls_and_gates_keep_time() {
    let mut simulation = start(
        "size = [20, 20]
        event = [{ at = 3, clear = [0, 0, 1, 1] }, { at = 1, block = [0, 0, 1, 1] }]
        obstacle = [
            { area = [5, 5, 1, 1], gate = { closed = 2, open = 1 } },
            { area = [10, 0, 1, 1], slide = { by = [0, 12], seconds = 3 } },
        ]",
    );
    simulation.tick();
    for (event, gate, wall) in [(0, 1, 0), (1, 1, 4), (1, 0, 8), (0, 1, 12), (0, 1, 8), (0, 0, 4)] {
        let grid = grid(&mut simulation);
        let mut expected = [vec![IVec2::ZERO; event], vec![IVec2::splat(5); gate], vec![IVec2::new(10, wall)]].concat();
        expected.sort_by_key(|cell| (cell.y, cell.x));
        assert_eq!(grid.area().cells().filter(|&cell| grid.is_blocked(cell)).collect::<Vec<_>>(), expected);
        play(&mut simulation, 1);
    }
}
