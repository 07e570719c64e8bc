//! Turns a running world back into a scenario.

use bevy::prelude::*;

use super::{
    Architecture, Barrier, Behaviour, Cells, Door, Event, Group, Material, Member, MonsterReactions, Scenario,
    ScenarioError, Script, TerrainRow,
};
use crate::prelude::*;
use crate::world::pose_of;
use crate::{AnyPoint, ObstacleShape, Walker, maps};

impl Scenario {
    /// The scenario that starts where a world now is: its map as painted, its doors, links and
    /// obstacles, the events still to come, and each agent with its behaviour or last goal. A level is as it was baked.
    ///
    /// What it returns can be [spawned](Self::spawn). A world that no scenario may describe, such as
    /// one with agents on a map that is all wall, is an error.
    pub fn capture(world: &mut World) -> Result<Self, ScenarioError> {
        let grid = world.query::<&NavGrid>().single(world).ok().cloned();
        let (Some(grid), Some(script)) = (grid, world.get_resource::<Script>().cloned()) else {
            return Err(ScenarioError::nothing_spawned());
        };
        let empty = match world.get_resource::<Architecture>() {
            _ if !grid.is_level() => flat_scene(world, &grid, &script)?,
            Some(architecture) => Self::clone(&architecture.empty),
            None => {
                return Err(ScenarioError::new("the scene cannot be saved: a resumed run lacks its level's triangles"));
            }
        };
        let scenario = Self {
            groups: groups(world, &grid),
            reactions: world.get_resource::<MonsterReactions>().map(|reactions| reactions.0.clone()),
            settings: *world.resource::<Settings>(),
            title: script.title,
            watch: script.watch,
            seconds: script.seconds,
            seed: script.seed,
            ..empty
        };
        let refused =
            |error: ScenarioError| ScenarioError::new(format_args!("the scene cannot be saved: {}", error.cause));
        scenario.checked_grid().map(|_| scenario).map_err(refused)
    }
}

/// A flat map, with all that is on it but the agents.
fn flat_scene(world: &mut World, grid: &Grid, script: &Script) -> Result<Scenario, ScenarioError> {
    let now = script.seconds_passed();
    let blocks = runs(grid, |cell| grid.has_block(cell).into());
    let blocks = blocks.map(|(cells, _)| Event { at: 0.0, block: Some(cells), clear: None, push: None });
    let to_come = script.events.iter().map(|event| Event { at: (event.at - now as f32).max(0.0), ..*event });
    let usual = Grid::new(1, 1).map_err(ScenarioError::new)?;
    let terrain = Material::ALL.into_iter().filter_map(|material| {
        let ground = grid.ground(material.terrain());
        let row = TerrainRow { cost: Some(ground.cost), pace: Some(ground.pace) };
        (ground != usual.ground(material.terrain())).then_some((material, row))
    });
    Ok(Scenario {
        rows: Some(maps::to_text(grid)),
        terrain: terrain.collect(),
        doors: runs(grid, |cell| grid.door(cell)).map(|(area, keys)| Door { area, keys }).collect(),
        links: grid.links().map(|(_, &link)| link.into()).collect(),
        obstacles: obstacles(world, grid, now),
        events: blocks.chain(to_come).collect(),
        defence: world.get_resource().copied(),
        ..default()
    })
}

/// The scenario's barriers as far into their cycles as they are, and any other obstacle as a fixed one.
fn obstacles(world: &mut World, grid: &Grid, now: f64) -> Vec<Barrier> {
    let fixed = |(entity, obstacle): (Entity, &Obstacle), world: &World| {
        let to_cells = Plane::XY.flatten(pose_of(world, entity)?);
        let barrier =
            Barrier { keys: obstacle.keys, opens_in: world.get(entity).map(|it: &TimedDoor| it.seconds), ..default() };
        match obstacle.cells(to_cells, grid.area())[..] {
            [] => None,
            [area] => Some(Barrier { area: area.into(), ..barrier }),
            _ => {
                let corners = obstacle.outline().moved(to_cells).points.into_iter().map(|corner| corner.as_vec2());
                Some(Barrier { shape: ObstacleShape::Polygon(corners.collect()), ..barrier })
            }
        }
    };
    let mut barriers: Vec<_> = world.query::<&Barrier>().iter(world).map(|barrier| barrier.after(now)).collect();
    let mut others = world.query_filtered::<(Entity, &Obstacle), Without<Barrier>>();
    barriers.extend(others.iter(world).filter_map(|it| fixed(it, world)));
    barriers.sort_by_key(|barrier| (barrier.area.1, barrier.area.0));
    barriers
}

/// The stretches of each row in which a value is the same, and not 0.
fn runs(grid: &Grid, value: impl Fn(IVec2) -> u32) -> impl Iterator<Item = (Cells, u32)> {
    let mut runs: Vec<(Cells, u32)> = Vec::new();
    for (cell, value) in grid.area().cells().map(|cell| (cell, value(cell))).filter(|&(_, value)| value != 0) {
        match runs.last_mut() {
            Some((Cells(x, y, width, _), last)) if (*x + *width, *y, *last) == (cell.x, cell.y, value) => *width += 1,
            _ => runs.push((Area::cell(cell).into(), value)),
        }
    }
    runs.into_iter()
}

/// The agents on the map in order, with those of a kind that follow each other in one group.
fn groups(world: &mut World, grid: &NavGrid) -> Vec<Group> {
    let is_on_map = |point: AnyPoint| grid.check_point(grid.to_cells(point)).is_ok();
    let written = |point: AnyPoint| if grid.is_level() { point } else { point.translation(Plane::XY).xy().into() };
    let mut query = world.query::<(EntityRef, &Agent, &Transform, &Walker)>();
    let mut agents: Vec<_> = query.iter(world).filter(|it| is_on_map(it.2.translation.into())).collect();
    agents.sort_unstable_by_key(|(.., walker)| walker.id());

    let mut groups: Vec<(Group, Vec<AnyPoint>, Vec<AnyPoint>)> = Vec::new();
    for (entity, agent, transform, _) in agents {
        let (team, priority) = entity.get::<Member>().map(|member| (member.team, member.priority)).unwrap_or_default();
        let (hold, behaviour) = (entity.contains::<HoldPosition>(), Behaviour::of(entity));
        let order = entity.get::<Destination>().filter(|_| behaviour.as_ref().is_none_or(Behaviour::wanders));
        let goal = order.and_then(|order| order.places().last()).filter(|&goal| is_on_map(goal)).map(written);
        let kind = Group {
            team,
            hostile: entity.contains::<Team>(),
            priority,
            hold,
            behaviour,
            handling: entity.get::<Handling>().map(|&handling| handling.into()),
            facing: entity.get::<Facing>().map(|facing| facing.0).filter(|&facing| facing != Vec2::ZERO),
            steered: entity.get::<Steered>().map(|velocity| velocity.0),
            goal_facing: goal.and(order).and_then(Destination::final_facing),
            ..Group::like(agent)
        };
        let start = written(transform.translation.into());
        match groups.last_mut() {
            Some((last, starts, goals)) if *last == kind && goals.is_empty() == goal.is_none() => {
                starts.push(start);
                goals.extend(goal);
            }
            _ => groups.push((kind, vec![start], goal.into_iter().collect())),
        }
    }
    let finish = |(kind, starts, goals): (Group, Vec<AnyPoint>, Vec<AnyPoint>)| {
        if kind.behaviour.is_none() && goals.iter().all(|&goal| goal == goals[0]) {
            Group { starts, goal: goals.first().copied(), ..kind }
        } else {
            Group { starts, goals: Some(goals).filter(|goals| !goals.is_empty()), ..kind }
        }
    };
    groups.into_iter().map(finish).collect()
}
