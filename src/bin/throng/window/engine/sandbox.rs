//! A running scenario, and all that the window can ask of it.

use std::time::Instant;

use bevy::prelude::*;
use throng::grid::Area;
use throng::scenario::Simulation;
use throng::{PathScheduler, Settings, Walker};

use super::editor::{AgentTemplate, Brush, Editor};
use super::extract::Extractor;
use super::frame::{FrameData, Status};
use super::inspection::Inspection;
use super::pace::{Pace, TICK};
use super::population::Population;
use super::profiler::Profiler;
use super::queries::{grid_of, hero};
use super::selection::{MoveOrder, Selection, steer_hero};
use super::view::View;

/// Some seconds of plain A*.
const MOST_EXPANSIONS: u32 = 30_000_000;

/// Hands each request to the part that it concerns, and tells the extractor what has changed.
pub struct Sandbox {
    pub simulation: Simulation,
    pub pace: Pace,
    population: Population,
    editor: Editor,
    selection: Selection,
    profiler: Profiler,
    extractor: Extractor,
    /// How many edits it has been sent.
    edits_taken: u64,
    /// Why agents could not be added, until the window has been told.
    error: Option<String>,
}

impl Sandbox {
    /// It is paused until the window says otherwise.
    pub fn new(simulation: Simulation) -> Self {
        Self {
            simulation,
            pace: Pace { paused: true, ..default() },
            population: default(),
            editor: default(),
            selection: default(),
            profiler: Profiler::new(),
            extractor: default(),
            edits_taken: 0,
            error: None,
        }
    }

    /// How many ordinary agents stand loosely on the free ground.
    pub fn room(&mut self) -> usize {
        let (_, grid) = grid_of(self.simulation.world());
        let free = grid.area().cells().filter(|&cell| grid.is_free(cell) && grid.is_original(cell)).count();
        (free as f64 * f64::from(grid.cell_size() * grid.cell_size())) as usize / 2
    }

    pub fn tick(&mut self) {
        self.adjust_population();
        let began = Instant::now();
        self.tick_with_capped_budget();
        self.profiler.record(self.simulation.world(), began);

        let (_, grid) = grid_of(self.simulation.world());
        self.extractor.invalidate_map(grid.recent_edits().iter().chain(grid.changes()).copied());
        self.extractor.invalidate();
    }

    /// A tick cannot be called off, and without any budget a long queue would make one last an hour.
    fn tick_with_capped_budget(&mut self) {
        let mut settings = self.simulation.world().resource_mut::<Settings>();
        let chosen = *settings;
        settings.scheduler.expansions_per_tick = chosen.scheduler.expansions_per_tick.min(MOST_EXPANSIONS);
        self.simulation.tick();
        self.simulation.world().insert_resource(chosen);
    }

    /// The crowd comes to this size over the next ticks, or while paused.
    pub fn set_population(&mut self, count: usize) {
        self.population.set_target(count);
    }

    pub(super) fn adjust_population(&mut self) {
        let (_, took) = self.profiler.last_tick();
        if let Some(outcome) = self.population.adjust(self.simulation.world(), took) {
            self.error = outcome.err().map(|error| error.to_string());
            self.extractor.invalidate();
        }
    }

    pub fn paint(&mut self, area: Area, brush: Brush) {
        self.extractor.invalidate_map(self.editor.paint(self.simulation.world(), area, brush));
    }

    pub fn spawn(&mut self, area: Area, template: AgentTemplate) {
        if let Err(error) = self.editor.spawn(self.simulation.world(), area, template) {
            self.error = Some(error.to_string());
        }
    }

    pub fn end_stroke(&mut self) {
        self.editor.end_stroke();
    }

    pub fn undo_stroke(&mut self) {
        self.extractor.invalidate_map(self.editor.undo_stroke(self.simulation.world()));
    }

    /// Counts an edit, and has it shown.
    pub fn note_edit(&mut self) {
        self.edits_taken += 1;
        self.extractor.invalidate();
    }

    pub fn mark_saved(&mut self) {
        self.editor.mark_saved();
        self.extractor.invalidate();
    }

    pub fn select_within(&mut self, corners: [Vec2; 2], add: bool) {
        self.selection.select_within(self.simulation.world(), self.extractor.view(), corners, add);
        self.extractor.invalidate();
    }

    pub fn select_at(&mut self, point: Vec2, reach: f32, add: bool) {
        self.selection.select_at(self.simulation.world(), self.extractor.view(), point, reach, add);
        self.extractor.invalidate();
    }

    pub fn deselect(&mut self) {
        self.selection.clear();
        self.extractor.invalidate();
    }

    pub fn order(&mut self, order: MoveOrder) {
        self.selection.order(self.simulation.world(), self.extractor.view(), order);
        self.extractor.invalidate();
    }

    pub fn steer_hero(&mut self, direction: Vec2) {
        steer_hero(self.simulation.world(), direction);
    }

    pub fn set_view(&mut self, view: View) {
        self.extractor.set_view(view);
    }

    /// `None` if there is nothing new to show.
    pub(super) fn frame(&mut self) -> Option<FrameData> {
        if !self.extractor.has_news() {
            return None;
        }
        self.selection.forget_despawned(self.simulation.world());
        Some(FrameData {
            drawing: self.extractor.extract(self.simulation.world(), self.selection.agents()),
            samples: self.profiler.take_samples(),
            error: self.error.take(),
            status: self.status(),
        })
    }

    fn status(&mut self) -> Status {
        let (world, selected) = (self.simulation.world(), self.selection.agents());
        let (ended, took) = self.profiler.last_tick();
        Status {
            step: Some((ended, took.clamp(self.pace.period(), 16 * TICK))),
            agents: world.query::<&Walker>().iter(world).len(),
            selected: selected.len(),
            inspection: if let &[only] = selected { Inspection::of(world, only, self.extractor.view()) } else { None },
            hero: hero(world).and_then(|hero| Inspection::of(world, hero, self.extractor.view())),
            slowest: world.resource::<PathScheduler>().slowest_searches().to_vec(),
            can_undo: self.editor.can_undo(),
            unsaved: self.editor.is_unsaved(),
            edits_taken: self.edits_taken,
        }
    }
}
