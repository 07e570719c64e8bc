//! Who goes first where there is no room to pass.

use serde::{Deserialize, Serialize};

/// The higher goes first. From the bottom: idle agents, those on their way home, those with orders,
/// and those who have been promoted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) struct Rank(u64);

impl Rank {
    pub const IDLE: Self = Self(0);
    /// The room that each class has.
    const CLASS: u64 = 1 << 62;

    /// The earlier outranks the later.
    pub fn going_home(tick: u64, id: u32) -> Self {
        Self(Self::CLASS - moment(tick, id))
    }

    /// Older orders outrank newer ones.
    pub fn ordered(tick: u64, id: u32) -> Self {
        Self(2 * Self::CLASS - moment(tick, id))
    }

    /// Above all that have not been promoted since.
    pub fn promoted(tick: u64, id: u32) -> Self {
        Self(2 * Self::CLASS + moment(tick, id))
    }

    pub fn just_above(self) -> Self {
        Self(self.0 + 1)
    }

    pub fn just_below(self) -> Self {
        Self(self.0 - 1)
    }

    /// Whether it is held on behalf of an order.
    pub fn is_for_an_order(self) -> bool {
        self.0 > Self::CLASS
    }
}

/// Rises with time, and differs between agents by enough to leave ranks free between theirs.
fn moment(tick: u64, id: u32) -> u64 {
    (tick + 1) << 24 | u64::from(id) << 3 & 0xFF_FFFF
}
