//! An agent takes its bearings: where to aim for the next few ticks, and what to report.
//!
//! This runs in parallel, so it changes only the agent's own state. Whatever touches others is left
//! as a [`Note`].

use bevy::prelude::*;
use smallvec::SmallVec;

use super::desk::Clock;
use super::gridlock::Gridlocks;
use super::groups::Groups;
use super::planning::RUSH_TICKS;
use super::right_of_way::Standing;
use super::traffic::{Stretch, Traffic};
use super::walker::Mode;
use super::{Journey, NavGrid, Walker};
use crate::avoidance::{Step, Touching};
use crate::grid::{Area, Floor, cell_of, cells_along};
use crate::scheduler::PathScheduler;
use crate::search::Planner;

/// Each agent takes its bearings once in this many ticks, and whenever it reaches its aim.
pub(super) const PERIOD: u64 = 8;
/// A disc that grazes a corner slides round it, so a walker may cut it by this much of its radius.
pub(super) const SLIM: f32 = 0.7;
/// One who is caught in a wall is this many times firmer, so that a crowd lets it out.
const TRAPPED_FIRMNESS: f32 = 100.0;

/// How far it looks for a way out on its own side of the walls, in cells.
const FURTHEST_WAY_OUT: i32 = 32;

/// What a survey leaves for the serial part of the tick.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Note {
    /// It has got to the end of its route, or as near as it needs.
    Finished,
    /// It has come within its order's range.
    InRange,
    Blocked,
    /// It has been blocked for a while, and the way may be open by now.
    TryAgain,
    Replan,
    /// It is stuck, and this is where.
    Jam(Vec2),
    /// Others have the same goal.
    HasCompany,
    /// It is in a wall, with a crowd in the way out.
    Trapped,
    /// It wants a single-file passage.
    Petition,
    /// It is stuck among others in cramped ground.
    Gridlock,
    EnterLink,
    LeaveLink,
    GoHome,
    Chase,
    Teleported,
    OffGrid,
}

/// What all agents see in one tick.
pub(super) struct Outlook<'a> {
    pub clock: &'a Clock,
    pub groups: &'a Groups,
    pub gridlocks: &'a Gridlocks,
    pub traffic: &'a Traffic,
    pub scheduler: &'a PathScheduler,
}

pub(super) struct Survey<'a> {
    pub walker: &'a mut Walker,
    pub journey: &'a mut Journey,
    pub grid: &'a NavGrid,
    pub planner: &'a Planner,
    pub outlook: &'a Outlook<'a>,
    /// Whether this is its turn in the period, rather than an extra survey.
    pub regular: bool,
    pub notes: SmallVec<[Note; 2]>,
    pub announcements: &'a mut Vec<(Stretch, u32)>,
}

impl<'a> Survey<'a> {
    pub fn run(&mut self) {
        let clock = self.outlook.clock;
        let now = clock.tick as u8;
        let ticks = now.wrapping_sub(std::mem::replace(&mut self.journey.surveyed_tick, now));
        let elapsed = f32::from(ticks.min(PERIOD as u8)) * clock.seconds;
        self.journey.route_age += elapsed;
        self.journey.leaving = (self.journey.leaving - elapsed).max(0.0);
        if self.meets(Touching::WALKER)
            && let Some(home) = &mut self.journey.home
        {
            home.returns = 0;
        }
        if self.meets(Touching::COMPANION) && self.outlook.groups.get(self.walker.group).is_none() {
            self.notes.push(Note::HasCompany);
        }
        (self.walker.due, self.walker.braking) = (false, true);
        self.set_pace();
        match self.walker.mode {
            Mode::Crossing => self.cross(elapsed),
            _ if self.walker.frozen => self.freeze(),
            _ if self.is_trapped() => self.leave_wall(),
            Mode::Far => {
                self.stride();
                self.walk(elapsed);
            }
            Mode::Walking => self.unless_shunted(|survey| survey.walk(elapsed)),
            _ => self.unless_shunted(|survey| survey.rest(elapsed)),
        }
        // An answer is lost if it comes while its agent is disabled.
        if let Some(pending) = &self.journey.pending
            && pending
                .ticket
                .map_or(pending.since_tick + RUSH_TICKS < clock.tick, |it| !self.outlook.scheduler.is_open(it))
        {
            self.notes.push(Note::Replan);
        }
    }

    pub fn floor(&self) -> &'a Floor {
        self.planner.floor()
    }

    pub fn sees(&self, point: Vec2) -> bool {
        self.floor().is_clear(self.walker.position, point, self.walker.radius * SLIM)
    }

    pub fn meets(&self, whom: Touching) -> bool {
        self.walker.step.touching.contains(whom)
    }

    /// Heads for a point that it does not mean to stop at.
    pub fn steer_for(&mut self, aim: Vec2) {
        (self.walker.aim, self.walker.braking) = (aim, false);
    }

    /// One that is shunted still keeps track of its route, but goes where it is told, no firmer than the rest.
    #[inline]
    fn unless_shunted(&mut self, steer: impl FnOnce(&mut Self)) {
        let told = self.walker.aim;
        steer(self);
        // One that was disabled may have missed the end of its gridlock.
        self.walker.shunted &= !self.outlook.gridlocks.is_empty();
        if self.walker.shunted {
            self.steer_for(told);
            self.walker.give = self.journey.lightness;
        }
    }

    fn set_pace(&mut self) {
        let ground = self.grid.ground(self.grid.terrain(cell_of(self.walker.position)));
        let top_speed = self.journey.live_order().map_or(f32::MAX, |order| order.top_speed);
        self.walker.pace =
            self.walker.speed.min(top_speed) * if self.floor().profile().flies { 1.0 } else { ground.pace };
    }

    fn cross(&mut self, elapsed: f32) {
        self.journey.timer -= if self.walker.frozen { 0.0 } else { elapsed };
        self.walker.due = true;
        if self.journey.timer <= 0.0 && !self.walker.frozen {
            self.notes.push(Note::LeaveLink);
        }
    }

    fn freeze(&mut self) {
        (self.walker.aim, self.walker.give, self.walker.step.velocity) = (self.walker.position, 0.0, Vec2::ZERO);
        if self.walker.mode == Mode::Resting && !self.walker.chasing {
            self.walker.mode = Mode::Asleep;
        }
    }

    /// Whether it is in a wall, or partly in one with a crowd keeping it there.
    fn is_trapped(&self) -> bool {
        let Walker { position, radius, step, .. } = *self.walker;
        let mut cut = false;
        if step.crowding() > 1.0
            && self.floor().may_have_wall(position, radius)
            && self.floor().fits(self.floor().spot_at(position))
        {
            let near = Area::spanning(position - radius, position + radius);
            self.floor().for_each_wall(near, |cell| cut |= Area::cell(cell).distance(position) < 0.97 * radius);
        }
        cut || self.floor().is_wall(cell_of(position))
    }

    fn leave_wall(&mut self) {
        let (position, radius) = (self.walker.position, self.walker.radius);
        let way_out = self.planner.nearest_free(position, radius).map(|nearest| self.on_this_side(nearest));
        (self.walker.aim, self.walker.braking, self.walker.due) =
            (way_out.unwrap_or(position), false, way_out.is_some());
        (self.walker.give, self.journey.home) = (self.journey.lightness / TRAPPED_FIRMNESS, None);
        if self.walker.step.crowding() > 1.0 {
            self.notes.push(Note::Trapped);
        }
    }

    /// One that a building has caught must not leave it through a wall of the map.
    fn on_this_side(&self, nearest: Vec2) -> Vec2 {
        let (position, floor) = (self.walker.position, self.floor());
        let is_solid = |cell| floor.is_wall(cell) && self.grid.ground(self.grid.terrain(cell)).cost.is_infinite();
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

    /// Covers a whole period's distance along the route, heeding walls but no other agent.
    fn stride(&mut self) {
        let seconds = PERIOD as f32 * self.outlook.clock.seconds;
        let (start, mut length) = (self.walker.position, self.walker.pace * seconds);
        while let Some(&next) = self.journey.ahead().first() {
            let end = self.walker.position.move_towards(next, length);
            if !self.floor().is_clear(self.walker.position, end, self.walker.radius * 0.98) {
                // Off its line, as after a shove: ordinary steps will slide it clear.
                self.walker.mode = Mode::Walking;
                break;
            }
            length -= std::mem::replace(&mut self.walker.position, end).distance(end);
            if end != next || self.journey.ahead().len() == 1 || self.journey.is_nearing_link() {
                break;
            }
            self.journey.pass_waypoint();
        }
        self.walker.step = Step::alone((self.walker.position - start) / seconds);
        self.walker.jumped = self.walker.position != start;
        self.journey.set_standing(Standing { waiting_at: None, ..self.journey.standing() });
    }
}
