//! Painting the map and adding agents, and taking that back.

use bevy::prelude::*;
use throng::grid::{Area, Grid, Terrain, centre_of};
use throng::prelude::*;
use throng::scenario::{Group, GroupHandling, ScenarioError, spawn_group};

use super::queries::grid_of;
use crate::window::logic::undo::Undo;

/// What opens the doors that are placed in the window.
const KEY: u32 = 1;

#[derive(Clone, Copy, PartialEq)]
pub enum Brush {
    /// Also takes doors away.
    Terrain(Terrain),
    Door,
}

/// The kind of agent that the spawn tool adds.
#[derive(Clone, Copy)]
pub struct AgentTemplate {
    pub team: u8,
    pub radius: f32,
    pub has_key: bool,
    /// A turning radius is in radii.
    pub drive: Drive,
}

/// All that a brush can change of a cell.
#[derive(Clone, Copy, PartialEq)]
struct Tile {
    terrain: Terrain,
    lock: u32,
}

impl Tile {
    fn of(grid: &Grid, cell: IVec2) -> Self {
        Self { terrain: grid.terrain(cell), lock: grid.door(cell) }
    }

    fn apply(self, grid: &mut Grid, cell: IVec2) {
        grid.paint(Area::cell(cell), self.terrain);
        if grid.door(cell) != self.lock {
            grid.set_door(Area::cell(cell), self.lock);
        }
    }
}

/// Takes back part of an edit.
enum UndoStep {
    Repaint(Area, Vec<(IVec2, Tile)>),
    Despawn(Entity),
}

#[derive(Default)]
pub(super) struct Editor {
    undo: Undo<UndoStep>,
}

impl Editor {
    /// Returns the area, if anything in it has changed.
    pub fn paint(&mut self, world: &mut World, area: Area, brush: Brush) -> Option<Area> {
        let (_, mut grid) = grid_of(world);
        let tile = match brush {
            Brush::Terrain(terrain) => Tile { terrain, lock: 0 },
            Brush::Door => Tile { terrain: Terrain::GROUND, lock: KEY },
        };
        let cells = area.intersection(grid.area()).cells();
        let old: Vec<_> = cells.map(|cell| (cell, Tile::of(&grid, cell))).filter(|&(_, old)| old != tile).collect();
        if old.is_empty() {
            return None;
        }
        old.iter().for_each(|&(cell, _)| tile.apply(&mut grid, cell));
        self.undo.record(UndoStep::Repaint(area, old));
        Some(area)
    }

    /// Fills the free ground of an area with idle agents, clear of those already there.
    pub fn spawn(&mut self, world: &mut World, area: Area, template: AgentTemplate) -> Result<(), ScenarioError> {
        let profile = Profile::default().with_keys(if template.has_key { KEY } else { 0 });
        let agent = Agent { radius: template.radius, profile, ..default() };
        let mut bodies = world.query::<(&Transform, &Agent)>();
        let bodies = bodies.iter(world).map(|(at, other)| (at.translation.xy(), other.radius + agent.radius));
        let mut taken: Vec<(Vec2, f32)> = bodies.filter(|&(at, reach)| area.distance(at) < reach).collect();
        let mut starts = Vec::new();
        for place in area.cells().map(centre_of) {
            let is_clear = taken.iter().all(|&(at, reach)| at.distance(place) >= reach);
            if is_clear && grid_of(world).1.line_of_sight(&agent, place, place) {
                taken.push((place, 2.0 * agent.radius));
                starts.push(place);
            }
        }
        if !starts.is_empty() {
            let drive = if let Drive::Wheels(radii) = template.drive {
                Drive::Wheels(radii * agent.radius)
            } else {
                template.drive
            };
            let handling = (drive != Drive::Legs).then_some(GroupHandling {
                drive,
                turn_rate: Some(90.0),
                acceleration: Some(6.0),
            });
            let starts = starts.into_iter().map(Into::into).collect();
            let members = spawn_group(world, &Group { starts, team: template.team, handling, ..Group::like(&agent) })?;
            members.into_iter().for_each(|member| self.undo.record(UndoStep::Despawn(member)));
        }
        Ok(())
    }

    pub fn end_stroke(&mut self) {
        self.undo.end_stroke();
    }

    /// Returns the areas that it has painted back.
    pub fn undo_stroke(&mut self, world: &mut World) -> Vec<Area> {
        let mut repainted = Vec::new();
        for step in self.undo.pop() {
            match step {
                UndoStep::Repaint(area, tiles) => {
                    let (_, mut grid) = grid_of(world);
                    tiles.into_iter().for_each(|(cell, tile)| tile.apply(&mut grid, cell));
                    repainted.push(area);
                }
                UndoStep::Despawn(agent) => _ = world.try_despawn(agent),
            }
        }
        repainted
    }

    pub fn can_undo(&self) -> bool {
        self.undo.can_undo()
    }

    pub fn mark_saved(&mut self) {
        self.undo.mark_saved();
    }

    pub fn is_unsaved(&self) -> bool {
        self.undo.is_unsaved()
    }
}
