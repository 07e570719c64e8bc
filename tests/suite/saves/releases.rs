//! Files that other releases wrote. tests/snapshots/README.md says what is in each.

use std::collections::HashMap;

use bevy::ecs::entity_disabling::Disabled;
use throng::prelude::*;
use throng::scenario::{Barrier, Errands, Hero, Member, Mood, Scenario, Script, Simulation, gallery};
use throng::snapshot::Snapshot;
use throng::{Stats, state_hash};

use super::*;
use crate::plugin::determinism::{busy_game, stir};

type Names = Vec<(String, u64)>;

const GAME: &[u8] = include_bytes!("../../snapshots/1-game.bin");

fn open(bytes: &[u8]) -> (Game, HashMap<String, Entity>) {
    let mut game = another_game();
    let (names, entities) = snapshot::restore::<Names>(&mut game, bytes).unwrap();
    let names: HashMap<_, _> =
        names.into_iter().map(|(name, bits)| (name, entities[&Entity::from_bits(bits)])).collect();
    game.map = names["flat"];
    (game, names)
}

fn save_again((mut game, names): (Game, HashMap<String, Entity>)) -> Vec<u8> {
    snapshot::save(&mut game, &names.into_iter().map(|(name, entity)| (name, entity.to_bits())).collect::<Names>())
        .unwrap()
}

#[test]
fn a_saved_game_of_each_format_opens_whole_and_goes_on() {
    let rewritten = save_again(open(GAME));
    let stored =
        [GAME, include_bytes!("../../snapshots/1-game-astar.bin"), include_bytes!("../../snapshots/2-game.bin")];
    for bytes in stored.into_iter().chain([&*rewritten, &*of_another_version(rewritten.clone())]) {
        let (mut game, names) = open(bytes);
        assert_holds_the_maps(&game, &names);
        assert_holds_the_agents(&mut game, &names);
        assert_goes_on(&mut game, &names);
    }
    assert!(!Snapshot::read(GAME).unwrap().is_exact() && Snapshot::read(&rewritten).unwrap().is_exact());
}

fn assert_holds_the_maps(game: &Game, names: &HashMap<String, Entity>) {
    let [flat, hills] = ["flat", "hills"].map(|name| game.get::<NavGrid>(names[name]).unwrap());
    let terrains = [(30, 5), (13, 5), (13, 10), (1, 0)].map(|cell| flat.terrain(cell.into()));
    assert_eq!((flat.size(), terrains), (ivec2(64, 40), [Terrain::WALL, Terrain::SWAMP, Terrain(9), Terrain::ROAD]));
    assert_eq!((flat.ground(Terrain(9)), flat.lock(ivec2(31, 35))), (Ground { cost: 2.5, pace: 0.75 }, 0b101));
    assert_eq!(
        flat.links().map(|(id, link)| (id.0, link.to, link.seconds)).collect::<Vec<_>>(),
        [(1, ivec2(43, 23), 6.0)]
    );
    let mut lifted = Grid::clone(flat);
    lifted.unblock(flat.area());
    assert_eq!(flat.area().cells().filter(|&cell| lifted.has_block(cell)).collect::<Vec<_>>(), [ivec2(21, 21)]);
    assert!(flat.is_blocked(ivec2(23, 9)) && !flat.has_block(ivec2(23, 9)), "the obstacle is there for queries");
    assert_eq!(hills.translation(hills.to_world(vec2(1.0, 2.0))), vec3(102.0, 0.0, 46.0));
    let floor = throng::grid::Floor::new(hills, 0.4, &Profile { slope: 1.0, ..default() });
    assert_eq!(floor.step_cost(ivec2(4, 8), IVec2::X), Some(1.5));

    assert_eq!(game.get(names["gate"]), Some(&Obstacle::door(Vec2::splat(2.0), 2)));
    assert_eq!(game.get(names["camera"]), Some(&PointOfInterest { radius: 45.0 }));
    assert_eq!(game.get(names["player"]), Some(&Transform::from_xyz(58.0, 30.0, 1.0).with_scale(Vec3::splat(2.0))));
}

fn assert_holds_the_agents(game: &mut Game, names: &HashMap<String, Entity>) {
    let settings = *game.settings();
    assert_eq!((settings.scheduler.expansions_per_tick, settings.avoidance.neighbours), (5000, 5));
    assert_eq!((game.resource::<Stats>().ticks, state_hash(game)), (212, 0x735e_cdc5_5775_471d));
    assert_eq!(ids(game), (1..=27).collect::<Vec<_>>());
    let profile = Profile::default().with_keys(1).with_cost(Terrain::SWAMP, 1.5);
    assert_eq!(game.get(names["giant"]), Some(&Agent { weight: 4.0, ..Agent::new(0.9, 2.0) }.with_profile(profile)));
    assert_eq!(game.get(names["climber"]), Some(&OnGrid(names["hills"])));
    assert!(
        game.entity(names["holder"]).contains::<HoldPosition>()
            && game.entity(names["velocity only"]).contains::<VelocityOnly>()
    );
    let stops: Vec<_> = game.get::<Destination>(names["stops"]).unwrap().points().collect();
    assert_eq!(stops, [vec2(27.5, 30.5), vec2(27.5, 3.5)]);
}

fn assert_goes_on(game: &mut Game, names: &HashMap<String, Entity>) {
    use {AgentState as State, Outcome::*};

    let standing = [
        ("idle", State::Idle),
        ("arrived", State::Arrived),
        ("partial", State::Partial),
        ("unreachable", State::Unreachable),
        ("blocked", State::Blocked),
        ("paused", State::Paused),
        ("invalid", State::Invalid),
    ];
    for (name, state) in standing.into_iter().chain([("crossing", State::Crossing)]) {
        assert_eq!(game.state(names[name]), state, "{name}");
    }
    game.run(3.0);
    assert_eq!(game.state(names["crossing"]), State::Crossing);
    game.run(60.0);
    for (name, state) in standing {
        assert_eq!((game.state(names[name]), game.outcomes(names[name])), (state, vec![]), "{name}");
    }
    let ends = [
        ("chaser", (58.0, 30.0), 2.0),
        ("builder", (24.0, 10.0), 3.0),
        ("miner", (18.5, 28.5), 0.5),
        ("stops", (27.5, 3.5), 0.5),
        ("giant", (60.0, 36.0), 0.5),
        ("flyer", (53.5, 5.5), 0.5),
        ("climber", (143.0, 7.0), 0.5),
        ("crossing", (44.5, 24.5), 0.5),
        ("searching", (60.5, 13.5), 2.0),
        ("new", (60.5, 25.5), 0.5),
    ];
    for (name, goal, reach) in ends {
        assert_eq!(game.outcomes(names[name]), [Arrived], "{name}");
        assert!(game.at(names[name]).distance(goal.into()) < reach, "{name} is at {}", game.at(names[name]));
    }
    assert_eq!(
        [game.outcomes(names["replaced"]), game.outcomes(names["stopped"])],
        [vec![Cancelled, Arrived], vec![Cancelled]]
    );
    assert_eq!(game.at(names["moved"]), vec2(46.5, 14.5));
    assert!(game.grid().is_blocked(ivec2(24, 10)));

    game.despawn(names["house"]);
    game.despawn(names["holder"]);
    game.grid().clear(Area::new(50, 5, 1, 1));
    game.until_arrived(30.0, &["partial", "unreachable", "blocked"].map(|name| names[name]));
    assert!(!game.grid().is_blocked(ivec2(24, 10)));
}

#[test]
fn a_saved_scenario_of_each_format_keeps_its_behaviours() {
    let stored =
        [&include_bytes!("../../snapshots/1-behaviours.bin")[..], include_bytes!("../../snapshots/2-behaviours.bin")];
    let mut fresh =
        Simulation::new(&Scenario::from_toml(include_str!("../../snapshots/behaviours.toml")).unwrap()).unwrap();
    (0..150).for_each(|_| fresh.tick());
    let fresh = Scenario::capture(fresh.world()).unwrap();
    for bytes in stored {
        let mut simulation = Simulation::resume(bytes).unwrap();
        let world = simulation.world();
        assert_eq!(
            (world.resource::<Script>().seconds_passed(), count::<Barrier>(world), count::<Obstacle>(world)),
            (5.0, 3, 2)
        );
        assert_eq!(world.query::<&Mood>().iter(world).filter(|mood| mood.is_hostile()).count(), 2);
        assert!(world.query::<&Hero>().single(world).unwrap().health < 100.0);
        let kept = Scenario::capture(world).unwrap();
        assert_eq!((&kept.title, kept.seed, &kept.events), (&fresh.title, 7, &fresh.events));
        assert_eq!((&kept.obstacles, &kept.reactions), (&fresh.obstacles, &fresh.reactions));
        let kinds =
            |scenario: Scenario| scenario.groups.into_iter().map(|it| (it.size(), it.team, it.priority, it.behaviour));
        assert!(kinds(kept).eq(kinds(fresh.clone())));

        (0..1500).for_each(|_| simulation.tick());
        let world = simulation.world();
        assert_eq!((count::<Barrier>(world), world.query::<&Errands>().single(world).unwrap().finished()), (3, 1));
        assert!(world.query::<&Member>().iter(world).all(|member| member.number > 10 || member.arrivals >= 3));
    }
}

#[test]
fn under_another_version_every_built_in_scenario_goes_on_from_where_it_stood() {
    for exhibit in gallery() {
        let mut simulation = Simulation::new(&exhibit.scenario()).unwrap();
        (0..100).for_each(|_| simulation.tick());
        let snapshot = Snapshot::read(&of_another_version(simulation.save().unwrap())).unwrap();
        assert!(!snapshot.is_exact());
        let mut resumed = Simulation::from_snapshot(&snapshot).unwrap();
        let [ours, theirs] = [&mut simulation, &mut resumed].map(|simulation| {
            let hash = state_hash(simulation.world());
            (0..30).for_each(|_| simulation.tick());
            let world = simulation.world();
            (hash, world.query::<&AgentState>().iter(world).filter(|state| state.is_busy()).count() as f32)
        });
        assert!(
            ours.0 == theirs.0 && (ours.1 - theirs.1).abs() <= ours.1 / 10.0,
            "{}: {ours:?}, {theirs:?}",
            exhibit.name
        );
    }
}

#[test]
fn under_another_version_each_order_under_way_still_ends_once() {
    let mut game = busy_game(150);
    (0..200).for_each(|_| stir(&mut game));
    let agents: Vec<_> =
        game.query::<(Entity, &AgentState)>().iter(&game).map(|(agent, state)| (agent, state.is_busy())).collect();
    let bytes = of_another_version(snapshot::save(&mut game, &()).unwrap());
    snapshot::restore::<()>(&mut game, &bytes).unwrap();
    game.forget_outcomes();
    game.tick();
    agents.iter().for_each(|&(agent, _)| _ = game.entity_mut(agent).remove::<Destination>());
    game.tick();
    assert!(agents.iter().any(|&(_, busy)| busy) && agents.iter().any(|&(_, busy)| !busy));
    for (agent, busy) in agents {
        assert_eq!(game.outcomes(agent).len(), usize::from(busy), "{:?}", game.outcomes(agent));
    }
}

#[test]
fn disabled_agents_and_obstacles_come_back_disabled() {
    let mut game = Game::new(walled(30, 10, &[]));
    let walker = game.walker((2.5, 2.5), (25.5, 2.5));
    let house = game.spawn((Obstacle::new(Vec2::splat(2.0)), Transform::from_xyz(9.0, 8.0, 0.0))).id();
    game.run(1.0);
    [walker, house].into_iter().for_each(|entity| _ = game.give(entity, Disabled));
    let bytes = snapshot::save(&mut game.world, &game.map.to_bits()).unwrap();
    for bytes in [bytes.clone(), of_another_version(bytes)] {
        let mut game = another_game();
        let (map, entities) = snapshot::restore::<u64>(&mut game, &bytes).unwrap();
        game.map = entities[&Entity::from_bits(map)];
        game.run(1.0);
        for entity in [walker, house] {
            assert!(game.entity_mut(entities[&entity]).take::<Disabled>().is_some());
        }
        game.until_arrived(10.0, &[entities[&walker]]);
        assert!(game.grid().is_blocked(ivec2(9, 8)));
        game.despawn(entities[&house]);
        game.tick();
        assert!(!game.grid().is_blocked(ivec2(9, 8)));
    }
}

#[test]
fn under_another_version_teams_ranges_and_flights_are_kept() {
    let mut game = Game::new(crate::game::walled(40, 20, &[]));
    let [a, b, c] = [5.0, 15.0, 25.0].map(|x| game.idler([x, 10.0]));
    let orders = [
        Destination::entity(b).within(6.0).beyond(2.0).edge_to_edge().in_line_of_fire().tagged(7),
        Destination::away_from([a, c], 15.0),
    ];
    let agents = [game.give(a, (Team(3), orders[0].clone())), game.give(b, orders[1].clone())];
    let bytes = of_another_version(snapshot::save(&mut game, &()).unwrap());
    agents.iter().for_each(|&agent| _ = game.entity_mut(agent).remove::<(Team, Destination)>());
    snapshot::restore::<()>(&mut game, &bytes).unwrap();
    // Any change makes an order count as new, as those that it is compared with are.
    let restored = agents.map(|agent| game.get::<Destination>(agent).unwrap().clone().with_priority(default()));
    assert_eq!((restored, game.get(a)), (orders, Some(&Team(3))));
}

#[test]
fn under_another_version_limits_pushes_links_and_doors_are_kept() {
    let mut game = Game::new(walled(40, 20, &[]));
    let link = Link { capacity: 3, keys: 2, max_width: 4, ..Link::two_way(ivec2(1, 1), ivec2(30, 1)) };
    game.grid().add_link(link).unwrap();
    let [tank, player, cart] = [5.0, 10.0, 15.0].map(|y| game.idler([5.0, y]));
    let (handling, order) = (Handling::wheels(1.0, 2.0), Destination::point(vec2(30.0, 5.0)).facing(Vec2::Y));
    game.give(tank, (handling, RotateToFacing(Vec3::Y), order.clone()));
    game.give(player, Steered(Vec2::X));
    game.give(cart, Kinematic);
    let door =
        game.spawn((Obstacle::new(Vec2::ONE), TimedDoor { seconds: 9.0 }, Transform::from_xyz(7.5, 10.5, 0.0))).id();
    Push::dash(vec2(0.0, -8.0), 2.0).apply(game.entity_mut(player));
    game.run(1.0);
    let parts = |world: &World, [tank, door]: [Entity; 2]| {
        let tank = world.entity(tank).components::<(&Handling, &Facing, &RotateToFacing)>();
        format!("{tank:?} {:?}", world.entity(door).components::<(&TimedDoor, &DoorState)>())
    };

    let (bytes, mut other) = (of_another_version(snapshot::save(&mut game, &()).unwrap()), another_game());
    let ((), entities) = snapshot::restore::<()>(&mut other, &bytes).unwrap();
    other.map = entities[&game.map];
    assert_eq!(parts(&other, [tank, door].map(|it| entities[&it])), parts(&game, [tank, door]));
    assert_eq!(other.grid().links().map(|(_, &link)| link).collect::<Vec<_>>(), [link]);
    assert_eq!(other.get::<Destination>(entities[&tank]).unwrap().clone().tagged(0), order);
    assert!(other.entity(entities[&cart]).contains::<Kinematic>());
    [&mut game, &mut other].into_iter().for_each(|game| game.run(3.0));
    assert!(other.at(entities[&player]).distance(game.at(player)) < 0.1 && game.at(player).y < 2.5);
}
