//! The run that every platform must agree on. `.ci/platforms` tries the others.

#[path = "../golden/run.rs"]
mod run;

use run::{HALFWAY, Run, TICKS, assert_golden, scene};
use throng::prelude::*;
use throng::{PathScheduler, scenario::Scenario};

#[test]
fn behaviour_is_unchanged() {
    assert_golden(Run::new(&scene()).until(TICKS));
}

#[test]
fn a_run_resumed_halfway_ends_the_same() {
    let mut run = Run::new(&scene());
    run.until(HALFWAY);
    let mut resumed = Run::resume(&run.save().unwrap()).unwrap();
    assert_eq!(resumed.until(TICKS), run.until(TICKS));
}

#[test]
fn the_cache_fills_and_the_hash_shows_what_it_evicts() {
    let fullest_and_hash = |scene: &Scenario| {
        let (mut run, mut fullest) = (Run::new(scene), 0);
        for tick in 1..=TICKS {
            run.until(tick);
            fullest = fullest.max(run.simulation.world().resource::<PathScheduler>().cache_bytes());
        }
        (fullest, run.hash)
    };
    let (limit, mut roomy) = (scene().settings.scheduler.cache_bytes, scene());
    roomy.settings.scheduler.cache_bytes = 1 << 30;
    let [(held, hash), (wanted, roomy_hash)] = [&scene(), &roomy].map(fullest_and_hash);
    assert!((limit * 3 / 4..=limit).contains(&held), "the cache held {held} of {limit} bytes");
    assert!(wanted > 2 * limit, "the run has only {wanted} bytes to cache");
    assert_ne!(hash, roomy_hash);
}

#[test]
fn agents_queue_for_routes_wait_at_passages_and_take_the_link() {
    let mut unseen = vec![AgentState::Planning, AgentState::Waiting, AgentState::Crossing, AgentState::Arrived];
    let mut run = Run::new(&scene());
    for tick in 1..=TICKS {
        run.until(tick);
        let world = run.simulation.world();
        world.query::<&AgentState>().iter(world).for_each(|seen| unseen.retain(|state| state != seen));
    }
    assert_eq!(unseen, []);
}
