//! The NPC slider, and the Crowd tab: the budget and what it comes to.

use bevy_egui::egui::{Align, DragValue, FontId, Grid, Layout, RichText, Slider, Ui};
use throng::{AgentState, ThrongSystems};

use super::plots::{self, STAGE_COLOURS};
use super::tune;
use crate::window::engine::TICK;
use crate::window::logic::count::{self, grouped};
use crate::window::logic::history::{Sample, Spread};
use crate::window::logic::limit::LimitSearch;
use crate::window::palette;
use crate::window::scene::Scene;
use crate::window::theme::{brief, card, fact, legend, legends, note, section, stacked_bar};

/// Says whether the user asks for a larger map.
pub fn npc_slider(ui: &mut Ui, scene: &mut Scene) -> bool {
    let (mut wanted, mut wants_room) = (scene.count(), false);
    card().show(ui, |ui| {
        ui.horizontal(|ui| {
            ui.scope(|ui| {
                ui.style_mut().text_styles.values_mut().for_each(|font| *font = FontId::proportional(24.0));
                ui.visuals_mut().widgets.inactive.weak_bg_fill = palette::CARD;
                ui.spacing_mut().button_padding = [2.0, 0.0].into();
                let number = DragValue::new(&mut wanted).range(0..=count::MOST).clamp_existing_to_range(false);
                let number = number.custom_formatter(|it, _| grouped(it as usize)).update_while_editing(false);
                ui.add(number.custom_parser(|text| text.replace([',', ' '], "").parse().ok()))
                    .on_hover_text("Newcomers wander from one random goal to the next, and the newest leave first. Click to type a number.");
            });
            ui.weak("NPCs");
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                let button = ui.button(if scene.limit_search.is_some() { "Stop" } else { "Find my limit" });
                if button.on_hover_text("Grows the crowd until ticks no longer fit real time.").clicked() {
                    scene.toggle_limit_search();
                }
            });
        });
        ui.spacing_mut().slider_width = ui.available_width();
        let mut share = count::share_of(wanted);
        if ui.add(Slider::new(&mut share, 0.0..=1.0).show_value(false).smart_aim(false)).changed() {
            wanted = count::at(share);
        }
        ui.spacing_mut().interact_size.y = 16.0;
        ui.horizontal(|ui| {
            let is_full = wanted >= scene.room() && wanted < count::MOST || wanted > scene.room();
            ui.label(remark(scene, is_full).small());
            wants_room = is_full && ui.link(RichText::new("Move to a large one").small()).clicked();
        });
    });
    if wanted != scene.count() {
        (scene.limit_search, scene.limit) = (None, None);
        scene.set_count(wanted);
    }
    wants_room
}

fn remark(scene: &Scene, is_full: bool) -> RichText {
    let (colour, text) = match scene.limit {
        _ if scene.limit_search.as_ref().is_some_and(LimitSearch::is_rechecking) => {
            (palette::AMBER, "Checking that this many still fit…".into())
        }
        _ if let Some(search) = &scene.limit_search => {
            (palette::AMBER, format!("Searching. {} fit real time so far…", grouped(search.fits())))
        }
        Some(_) if is_full => (palette::LIME, "A full map runs in real time.".into()),
        Some(count::MOST) => (palette::LIME, "The largest crowd runs in real time here.".into()),
        Some(limit) => (palette::LIME, format!("Your limit: {} NPCs in real time on this map.", grouped(limit))),
        None if is_full => (palette::AMBER, "This map is full.".into()),
        None => (palette::MUTED, format!("Drag for anything from 0 to {}.", grouped(count::MOST))),
    };
    RichText::new(text).color(colour)
}

pub fn show(ui: &mut Ui, scene: &mut Scene) {
    section(ui, "Search budget");
    tune::presets(ui, &mut scene.controls.settings);
    tune::budget(ui, &mut scene.controls.settings);

    let (history, whole) = (&scene.history, TICK.as_secs_f32() * 1e3);
    let stage_ms = |stage: ThrongSystems| history.mean(30, |it| it.stage_ms[stage as usize]);
    section(ui, "Time");
    ui.spacing_mut().item_spacing.y = 4.0;
    fact(ui, "Tick", format!("{} of {} ms", brief(history.recent_tick_ms()), brief(whole)));
    stacked_bar(
        ui,
        whole.max(ThrongSystems::ALL.map(stage_ms).iter().sum()),
        STAGE_COLOURS.into_iter().zip(ThrongSystems::ALL.map(stage_ms)),
    )
    .on_hover_text("The bar fills when a tick takes as long as real time allows.");
    plots::stages(ui, history);
    ui.spacing_mut().interact_size.y = 14.0;
    Grid::new("stages").min_col_width(ui.available_width() / 3.0 - 4.0).show(ui, |ui| {
        for row in ThrongSystems::ALL.chunks(3) {
            row.iter()
                .for_each(|&it| legend(ui, STAGE_COLOURS[it as usize], &format!("{it:?} {}", brief(stage_ms(it)))));
            ui.end_row();
        }
    });
    fact(ui, "Frame", format!("{} ms", brief(Spread::of(history.frames()).p50)));

    let latest = history.latest();
    section(ui, "Routes");
    fact(ui, "Waiting in the queue", grouped(latest.queue));
    fact(ui, "Searches a second", grouped((history.mean(30, |it| it.searches as f32) / TICK.as_secs_f32()) as usize));

    section(ui, "Agents");
    let counts = latest.states.map(|count| count as f32);
    stacked_bar(ui, latest.agents as f32, AgentState::ALL.map(palette::of_state).into_iter().zip(counts));
    state_legend(ui, &latest);
}

pub fn state_legend(ui: &mut Ui, sample: &Sample) {
    let present = AgentState::ALL.into_iter().zip(sample.states).filter(|&(_, count)| count > 0);
    legends(
        ui,
        present.map(|(state, count)| (palette::of_state(state), format!("{state:?} {}", grouped(count as usize)))),
    );
    if sample.agents == 0 && sample.tick > 0 {
        note(ui, "Nobody is here.");
    }
}
