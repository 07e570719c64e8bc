//! Errands: several stops in the best order, picking up keys for the doors on the way.
//!
//! The order comes from [`lab::errand`](crate::lab::errand), with real routes for distances.

use std::sync::Arc;

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use crate::Walker;
use crate::lab::errand::{self, ErrandError, MAX_STOPS};
use crate::prelude::*;
use crate::scenario::Member;
use crate::scenario::error::{Blame, Checked, each, ensure};
use crate::search::RouteStatus;

/// How near a stop counts as there, in cells.
const REACH: f32 = 1.0;
/// Once this many routes between stops have been measured in a tick, further errands wait for the next.
const ROUTES_PER_TICK: usize = 2048;

/// A place to visit.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Stop {
    /// Where it is.
    pub at: Vec2,
    /// The keys that are picked up there.
    #[serde(default)]
    pub keys: u32,
}

/// Stops to visit in any order. Their keys are handed back when it is over.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Errand {
    /// At most 126.
    pub stops: Vec<Stop>,
    /// Where to go last.
    pub end: Option<Vec2>,
}

impl Errand {
    pub(super) fn check(&self, grid: &Grid) -> Checked {
        let most = MAX_STOPS - 2;
        ensure((1..=most).contains(&self.stops.len()), "stops", format_args!("there must be 1 to {most}"))?;
        each("stops", &self.stops, |stop| grid.check_point(stop.at).blame("at"))?;
        self.end.iter().try_for_each(|&end| grid.check_point(end)).blame("end")
    }

    fn keys(&self) -> u32 {
        self.stops.iter().fold(0, |keys, stop| keys | stop.keys)
    }

    /// The stops and the end in the best order. If the map allows none, they stay as they are given.
    fn plan(&self, grid: &mut NavGrid, agent: &Agent, from: Vec2) -> Vec<Stop> {
        let keyless = |at| Stop { at, keys: 0 };
        let stops = [keyless(from)].into_iter().chain(self.stops.iter().copied()).chain(self.end.map(keyless));
        let stops: Vec<Stop> = stops.collect();
        let order = self.best_order(&stops, grid, agent).unwrap_or_else(|_| (0..stops.len()).collect());
        order[1..].iter().map(|&stop| stops[stop]).collect()
    }

    fn best_order(&self, stops: &[Stop], grid: &mut NavGrid, agent: &Agent) -> Result<Vec<usize>, ErrandError> {
        let holding = |keys| agent.clone().with_profile(agent.profile.clone().with_keys(keys));
        let with_every_key = holding(self.keys());
        let mut errand = errand::Errand::from_fn(stops.len(), |from, to| {
            let route = grid.route(&with_every_key, stops[from].at, stops[to].at);
            if route.status == RouteStatus::Found { route.length() as f32 } else { f32::INFINITY }
        })?;
        // A key comes before each stop that cannot be reached without it.
        for (key, source) in stops.iter().enumerate().filter(|(_, stop)| stop.keys != 0) {
            let others = stops.iter().filter(|&stop| stop != source).fold(0, |keys, stop| keys | stop.keys);
            let without = holding(others);
            let locked = (1..stops.len()).filter(|&stop| !grid.is_reachable(&without, stops[0].at, stops[stop].at));
            errand = locked.fold(errand, |errand, stop| errand.before(key, stop));
        }
        let errand = if self.end.is_some() { errand.ending_at(stops.len() - 1) } else { errand };
        Ok(errand.solve()?.order)
    }
}

/// Has an agent run errands. Insert it on any agent without another behaviour, in a world with the
/// [`ScenarioPlugin`](crate::scenario::ScenarioPlugin).
///
/// A single errand is run once. Several are run one after another, and then again.
#[derive(Component, Clone, Debug, Serialize, Deserialize)]
pub struct Errands {
    pub(in crate::scenario) errands: Arc<[Errand]>,
    pub(in crate::scenario) finished: usize,
    /// Those of the present errand, with the one that it is bound for first.
    pub(in crate::scenario) stops: Vec<Stop>,
}

impl Errands {
    /// To be run in this order.
    pub fn new(errands: impl Into<Arc<[Errand]>>) -> Self {
        Self { errands: errands.into(), finished: 0, stops: Vec::new() }
    }

    /// How many it has finished.
    pub fn finished(&self) -> usize {
        self.finished
    }

    /// The stops of the present errand that it has yet to visit, in order.
    pub fn stops(&self) -> &[Stop] {
        &self.stops
    }

    fn present(&self) -> Option<usize> {
        (self.errands.len() > 1 || self.finished < self.errands.len()).then(|| self.finished % self.errands.len())
    }

    /// The errands, from the present one on.
    pub(super) fn ahead(&self) -> Vec<Errand> {
        self.present().map_or_else(Vec::new, |present| [&self.errands[present..], &self.errands[..present]].concat())
    }

    /// Passes the stop that it has come to, and says where to go next.
    fn next(&mut self, grid: &mut NavGrid, agent: &mut Agent, from: Vec2) -> Option<Vec2> {
        if !self.stops.is_empty() {
            agent.profile.keys |= self.stops.remove(0).keys;
            if self.stops.is_empty() {
                agent.profile.keys &= !self.errands[self.present()?].keys();
                self.finished += 1;
            }
        }
        if self.stops.is_empty() {
            self.stops = self.errands[self.present()?].plan(grid, agent, from);
        }
        // The plan is made with every key in hand, and misses a door that either of two keys opens.
        let open = self.stops.iter().position(|stop| grid.is_reachable(agent, from, stop.at)).unwrap_or(0);
        self.stops.get_mut(..=open)?.rotate_right(1);
        Some(self.stops[0].at)
    }
}

type Runner<'a> =
    (Entity, &'a mut Errands, &'a mut Agent, &'a Walker, &'a Transform, &'a AgentState, Option<&'a Member>);

pub fn run_errands(mut runners: Query<Runner>, mut grid: Single<&mut NavGrid>, mut commands: Commands) {
    let is_due = |errands: &Errands, state| {
        errands.present().is_some() && (errands.stops.is_empty() || state == AgentState::Arrived)
    };
    let mut due: Vec<_> = runners.iter_mut().filter(|(_, errands, .., state, _)| is_due(errands, **state)).collect();
    // New keys make new planners, which every machine should number alike.
    due.sort_unstable_by_key(|(_, _, _, walker, ..)| walker.id());
    let mut routes = 0;
    for (entity, mut errands, mut agent, _, transform, _, member) in due {
        let is_between_errands = errands.stops.len() <= 1;
        if is_between_errands && routes >= ROUTES_PER_TICK {
            continue;
        }
        if let Some(stop) = errands.next(grid.bypass_change_detection(), &mut agent, transform.translation.xy()) {
            routes += if is_between_errands { (errands.stops.len() + 1).pow(2) } else { 0 };
            let priority = member.map_or(Priority::Normal, |member| member.priority);
            commands.entity(entity).insert(Destination::point(stop).within(REACH).with_priority(priority));
        }
    }
}
