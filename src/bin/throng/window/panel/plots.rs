//! Small plots of recent ticks.

use bevy_egui::egui::{Align2, Color32, FontId, Ui, vec2};
use egui_plot::{Line, Plot};
use throng::{AgentState, ThrongSystems};

use crate::window::logic::history::{History, Sample, Spread};
use crate::window::palette;
use crate::window::theme::{brief, fact};

/// How many ticks a plot spans, and its percentiles are taken over.
pub const SPAN: usize = 240;

pub fn spread(history: &History, value: impl Fn(&Sample) -> f32) -> Spread {
    Spread::of(history.last(SPAN).map(value))
}

pub fn percentiles(Spread { p50, p99 }: Spread, unit: &str) -> String {
    format!("p50 {}   p99 {} {unit}", brief(p50), brief(p99))
}

/// Filled curves, each drawn over those before it, with the newest value on the right. The corner
/// shows the highest value.
pub fn curves(
    ui: &mut Ui,
    name: &str,
    height: f32,
    series: impl IntoIterator<Item = (Color32, Vec<f32>)>,
    solid: bool,
) {
    let series: Vec<_> = series.into_iter().collect();
    let top = series.iter().flat_map(|(_, values)| values).copied().fold(0.0, f32::max);
    let lines = series.into_iter().filter(|(_, values)| !values.is_empty()).map(|(colour, values)| {
        let points = values.iter().rev().enumerate().map(|(age, &value)| [-(age as f64), value.into()]);
        let line = Line::new("", points.collect::<Vec<_>>()).color(colour).width(1.2);
        line.fill(0.0).fill_alpha(if solid { 1.0 } else { 0.12 })
    });
    let lines: Vec<Line> = lines.collect();
    let shown = Plot::new(name)
        .height(height * (ui.ctx().viewport_rect().height() / 720.0).max(1.0).powf(1.5))
        .min_size([0.0, 0.0].into())
        .include_x(-(SPAN as f64))
        .include_y(0.0)
        .include_y(1e-3)
        .set_margin_fraction([0.0, 0.06].into())
        .show_axes(false)
        .show_grid(false)
        .show_x(false)
        .allow_drag(false)
        .allow_zoom(false)
        .allow_scroll(false)
        .allow_boxed_zoom(false)
        .show(ui, |plot| lines.into_iter().for_each(|line| plot.line(line)));
    let corner = shown.response.rect.left_top() + vec2(4.0, 2.0);
    ui.painter().text(corner, Align2::LEFT_TOP, brief(top), FontId::proportional(10.0), palette::MUTED);
}

/// One figure, under its name and percentiles.
pub fn single(ui: &mut Ui, (name, unit, tip): (&str, &str, &str), colour: Color32, values: Vec<f32>) {
    fact(ui, name, percentiles(Spread::of(values.iter().copied()), unit)).on_hover_text(tip);
    curves(ui, name, 40.0, [(colour, values)], false);
}

/// The parts of a whole, piled up.
fn stacked<const N: usize>(
    ui: &mut Ui,
    name: &str,
    history: &History,
    colours: [Color32; N],
    parts: fn(&Sample) -> [f32; N],
) {
    let present = (0..N).rev().filter(|&part| history.last(SPAN).any(|sample| parts(sample)[part] > 0.0));
    let top_of = |part: usize| history.last(SPAN).map(|sample| parts(sample)[..=part].iter().sum()).collect();
    curves(ui, name, 64.0, present.map(|part| (colours[part], top_of(part))), true);
}

pub const STAGE_COLOURS: [Color32; ThrongSystems::ALL.len()] =
    [palette::PINK, palette::CORAL, palette::AMBER, palette::SKY, palette::TEAL, palette::VIOLET];

pub fn stages(ui: &mut Ui, history: &History) {
    stacked(ui, "stages", history, STAGE_COLOURS, |sample| sample.stage_ms);
}

pub fn states(ui: &mut Ui, history: &History) {
    stacked(ui, "states", history, AgentState::ALL.map(palette::of_state), |sample| sample.states.map(|it| it as f32));
}
