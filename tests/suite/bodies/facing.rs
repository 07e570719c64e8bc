use std::f32::consts::FRAC_PI_2;
use std::time::Duration;

use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;
use throng::prelude::*;

use super::{Tachograph, facing};
use crate::game::{Game, walled};

#[test]
fn facing_is_steady_in_a_crowd_at_a_door() {
    let mut game = Game::new(walled(60, 21, &[[30, 0, 1, 9], [30, 12, 1, 9]]));
    let agents: Vec<_> =
        Area::new(10, 3, 10, 15).cells().map(|cell| game.walker(cell.as_vec2(), [50.0, 10.5])).collect();
    agents.iter().for_each(|&agent| _ = game.give(agent, Facing(Vec2::X)));
    let (mut last, mut turned, mut swerved) = (vec![(Vec2::X, Vec2::X); agents.len()], 0.0, 0.0);
    let seconds = game.until(60.0, |game| {
        for (&agent, last) in agents.iter().zip(&mut last) {
            let now = (facing(game, agent), game.velocity(agent).normalize_or(last.1));
            (turned, swerved) = (turned + now.0.angle_to(last.0).abs(), swerved + now.1.angle_to(last.1).abs());
            *last = now;
        }
        game.all_are(AgentState::Arrived, &agents)
    });
    let rate = turned.to_degrees() / seconds / agents.len() as f32;
    assert!(rate < 20.0 && turned < swerved / 3.0, "{rate}° a second; {turned} against {swerved}");
}

#[test]
fn an_order_ends_facing_a_direction_or_its_target() {
    let vehicles = [Handling::tracks(FRAC_PI_2), Handling::wheels(FRAC_PI_2, 1.5)].map(|it| it.with_acceleration(6.0));
    for handling in vehicles.into_iter().chain([Handling::default()]) {
        let mut game = Game::new(walled(40, 40, &[]));
        let (agent, target) = (game.idler([5.0, 20.0]), game.idler([20.0, 10.0]));
        let mut tachograph = Tachograph::fit(&mut game, agent, handling, Vec2::X);
        let mut obey = |game: &mut Game, order: Destination| {
            game.give(agent, order);
            game.until(30.0, |game| {
                tachograph.check(game);
                !game.outcomes(agent).is_empty()
            });
            assert_eq!(game.take_outcomes(), [(agent, Outcome::Arrived)]);
            let at_the_end = facing(game, agent);
            game.watch(3.0, |game| tachograph.check(game));
            assert!(facing(game, agent).dot(at_the_end) > 0.99, "{handling:?} turns away again");
            at_the_end
        };
        let goal = vec2(20.0, 20.0);
        assert!(obey(&mut game, Destination::point(goal).facing(Vec2::NEG_X)).x < -0.99, "{handling:?}");
        assert!(game.at(agent).distance(goal) < 0.6, "{handling:?} ends at {}", game.at(agent));
        let end = obey(&mut game, Destination::entity(target).within(15.0).facing_target());
        assert!(end.dot((game.at(target) - game.at(agent)).normalize()) > 0.99, "{handling:?}");
        game.send(target, [30.0, 20.0]);
        game.watch(10.0, |game| tachograph.check(game));
        let cosine = facing(&game, agent).dot((game.at(target) - game.at(agent)).normalize());
        assert!(cosine > 0.985, "{handling:?} does not follow its target round");
        assert!(game.at(agent).distance(goal) < 2.0, "{handling:?} wanders off to {}", game.at(agent));
    }
}

#[test]
fn the_transform_turns_with_it_on_either_plane_and_under_a_parent() {
    for (plane, axis) in [(Plane::XY, Vec3::Y), (Plane::XZ, Vec3::Z), (Plane::XZ, Vec3::NEG_Z)] {
        let mut game = Game::on(NavGrid::new(walled(40, 40, &[])).on_plane(plane));
        let turn = if plane == Plane::XY { Quat::from_rotation_z(0.7) } else { Quat::from_rotation_y(0.7) };
        let (parent, start) =
            (game.spawn(Transform::from_rotation(turn)).id(), game.grid().translation(vec2(5.0, 5.0)));
        let place = Transform::from_translation(turn.inverse() * start);
        let agent = game.spawn((Agent::default(), place, ChildOf(parent), RotateToFacing(axis))).id();
        let points = |game: &mut Game| {
            let forward = turn * game.get::<Transform>(agent).unwrap().rotation * axis;
            game.grid().point_of(forward)
        };
        let spawned = points(&mut game);
        game.run(0.2);
        assert!(points(&mut game).distance(spawned) < 1e-4 && facing(&game, agent).distance(spawned) < 1e-4);
        game.send(agent, [35.0, 20.0]);
        game.run(3.0);
        assert!(points(&mut game).distance(vec2(2.0, 1.0).normalize()) < 0.01);
        game.entity_mut(agent).remove::<Destination>().insert(Facing(Vec2::NEG_Y));
        game.run(0.5);
        assert!(points(&mut game).distance(Vec2::NEG_Y) < 1e-4);
    }
}

#[test]
fn the_rotation_is_interpolated_between_ticks() {
    let mut app = App::new();
    app.add_plugins((MinimalPlugins, ThrongPlugin::default())).insert_resource(Time::<Fixed>::from_hz(10.0));
    app.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_millis(25)));
    app.world_mut().spawn(NavGrid::new(walled(40, 40, &[])));
    let tank = (Agent::default(), Handling::tracks(1.0), RotateToFacing(Vec3::X), Destination::point(vec2(5.0, 21.0)));
    let tank = app.world_mut().spawn((tank, Transform::from_xyz(30.0, 20.0, 0.0))).id();
    let mut angle = || {
        app.update();
        app.world().get::<Transform>(tank).unwrap().rotation.to_euler(EulerRot::XYZ).2
    };
    let angles: Vec<f32> = (0..60).map(|_| angle()).collect();
    assert!(angles[20..].windows(2).all(|pair| (0.02..0.026).contains(&(pair[1] - pair[0]))), "{angles:?}");
}
