//! The Lab tab.

use bevy_egui::egui::{DragValue, Grid, Label, Ui};
use throng::lab::search::Classic;
use throng::maps::generate::Kind;

use super::race::{Lab, RIVALS, Recipe, STEPS_PER_SECOND};
use super::racer::{ALGORITHMS, Algorithm, Racer};
use crate::window::logic::count::grouped;
use crate::window::search_widgets;
use crate::window::source::{LARGE, Source};
use crate::window::theme::{brief, card, choice, note, section, setting, slider};

/// Returns a level to open as the scene, if the user asks for that.
pub fn show(ui: &mut Ui, lab: &mut Lab) -> anyhow::Result<Option<Source>> {
    ui.spacing_mut().item_spacing.y = 4.0;
    section(ui, "Level");
    let before = lab.recipe;
    recipe(ui, &mut lab.recipe);
    let (mut carve, mut source) = (lab.recipe != before, None);
    ui.horizontal(|ui| {
        carve |= ui.button("Carve again").on_hover_text("Watch the generator at work.").clicked();
        if ui.button("Add a crowd").on_hover_text("Opens this level, with your walls, as the scene.").clicked() {
            if lab.carver.is_some() {
                lab.step(usize::MAX);
            }
            source = Some(Source::level(&lab.grid));
        }
        let tip = format!("Opens a level of this kind, {}×{} cells, as the scene.", LARGE[0], LARGE[1]);
        if ui.button("Make it large").on_hover_text(tip).clicked() {
            source = Some(Source::generated(lab.recipe.generator(LARGE)));
        }
    });
    if carve {
        lab.carve()?;
    }

    let mut changed = false;
    for ((racer, default), side) in lab.racers.iter_mut().zip(RIVALS).zip(["Left", "Right"]) {
        section(ui, side);
        let it = &mut racer.entry;
        let text = ("Algorithm", "Which search runs on this side.");
        changed |= setting(ui, text, &mut it.algorithm, default.algorithm, |ui, it| choice(ui, it, &ALGORITHMS));
        if it.algorithm == Algorithm::OnCells(Classic::Astar) {
            changed |= search_widgets::heuristic(ui, &mut it.heuristic, default.heuristic);
            changed |= search_widgets::weight(ui, &mut it.weight, default.weight);
        }
    }
    if changed {
        lab.restart();
    }

    section(ui, "Race");
    let text = ("Steps a second", "How many nodes each search expands in a second.");
    setting(ui, text, &mut lab.steps_per_second, STEPS_PER_SECOND, |ui, it| {
        ui.add(slider(it, 1.0..=50_000.0).logarithmic(true).max_decimals(0))
    });
    if lab.carver.is_none() {
        card().show(ui, |ui| table(ui, &lab.racers));
        note(ui, "Draw a wall across the route near the start, and see how little D* Lite does again.");
    }
    Ok(source)
}

fn recipe(ui: &mut Ui, it: &mut Recipe) {
    let default = Recipe::DEFAULT;
    let kinds = [
        (Kind::Backtracker, "Backtracker maze"),
        (Kind::Prim, "Prim's maze"),
        (Kind::Division, "Division maze"),
        (Kind::Rooms, "Rooms"),
        (Kind::Terrain, "Open terrain"),
    ];
    setting(ui, ("Generator", "The sort of level."), &mut it.kind, default.kind, |ui, it| choice(ui, it, &kinds));
    setting(ui, ("Width", "In cells."), &mut it.width, default.width, |ui, it| ui.add(slider(it, 20..=200)));
    let text = ("Corridor", "The width of passages and roads, in cells.");
    setting(ui, text, &mut it.corridor, default.corridor, |ui, it| ui.add(slider(it, 1..=8)));
    let text = ("Loops", "The share of the unneeded passages that are made too.");
    setting(ui, text, &mut it.loops, default.loops, |ui, it| ui.add(slider(it, 0.0..=1.0)));
    let text = ("Seed", "Picks one level of all that fit.");
    setting(ui, text, &mut it.seed, default.seed, |ui, it| ui.add(DragValue::new(it).speed(0.1)));
}

fn table(ui: &mut Ui, racers: &[Racer; 2]) {
    type Cell = fn(&Racer) -> String;
    let rows: [(&str, Cell); 5] = [
        ("", |it| it.entry.name().into()),
        ("Length", |it| match it.length() {
            Some(length) => format!("{length:.1}"),
            None => if it.route.is_some() { "no route" } else { "…" }.into(),
        }),
        ("Expansions", |it| grouped(it.stats.expansions)),
        ("Peak frontier", |it| grouped(it.stats.peak_frontier)),
        ("Time", |it| format!("{} µs", brief(it.stats.time.as_micros() as f32))),
    ];
    ui.spacing_mut().interact_size.y = 16.0;
    let width = ui.available_width() / 3.0 - 4.0;
    Grid::new("race").min_col_width(width).max_col_width(width).show(ui, |ui| {
        for (name, cell) in rows {
            ui.weak(name);
            racers.iter().for_each(|racer| _ = ui.add(Label::new(cell(racer)).truncate()));
            ui.end_row();
        }
    });
}
