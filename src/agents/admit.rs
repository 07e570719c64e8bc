//! Checks new and changed agents, and puts them on their grids.

use bevy::ecs::change_detection::Tick;
use bevy::ecs::query::QueryData;
use bevy::ecs::system::SystemChangeTick;
use bevy::prelude::*;

use super::desk::{Desk, Traveller, TravellerItem, in_order};
use super::nav_grid::Grids;
use super::rank::Rank;
use super::walker::Mode;
use super::{Agent, AgentError, AgentState, HoldPosition, NavGrid, OnGrid, Outcome, Paused, VelocityOnly, Walker};
use crate::grid::require;
use crate::saved::Saved;
use crate::scheduler::PlannerId;

/// What the game has said about an agent.
#[derive(QueryData)]
pub(super) struct Papers {
    agent: &'static Agent,
    transform: &'static Transform,
    on: Option<&'static OnGrid>,
    holding: Has<HoldPosition>,
    paused: Has<Paused>,
    velocity_only: Has<VelocityOnly>,
}

/// The change tick after which agents and destinations count as changed.
#[derive(Resource, Default)]
pub(super) struct LastAdmission(pub Tick);

pub(super) fn admit_agents(
    (now, mut last): (SystemChangeTick, ResMut<LastAdmission>),
    changed: Query<Entity, Changed<Agent>>,
    papers: Query<Papers>,
    mut agents: Query<Traveller>,
    mut grids: Grids,
    mut desk: Desk,
) {
    last.0 = now.this_run();
    let mut due: Vec<Entity> =
        std::mem::take(&mut desk.backlog.to_admit).into_iter().map(|saved| saved.0).chain(&changed).collect();
    if grids.zones.changed {
        desk.scheduler.forget_all();
        due = agents.iter().map(|agent| agent.entity).collect();
    }
    for entity in in_order(due, &agents) {
        let Ok(mut agent) = agents.get_mut(entity) else { continue };
        if agent.walker.mode != Mode::Off && grids.zones.emptied.contains(&agent.walker.planner.zone) {
            agent.leave(&mut desk);
        }
        let papers = papers.get(entity).ok();
        let grid = papers.as_ref().and_then(|papers| grids.zone_of(papers.on));
        let ambiguous = grid.is_none() && papers.as_ref().is_some_and(|it| it.on.is_none()) && !grids.all.is_empty();
        let admitted = match (papers, grid.and_then(|zone| grids.get_mut(zone))) {
            (Some(papers), Some(mut grid)) => agent.admit(&papers, grid.bypass_change_detection(), &mut desk),
            _ if ambiguous => Err(AgentError::WhichGrid),
            // Its grid may still be loading.
            _ => {
                agent.leave(&mut desk);
                Ok(())
            }
        };
        if let Err(error) = admitted {
            agent.refuse(error, &mut desk);
        }
    }
}

impl Walker {
    /// Takes the position from the `Transform` if the game has moved that. Says whether it had.
    #[inline]
    pub(super) fn follow_transform(&mut self, transform: &Transform, grid: &NavGrid) -> Result<bool, AgentError> {
        let point = grid.frame.point_of(transform.translation);
        if point == self.written && self.mode != Mode::Off || self.mode == Mode::Crossing {
            return Ok(false);
        }
        self.written = point;
        let position = grid.to_cells(point);
        grid.check_point(position).map_err(|_| AgentError::Position(point))?;
        if self.velocity_only && self.mode != Mode::Off {
            self.position = position;
            return Ok(false);
        }
        self.jump_to(position);
        self.wake();
        Ok(true)
    }
}

impl TravellerItem<'_, '_> {
    /// Changes nothing if the papers say what they said before.
    fn admit(&mut self, papers: &PapersItem, grid: &mut NavGrid, desk: &mut Desk) -> Result<(), AgentError> {
        let &Agent { radius, speed, weight, layers, ref profile } = papers.agent;
        require((1e-9..=1e9).contains(&grid.cell_size()), "its grid's cell size", grid.cell_size(), "above 0")?;
        let pace = speed / grid.cell_size();
        require(pace > 0.0 && pace <= 1e6, "the speed", speed, "above 0 and at most 1,000,000 cells a second")?;
        require((1e-6..=1e6).contains(&weight), "the weight", weight, "0.000001 to 1,000,000")?;
        let planner = PlannerId { class: grid.class_of(radius, profile)?, zone: grid.zone.unwrap_or_default() };
        let (radius, speed) = (radius / grid.cell_size(), pace);
        if planner.zone != self.walker.planner.zone {
            self.leave(desk);
        }

        let walker = &mut *self.walker;
        let (entering, frozen) = (walker.mode == Mode::Off, papers.holding || papers.paused);
        if entering {
            walker.follow_transform(papers.transform, grid)?;
            walker.mode = Mode::Resting;
        }
        let resized = (walker.planner, walker.radius) != (planner, radius);
        let lightness = (radius * radius * weight).max(1e-12).recip();
        if resized
            || (walker.speed, walker.layers, walker.frozen, self.journey.lightness)
                != (speed, layers, frozen, lightness)
        {
            walker.wake();
        }
        (walker.planner, walker.radius, walker.speed, walker.layers) = (planner, radius, speed, layers);
        (walker.frozen, walker.velocity_only, self.journey.lightness) = (frozen, papers.velocity_only, lightness);
        if entering {
            (self.journey.home, self.journey.surveyed_tick) = (None, desk.clock.tick as u8);
            (self.walker.settled, self.journey.rank) = (true, Rank::IDLE);
            self.show(AgentState::Idle);
            desk.backlog.to_order.push(Saved(self.entity));
        } else if resized && self.journey.order.is_some() && self.journey.outcome() != Some(Outcome::Arrived) {
            self.set_out(desk);
        } else if self.state.is_busy() && (*self.state == AgentState::Paused) != frozen {
            self.show(match self.walker.mode {
                Mode::Crossing => AgentState::Crossing,
                Mode::Walking | Mode::Far => AgentState::Walking,
                _ => AgentState::Planning,
            });
        }
        Ok(())
    }

    /// Takes it off its grid. Its order is taken up again if it comes back.
    fn leave(&mut self, desk: &mut Desk) {
        self.show(AgentState::Idle);
        (self.walker.mode, self.walker.group) = (Mode::Off, 0);
        self.halt(desk);
        if let Some(order) = self.journey.order.as_mut().filter(|order| order.outcome != Some(Outcome::Arrived)) {
            order.suspended = true;
        }
    }

    pub fn refuse(&mut self, error: AgentError, desk: &mut Desk) {
        self.leave(desk);
        if self.state.set_if_neq(AgentState::Invalid) {
            desk.reject(self.entity, error);
        }
    }
}
