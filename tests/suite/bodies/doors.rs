use bevy::prelude::*;
use rand::RngExt;
use throng::prelude::*;
use throng::snapshot;

use super::command;
use crate::game::{Game, dice, walled};

const DOORWAY: Area = Area { min: ivec2(20, 9), max: ivec2(21, 11) };

#[derive(Resource, Default)]
struct Phases(Vec<DoorPhase>);

fn gatehouse(keys: u32, seconds: f32) -> (Game, Entity) {
    let mut game = Game::new(walled(41, 20, &[[20, 0, 1, 9], [20, 11, 1, 9]]));
    game.init_resource::<Phases>();
    game.add_observer(|it: On<DoorMoved>, mut phases: ResMut<Phases>| phases.0.push(it.phase));
    let door = (Obstacle::door(vec2(1.0, 2.0), keys), TimedDoor { seconds }, Transform::from_xyz(20.5, 10.0, 0.0));
    let door = game.spawn(door).id();
    (game, door)
}

fn is_open(game: &Game, door: Entity) -> bool {
    game.get::<DoorState>(door).unwrap().phase == DoorPhase::Open
}

#[test]
fn a_door_opens_in_its_time_and_closes_behind() {
    use DoorPhase::*;

    for (seconds, is_watched) in [(0.0, true), (2.0, true), (2.0, false), (70.0, true)] {
        let (mut game, door) = gatehouse(0, seconds);
        game.spawn(PointOfInterest { radius: if is_watched { 100.0 } else { 1.0 } });
        let agent = game.walker([5.0, 10.0], [35.0, 10.0]);
        let took = game.until(100.0, |game| {
            assert!(is_open(game, door) || DOORWAY.distance(game.at(agent)) > 0.38);
            game.state(agent) == AgentState::Arrived
        });
        assert!((seconds + 9.0..seconds + 11.0).contains(&took), "{took} s");
        game.run(seconds);
        assert_eq!(game.resource::<Phases>().0, [Opening, Open, Closing, Shut]);
        assert_eq!(game.outcomes(agent), [Outcome::Arrived]);
    }
}

#[test]
fn only_those_with_a_key_open_it() {
    let (mut game, door) = gatehouse(1, 1.0);
    let stranger = game.walker([15.0, 10.0], [35.0, 10.0]);
    game.run(8.0);
    assert!(game.state(stranger) == AgentState::Partial && game.resource::<Phases>().0.is_empty());
    let keeper = game.place(Agent::default().with_profile(Profile::default().with_keys(1)), [15.0, 10.0]);
    game.send(keeper, [35.0, 10.0]);
    game.until_arrived(15.0, &[keeper]);
    assert!(game.at(stranger).x < 20.0 && !is_open(&game, door));
}

#[test]
fn a_shut_door_stops_pushes_and_fire() {
    let (mut game, door) = gatehouse(0, 5.0);
    let agent = game.idler([15.0, 10.0]);
    command(&mut game, agent, Push::dash(vec2(500.0, 0.0), 1.0));
    game.run(2.0);
    assert!(game.at(agent).x < 19.61 && game.grid().stops_fire(DOORWAY.min));
    game.until(4.0, |game| is_open(game, door));
    assert!(!game.grid().stops_fire(DOORWAY.min));
}

#[test]
fn it_never_closes_on_anyone_and_a_save_goes_on_alike() {
    let ((mut game, door), dice) = (gatehouse(0, 0.5), &mut dice(1));
    let agents: Vec<_> = (0..5).map(|nth| game.idler([10.0, 3.0 + 3.0 * nth as f32])).collect();
    game.give(agents[0], Handling::tracks(2.0).with_acceleration(3.0));
    for round in 0..150 {
        let agent = agents[dice.random_range(0..agents.len())];
        match dice.random_range(0..8) {
            0 => _ = game.send(agent, [20.5, 10.0]),
            1 | 2 => command(&mut game, agent, Push::knock_back(vec2(dice.random_range(-9.0..9.0), 0.0), 0.3)),
            _ => _ = game.send(agent, [dice.random_range(10.0..31.0), dice.random_range(1.0..19.0)]),
        }
        let bytes = (round % 10 == 0).then(|| snapshot::save(&mut game, &()).unwrap());
        game.watch(2.0, |game| {
            assert!(is_open(game, door) || agents.iter().all(|&it| DOORWAY.distance(game.at(it)) > 0.38))
        });
        if let (Some(bytes), hash) = (bytes, throng::state_hash(&mut game)) {
            snapshot::restore::<()>(&mut game, &bytes).unwrap();
            game.run(2.0);
            assert_eq!(throng::state_hash(&mut game), hash);
        }
    }
    assert!(game.resource::<Phases>().0.iter().filter(|&&it| it == DoorPhase::Shut).count() > 5);
}
