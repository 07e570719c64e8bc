//! Plays random games through the public API, and checks them from positions alone.
//!
//! `THRONG_SEEDS=100..5000 cargo test --release random_games` plays more.

mod moves;
mod referee;
mod table;

use table::Table;

use crate::game::for_each_seed;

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
    for_each_seed(0..40, play);
}
