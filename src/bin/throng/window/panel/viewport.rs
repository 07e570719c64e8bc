//! The scene on screen, and the cards that float over it.

use bevy_egui::egui::{self, Align2, RichText, Sense, Ui};

use super::{hero, inspector, profile, toolbar};
use crate::window::camera::Camera;
use crate::window::draw::Gpu;
use crate::window::shell::{Shell, Tab};
use crate::window::theme::floating;
use crate::window::tools::Tool;
use crate::window::{keys, palette};

/// Seconds for which a notice stays.
const NOTICE: f32 = 5.0;

pub fn show(ui: &mut Ui, shell: &mut Shell, gpu: &Gpu) {
    let (response, painter) = ui.allocate_painter(ui.available_size(), Sense::click_and_drag());
    let (takes_input, scene) = (shell.takes_input(), &mut shell.scene);
    scene.viewport = response.rect;

    let zoom = ui.input(|input| input.zoom_delta() * (input.smooth_scroll_delta.y / 400.0).exp());
    if let Some(pointer) = response.hover_pos().filter(|_| zoom != 1.0) {
        let mut camera = scene.view();
        camera.zoom_at(pointer, zoom);
        scene.camera = Some(camera);
    }
    let lag = scene.status.lag();
    if let Some(leader) = scene.status.inspection.as_ref().or(scene.status.hero.as_ref()).filter(|_| scene.follow) {
        scene.camera = Some(Camera { centre: leader.place(lag), ..scene.view() });
    }
    if takes_input {
        shell.tools.use_on(scene, &response, &scene.view());
    }

    let camera = scene.view();
    scene.paint(gpu, &painter, &camera, lag);
    shell.tools.paint(&painter, &camera, response.hover_pos());
    if let Some(it) = &scene.status.hero {
        hero::marks(&painter, &camera, it, lag);
        hero::card(ui, it, scene.about.reactions.as_ref(), &mut scene.follow);
    }
    if let Some(it) = scene.status.inspection.as_ref().filter(|_| shell.tools.tool == Tool::Select) {
        if scene.orbit.is_none() {
            inspector::marks(&painter, &camera, it, lag);
        }
        inspector::card(ui, it, &mut scene.follow);
    }
    toolbar::level_card(ui, scene);
    profile::search_card(ui, &mut scene.overlays);
    toolbar::tool_card(ui, &mut shell.tools);
}

/// The one thing that most needs saying, and the list of keys.
pub fn banner(ui: &Ui, shell: &mut Shell) {
    shell.notice.take_if(|(_, since)| since.elapsed().as_secs_f32() > NOTICE);
    let overload = shell.scene.overload().filter(|_| shell.tab != Tab::Lab);
    let (text, colour) = match (&shell.loading, &shell.notice, overload) {
        (Some(_), ..) => ("Opening…".into(), palette::TEXT),
        (_, Some((notice, _)), _) => (notice.clone(), palette::LIME),
        (.., Some(share)) => {
            (format!("Overloaded: running at {:.0}% of the chosen speed", 100.0 * share), palette::AMBER)
        }
        _ => (String::new(), palette::TEXT),
    };
    if !text.is_empty() {
        floating(ui, "banner", Align2::CENTER_BOTTOM, |ui| {
            ui.add(egui::Label::new(RichText::new(text).color(colour)).extend())
        });
    }
    if shell.shows_keys {
        floating(ui, "keys", Align2::RIGHT_BOTTOM, keys::list);
    }
}
