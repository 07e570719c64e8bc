//! The overlays that are made of lines.

use bevy::prelude::*;
use throng::grid::{Area, cell_of};
use throng::{Agent, AgentState, Destination, Settings};

use super::queries::{AgentData, chosen_planner, with_grid};
use super::searches::{Fields, RawRoutes, SearchTree};
use super::view::View;
use crate::window::draw::Lines;
use crate::window::palette;

/// More routes than this are a tangle in which nothing can be read.
const MOST_ROUTES: usize = 150;
/// The hierarchy is drawn this many cells round the middle of the view.
const HIERARCHY_REACH: i32 = 160;
/// Seconds without headway after which an agent counts as stuck.
const STUCK: f32 = 2.0;

/// Keeps the searches that were run again for drawing.
#[derive(Default)]
pub(super) struct LineOverlays {
    raw_routes: RawRoutes,
    search: SearchTree,
    fields: Fields,
}

impl LineOverlays {
    pub fn draw(&mut self, world: &mut World, view: &View, selected: &[Entity]) -> Lines {
        let (agents, states) = (world.query::<AgentData>(), world.query::<(AgentData, &AgentState)>());
        let (world, grid) = with_grid(world);
        let (overlays, settings, mut lines) = (&view.overlays, world.resource::<Settings>().search, Lines::default());
        let in_view = |(_, walker, _): &AgentData| view.area.contains(cell_of(walker.position()));
        let has_route = |(_, _, journey): &AgentData| !journey.ahead().is_empty();
        let subjects: Vec<AgentData> = match selected {
            [] if !(overlays.routes || overlays.raw_routes || overlays.search) => Vec::new(),
            [] => agents.iter_manual(world).filter(in_view).filter(has_route).take(MOST_ROUTES).collect(),
            _ => agents.iter_many_manual(world, selected).matched().filter(has_route).take(MOST_ROUTES).collect(),
        };

        if overlays.hierarchy
            && let Some(planner) = chosen_planner(world, grid, selected)
        {
            let near = Area::cell((view.area.min + view.area.max) / 2).grown(HIERARCHY_REACH);
            for ends in planner.edges(near.intersection(view.area).intersection(grid.area())) {
                lines.line(ends, 1.0, palette::SKY.gamma_multiply(0.1));
                lines.dot(ends[0], 3.0, palette::SKY);
            }
        }
        if overlays.fields {
            self.fields.draw(grid, agents.iter_manual(world), &mut lines);
        }
        if let Some((from, goals)) = &overlays.picked_search {
            self.search.draw(
                grid,
                &Agent::new(goals.radius * grid.cell_size(), 1.0),
                *from,
                goals,
                settings,
                &mut lines,
            );
        } else if overlays.search
            && let Some((agent, walker, journey)) = subjects.first()
            && let Some((goals, _)) = journey.request(walker)
        {
            self.search.draw(grid, agent, journey.route().waypoints[0], &goals, settings, &mut lines);
        }
        if overlays.raw_routes {
            self.raw_routes.draw(grid, &subjects, settings, &mut lines);
        }
        if overlays.routes || selected.len() == 1 {
            let colour = palette::TEXT.gamma_multiply(if subjects.len() > 10 { 0.16 } else { 0.7 });
            for (_, walker, journey) in &subjects {
                lines.line([walker.position(), journey.ahead()[0]], 1.3, colour);
                lines.path(journey.ahead(), 1.3, colour);
            }
        }
        for order in selected.iter().take(2000).filter_map(|&agent| world.get::<Destination>(agent)) {
            order
                .places()
                .for_each(|stop| lines.dot(grid.to_cells(stop), (0.3 * view.zoom).clamp(3.0, 8.0), palette::LIME));
        }
        if overlays.stuck {
            let is_stuck = |&((_, _, journey), &state): &(AgentData, &AgentState)| {
                state == AgentState::Blocked || state == AgentState::Walking && journey.stalled() > STUCK
            };
            for (agent, walker, _) in states.iter_manual(world).filter(is_stuck).map(|(it, _)| it).filter(in_view) {
                lines.dot(
                    walker.position(),
                    2.0 * agent.radius / grid.cell_size() * view.zoom + 9.0,
                    palette::heat(1.0),
                );
            }
        }
        lines
    }
}
