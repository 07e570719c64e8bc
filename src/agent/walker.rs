//! The state of an agent that every tick touches.

use bevy::ecs::lifecycle::HookContext;
use bevy::ecs::world::DeferredWorld;
use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::{AgentError, AgentState, Intent, Life, Phase, Reason, Roster, Transition};
use crate::avoidance::{Role, Stance, Step, Target, Touching};
use crate::grid::{Kind, Storey, Storeys, require};
use crate::scheduler::PlannerId;
use crate::world::{Agent, Company, NavGrid};

/// Each agent has a steering update once in this many ticks, and whenever it reaches its aim.
pub(crate) const UPDATE_PERIOD: u64 = 8;
/// Agents take their turns in runs of this many, which lie together in memory.
const TURN_GROUP: u32 = 8;
/// One who waits for room takes one turn in this many, unless its crowding falls to this share of what it was.
const DOZING_TURNS: u64 = 4;
const ROOM_MADE: f32 = 0.8;
/// The crowding of a body that cannot get out.
const HEMMED_IN: f32 = 4.5;
/// How long a velocity is remembered, to keep a body from shuffling to and fro.
const RECENT_SECONDS: f32 = 0.15;

/// In cells.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct AgentBody {
    pub position: Vec2,
    /// The position one tick earlier.
    pub previous: Vec2,
    pub storey: Storey,
    /// The world point that the `Transform` was last known to hold. Any other is the game's doing.
    pub written: Vec2,
    /// The last of those others.
    pub overwritten: Vec2,
    /// Its last step, and what it felt then.
    #[serde(with = "crate::avoidance::StepFields")]
    pub step: Step,
    /// Its velocity, smoothed over the last moments.
    pub recent_velocity: Vec2,
    pub radius: f32,
    pub speed: f32,
    /// From its size and weight alone.
    pub inverse_mass: f32,
    pub id: u32,
    /// The same for all who share a goal; 0 is none.
    pub group: u32,
    #[serde(with = "crate::avoidance::RoleFields")]
    pub role: Role,
    /// Where avoidance last found it.
    #[serde(skip)]
    pub slot: u32,
    pub planner: PlannerId,
    pub layers: u8,
    /// Holds position, is paused, or is kinematic.
    pub frozen: bool,
    pub velocity_only: bool,
    /// Whether it has limits on how it turns or changes speed.
    pub is_a_vehicle: bool,
    /// Whether `position` was set by something other than a step.
    pub jumped: bool,
    /// Whether a wall has kept it from where the game put its `Transform`.
    pub is_misplaced: bool,
}

/// When an agent is looked at.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Attention {
    /// The low bits of the tick of its last steering update.
    last_update: u8,
    /// Its crowding then, rounded.
    crowding: u8,
    /// Whether it needs one in this tick, though it is not its turn.
    is_due: bool,
    /// Whether it moves only in its updates, as nobody is looking.
    is_far: bool,
    /// Whether it has a target to keep an eye on.
    is_chasing: bool,
    /// Whether it takes part in the rounds of the solver for narrow ground.
    is_in_narrows: bool,
}

/// An agent's body, in cells, and what it is about. It comes with [`Agent`], and is read-only.
#[derive(Component, Clone, Debug, Default)]
#[component(on_add = number, clone_behavior = Ignore)]
pub struct Walker {
    pub(super) body: AgentBody,
    life: Life,
    intent: Intent,
    attention: Attention,
}

pub(crate) type ExactWalker = (AgentBody, Life, Intent, Attention);

fn number(mut world: DeferredWorld, context: HookContext) {
    let Some(mut roster) = world.get_resource_mut::<Roster>() else { return };
    roster.last_id = roster.last_id.wrapping_add(1);
    let id = roster.last_id;
    if let Some(mut walker) = world.get_mut::<Walker>(context.entity) {
        walker.body.id = id;
    }
}

/// A number from 0 to 1 that is an agent's own, and another for each `throw`.
pub(crate) fn dice(id: u32, throw: u32) -> f32 {
    let mixed = (id.wrapping_mul(0x9E37_79B9) ^ throw.wrapping_mul(0x85EB_CA6B)).wrapping_mul(0xC2B2_AE35);
    (mixed >> 16) as f32 / 65536.0
}

impl Walker {
    /// Counts up in the order of spawning, and so is the same on every machine, unlike an `Entity`.
    #[inline]
    pub fn id(&self) -> u32 {
        self.body.id
    }

    /// Where it is at the end of the last tick, without interpolation.
    #[inline]
    pub fn position(&self) -> Vec2 {
        self.body.position
    }

    /// Cells a second.
    #[inline]
    pub fn velocity(&self) -> Vec2 {
        self.body.step.velocity
    }

    /// The point that it is heading for just now.
    #[inline]
    pub fn aim(&self) -> Vec2 {
        self.intent.aim
    }

    /// Why it heads there.
    pub fn reason(&self) -> Reason {
        self.intent.reason
    }

    /// How hemmed in it is: about the number of bodies that touch it.
    #[inline]
    pub fn crowding(&self) -> f32 {
        self.body.step.crowding()
    }

    /// Whether it is at rest and costs next to nothing.
    #[inline]
    pub fn is_asleep(&self) -> bool {
        self.life.phase() == Phase::Asleep
    }

    /// Where it is when seen from above, whichever sheet of a level it is on.
    #[inline]
    pub(crate) fn on_plan(&self) -> Vec2 {
        self.body.position - self.body.storey.shift()
    }

    #[inline]
    pub(crate) fn body(&self) -> &AgentBody {
        &self.body
    }

    #[inline]
    pub(crate) fn life(&self) -> Life {
        self.life
    }

    #[inline]
    pub(crate) fn intent(&self) -> &Intent {
        &self.intent
    }

    #[inline]
    pub(crate) fn state(&self) -> AgentState {
        self.life.state(self.body.frozen, self.intent.reason)
    }

    #[inline]
    pub(crate) fn radius(&self) -> f32 {
        self.body.radius
    }

    #[inline]
    pub(crate) fn zone(&self) -> u16 {
        self.body.planner.zone
    }

    #[inline]
    pub(crate) fn company(&self) -> Company {
        Company { zone: self.zone(), layers: self.body.layers }
    }

    /// Whether anybody is within about a radius of it.
    #[inline]
    pub(crate) fn is_in_company(&self) -> bool {
        self.crowding() > 0.5
    }

    #[inline]
    pub(crate) fn touches(&self, whom: Touching) -> bool {
        self.body.step.touching.intersects(whom)
    }

    /// Where its next route begins: on a link, the far end.
    pub(crate) fn footing(&self) -> Vec2 {
        if self.life.is_on_link() { self.intent.aim } else { self.body.position }
    }

    pub(crate) fn to_exact(&self) -> ExactWalker {
        (self.body.clone(), self.life, self.intent, self.attention)
    }

    pub(crate) fn from_exact((body, life, intent, attention): ExactWalker) -> Self {
        Self { body, life, intent, attention }
    }
}

/// Its life and its intent.
impl Walker {
    #[inline]
    pub(crate) fn apply(&mut self, transition: Transition) {
        self.life = self.life.after(transition);
        self.attention.is_far &= self.life.follows_route();
        self.attention.is_due |= !matches!(transition, Transition::Calmed);
    }

    /// Has it stand where it is, unless it is on a link.
    pub(crate) fn lose_route(&mut self) {
        self.apply(Transition::LostRoute);
        if !self.life.is_on_link() {
            self.intent.aim = self.body.position;
        }
    }

    /// For the arbiter.
    #[inline]
    pub(crate) fn set_intent(&mut self, intent: Intent) {
        self.intent = intent;
    }

    /// Its order has changed, so it is no longer at its goal.
    pub(crate) fn stop_turning(&mut self) {
        if self.intent.reason == Reason::Turning {
            self.intent.reason = Reason::Resting;
        }
    }

    pub(crate) fn enter_link(&mut self, exit: Vec2) {
        self.apply(Transition::EnteredLink);
        (self.intent, self.body.step) = (self.intent.stopping_at(exit, Reason::Crossing), default());
    }

    pub(crate) fn leave_link(&mut self, place: Vec2) {
        self.apply(Transition::LeftLink);
        self.jump_to(place);
        self.body.jumped = true;
    }

    /// For the arbiter.
    #[inline]
    pub(crate) fn set_role(&mut self, target: Target, stance: Stance) {
        (self.body.role.target, self.body.role.stance) = (target, stance);
    }

    pub(crate) fn join_team(&mut self, team: Option<u8>) {
        if std::mem::replace(&mut self.body.role.team, team) != team {
            self.apply(Transition::Disturbed);
        }
    }

    pub(crate) fn set_a_vehicle(&mut self, is_a_vehicle: bool) {
        self.body.is_a_vehicle = is_a_vehicle;
    }

    pub(crate) fn join_group(&mut self, group: u32) {
        self.body.group = group;
    }
}

/// When it is looked at.
impl Walker {
    #[inline]
    pub(crate) fn has_turn(&self, tick: u64) -> bool {
        (tick + u64::from(self.body.id / TURN_GROUP)).is_multiple_of(UPDATE_PERIOD)
    }

    /// Whether it has others all round it, some of whom wait for room.
    #[inline]
    pub(crate) fn is_hemmed_in(&self) -> bool {
        self.touches(Touching::WAITER) && self.crowding() > HEMMED_IN
    }

    /// Whether it passes up its turn, since nothing has changed round it as it waits for room.
    #[inline]
    pub(crate) fn dozes(&self, tick: u64) -> bool {
        self.intent.reason == Reason::AwaitingRoom
            && self.crowding() > f32::from(self.attention.crowding).max(1.0) * ROOM_MADE
            && !(tick / UPDATE_PERIOD + u64::from(self.body.id)).is_multiple_of(DOZING_TURNS)
    }

    /// Whether it needs a steering update out of turn.
    #[inline]
    pub(crate) fn is_due(&self, seconds: f32) -> bool {
        let close = self.body.radius / 2.0 + self.intent.pace * seconds;
        self.attention.is_due
            || self.life.follows_route() && self.body.position.distance_squared(self.intent.aim) < close * close
    }

    pub(crate) fn update_soon(&mut self) {
        self.attention.is_due = true;
    }

    /// Returns the ticks since its last update, up to a period.
    #[inline]
    pub(crate) fn begin_update(&mut self, tick: u64) -> u8 {
        let last = std::mem::replace(&mut self.attention.last_update, tick as u8);
        (self.attention.is_due, self.attention.crowding) = (false, (self.crowding() + 0.5) as u8);
        (tick as u8).wrapping_sub(last).min(UPDATE_PERIOD as u8)
    }

    #[inline]
    pub(crate) fn is_far(&self) -> bool {
        self.attention.is_far
    }

    pub(crate) fn set_far(&mut self, is_far: bool) {
        self.attention.is_far = is_far;
    }

    #[inline]
    pub(crate) fn is_chasing(&self) -> bool {
        self.attention.is_chasing
    }

    /// Whether it is so near the edge of its range that it looks in every tick which side it is on.
    #[inline]
    pub(crate) fn is_watchful(&self) -> bool {
        match self.body.role.stance {
            Stance::Closing | Stance::Posted => true,
            Stance::Free => self.attention.is_chasing && !self.life.is_ordered(),
            Stance::Waiting => false,
        }
    }

    #[inline]
    pub(crate) fn is_in_narrows(&self) -> bool {
        self.attention.is_in_narrows
    }

    #[inline]
    pub(crate) fn set_in_narrows(&mut self, is_in_narrows: bool) {
        self.attention.is_in_narrows = is_in_narrows;
    }

    pub(crate) fn set_chasing(&mut self, is_chasing: bool) {
        self.attention.is_chasing = is_chasing;
    }
}

/// Its body.
impl Walker {
    /// Checks an agent, and finds its planner.
    pub(crate) fn planner_for(agent: &Agent, grid: &mut NavGrid) -> Result<PlannerId, AgentError> {
        let (cell_size, pace) = (grid.cell_size(), agent.speed / grid.cell_size());
        require((1e-9..=1e9).contains(&cell_size), "its grid's cell size", cell_size, "above 0")?;
        require(pace > 0.0 && pace <= 1e6, "the speed", agent.speed, "above 0 and at most 1,000,000 cells a second")?;
        require((1e-6..=1e6).contains(&agent.weight), "the weight", agent.weight, "0.000001 to 1,000,000")?;
        let kind = Kind::new(grid.radius_in_cells(agent.radius)?, &agent.profile, agent.layers);
        Ok(PlannerId { class: grid.class_of(kind)?, zone: grid.zone() })
    }

    /// Takes on what the game has said of it. Says whether its routes no longer fit.
    pub(crate) fn describe(
        &mut self,
        agent: &Agent,
        planner: PlannerId,
        cell_size: f32,
        frozen: bool,
        velocity_only: bool,
    ) -> bool {
        let (radius, speed, layers) = (agent.radius / cell_size, agent.speed / cell_size, agent.layers);
        let inverse_mass = (radius * radius * agent.weight).max(1e-12).recip();
        let is_misplaced = self.body.is_misplaced && !velocity_only;
        let new = AgentBody {
            planner,
            radius,
            speed,
            layers,
            inverse_mass,
            frozen,
            velocity_only,
            is_misplaced,
            ..self.body
        };
        let old = std::mem::replace(&mut self.body, new);
        let is_resized = (old.planner, old.radius) != (planner, radius);
        if is_resized || (old.speed, old.layers, old.frozen, old.inverse_mass) != (speed, layers, frozen, inverse_mass)
        {
            self.apply(Transition::Disturbed);
        }
        is_resized
    }

    pub(super) fn jump_to(&mut self, position: Vec2) {
        (self.body.position, self.body.previous, self.intent.aim) = (position, position, position);
    }

    /// Reads the floor of a level under it, and says whether the `Transform` has to follow.
    #[inline]
    pub(crate) fn find_storey(&mut self, storeys: Option<&Storeys>) -> bool {
        let storey = storeys.map_or_else(Storey::default, |storeys| storeys.storey(self.body.position));
        std::mem::replace(&mut self.body.storey, storey) != storey && !self.body.velocity_only
    }

    /// Goes on as it was, from the same place on another sheet.
    pub(crate) fn change_sheet(&mut self, by: Vec2, storeys: &Storeys) {
        (self.body.position, self.body.previous) = (self.body.position + by, self.body.previous + by);
        self.intent.aim += by;
        self.find_storey(Some(storeys));
    }

    /// Goes the whole way of some `seconds` at once.
    pub(crate) fn stride_to(&mut self, position: Vec2, seconds: f32) {
        let start = std::mem::replace(&mut self.body.position, position);
        (self.body.step, self.body.jumped) = (Step::alone((position - start) / seconds), position != start);
    }

    pub(crate) fn stop_dead(&mut self) {
        self.body.step.velocity = Vec2::ZERO;
    }

    /// The same, with no memory of having moved.
    pub(crate) fn recover(&mut self) {
        (self.body.step.velocity, self.body.recent_velocity) = (Vec2::ZERO, Vec2::ZERO);
    }

    #[inline]
    pub(crate) fn set_slot(&mut self, slot: u32) {
        self.body.slot = slot;
    }

    /// Takes a step, and says whether the `Transform` has to follow.
    #[inline]
    pub(crate) fn advance(&mut self, step: Option<Step>, seconds: f32) -> bool {
        let body = &mut self.body;
        let (jumped, is_misplaced) = (std::mem::take(&mut body.jumped), std::mem::take(&mut body.is_misplaced));
        body.previous = body.position;
        let Some(step) = step else {
            body.step.velocity = if self.attention.is_far { body.step.velocity } else { Vec2::ZERO };
            return jumped || is_misplaced;
        };
        let is_buried = (step.touching - body.step.touching).contains(Touching::HEAPED);
        body.step = step;
        let share = seconds / (RECENT_SECONDS + seconds);
        body.recent_velocity += (step.velocity - body.recent_velocity) * share;
        let (moves, is_bumped) =
            (step.velocity != Vec2::ZERO, (is_buried || step.touching.contains(Touching::WALKER)) && !body.frozen);
        let is_carried = moves && !body.velocity_only;
        if is_carried {
            body.position += step.velocity * seconds;
        }
        if self.is_asleep() && (moves || is_bumped) {
            self.apply(Transition::Disturbed);
        }
        is_carried || is_misplaced
    }
}
