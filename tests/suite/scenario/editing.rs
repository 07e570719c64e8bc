use throng::prelude::*;
use throng::scenario::{self, Cells, Group, gallery};

use super::*;

#[test]
fn spawning_over_another_scenario_repeats_a_fresh_run() {
    let mut reused = exhibit("town");
    play(&mut reused, 1);
    for exhibit in gallery() {
        let scenario = exhibit.scenario();
        assert!(!scenario.title.is_empty() && !scenario.watch.is_empty());
        scenario.spawn(reused.world()).unwrap();
        let fresh = hash_after(&mut Simulation::new(&scenario).unwrap(), 2);
        assert_eq!(hash_after(&mut reused, 2), fresh, "{}", exhibit.name);
    }
}

#[test]
fn what_is_refused_leaves_the_world_as_it_was() {
    let (mut tried, mut untouched) = (exhibit("valley"), exhibit("valley"));
    let late_fault = Scenario::from_toml("size = [9, 9]\ngroup = [{ count = 5 }, { count = 1, radius = 6 }]").unwrap();
    assert!(late_fault.spawn(tried.world()).is_err());
    assert!(scenario::add_wanderers(tried.world(), scenario::MAX_AGENTS).is_err());
    assert!(scenario::spawn_group(tried.world(), &Group { radius: f32::NAN, ..Group::wanderers(1) }).is_err());
    assert_eq!(hash_after(&mut tried, 1), hash_after(&mut untouched, 1));
}

#[test]
fn the_population_grows_past_the_free_cells_and_loses_its_newest() {
    let mut simulation = start("rows = '''\n......\n.####.\n......'''\n[[group]]\ncount = 2\nteam = 1");
    scenario::set_population(simulation.world(), 300).unwrap();
    let starts = places(&mut simulation);
    assert_eq!(starts.len(), 300);
    assert!(starts.iter().all(|place| grid(&mut simulation).is_free(place.as_ivec2())));
    simulation.tick();

    scenario::set_population(simulation.world(), 3).unwrap();
    let left: Vec<_> = all::<Member>(&mut simulation).iter().map(|member| (member.number, member.team)).collect();
    assert_eq!(left, [(0, 1), (1, 1), (2, 0)]);
    scenario::remove_newest(simulation.world(), 10);
    assert_eq!(scenario::population(simulation.world()), 0);
}

#[test]
fn a_new_group_keeps_clear_of_those_who_are_there() {
    let mut simulation = start("size = [20, 20]\n[[group]]\nstarts = [[5, 5]]\nradius = 3");
    let group = Group { count: Some(40), area: Some(Cells(0, 0, 10, 10)), ..default() };
    assert_eq!(scenario::spawn_group(simulation.world(), &group).unwrap().len(), 40);
    assert!(places(&mut simulation)[1..].iter().all(|place| place.distance(Vec2::splat(5.0)) >= 3.4));
}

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
