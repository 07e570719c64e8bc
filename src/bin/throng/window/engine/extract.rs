//! Copies out of the world whatever the window has yet to draw.

use std::time::Instant;

use bevy::ecs::entity::EntityHashSet;
use bevy::prelude::*;
use throng::grid::{Area, centre_of};
use throng::scenario::{Architecture, Errands, Fighter, Flashes, Hero, Member, Mood};
use throng::{Agent, AgentState, DoorState, Drive, Facing, Handling, Obstacle, Walker};

use super::frame::Drawing;
use super::overlays::LineOverlays;
use super::pace::TICK;
use super::queries::{grid_of, with_grid};
use super::shading::ShadingOverlay;
use super::view::View;
use crate::window::draw::{Figure, Instance, Lines, Model, Patch, Shape};
use crate::window::palette;

/// More changed areas than this are merged into one.
const MOST_AREAS: usize = 4096;

/// The parts that have changed since they were last extracted.
#[derive(Clone, Copy, PartialEq)]
struct Dirty {
    instances: bool,
    lines: bool,
    shading: bool,
}

impl Dirty {
    const ALL: Self = Self { instances: true, lines: true, shading: true };
    const NONE: Self = Self { instances: false, lines: false, shading: false };
}

impl Default for Dirty {
    fn default() -> Self {
        Self::ALL
    }
}

#[derive(Default)]
pub(super) struct Extractor {
    view: View,
    dirty: Dirty,
    /// The grid that the window has a copy of, and the areas in which that is out of date.
    drawn_grid: Option<(Entity, IVec2)>,
    dirty_areas: Vec<Area>,
    /// Which way each agent faces, by its entity's index.
    headings: Vec<Vec2>,
    overlays: LineOverlays,
    shading: ShadingOverlay,
}

impl Extractor {
    pub fn set_view(&mut self, view: View) {
        self.dirty.instances |= view.overlays.by_state != self.view.overlays.by_state;
        (self.view, self.dirty.lines, self.dirty.shading) = (view, true, true);
    }

    pub fn view(&self) -> &View {
        &self.view
    }

    /// Has the crowd and the overlays extracted again.
    pub fn invalidate(&mut self) {
        self.dirty = Dirty::ALL;
    }

    /// Has these parts of the map go with the next drawing.
    pub fn invalidate_map(&mut self, areas: impl IntoIterator<Item = Area>) {
        self.dirty_areas.extend(areas);
        if self.dirty_areas.len() > MOST_AREAS {
            self.dirty_areas = self.dirty_areas.drain(..).reduce(Area::union).into_iter().collect();
        }
    }

    pub fn has_news(&self) -> bool {
        self.due() != Dirty::NONE
    }

    /// Shading may have to wait for a later frame.
    fn due(&self) -> Dirty {
        Dirty { shading: self.dirty.shading && self.shading.is_ready(&self.view), ..self.dirty }
    }

    pub fn extract(&mut self, world: &mut World, selected: &[Entity]) -> Drawing {
        let due = self.due();
        self.dirty = Dirty { shading: self.dirty.shading && !due.shading, ..Dirty::NONE };
        let began = Instant::now();
        let is_level = grid_of(world).1.is_level();
        let instances = (due.instances && !is_level).then(|| self.crowd(world, selected, |instance, _| instance));
        let figures = (due.instances && is_level).then(|| self.crowd(world, selected, Figure));
        let architecture = world.get_resource::<Architecture>().map(|it| it.triangles.clone()).unwrap_or_default();
        let gathering = began.elapsed();

        let (entity, grid) = grid_of(world);
        let is_new = self.drawn_grid.replace((entity, grid.size())) != Some((entity, grid.size()));
        if is_new || is_level {
            self.dirty_areas = (!is_level).then_some(grid.area()).into_iter().collect();
        }
        Drawing {
            new_map: (is_new && !is_level).then_some(grid.size()),
            new_level: (is_new && is_level).then(|| Model::of(&architecture, &grid)),
            figures,
            patches: self.dirty_areas.drain(..).map(|area| Patch::of(&grid, area)).collect(),
            instances,
            gathering,
            lines: due.lines.then(|| self.lines(world, selected)),
            shading: (due.shading && !is_level).then(|| self.shading.update(world, &self.view, selected)).flatten(),
        }
    }

    /// The overlays, the links, the doors that take time, the keys that are still to be fetched, shots and refused buildings.
    fn lines(&mut self, world: &mut World, selected: &[Entity]) -> Lines {
        let mut view = self.view.clone();
        let grid = with_grid(world).1;
        if grid.is_level() {
            (view.area, view.zoom) = (grid.area(), view.zoom * grid.cell_size());
        }
        let mut lines = self.overlays.draw(world, &view, selected);
        let grid = with_grid(world).1;
        for (_, link) in grid.links() {
            let ends = [link.from, link.to].map(centre_of);
            lines.line(ends, 1.5, palette::VIOLET.gamma_multiply(0.4));
            ends.into_iter().for_each(|end| lines.dot(end, (0.8 * view.zoom).max(5.0), palette::VIOLET));
        }
        if grid.is_level() {
            lines.project(|cells| view.orbit?.shown(grid.to_translation(cells)));
            return lines;
        }
        let mut doors = world.query::<(&Obstacle, &Transform, &DoorState)>();
        for (obstacle, place, state) in doors.iter(world) {
            // Two leaves, which slide apart along its longer side.
            let half = obstacle.size * if obstacle.size.x > obstacle.size.y { Vec2::X } else { Vec2::Y } / 2.0;
            let at = |share: f32| place.transform_point((half * share).extend(0.0)).xy();
            for side in [-1.0, 1.0] {
                lines.line([at(side), at(side * state.openness)], (0.4 * self.view.zoom).max(3.0), palette::AMBER);
            }
        }
        for stop in world.query::<&Errands>().iter(world).take(100).flat_map(Errands::stops).filter(|it| it.keys != 0) {
            let (size, colour) = (self.view.zoom.max(7.0), palette::of_keys(stop.keys));
            let along = |x: f32, y: f32| stop.at + Vec2::new(x, y) * size / self.view.zoom;
            lines.path(&[along(-0.5, 0.0), along(0.8, 0.0), along(0.8, 0.4)], 0.28 * size, colour);
            lines.dot(along(-0.5, 0.0), size, colour);
            lines.dot(along(-0.5, 0.0), 0.4 * size, palette::VOID);
        }
        for (ends, team) in world.resource::<Flashes>().shots() {
            lines.line(ends, 1.2, palette::nth(team.into()).gamma_multiply(0.7));
        }
        for Area { min, max } in world.resource::<Flashes>().refusals() {
            lines.line([min, max].map(|it| it.as_vec2()), 3.0, palette::CORAL);
            lines.line([min.with_y(max.y), max.with_y(min.y)].map(|it| it.as_vec2()), 3.0, palette::CORAL);
        }
        lines
    }

    /// `finish` is also given the height of each.
    fn crowd<T>(&mut self, world: &mut World, selected: &[Entity], finish: impl Fn(Instance, f32) -> T) -> Vec<T> {
        let selected: EntityHashSet = selected.iter().copied().collect();
        let (by_state, headings) = (self.view.overlays.by_state, &mut self.headings);
        let state_colours = AgentState::ALL.map(palette::of_state);
        let agents = world.query::<(
            Entity,
            &Agent,
            &Walker,
            &AgentState,
            &Transform,
            &Member,
            Option<&Mood>,
            Option<&Fighter>,
            Has<Hero>,
            (Option<&Facing>, Option<&Handling>),
        )>();
        let (world, grid) = with_grid(world);
        let mut instances = Vec::with_capacity(agents.iter_manual(world).len());
        agents.iter_manual(world).for_each(
            |(entity, agent, walker, &state, transform, member, mood, fighter, is_hero, (facing, handling))| {
                let index = entity.index_u32() as usize;
                if index >= headings.len() {
                    headings.resize(index + 1024, Vec2::X);
                }
                let step = walker.velocity() * (TICK.as_secs_f32() * grid.cell_size());
                // Turning takes a few ticks, so that an agent in a jam does not spin.
                headings[index] = facing.map_or(headings[index] + 6.0 * step, |facing| facing.0).normalize_or(Vec2::X);
                let shape = match handling.map(|it| it.drive) {
                    _ if is_hero => Shape::Hero,
                    Some(Drive::Tracks) => Shape::Tank,
                    Some(Drive::Wheels(_)) => Shape::Truck,
                    _ if agent.profile.flies => Shape::Flier,
                    _ if agent.radius > 0.5 => Shape::Large,
                    _ => Shape::Walker,
                };
                let colour = match mood {
                    _ if by_state => state_colours[state as usize],
                    Some(&mood) => palette::of_mood(mood),
                    None => {
                        let wounds = fighter.map_or(0.0, |it| 1.0 - it.health as f32 / it.arms.health as f32);
                        palette::nth(member.team.into()).lerp_to_gamma(palette::GROUND, 0.65 * wounds)
                    }
                };
                let instance = Instance::new(grid.point_of(transform.translation), step, headings[index], agent.radius);
                instances
                    .push(finish(instance.styled(shape, colour, selected.contains(&entity)), transform.translation.y));
            },
        );
        instances
    }
}
