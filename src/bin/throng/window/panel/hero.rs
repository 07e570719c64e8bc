//! The hero's health, and the decision tree by which monsters react to it.

use bevy_egui::egui::{self, Align2, Color32, FontId, Painter, Rect, Sense, Stroke, Ui, pos2, vec2};
use throng::lab::reactions::{Decision, Reactions};
use throng::scenario::{Hero, Mood, Reaction};

use crate::window::camera::Camera;
use crate::window::engine::Inspection;
use crate::window::palette;
use crate::window::theme::{fact, floating, legends, section, stacked_bar};

const MOODS: [(Mood, &str); 5] = [
    (Mood::Patrolling, "patrolling"),
    (Mood::Chasing, "chasing"),
    (Mood::Calling, "calling"),
    (Mood::Fleeing, "fleeing"),
    (Mood::GoingHome, "going home"),
];

fn health_colour(hero: Hero) -> Color32 {
    palette::CORAL.lerp_to_gamma(palette::LIME, hero.health / Hero::FULL_HEALTH)
}

pub fn marks(painter: &Painter, camera: &Camera, it: &Inspection, lag: f32) {
    let Some(hero) = it.hero else { return };
    let above = camera.on_screen(it.place(lag)) - vec2(0.0, it.agent.radius * camera.zoom + 9.0);
    let bar = Rect::from_center_size(above, vec2(34.0, 4.0));
    painter.rect_filled(bar.expand(1.0), 2, palette::VOID);
    painter.rect_filled(
        bar.with_max_x(bar.left() + bar.width() * hero.health / Hero::FULL_HEALTH),
        1,
        health_colour(hero),
    );
}

pub fn card(ui: &Ui, it: &Inspection, reactions: Option<&Reactions<Reaction>>, follow: &mut bool) {
    let Some(hero) = it.hero else { return };
    floating(ui, "hero", Align2::LEFT_TOP, |ui| {
        ui.set_width(270.0);
        ui.spacing_mut().item_spacing.y = 3.0;
        ui.horizontal(|ui| {
            ui.heading("Hero");
            ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| ui.checkbox(follow, "Follow"));
        });
        fact(ui, &format!("Health {:.0}", hero.health), format!("deaths: {}", hero.deaths));
        stacked_bar(ui, Hero::FULL_HEALTH, [(health_colour(hero), hero.health)].into_iter());
        if let Some(reactions) = reactions {
            section(ui, "How monsters decide");
            tree(ui, reactions, hero.health);
            fact(ui, "Comparisons, this tree", format!("{:.2}", reactions.expected_comparisons()));
            fact(ui, "Comparisons, if-else chain", format!("{:.2}", reactions.chain_comparisons()));
        }
        legends(ui, MOODS.map(|(mood, name)| (palette::of_mood(mood), name)));
    });
}

/// Each band has a column, and "yes" goes left. The way that the present health takes is lit.
fn tree(ui: &mut Ui, reactions: &Reactions<Reaction>, health: f32) {
    let (nodes, bands) = (reactions.nodes(), reactions.bands());
    let depth = nodes.iter().map(|node| node.depth).max().unwrap_or(0) as f32;
    let row = (130.0 / depth).min(32.0);
    let (response, painter) = ui.allocate_painter(vec2(ui.available_width(), depth * row + 38.0), Sense::hover());
    let (rect, column) = (response.rect, response.rect.width() / bands.len() as f32);
    response.on_hover_text("Tests of the hero's health; yes goes left. Under each reaction is how often it is taken.");

    let present = bands.iter().position(|band| health <= band.up_to).unwrap_or(bands.len() - 1);
    let place = |node: &Decision| {
        let across = node.test.map_or(node.bands.start as f32 + 0.5, |test| nodes[test.yes].bands.end as f32);
        rect.min + vec2(across * column, 11.0 + node.depth as f32 * row)
    };
    for node in nodes {
        for child in node.test.iter().flat_map(|test| [&nodes[test.yes], &nodes[test.no]]) {
            let stroke = if child.bands.contains(&present) { (2.0, palette::TEAL) } else { (1.0, palette::HOVER) };
            painter.line_segment([place(node), place(child)], Stroke::from(stroke));
        }
        let text = match (node.test, bands[node.bands.start].reaction) {
            (Some(test), _) => format!("≤ {}", test.bound),
            (None, Reaction::CallForHelp) => "Call".into(),
            (None, reaction) => format!("{reaction:?}"),
        };
        let fill = if node.bands.contains(&present) { palette::CHOSEN } else { palette::CONTROL };
        painter.rect_filled(
            Rect::from_center_size(place(node), vec2(44.0, 18.0)),
            if node.test.is_some() { 9 } else { 3 },
            fill,
        );
        painter.text(place(node), Align2::CENTER_CENTER, text, FontId::proportional(12.0), palette::TEXT);
        if node.test.is_none() {
            let (below, share) = (pos2(place(node).x, place(node).y + 10.0), format!("{:.0}%", 100.0 * node.share));
            painter.text(below, Align2::CENTER_TOP, share, FontId::proportional(11.0), palette::MUTED);
        }
    }
}
