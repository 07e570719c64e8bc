//! Contacts, judged by where the two bodies are after the step.

use std::f32::consts::TAU;
use std::ops::Range;

use fearless_simd::{Level, dispatch};
use rand::rngs::Xoshiro256PlusPlus as Random;
use rand::{RngExt, SeedableRng};

use super::*;
use crate::avoidance::Body;
use crate::avoidance::lanes::Disc;

const SECONDS: f32 = 1.0 / 30.0;
const SPEED: f32 = 3.0;
const TOLERANCE: f32 = 1e-3;

type Pair = [Body; 2];

/// Walkers of any size, mass and heading, who overlap by a share in this range; below 0 is a gap.
fn pairs(overlaps: Range<f32>) -> impl Iterator<Item = Pair> {
    (0..1000).map(Random::seed_from_u64).map(move |mut random| {
        let [one, mut other] = [0, 1].map(|id| {
            let velocity = Vec2::from_angle(random.random_range(0.0..TAU)) * random.random_range(0.5..SPEED);
            let (radius, inverse_mass) = (random.random_range(0.2..1.0), random.random_range(0.1..4.0));
            Body { velocity, desired: velocity, radius, inverse_mass, speed: SPEED, id, ..Body::default() }
        });
        let distance = (one.radius + other.radius) * (1.0 - random.random_range(overlaps.clone()));
        other.position = Vec2::from_angle(random.random_range(0.0..TAU)) * distance;
        [one, other]
    })
}

fn contact(pair: &Pair) -> Option<Contact> {
    let (mut sorted, mut found) = (Sorted::default(), None);
    sorted.discs = pair.iter().map(Disc::of).collect();
    sorted.traits = pair.iter().map(|&Body { speed, id, .. }| Traits { speed, id, ..Traits::default() }).collect();
    dispatch!(Level::new(), simd => Contact::between(simd, &sorted, &[[0, 1]], SECONDS, |it| found = Some(it)));
    found
}

fn velocities(pair: &Pair) -> [Vec2; 2] {
    pair.map(|body| body.velocity)
}

/// The velocities once one of a contact's methods has been at them.
fn after(method: fn(&Contact, &mut [Vec2]) -> bool, pair: &Pair) -> [Vec2; 2] {
    let mut velocities = velocities(pair);
    method(&contact(pair).expect("one of them can move"), &mut velocities);
    velocities
}

fn changes(pair: &Pair, taken: [Vec2; 2]) -> [Vec2; 2] {
    [0, 1].map(|side| taken[side] - pair[side].velocity)
}

/// The overlap after a step, as a share of the two radii.
fn overlap_after(pair: &Pair, velocities: [Vec2; 2]) -> f32 {
    let [one, other] = [0, 1].map(|side| pair[side].position + velocities[side] * SECONDS);
    1.0 - one.distance(other) / (pair[0].radius + pair[1].radius)
}

/// Those of the pairs who, left alone, would end the step deeper than this.
fn colliding(overlaps: Range<f32>, depth: f32) -> Vec<Pair> {
    let colliding: Vec<_> = pairs(overlaps).filter(|pair| overlap_after(pair, velocities(pair)) > depth).collect();
    assert!(colliding.len() > 100, "only {} pairs collide", colliding.len());
    colliding
}

#[test]
fn solving_stops_bodies_at_the_slop_and_has_no_friction() {
    for pair in colliding(-0.05..overlap::SLOP, overlap::SLOP + TOLERANCE) {
        let (taken, across) = (after(Contact::solve, &pair), pair[1].position.normalize().perp());
        assert!(overlap_after(&pair, taken) < overlap::SLOP + TOLERANCE, "{pair:?}");
        assert!(changes(&pair, taken).iter().all(|change| change.dot(across).abs() < TOLERANCE), "{pair:?}");
    }
}

#[test]
fn bodies_that_cannot_meet_within_the_step_are_left_alone() {
    for pair in pairs(-2.0..-0.6) {
        for method in [Contact::solve, Contact::firm_up, Contact::brake] {
            assert_eq!(after(method, &pair), velocities(&pair));
        }
    }
}

#[test]
fn bodies_that_drift_together_share_the_correction_by_inverse_mass() {
    for pair in colliding(-0.05..0.0, 0.02) {
        let pair = pair.map(|body| Body { desired: Vec2::ZERO, ..body });
        let [one, other] = changes(&pair, after(Contact::solve, &pair));
        assert!(
            one != Vec2::ZERO && (one / pair[0].inverse_mass + other / pair[1].inverse_mass).length() < TOLERANCE,
            "{pair:?}"
        );
    }
}

#[test]
fn of_two_equals_the_one_who_walks_in_takes_most_of_the_correction() {
    for [walker, bystander] in pairs(0.0..overlap::SLOP) {
        let velocity = bystander.position.normalize() * SPEED;
        let bystander =
            Body { velocity: Vec2::ZERO, desired: Vec2::ZERO, inverse_mass: walker.inverse_mass, ..bystander };
        let pair = [Body { velocity, desired: velocity, ..walker }, bystander];
        let [slowed, pushed] = changes(&pair, after(Contact::solve, &pair)).map(Vec2::length);
        assert!(pushed > 0.0 && slowed > 3.0 * pushed, "{pair:?}");
    }
}

#[test]
fn an_immovable_body_is_never_pushed() {
    // From a gap to a heap.
    for (mut pair, side) in pairs(-0.05..0.5).zip([0, 1].into_iter().cycle()) {
        pair[side].inverse_mass = 0.0;
        for method in [Contact::solve, Contact::firm_up] {
            assert_eq!(after(method, &pair)[side], pair[side].velocity, "{pair:?}");
        }
        pair[1 - side].inverse_mass = 0.0;
        assert!(contact(&pair).is_none(), "two that cannot move have nothing to solve");
    }
}

#[test]
fn firming_up_and_braking_each_keep_to_the_deepest_overlap() {
    for pair in colliding(-0.02..overlap::HEAP - 0.01, overlap::DEEPEST) {
        let deepest = overlap::DEEPEST.max(overlap_after(&pair, [Vec2::ZERO; 2]));
        for method in [Contact::firm_up, Contact::brake] {
            assert!(overlap_after(&pair, after(method, &pair)) < deepest + TOLERANCE, "{pair:?}");
        }
    }
}

#[test]
fn braking_only_shortens_the_velocity_of_one_who_closes_in() {
    for pair in colliding(0.0..overlap::DEEPEST, overlap::DEEPEST) {
        let towards = [pair[1].position, -pair[1].position];
        for ((before, braked), towards) in velocities(&pair).into_iter().zip(after(Contact::brake, &pair)).zip(towards)
        {
            let kept = braked.length() / before.length();
            assert!(kept <= 1.0 && braked.distance(before * kept) < TOLERANCE, "{pair:?}");
            assert!(before.dot(towards) > 0.0 || braked == before, "{pair:?}");
        }
    }
}

#[test]
fn a_heap_parts_evenly_at_a_limited_speed_even_from_one_point() {
    let on_one_point = pairs(0.0..0.1).map(|pair| pair.map(|body| Body { position: Vec2::ONE, ..body }));
    for pair in pairs(0.3..0.9).chain(on_one_point) {
        let pair = pair.map(|body| Body { velocity: Vec2::ZERO, ..body });
        let [one, other] = after(Contact::solve, &pair);
        assert!((one + other).length() < TOLERANCE, "{pair:?}");
        assert!((one.distance(other) - PARTING_SPEED * SPEED).abs() < TOLERANCE, "{pair:?}");
        assert!(overlap_after(&pair, [one, other]) < overlap_after(&pair, [Vec2::ZERO; 2]), "{pair:?}");
    }
}
