//! Groups that keep a shape.

use super::*;
use crate::game::walled;

fn command(game: &mut Game, order: GroupOrder) {
    order.apply(game);
}

fn boxed(squad: &[Entity], goal: impl Into<Vec2>) -> GroupOrder {
    GroupOrder::new(squad.iter().copied(), goal.into()).in_formation(Formation::Box)
}

fn centre(points: &[Vec2]) -> Vec2 {
    points.iter().sum::<Vec2>() / points.len() as f32
}

/// How far some points are from a shape, on average, once that is moved and turned to fit best.
fn misfit(points: &[Vec2], shape: &[Vec2]) -> f32 {
    let pairs = || points.iter().zip(shape).map(|(&it, &its)| (it - centre(points), its - centre(shape)));
    let turn = pairs().map(|(it, its)| vec2(its.dot(it), its.perp_dot(it))).sum::<Vec2>().normalize();
    pairs().map(|(it, its)| turn.rotate(its).distance(it)).sum::<f32>() / points.len() as f32
}

/// Where all are in each tick until they have arrived.
fn march(game: &mut Game, squad: &[Entity], most_seconds: f32) -> Vec<Vec<Vec2>> {
    let mut ticks = Vec::new();
    game.until(most_seconds, |game| {
        ticks.push(places(game, squad));
        game.all_are(AgentState::Arrived, squad)
    });
    game.run(1.0);
    ticks.push(places(game, squad));
    ticks
}

/// Checks that they have the shape that they end in wherever their middle is at a place that `counts`.
#[track_caller]
fn assert_in_ranks(ticks: &[Vec<Vec2>], tolerance: f32, counts: impl Fn(Vec2) -> bool) {
    let checked: Vec<_> = ticks.iter().filter(|it| counts(centre(it))).collect();
    assert!(checked.len() > 30);
    for points in checked {
        let misfit = misfit(points, ticks.last().unwrap());
        assert!(misfit < tolerance, "{misfit} at {}", centre(points));
    }
}

#[test]
fn a_box_keeps_its_ranks_on_the_march_whatever_its_members_speeds() {
    let mut game = Game::new(walled(90, 40, &[]));
    let squad = block(&mut game, [5.0, 14.0], 36, 9);
    squad.iter().step_by(3).for_each(|&it| game.get_mut::<Agent>(it).unwrap().speed = 5.0);
    command(&mut game, boxed(&squad, [80.0, 25.0]));
    assert_in_ranks(&march(&mut game, &squad, 32.0), 0.1, |at| at.x > 15.0);
}

#[test]
fn it_wheels_round_a_corner() {
    let mut game = Game::new(walled(70, 70, &[[0, 25, 40, 45]]));
    let squad = block(&mut game, [5.0, 10.0], 36, 6);
    command(&mut game, boxed(&squad, [50.0, 62.0]));
    let ticks = march(&mut game, &squad, 45.0);
    assert_in_ranks(&ticks, 0.9, |at| at.x > 13.0);
    assert_in_ranks(&ticks, 0.2, |at| (13.0..22.0).contains(&at.x) || at.y > 45.0);
}

#[test]
fn it_narrows_for_a_gap_and_forms_up_again() {
    for gap in [[40, 2, 3], [40, 12, 3], [40, 1, 1]] {
        let [x, long, wide] = gap;
        let mut game = Game::new(walled(120, 40, &[[x, 0, long, 19], [x, 19 + wide, long, 21 - wide]]));
        let squad = block(&mut game, [5.0, 17.0], 36, 6);
        command(&mut game, boxed(&squad, [110.0, 20.0]));
        assert_in_ranks(&march(&mut game, &squad, 70.0), 0.2, |at| (13.0..28.0).contains(&at.x) || at.x > 75.0);
    }
}

#[test]
fn a_tank_does_not_spread_the_box() {
    let mut game = Game::new(walled(90, 40, &[]));
    let mut squad = block(&mut game, [8.0, 17.0], 35, 7);
    squad.push(game.place(Agent::new(1.5, 2.0), [4.0, 20.0]));
    command(&mut game, boxed(&squad, [75.0, 20.0]));
    let ticks = march(&mut game, &squad, 50.0);
    assert_in_ranks(&ticks, 0.15, |at| at.x > 22.0);
    assert!(squad.iter().all(|&it| game.at(it).distance(vec2(75.0, 20.0)) < 6.5));
}

#[test]
fn members_who_die_or_stop_do_not_hold_up_the_rest() {
    let mut game = Game::new(walled(90, 40, &[]));
    let mut squad = block(&mut game, [5.0, 17.0], 36, 6);
    command(&mut game, boxed(&squad, [80.0, 20.0]));
    game.run(5.0);
    squad.drain(20..30).for_each(|dead| _ = game.despawn(dead));
    game.give(squad.remove(0), Paused);
    game.send(squad.remove(0), [5.0, 5.0]);
    assert_in_ranks(&march(&mut game, &squad, 26.0), 0.1, |at| at.x > 30.0);
}

#[test]
fn ranks_are_kept_from_one_queued_order_to_the_next() {
    let mut game = Game::new(walled(70, 70, &[]));
    let squad = block(&mut game, [5.0, 7.0], 16, 4);
    command(&mut game, boxed(&squad, [50.0, 10.0]));
    command(&mut game, boxed(&squad, [50.0, 60.0]).queued());
    assert_in_ranks(&march(&mut game, &squad, 45.0), 0.2, |at| (15.0..42.0).contains(&at.x) || at.y > 22.0);
}

#[test]
fn the_same_order_again_moves_nobody() {
    let shapes = [Formation::Cluster, Formation::Line, Formation::Box, Formation::Ranks(5.0), Formation::AsItStands];
    for formation in shapes {
        let mut game = Game::new(walled(70, 60, &[[44, 20, 6, 6]]));
        let mut squad = block(&mut game, [5.0, 12.0], 24, 6);
        let order = |squad: &[Entity]| GroupOrder::new(squad.iter().copied(), vec2(50.0, 30.0)).in_formation(formation);
        command(&mut game, order(&squad));
        game.run(3.0);
        command(&mut game, order(&squad));
        game.until_arrived(45.0, &squad);
        squad.drain(..3).for_each(|dead| _ = game.despawn(dead));
        game.run(8.0);
        command(&mut game, order(&squad));
        assert!(stir(&mut game, &squad, 5.0) <= RADIUS, "{formation:?}");
        assert!(squad.iter().all(|&it| game.outcomes(it) == [Outcome::Arrived; 2]), "{formation:?}");
    }
}

#[test]
fn nor_does_it_when_some_were_too_large_to_get_there() {
    let mut game = Game::new(walled(60, 30, &[[25, 0, 2, 15], [25, 16, 2, 14]]));
    let small = block(&mut game, [12.0, 13.0], 12, 4);
    let squad = [&small[..], &[game.place(Agent::new(0.9, SPEED), [6.0, 15.0])]].concat();
    command(&mut game, boxed(&squad, [45.0, 15.0]));
    game.run(45.0);
    command(&mut game, boxed(&squad, [45.0, 15.0]));
    assert!(game.all_are(AgentState::Arrived, &small) && stir(&mut game, &small, 5.0) <= RADIUS);
}
