use throng::prelude::*;
use throng::scenario::behaviour::{Errand, Stop};
use throng::scenario::{Errands, Hero, Mood, release};
use throng::{AgentState, Journey};

use super::*;

/// Which of `marks` the first agent comes to, in order.
fn visits(simulation: &mut Simulation, marks: &[[f32; 2]], seconds: u32) -> Vec<usize> {
    let mut visited = Vec::new();
    for _ in 0..seconds * TICKS_PER_SECOND {
        simulation.tick();
        let place = places(simulation)[0];
        if all::<AgentState>(simulation)[0] == AgentState::Arrived {
            visited.extend(marks.iter().position(|&mark| place.distance(mark.into()) < 1.5));
        }
    }
    visited.dedup();
    visited
}

#[test]
fn a_wanderer_goes_on_until_it_is_released() {
    let mut simulation = start("size = [12, 12]\n[[group]]\ncount = 1\nbehaviour = 'wander'");
    play(&mut simulation, 30);
    assert!(all::<Member>(&mut simulation)[0].arrivals >= 5);
    let agent = member(&mut simulation, 0);
    release(simulation.world(), agent);
    simulation.world().entity_mut(agent).insert(Destination::point(Vec2::splat(3.0)));
    play(&mut simulation, 20);
    assert!(places(&mut simulation)[0].distance(Vec2::splat(3.0)) < 0.3);
}

#[test]
fn a_patrol_goes_round_and_waits_while_it_is_cut_off() {
    let mut simulation = start(
        "size = [20, 10]
        event = [{ at = 0, block = [10, 0, 1, 10] }, { at = 10, clear = [10, 0, 1, 10] }]
        group = [{ starts = [[1, 5]], behaviour.patrol = { stops = [[3, 3], [17, 3], [17, 8]], rest = 0.5 } }]",
    );
    let stops = [[3.0, 3.0], [17.0, 3.0], [17.0, 8.0]];
    assert_eq!(visits(&mut simulation, &stops, 10), [0]);
    assert_eq!(visits(&mut simulation, &stops, 30)[..5], [1, 2, 0, 1, 2]);
}

#[test]
fn long_errands_are_planned_over_several_ticks() {
    let stops: String = (0..30).map(|x| format!("{{ at = [{x}.5, 20.5] }},")).collect();
    let mut simulation =
        start(&format!("size = [40, 40]\ngroup = [{{ count = 10, behaviour.errands = [{{ stops = [{stops}] }}] }}]"));
    for under_way in [3, 6, 9, 10] {
        simulation.tick();
        assert_eq!(all::<Destination>(&mut simulation).len(), under_way);
    }
}

#[test]
fn an_errand_fetches_the_key_first_and_takes_the_shortest_order() {
    let mut simulation =
        start("size = [40, 5]\ndoor = [{ area = [24, 0, 1, 5], keys = 2 }]\ngroup = [{ starts = [[20, 2]] }]");
    let marks = [[35.0, 2.0], [28.0, 2.0], [4.0, 2.0], [38.5, 2.0]];
    let stops = [0, 1, 2].map(|stop| Stop { at: marks[stop].into(), keys: if stop == 2 { 2 } else { 0 } });
    let agent = member(&mut simulation, 0);
    let errand = Errand { stops: stops.into(), end: Some(marks[3].into()) };
    simulation.world().entity_mut(agent).insert(Errands::new([errand]));
    assert_eq!(visits(&mut simulation, &marks, 40), [2, 1, 0, 3]);
    assert_eq!(all::<Errands>(&mut simulation)[0].finished(), 1);
    assert_eq!(all::<Agent>(&mut simulation)[0].profile.keys, 0);
}

#[test]
fn every_dungeon_can_be_left_but_not_without_keys_and_no_guard_sees_another() {
    for seed in 0..6 {
        let text =
            format!("seed = {seed}\ndungeon.levels = 3\n[[group]]\ncount = 2\nspeed = 9\nbehaviour.errands = []");
        let mut simulation = start(&text);
        let (places, map) = (places(&mut simulation), grid(&mut simulation).clone());
        let guards: Vec<IVec2> = places[2..].iter().map(|place| place.as_ivec2()).collect();
        assert_eq!(guards.len(), 3 + 9 + 20);
        for (&guard, way) in guards.iter().flat_map(|guard| [[1, 0], [0, 1], [1, 1], [1, -1]].map(|way| (guard, way))) {
            let mut line = (1..).map(|steps| guard + IVec2::from(way) * steps).take_while(|&cell| map.is_free(cell));
            assert!(!line.any(|cell| guards.contains(&cell)));
        }
        let stairs = map.links().next().unwrap().1.from.as_vec2() + 0.5;
        assert!(!NavGrid::new(map).is_reachable(&Agent::default(), places[0], stairs));

        play(&mut simulation, 200);
        assert!(all::<Errands>(&mut simulation).iter().all(|errands| errands.finished() >= 3), "seed {seed}");
    }
}

/// A hero who stands still with `health`, and monsters in sight, in earshot of that one, and far off.
fn zone(health: f32) -> (Simulation, Entity) {
    let mut simulation = start(
        "size = [90, 20]
        band = [
            { up_to = 25, frequency = 1, reaction = 'flee' },
            { up_to = 50, frequency = 1, reaction = 'ignore' },
            { up_to = 75, frequency = 1, reaction = 'call-for-help' },
            { up_to = 100, frequency = 1, reaction = 'chase' },
        ]
        group = [
            { starts = [[40, 10]], speed = 2.5, behaviour = 'hero' },
            { starts = [[34, 10], [28, 10], [3, 10]], priority = 'background', behaviour.monster.roam = 0.2 },
        ]",
    );
    let hero = member(&mut simulation, 0);
    release(simulation.world(), hero);
    simulation.world().entity_mut(hero).remove::<Destination>().get_mut::<Hero>().unwrap().health = health;
    (simulation, hero)
}

#[test]
fn monsters_react_to_the_band_of_the_heros_health() {
    use Mood::*;
    for (health, moods) in [
        (10.0, [Fleeing, Patrolling, Patrolling]),
        (35.0, [Patrolling; 3]),
        (60.0, [Calling, Chasing, Patrolling]),
        (90.0, [Chasing, Patrolling, Patrolling]),
    ] {
        let (mut simulation, _) = zone(health);
        (0..20).for_each(|_| simulation.tick());
        assert_eq!(all::<Mood>(&mut simulation), moods);
    }
}

#[test]
fn a_monster_near_the_hero_has_priority_and_goes_home_when_drawn_too_far() {
    let (mut simulation, hero) = zone(100.0);
    play(&mut simulation, 8);
    assert!(all::<Hero>(&mut simulation)[0].health < 100.0);
    let mut priorities = (0..20).map(|_| {
        play(&mut simulation, 1);
        let agents = all::<Journey>(&mut simulation).into_iter().zip(all::<throng::Walker>(&mut simulation));
        agents.map(|(journey, walker)| journey.request(&walker).map(|it| it.1)).collect::<Vec<_>>()
    });
    // The far one has no order until chance sends it on a stroll.
    let priorities = priorities.find(|priorities| priorities[3].is_some()).unwrap();
    assert_eq!([priorities[1], priorities[3]], [Some(Priority::High), Some(Priority::Background)]);

    simulation.world().entity_mut(hero).insert(Destination::point(Vec2::new(88.0, 10.0)));
    let mut moods = Vec::new();
    for _ in 0..30 {
        play(&mut simulation, 1);
        moods.push(all::<Mood>(&mut simulation)[0]);
        assert!(places(&mut simulation)[1].x < 34.0 + 24.0);
    }
    moods.dedup();
    assert_eq!(moods, [Mood::Chasing, Mood::GoingHome, Mood::Patrolling]);
    assert!(places(&mut simulation)[1].distance(Vec2::new(34.0, 10.0)) < 1.0);
}

#[test]
fn a_hero_who_falls_comes_back_at_the_shrine() {
    let mut simulation = start(
        "size = [30, 30]\ngroup = [{ starts = [[3, 3]], behaviour = 'hero' }, { count = 200, behaviour.monster = {} }]",
    );
    let has_fallen = |simulation: &mut Simulation| {
        simulation.tick();
        all::<Hero>(simulation)[0].deaths > 0
    };
    assert!((0..3000).any(|_| has_fallen(&mut simulation)));
    assert!(places(&mut simulation)[0].distance(Vec2::splat(3.0)) < 1.0);
    assert_eq!(all::<Hero>(&mut simulation)[0].health, Hero::FULL_HEALTH);
}

#[test]
fn the_built_in_zone_shows_every_mood() {
    let (mut simulation, mut seen) = (exhibit("mmo-zone"), [false; 5]);
    for _ in 0..120 {
        play(&mut simulation, 1);
        all::<Mood>(&mut simulation).into_iter().for_each(|mood| seen[mood as usize] = true);
    }
    assert_eq!(seen, [true; 5]);
}

#[test]
fn the_battle_is_fought_until_one_side_is_left() {
    let mut simulation = exhibit("battle");
    play(&mut simulation, 120);
    let teams = all::<Team>(&mut simulation);
    assert!(!teams.is_empty() && teams.len() < 300 && teams.iter().all(|&team| team == teams[0]), "{teams:?}");
}

#[test]
fn the_tower_defence_builds_a_maze_and_never_seals_it() {
    let (mut simulation, mut refused) = (exhibit("tower-defence"), 0);
    let (entry, exit, mut length) = (vec2(3.0, 12.0), vec2(53.0, 12.0), 0.0);
    for _ in 0..180 {
        play(&mut simulation, 1);
        refused += simulation.world().resource::<throng::scenario::Flashes>().refusals().count();
        assert!(!all::<AgentState>(&mut simulation).contains(&AgentState::Partial));
        let world = simulation.world();
        let route = world.query::<&mut NavGrid>().single_mut(world).unwrap().route(&default(), entry, exit);
        assert_eq!(route.status, throng::search::RouteStatus::Found);
        length = route.length();
    }
    assert!(refused > 0 && length > 70.0, "{refused} refused, a way of {length}");
    assert!(all::<Team>(&mut simulation).len() < 200);
}

#[test]
fn the_hero_knocks_its_attackers_back_and_they_come_again() {
    let (mut simulation, _) = zone(100.0);
    let mut gaps = Vec::new();
    for _ in 0..240 {
        simulation.tick();
        let places = places(&mut simulation);
        gaps.push(places[0].distance(places[1]));
    }
    assert!(gaps[115] < 1.3 && gaps[134] > 4.0 && gaps[200] < 1.3, "{gaps:.1?}");
}
