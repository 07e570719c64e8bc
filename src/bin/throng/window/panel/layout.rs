//! Lays the window out: the side panel and its tabs, two bars, and the map between them.

use bevy_egui::egui::{Context, Frame, Label, LayerId, Margin, Panel, RichText, ScrollArea, Ui, UiBuilder};

use super::{crowd, dialogs, profile, scenes, see, toolbar, tune, viewport};
use crate::window::draw::Gpu;
use crate::window::lab::{self, LabView};
use crate::window::palette;
use crate::window::shell::{Shell, Tab};
use crate::window::theme::{note, segments};

const TABS: [(Tab, &str, &str); 6] = [
    (Tab::Crowd, "Crowd", "The budget, and what it comes to."),
    (Tab::Tune, "Tune", "Every setting, live."),
    (Tab::Profile, "Profile", "Where the time goes."),
    (Tab::See, "See", "Overlays."),
    (Tab::Scenes, "Scenes", "The gallery, and your own files."),
    (Tab::Lab, "Lab", "Level generators, and classic searches side by side."),
];

/// What the panel keeps from frame to frame, and nothing else needs.
#[derive(Default)]
pub struct PanelState {
    profile_page: profile::Page,
    lab_view: LabView,
}

pub fn show(context: &Context, state: &mut PanelState, shell: &mut Shell, gpu: &Gpu) {
    let whole = UiBuilder::new().layer_id(LayerId::background()).max_rect(context.viewport_rect());
    let ui = &mut Ui::new(context.clone(), "window".into(), whole);
    // The panels have no fill of their own, since the window is cleared to their colour.
    let frame = |x, y| Frame::new().inner_margin(Margin::symmetric(x, y));
    Panel::left("side").exact_size(340.0).resizable(false).frame(frame(14, 10)).show(ui, |ui| side(ui, state, shell));
    Panel::top("top").frame(frame(10, 7)).show(ui, |ui| ui.horizontal(|ui| toolbar::top(ui, shell)));
    Panel::bottom("bottom").frame(frame(10, 2)).show(ui, |ui| ui.horizontal(|ui| toolbar::bottom(ui, shell)));

    let ui = &mut ui.new_child(UiBuilder::new().max_rect(ui.available_rect_before_wrap()));
    if shell.tab == Tab::Lab {
        state.lab_view.show(ui, &mut shell.lab, gpu);
    } else {
        viewport::show(ui, shell, gpu);
    }
    viewport::banner(ui, shell);
    dialogs::show(context, shell);
}

fn side(ui: &mut Ui, state: &mut PanelState, shell: &mut Shell) {
    ui.horizontal(|ui| {
        ui.label(RichText::new("THRONG").size(20.0).extra_letter_spacing(3.0).color(palette::TEAL));
        let edited = if shell.scene.is_unsaved() { " (edited)" } else { "" };
        let title =
            if shell.tab == Tab::Lab { "Search lab".into() } else { format!("{}{edited}", shell.scene.about.title) };
        ui.add(Label::new(RichText::new(title).size(15.0)).truncate());
    });
    segments(ui, &mut shell.tab, &TABS);
    if shell.tab != Tab::Lab && crowd::npc_slider(ui, &mut shell.scene) {
        shell.move_to_large_map(false);
    }
    ScrollArea::vertical().id_salt(shell.tab as u8).auto_shrink(false).show(ui, |ui| match shell.tab {
        Tab::Crowd => {
            crowd::show(ui, &mut shell.scene);
            ui.add_space(6.0);
            note(ui, &shell.scene.about.caption);
        }
        Tab::Tune => tune::show(ui, shell),
        Tab::Profile => profile::show(ui, &mut state.profile_page, shell),
        Tab::See => see::show(ui, &mut shell.scene),
        Tab::Scenes => scenes::show(ui, shell),
        Tab::Lab => {
            let asked = lab::controls(ui, &mut shell.lab);
            shell.report(asked).flatten().into_iter().for_each(|source| shell.open(source));
        }
    });
}
