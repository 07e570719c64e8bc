//! The bars above and below the map.

use bevy_egui::egui::{Align, Align2, Button, Layout, RichText, Slider, Ui};
use throng::Drive;

use crate::window::actions::{restart, step, toggle_pause, undo};
use crate::window::engine::TICK;
use crate::window::lab::LabView;
use crate::window::logic::count::grouped;
use crate::window::palette;
use crate::window::scene::Scene;
use crate::window::shell::{Shell, Tab};
use crate::window::theme::{floating, legends, note};
use crate::window::tools::{Tool, Tools};

pub fn top(ui: &mut Ui, shell: &mut Shell) {
    ui.spacing_mut().item_spacing.x = 3.0;
    let paused = if shell.tab == Tab::Lab { !shell.lab.running } else { shell.scene.controls.pace.paused };
    for (icon, lit, tip, action) in [
        (if paused { "▶" } else { "⏸" }, paused, "Pause or go on (Space)", toggle_pause as fn(&mut Shell)),
        ("⏭", false, "One step (full stop)", step),
        ("⟲", false, "Restart with the same seed (R)", restart),
    ] {
        if ui.add_sized([32.0, 24.0], Button::new(icon).selected(lit)).on_hover_text(tip).clicked() {
            action(shell);
        }
    }
    ui.add_space(10.0);
    if shell.tab == Tab::Lab {
        return legends(ui, LabView::LEGEND);
    }
    ui.spacing_mut().slider_width = 80.0;
    let mut doublings = shell.scene.controls.pace.speed.log2();
    let speed = Slider::new(&mut doublings, -3.0..=3.0).step_by(1.0).show_value(false);
    ui.add(speed).on_hover_text("Speed, from an eighth of real time to eight times.");
    shell.scene.controls.pace.speed = doublings.exp2();
    ui.label(format!(" {}×", doublings.exp2()));

    ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
        let button = ui.add_enabled(shell.scene.status.can_undo, Button::new("Undo"));
        if button.on_hover_text("Takes the last stroke back (Ctrl+Z)").clicked() {
            undo(shell);
        }
        ui.add_space(10.0);
        for (index, (tool, name, tip)) in Tool::ALL.into_iter().enumerate().rev() {
            let is_of_use = tool == Tool::Select || shell.scene.orbit.is_none();
            let button = ui.add_enabled(is_of_use, Button::new(name).selected(shell.tools.tool == tool));
            if button.on_hover_text(format!("{tip} Key {}.", index + 1)).clicked() {
                shell.tools.tool = tool;
            }
        }
    });
}

/// The card of the tool in hand.
pub fn tool_card(ui: &Ui, tools: &mut Tools) {
    let row = |ui: &mut Ui| {
        ui.weak("Brush");
        ui.add(Slider::new(&mut tools.size, 1..=40).logarithmic(true)).on_hover_text("Its side, in cells.");
        if tools.tool == Tool::Spawn {
            ui.weak("Radius");
            ui.add(Slider::new(&mut tools.template.radius, 0.2..=3.0).step_by(0.1).max_decimals(1));
            for (drive, name) in [(Drive::Legs, "Legs"), (Drive::Tracks, "Tracks"), (Drive::Wheels(2.5), "Wheels")] {
                ui.selectable_value(&mut tools.template.drive, drive, name);
            }
            ui.weak("Team");
            for team in 0..4 {
                let name = RichText::new("⏺").color(palette::nth(team.into()));
                ui.selectable_value(&mut tools.template.team, team, name);
            }
            ui.checkbox(&mut tools.template.has_key, "Key")
                .on_hover_text("Whether they may pass the doors that you paint.");
        }
    };
    if tools.tool != Tool::Select {
        floating(ui, "tool", Align2::RIGHT_TOP, |ui| ui.horizontal(row));
    }
}

/// What is shown of a 3D level.
pub fn level_card(ui: &Ui, Scene { orbit, shows_surface, .. }: &mut Scene) {
    let Some(orbit) = orbit else { return };
    let row = |ui: &mut Ui| {
        ui.weak("Cut at");
        let heights = orbit.bounds[0].y..=orbit.bounds[1].y;
        ui.add(Slider::new(&mut orbit.cut, heights).max_decimals(1).suffix(" m"))
            .on_hover_text("Hides all that is higher.");
        ui.checkbox(shows_surface, "Walkable").on_hover_text("Shows the floors that were baked.");
    };
    floating(ui, "level", Align2::LEFT_TOP, |ui| ui.horizontal(row));
}

pub fn bottom(ui: &mut Ui, shell: &mut Shell) {
    let status = &shell.scene.status;
    let hint = match (shell.tab, shell.tools.tool) {
        (Tab::Lab, _) => "Drag S and G to move them  ·  Drag elsewhere to draw or erase walls  ·  Space: pause".into(),
        (_, Tool::Paint(_) | Tool::Spawn) => {
            "Drag: paint  ·  Ctrl+Z: undo  ·  1: back to selecting  ·  Wheel: zoom".into()
        }
        _ if status.selected > 0 => format!(
            "{} selected  ·  Right-click: move  ·  Shift: queue  ·  Right-drag: formation  ·  Esc: select nobody",
            grouped(status.selected)
        ),
        _ if status.hero.is_some() => "W A S D or right-click: steer the hero  ·  Wheel: zoom  ·  Space: pause".into(),
        _ if shell.scene.orbit.is_some() => {
            "Drag: select  ·  Middle-drag or Alt-drag: orbit  ·  Wheel: zoom  ·  W A S D: pan  ·  Space: pause".into()
        }
        _ => "Click: inspect  ·  Drag: select  ·  Wheel: zoom  ·  W A S D or middle-drag: pan  ·  Space: pause"
            .to_owned(),
    };
    note(ui, hint);
    ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
        ui.toggle_value(&mut shell.shows_keys, RichText::new("All keys (H)").small());
        let tick = shell.scene.history.latest().tick;
        note(ui, format!("{:.1} s, tick {tick}", tick as f32 * TICK.as_secs_f32()));
    });
}
