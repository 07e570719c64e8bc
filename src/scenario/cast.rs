//! Adds agents to a running scenario, and takes them away.

use bevy::prelude::*;

use super::error::{Checked, ensure};
use super::scatter::{self, Taken};
use super::{Behaviour, Group, Member, ScenarioError, Script};
use crate::prelude::*;

/// The most agents in a scenario.
pub const MAX_AGENTS: usize = 2_000_000;

/// How many [`Member`]s there are.
pub fn population(world: &mut World) -> usize {
    world.query::<&Member>().iter(world).len()
}

/// Adds wanderers, or removes the newest agents, until there are `count`.
pub fn set_population(world: &mut World, count: usize) -> Result<(), ScenarioError> {
    let now = population(world);
    remove_newest(world, now.saturating_sub(count));
    add_wanderers(world, count.saturating_sub(now))
}

/// Adds default agents all over the map, each of which takes a new random goal on arrival.
///
/// They may start on top of agents that are there already, so that the cost is only theirs.
pub fn add_wanderers(world: &mut World, count: usize) -> Result<(), ScenarioError> {
    add(world, &Group::wanderers(count), Taken::default()).map(drop)
}

/// Adds a group, clear of the agents that are there already if there is room. Returns them in order.
pub fn spawn_group(world: &mut World, group: &Group) -> Result<Vec<Entity>, ScenarioError> {
    let mut taken = Taken::default();
    let grid = world.query::<&NavGrid>().single(world).map_err(|_| ScenarioError::nothing_spawned())?.clone();
    for (agent, transform) in world.query::<(&Agent, &Transform)>().iter(world).filter(|_| group.count.is_some()) {
        let centre = grid.point_of(transform.translation);
        if group.area.is_none_or(|cells| cells.area().distance(centre) < agent.radius + group.radius) {
            taken.add_at(transform.translation.into(), agent.radius, &grid);
        }
    }
    add(world, group, taken)
}

/// Despawns the `count` members with the highest numbers.
pub fn remove_newest(world: &mut World, count: usize) {
    if count == 0 {
        return;
    }
    let mut members: Vec<_> = world.query::<(&Member, Entity)>().iter(world).map(|(it, id)| (it.number, id)).collect();
    let kept = members.len().saturating_sub(count);
    if kept < members.len() {
        members.select_nth_unstable(kept);
        members[kept..].sort_unstable();
        members[kept..].iter().rev().for_each(|&(_, entity)| _ = world.despawn(entity));
    }
}

pub(super) fn check_population(agents: usize) -> Checked {
    ensure(agents <= MAX_AGENTS, "count", format_args!("that makes {agents} agents, but the most is {MAX_AGENTS}"))
}

fn add(world: &mut World, group: &Group, mut taken: Taken) -> Checked<Vec<Entity>> {
    check_population(population(world).saturating_add(group.size()))?;
    let mut luck = world.get_resource::<Script>().ok_or_else(ScenarioError::nothing_spawned)?.luck;
    let mut grid = world.query::<&mut NavGrid>().single_mut(world).map_err(|_| ScenarioError::nothing_spawned())?;
    group.check(&grid)?;
    let starts = scatter::starts(group, grid.bypass_change_detection(), &mut taken, &mut luck.dice())?;
    // The agents can then have its memory.
    drop(taken);
    world.resource_mut::<Script>().luck = luck;
    Ok(enlist(world, group, &starts))
}

/// Agents are spawned this many at a time. Each passes through several of Bevy's tables as it gains
/// components, and a table keeps the memory of the most that it ever held.
const BATCH: usize = 1024;

/// Spawns a group that has been checked, and sets it going.
pub(super) fn enlist(world: &mut World, group: &Group, starts: &[Vec3]) -> Vec<Entity> {
    let (agent, &Group { team, priority, .. }) = (group.agent(), group);
    let facing = group.goal_facing.unwrap_or_default();
    let mut members = Vec::with_capacity(starts.len());
    for starts in starts.chunks(BATCH) {
        let (done, first) = (members.len(), world.resource::<Script>().members_numbered);
        world.resource_mut::<Script>().members_numbered = first.wrapping_add(starts.len() as u32);
        members.extend(world.spawn_batch(starts.iter().zip(0..).map(|(start, index)| {
            let member = Member { number: first.wrapping_add(index), team, priority, arrivals: 0 };
            (agent.clone(), Transform::from_translation(*start), member)
        })));
        let new = &members[done..];
        if group.hold {
            world.insert_batch(new.iter().map(|&member| (member, HoldPosition)));
        }
        if let Some(facing) = group.facing.or(group.goal_facing.map(|_| Vec2::X)) {
            world.insert_batch(new.iter().map(|&member| (member, Facing(facing))));
        }
        if let Some(handling) = group.handling {
            world.insert_batch(new.iter().map(|&member| (member, Handling::from(handling))));
        }
        if let Some(velocity) = group.steered {
            world.insert_batch(new.iter().map(|&member| (member, Steered(velocity))));
        }
        if group.hostile || matches!(group.behaviour, Some(Behaviour::Fighter(_))) {
            world.insert_batch(new.iter().map(|&member| (member, Team(team))));
        }
        if let Some(behaviour) = &group.behaviour {
            behaviour.begin(world, &agent, priority, new, starts);
        }
        // These take the place of a wanderer's first goal.
        let orders = group.goals.iter().flat_map(|goals| &goals[done..]);
        world.insert_batch(
            new.iter()
                .copied()
                .zip(orders.map(|&goal| Destination::point(goal).facing(facing).with_priority(priority))),
        );
    }
    if let Some(goal) = group.goal {
        let formation = group.formation.map_or(Formation::Cluster, Formation::from);
        GroupOrder::new(members.clone(), goal)
            .in_formation(formation)
            .facing(facing)
            .with_priority(priority)
            .apply(world);
    }
    members
}
