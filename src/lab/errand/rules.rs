//! Which stops must come before which.

use super::{Errand, ErrandError};

/// A set of stops, one bit each.
pub(super) type Stops = u128;

pub(super) fn has(set: Stops, stop: usize) -> bool {
    set >> stop & 1 != 0
}

/// Adds to each stop's set the sets of its members, and so on (Warshall, 1962).
fn close_over(sets: &mut [Stops]) {
    for via in 0..sets.len() {
        let onward = sets[via];
        sets.iter_mut().filter(|set| has(**set, via)).for_each(|set| *set |= onward);
    }
}

/// The stops of a circle in which each waits for the next, if there is one.
fn find_cycle(needs: &mut [Stops]) -> Option<Vec<usize>> {
    close_over(needs);
    let first = (0..needs.len()).find(|&stop| has(needs[stop], stop))?;
    Some((0..needs.len()).filter(|&stop| has(needs[first], stop) && has(needs[stop], first)).collect())
}

/// For each stop, the stops that it needs to have been visited.
pub(super) struct Rules(Vec<Stops>);

impl Rules {
    /// Gathers the rules that were given and those that follow, or tells why they cannot be kept.
    pub fn of(errand: &Errand) -> Result<Self, ErrandError> {
        let stops = errand.stops;
        let mut named = errand.precedences.iter().flat_map(|&(key, door)| [key, door]).chain(errand.end);
        if let Some(stop) = named.find(|&stop| stop >= stops) {
            return Err(ErrandError::NoSuchStop(stop, stops));
        }
        let such_that =
            |test: &dyn Fn(usize) -> bool| (0..stops).filter(|&stop| test(stop)).map(|stop| 1 << stop).sum();

        let mut needs: Vec<Stops> = (0..stops).map(|stop| Stops::from(stop != 0)).collect();
        errand.precedences.iter().for_each(|&(key, door)| needs[door] |= 1 << key);
        if let Some(end) = errand.end.filter(|&end| end != 0) {
            needs[end] |= such_that(&|stop| stop != end);
        }
        if let Some(cycle) = find_cycle(&mut needs) {
            return Err(ErrandError::Cycle(cycle));
        }

        let one_leg_from = |from| such_that(&|to| errand.leg(from, Some(to)).is_finite());
        let mut reaches: Vec<Stops> = (0..stops).map(one_leg_from).collect();
        close_over(&mut reaches);
        if let Some(stop) = (0..stops).find(|&stop| !has(reaches[0], stop)) {
            return Err(ErrandError::Unreachable(stop));
        }
        // A stop with no way back to another has to wait for it, as if for a key.
        (0..stops).for_each(|stop| needs[stop] |= such_that(&|other| !has(reaches[stop], other)));
        let stranded = errand.end == Some(0) && reaches.iter().any(|&set| !has(set, 0));
        if stranded || find_cycle(&mut needs).is_some() { Err(ErrandError::NoOrder) } else { Ok(Self(needs)) }
    }

    /// Whether `stop` may be the next after those `visited`.
    #[inline]
    pub fn allow(&self, visited: Stops, stop: usize) -> bool {
        self.0[stop] & !visited == 0
    }

    pub fn allow_order(&self, order: &[usize]) -> bool {
        order.iter().try_fold(0, |visited, &stop| self.allow(visited, stop).then_some(visited | 1 << stop)).is_some()
    }
}
