//! The next part of a route as steps from spot to spot, and where bodies cannot pass.

use bevy::prelude::*;
use smallvec::SmallVec;

use crate::grid::Floor;
use crate::search::STEPS;

/// One spot of a [`Way`].
#[derive(Clone, Copy, Debug)]
pub(super) struct Step {
    pub spot: IVec2,
    /// The move onto the spot plus the move off it.
    pub heading: IVec2,
    pub is_narrow: bool,
}

/// It begins with the spot that a body is on.
pub(super) type Way = SmallVec<Step, 16>;

/// How many spots make one step: those of the grid's [grain](crate::grid::Grid::grain), unless the body is smaller.
#[inline]
pub(super) fn stride(floor: &Floor) -> i32 {
    floor.grain().min(1 << floor.span().ilog2())
}

/// The width of a body, in steps.
#[inline]
pub(super) fn width(floor: &Floor) -> i32 {
    floor.span() >> stride(floor).ilog2()
}

/// The square, one step wide, that a body on a spot mostly covers, and so claims.
#[inline]
pub(super) fn square(floor: &Floor, spot: IVec2) -> IVec2 {
    (spot + (stride(floor) - 1) / 2) >> stride(floor).ilog2()
}

/// Where a `step` along an axis leads, if it is open. A long one may veer to follow a passage.
#[inline]
pub(super) fn beside(floor: &Floor, spot: IVec2, step: IVec2) -> Option<IVec2> {
    let stride = stride(floor);
    let veers = (0..=stride - stride % 2).map(|nth| if nth % 2 == 0 { nth / 2 } else { -(nth + 1) / 2 });
    let is_open = |next| stride == 1 || floor.is_clear(floor.centre(spot), floor.centre(next), stride as f32 / 4.0);
    veers.map(|veer| spot + step * stride + step.perp() * veer).find(|&next| floor.fits(next) && is_open(next))
}

/// In how many of the four directions a body can take a step from a spot.
pub(super) fn exits(floor: &Floor, spot: IVec2) -> usize {
    STEPS[..4].iter().filter(|&&step| beside(floor, spot, step).is_some()).count()
}

/// The spots under a line from a place through some waypoints, each beside the last, as far as a wall.
#[inline]
pub(super) fn spots_along(floor: &Floor, from: Vec2, waypoints: &[Vec2]) -> impl Iterator<Item = IVec2> {
    strides_along(floor, from, waypoints, 1)
}

/// The same, but each is up to a `stride` from the last, along an axis.
#[inline]
pub(super) fn strides_along(
    floor: &Floor,
    mut from: Vec2,
    mut waypoints: &[Vec2],
    stride: i32,
) -> impl Iterator<Item = IVec2> {
    let (first, mut to) = (floor.spot_at(from), from);
    let (mut spot, mut end) = (first, first);
    std::iter::once(first).chain(std::iter::from_fn(move || {
        while spot == end {
            (from, to) = (to, *waypoints.split_off_first()?);
            end = floor.spot_at(to);
        }
        let towards = (end - spot).clamp(IVec2::splat(-stride), IVec2::splat(stride));
        let mut moves = [towards.with_y(0), towards.with_x(0)];
        let off_line = |step: IVec2| (floor.centre(spot + step) - from).perp_dot(to - from).abs();
        if off_line(moves[1]) < off_line(moves[0]) {
            moves.reverse();
        }
        spot += moves.into_iter().find(|&step| step != IVec2::ZERO && floor.fits(spot + step))?;
        Some(spot)
    }))
}

/// The way through some spots, of which it keeps one in each square, for as long as it `goes_on`.
#[inline]
pub(super) fn through(
    floor: &Floor,
    spots: impl Iterator<Item = IVec2>,
    mut goes_on: impl FnMut(&[Step]) -> bool,
) -> Way {
    let mut way = Way::new();
    for spot in spots {
        let heading = way.last().map_or(IVec2::ZERO, |last| square(floor, spot) - square(floor, last.spot));
        match &mut way[..] {
            [.., last] if heading == IVec2::ZERO && spot != last.spot => {
                last.is_narrow |= floor.is_narrow(spot);
                continue;
            }
            // A route may double back to a waypoint that the body has overshot.
            [.., before, _] if square(floor, before.spot) == square(floor, spot) => {
                before.heading += heading;
                way.pop();
                continue;
            }
            [.., last] => last.heading += heading,
            [] => {}
        }
        if !goes_on(&way) {
            break;
        }
        way.push(Step { spot, heading, is_narrow: floor.is_narrow(spot) });
    }
    way
}
