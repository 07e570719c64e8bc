//! Patrols and shuttles: from stop to stop with a rest at each, as a worker between mine and base.

use std::sync::Arc;

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use crate::prelude::*;
use crate::scenario::Member;
use crate::scenario::error::{Checked, amount, each, ensure};
use crate::scenario::scenery::check_point;
use crate::scenario::script::ticks_in;

/// The way of a patrol.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Round {
    /// Visited in order, and after the last the first again.
    pub stops: Arc<[Vec2]>,
    /// How near a stop counts as there.
    pub within: f32,
    /// Seconds spent at each.
    pub rest: f32,
}

impl Round {
    pub(super) fn check(&self, grid: &Grid) -> Checked {
        ensure(self.stops.len() >= 2, "stops", "a patrol needs at least two")?;
        each("stops", &self.stops, |stop| check_point(grid, stop))?;
        amount("within", self.within).and(amount("rest", self.rest))
    }
}

#[derive(Component, Clone)]
pub struct Patrol {
    pub round: Round,
    /// The stop that it is bound for, or resting at.
    pub stop: usize,
    /// Ticks spent there.
    pub rested: u32,
}

impl Patrol {
    pub fn new(round: Round) -> Self {
        Self { round, stop: 0, rested: 0 }
    }

    /// The round, from the present stop on.
    pub fn ahead(&self) -> Round {
        let (passed, ahead) = self.round.stops.split_at(self.stop);
        Round { stops: [ahead, passed].concat().into(), ..self.round }
    }
}

type Patroller<'a> = (Entity, &'a mut Patrol, &'a Member, &'a AgentState, Has<Destination>);

/// A patrol that is cut off keeps its order, and so goes on when a way opens.
pub fn go_round(mut patrollers: Query<Patroller>, mut commands: Commands) {
    for (entity, mut patrol, member, &state, has_set_out) in &mut patrollers {
        if has_set_out {
            patrol.rested += u32::from(state == AgentState::Arrived);
            if patrol.rested <= ticks_in(patrol.round.rest) {
                continue;
            }
            (patrol.stop, patrol.rested) = ((patrol.stop + 1) % patrol.round.stops.len(), 0);
        }
        let order = Destination::point(patrol.round.stops[patrol.stop]).within(patrol.round.within);
        commands.entity(entity).insert(order.with_priority(member.priority));
    }
}
