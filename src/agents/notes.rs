//! Acts on what agents noted while taking their bearings, one agent at a time.

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;

use super::claims::Claims;
use super::desk::{Desk, Traveller, TravellerItem};
use super::follow::Batches;
use super::journey::Purpose;
use super::nav_grid::Grids;
use super::obstacles::{Marks, is_held};
use super::order::{Order, Targets};
use super::passages::Lookout;
use super::rank::Rank;
use super::survey::{Note, PERIOD};
use super::traffic::Traffic;
use super::walker::Mode;
use super::{AgentError, AgentState, LinkEntered, NavGrid, Outcome};
use crate::grid::{Area, cell_of};
use crate::saved::Saved;
use crate::search::{Planner, RouteStatus};

/// A passage narrower than this is avoided as a whole when it is jammed.
const WIDEST_JAM: i32 = 8;
/// On open ground a crowd mostly clears by itself, so it is planned round only after this long.
const OPEN_JAM_SECONDS: f32 = 5.0;

/// What the agents share among themselves.
#[derive(SystemParam)]
pub(super) struct Commons<'w> {
    traffic: ResMut<'w, Traffic>,
    claims: ResMut<'w, Claims>,
    marks: ResMut<'w, Marks>,
}

pub(super) fn act_on_notes(
    mut batches: ResMut<Batches>,
    mut agents: Query<Traveller>,
    targets: Targets,
    grids: Grids,
    mut commons: Commons,
    mut desk: Desk,
) {
    let mut notes = Vec::new();
    for batch in batches.iter_mut() {
        notes.append(&mut batch.notes);
        commons.traffic.hear(&batch.announcements);
        batch.announcements.clear();
    }
    if desk.clock.tick.is_multiple_of(PERIOD) {
        commons.traffic.end_round();
        commons.claims.sweep(desk.clock.tick);
        desk.groups.measure(desk.clock.tick, agents.iter().map(|agent| (agent.walker, agent.journey)));
    }
    notes.sort_by_key(|&(id, ..)| id);

    for (_, entity, note) in notes {
        let Ok(mut agent) = agents.get_mut(entity) else { continue };
        let (Some(grid), Some(planner)) = (grids.get(agent.walker.planner.zone), grids.planner(agent.walker.planner))
        else {
            continue;
        };
        let desk = &mut desk;
        match note {
            Note::OffGrid if agent.walker.mode == Mode::Off => desk.backlog.to_admit.push(Saved(entity)),
            Note::OffGrid => agent.refuse(AgentError::Position(agent.walker.written), desk),
            Note::Teleported => agent.after_teleport(desk),
            Note::Finished => agent.finish(desk),
            Note::InRange => agent.arrive(desk),
            Note::Blocked => agent.end(Outcome::Blocked, desk),
            Note::TryAgain => agent.try_again(grid, planner, desk),
            Note::Trapped => commons.traffic.call_for_room(&agent.walker),
            Note::Replan => agent.ask(Purpose::Route, desk),
            Note::Jam(place) => agent.plan_round_jam(place, planner, &mut commons.marks, desk),
            Note::HasCompany => desk.groups.watch(agent.walker.group),
            Note::Petition => agent.petition(planner, &mut commons.claims, desk),
            Note::Gridlock => desk.gridlocks.declare(&agent.walker, &desk.clock),
            Note::EnterLink => agent.enter_link(grid, planner, desk),
            Note::LeaveLink => agent.leave_link(),
            Note::GoHome => agent.go_home(desk),
            Note::Chase => agent.chase(grid, &targets, desk),
        }
    }
}

impl TravellerItem<'_, '_> {
    fn after_teleport(&mut self, desk: &mut Desk) {
        self.journey.home = None;
        match self.journey.order.as_ref().map(|order| order.outcome) {
            None | Some(Some(Outcome::Arrived)) => {
                self.walker.group = 0;
                self.give_up_walk(desk);
            }
            Some(_) => self.set_out(desk),
        }
    }

    /// Takes a blocked order up again if there is now a way with nobody holding position on it.
    fn try_again(&mut self, grid: &NavGrid, planner: &Planner, desk: &mut Desk) {
        let route = |&goal: &Vec2| planner.route(self.walker.position, goal, self.walker.radius);
        let goals = self.journey.order.iter().flat_map(Order::points);
        if goals.map(route).any(|route| !route.legs_from(0).any(|leg| is_held(grid, leg))) {
            self.set_out(desk);
        }
    }

    /// Ends a walk that no order asked for.
    pub fn give_up_walk(&mut self, desk: &mut Desk) {
        self.journey.rank = Rank::IDLE;
        self.halt(desk);
    }

    fn finish(&mut self, desk: &mut Desk) {
        if self.journey.standing().retreating.is_some() && self.journey.rank != Rank::IDLE {
            let purpose = self.journey.take_shelved().map_or(Purpose::Route, |rest| Purpose::Rejoin(Box::new(rest)));
            self.halt(desk);
            self.journey.homing = self.journey.live_order().is_none();
            self.ask(purpose, desk);
        } else if self.journey.live_order().is_none() {
            self.give_up_walk(desk);
        } else if self.journey.route.status == RouteStatus::Found
            || self.journey.live_order().is_some_and(|it| it.passing)
        {
            self.arrive(desk);
        } else {
            self.end(Outcome::Partial, desk);
        }
    }

    pub fn arrive(&mut self, desk: &mut Desk) {
        match &mut self.journey.order {
            Some(order) if order.passing => {
                order.outcome = Some(Outcome::Arrived);
                order.suspended = true;
                desk.backlog.to_order.push(Saved(self.entity));
            }
            _ => self.end(Outcome::Arrived, desk),
        }
    }

    /// Makes the narrowest place ahead as dear as the wait there has been, and plans again. Another
    /// way is then taken only if it is worth it.
    fn plan_round_jam(&mut self, place: Vec2, planner: &Planner, marks: &mut Marks, desk: &mut Desk) {
        let sections =
            Lookout::new(planner.floor(), self.walker.position, &self.journey).take(12).filter_map(|it| it.section);
        let area = match sections.min_by_key(|section| section.width()).filter(|it| it.width() < WIDEST_JAM) {
            Some(section) => {
                let half = section.heading().perp().abs() * (section.width() as f32 / 2.0 - 0.5);
                Area::spanning(section.middle() - half, section.middle() + half)
            }
            None if self.journey.stalled < OPEN_JAM_SECONDS => return,
            None => Area::cell(cell_of(place)).grown(1),
        };
        let toll = (self.journey.stalled * self.walker.speed).min(100.0) as i16;
        if marks.mark_jam(self.walker.planner.zone, area, toll, desk.clock.tick) {
            self.ask(Purpose::Detour(area), desk);
        }
    }

    fn go_home(&mut self, desk: &mut Desk) {
        if self.journey.home.is_some() && self.journey.ahead().is_empty() {
            (self.journey.homing, self.journey.rank) = (true, Rank::going_home(desk.clock.tick, self.walker.id));
            self.ask(Purpose::Route, desk);
        }
    }

    fn enter_link(&mut self, grid: &NavGrid, planner: &Planner, desk: &mut Desk) {
        let link = self.journey.route.link_at(self.journey.next()).and_then(|id| Some((id, planner.floor().link(id)?)));
        let (Some((id, link)), &[from, to, ..]) = (link, self.journey.ahead()) else { return };
        self.journey.pass_waypoint();
        self.journey.timer = link.seconds;
        (self.walker.mode, self.walker.aim, self.walker.due, self.walker.step) = (Mode::Crossing, to, true, default());
        self.show(AgentState::Crossing);
        if self.journey.pending.is_some() {
            self.ask(Purpose::Route, desk);
        }
        let (from, to) = (grid.to_world(from), grid.to_world(to));
        desk.commands.trigger(LinkEntered { entity: self.entity, link: id, from, to, seconds: link.seconds });
    }

    fn leave_link(&mut self) {
        let (exit, has_route) = (self.walker.aim, !self.journey.ahead().is_empty());
        self.walker.jump_to(exit);
        (self.walker.mode, self.walker.jumped) = (if has_route { Mode::Walking } else { Mode::Resting }, true);
        self.journey.least_left = self.journey.left(exit);
        if has_route {
            self.show(AgentState::Walking);
        }
    }
}
