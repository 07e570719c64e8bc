use throng::prelude::*;
use throng::state_hash;

use super::*;

#[derive(Component)]
struct Mesh;

fn entities(game: &mut Game) -> usize {
    count::<Transform>(game)
}

#[test]
fn the_games_entities_and_components_stay() {
    let mut game = Game::new(walled(40, 20, &[[20, 0, 1, 15]]));
    let camera = game.spawn((Mesh, PointOfInterest { radius: 50.0 })).id();
    let [survivor, victim] = [2.5, 5.5].map(|y| game.walker((2.5, y), (35.5, y)));
    let child = game.spawn((Mesh, ChildOf(survivor))).id();
    game.give(game.map, Mesh);
    game.run(1.0);
    let (bytes, place) = (snapshot::save(&mut game, &()).unwrap(), game.at(survivor));

    for bytes in [bytes.clone(), of_another_version(bytes)] {
        game.despawn(victim);
        let recruit = game.idler((5.5, 9.5));
        let house = game.spawn((Obstacle::new(Vec2::ONE), Transform::from_xyz(9.5, 9.5, 0.0))).id();
        let (second_camera, scenery) = (game.spawn(PointOfInterest { radius: 1.0 }).id(), game.spawn(Mesh).id());
        game.give(survivor, (Paused, Mesh));
        game.run(1.0);

        let ((), renamed) = snapshot::restore(&mut game, &bytes).unwrap();
        assert!([camera, survivor, game.map].iter().all(|kept| renamed[kept] == *kept));
        assert!([camera, survivor, game.map, child, scenery].iter().all(|&kept| game.get::<Mesh>(kept).is_some()));
        assert!(game.get::<PointOfInterest>(second_camera).is_some());
        assert!(game.get_entity(recruit).is_err() && game.get_entity(house).is_err());
        assert_eq!(ids(&mut game), [1, 2]);
        assert_eq!((game.at(survivor), game.get(child)), (place, Some(&ChildOf(survivor))));
        game.until_arrived(30.0, &[survivor, renamed[&victim]]);
        assert!(game.grid().is_free(ivec2(9, 9)));
    }
}

#[test]
fn monsters_go_on_chasing_a_player_that_is_no_agent() {
    let mut game = Game::new(walled(40, 20, &[]));
    let player = game.spawn(Transform::from_xyz(30.0, 5.0, 0.0)).id();
    let monster = game.idler((2.5, 2.5));
    game.give(monster, Destination::entity(player));
    game.run(1.0);
    let (bytes, before) = (snapshot::save(&mut game, &()).unwrap(), entities(&mut game));
    (0..3).for_each(|_| _ = snapshot::restore::<()>(&mut game, &bytes).unwrap());
    assert_eq!(entities(&mut game), before);
    game.teleport(player, (5.0, 17.0));
    game.run(10.0);
    assert!(game.at(monster).distance(vec2(5.0, 17.0)) < 1.0);
}

#[test]
fn another_process_keeps_its_own_entities_and_leaks_none() {
    let mut host = Game::new(walled(40, 20, &[]));
    let player = host.spawn((Name::new("Player"), Transform::from_xyz(30.0, 5.0, 0.0))).id();
    let flag = host.spawn(Transform::from_xyz(30.0, 15.0, 0.0)).id();
    let camera = host.spawn(PointOfInterest { radius: 50.0 }).id();
    let monsters = [player, flag].map(|target| {
        host.spawn((Agent::default(), Transform::from_xyz(2.5, 2.5, 0.0), Destination::entity(target))).id()
    });
    host.run(1.0);
    let bytes = snapshot::save(&mut host, &()).unwrap();

    // These have the very ids that the host's entities have.
    let mut guest = Game::new(walled(5, 5, &[]));
    let scenery = [(); 4].map(|()| guest.spawn((Mesh, Transform::IDENTITY)).id());
    let other_unit = guest.spawn((Mesh, Agent::default())).id();
    assert_eq!((scenery[0], other_unit), (player, monsters[1]));
    let own_player = guest.spawn((Name::new("Player"), Transform::IDENTITY)).id();
    let own_camera = guest.spawn(PointOfInterest { radius: 5.0 }).id();

    let ((), renamed) = snapshot::restore(&mut guest, &bytes).unwrap();
    assert_eq!([player, camera, host.map].map(|saved| renamed[&saved]), [own_player, own_camera, guest.map]);
    assert!(
        scenery.iter().all(|&it| guest.get(it) == Some(&Transform::IDENTITY)) && guest.get_entity(other_unit).is_err()
    );
    let before = entities(&mut guest);
    guest.run(2.0);
    assert_eq!(snapshot::restore(&mut guest, &bytes).unwrap(), ((), renamed));
    assert_eq!(entities(&mut guest), before);
    [&mut host, &mut guest].into_iter().for_each(|game| game.run(15.0));
    assert_eq!(state_hash(&mut guest), state_hash(&mut host));
}
