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
