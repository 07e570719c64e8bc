//! Pulls a route taut across the seams of a level. Sheets overlap, so a seam can slide along the route: each side is
//! smoothed with all of the overlap.

use glam::Vec2;

use super::smooth::smooth;
use super::{Hop, Route};
use crate::grid::{Floor, LinkId};

/// How often a leg is halved to find where it leaves a sheet.
const HALVINGS: usize = 3;

/// It works from the goal back, which leaves each seam as late as may be. A walker then crosses long before it gets
/// to that point, and a crowd does not converge on it.
pub(super) fn smooth_over_seams(route: &Route, floor: &Floor, radius: f32) -> Route {
    let stretches: Vec<_> = route.stretches().collect();
    let backwards = |index: usize| route.waypoints[stretches[index].clone()].iter().rev().copied().collect::<Vec<_>>();
    let (mut line, mut waypoints, mut hops) = (backwards(route.hops.len()), Vec::new(), Vec::new());
    for (index, hop) in route.hops.iter().enumerate().rev() {
        let (mut next, first) = (backwards(index), waypoints.len());
        if hop.link == LinkId::SEAM {
            next.reverse();
            hand_over(&mut next, 0, &mut line, floor, radius);
            smooth(floor, radius, &line, &mut waypoints);
            hand_over(&mut waypoints, first, &mut next, floor, radius);
            next.reverse();
        } else {
            smooth(floor, radius, &line, &mut waypoints);
        }
        hops.push((waypoints.len(), hop.link));
        line = next;
    }
    smooth(floor, radius, &line, &mut waypoints);
    waypoints.reverse();
    let hops =
        hops.into_iter().rev().map(|(after, link)| Hop { waypoint: waypoints.len() - 1 - after, link }).collect();
    Route { status: route.status, waypoints, hops }
}

/// Two lines end at the same place, on different sheets. This moves as much of one, from its `first` point on, to
/// the other as lies on that one's sheet.
fn hand_over(giver: &mut Vec<Vec2>, first: usize, taker: &mut Vec<Vec2>, floor: &Floor, radius: f32) {
    let shift = (taker[taker.len() - 1] - giver[giver.len() - 1]).round();
    while let [.., next, end] = giver[first..] {
        let is_open = |share: f32| floor.is_clear(end + shift, end.lerp(next, share) + shift, radius);
        if is_open(1.0) {
            giver.pop();
            taker.push(next + shift);
            continue;
        }
        let halves = (1..=HALVINGS).map(|nth| 1.0 / (1 << nth) as f32);
        let share = halves.fold(0.0, |share, more| if is_open(share + more) { share + more } else { share });
        if share > 0.0 {
            giver.pop();
            giver.push(end.lerp(next, share));
            taker.push(end.lerp(next, share) + shift);
        }
        return;
    }
}
