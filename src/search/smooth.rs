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
    /// Of the leg that leads to it.
    cost: f32,
}

type Pins = SmallVec<Pin, 64>;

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
    let mut cost_to = SmallVec::<f32, 128>::new();
    if !floor.is_uniform() {
        let legs = line.windows(2).map(|leg| floor.line_cost(leg[0], leg[1]));
        cost_to.extend(std::iter::once(0.0).chain(legs).scan(0.0, |sum, leg| {
            *sum += leg;
            Some(*sum)
        }));
    }
    // The cost of a short cut, if it is open and no dearer.
    let short_cut = |from: usize, to: usize| {
        let (a, b) = (line[from], *line.get(to)?);
        let cost = floor.is_clear(a, b, radius).then(|| floor.line_cost(a, b))?;
        (floor.is_uniform() || cost <= cost_to[to] - cost_to[from] + 0.01).then_some(cost)
    };
    let (mut kept, mut from, mut cost) = (Pins::new(), 0, None);
    while let Some(&at) = line.get(from) {
        let leg = || kept.last().map_or(0.0, |last: &Pin| floor.line_cost(last.at, at));
        kept.push(Pin { at, wall: Vec2::ZERO, cost: cost.take().unwrap_or_else(leg) });
        let (mut to, mut stride) = (from + 1, 1);
        while let Some(found) = short_cut(from, to + stride) {
            (to, stride, cost) = (to + stride, stride * 2, Some(found));
        }
        // The second pass finds the exact corner, so the first need not home in on it.
        let close_enough = stride / 4;
        while stride > close_enough.max(1) {
            stride /= 2;
            if let Some(found) = short_cut(from, to + stride) {
                (to, cost) = (to + stride, Some(found));
            }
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

/// Pushes `c` and then, last first, the corners that the line from `a` to `c` rests on once `b` is let go.
/// Says whether the new line is clear and no dearer.
fn pull(floor: &Floor, radius: f32, pins: [Pin; 3], ahead: &mut Pins) -> bool {
    let [a, b, c] = pins.map(|pin| pin.at);
    let side = (c - a).perp_dot(b - a).signum();
    let height = |from: Vec2, to: Vec2, point: Vec2| (to - from).perp_dot(point - from) * side;
    let [base, first, second] = [c - a, b - a, c - b].map(|leg| STRAIGHT * leg.abs().max_element());
    // A line can only rest on the corners that stand furthest out from one of the two legs' sides.
    let [one, other] = [b - a, c - b].map(|leg| (leg.perp() * -side).signum());
    let mut facing = SmallVec::<Vec2, 3>::from([one]);
    facing.extend((one == -other).then(|| -one.perp() * side));
    facing.extend((one != other).then_some(other));
    let mut corners = Pins::new();
    floor.walls_in_triangle([a, b, c], radius, |cell| {
        for &wall in &facing {
            let at = centre_of(cell) - wall * (0.5 + radius);
            if height(a, c, at) > base && height(a, b, at) <= first && height(b, c, at) <= second {
                corners.push(Pin { at, wall, cost: 0.0 });
            }
        }
    });
    let untouched = corners.is_empty() && pins.iter().all(|pin| pin.wall == Vec2::ZERO);
    if untouched && !floor.is_uniform_in(Area::spanning(a, c).grown(1)) {
        // It bends for the ground's sake, which the first pass has already weighed.
        return false;
    }
    let mark = ahead.len();
    ahead.push(pins[2]);
    wrap(a, c, side, &mut corners, ahead);

    // Dropping a waypoint is progress even if the cost stays; adding some has to pay.
    let allowance = if ahead.len() == mark + 1 { 0.001 } else { -0.001 };
    let (mut from, mut to_spend) = (a, pins[1].cost + pins[2].cost + allowance);
    ahead[mark..].iter_mut().rev().all(|pin| {
        pin.cost = floor.line_cost(from, pin.at);
        to_spend -= pin.cost;
        to_spend >= 0.0 && floor.is_clear(std::mem::replace(&mut from, pin.at), pin.at, radius)
    })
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
