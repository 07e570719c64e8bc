//! Turns a running world back into a scenario.

use bevy::prelude::*;

use super::{
    Barrier, Behaviour, Cells, Door, Event, Group, Material, Member, MonsterReactions, Scenario, ScenarioError, Script,
    TerrainRow,
};
use crate::prelude::*;
use crate::{Walker, maps};

impl Scenario {
    /// The scenario that starts where a world now is: its map as painted, its doors, links and
    /// obstacles, the events still to come, and each agent with its behaviour or last goal.
    pub fn capture(world: &mut World) -> Result<Self, ScenarioError> {
        let grid = world.query::<&NavGrid>().single(world).ok().map(|grid| Grid::clone(grid));
        let (Some(mut grid), Some(script)) = (grid, world.get_resource::<Script>().cloned()) else {
            return Err(ScenarioError::nothing_spawned());
        };
        let now = script.seconds_passed();
        let obstacles = lift_obstacles(world, &mut grid, now);
        let blocks = runs(&grid, |cell| grid.is_blocked(cell).into());
        let blocks = blocks.map(|(cells, _)| Event { at: 0.0, block: Some(cells), clear: None });
        let to_come = script.events.iter().map(|event| Event { at: (event.at - now as f32).max(0.0), ..*event });
        let usual = Grid::new(1, 1).map_err(ScenarioError::new)?;
        let terrain = Material::ALL.into_iter().filter_map(|material| {
            let ground = grid.ground(material.terrain());
            let row = TerrainRow { cost: Some(ground.cost), pace: Some(ground.pace) };
            (ground != usual.ground(material.terrain())).then_some((material, row))
        });
        Ok(Self {
            rows: Some(maps::to_text(&grid)),
            terrain: terrain.collect(),
            doors: runs(&grid, |cell| grid.lock(cell)).map(|(area, keys)| Door { area, keys }).collect(),
            links: grid.links().map(|(_, &link)| link.into()).collect(),
            obstacles,
            events: blocks.chain(to_come).collect(),
            groups: groups(world, &grid),
            reactions: world.get_resource::<MonsterReactions>().map(|reactions| reactions.0.clone()),
            settings: *world.resource::<Settings>(),
            title: script.title,
            watch: script.watch,
            seconds: script.seconds,
            seed: script.seed,
            ..default()
        })
    }
}

/// The obstacles, whose marks are taken off the grid so that they are not saved twice.
fn lift_obstacles(world: &mut World, grid: &mut Grid, now: f64) -> Vec<Barrier> {
    let mut query = world.query::<(AnyOf<(&Barrier, &Obstacle)>, Option<&Transform>)>();
    let mut barriers = Vec::new();
    for ((barrier, obstacle), transform) in query.iter(world) {
        let standing = obstacle.zip(transform).map(|(obstacle, transform)| {
            let (centre, half) = (transform.translation.xy(), (obstacle.size.abs() / 2.0 - 0.01).max(Vec2::ZERO));
            (Area::spanning(centre - half, centre + half).intersection(grid.area()), obstacle.keys)
        });
        let standing = standing.filter(|(area, _)| !area.is_empty());
        match standing {
            Some((area, 0)) => grid.unblock(area),
            Some((area, _)) => grid.set_door(area, 0),
            None => {}
        }
        let fixed =
            standing.map(|(area, keys)| Barrier { area: area.into(), keys, slide: None, gate: None, phase: 0.0 });
        barriers.extend(barrier.map(|barrier| Barrier { phase: barrier.phase + now as f32, ..*barrier }).or(fixed));
    }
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
fn groups(world: &mut World, grid: &Grid) -> Vec<Group> {
    let mut query = world.query::<(EntityRef, &Agent, &Transform, &Walker)>();
    let mut agents: Vec<_> = query.iter(world).filter(|it| grid.check_point(it.2.translation.xy()).is_ok()).collect();
    agents.sort_unstable_by_key(|(.., walker)| walker.id());

    let mut groups: Vec<(Group, Vec<Vec2>, Vec<Vec2>)> = Vec::new();
    for (entity, agent, transform, _) in agents {
        let (team, priority) = entity.get::<Member>().map(|member| (member.team, member.priority)).unwrap_or_default();
        let (hold, behaviour) = (entity.contains::<HoldPosition>(), Behaviour::of(entity));
        let order = entity.get::<Destination>().filter(|_| behaviour.is_none());
        let goal = order.and_then(|order| order.points().last()).filter(|&goal| grid.check_point(goal).is_ok());
        let kind = Group { team, priority, hold, behaviour, ..Group::like(agent) };
        let start = transform.translation.xy();
        match groups.last_mut() {
            Some((last, starts, goals)) if *last == kind && goals.is_empty() == goal.is_none() => {
                starts.push(start);
                goals.extend(goal);
            }
            _ => groups.push((kind, vec![start], goal.into_iter().collect())),
        }
    }
    let finish = |(kind, starts, goals): (Group, Vec<Vec2>, Vec<Vec2>)| {
        if goals.iter().all(|&goal| goal == goals[0]) {
            Group { starts, goal: goals.first().copied(), ..kind }
        } else {
            Group { starts, goals: Some(goals), ..kind }
        }
    };
    groups.into_iter().map(finish).collect()
}
