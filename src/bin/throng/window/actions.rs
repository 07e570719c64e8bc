//! What both a button and a key can ask for, of the scene or of the lab.

use super::engine::Sandbox;
use super::shell::{Shell, Tab};

pub fn toggle_pause(shell: &mut Shell) {
    match shell.tab {
        Tab::Lab => shell.lab.running ^= true,
        _ => shell.scene.controls.pace.paused ^= true,
    }
}

pub fn step(shell: &mut Shell) {
    if shell.tab == Tab::Lab {
        shell.lab.running = false;
        shell.lab.step(1);
    } else {
        shell.scene.controls.pace.paused = true;
        shell.scene.engine.send(Sandbox::tick);
    }
}

pub fn restart(shell: &mut Shell) {
    match shell.tab {
        Tab::Lab => shell.lab.restart(),
        _ => shell.open(shell.scene.reopening()),
    }
}

/// The lab hides the scene, and what cannot be seen is not changed.
pub fn undo(shell: &mut Shell) {
    if shell.tab != Tab::Lab {
        shell.scene.edit(Sandbox::undo_stroke);
    }
}
