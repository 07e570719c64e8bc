//! Plays random games through the public API, and checks them from positions alone.
//!
//! `THRONG_SEEDS=100..5000 cargo test --release random_games` plays more.

mod moves;
mod referee;
mod table;

use std::panic::catch_unwind;

use table::Table;

fn play(seed: u64) {
    let mut table = Table::new(seed);
    for _ in 0..40 {
        table.make_a_move();
        table.pass_some_time();
    }
    table.leave_in_peace();
}

#[test]
fn every_outcome_is_true_and_nobody_is_in_a_wall_or_another_body() {
    let seeds = std::env::var("THRONG_SEEDS").unwrap_or("0..40".into());
    let (first, end) = seeds.split_once("..").expect("THRONG_SEEDS is a range");
    let seeds = first.parse::<u64>().unwrap()..end.parse().unwrap();
    let failed: Vec<u64> = seeds.filter(|&seed| catch_unwind(|| play(seed)).is_err()).collect();
    assert!(failed.is_empty(), "these seeds fail: {failed:?}");
}
