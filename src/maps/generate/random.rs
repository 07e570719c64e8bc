//! The random numbers of every generator, which are the same on every machine.

use glam::IVec2;
use rand::RngExt;

pub(super) type Random = rand::rngs::Xoshiro256PlusPlus;

/// A random cell from (0, 0) up to but not including `size`.
pub(super) fn below(size: IVec2, random: &mut Random) -> IVec2 {
    IVec2::new(random.random_range(0..size.x), random.random_range(0..size.y))
}
