//! When a walker in a level moves on to another sheet. Where it is in the world stays the same.

use bevy::prelude::*;

use super::Journey;
use crate::agent::Walker;
use crate::grid::{Floor, Storeys, cell_of};

/// How many cells from its rim a sheet is taken for a route, and left without one.
const DEEP: i32 = 16;
const SHALLOW: i32 = 8;

/// Moves a walker and its route to another sheet if that is due, and returns by how much.
#[inline]
pub(crate) fn change_sheet(walker: &mut Walker, journey: &mut Journey, floor: &Floor) -> Option<Vec2> {
    let storeys = floor.storeys().filter(|_| !walker.life().is_on_link())?;
    let by = cross_seam(walker, journey, floor, storeys).or_else(|| leave_rim(walker, journey, floor, storeys))?;
    walker.change_sheet(by, storeys);
    Some(by)
}

/// As soon as the next sheet of its route has all the way to the seam, and room round the walker.
fn cross_seam(walker: &Walker, journey: &mut Journey, floor: &Floor, storeys: &Storeys) -> Option<Vec2> {
    let (position, [near, far]) = (walker.position(), journey.corridor.seam_ahead()?);
    let twin = storeys.on_sheet_of(far, position)?;
    let [here, there] = [position, twin].map(|place| i32::from(storeys.depth(cell_of(place))));
    let is_due = there >= here.min(DEEP + floor.span() / 2) || position.distance(near) < 2.0 * walker.radius() + 1.0;
    let by = (twin - position).round();
    let is_open = |from: Vec2, &to: &Vec2| floor.is_clear(from, to + by, 0.0).then_some(to + by);
    (is_due && journey.corridor.ahead_on_foot().iter().try_fold(twin, is_open).is_some()).then(|| {
        journey.corridor.cross_seam(by, twin, floor, walker.radius());
        by
    })
}

/// For one that is pushed or steered to where its sheet is cut off.
fn leave_rim(walker: &Walker, journey: &mut Journey, floor: &Floor, storeys: &Storeys) -> Option<Vec2> {
    let cell = Some(cell_of(walker.position())).filter(|&cell| storeys.may_have_twins(cell))?;
    // One that follows a target needs that on its sheet too.
    let least = if walker.is_chasing() && journey.ahead().is_empty() { 2 * DEEP } else { SHALLOW + floor.span() / 2 };
    let depth = Some(i32::from(storeys.depth(cell))).filter(|&depth| depth < least)?;
    let home = Some(storeys.home(cell)).filter(|&home| i32::from(storeys.depth(home)) > depth + SHALLOW / 2)?;
    if !journey.ahead().is_empty() {
        journey.corridor.shift((home - cell).as_vec2());
        journey.outdate();
    }
    Some((home - cell).as_vec2())
}
