//! An agent that a new wall has caught walks out, and the crowd there backs away from it.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::Situation;
use super::recovery::Rung;
use crate::agent::{Intent, Reason, Walker, dice};
use crate::avoidance::Touching;
use crate::grid::{Area, Floor, cell_of, cells_along};
use crate::path::Journey;
use crate::world::Company;

/// One who is caught is this many times firmer, so that a crowd lets it out.
const FIRMNESS: f32 = 100.0;
/// How far it looks for a way out on its own side of the walls, in cells.
const FURTHEST_WAY_OUT: i32 = 32;
/// It tries another after the time for this many of its widths, each time out of more.
const TRY_WIDTHS: f32 = 3.0;
/// After this many, there must be no room for it.
const PATIENCE_WIDTHS: f32 = 100.0;
const EXITS_A_TRY: u32 = 8;
const MOST_EXITS: u32 = 64;
/// How far a call for room carries, in radii, and how many are heard at once.
const EARSHOT: f32 = 20.0;
const MOST_CALLS: usize = 64;

/// For how many of its own widths' walk an agent has been caught.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(crate) struct Escape(f32);

impl Escape {
    /// Whether an agent is in a wall, or wedged into another body. It forgets its tries once it is neither.
    #[inline]
    pub fn is_trapped(&mut self, walker: &Walker, journey: &Journey, floor: &Floor) -> bool {
        let (position, radius) = (walker.position(), walker.radius());
        // A game's own physics may let a body graze walls.
        let minds_walls = !walker.body().velocity_only || walker.crowding() > 1.0;
        if floor.may_have_wall(position, radius)
            && (floor.is_wall(cell_of(position)) || minds_walls && floor.cuts(position, radius))
        {
            return true;
        }
        if !walker.touches(Touching::HEAPED) || walker.is_far() {
            self.0 = 0.0;
            return false;
        }
        let is_wedged =
            walker.velocity() == Vec2::ZERO && !walker.life().is_ordered() || Rung::of(journey) == Rung::Stuck;
        (is_wedged || walker.reason() == Reason::LeavingWall) && !self.is_hopeless()
    }

    pub fn is_hopeless(self) -> bool {
        self.0 > PATIENCE_WIDTHS
    }

    /// The way out for one that is trapped: at first the nearest, and if others have taken that, one after another.
    /// Its aim is where it stands if there is none.
    pub fn propose(&mut self, now: &Situation) -> Intent {
        let (body, position, last) = (now.walker.body(), now.walker.position(), now.walker.intent());
        let tries = |widths: f32| (widths / TRY_WIDTHS) as u32;
        let is_held_up = now.walker.velocity().length() < now.intent.pace / 4.0 || now.walker.touches(Touching::HEAPED);
        let before = self.0;
        self.0 += if is_held_up { now.elapsed * now.intent.pace / (2.0 * body.radius) } else { 0.0 };
        let aim = match last.reason == Reason::LeavingWall && now.floor.fits(now.floor.spot_at(last.aim)) {
            true if tries(self.0) == tries(before) && last.aim.distance(position) > body.radius / 4.0 => Some(last.aim),
            _ => way_out(now, tries(self.0)),
        };
        Intent { inverse_mass: body.inverse_mass / FIRMNESS, ..now.intent }
            .through(aim.unwrap_or(position), Reason::LeavingWall)
    }
}

/// One that a building has caught must not leave it through a wall of the map.
fn way_out(&Situation { walker, grid, floor, .. }: &Situation, tries: u32) -> Option<Vec2> {
    let (position, home) = (walker.position(), cell_of(walker.position()));
    let nearest = grid.planner(walker.body().planner.class).nearest_free(position, walker.radius())?;
    let is_solid = |cell| grid.ground(grid.terrain(cell)).cost.is_infinite();
    let is_caught = floor.has_caught(position, walker.radius());
    let bars = |cell| floor.is_wall(cell) && (!is_caught || is_solid(cell) && !is_solid(home));
    let is_open = |&place: &Vec2| !cells_along([position, place]).any(|(cell, _)| bars(cell));
    if tries == 0 && is_open(&nearest) {
        return Some(nearest);
    }
    let ring = |reach| Area::cell(floor.spot_at(position)).grown(reach).rim().filter(|&spot| floor.fits(spot));
    let exits = (1..=FURTHEST_WAY_OUT).flat_map(ring).map(|spot| floor.centre(spot)).filter(is_open);
    let exits: Vec<_> =
        exits.take(1 + (tries * EXITS_A_TRY).min(MOST_EXITS) as usize * floor.span() as usize).collect();
    Some(exits.get((dice(walker.id(), tries) * exits.len() as f32) as usize).copied().unwrap_or(nearest))
}

/// Those who are caught in a wall, and need room to come out.
#[derive(Resource, Clone, Default, Serialize, Deserialize)]
pub(crate) struct CallsForRoom(Vec<Call>);

#[derive(Clone, Copy, Serialize, Deserialize)]
struct Call {
    caller: u32,
    company: Company,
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
            self.0.push(Call { caller, company: walker.company(), place, way_out, rounds_left: 2 });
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
            call.company.meets(walker.company())
                && offset.length() < EARSHOT * walker.radius()
                && offset.dot(call.way_out) > -walker.radius()
        };
        let call = self.0.iter().find(is_in_the_way).filter(|_| walker.crowding() > 1.0)?;
        Some(intent.through(walker.position() + call.way_out, Reason::Yielding { to: call.caller }))
    }
}
