//! Obstacles cover what is drawn, and queries answer for the world as it is.

use bevy::ecs::entity_disabling::Disabled;
use bevy::prelude::*;
use rand::RngExt;
use throng::prelude::*;
use throng::state_hash;

use crate::game::{Game, dice, walled};

const ENDS: [Vec2; 2] = [vec2(2.0, 3.0), vec2(28.0, 3.0)];

fn is_open(game: &mut Game) -> bool {
    game.grid().is_reachable(&Agent::default(), ENDS[0], ENDS[1])
}

#[test]
fn shapes_block_the_cells_that_they_overlap() {
    let corners =
        [vec2(-3.0, -2.0), vec2(4.0, -2.0), vec2(4.0, 0.0), vec2(-1.0, 0.0), vec2(-1.0, 3.0), vec2(-3.0, 3.0)];
    type Contains = fn(Vec2) -> bool;
    let shapes: [(Obstacle, Contains); 4] = [
        (Obstacle::new(vec2(7.0, 2.0)), |at| at.x.abs() < 3.5 && at.y.abs() < 1.0),
        (Obstacle::circle(3.0), |at| at.length() < 3.0),
        (Obstacle::capsule(1.5, 4.0), |at| at.distance(vec2(0.0, at.y.clamp(-2.0, 2.0))) < 1.5),
        (Obstacle::polygon(corners), |at| {
            at.x > -3.0 && at.y > -2.0 && (at.x < 4.0 && at.y < 0.0 || at.x < -1.0 && at.y < 3.0)
        }),
    ];
    let (mut game, mut dice) = (Game::on(NavGrid::new(Grid::new(30, 30).unwrap()).with_cell_size(0.8)), dice(1));
    for (obstacle, contains) in shapes.iter().cycle().take(24) {
        let mut draw = |low, high| dice.random_range::<f32, _>(low..high);
        let place = Transform::from_xyz(draw(5.0, 19.0), draw(5.0, 19.0), 0.0)
            .with_rotation(Quat::from_rotation_z(draw(0.0, 7.0)))
            .with_scale(vec3(draw(0.4, 2.0), draw(-2.0, -0.4), 1.0));
        let entity = game.spawn((obstacle.clone(), place)).id();
        game.tick();
        let (grid, to_own) = (game.grid(), place.compute_affine().inverse());
        for cell in grid.area().cells() {
            let overlaps = |margin: f32| {
                let within =
                    Area::new(0, 0, 25, 25).cells().map(|at| at.as_vec2() / 24.0 * (1.0 + 2.0 * margin) - margin);
                within
                    .map(|at| to_own.transform_point3(grid.to_world(cell.as_vec2() + at).extend(0.0)).xy())
                    .any(contains)
            };
            let is_right = if grid.is_blocked(cell) { overlaps(0.12) } else { !overlaps(-0.03) };
            assert!(is_right, "{cell} under {obstacle:?} at {place:?}");
        }
        game.despawn(entity);
    }
}

#[test]
fn queries_see_an_obstacle_as_soon_as_it_comes_or_goes() {
    for ticks_between in [0, 1] {
        let mut game = Game::new(Grid::new(30, 6).unwrap());
        game.idler([1.0, 1.0]);
        let check = |game: &mut Game, expected| {
            assert_eq!(is_open(game), expected);
            (0..ticks_between).for_each(|_| game.tick());
            assert_eq!(is_open(game), expected);
        };
        check(&mut game, true);
        let wall = game.spawn((Obstacle::new(vec2(1.0, 6.0)), Transform::from_xyz(15.5, 3.0, 0.0))).id();
        check(&mut game, false);
        game.give(wall, Disabled);
        check(&mut game, true);
        game.entity_mut(wall).remove::<Disabled>();
        check(&mut game, false);
        game.give(wall, Transform::from_xyz(15.5, 5.0, 0.0));
        check(&mut game, true);
        game.give(wall, Obstacle::circle(6.0));
        check(&mut game, false);
        game.despawn(wall);
        check(&mut game, true);
    }
}

#[test]
fn asking_whether_a_building_would_seal_the_way_agrees_with_building_it() {
    for seed in 0..6 {
        let [mut asked, mut plain] = [(); 2].map(|()| Game::new(walled(30, 7, &[[20, 0, 1, 3]])));
        let (mut dice, creep, mut refused) = (dice(seed), Agent::default(), 0);
        asked.walker(ENDS[0], ENDS[1]);
        plain.walker(ENDS[0], ENDS[1]);
        for turn in 0..40 {
            let tower = Obstacle::circle(dice.random_range(0.4..1.4));
            let site = Transform::from_xyz(dice.random_range(6.0..24.0), dice.random_range(0.0..7.0), 0.0);
            let would_seal = asked.grid().would_separate(&creep, &tower, &site, &ENDS);
            let built = plain.spawn((tower.clone(), site)).id();
            assert_eq!(would_seal, !is_open(&mut plain));
            if would_seal {
                plain.despawn(built);
                refused += 1;
            } else {
                asked.spawn((tower, site));
            }
            if turn % 3 == 0 {
                asked.run(0.3);
                plain.run(0.3);
            }
            assert_eq!(state_hash(&mut asked), state_hash(&mut plain));
        }
        assert!(refused > 0 && is_open(&mut asked));
    }
}

#[test]
fn a_game_cannot_keep_an_edit_from_the_planners() {
    let mut game = Game::new(Grid::new(30, 6).unwrap());
    let walker = game.walker(ENDS[0], ENDS[1]);
    game.tick();
    game.grid().block(Area::new(15, 0, 1, 6));
    assert_eq!(game.grid().take_changes(), [Area::new(15, 0, 1, 6)]);
    game.run(10.0);
    assert_eq!(game.outcomes(walker), [Outcome::Partial]);

    let other = game.spawn(NavGrid::new(Grid::new(30, 6).unwrap())).id();
    let on = OnGrid(game.map);
    game.give(walker, on);
    game.tick();
    let [mut a, mut b] = game.world.entity_mut([on.0, other]);
    std::mem::swap(&mut **a.get_mut::<NavGrid>().unwrap(), &mut **b.get_mut::<NavGrid>().unwrap());
    game.until_arrived(10.0, &[walker]);
}
