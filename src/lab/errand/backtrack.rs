//! Branch and bound (Little, Murty, Sweeney and Karel, 1963) over the orders of the stops.
//!
//! The nearest stop is tried first, so the first order found is the nearest-neighbour tour.

use rustc_hash::FxHashMap;

use super::rules::{Rules, Stops, has};
use super::{Errand, ErrandError};

/// How many partial orders are tried in the hope of a first whole one, when ways are missing.
const WORK_LIMIT: usize = 200_000;

/// The shortest order that keeps the rules.
pub(super) fn best_order(errand: &Errand, rules: &Rules) -> Result<Vec<usize>, ErrandError> {
    Backtrack::run(errand, rules, true)
}

/// The first order found that keeps the rules.
pub(super) fn first_order(errand: &Errand, rules: &Rules) -> Result<Vec<usize>, ErrandError> {
    Backtrack::run(errand, rules, false)
}

struct Backtrack<'a> {
    errand: &'a Errand,
    rules: &'a Rules,
    exhaustive: bool,
    /// The shortest leg into each stop.
    least_into: Vec<f64>,
    /// The shortest way so far to have visited some stops and be at one of them.
    seen: FxHashMap<(Stops, usize), f64>,
    order: Vec<usize>,
    best: Option<Vec<usize>>,
    best_length: f64,
}

impl<'a> Backtrack<'a> {
    fn run(errand: &'a Errand, rules: &'a Rules, exhaustive: bool) -> Result<Vec<usize>, ErrandError> {
        let legs_into =
            |to| (0..errand.stops).filter(move |&from| from != to).map(move |from| errand.leg(from, Some(to)));
        let least_into = (0..errand.stops).map(|to| legs_into(to).fold(f64::INFINITY, f64::min)).collect();
        let (seen, order) = Default::default();
        let mut search =
            Self { errand, rules, exhaustive, least_into, seen, order, best: None, best_length: f64::INFINITY };
        search.visit(0, 0, 0.0);
        search.best.ok_or(if search.seen.len() < WORK_LIMIT { ErrandError::NoOrder } else { ErrandError::GaveUp })
    }

    /// Tries the orders that go on from `stop`. The recursion is only as deep as there are stops.
    fn visit(&mut self, stop: usize, visited: Stops, length: f64) {
        let (errand, visited) = (self.errand, visited | 1 << stop);
        if !self.is_worth_trying(stop, visited, length) {
            return;
        }
        self.order.push(stop);
        if self.order.len() == errand.stops && length + errand.leg(stop, None) < self.best_length {
            self.best = Some(self.order.clone());
            self.best_length = length + errand.leg(stop, None);
        }
        let allowed = (0..errand.stops).filter(|&next| !has(visited, next) && self.rules.allow(visited, next));
        let mut legs: Vec<_> = allowed.map(|next| (next, errand.leg(stop, Some(next)))).collect();
        legs.retain(|leg| leg.1.is_finite());
        legs.sort_by(|a, b| a.1.total_cmp(&b.1));
        legs.into_iter().for_each(|(next, leg)| self.visit(next, visited, length + leg));
        self.order.pop();
    }

    fn is_worth_trying(&mut self, stop: usize, visited: Stops, length: f64) -> bool {
        if !self.exhaustive && (self.best.is_some() || self.seen.len() >= WORK_LIMIT) {
            return false;
        }
        // Each stop that is left must be entered somehow.
        let rest: f64 = (0..self.errand.stops).filter(|&to| !has(visited, to)).map(|to| self.least_into[to]).sum();
        if length + rest >= self.best_length {
            return false;
        }
        // What can follow depends on which stops were visited, not in what order (Held and Karp, 1962).
        // Until there is a best, an earlier try from here was a dead end, however long it was.
        let shortest = self.seen.entry((visited, stop)).or_insert(f64::INFINITY);
        let better = shortest.is_infinite() || (self.best.is_some() && length < *shortest);
        *shortest = if better { length } else { *shortest };
        better
    }
}
