//! The Scenes tab: files, and the gallery.

use std::sync::LazyLock;

use bevy_egui::egui::{CursorIcon, RichText, Sense, Ui, UiBuilder};
use throng::scenario::{Exhibit, Scenario, gallery};

use crate::window::files::Purpose;
use crate::window::palette;
use crate::window::shell::Shell;
use crate::window::source::Source;
use crate::window::theme::{card, note, section};

static GALLERY: LazyLock<Vec<Scenario>> = LazyLock::new(|| gallery().iter().map(Exhibit::scenario).collect());

pub fn show(ui: &mut Ui, shell: &mut Shell) {
    ui.horizontal(|ui| {
        let formats = "A scenario, or a Tiled, LDtk, PNG, Moving AI or plain text map. It is reloaded when it changes.";
        shell.picker.button(ui, "Open…", Purpose::Open, formats);
        shell.picker.button(ui, "Save…", Purpose::SaveScenario, "Saves the scene as it now is, for `throng run`.");
        note(ui, "or drop a file on the window");
    });
    section(ui, "Gallery");
    for scenario in GALLERY.iter() {
        let entry = |ui: &mut Ui| {
            let is_open = scenario.title == shell.scene.about.title;
            card().fill(if ui.response().hovered() { palette::CONTROL } else { palette::CARD }).show(ui, |ui| {
                ui.set_width(ui.available_width());
                ui.spacing_mut().item_spacing.y = 2.0;
                ui.label(RichText::new(&scenario.title).size(15.0).color(if is_open {
                    palette::TEAL
                } else {
                    palette::TEXT
                }));
                note(ui, &scenario.watch);
            });
        };
        let response = ui.scope_builder(UiBuilder::new().sense(Sense::click()), entry).response;
        if response.on_hover_cursor(CursorIcon::PointingHand).clicked() {
            shell.open(Source::Given(Box::new(scenario.clone())));
        }
    }
}
