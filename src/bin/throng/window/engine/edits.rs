//! Painting the map and adding agents, and taking that back.

use bevy::prelude::*;
use throng::grid::{Area, Grid, Terrain, centre_of};
use throng::prelude::*;
use throng::scenario::{Group, spawn_group};

use super::Sandbox;
use super::picture::Stale;
use super::sandbox::grid_of;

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
pub struct Recruit {
    pub team: u8,
    pub radius: f32,
    pub has_key: bool,
}

/// All that a brush can change of a cell.
#[derive(Clone, Copy, PartialEq)]
pub struct Coat {
    terrain: Terrain,
    lock: u32,
}

impl Coat {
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
pub enum Reversal {
    Repaint(Area, Vec<(IVec2, Coat)>),
    Despawn(Entity),
}

impl Sandbox {
    pub fn paint(&mut self, area: Area, brush: Brush) {
        let (_, mut grid) = grid_of(self.simulation.world());
        let coat = match brush {
            Brush::Terrain(terrain) => Coat { terrain, lock: 0 },
            Brush::Door => Coat { terrain: Terrain::GROUND, lock: KEY },
        };
        let cells = area.intersection(grid.area()).cells();
        let old: Vec<_> = cells.map(|cell| (cell, Coat::of(&grid, cell))).filter(|&(_, old)| old != coat).collect();
        if !old.is_empty() {
            old.iter().for_each(|&(cell, _)| coat.apply(&mut grid, cell));
            self.edited.push(area);
            self.undo.record(Reversal::Repaint(area, old));
        }
    }

    /// Fills the free ground of an area with idle agents, clear of those already there.
    pub fn recruit(&mut self, area: Area, recruit: Recruit) {
        let world = self.simulation.world();
        let profile = Profile::default().with_keys(if recruit.has_key { KEY } else { 0 });
        let agent = Agent { radius: recruit.radius, profile, ..default() };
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
        let group = Group { starts, team: recruit.team, ..Group::like(&agent) };
        match spawn_group(world, &group) {
            Ok(members) => members.into_iter().for_each(|member| self.undo.record(Reversal::Despawn(member))),
            Err(error) => self.refusal = Some(error.to_string()).filter(|_| !group.starts.is_empty()),
        }
    }

    pub fn undo_stroke(&mut self) {
        let world = self.simulation.world();
        for reversal in self.undo.pop() {
            match reversal {
                Reversal::Repaint(area, coats) => {
                    let (_, mut grid) = grid_of(world);
                    coats.into_iter().for_each(|(cell, coat)| coat.apply(&mut grid, cell));
                    self.edited.push(area);
                }
                Reversal::Despawn(agent) => _ = world.try_despawn(agent),
            }
        }
    }

    pub fn mark_saved(&mut self) {
        self.undo.mark_saved();
        self.stale = Stale::ALL;
    }

    /// Counts an edit, and has it shown.
    pub fn note_edit(&mut self) {
        (self.edits_taken, self.stale) = (self.edits_taken + 1, Stale::ALL);
    }
}
