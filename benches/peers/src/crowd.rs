//! Throng's whole tick beside the bare avoidance of dodgy_2d, which landmass steers with.

use std::borrow::Cow;

use dodgy_2d::{Agent, AvoidanceOptions, Vec2};
use kdtree::KdTree;
use kdtree::distance::squared_euclidean;
use throng::avoidance::AvoidanceSettings;
use throng::scenario::TICKS_PER_SECOND;

use crate::common::map::Map;
use crate::common::run::{Run, field_ticks, one_thread};
use crate::common::{RADIUS, SPEED, Times};

const SECONDS: f32 = 1.0 / TICKS_PER_SECOND as f32;

/// dodgy_2d's own `Simulator` looks at every pair, so this finds neighbours with a k-d tree. It
/// takes as many of them, and looks as far ahead, as Throng does.
fn step(agents: &mut [Agent], goals: &[Vec2]) {
    let AvoidanceSettings { horizon, neighbours, .. } = AvoidanceSettings::default();
    let options = AvoidanceOptions { obstacle_margin: RADIUS, time_horizon: horizon, obstacle_time_horizon: horizon };
    let mut tree = KdTree::new(2);
    for (index, agent) in agents.iter().enumerate() {
        tree.add(agent.position.to_array(), index).unwrap();
    }
    let steer = |(agent, &goal): (&Agent, &Vec2)| {
        let nearest = tree.nearest(&agent.position.to_array(), neighbours + 1, &squared_euclidean).unwrap();
        let others: Vec<_> = nearest[1..].iter().map(|&(_, &index)| Cow::Borrowed(&agents[index])).collect();
        let wanted = (goal - agent.position).clamp_length_max(1.0) * SPEED;
        agent.compute_avoiding_velocity(&others, &[], wanted, SPEED, SECONDS, &options)
    };
    let velocities: Vec<Vec2> = agents.iter().zip(goals).map(steer).collect();
    for (agent, velocity) in agents.iter_mut().zip(velocities) {
        (agent.position, agent.velocity) = (agent.position + velocity * SECONDS, velocity);
    }
}

pub fn compare() {
    println!("| Agents | Throng, ns each | dodgy_2d, ns each | Ratio |\n|---|---|---|---|");
    for count in [500, 10_000, 100_000] {
        let (field, ticks) = (Map::field(count), field_ticks(count));
        let ours = Run::walking(&field, one_thread()).ticks(ticks).mean();

        let ends = |end: usize| field.trips.iter().map(move |trip| Vec2::from(trip[end].to_array()));
        let agent = |position| Agent { position, velocity: Vec2::ZERO, radius: RADIUS, avoidance_responsibility: 1.0 };
        let (mut agents, goals): (Vec<_>, Vec<_>) = (ends(0).map(agent).collect(), ends(1).collect());
        let theirs = Times::of(ticks, || step(&mut agents, &goals)).mean();

        let [ours, theirs] = [ours, theirs].map(|tick| tick.as_nanos() as f64 / count as f64);
        println!("| {count} | {ours:.0} | {theirs:.0} | {:.1}× |", theirs / ours);
    }
}
