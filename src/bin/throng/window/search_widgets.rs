//! The controls of A* that the Tune tab and the lab share. Each says whether its value has changed.

use bevy_egui::egui::Ui;
use throng::search::Heuristic;

use super::theme::{choice, setting, slider};

const HEURISTICS: [(Heuristic, &str); 4] = [
    (Heuristic::Octile, "Octile"),
    (Heuristic::Euclidean, "Euclidean"),
    (Heuristic::Chebyshev, "Chebyshev"),
    (Heuristic::Manhattan, "Manhattan"),
];

pub fn heuristic(ui: &mut Ui, value: &mut Heuristic, default: Heuristic) -> bool {
    let text = ("Heuristic", "A*'s estimate of the distance left.");
    setting(ui, text, value, default, |ui, it| choice(ui, it, &HEURISTICS))
}

pub fn weight(ui: &mut Ui, value: &mut f32, default: f32) -> bool {
    let text = ("Weight", "Multiplies A*'s estimate. Above 1 is quicker, and may give a route that much longer.");
    setting(ui, text, value, default, |ui, it| ui.add(slider(it, 0.0..=5.0)))
}
