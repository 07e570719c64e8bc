//! The Tune tab: every setting of the plugin.

use bevy_egui::egui::{Response, Ui};
use throng::Settings;
use throng::avoidance::{AvoidanceMode, AvoidanceSettings, MAX_NEIGHBOURS};
use throng::search::{Algorithm, SearchSettings, TieBreak};

use crate::window::files::Purpose;
use crate::window::search_widgets;
use crate::window::shell::Shell;
use crate::window::theme::{brief, choice, section, segments, setting, slider};

pub fn show(ui: &mut Ui, shell: &mut Shell) {
    ui.spacing_mut().item_spacing.y = 2.0;
    let settings = &mut shell.scene.controls.settings;
    presets(ui, settings);
    section(ui, "Scheduler");
    budget(ui, settings);
    scheduler(ui, settings);
    section(ui, "Search");
    search(ui, &mut settings.search);
    section(ui, "Avoidance");
    avoidance(ui, &mut settings.avoidance);
    let cores = bevy::tasks::available_parallelism();
    let text = ("Threads", "The most threads that steer; 0 is all. It never changes the result.");
    setting(ui, text, &mut settings.threads, 0, |ui, it| ui.add(slider(it, 0..=cores)));
    let text = ("SIMD", "Steer with the processor's widest vectors. It never changes the result.");
    setting(ui, text, &mut settings.simd, true, switch);
    ui.add_space(4.0);
    ui.horizontal(|ui| {
        shell.picker.button(ui, "Load settings…", Purpose::LoadSettings, "Reads a settings file.");
        shell.picker.button(ui, "Save settings…", Purpose::SaveSettings, "A game reads it with Settings::from_toml.");
    });
}

pub fn presets(ui: &mut Ui, settings: &mut Settings) {
    let naive = "A plain A* within the tick for each request, with no budget, cache or smoothing.";
    let presets = [
        (Settings::default(), "Desktop", "The defaults."),
        (Settings::mobile(), "Mobile", "An eighth of the budget, a small cache and cheaper avoidance."),
        (Settings::naive(), "Naive", naive),
    ];
    segments(ui, settings, &presets);
}

/// The two limits on a tick's searching.
pub fn budget(ui: &mut Ui, settings: &mut Settings) {
    let (it, default) = (&mut settings.scheduler, Settings::default().scheduler);
    let text = ("Jobs a tick", "The most searches started or resumed in a tick. Requests that share one count once.");
    setting(ui, text, &mut it.jobs_per_tick, default.jobs_per_tick, |ui, it| limit(ui, it, 1..=10_000));
    let text = ("Expansions", "The most nodes that searches expand in a tick. A search that runs out pauses.");
    setting(ui, text, &mut it.expansions_per_tick, default.expansions_per_tick, |ui, it| {
        limit(ui, it, 100..=5_000_000)
    });
}

fn limit(ui: &mut Ui, value: &mut u32, range: std::ops::RangeInclusive<u32>) -> Response {
    let text = |value: f64, _| if value == f64::from(u32::MAX) { "any".into() } else { brief(value as f32) };
    ui.add(slider(value, range).logarithmic(true).custom_formatter(text))
}

fn switch(ui: &mut Ui, value: &mut bool) -> Response {
    ui.checkbox(value, "")
}

fn scheduler(ui: &mut Ui, settings: &mut Settings) {
    let (it, default) = (&mut settings.scheduler, Settings::default().scheduler);
    let text = ("Cache, MiB", "The most memory that cached routes take; 0 turns the cache off.");
    setting(ui, text, &mut it.cache_bytes, default.cache_bytes, |ui, bytes| {
        let mut mebibytes = *bytes as f64 / 1_048_576.0;
        let response = ui.add(slider(&mut mebibytes, 0.0..=256.0).logarithmic(true).smallest_positive(0.1));
        *bytes = (mebibytes * 1_048_576.0) as usize;
        response
    });
    let text = ("Replan, s", "Seconds after which a walker plans afresh though nothing has happened; 0 is never.");
    setting(ui, text, &mut it.replan_interval, default.replan_interval, |ui, it| ui.add(slider(it, 0.0..=30.0)));
    let text = ("Sharing", "Requests for one goal share a search, and a goal in plain sight needs none.");
    setting(ui, text, &mut it.sharing, default.sharing, switch);
    let text = ("Background", "Searches run on other threads between ticks, rather than within the tick.");
    setting(ui, text, &mut it.background, default.background, switch);
}

fn search(ui: &mut Ui, it: &mut SearchSettings) {
    let default = SearchSettings::default();
    let text = ("Algorithm", "A* over a graph of portals, guided by landmarks, or plain A* over cells.");
    let algorithms = [(Algorithm::Auto, "Hierarchical"), (Algorithm::Astar, "Plain A*")];
    setting(ui, text, &mut it.algorithm, default.algorithm, |ui, it| choice(ui, it, &algorithms));
    let only_astar = ui.add_enabled_ui(it.algorithm == Algorithm::Astar, |ui| {
        search_widgets::heuristic(ui, &mut it.heuristic, default.heuristic);
        search_widgets::weight(ui, &mut it.weight, default.weight);
        let text = ("Tie break", "Which of two equally promising nodes A* takes first.");
        let ties =
            [(TieBreak::NearestGoal, "Nearest goal"), (TieBreak::Straightest, "Straightest"), (TieBreak::None, "None")];
        setting(ui, text, &mut it.tie_break, default.tie_break, |ui, it| choice(ui, it, &ties));
        setting(ui, ("Diagonals", "Eight neighbours rather than four."), &mut it.diagonals, default.diagonals, switch);
    });
    only_astar.response.on_disabled_hover_text("These apply to plain A* only.");
    setting(ui, ("Smoothing", "Pulls routes taut round corners."), &mut it.smoothing, default.smoothing, switch);
}

fn avoidance(ui: &mut Ui, it: &mut AvoidanceSettings) {
    let default = AvoidanceSettings::default();
    let modes = [
        (AvoidanceMode::Orca, "ORCA"),
        (AvoidanceMode::PotentialField, "Potential field"),
        (AvoidanceMode::PushApart, "Push apart"),
        (AvoidanceMode::None, "None"),
    ];
    let text = ("Mode", "How bodies keep out of each other's way. Walls hold in every mode.");
    setting(ui, text, &mut it.mode, default.mode, |ui, it| choice(ui, it, &modes));
    let text = ("Horizon, s", "How far ahead ORCA looks in the open. It shortens this in a crowd.");
    setting(ui, text, &mut it.horizon, default.horizon, |ui, it| ui.add(slider(it, 0.05..=10.0).logarithmic(true)));
    let text = ("Neighbours", "How many of its nearest neighbours a body steers round.");
    setting(ui, text, &mut it.neighbours, default.neighbours, |ui, it| ui.add(slider(it, 1..=MAX_NEIGHBOURS)));
}
