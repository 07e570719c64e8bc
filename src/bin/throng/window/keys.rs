//! The keyboard, and the list of what it and the mouse do.

use bevy::math::Vec2;
use bevy_egui::egui::{self, Context, Key, Modifiers, Ui};

use super::actions;
use super::engine::Sandbox;
use super::files::Purpose;
use super::shell::{Leaving, Shell, Tab};
use super::tools::Tool;

/// Screen points a second.
const PANNING: f32 = 700.0;

const LIST: [(&str, &str); 15] = [
    ("Click, drag", "select; with Shift, add to the selection"),
    ("Right-click", "move; with Shift, queue"),
    ("Right-drag", "form ranks along the line"),
    ("Wheel", "zoom"),
    ("Middle-drag, Alt-drag", "pan"),
    ("Arrows, W A S D", "pan; W A S D steer a hero"),
    ("Home", "show the whole map"),
    ("F", "follow the selected agent or the hero"),
    ("Space, Full stop", "pause, step"),
    ("R", "restart with the same seed"),
    ("1 to 8", "pick a tool"),
    ("Esc", "select nobody"),
    ("Ctrl+Z", "undo"),
    ("Ctrl+O, Ctrl+S, Ctrl+Q", "open, save, quit"),
    ("H", "show or hide this list"),
];

pub fn list(ui: &mut Ui) {
    ui.spacing_mut().interact_size.y = 14.0;
    egui::Grid::new("keys").spacing([14.0, 3.0]).show(ui, |ui| {
        for (keys, meaning) in LIST {
            ui.label(keys);
            ui.weak(meaning);
            ui.end_row();
        }
    });
}

pub fn obey(context: &Context, shell: &mut Shell) {
    if !shell.takes_input() || context.text_edit_focused() {
        return;
    }
    let take = |modifiers, key| context.input_mut(|input| input.consume_key(modifiers, key));
    let tool_keys = [Key::Num1, Key::Num2, Key::Num3, Key::Num4, Key::Num5, Key::Num6, Key::Num7, Key::Num8];
    if let Some((_, (tool, ..))) = tool_keys.into_iter().zip(Tool::ALL).find(|&(key, _)| take(Modifiers::NONE, key)) {
        shell.tools.tool = tool;
    }
    type Action = fn(&mut Shell);
    let shortcuts: [(Modifiers, Key, Action); 11] = [
        (Modifiers::COMMAND, Key::Z, actions::undo),
        (Modifiers::COMMAND, Key::O, |shell| shell.picker.ask(Purpose::Open)),
        (Modifiers::COMMAND, Key::S, |shell| shell.picker.ask(Purpose::SaveScenario)),
        (Modifiers::COMMAND, Key::Q, |shell| shell.leave(Leaving::Quit)),
        (Modifiers::NONE, Key::Space, actions::toggle_pause),
        (Modifiers::NONE, Key::Period, actions::step),
        (Modifiers::NONE, Key::R, actions::restart),
        (Modifiers::NONE, Key::H, |shell| shell.shows_keys ^= true),
        (Modifiers::NONE, Key::F, |shell| shell.scene.follow ^= true),
        (Modifiers::NONE, Key::Home, |shell| (shell.scene.camera, shell.scene.follow) = (None, false)),
        (Modifiers::NONE, Key::Escape, |shell| shell.scene.engine.send(Sandbox::deselect)),
    ];
    shortcuts.into_iter().filter(|&(modifiers, key, _)| take(modifiers, key)).for_each(|(.., action)| action(shell));
    if shell.tab != Tab::Lab {
        travel(context, shell);
    }
}

/// Pans, and steers the hero.
fn travel(context: &Context, shell: &mut Shell) {
    let direction = |keys: [Key; 4]| {
        let is_down = |key| context.input(|input| input.key_down(key) && !input.modifiers.command);
        let [up, left, down, right] = keys.map(|key| f32::from(is_down(key)));
        Vec2::new(right - left, down - up)
    };
    let (letters, scene) = ([Key::W, Key::A, Key::S, Key::D], &mut shell.scene);
    let mut pan = direction([Key::ArrowUp, Key::ArrowLeft, Key::ArrowDown, Key::ArrowRight]);
    let heading = direction(letters);
    if scene.status.hero.is_none() {
        pan += heading;
    } else if heading != Vec2::ZERO || context.input(|input| letters.iter().any(|&key| input.key_released(key))) {
        scene.engine.send(move |sandbox| sandbox.steer_hero(heading));
    }
    if pan != Vec2::ZERO && !context.egui_wants_keyboard_input() {
        let mut camera = scene.view();
        camera.centre += pan * PANNING * context.input(|input| input.stable_dt.min(0.1)) / camera.zoom;
        (scene.camera, scene.follow) = (Some(camera), false);
    }
}
