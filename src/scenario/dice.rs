//! The source of everything random, which gives the same numbers on every machine.

use rand::{RngExt, SeedableRng};

pub(super) type Dice = rand::rngs::Xoshiro256PlusPlus;

/// Dice between two throws. It is a quarter of their size, and can be saved whatever their layout.
#[derive(Clone, Copy, Debug)]
pub struct Seed(pub u64);

impl Seed {
    /// Other dice each time.
    pub(super) fn dice(&mut self) -> Dice {
        let mut dice = Dice::seed_from_u64(self.0);
        self.0 = dice.random();
        dice
    }
}
