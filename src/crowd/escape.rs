//! An agent that a new wall has caught walks out, and the crowd there backs away from it.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::Situation;
use crate::agent::{Intent, Reason, Walker};
use crate::grid::{Area, Floor, cell_of, cells_along};

/// One who is caught is this many times firmer, so that a crowd lets it out.
const FIRMNESS: f32 = 100.0;
/// How far it looks for a way out on its own side of the walls, in cells.
const FURTHEST_WAY_OUT: i32 = 32;
/// How far a call for room carries, in radii, and how many are heard at once.
const EARSHOT: f32 = 20.0;
const MOST_CALLS: usize = 64;

/// Whether an agent is in a wall, or partly in one with a crowd keeping it there.
#[inline]
pub(crate) fn is_trapped(walker: &Walker, floor: &Floor) -> bool {
    let (position, radius, mut cut) = (walker.position(), walker.radius(), false);
    if walker.crowding() > 1.0 && floor.may_have_wall(position, radius) && floor.fits(floor.spot_at(position)) {
        let near = Area::spanning(position - radius, position + radius);
        floor.for_each_wall(near, |cell| cut |= Area::cell(cell).distance(position) < 0.97 * radius);
    }
    cut || floor.is_wall(cell_of(position))
}

/// The way out for one that is trapped. Its aim is where it stands if there is none.
pub(crate) fn propose(now: &Situation) -> Intent {
    let (body, position) = (now.walker.body(), now.walker.position());
    let nearest = now.grid.planner(body.planner.class).nearest_free(position, body.radius);
    let intent = Intent { inverse_mass: body.inverse_mass / FIRMNESS, ..now.intent };
    intent.through(nearest.map_or(position, |nearest| on_this_side(now, nearest)), Reason::LeavingWall)
}

/// One that a building has caught must not leave it through a wall of the map.
fn on_this_side(&Situation { walker, grid, floor, .. }: &Situation, nearest: Vec2) -> Vec2 {
    let position = walker.position();
    let is_solid = |cell| floor.is_wall(cell) && grid.ground(grid.terrain(cell)).cost.is_infinite();
    let is_open = |&place: &Vec2| !cells_along([position, place]).any(is_solid);
    if is_solid(cell_of(position)) || is_open(&nearest) {
        return nearest;
    }
    let ring = |reach| Area::cell(floor.spot_at(position)).grown(reach).rim().filter(|&spot| floor.fits(spot));
    let best_in = |reach| {
        ring(reach)
            .map(|spot| floor.centre(spot))
            .filter(is_open)
            .min_by_key(|place| place.distance_squared(position).to_bits())
    };
    (1..=FURTHEST_WAY_OUT).find_map(best_in).unwrap_or(nearest)
}

/// Those who are caught in a wall, and need room to come out.
#[derive(Resource, Clone, Default, Serialize, Deserialize)]
pub(crate) struct CallsForRoom(Vec<Call>);

#[derive(Clone, Copy, Serialize, Deserialize)]
struct Call {
    caller: u32,
    zone: u16,
    place: Vec2,
    way_out: Vec2,
    rounds_left: u8,
}

impl CallsForRoom {
    pub fn add(&mut self, walker: &Walker) {
        let (caller, place) = (walker.id(), walker.position());
        self.0.retain(|call| call.caller != caller);
        if self.0.len() < MOST_CALLS {
            let way_out = (walker.aim() - place).normalize_or_zero();
            self.0.push(Call { caller, zone: walker.zone(), place, way_out, rounds_left: 2 });
        }
    }

    pub fn end_round(&mut self) {
        self.0.retain_mut(|call| call.rounds_left.checked_sub(1).inspect(|&left| call.rounds_left = left).is_some());
    }

    /// A step back, for a walker in the crowd round a caller.
    #[inline]
    pub fn propose(&self, &Situation { walker, intent, .. }: &Situation) -> Option<Intent> {
        let is_in_the_way = |call: &&Call| {
            let offset = walker.position() - call.place;
            call.zone == walker.zone()
                && offset.length() < EARSHOT * walker.radius()
                && offset.dot(call.way_out) > -walker.radius()
        };
        let call = self.0.iter().find(is_in_the_way).filter(|_| walker.crowding() > 1.0)?;
        Some(intent.through(walker.position() + call.way_out, Reason::Yielding { to: call.caller }))
    }
}
