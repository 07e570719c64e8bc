//! Orders to groups.

use bevy::ecs::entity::EntityHashMap;
use bevy::prelude::*;

use super::fitting::fit_to_walls;
use super::{Destination, Formation, OrderEnded, Rank, Ranks, Squad, Squads};
use crate::agent::{AgentState, Outcome};
use crate::scheduler::Priority;
use crate::search::fingerprint;
use crate::world::{Agent, AnyPoint, NavGrid, OnGrid, Plane, Point, pose_of};

/// A member is still in its place within this many times the radius of a disc with the area of all their bodies.
const IN_PLACE: f32 = 2.0;

/// A command that gives each of a group of agents its own [`Destination`].
///
/// A group with a shape keeps it on the march, at the pace of its slowest member: it wheels round corners, narrows
/// for gaps and forms up again. The same order again moves nobody.
///
/// ```
/// # use bevy::prelude::*;
/// # use throng::prelude::*;
/// fn advance(mut commands: Commands, squad: Query<Entity, With<Agent>>) {
///     commands.queue(GroupOrder::new(squad, Vec2::new(60.0, 20.0)).in_formation(Formation::Box));
/// }
/// ```
#[derive(Clone, Debug)]
pub struct GroupOrder {
    members: Vec<Entity>,
    goal: AnyPoint,
    formation: Formation,
    facing: Vec2,
    in_step: bool,
    queued: bool,
    priority: Priority,
    tag: u32,
}

impl GroupOrder {
    /// Sends agents of one grid to a point. Entities that are not agents are passed over.
    pub fn new(members: impl IntoIterator<Item = Entity>, goal: impl Point) -> Self {
        let (members, goal) = (members.into_iter().collect(), goal.into());
        Self {
            members,
            goal,
            formation: default(),
            facing: Vec2::ZERO,
            in_step: false,
            queued: false,
            priority: default(),
            tag: 0,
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

    /// Has nobody walk faster than the slowest member, not even to catch up.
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

    /// Gives the orders a [tag](Destination::tagged).
    pub fn tagged(self, tag: u32) -> Self {
        Self { tag, ..self }
    }

    /// The order that a member's slot is queued behind, unless that has ended.
    fn order_to_extend<'a>(&self, world: &'a World, member: Entity) -> Option<&'a Destination> {
        let is_busy = world.get::<AgentState>(member)?.is_busy();
        world.get::<Destination>(member).filter(|order| self.queued && (is_busy || order.serial == 0))
    }

    /// The same for every order with the same goal and shape.
    fn name(&self) -> u64 {
        let shape = match self.formation {
            Formation::Cluster => vec2(0.0, 0.0),
            Formation::Line => vec2(1.0, 0.0),
            Formation::Box => vec2(2.0, 0.0),
            Formation::Ranks(width) => vec2(3.0, width),
            Formation::AsItStands => vec2(4.0, 0.0),
        };
        let goal = self.goal.translation(Plane::XY);
        fingerprint(&[goal.xy(), Vec2::X * goal.z, self.facing, shape])
    }

    /// The places that this very order gave them before, if all are there or still trying to get there.
    fn known_places(&self, world: &World, grid: &NavGrid, members: &[Member]) -> Option<Vec<AnyPoint>> {
        let bulk = members.iter().map(|member| member.agent.radius * member.agent.radius).sum::<f32>().sqrt();
        let is_near = |a, b| grid.to_translation(a).distance(grid.to_translation(b)) <= IN_PLACE * bulk;
        let rank = |member: &Member| world.get::<Ranks>(member.entity)?.last().filter(|it| it.order == self.name());
        let place = |member: &Member| {
            let (its, first) = (rank(member), rank(&members[0]));
            let place = match self.formation {
                Formation::Cluster => self.goal,
                _ => its.filter(|its| first.is_some_and(|first| first.squad == its.squad))?.place,
            };
            let is_bound_there =
                world.get::<AgentState>(member.entity).is_some_and(|&state| state != AgentState::Arrived)
                    && world.get::<Destination>(member.entity).is_some_and(|it| it.places().eq([place]));
            (is_bound_there || is_near(member.start, grid.to_cells(place))).then_some(place)
        };
        members.iter().map(place).collect::<Option<_>>().filter(|_| !self.queued)
    }

    /// Gives each member a place, and a rank on the way there.
    fn draw_up(&self, world: &mut World, map: Entity, members: &[Member]) -> Option<Vec<AnyPoint>> {
        let largest = &members.iter().max_by(|a, b| a.agent.radius.total_cmp(&b.agent.radius))?.agent;
        let slowest = members.iter().map(|member| member.agent.speed).fold(f32::MAX, f32::min);
        let mut grid = world.get_mut::<NavGrid>(map)?;
        let grid = grid.bypass_change_detection();
        let (size, goal, facing) = (grid.cell_size(), grid.to_cells(self.goal), grid.frame.unscaled(self.facing));
        // All is laid out on the sheet of the goal.
        let start = |member: &Member| grid.on_plan(member.start) + grid.shift(goal);
        let sum: glam::DVec2 = members.iter().map(|member| start(member).as_dvec2()).sum();
        let centre = (sum / members.len() as f64).as_vec2();
        let bodies: Vec<_> = members.iter().map(|it| (start(it) - centre, it.agent.radius / size)).collect();

        let straight = (goal - centre).normalize_or(Vec2::X);
        let across = |slots: Vec<Vec2>| slots.iter().map(|slot| straight.perp_dot(*slot).abs()).fold(0.0, f32::max);
        let half_width = across(self.formation.slots(&bodies, facing.normalize_or(straight), size));
        let wheels = self.formation != Formation::AsItStands;
        let is_on_its_sheet = grid.storeys.as_ref().is_none_or(|it| it.on_sheet_of(goal, members[0].start).is_some());
        let squad = grid.ask(largest, |planner, radius| {
            let route = is_on_its_sheet.then(|| planner.route(centre, goal, radius))?;
            Squad::along(&route, half_width, radius, planner.floor(), slowest / size, wheels)
        });
        // A shape that is to face another way at the end marches at that angle.
        let [first, last] = squad.as_ref().map_or([straight; 2], Squad::headings);
        let from = |heading: Vec2, way: Vec2| heading.with_y(-heading.y).rotate(way);
        let forward = first.rotate(from(last, facing.normalize_or(last)));
        let offsets: Vec<_> =
            self.formation.slots(&bodies, forward, size).into_iter().map(|it| from(first, it)).collect();
        let slots = offsets.iter().map(|&offset| grid.flat(self.goal) + grid.frame.scaled(last.rotate(offset)));
        let places = fit_to_walls(grid, self.goal, members.iter().map(|it| &it.agent).zip(slots).collect());
        let rank = |(place, offset)| Rank { order: self.name(), squad: 0, offset, place, goal: grid.to_cells(place) };
        let ranks: Vec<_> = places.into_iter().zip(offsets).map(rank).collect();

        let squad = world.get_resource_mut::<Squads>()?.add(squad);
        for (member, &rank) in members.iter().zip(&ranks) {
            let is_queued = self.order_to_extend(world, member.entity).is_some();
            let mut all = world.get::<Ranks>(member.entity).filter(|_| is_queued).cloned().unwrap_or_default();
            all.0.push(Rank { squad, ..rank });
            world.entity_mut(member.entity).insert(all);
        }
        Some(ranks.iter().map(|rank| rank.place).collect())
    }
}

/// One that can be given a place.
struct Member {
    entity: Entity,
    agent: Agent,
    /// Where it sets out from, in cells.
    start: Vec2,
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

        // Whoever cannot be given a place is sent to the goal itself, and waits or is refused there.
        let mut goals: EntityHashMap<AnyPoint> = agents.map(|(entity, _)| (entity, self.goal)).collect();
        let member = |(entity, agent): (Entity, &Agent)| {
            let (grid, last_stop) = (world.get::<NavGrid>(map?)?, self.order_to_extend(world, entity));
            let start = last_stop.and_then(|it| it.places().last());
            let start = grid.to_cells(start.unwrap_or(pose_of(world, entity)?.translation.as_vec3().into()));
            grid.check_point(start).is_ok().then(|| Member { entity, agent: agent.clone(), start })
        };
        let members: Vec<Member> = sound.filter_map(member).collect();
        let known = map.and_then(|map| self.known_places(world, world.get(map)?, &members));
        let (is_known, map) = (known.is_some(), map.filter(|_| self.formation != Formation::Cluster));
        let places = known.or_else(|| self.draw_up(world, map?, &members)).unwrap_or_default();
        goals.extend(members.iter().map(|member| member.entity).zip(places));

        for (&member, &goal) in self.members.iter().filter_map(|member| goals.get_key_value(member)) {
            let order = self.order_to_extend(world, member).cloned();
            let order = order.map_or_else(|| Destination::point(goal), |it| it.then(goal));
            let order = order.with_priority(self.priority).tagged(self.tag).facing(self.facing);
            let order = if self.in_step { order.at_speed(speed) } else { order };
            let Ok(mut member) = world.get_entity_mut(member) else { continue };
            let has_arrived = member.get() == Some(&AgentState::Arrived)
                && member.get().is_some_and(|old: &Destination| {
                    old.serial != 0 && old.stops == order.stops && !old.terms.range.is_given()
                });
            match is_known && has_arrived {
                true => _ = member.trigger(|entity| OrderEnded::of(entity, Outcome::Arrived, &order)),
                false => _ = member.insert(order),
            }
        }
    }
}
