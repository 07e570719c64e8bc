//! The boxes that must be answered: errors, and unsaved edits.

use bevy_egui::egui::{Color32, Context, Id, Modal, RichText, ScrollArea, Stroke, Ui};

use crate::window::files::Purpose;
use crate::window::palette;
use crate::window::scene::Opening;
use crate::window::shell::{Leaving, Shell};
use crate::window::source::Source;
use crate::window::theme::card;

/// The extensions of maps that have layers to choose from, and of those with levels.
const LAYERED: &[&str] = &["tmx", "tmj", "json", "ldtk"];
const LEVELLED: &[&str] = &["json", "ldtk"];

pub fn show(context: &Context, shell: &mut Shell) {
    if let Some((purpose, path)) = shell.picker.show(context) {
        let outcome = shell.use_file(purpose, path);
        shell.report(outcome);
    }
    if shell.problem.is_some() {
        if modal(context, "That did not work", |ui| problem(ui, shell)) {
            shell.problem = None;
        }
    } else if shell.guard.question().is_some() && modal(context, "Unsaved edits", |ui| unsaved(ui, shell)) {
        shell.guard.cancel();
    }
}

/// Says whether it was dismissed.
fn modal(context: &Context, title: &str, add: impl FnOnce(&mut Ui)) -> bool {
    let contents = |ui: &mut Ui| {
        ui.set_width(460.0);
        ui.spacing_mut().item_spacing.y = 10.0;
        ui.heading(title);
        add(ui);
    };
    Modal::new(Id::new(title))
        .backdrop_color(Color32::from_black_alpha(170))
        .frame(card().inner_margin(16).stroke(Stroke::new(1.0, palette::HOVER)))
        .show(context, contents)
        .should_close()
}

fn problem(ui: &mut Ui, shell: &mut Shell) {
    let Some(problem) = &mut shell.problem else { return };
    ScrollArea::vertical()
        .max_height(300.0)
        .show(ui, |ui| ui.label(RichText::new(&problem.text).color(palette::CORAL)));
    let mut can_retry = false;
    if let Some(Opening { source: Source::File(path, part), .. }) = &mut problem.retry {
        let extension = path.extension().unwrap_or_default();
        for (name, choice, formats) in [("Layer", &mut part.layer, LAYERED), ("Level", &mut part.level, LEVELLED)] {
            if formats.iter().any(|format| extension.eq_ignore_ascii_case(format)) {
                let mut text = choice.take().unwrap_or_default();
                ui.horizontal(|ui| (ui.weak(name), ui.text_edit_singleline(&mut text)));
                (*choice, can_retry) = (Some(text).filter(|text| !text.is_empty()), true);
            }
        }
    }
    ui.horizontal(|ui| {
        if can_retry && ui.button("Try again").clicked() {
            let retry = shell.problem.take().and_then(|problem| problem.retry);
            retry.into_iter().for_each(|opening| shell.open(opening));
        }
        if ui.button("Close").clicked() {
            ui.close();
        }
    });
}

fn unsaved(ui: &mut Ui, shell: &mut Shell) {
    ui.label(match shell.guard.question() {
        Some(Leaving::Reload) => "The file has changed on disk. Reloading it would throw your edits here away.",
        _ => "You have edited this scene since it was last saved.",
    });
    ui.horizontal(|ui| {
        if !matches!(shell.guard.question(), Some(Leaving::Reload)) && ui.button("Save…").clicked() {
            shell.guard.save_first();
            shell.picker.ask(Purpose::SaveScenario);
        }
        if ui.button("Discard them").clicked() {
            let leaving = shell.guard.discard();
            shell.carry_out(leaving);
        }
        if ui.button("Keep editing").clicked() {
            ui.close();
        }
    });
}
