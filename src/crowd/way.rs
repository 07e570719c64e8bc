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

/// How many of the four spots beside one a body can step to.
pub(super) fn exits(floor: &Floor, spot: IVec2) -> usize {
    STEPS[..4].iter().filter(|&&step| floor.fits(spot + step)).count()
}

/// The spots under a line from a place through some waypoints, each beside the last, as far as a wall.
#[inline]
pub(super) fn spots_along(floor: &Floor, mut from: Vec2, mut waypoints: &[Vec2]) -> impl Iterator<Item = IVec2> {
    let (first, mut to) = (floor.spot_at(from), from);
    let (mut spot, mut end) = (first, first);
    std::iter::once(first).chain(std::iter::from_fn(move || {
        while spot == end {
            (from, to) = (to, *waypoints.split_off_first()?);
            end = floor.spot_at(to);
        }
        let towards = (end - spot).signum();
        let mut moves = [towards.with_y(0), towards.with_x(0)];
        let off_line = |step: IVec2| (floor.centre(spot + step) - from).perp_dot(to - from).abs();
        if off_line(moves[1]) < off_line(moves[0]) {
            moves.reverse();
        }
        spot += moves.into_iter().find(|&step| step != IVec2::ZERO && floor.fits(spot + step))?;
        Some(spot)
    }))
}

/// The way through some spots, for as long as it `goes_on`.
#[inline]
pub(super) fn through(
    floor: &Floor,
    spots: impl Iterator<Item = IVec2>,
    mut goes_on: impl FnMut(&[Step]) -> bool,
) -> Way {
    let mut way = Way::new();
    for spot in spots {
        let heading = way.last().map_or(IVec2::ZERO, |last| spot - last.spot);
        match &mut way[..] {
            // A route may double back to a waypoint that the body has overshot.
            [.., before, _] if before.spot == spot => {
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
