//! What the window needs to know to draw a frame.

use std::time::{Duration, Instant};

use bevy::ecs::entity::EntityHashSet;
use bevy::prelude::*;
use throng::grid::{Area, centre_of};
use throng::scenario::{Errands, Hero, Member, Mood};
use throng::{Agent, AgentState, PathScheduler, SearchRecord, Walker};

use super::sandbox::{grid_of, with_grid};
use super::selection::hero;
use super::{Inspection, Lens, Sandbox, TICK};
use crate::window::draw::{Figure, Patch, Shape, Sketch, Wash};
use crate::window::logic::history::Sample;
use crate::window::palette;

/// The parts that have changed since the last picture.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Stale {
    pub figures: bool,
    pub sketch: bool,
    pub wash: bool,
}

impl Stale {
    pub const ALL: Self = Self { figures: true, sketch: true, wash: true };
}

/// Whatever is `None` or empty is as it was in the picture before.
pub struct Picture {
    pub status: Status,
    /// The size of a map that takes the place of the last.
    pub new_map: Option<IVec2>,
    pub patches: Vec<Patch>,
    pub figures: Option<Vec<Figure>>,
    /// The time that gathering those took.
    pub gathering: Duration,
    pub sketch: Option<Sketch>,
    pub wash: Option<Option<Wash>>,
    pub samples: Vec<Sample>,
    pub refusal: Option<String>,
}

#[derive(Default)]
pub struct Status {
    /// When the last tick ended, and how long its step should take on screen.
    pub step: Option<(Instant, Duration)>,
    pub agents: usize,
    pub selected: usize,
    pub inspection: Option<Inspection>,
    pub hero: Option<Inspection>,
    pub slowest: Vec<SearchRecord>,
    pub can_undo: bool,
    pub unsaved: bool,
    pub edits_taken: u64,
}

impl Status {
    /// The share of the last step that the screen has yet to show.
    pub fn lag(&self) -> f32 {
        self.step.map_or(0.0, |(ended, length)| (1.0 - ended.elapsed().div_duration_f32(length)).max(0.0))
    }
}

impl Sandbox {
    pub fn look_through(&mut self, lens: Lens) {
        self.stale.figures |= lens.overlays.by_state != self.lens.overlays.by_state;
        (self.lens, self.stale.sketch, self.stale.wash) = (lens, true, true);
    }

    /// `None` if there is nothing new to show.
    pub(super) fn picture(&mut self) -> Option<Picture> {
        let wash_later = self.stale.wash && !self.washer.is_rested(&self.lens);
        let stale = Stale { wash: self.stale.wash && !wash_later, ..self.stale };
        self.stale = Stale { wash: wash_later, ..default() };
        if stale == Stale::default() {
            return None;
        }
        let began = Instant::now();
        let figures = stale.figures.then(|| self.figures());
        let gathering = began.elapsed();

        let world = self.simulation.world();
        self.selected.retain(|&agent| world.get::<Walker>(agent).is_some());
        let (entity, grid) = grid_of(world);
        let is_new = self.drawn_grid.replace((entity, grid.size())) != Some((entity, grid.size()));
        if is_new {
            self.edited = vec![grid.area()];
        }
        Some(Picture {
            new_map: is_new.then_some(grid.size()),
            patches: self.edited.drain(..).map(|area: Area| Patch::of(&grid, area)).collect(),
            figures,
            gathering,
            sketch: stale.sketch.then(|| self.sketch()),
            wash: stale.wash.then(|| self.washer.wash(self.simulation.world(), &self.lens, &self.selected)).flatten(),
            samples: self.samples.drain(..).collect(),
            refusal: self.refusal.take(),
            status: self.status(),
        })
    }

    fn sketch(&mut self) -> Sketch {
        let world = self.simulation.world();
        let mut sketch = self.sketcher.sketch(world, &self.lens, &self.selected);
        for (_, link) in with_grid(world).1.links() {
            let ends = [link.from, link.to].map(centre_of);
            sketch.line(ends, 1.5, palette::VIOLET.gamma_multiply(0.4));
            ends.into_iter().for_each(|end| sketch.dot(end, (0.8 * self.lens.zoom).max(5.0), palette::VIOLET));
        }
        for stop in world.query::<&Errands>().iter(world).take(100).flat_map(Errands::stops).filter(|it| it.keys != 0) {
            let (size, colour) = (self.lens.zoom.max(7.0), palette::of_keys(stop.keys));
            let along = |x: f32, y: f32| stop.at + Vec2::new(x, y) * size / self.lens.zoom;
            sketch.path(&[along(-0.5, 0.0), along(0.8, 0.0), along(0.8, 0.4)], 0.28 * size, colour);
            sketch.dot(along(-0.5, 0.0), size, colour);
            sketch.dot(along(-0.5, 0.0), 0.4 * size, palette::VOID);
        }
        sketch
    }

    fn status(&mut self) -> Status {
        let world = self.simulation.world();
        let (ended, took) = self.last_tick;
        Status {
            step: Some((ended, took.clamp(self.pace.period(), 16 * TICK))),
            agents: world.query::<&Walker>().iter(world).len(),
            selected: self.selected.len(),
            inspection: self
                .selected
                .first()
                .filter(|_| self.selected.len() == 1)
                .and_then(|&it| Inspection::of(world, it)),
            hero: hero(world).and_then(|hero| Inspection::of(world, hero)),
            slowest: world.resource::<PathScheduler>().slowest_searches().to_vec(),
            can_undo: self.undo.can_undo(),
            unsaved: self.undo.is_unsaved(),
            edits_taken: self.edits_taken,
        }
    }

    fn figures(&mut self) -> Vec<Figure> {
        let world = self.simulation.world();
        let selected: EntityHashSet = self.selected.iter().copied().collect();
        let (by_state, headings) = (self.lens.overlays.by_state, &mut self.headings);
        let state_colours = AgentState::ALL.map(palette::of_state);
        let mut agents =
            world.query::<(Entity, &Agent, &Walker, &AgentState, &Transform, &Member, Option<&Mood>, Has<Hero>)>();
        let mut figures = Vec::with_capacity(agents.iter(world).len());
        agents.iter(world).for_each(|(entity, agent, walker, &state, transform, member, mood, is_hero)| {
            let index = entity.index_u32() as usize;
            if index >= headings.len() {
                headings.resize(index + 1024, Vec2::X);
            }
            let step = walker.velocity() * TICK.as_secs_f32();
            // Turning takes a few ticks, so that an agent in a jam does not spin.
            headings[index] = (headings[index] + 6.0 * step).normalize_or(Vec2::X);
            let shape = match agent {
                _ if is_hero => Shape::Hero,
                _ if agent.profile.flies => Shape::Flier,
                _ if agent.radius > 0.5 => Shape::Brute,
                _ => Shape::Walker,
            };
            let colour = match mood {
                _ if by_state => state_colours[state as usize],
                Some(&mood) => palette::of_mood(mood),
                None => palette::nth(member.team.into()),
            };
            let figure = Figure::new(transform.translation.xy(), step, headings[index], agent.radius);
            figures.push(figure.dressed(shape, colour, selected.contains(&entity)));
        });
        figures
    }
}
