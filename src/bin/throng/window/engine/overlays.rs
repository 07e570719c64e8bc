//! The overlays that are made of lines.

use bevy::prelude::*;
use throng::grid::{Area, Floor, cell_of};
use throng::search::{Goals, Planner};
use throng::{Agent, AgentState, Destination, Journey, NavGrid, Settings, Walker};

use super::Shading;
use super::replays::{Fields, RawRoutes, Replay};
use super::sandbox::with_grid;
use crate::window::draw::Sketch;
use crate::window::palette;

/// More routes than this are a tangle in which nothing can be read.
const MOST_ROUTES: usize = 150;
/// The hierarchy is drawn this many cells round the middle of the view.
const HIERARCHY_REACH: i32 = 160;
/// Seconds without headway after which an agent counts as stuck.
const STUCK: f32 = 2.0;

#[derive(Clone, Default, PartialEq)]
pub struct Overlays {
    /// Colours agents by state rather than by team.
    pub by_state: bool,
    pub routes: bool,
    pub raw_routes: bool,
    pub search: bool,
    pub hierarchy: bool,
    pub fields: bool,
    pub stuck: bool,
    pub shading: Shading,
    /// The start and goals of a search that was picked from the slowest.
    pub picked_search: Option<(Vec2, Goals)>,
}

/// What the window is looking at, and for.
#[derive(Clone, Default, PartialEq)]
pub struct Lens {
    pub area: Area,
    /// Screen points a cell.
    pub zoom: f32,
    pub overlays: Overlays,
}

/// An agent, as overlays read it.
pub(super) type Traveller<'a> = (&'a Agent, &'a Walker, &'a Journey);

/// The planner that serves an agent, or else the first for its size.
pub(super) fn planner_for<'a>(grid: &'a NavGrid, agent: &Agent) -> Option<&'a Planner> {
    let sized = || grid.planners().filter(|planner| planner.floor().span() == Floor::span_of(agent.radius));
    sized().find(|planner| *planner.floor().profile() == agent.profile).or_else(|| sized().next())
}

/// The planner of the first selected agent, or else the first of all.
pub(super) fn chosen_planner<'a>(world: &World, grid: &'a NavGrid, selected: &[Entity]) -> Option<&'a Planner> {
    selected.first().and_then(|&first| planner_for(grid, world.get(first)?)).or_else(|| grid.planners().next())
}

/// Keeps the searches that were run again for drawing.
#[derive(Default)]
pub(super) struct Sketcher {
    raw_routes: RawRoutes,
    replay: Replay,
    fields: Fields,
}

impl Sketcher {
    pub fn sketch(&mut self, world: &mut World, lens: &Lens, selected: &[Entity]) -> Sketch {
        let (agents, states) = (world.query::<Traveller>(), world.query::<(Traveller, &AgentState)>());
        let (world, grid) = with_grid(world);
        let (overlays, settings, mut sketch) = (&lens.overlays, world.resource::<Settings>().search, Sketch::default());
        let in_view = |(_, walker, _): &Traveller| lens.area.contains(cell_of(walker.position()));
        let has_route = |(_, _, journey): &Traveller| !journey.ahead().is_empty();
        let subjects: Vec<Traveller> = match selected {
            [] if !(overlays.routes || overlays.raw_routes || overlays.search) => Vec::new(),
            [] => agents.iter_manual(world).filter(in_view).filter(has_route).take(MOST_ROUTES).collect(),
            _ => agents.iter_many_manual(world, selected).filter(has_route).take(MOST_ROUTES).collect(),
        };

        if overlays.hierarchy
            && let Some(planner) = chosen_planner(world, grid, selected)
        {
            let near = Area::cell((lens.area.min + lens.area.max) / 2).grown(HIERARCHY_REACH);
            for ends in planner.edges(near.intersection(lens.area).intersection(grid.area())) {
                sketch.line(ends, 1.0, palette::SKY.gamma_multiply(0.1));
                sketch.dot(ends[0], 3.0, palette::SKY);
            }
        }
        if overlays.fields {
            self.fields.draw(grid, agents.iter_manual(world), &mut sketch);
        }
        if let Some((from, goals)) = &overlays.picked_search {
            self.replay.draw(grid, &Agent::new(goals.radius, 1.0), *from, goals, settings, &mut sketch);
        } else if overlays.search
            && let Some((agent, walker, journey)) = subjects.first()
            && let Some((goals, _)) = journey.request(walker)
        {
            self.replay.draw(grid, agent, journey.route().waypoints[0], &goals, settings, &mut sketch);
        }
        if overlays.raw_routes {
            self.raw_routes.draw(grid, &subjects, settings, &mut sketch);
        }
        if overlays.routes || selected.len() == 1 {
            let colour = palette::TEXT.gamma_multiply(if subjects.len() > 10 { 0.16 } else { 0.7 });
            for (_, walker, journey) in &subjects {
                sketch.line([walker.position(), journey.ahead()[0]], 1.3, colour);
                sketch.path(journey.ahead(), 1.3, colour);
            }
        }
        for order in selected.iter().take(2000).filter_map(|&agent| world.get::<Destination>(agent)) {
            order.points().for_each(|stop| sketch.dot(stop, (0.3 * lens.zoom).clamp(3.0, 8.0), palette::LIME));
        }
        if overlays.stuck {
            let is_stuck = |&((_, _, journey), &state): &(Traveller, &AgentState)| {
                state == AgentState::Blocked || state == AgentState::Walking && journey.stalled() > STUCK
            };
            for (agent, walker, _) in states.iter_manual(world).filter(is_stuck).map(|(it, _)| it).filter(in_view) {
                sketch.dot(walker.position(), 2.0 * agent.radius * lens.zoom + 9.0, palette::heat(1.0));
            }
        }
        sketch
    }
}
