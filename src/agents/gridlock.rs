//! Where agents have locked in cramped ground, they leave off steering for themselves and are
//! [shunted](super::shunting) past each other, for as long as that gets somebody through.

use std::cmp::Reverse;

use bevy::prelude::*;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::desk::{Clock, Desk, Traveller, TravellerItem};
use super::nav_grid::Grids;
use super::passages::single_file_width;
use super::right_of_way::Standing;
use super::shunting::{Move, Piece, shunt};
use super::walker::Mode;
use super::{AgentState, Walker};
use crate::grid::{Area, cell_of};

/// The ticks between two moves.
const ROUND: u64 = 4;
/// The side of the tiles that a gridlock is made of, in cells.
const TILE: f32 = 4.0;
/// How far round a walker one reaches, in radii, and how long it lasts unless it is kept up.
const REACH: f32 = 5.0;
const LASTING_SECONDS: f32 = 2.0;
/// The cost of a move grows with a body's area, so larger ones keep steering for themselves.
const LARGEST_RADIUS: f32 = 4.0;

/// The tick until which each tile of a zone is in a gridlock.
#[derive(Resource, Clone, Default, Serialize, Deserialize)]
pub(super) struct Gridlocks(FxHashMap<(u16, IVec2), u64>);

impl Gridlocks {
    /// Starts one round a walker, or keeps it up.
    pub fn declare(&mut self, walker: &Walker, clock: &Clock) {
        let [min, max] = [-REACH, REACH].map(|radii| (walker.position + radii * walker.radius) / TILE);
        let until = clock.tick + clock.ticks(LASTING_SECONDS);
        let tiles = Area::spanning(min, max).cells().filter(|_| can_be_shunted(walker));
        self.0.extend(tiles.map(|tile| ((walker.planner.zone, tile), until)));
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    fn holds(&self, walker: &Walker) -> bool {
        self.0.contains_key(&(walker.planner.zone, cell_of(walker.position / TILE))) && can_be_shunted(walker)
    }
}

/// Those who can pass each other within a cell have no need of it.
fn can_be_shunted(walker: &Walker) -> bool {
    matches!(walker.mode, Mode::Walking | Mode::Resting | Mode::Asleep)
        && walker.layers != 0
        && single_file_width(walker.radius) > 0
        && walker.radius <= LARGEST_RADIUS
}

pub(super) fn shunt_gridlocks(mut agents: Query<Traveller>, grids: Grids, mut desk: Desk) {
    let now = desk.clock.tick;
    if desk.gridlocks.is_empty() || !now.is_multiple_of(ROUND) {
        return;
    }
    desk.gridlocks.0.retain(|_, until| *until > now);
    let mut caught = Vec::new();
    for mut agent in &mut agents {
        if desk.gridlocks.holds(&agent.walker) {
            caught.push(agent);
        } else if agent.walker.shunted {
            agent.make(Move::default());
        }
    }
    let board = |agent: &TravellerItem| (agent.walker.planner.zone, agent.walker.layers);
    caught.sort_by_cached_key(|agent| (board(agent), Reverse(agent.journey.present_rank()), agent.walker.id));
    for agents in caught.chunk_by_mut(|a, b| board(a) == board(b)) {
        let pieces = agents.iter().map(|TravellerItem { walker, journey, .. }| {
            Some(Piece::new(walker, journey, grids.planner(walker.planner)?.floor()))
        });
        let Some(pieces) = pieces.collect() else { continue };
        let moves = shunt(pieces, (now / desk.clock.ticks(LASTING_SECONDS)) as u32);
        for (agent, its_move) in agents.iter_mut().zip(moves) {
            agent.make(its_move);
            if its_move.is_passing {
                desk.gridlocks.declare(&agent.walker, &desk.clock);
            }
        }
    }
}

impl TravellerItem<'_, '_> {
    fn make(&mut self, its_move: Move) {
        // It waits for right of way no longer, but goes on with a retreat.
        let retreating = self.journey.standing().retreating;
        self.journey.set_standing(Standing { retreating, ..default() });
        let walker = &mut *self.walker;
        if let Some(aim) = its_move.aim {
            walker.wake();
            (walker.aim, walker.braking) = (aim, false);
        }
        walker.due |= std::mem::replace(&mut walker.shunted, its_move.aim.is_some());
        if walker.is_under_way() {
            self.show(if its_move.is_held_up || retreating.is_some() {
                AgentState::Waiting
            } else {
                AgentState::Walking
            });
        }
    }
}
