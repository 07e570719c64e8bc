//! Acts on what agents noted while taking their bearings, one agent at a time.

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use rustc_hash::FxHashMap;

use super::desk::{Desk, Traveller, TravellerItem};
use super::follow::Bodies;
use super::nav_grid::Grids;
use super::obstacles::{Ink, Mark, Marks};
use super::orders::Targets;
use super::passages::Lookout;
use super::right_of_way::{Claims, Standing, Verdict, promoted};
use super::survey::{Note, PERIOD};
use super::traffic::Traffic;
use super::walker::Mode;
use super::{AgentError, AgentState, LinkEntered, NavGrid, Outcome};
use crate::grid::{Area, cell_of};
use crate::knob;
use crate::saved::Saved;
use crate::search::{Planner, Route, RouteStatus};

/// How long a jam keeps its cells dear, in seconds.
const JAM_MEMORY: f32 = 6.0;
/// The most jams marked in a tick, since each costs a repair of the planners.
const MOST_JAMS: usize = 2;

/// What the agents share among themselves.
#[derive(SystemParam)]
pub(super) struct Commons<'w> {
    traffic: ResMut<'w, Traffic>,
    claims: ResMut<'w, Claims>,
    marks: ResMut<'w, Marks>,
}

pub(super) fn act_on_notes(
    mut bodies: ResMut<Bodies>,
    mut agents: Query<Traveller>,
    targets: Targets,
    grids: Grids,
    mut commons: Commons,
    mut desk: Desk,
) {
    let mut notes = Vec::new();
    for batch in &mut bodies.batches {
        notes.append(&mut batch.notes);
        commons.traffic.hear(&batch.announcements);
        batch.announcements.clear();
    }
    if desk.clock.tick.is_multiple_of(PERIOD) {
        commons.traffic.end_round();
        commons.claims.sweep(desk.clock.tick);
    }
    notes.sort_by_key(|&(id, ..)| id);
    let pack_radii = measure_groups(&notes, &agents);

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
            Note::Replan => agent.ask(None, desk),
            Note::Jam(place) => agent.plan_round_jam(place, grid, planner, &mut commons.marks, desk),
            Note::CountGroup => agent.join_pack(pack_radii.get(&agent.walker.group).copied().unwrap_or_default()),
            Note::Petition => agent.petition(planner, &mut commons.claims, desk),
            Note::EnterLink => agent.enter_link(grid, planner, desk),
            Note::LeaveLink => agent.leave_link(),
            Note::GoHome => {
                agent.journey.homing = true;
                agent.ask(None, desk);
            }
            Note::Chase => agent.chase(grid, &targets, desk),
        }
    }
}

/// The radius that each group asked about would fill.
fn measure_groups(notes: &[(u32, Entity, Note)], agents: &Query<Traveller>) -> FxHashMap<u32, f32> {
    let asking = notes
        .iter()
        .filter(|(.., note)| *note == Note::CountGroup)
        .filter_map(|&(_, entity, _)| agents.get(entity).ok());
    // Whole numbers add up alike in any order.
    let mut areas: FxHashMap<u32, u64> = asking.map(|agent| (agent.walker.group, 0)).collect();
    if !areas.is_empty() {
        for agent in agents {
            if let Some(area) = areas.get_mut(&agent.walker.group) {
                *area += (agent.walker.radius * agent.walker.radius * 65536.0) as u64 + 1;
            }
        }
    }
    areas.into_iter().map(|(group, area)| (group, (area as f32 / 65536.0 / knob!(PACKING, 0.55)).sqrt())).collect()
}

impl TravellerItem<'_, '_> {
    fn after_teleport(&mut self, desk: &mut Desk) {
        self.journey.home = None;
        match self.journey.order.as_ref().map(|order| order.outcome) {
            None | Some(Some(Outcome::Arrived)) => self.halt(desk),
            Some(_) => self.set_out(desk),
        }
    }

    fn finish(&mut self, desk: &mut Desk) {
        if self.journey.live_order().is_none() {
            self.halt(desk);
        } else if self.journey.passage.retreating.is_some() {
            self.halt(desk);
            self.ask(None, desk);
        } else if self.journey.route.status == RouteStatus::Found {
            self.arrive(desk);
        } else {
            self.end(Outcome::Partial, desk);
        }
    }

    fn arrive(&mut self, desk: &mut Desk) {
        match &mut self.journey.order {
            Some(order) if order.passing => {
                order.outcome = Some(Outcome::Arrived);
                order.goals.points.clear();
                desk.backlog.to_order.push(Saved(self.entity));
            }
            _ => self.end(Outcome::Arrived, desk),
        }
    }

    fn join_pack(&mut self, pack_radius: f32) {
        self.journey.pack_radius = pack_radius;
        if let Some(home) = &mut self.journey.home {
            home.leash = home.leash.max(pack_radius);
        }
    }

    /// Makes the narrowest place ahead as dear as the wait there has been, and plans again. Another
    /// way is then taken only if it is worth it.
    fn plan_round_jam(&mut self, place: Vec2, grid: &NavGrid, planner: &Planner, marks: &mut Marks, desk: &mut Desk) {
        let sections =
            Lookout::new(planner.floor(), self.walker.position, &self.journey).take(12).filter_map(|it| it.section);
        let area = match sections.min_by_key(|section| section.width()) {
            Some(section) => {
                let half = section.heading().perp().abs() * (section.width() as f32 / 2.0 - 0.5);
                Area::spanning(section.middle() - half, section.middle() + half)
            }
            None => Area::cell(cell_of(place)).grown(1),
        };
        let toll = (self.journey.stalled * self.walker.speed * knob!(JAM, 1.0)).min(60.0) as i16;
        let (zone, known) = (self.walker.planner.zone, grid.toll((area.min + area.max) / 2) as i16);
        let marked = marks.to_lay.iter().any(|mark| mark.zone == zone && !mark.area.intersection(area).is_empty());
        if toll > known && !marked && marks.to_lay.len() < MOST_JAMS {
            let mark = Mark { zone, area, ink: Ink::Toll(toll - known) };
            marks.to_lay.push(mark);
            marks.to_lift.push((desk.clock.tick + desk.clock.ticks(JAM_MEMORY), mark));
        }
        if self.journey.passage.admitted {
            self.journey.rank = promoted(desk.clock.tick, self.walker.id);
        }
        self.ask(None, desk);
    }

    fn petition(&mut self, planner: &Planner, claims: &mut Claims, desk: &mut Desk) {
        let retreating = self.journey.passage.retreating;
        let verdict = claims.hear(&self.walker, &self.journey, planner.floor(), &desk.clock);
        let (admitted, waiting_at) = match verdict {
            Verdict::Go => (true, None),
            Verdict::WaitAt(place) => (false, Some(place)),
            Verdict::Cornered => {
                self.journey.rank = promoted(desk.clock.tick, self.walker.id);
                (true, None)
            }
            Verdict::Retreat(waypoints, rank) => {
                self.cancel_request(desk);
                self.journey.homing = self.journey.live_order().is_none();
                self.journey.passage = Standing { admitted: true, waiting_at: None, retreating: Some(rank) };
                self.show(AgentState::Waiting);
                return self.install(Route { status: RouteStatus::Found, waypoints, hops: Vec::new() }, planner);
            }
        };
        if self.walker.is_under_way() {
            self.walker.due |= self.journey.passage.waiting_at != waiting_at;
            self.journey.passage = Standing { admitted, waiting_at, retreating };
            self.show(if admitted && retreating.is_none() { AgentState::Walking } else { AgentState::Waiting });
        }
    }

    fn enter_link(&mut self, grid: &NavGrid, planner: &Planner, desk: &mut Desk) {
        let link = self.journey.route.link_at(self.journey.next).and_then(|id| Some((id, planner.floor().link(id)?)));
        let (Some((id, link)), &[from, to, ..]) = (link, self.journey.ahead()) else { return };
        self.journey.pass_waypoint();
        self.journey.timer = link.seconds;
        (self.walker.mode, self.walker.aim, self.walker.due, self.walker.step) = (Mode::Crossing, to, true, default());
        self.show(AgentState::Crossing);
        if self.journey.pending.is_some() {
            self.ask(None, desk);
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
