//! The scheduler keeps no search once it is done, so overlays run theirs again, outside the budget.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use bevy::math::Vec2;
use throng::search::{Goals, Planner, Route, Search, SearchSettings};
use throng::{Agent, NavGrid};

use super::queries::{AgentData, planner_for};
use crate::window::draw::Lines;
use crate::window::palette;

/// A larger search is thinned out evenly.
const MOST_NODES: usize = 60_000;

/// One search's open and closed sets.
#[derive(Default)]
pub(super) struct SearchTree {
    /// The start, the goals, the settings and the planner's revision.
    of: Option<(Vec2, Goals, SearchSettings, u64)>,
    /// Kept for its memory, which is as large as the map's graph.
    search: Search,
    reached: Vec<(Vec2, Option<Vec2>, bool)>,
    route: Route,
}

impl SearchTree {
    pub fn draw(
        &mut self,
        grid: &NavGrid,
        agent: &Agent,
        from: Vec2,
        goals: &Goals,
        settings: SearchSettings,
        lines: &mut Lines,
    ) {
        let Some(planner) = planner_for(grid, agent) else { return };
        let wanted = Some((from, goals.clone(), settings, planner.revision()));
        if self.of != wanted {
            self.search.aim(goals.clone(), settings);
            (self.of, self.route) = (wanted, self.search.finish(planner, from));
            let stride = self.search.reached(planner).count() / MOST_NODES + 1;
            self.reached = self.search.reached(planner).step_by(stride).collect();
        }
        let dot = if self.reached.len() > 1500 { 2.0 } else { 5.0 };
        for &(place, parent, closed) in &self.reached {
            let colour = if closed { palette::CLOSED } else { palette::OPEN };
            lines.line([place, parent.unwrap_or(place)], 1.2, colour.gamma_multiply(0.35));
            lines.dot(place, dot, colour);
        }
        lines.path(&self.route.waypoints, 2.5, palette::ROUTE);
        lines.dot(from, 11.0, palette::ROUTE);
        goals.points.iter().for_each(|&goal| lines.dot(goal, 11.0, palette::GOAL));
    }
}

/// Routes as they were before smoothing.
#[derive(Default)]
pub(super) struct RawRoutes {
    by_agent: BTreeMap<u32, RawRoute>,
    search: Search,
}

struct RawRoute {
    smoothed: Route,
    settings: SearchSettings,
    raw: Route,
}

impl RawRoutes {
    pub fn draw(&mut self, grid: &NavGrid, agents: &[AgentData], settings: SearchSettings, lines: &mut Lines) {
        let (mut known, began) = (std::mem::take(&mut self.by_agent), Instant::now());
        let colour = palette::ROUTE.gamma_multiply(if agents.len() > 10 { 0.25 } else { 0.8 });
        for &(agent, walker, journey) in agents {
            let plan = || {
                let (goals, _) = journey.request(walker).filter(|_| began.elapsed() < Duration::from_millis(15))?;
                self.search.aim(goals, settings);
                let raw = self.search.finish(planner_for(grid, agent)?, journey.route().waypoints[0]);
                Some(RawRoute { smoothed: journey.route().clone(), settings, raw })
            };
            let kept =
                known.remove(&walker.id()).filter(|it| it.smoothed == *journey.route() && it.settings == settings);
            if let Some(entry) = kept.or_else(plan) {
                lines.path(&entry.raw.waypoints, 1.3, colour);
                self.by_agent.insert(walker.id(), entry);
            }
        }
    }
}

/// The searches that spread from the goals which most agents share.
#[derive(Default)]
pub(super) struct Fields {
    /// The goals, each with the revision of its planner.
    of: Vec<(Goals, u64)>,
    /// For each field, every node and the next on its way.
    trees: Vec<Vec<[Vec2; 2]>>,
}

impl Fields {
    pub fn draw<'a>(
        &mut self,
        grid: &NavGrid,
        agents: impl ExactSizeIterator<Item = AgentData<'a>>,
        lines: &mut Lines,
    ) {
        let mut groups = BTreeMap::new();
        let stride = agents.len() / 4000 + 1;
        for (agent, walker, journey) in agents.step_by(stride) {
            if let (Some((goals, _)), Some(planner)) = (journey.request(walker), planner_for(grid, agent)) {
                let key: Vec<_> = goals.points.iter().map(|point| point.to_array().map(f32::to_bits)).collect();
                groups.entry(key).or_insert((goals, planner, Vec::new())).2.push(walker.position());
            }
        }
        let mut groups: Vec<_> = groups.into_values().filter(|(.., starts)| starts.len() > 2).collect();
        groups.sort_by_key(|(.., starts)| std::cmp::Reverse(starts.len()));
        groups.truncate(4);

        let wanted: Vec<_> = groups.iter().map(|(goals, planner, _)| (goals.clone(), planner.revision())).collect();
        if self.of != wanted {
            self.trees = groups.iter().map(|(goals, planner, starts)| spread(planner, goals, starts)).collect();
            self.of = wanted;
        }
        for (index, ((goals, _), tree)) in self.of.iter().zip(&self.trees).enumerate() {
            let colour = palette::nth(index + 2);
            for &ends in tree {
                lines.line(ends, 1.5, colour.gamma_multiply(0.45));
                lines.dot(ends[0], 4.0, colour);
            }
            goals.points.iter().for_each(|&goal| lines.dot(goal, 14.0, colour));
        }
    }
}

fn spread(planner: &Planner, goals: &Goals, starts: &[Vec2]) -> Vec<[Vec2; 2]> {
    let mut search = Search::default();
    search.aim(goals.clone(), SearchSettings::default());
    search.as_field();
    starts.iter().step_by(starts.len() / 100 + 1).for_each(|&start| _ = search.finish(planner, start));
    search.reached(planner).map(|(place, next, _)| [place, next.unwrap_or(place)]).collect()
}
