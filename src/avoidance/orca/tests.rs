//! Half-planes against a simulation in small steps, and the solver against trying every corner.

use std::f32::consts::TAU;

use fearless_simd::{Level, dispatch};
use rand::rngs::Xoshiro256PlusPlus as Random;
use rand::{RngExt, SeedableRng};

use super::*;
use crate::avoidance::Body;
use crate::avoidance::lanes::{Disc, LANES};

const HORIZON: f32 = 1.5;
/// In cells, or cells a second.
const TOLERANCE: f32 = 1e-3;

fn cases(count: u64) -> impl Iterator<Item = Random> {
    (0..count).map(Random::seed_from_u64)
}

fn direction(random: &mut Random) -> Vec2 {
    Vec2::from_angle(random.random_range(0.0..TAU))
}

fn velocity(random: &mut Random) -> Vec2 {
    direction(random) * random.random_range(0.1..3.0)
}

/// Two walkers of one mass and any size, who are near but do not touch.
fn walkers(random: &mut Random) -> [Body; 2] {
    let [one, mut other] = [(); 2].map(|()| {
        let (velocity, radius) = (velocity(random), random.random_range(0.2..1.5));
        Body { velocity, desired: velocity, radius, inverse_mass: 1.0, ..Body::default() }
    });
    other.position = direction(random) * (one.radius + other.radius + random.random_range(0.05..3.0));
    [one, other]
}

fn allowed(me: &Body, other: &Body) -> HalfPlane {
    dispatch!(Level::new(), simd => {
        let [me, other] = [me, other].map(|body| Discs::gather(simd, &[Disc::of(body)], &[0; LANES]));
        let planes = HalfPlanes::between(&me, &other, mask32x16::splat(simd, true), f32x16::splat(simd, 1.0 / HORIZON));
        HalfPlane { normal: planes.normal.lane(0), least: planes.least[0] }
    })
}

fn solved(planes: &[HalfPlane], wanted: Vec2, most: f32) -> Vec2 {
    dispatch!(Level::new(), simd => {
        let splat = |vector: Vec2| Vec2s { x: f32x16::splat(simd, vector.x), y: f32x16::splat(simd, vector.y) };
        let in_lanes = |plane: &HalfPlane| HalfPlanes { normal: splat(plane.normal), least: f32x16::splat(simd, plane.least) };
        solve(&planes.iter().map(in_lanes).collect::<Vec<_>>(), splat(wanted), f32x16::splat(simd, most)).lane(0)
    })
}

/// How far a velocity is from being allowed; negative if it is.
fn shortfall(plane: HalfPlane, velocity: Vec2) -> f32 {
    plane.least - plane.normal.dot(velocity)
}

fn nearest_within(plane: HalfPlane, velocity: Vec2) -> Vec2 {
    velocity + plane.normal * shortfall(plane, velocity).max(0.0)
}

/// The narrowest gap between two bodies that keep these velocities up to the horizon.
fn least_gap([one, other]: &[Body; 2], velocities: [Vec2; 2]) -> f32 {
    let gap_at = |time: f32| {
        (one.position + velocities[0] * time).distance(other.position + velocities[1] * time)
            - one.radius
            - other.radius
    };
    (0..=200).map(|step| gap_at(HORIZON * step as f32 / 200.0)).fold(f32::INFINITY, f32::min)
}

fn would_collide(pair: &[Body; 2]) -> bool {
    least_gap(pair, pair.map(|body| body.velocity)) < -0.05
}

#[test]
fn equals_who_each_take_an_allowed_velocity_do_not_collide() {
    let mut averted = 0;
    for mut random in cases(2000) {
        let pair @ [one, other] = walkers(&mut random);
        let planes = [allowed(&one, &other), allowed(&other, &one)];
        let wishes = [velocity(&mut random), velocity(&mut random)];
        let taken = [0, 1].map(|side| nearest_within(planes[side], wishes[side]));
        assert!(least_gap(&pair, taken) > -TOLERANCE, "{pair:?} at {taken:?}");
        averted += u32::from(least_gap(&pair, wishes) < 0.0);
    }
    assert!(averted > 200, "only {averted} cases had a collision to avert");
}

#[test]
fn a_half_plane_rules_out_no_more_than_it_must() {
    for mut random in cases(100) {
        let pair @ [one, mut other] = walkers(&mut random);
        (other.velocity, other.desired) = (Vec2::ZERO, Vec2::ZERO);
        let plane = allowed(&one, &other);
        let edge = (-400..=400).map(|step| plane.normal * plane.least + plane.normal.perp() * step as f32 / 50.0);
        let closest = edge.map(|velocity| least_gap(&pair, [velocity, Vec2::ZERO])).fold(f32::INFINITY, f32::min);
        // The other stands, so all of the avoiding falls to the walker.
        assert!((-TOLERANCE..0.01).contains(&closest), "{pair:?} come within {closest}");
    }
}

#[test]
fn a_collision_is_averted_in_shares_of_inverse_mass() {
    let mut averted = 0;
    for mut random in cases(1000) {
        let pair @ [one, other] =
            walkers(&mut random).map(|body| Body { inverse_mass: random.random_range(0.1..4.0), ..body });
        if would_collide(&pair) {
            let taken = [(one, other), (other, one)].map(|(me, it)| nearest_within(allowed(&me, &it), me.velocity));
            let impulse =
                (taken[0] - one.velocity) / one.inverse_mass + (taken[1] - other.velocity) / other.inverse_mass;
            assert!(least_gap(&pair, taken) > -TOLERANCE && impulse.length() < TOLERANCE, "{pair:?} at {taken:?}");
            averted += 1;
        }
    }
    assert!(averted > 100, "only {averted} cases had a collision to avert");
}

#[test]
fn those_who_meet_head_on_both_turn_right() {
    for mut random in cases(100) {
        let ahead = direction(&mut random);
        let [one, other] = [ahead, -ahead].map(|heading| {
            let velocity = 2.0 * heading;
            Body {
                position: -1.5 * heading,
                velocity,
                desired: velocity,
                radius: 0.4,
                inverse_mass: 1.0,
                ..Body::default()
            }
        });
        for (me, it) in [(one, other), (other, one)] {
            // With y running down, `perp` points to the right.
            assert!(nearest_within(allowed(&me, &it), me.velocity).dot(me.velocity.perp()) > 0.1, "{me:?}");
        }
    }
}

/// Half-planes that all allow one velocity.
fn feasible_planes(random: &mut Random, count: usize) -> Vec<HalfPlane> {
    let common = velocity(random);
    let plane = |_| {
        let normal = direction(random);
        HalfPlane { normal, least: normal.dot(common) - random.random_range(0.0..2.0) }
    };
    (0..count).map(plane).collect()
}

/// The nearest allowed velocity is the wanted one, its foot on an edge, or a corner of two edges.
fn nearest_allowed(planes: &[HalfPlane], wanted: Vec2) -> Vec2 {
    let corner = |a: &HalfPlane, b: &HalfPlane| {
        (a.normal.perp() * b.least - b.normal.perp() * a.least) / a.normal.perp_dot(b.normal)
    };
    let corners = planes.iter().flat_map(|a| planes.iter().map(move |b| corner(a, b)));
    let candidates = planes.iter().map(|&plane| nearest_within(plane, wanted)).chain(corners);
    candidates
        .filter(|&candidate| planes.iter().all(|&plane| shortfall(plane, candidate) < 1e-4))
        .min_by(|a, b| a.distance(wanted).total_cmp(&b.distance(wanted)))
        .expect("some velocity is allowed")
}

#[test]
fn the_solver_is_exact_for_one_half_plane_and_near_for_many() {
    for count in 1..=MAX_NEIGHBOURS {
        let error = |mut random: Random| {
            let (planes, wanted) = (feasible_planes(&mut random, count), velocity(&mut random));
            let found = solved(&planes, wanted, f32::INFINITY);
            assert!(shortfall(planes[0], found) < TOLERANCE, "the nearest neighbour has the last word");
            found.distance(nearest_allowed(&planes, wanted))
        };
        let mut errors: Vec<f32> = cases(500).map(error).collect();
        errors.sort_by(f32::total_cmp);
        // Two sweeps fall short in a narrow corner, so it is the bulk of the answers that is held to account.
        let (median, ninth_decile, worst) = (errors[250], errors[450], errors[499]);
        assert!(median < 0.02 && ninth_decile < 0.45, "{count} half-planes: {median}, {ninth_decile}");
        assert!(count > 1 || worst < TOLERANCE);
    }
}

#[test]
fn the_solver_keeps_a_velocity_that_is_allowed() {
    for mut random in cases(200) {
        let wanted = velocity(&mut random);
        let mut planes = feasible_planes(&mut random, MAX_NEIGHBOURS);
        planes.retain(|&plane| shortfall(plane, wanted) < 0.0);
        assert_eq!(solved(&planes, wanted, f32::INFINITY), wanted);
    }
}

#[test]
fn no_half_plane_moves_a_velocity_by_more_than_the_most() {
    let far_off = |normal| HalfPlane { normal, least: 10.0 };
    assert_eq!(solved(&[far_off(Vec2::X), far_off(Vec2::Y)], Vec2::ONE, 0.5), Vec2::splat(1.5));
    assert_eq!(solved(&[far_off(Vec2::X), far_off(-Vec2::X)], Vec2::ONE, 0.5), Vec2::ONE, "opposites cancel");
}
