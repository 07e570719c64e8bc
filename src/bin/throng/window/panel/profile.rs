//! The Profile tab: where the time goes.

use bevy::math::Vec2;
use bevy_egui::egui::{Align2, Button, Color32, Grid, Ui};
use throng::ThrongSystems;

use super::crowd::state_legend;
use super::plots::{self, SPAN, STAGE_COLOURS};
use crate::window::engine::Overlays;
use crate::window::files::Purpose;
use crate::window::logic::count::grouped;
use crate::window::logic::history::{History, Sample};
use crate::window::palette::{self, CLOSED, GOAL, OPEN, ROUTE};
use crate::window::scene::Scene;
use crate::window::shell::Shell;
use crate::window::theme::{brief, fact, floating, legend, note, section, segments};

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Page {
    #[default]
    Time,
    Routes,
    Slowest,
    Agents,
}

pub fn show(ui: &mut Ui, page: &mut Page, shell: &mut Shell) {
    let pages = [
        (Page::Time, "Time", "Frames, ticks and their stages."),
        (Page::Routes, "Routes", "The scheduler's queue, searches and cache."),
        (Page::Slowest, "Slowest", "The slowest recent searches."),
        (Page::Agents, "Agents", "States and overlap."),
    ];
    segments(ui, page, &pages);
    ui.spacing_mut().item_spacing.y = 4.0;
    let history = &shell.scene.history;
    match page {
        Page::Time => time(ui, history),
        Page::Routes => routes(ui, history),
        Page::Slowest => slowest(ui, &mut shell.scene),
        Page::Agents => agents(ui, history),
    }
    ui.add_space(4.0);
    shell.picker.button(ui, "Export CSV…", Purpose::ExportProfile, "A row for each tick of the last five minutes.");
}

fn plot(ui: &mut Ui, history: &History, text: (&str, &str, &str), colour: Color32, value: fn(&Sample) -> f32) {
    plots::single(ui, text, colour, history.last(SPAN).map(value).collect());
}

fn time(ui: &mut Ui, history: &History) {
    let text = ("Frame", "ms", "From one frame to the next. Ticks run on another thread.");
    plots::single(ui, text, palette::LIME, history.frames().collect());
    let text = ("Drawing", "ms", "The processor's time to gather the crowd for a frame and upload it.");
    plot(ui, history, text, palette::ORANGE, |it| it.draw_ms);
    fact(ui, "Tick", plots::percentiles(plots::spread(history, |it| it.tick_ms), "ms"));
    plots::stages(ui, history);
    ui.spacing_mut().interact_size.y = 16.0;
    Grid::new("stages").min_col_width(ui.available_width() / 3.0 - 6.0).show(ui, |ui| {
        ["Stage", "p50, ms", "p99, ms"].into_iter().for_each(|heading| _ = note(ui, heading));
        ui.end_row();
        for stage in ThrongSystems::ALL {
            let spread = plots::spread(history, |it| it.stage_ms[stage as usize]);
            legend(ui, STAGE_COLOURS[stage as usize], &format!("{stage:?}"));
            [spread.p50, spread.p99].into_iter().for_each(|ms| _ = ui.label(brief(ms)));
            ui.end_row();
        }
    });
}

fn routes(ui: &mut Ui, history: &History) {
    let text = ("Queue depth", "", "Requests that have no answer yet.");
    plot(ui, history, text, palette::AMBER, |it| it.queue as f32);
    let text = ("Wait for a route", "ticks", "The longest wait among the routes that a tick delivered.");
    plot(ui, history, text, palette::CORAL, |it| it.wait as f32);
    plot(ui, history, ("Searches", "a tick", "Searches begun."), palette::SKY, |it| it.searches as f32);
    plot(ui, history, ("Expansions", "a tick", "Nodes expanded."), palette::VIOLET, |it| it.expansions as f32);
    let hits = history.last(SPAN).scan((0.0, 0.0), |(hits, requests), it| {
        (*hits, *requests) = (0.97 * *hits + it.cache_hits as f32, 0.97 * *requests + it.requests as f32);
        Some(100.0 * *hits / requests.max(1e-6))
    });
    let text = ("Cache hit rate", "%", "The share of the last second's requests that the cache answered.");
    plots::single(ui, text, palette::LIME, hits.collect());
    let text = ("Cache memory", "KiB", "What the cached routes take.");
    plot(ui, history, text, palette::TEAL, |it| (it.cache_bytes / 1024) as f32);
}

fn agents(ui: &mut Ui, history: &History) {
    section(ui, "By state");
    plots::states(ui, history);
    state_legend(ui, &history.latest());
    ui.add_space(6.0);
    let text = ("Overlap", "%", "The deepest overlap of two agents, as a share of their radii together.");
    plot(ui, history, text, palette::CORAL, |it| 100.0 * it.overlap);
}

fn slowest(ui: &mut Ui, scene: &mut Scene) {
    note(ui, "The slowest searches of the last ten seconds. Click one to run it again on the map.");
    let mut clicked = None;
    for record in &scene.status.slowest {
        let search = (record.from, record.goals.clone());
        let is_shown = scene.overlays.picked_search.as_ref() == Some(&search);
        let name = format!(
            "{} ms,  {} nodes",
            brief(record.duration.as_secs_f32() * 1e3),
            grouped(record.expansions as usize)
        );
        let button = Button::new(name).right_text(format!("tick {}", record.tick)).selected(is_shown);
        if ui.add(button.min_size([ui.available_width(), 24.0].into())).clicked() {
            clicked = Some(search);
        }
    }
    if let Some((from, goals)) = clicked {
        let ends = || goals.points.iter().copied().chain([from]);
        scene.zoom_to([ends().fold(from, Vec2::min), ends().fold(from, Vec2::max)]);
        scene.overlays.picked_search = Some((from, goals));
    }
}

/// The key to the search that was picked, which stays on the map whatever the tab.
pub fn search_card(ui: &Ui, overlays: &mut Overlays) {
    let row = |ui: &mut Ui| {
        [(OPEN, "open"), (CLOSED, "closed"), (ROUTE, "route"), (GOAL, "goal")]
            .into_iter()
            .for_each(|(colour, name)| legend(ui, colour, name));
        ui.button("Hide the search").clicked()
    };
    if overlays.picked_search.is_some() && floating(ui, "search", Align2::LEFT_BOTTOM, |ui| ui.horizontal(row).inner) {
        overlays.picked_search = None;
    }
}
