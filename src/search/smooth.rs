//! Pulls a route taut.
//!
//! A first pass drops the waypoints that can be seen past. A second lets go of each one that is
//! left, and wraps the line round the corners that catch it, as a string would.

use glam::Vec2;
use smallvec::SmallVec;

use crate::grid::{Area, Floor, centre_of};

/// Twice the area of a triangle too thin to count as a bend, for each cell of its base.
const STRAIGHT: f32 = 0.002;

/// A waypoint, with the direction of the wall that holds it there; zero if none does.
#[derive(Clone, Copy)]
struct Pin {
    at: Vec2,
    wall: Vec2,
}

type Pins = SmallVec<[Pin; 64]>;

/// Appends the taut form of `line` to `out`.
pub(super) fn smooth(floor: &Floor, radius: f32, line: &[Vec2], out: &mut Vec<Vec2>) {
    let mut ahead = skip_ahead(floor, radius, line);
    ahead.reverse();
    let mut behind = Pins::new();
    // Each pull shortens the line, but rounding must not be able to keep that up for ever.
    let mut pulls = 8 * ahead.len() + 64;
    while let Some(c) = ahead.pop() {
        if let [.., a, b] = behind[..]
            && !is_held(a.at, b, c.at)
            && pulls > 0
        {
            pulls -= 1;
            let mark = ahead.len();
            ahead.push(c);
            if pull(floor, radius, [a, b, c], &mut ahead) {
                behind.pop();
                continue;
            }
            ahead.truncate(mark);
        }
        behind.push(c);
    }
    out.reserve_exact(behind.len());
    out.extend(behind.iter().map(|pin| pin.at));
}

/// From each waypoint that it keeps, finds a far one in sight by doubling and then halving.
fn skip_ahead(floor: &Floor, radius: f32, line: &[Vec2]) -> Pins {
    let mut cost_to = SmallVec::<[f32; 128]>::new();
    if !floor.is_uniform() {
        let legs = line.windows(2).map(|leg| floor.line_cost(leg[0], leg[1]));
        cost_to.extend(std::iter::once(0.0).chain(legs).scan(0.0, |sum, leg| {
            *sum += leg;
            Some(*sum)
        }));
    }
    let can_skip = |from: usize, to: usize| {
        let no_dearer = || floor.line_cost(line[from], line[to]) <= cost_to[to] - cost_to[from] + 0.01;
        to < line.len() && floor.is_clear(line[from], line[to], radius) && (floor.is_uniform() || no_dearer())
    };
    let (mut kept, mut from) = (Pins::new(), 0);
    while let Some(&at) = line.get(from) {
        kept.push(Pin { at, wall: Vec2::ZERO });
        let (mut to, mut stride) = (from + 1, 1);
        while can_skip(from, to + stride) {
            to += stride;
            stride *= 2;
        }
        // The second pass finds the exact corner, so the first need not home in on it.
        let close_enough = stride / 4;
        while stride > close_enough.max(1) {
            stride /= 2;
            to += if can_skip(from, to + stride) { stride } else { 0 };
        }
        from = to;
    }
    kept
}

/// Whether `b`'s wall lies inside the bend.
#[inline]
fn is_held(a: Vec2, b: Pin, c: Vec2) -> bool {
    let (back, on) = (a - b.at, c - b.at);
    let bend = back.perp_dot(on);
    bend * back.perp_dot(b.wall) > 0.0 && bend * b.wall.perp_dot(on) > 0.0
}

/// Pushes, last first, the corners that the line from `a` to `c` rests on once `b` is let go.
/// Says whether the new line is clear and no dearer.
fn pull(floor: &Floor, radius: f32, pins: [Pin; 3], ahead: &mut Pins) -> bool {
    let [a, b, c] = pins.map(|pin| pin.at);
    let side = (c - a).perp_dot(b - a).signum();
    let height = |from: Vec2, to: Vec2, point: Vec2| (to - from).perp_dot(point - from) * side;
    let [base, first, second] = [c - a, b - a, c - b].map(|leg| STRAIGHT * leg.abs().max_element());
    // A line can only rest on the corners that stand furthest out from one of the two legs' sides.
    let [one, other] = [b - a, c - b].map(|leg| (leg.perp() * -side).signum());
    let mut facing = SmallVec::<[Vec2; 3]>::from_slice(&[one]);
    facing.extend((one == -other).then(|| -one.perp() * side));
    facing.extend((one != other).then_some(other));
    let mut corners = Pins::new();
    floor.walls_in_triangle([a, b, c], radius, |cell| {
        for &wall in &facing {
            let at = centre_of(cell) - wall * (0.5 + radius);
            if height(a, c, at) > base && height(a, b, at) <= first && height(b, c, at) <= second {
                corners.push(Pin { at, wall });
            }
        }
    });
    let untouched = corners.is_empty() && pins.iter().all(|pin| pin.wall == Vec2::ZERO);
    if untouched && !floor.is_uniform_in(Area::spanning(a, c).grown(1)) {
        // It bends for the ground's sake, which the first pass has already weighed.
        return false;
    }
    let mark = ahead.len();
    wrap(a, c, side, &mut corners, ahead);

    let caught = &ahead[mark..];
    let (mut to, mut cost) = (c, 0.0);
    for from in caught.iter().map(|pin| pin.at).chain([a]) {
        if !floor.is_clear(from, to, radius) {
            return false;
        }
        cost += floor.line_cost(from, to);
        to = from;
    }
    // Dropping a waypoint is progress even if the cost stays; adding some has to pay.
    let allowance = if caught.is_empty() { 0.001 } else { -0.001 };
    cost <= floor.line_cost(a, b) + floor.line_cost(b, c) + allowance
}

/// Quickhull: pushes the convex chain over `corners` from `to` back to `from`.
fn wrap(from: Vec2, to: Vec2, side: f32, corners: &mut [Pin], out: &mut Pins) {
    let (mut outside, mut highest, mut top) = (0, 0.0, None);
    let floor = STRAIGHT * (to - from).abs().max_element();
    for index in 0..corners.len() {
        let height = (to - from).perp_dot(corners[index].at - from) * side;
        if height > floor {
            if height > highest {
                (highest, top) = (height, Some(corners[index]));
            }
            corners.swap(outside, index);
            outside += 1;
        }
    }
    if let Some(top) = top {
        wrap(top.at, to, side, &mut corners[..outside], out);
        out.push(top);
        wrap(from, top.at, side, &mut corners[..outside], out);
    }
}
