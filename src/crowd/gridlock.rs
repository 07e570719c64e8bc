//! Where agents have locked in cramped ground, they leave off steering for themselves and are moved
//! past each other by [PIBT](super::pibt), for as long as that gets somebody through.

use std::cmp::Reverse;

use bevy::prelude::*;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::Situation;
use super::passages::single_file_width;
use super::pibt::{self, Move, Mover};
use super::right_of_way::RightOfWay;
use crate::agent::{Intent, Reason, Walker};
use crate::avoidance::Touching;
use crate::grid::{Area, cell_of};
use crate::path::Journey;
use crate::world::{Clock, Grids};

/// The ticks between two moves.
const ROUND: u64 = 4;
/// The side of the tiles that a gridlock is made of, in cells.
const TILE: f32 = 4.0;
/// How far round a walker one reaches, in radii, and how long it lasts unless it is kept up.
const REACH: f32 = 5.0;
const LASTING_SECONDS: f32 = 2.0;
/// The cost of a move grows with a body's area, so larger ones keep steering for themselves.
const LARGEST_RADIUS: f32 = 4.0;
/// Seconds without progress that make a gridlock in cramped ground. PIBT cannot solve a dead end, so
/// right of way has the time between its tries.
const STALLED_SECONDS: f32 = 2.5;
const INTERVAL: f32 = 6.0;
/// One that has made progress within this many seconds is getting through.
const PROGRESS_SECONDS: f32 = 2.0;

/// Whether a walker has just now been stuck for long enough, at a passage that it `is_admitted` to or
/// between a wall and somebody idle.
#[inline]
pub(crate) fn is_locked(now: &Situation, is_admitted: bool) -> bool {
    let (position, radius, stalled) = (now.walker.position(), now.walker.radius(), now.journey.stalled());
    let spells = |stalled: f32| ((stalled + INTERVAL - STALLED_SECONDS) / INTERVAL) as u32;
    let is_wedged = || {
        now.walker.touches(Touching::BYSTANDER)
            && now.floor.has_wall(Area::spanning(position - 2.0 * radius, position + 2.0 * radius))
    };
    spells(stalled) > spells(stalled - now.elapsed) && (is_admitted || is_wedged())
}

/// Whether a gridlock moves an agent.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(crate) struct Membership(bool);

impl Membership {
    #[inline]
    pub fn is_moved(self) -> bool {
        self.0
    }

    /// It goes on with the move that it was given, no firmer than the rest.
    #[inline]
    pub fn propose(&mut self, walker: &Walker, pace: f32, gridlocks: &Gridlocks) -> Option<Intent> {
        // One that was disabled may have missed the end of its gridlock.
        self.0 &= !gridlocks.0.is_empty();
        self.0.then(|| Intent { pace, inverse_mass: walker.body().inverse_mass, brakes: false, ..*walker.intent() })
    }

    /// Takes a move, and returns the intent that makes it.
    pub fn take(&mut self, Turn(step): Turn, walker: &Walker, right_of_way: &mut RightOfWay) -> Option<Intent> {
        right_of_way.suspend();
        let reason = match (step.pushed_by, step.is_held_up) {
            (Some(to), _) => Reason::Yielding { to },
            (None, true) => Reason::Queueing,
            (None, false) => right_of_way.reason().unwrap_or(Reason::Threading),
        };
        self.0 = step.aim.is_some();
        step.aim.map(|aim| walker.intent().through(aim, reason))
    }
}

/// One agent's part in a round.
#[derive(Clone, Copy, Default)]
pub(crate) struct Turn(Move);

/// The tick until which each tile of a zone is in a gridlock.
#[derive(Resource, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Gridlocks(FxHashMap<(u16, IVec2), u64>);

impl Gridlocks {
    /// Starts one round a walker, or keeps it up.
    pub fn declare(&mut self, walker: &Walker, clock: &Clock) {
        let [min, max] = [-REACH, REACH].map(|radii| (walker.position() + radii * walker.radius()) / TILE);
        let until = clock.tick + clock.ticks(LASTING_SECONDS);
        let tiles = Area::spanning(min, max).cells().filter(|_| can_take_part(walker));
        self.0.extend(tiles.map(|tile| ((walker.zone(), tile), until)));
    }

    /// Says whether there is a round in this tick.
    pub fn begin_round(&mut self, tick: u64) -> bool {
        let is_due = !self.0.is_empty() && tick.is_multiple_of(ROUND);
        if is_due {
            self.0.retain(|_, until| *until > tick);
        }
        is_due
    }

    #[inline]
    pub fn holds(&self, walker: &Walker) -> bool {
        self.0.contains_key(&(walker.zone(), cell_of(walker.position() / TILE))) && can_take_part(walker)
    }

    /// A step for each of the agents that it holds.
    pub fn solve(&mut self, held: &[(&Walker, &Journey, &RightOfWay)], grids: &Grids, clock: &Clock) -> Vec<Turn> {
        let meeting = |index: usize| (held[index].0.zone(), held[index].0.body().layers);
        let mut by_priority: Vec<usize> = (0..held.len()).collect();
        by_priority.sort_by_cached_key(|&index| (meeting(index), Reverse(held[index].2.rank()), held[index].0.id()));
        let mut steps = vec![Turn::default(); held.len()];
        for together in by_priority.chunk_by(|&a, &b| meeting(a) == meeting(b)) {
            let Some(movers) = together.iter().map(|&index| mover(held[index].0, held[index].1, grids)).collect()
            else {
                continue;
            };
            for (&index, step) in
                together.iter().zip(pibt::solve(movers, (clock.tick / clock.ticks(LASTING_SECONDS)) as u32))
            {
                steps[index] = Turn(step);
                if step.is_passing {
                    self.declare(held[index].0, clock);
                }
            }
        }
        steps
    }
}

/// Those who can pass each other within a cell have no need of it.
fn can_take_part(walker: &Walker) -> bool {
    let is_afoot = walker.life().is_on_grid() && !walker.life().is_on_link() && !walker.is_far();
    is_afoot && walker.body().layers != 0 && single_file_width(walker.radius()) > 0 && walker.radius() <= LARGEST_RADIUS
}

fn mover<'a>(walker: &Walker, journey: &'a Journey, grids: &'a Grids) -> Option<Mover<'a>> {
    let (body, is_ordered) = (walker.body(), walker.life().is_ordered());
    Some(Mover {
        id: body.id,
        position: body.position,
        aim: walker.aim(),
        waypoints: journey.corridor.ahead_on_foot(),
        floor: grids.planner(body.planner)?.floor(),
        group: body.group,
        is_frozen: body.frozen,
        has_arrived: !is_ordered,
        is_making_progress: is_ordered && journey.stalled() < PROGRESS_SECONDS,
    })
}
