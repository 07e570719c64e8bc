//! From points to cells, and back.

use glam::{IVec2, Vec2};

/// A point further off the map than this, or not a number, counts as this far off.
const FAR: f32 = 1e9;

/// The cell that a point lies in.
#[inline]
pub fn cell_of(point: Vec2) -> IVec2 {
    // `floor` is a library call on baseline x86-64, and a cast to an integer has slow checks. So
    // the value is rounded by adding a number too large to have a fraction.
    const WHOLE: f64 = (3u64 << 51) as f64;
    let down = |value: f32| {
        let value = f64::from(if value > -FAR { if value < FAR { value } else { FAR } } else { -FAR });
        let rounded = value + WHOLE;
        rounded.to_bits() as i32 - i32::from(rounded - WHOLE > value)
    };
    IVec2::new(down(point.x), down(point.y))
}

/// Every cell that a line passes through, with the share of the way at which it enters (Amanatides and Woo, "A
/// Fast Voxel Traversal Algorithm for Ray Tracing", 1987). It slips through no corner between two cells.
#[inline]
pub(crate) fn cells_along([a, b]: [Vec2; 2]) -> impl Iterator<Item = (IVec2, f32)> {
    let (mut cell, last) = (cell_of(a), cell_of(b));
    let (step, pace) = ((last - cell).signum(), (b - a).recip());
    std::iter::once((cell, 0.0)).chain(std::iter::from_fn(move || {
        let exits = ((cell + step.max(IVec2::ZERO)).as_vec2() - a) * pace;
        let axis = usize::from(cell.x == last.x || cell.y != last.y && exits.y < exits.x);
        (cell != last).then(|| {
            cell[axis] += step[axis];
            (cell, exits[axis])
        })
    }))
}

/// The middle of a cell.
#[inline]
pub fn centre_of(cell: IVec2) -> Vec2 {
    cell.as_vec2() + 0.5
}
