use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use super::*;

fn client(id: u32) -> Client {
    Client { zone: 0, id, group: 0, has_arrived: false }
}

/// The oracle keeps every call. Clients renew by rank, as walkers that are let in do.
#[test]
fn a_cell_is_held_by_the_most_senior_who_has_lately_reserved_it() {
    let dice = &mut Xoshiro256PlusPlus::seed_from_u64(1);
    let (mut table, mut calls) = (Reservations::default(), Vec::new());
    let rank = |id| Rank::ordered(0, id);
    for now in (0..200).map(|round| round * LASTING_TICKS) {
        table.sweep(now);
        for _ in 0..6 {
            let (id, step) = (dice.random_range(1..9), (ivec2(dice.random_range(0..2), 0), dice.random_range(0..4)));
            table.seen_by(client(id), now).reserve(&[step], rank(id));
            calls.push((now, step, Holder { rank: rank(id), id }));
        }
        for (step, later) in (0..8).map(|it| (ivec2(it / 4, 0), it as usize % 4)).zip((0..=LASTING_TICKS).rev()) {
            let live = calls.iter().filter(|&&(at, it, _)| it == step && now + later < at + LASTING_TICKS);
            let senior = live.map(|&(.., holder)| holder).max();
            let view = table.seen_by(client(9), now + later);
            assert_eq!(view.holder(step), senior);
            assert_eq!(view.is_opposed(reversed(step), rank(4)), senior.is_some_and(|it| it.id < 4));
        }
    }
}

#[test]
fn nobody_is_held_up_by_itself_another_zone_or_the_pack_that_it_rests_in() {
    let (mut table, step) = (Reservations::default(), (IVec2::ZERO, 0));
    let member = |id| Client { group: 7, ..client(id) };
    table.seen_by(member(1), 0).reserve(&[step], Rank::ordered(0, 1));
    let (resting, elsewhere) = (Client { has_arrived: true, ..member(2) }, Client { zone: 1, ..member(2) });
    let held = [member(1), resting, elsewhere, member(2)].map(|it| table.seen_by(it, 1).holder(step).is_some());
    assert_eq!(held, [false, false, false, true]);
}

#[test]
fn a_stream_keeps_a_cell_for_its_turn_and_then_the_waiter_has_it() {
    let (mut table, step, turn) = (Reservations::default(), (IVec2::ZERO, 0), 50);
    for now in 0..80 {
        table.seen_by(client(1), now).reserve(&[step], Rank::ordered(0, 1));
        if now >= 10 {
            table.seen_by(client(2), now).want(&[reversed(step)], 10);
        }
        assert_eq!(table.seen_by(client(3), now).is_their_turn(step, now, turn), now > 10 + turn, "at {now}");
    }
}
