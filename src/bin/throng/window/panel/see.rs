//! The See tab: overlays.

use bevy_egui::egui::Ui;

use super::crowd::state_legend;
use crate::window::engine::Shading;
use crate::window::scene::Scene;
use crate::window::theme::{note, section, segments};

pub fn show(ui: &mut Ui, scene: &mut Scene) {
    let overlays = &mut scene.overlays;
    section(ui, "Colour agents by");
    segments(
        ui,
        &mut overlays.by_state,
        &[(false, "Team", "Whose they are."), (true, "State", "What they are doing.")],
    );

    section(ui, "Draw");
    for (shown, name, meaning) in [
        (&mut overlays.routes, "Routes", "The way ahead of the selected agents, or of some in view."),
        (&mut overlays.raw_routes, "Routes before smoothing", "In amber: the same routes as the search found them."),
        (&mut overlays.search, "Open and closed sets", "Lime is open and violet closed, for the first such route."),
        (&mut overlays.hierarchy, "Hierarchy", "The graph of portals, round the middle of the view."),
        (&mut overlays.fields, "Shared fields", "Of the goals that most share. Try sending a crowd."),
        (&mut overlays.stuck, "Stuck agents", "In red: blocked, or without headway for two seconds."),
    ] {
        ui.vertical(|ui| {
            ui.spacing_mut().item_spacing.y = 0.0;
            ui.checkbox(shown, name);
            note(ui, meaning);
        });
    }

    section(ui, "Shade the map by");
    let shadings = [
        (Shading::None, "None", "Only the terrain."),
        (Shading::Costs, "Cost", "What a step costs the selected agent: blue is cheap, and red is dear."),
        (Shading::Clearance, "Clearance", "The distance to a wall: red is none, and blue is 8 cells or more."),
        (Shading::Regions, "Region", "Places of one region can be reached from each other."),
        (Shading::Density, "Density", "How much of the ground bodies cover: red is all of it."),
    ];
    ui.add_enabled_ui(scene.orbit.is_none(), |ui| segments(ui, &mut overlays.shading, &shadings));
    note(ui, if scene.orbit.is_none() { shadings[overlays.shading as usize].2 } else { "Only a flat map is shaded." });

    section(ui, "Inspect");
    note(ui, "Click an agent to see its request, route, neighbours and velocity constraints, and to follow it.");
    if overlays.by_state {
        state_legend(ui, &scene.history.latest());
    }
}
