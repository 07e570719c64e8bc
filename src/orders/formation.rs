//! Orders to groups that keep a shape.

use bevy::ecs::entity::EntityHashMap;
use bevy::prelude::*;

use super::Destination;
use crate::agent::AgentState;
use crate::scheduler::Priority;
use crate::search::RouteStatus;
use crate::world::{Agent, NavGrid, OnGrid, pose_of};

/// The distance between two slots, in radii of the largest member.
const SPACING: f32 = 3.0;
/// The most pairs that are tried for a swap of slots, which bounds the cost for a whole army.
const MOST_SWAPS: usize = 2_000_000;

/// The shape that a group takes up.
#[derive(Reflect, Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum Formation {
    /// None: all go to the one point, and gather round it.
    #[default]
    Cluster,
    /// One rank, side by side.
    Line,
    /// Ranks as near to a square as may be.
    Box,
    /// As many ranks as it takes to fit this width, in the world's units.
    Ranks(f32),
    /// The shape that they stand in now.
    AsItStands,
}

/// A command that gives each of a group of agents its own [`Destination`].
///
/// ```
/// # use bevy::prelude::*;
/// # use throng::prelude::*;
/// fn advance(mut commands: Commands, squad: Query<Entity, With<Agent>>) {
///     commands.queue(GroupOrder::new(squad, Vec2::new(60.0, 20.0)).in_formation(Formation::Box).in_step());
/// }
/// ```
#[derive(Clone, Debug)]
pub struct GroupOrder {
    members: Vec<Entity>,
    goal: Vec2,
    formation: Formation,
    facing: Vec2,
    in_step: bool,
    queued: bool,
    priority: Priority,
}

impl GroupOrder {
    /// Sends agents of one grid to a point. Entities that are not agents are passed over.
    pub fn new(members: impl IntoIterator<Item = Entity>, goal: Vec2) -> Self {
        let members = members.into_iter().collect();
        Self {
            members,
            goal,
            formation: default(),
            facing: Vec2::ZERO,
            in_step: false,
            queued: false,
            priority: default(),
        }
    }

    /// Sets the shape, which is centred on the goal.
    pub fn in_formation(self, formation: Formation) -> Self {
        Self { formation, ..self }
    }

    /// Sets the direction that ranks face; without it, they face the way that they came.
    pub fn facing(self, facing: Vec2) -> Self {
        Self { facing, ..self }
    }

    /// Has all walk at the slowest member's speed.
    pub fn in_step(self) -> Self {
        Self { in_step: true, ..self }
    }

    /// Adds each member's place to the order that it has, instead of replacing that.
    pub fn queued(self) -> Self {
        Self { queued: true, ..self }
    }

    /// Sets the orders' place in the scheduler's queue.
    pub fn with_priority(self, priority: Priority) -> Self {
        Self { priority, ..self }
    }

    /// The order that a member's slot is queued behind, unless that has ended.
    fn order_to_extend<'a>(&self, world: &'a World, member: Entity) -> Option<&'a Destination> {
        let is_busy = world.get::<AgentState>(member)?.is_busy();
        world.get::<Destination>(member).filter(|order| self.queued && (is_busy || order.serial == 0))
    }

    /// A slot for each of `starts`.
    fn slots(&self, starts: &[Vec2], spacing: f32) -> Vec<Vec2> {
        let centre = (starts.iter().map(|start| start.as_dvec2()).sum::<glam::DVec2>() / starts.len() as f64).as_vec2();
        let files = match self.formation {
            Formation::Cluster => return vec![self.goal; starts.len()],
            Formation::AsItStands => return starts.iter().map(|&start| self.goal + (start - centre)).collect(),
            Formation::Line => starts.len(),
            Formation::Box => (starts.len() as f32).sqrt().ceil() as usize,
            Formation::Ranks(width) => ((width / spacing) as usize).saturating_add(1).min(starts.len()),
        };
        let forward = self.facing.try_normalize().unwrap_or((self.goal - centre).normalize_or(Vec2::X));
        // The foremost take the front rank, and within a rank each keeps its side.
        let mut order: Vec<usize> = (0..starts.len()).collect();
        order.sort_by(|&a, &b| starts[b].dot(forward).total_cmp(&starts[a].dot(forward)));
        let (ranks, mut slots) = (starts.len().div_ceil(files), vec![self.goal; starts.len()]);
        let centred = |index: usize, count: usize| (index as f32 - (count - 1) as f32 / 2.0) * spacing;
        for (rank, members) in order.chunks_mut(files).enumerate() {
            members.sort_by(|&a, &b| forward.perp_dot(starts[a]).total_cmp(&forward.perp_dot(starts[b])));
            for (file, &member) in members.iter().enumerate() {
                slots[member] += forward.perp() * centred(file, members.len()) - forward * centred(rank, ranks);
            }
        }
        uncross(starts, &mut slots);
        slots
    }
}

/// Swaps slots while that lowers the sum of squared distances. When no swap does, no two members
/// walking straight to their slots trade places on the way (Turpin, Michael and Kumar, "CAPT", 2014).
fn uncross(starts: &[Vec2], slots: &mut [Vec2]) {
    for _ in 0..MOST_SWAPS / (starts.len() * starts.len()) {
        let mut swapped = false;
        for a in 0..starts.len() {
            for b in 0..a {
                if (starts[a] - starts[b]).dot(slots[a] - slots[b]) < 0.0 {
                    slots.swap(a, b);
                    swapped = true;
                }
            }
        }
        if !swapped {
            return;
        }
    }
}

impl Command for GroupOrder {
    type Out = ();

    fn apply(self, world: &mut World) {
        let named = self.members.iter().find_map(|&member| world.get::<OnGrid>(member)).map(|on| on.0);
        let only = || world.query_filtered::<Entity, With<NavGrid>>().single(world).ok();
        let map = named.or_else(only).filter(|&map| world.get::<NavGrid>(map).is_some_and(|it| it.contains(self.goal)));
        let agents = self.members.iter().filter_map(|&entity| Some((entity, world.get::<Agent>(entity)?)));
        let sound = agents.clone().filter(|(_, agent)| agent.radius > 0.0 && agent.speed > 0.0);
        let speed = sound.clone().map(|(_, agent)| agent.speed).fold(f32::MAX, f32::min);
        let largest = sound.clone().map(|(_, agent)| agent).max_by(|a, b| a.radius.total_cmp(&b.radius)).cloned();

        // Whoever cannot be given a slot is sent to the goal itself, and waits or is refused there.
        let mut goals: EntityHashMap<Vec2> = agents.map(|(entity, _)| (entity, self.goal)).collect();
        let start = |(entity, _)| {
            let (grid, last_stop) = (world.get::<NavGrid>(map?)?, self.order_to_extend(world, entity));
            let start = last_stop
                .and_then(|it| it.points().last())
                .unwrap_or(grid.point_of(pose_of(world, entity)?.translation.as_vec3()));
            grid.contains(start).then_some((entity, start))
        };
        let (placed, starts): (Vec<Entity>, Vec<Vec2>) = sound.filter_map(start).unzip();
        if let (Some(mut grid), Some(largest), false) =
            (map.and_then(|map| world.get_mut::<NavGrid>(map)), largest, placed.is_empty())
        {
            let slots = self.slots(&starts, SPACING * largest.radius);
            let grid = grid.bypass_change_detection();
            goals.extend(
                placed.into_iter().zip(slots.into_iter().map(|slot| in_sight(grid, &largest, self.goal, slot))),
            );
        }
        for (&member, &goal) in self.members.iter().filter_map(|member| goals.get_key_value(member)) {
            let queued = self.order_to_extend(world, member).cloned();
            let destination =
                queued.map_or_else(|| Destination::point(goal), |it| it.then(goal)).with_priority(self.priority);
            world.entity_mut(member).insert(if self.in_step { destination.at_speed(speed) } else { destination });
        }
    }
}

/// A slot that is in a wall, or a long way round one, is drawn in towards the goal.
fn in_sight(grid: &mut NavGrid, agent: &Agent, goal: Vec2, slot: Vec2) -> Vec2 {
    let direct = |grid: &mut NavGrid| {
        let route = grid.route(agent, goal, slot);
        route.status == RouteStatus::Found && route.length() as f32 <= 1.5 * goal.distance(slot) + agent.radius
    };
    if slot == goal || grid.line_of_sight(agent, goal, slot) || direct(grid) {
        return slot;
    }
    let mut nearer = (1..8).map(|eighths| slot.lerp(goal, eighths as f32 / 8.0));
    nearer.find(|&place| grid.line_of_sight(agent, goal, place)).unwrap_or(goal)
}
