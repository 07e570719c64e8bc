use throng::prelude::*;
use throng::scenario::{self, gallery};

use super::*;

fn through_a_file(simulation: &mut Simulation) -> Simulation {
    start(&Scenario::capture(simulation.world()).unwrap().to_toml())
}

#[test]
fn a_capture_of_any_built_in_scenario_has_its_agents_and_map() {
    for exhibit in gallery() {
        let mut simulation = Simulation::new(&exhibit.scenario()).unwrap();
        play(&mut simulation, 3);
        let mut copy = through_a_file(&mut simulation);
        assert_eq!(places(&mut copy), places(&mut simulation), "{}", exhibit.name);
        assert_eq!(all::<Agent>(&mut copy), all::<Agent>(&mut simulation));
        let [ours, theirs] = [&mut simulation, &mut copy].map(|simulation| {
            let behaviours = Scenario::capture(simulation.world()).unwrap().groups.into_iter().map(|it| it.behaviour);
            simulation.tick();
            (behaviours.collect::<Vec<_>>(), throng::maps::to_movingai(grid(simulation)))
        });
        assert!(ours == theirs, "{}", exhibit.name);
    }
}

#[test]
fn a_capture_keeps_edits_orders_and_events_to_come() {
    let mut simulation = start(
        "size = [30, 10]
        event = [{ at = 0, block = [1, 8, 3, 2] }, { at = 3, clear = [1, 8, 1, 1] }]
        group = [{ starts = [[2, 2]], behaviour = 'wander' }]",
    );
    let agent = member(&mut simulation, 0);
    scenario::release(simulation.world(), agent);
    simulation.world().entity_mut(agent).insert(Destination::point(Vec2::new(25.0, 2.0)));
    simulation.world().spawn((Obstacle::door(Vec2::splat(2.0), 4), Transform::from_xyz(20.0, 8.0, 0.0)));
    grid(&mut simulation).paint(Area::new(10, 5, 2, 2), Terrain::SWAMP);
    grid(&mut simulation).set_door(Area::new(14, 6, 2, 3), 2);
    grid(&mut simulation).add_link(Link::two_way(IVec2::new(28, 9), IVec2::new(6, 9))).unwrap();
    play(&mut simulation, 1);

    let mut copy = through_a_file(&mut simulation);
    for _ in 0..12 {
        let [ours, theirs] = [&mut simulation, &mut copy].map(|simulation| {
            play(simulation, 1);
            let grid = grid(simulation);
            let cells = grid.area().cells().map(|cell| (grid.terrain(cell), grid.is_blocked(cell), grid.lock(cell)));
            (cells.collect::<Vec<_>>(), grid.links().map(|(_, link)| *link).collect::<Vec<_>>())
        });
        assert!(ours == theirs);
    }
    assert!(places(&mut copy)[0].distance(Vec2::new(25.0, 2.0)) < 0.3);
}

/// Plays both on, and compares their blocks and doors after each tick. A wall that is exactly halfway
/// between two cells on a tick may round either way, which the scenes here avoid.
#[track_caller]
fn assert_same_map_for(seconds: u32, mut pair: [&mut Simulation; 2]) {
    for tick in 0..seconds * TICKS_PER_SECOND {
        let [ours, theirs] = pair.each_mut().map(|simulation| {
            simulation.tick();
            let grid = grid(simulation);
            grid.area().cells().map(|cell| (grid.is_blocked(cell), grid.lock(cell))).collect::<Vec<_>>()
        });
        assert!(ours == theirs, "the maps differ after {tick} ticks");
    }
}

#[test]
fn captured_walls_slide_on_and_gates_open_again() {
    for name in ["moving-walls", "town"] {
        let mut simulation = exhibit(name);
        play(&mut simulation, 9);
        let mut copy = through_a_file(&mut simulation);
        assert_same_map_for(32, [&mut simulation, &mut copy]);
    }
}

#[test]
fn a_capture_tells_obstacles_from_the_blocks_and_doors_under_them() {
    let mut simulation = start(
        "size = [20, 10]
        door = [{ area = [3, 0, 1, 2], keys = 1 }, { area = [11, 2, 1, 2], keys = 1 }]
        event = [{ at = 0, block = [2, 0, 1, 2] }, { at = 0, block = [10, 2, 1, 2] }]
        obstacle = [
            { area = [2, 0, 4, 4], gate = { closed = 2, open = 2 } },
            { area = [10, 0, 4, 4], keys = 2, slide = { by = [0, 6], seconds = 7 } },
        ]",
    );
    play(&mut simulation, 1);
    let scenario = Scenario::capture(simulation.world()).unwrap();
    assert_eq!((scenario.doors.len(), scenario.events.len()), (4, 4), "one for each row of each");
    let mut copy = through_a_file(&mut simulation);
    assert_same_map_for(8, [&mut simulation, &mut copy]);
}

#[test]
fn an_obstacle_of_any_phase_is_captured_and_goes_on() {
    let (slide, gate) = ("slide = { by = [0, 7], seconds = 3 }", "gate = { closed = 2, open = 5 }");
    for cycles in ["", slide, gate, &format!("{slide}\n{gate}")] {
        let mut simulation = start(&format!("size = [9, 9]\n[[obstacle]]\narea = [1, 0, 2, 2]\nphase = 1e6\n{cycles}"));
        play(&mut simulation, 9);
        let mut copy = through_a_file(&mut simulation);
        assert_same_map_for(21, [&mut simulation, &mut copy]);
    }
}

#[test]
fn captured_wanderers_keep_their_goals_and_then_wander_on() {
    let goals = |simulation: &mut Simulation| -> Vec<Vec2> {
        all::<Destination>(simulation).iter().flat_map(Destination::points).collect()
    };
    let mut simulation =
        start("size = [30, 30]\ngroup = [{ count = 12, behaviour = 'wander' }, { count = 1, behaviour = 'hero' }]");
    play(&mut simulation, 9);
    let (mut copy, first) = (through_a_file(&mut simulation), goals(&mut simulation));
    assert_eq!((goals(&mut copy), first.len()), (first, 13));
    play(&mut copy, 60);
    assert!(all::<Member>(&mut copy).iter().all(|member| member.arrivals >= 2));

    let fewer = Scenario::capture(simulation.world()).unwrap().with_wanderers(5);
    assert_eq!(scenario::population(Simulation::new(&fewer).unwrap().world()), 6);
}

#[test]
fn the_largest_values_that_load_are_captured_and_load_again() {
    let mut simulation = start(
        "size = [40, 40]
        seed = 18446744073709551615
        seconds = 1e6
        settings.scheduler = { jobs_per_tick = 4294967295, replan_interval = inf }
        terrain.swamp = { cost = inf, pace = 0.01 }
        link = [{ from = [0, 0], to = [39, 39], cost = 1e6, seconds = 1e6 }]
        event = [{ at = 1e6, block = [-1000000, -1000000, 2000000, 2000000] }]
        obstacle = [{ area = [-1000000, 0, 1000001, 1], keys = 4294967295, gate = { closed = 1e6, open = 1e6 } }]
        group = [{ starts = [[20, 20]], radius = 16, speed = 1e6, weight = 1e-6, behaviour = 'wander' }]",
    );
    play(&mut simulation, 1);
    let text = Scenario::capture(simulation.world()).unwrap().to_toml();
    assert_eq!(Scenario::capture(start(&text).world()).unwrap().to_toml(), text);
}

#[test]
fn a_world_that_would_not_load_again_is_not_captured() {
    let mut simulation = start("size = [9, 9]\ngroup = [{ count = 1 }]");
    grid(&mut simulation).paint(Area::new(0, 0, 9, 9), Terrain::WALL);
    let said = Scenario::capture(simulation.world()).unwrap_err().to_string();
    assert!(said.starts_with("the scene cannot be saved: the map is all wall"), "{said}");
}

#[test]
fn vehicles_pushes_links_and_doors_are_read_from_a_file_and_captured() {
    let mut simulation = start(
        "size = [40, 20]
        link = [{ from = [1, 18], to = [38, 18], cost = 99, capacity = 2, keys = 4, max_width = 3 }]
        obstacle = [{ area = [20, 0, 1, 20], opens_in = 2 }]
        event = [{ at = 2, push = { area = [0, 10, 9, 4], by = [5, 0], seconds = 1, kind = 'dash' } }]
        [[group]]
        starts = [[5, 5]]
        facing = [-1, 0]
        handling = { drive = { wheels = 1.5 }, turn_rate = 90, acceleration = 5 }
        goal = [30, 5]
        goal_facing = [0, 1]
        [[group]]
        starts = [[5, 12]]
        [[group]]
        starts = [[25, 15]]
        steered = [1, 0]",
    );
    play(&mut simulation, 1);
    let copy = &mut through_a_file(&mut simulation);
    for simulation in [&mut simulation, copy] {
        play(simulation, 25);
        let expected = [vec2(30.0, 5.0), vec2(10.0, 12.0), vec2(39.6, 15.0)];
        assert!(
            places(simulation).iter().zip(expected).all(|(at, it)| at.distance(it) < 0.6),
            "{:?}",
            places(simulation)
        );
        assert!(all::<Facing>(simulation)[0].y > 0.99 && all::<Handling>(simulation)[0].drive == Drive::Wheels(1.5));
        let link = *grid(simulation).links().next().unwrap().1;
        assert_eq!((link.capacity, link.keys, link.max_width), (2, 4, 3));
    }
}
