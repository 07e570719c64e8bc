//! Keeps bodies out of walls.
//!
//! A wall cell is convex, so it lies wholly behind the tangent at its nearest point. A step that
//! stays in front of every such tangent cannot enter a wall, however long it is.

use glam::Vec2;

use super::Surroundings;
use super::body::Traits;
use super::lanes::Disc;
use crate::grid::{Area, Floor, cell_of};

/// How much faster than its own speed a body can be pushed.
const TOP_SPEED: f32 = 1.35;
/// The longest step, in cells, which bounds the walls that have to be looked at.
const LONGEST_STEP: f32 = 8.0;
/// How far a body may sink into a wall, as a share of its radius.
const SLOP: f32 = 0.005;
/// The share of that which is as good as none.
const SPENT: f32 = 0.05;
/// One whose centre is nearer than this share of its radius was not walking when it got there.
const FAR_IN: f32 = 0.95;
/// Bodies that are spread over more cells than this are quicker to test one by one.
const WIDEST_FILE: i32 = 48;

/// A body may not move along `normal` faster than `limit`.
pub(super) struct WallContact {
    pub body: u32,
    normal: Vec2,
    /// Negative for a body that has to back out.
    limit: f32,
    /// Never negative, so that standing still always keeps to it.
    hard_limit: f32,
}

impl WallContact {
    #[inline]
    pub fn solve(&self, velocity: &mut Vec2) {
        *velocity -= self.normal * (self.normal.dot(*velocity) - self.limit).max(0.0);
    }
}

#[inline]
pub(super) fn top_speed(speed: f32, seconds: f32) -> f32 {
    (speed * TOP_SPEED).min(LONGEST_STEP / seconds)
}

#[inline]
fn reach(disc: &Disc, speed: f32, seconds: f32) -> f32 {
    disc.radius() + top_speed(speed, seconds) * seconds
}

/// Whether some bodies that lie close together are sure to reach no wall in this step.
#[inline]
pub(super) fn are_far_from(discs: &[Disc], traits: &[Traits], around: &Surroundings) -> bool {
    let (mut min, mut max, mut alike) = (Vec2::MAX, Vec2::MIN, true);
    for (disc, its) in discs.iter().zip(traits) {
        let reach = reach(disc, its.speed, around.seconds);
        (min, max) = (min.min(disc.position() - reach), max.max(disc.position() + reach));
        alike &= (its.tag.0 == traits[0].tag.0) & (its.floor == traits[0].floor);
    }
    let near = Area::spanning(min, max);
    alike
        && near.size().max_element() <= WIDEST_FILE
        && around.floor_of(&traits[0]).is_some_and(|floor| !floor.has_solid(near))
}

/// Lists the walls that a body could reach in this step.
#[inline]
pub(super) fn find(floor: &Floor, disc: &Disc, speed: f32, seconds: f32, body: u32, out: &mut Vec<WallContact>) {
    let (centre, reach) = (disc.position(), reach(disc, speed, seconds));
    if floor.may_have_wall(centre, reach) && disc.inverse_mass() > 0.0 {
        list(floor, disc, speed, seconds, reach, body, out);
    }
}

fn list(floor: &Floor, disc: &Disc, speed: f32, seconds: f32, reach: f32, body: u32, out: &mut Vec<WallContact>) {
    let (centre, radius) = (disc.position(), disc.radius());
    let near = Area::spanning(centre - reach, centre + reach);
    if !floor.has_solid(near) {
        return;
    }
    let (home, is_going) = (cell_of(centre), disc.desired() != Vec2::ZERO);
    if floor.has_caught(centre, radius) {
        // It is on its way out, and may only be pushed along that line.
        let out_of_it = disc.desired().normalize_or(Vec2::X);
        let normals = [-out_of_it, out_of_it.perp(), -out_of_it.perp(), out_of_it];
        let held = normals.into_iter().take(if is_going { 3 } else { 4 });
        out.extend(held.map(|normal| WallContact { body, normal, limit: 0.0, hard_limit: speed * 0.01 }));
        return;
    }
    floor.for_each_solid(near, |cell| {
        // It may have been put inside a door, which is about to open for it.
        if cell == home || floor.is_hidden(cell, home) {
            return;
        }
        let offset = centre.max(cell.as_vec2()).min(cell.as_vec2() + 1.0) - centre;
        let distance = offset.length();
        if distance < reach {
            let normal = if distance > 1e-5 { offset / distance } else { (cell - home).signum().as_vec2().normalize() };
            // One that is far in chooses its own way out, as straight back may be taken.
            let backing = if is_going && distance < FAR_IN * radius { 0.0 } else { speed };
            let limit = ((distance - radius) / seconds).max(-backing);
            out.push(WallContact { body, normal, limit, hard_limit: (limit + SLOP * radius / seconds).max(0.0) });
        }
    });
}

/// Slides a velocity along a body's walls, and shortens it if that is not enough.
pub(super) fn enforce(walls: &[WallContact], velocity: &mut Vec2) {
    // One that it can sink no further into has the last word, or shortening would stop it dead between two corners.
    let spent = walls.iter().filter(|wall| wall.limit < 0.0 && wall.hard_limit < -SPENT * wall.limit);
    for wall in walls.iter().chain(walls).chain(spent) {
        *velocity -= wall.normal * (wall.normal.dot(*velocity) - wall.limit.max(0.0)).max(0.0);
    }
    shorten(walls, velocity);
}

/// The same for a body that cannot slide.
pub(super) fn stop_short(floor: &Floor, disc: &Disc, seconds: f32, velocity: &mut Vec2) {
    let mut walls = Vec::new();
    *velocity = velocity.clamp_length_max(LONGEST_STEP / seconds);
    if !floor.has_caught(disc.position(), disc.radius()) {
        find(floor, disc, velocity.length(), seconds, 0, &mut walls);
    }
    // A tangent is stricter than the corner that it touches, which the driver has kept clear of.
    let end = disc.position() + *velocity * seconds;
    if floor.is_solid_within(end, (1.0 - 4.0 * SLOP) * disc.radius()) || velocity.length() * seconds > disc.radius() {
        shorten(&walls, velocity);
    }
}

fn shorten(walls: &[WallContact], velocity: &mut Vec2) {
    for wall in walls {
        let speed = wall.normal.dot(*velocity);
        if speed > wall.hard_limit + 1e-6 {
            *velocity *= wall.hard_limit / speed;
        }
    }
}
