//! Errands: the best order in which to visit several stops, when keys must come before their doors.
//!
//! This is the sequential ordering problem (Escudero, 1988), a travelling salesman with rules.
//!
//! ```
//! use throng::lab::errand::Errand;
//!
//! // Along one corridor: the start, a door close by, and its key far off the other way.
//! let places = [0.0_f32, 1.0, -5.0];
//! let errand = Errand::from_fn(3, |from, to| (places[from] - places[to]).abs())?;
//! assert_eq!(errand.solve()?.order, [0, 1, 2]);
//! assert_eq!(errand.before(2, 1).solve()?.order, [0, 2, 1]);
//! # Ok::<(), throng::lab::errand::ErrandError>(())
//! ```

mod backtrack;
mod improve;
mod rules;

use rules::Rules;

/// The most stops of an errand, its start included.
pub const MAX_STOPS: usize = 128;
/// Up to this many stops, the start included, the order is the best there is.
pub const EXACT_STOPS: usize = 12;

/// Why an errand cannot be run.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum ErrandError {
    /// There are no stops, or more than [`MAX_STOPS`].
    #[error("an errand has {0} stops, but must have 1 to {MAX_STOPS}, its start included")]
    Size(usize),
    /// A row of the table is too long or too short.
    #[error("row {0} of the table of distances must have one entry for each of the {1} stops")]
    NotSquare(usize, usize),
    /// A distance is negative or not a number.
    #[error("the distance from stop {0} to stop {1} is {2}, but must be 0 or more, or infinite for no way")]
    Distance(usize, usize, f32),
    /// A stop's number is too high.
    #[error("there is no stop {0}: the errand has {1}, numbered from 0")]
    NoSuchStop(usize, usize),
    /// The rules contradict each other. That the start is first and the end last are rules too.
    #[error("the stops {0:?} each have to wait for one of the others, in a circle")]
    Cycle(Vec<usize>),
    /// No way leads to a stop.
    #[error("stop {0} cannot be reached from the start")]
    Unreachable(usize),
    /// Each stop can be reached, but not all in one trip.
    #[error("every order of the stops that keeps the rules needs a way that does not exist")]
    NoOrder,
    /// So many ways are missing that no order was found within the work limit.
    #[error("no order of the stops was found within the work limit: too many distances are infinite")]
    GaveUp,
}

/// Stops to visit once each, starting at stop 0.
#[derive(Clone, Debug, PartialEq)]
pub struct Errand {
    stops: usize,
    distances: Vec<f32>,
    end: Option<usize>,
    precedences: Vec<(usize, usize)>,
}

/// An order in which to run an errand.
#[derive(Clone, Debug, PartialEq)]
pub struct Tour {
    /// The stops, from 0 on. A round trip ends with 0 again.
    pub order: Vec<usize>,
    /// The sum of the distances.
    pub length: f64,
    /// Whether it is proven that no order is shorter.
    pub exact: bool,
}

impl Errand {
    /// Asks for the `distance` from each stop to each other: infinite for no way, and not
    /// necessarily the same in both directions.
    pub fn from_fn(stops: usize, mut distance: impl FnMut(usize, usize) -> f32) -> Result<Self, ErrandError> {
        if !(1..=MAX_STOPS).contains(&stops) {
            return Err(ErrandError::Size(stops));
        }
        let pairs = (0..stops).flat_map(|from| (0..stops).map(move |to| (from, to)));
        let distances = pairs.map(|(from, to)| {
            let value = if from == to { 0.0 } else { distance(from, to) };
            if value >= 0.0 { Ok(value) } else { Err(ErrandError::Distance(from, to, value)) }
        });
        Ok(Self { stops, distances: distances.collect::<Result<_, _>>()?, end: None, precedences: Vec::new() })
    }

    /// From a table of `distances[from][to]`.
    pub fn from_table(distances: &[impl AsRef<[f32]>]) -> Result<Self, ErrandError> {
        match distances.iter().position(|row| row.as_ref().len() != distances.len()) {
            Some(row) => Err(ErrandError::NotSquare(row, distances.len())),
            None => Self::from_fn(distances.len(), |from, to| distances[from].as_ref()[to]),
        }
    }

    /// With a stop that must be the last. Ending at 0 makes a round trip.
    pub fn ending_at(self, stop: usize) -> Self {
        Self { end: Some(stop), ..self }
    }

    /// With the rule that `key` is visited at some time before `door`.
    pub fn before(mut self, key: usize, door: usize) -> Self {
        self.precedences.push((key, door));
        self
    }

    /// The best order of up to [`EXACT_STOPS`] stops, or a good order of more.
    pub fn solve(&self) -> Result<Tour, ErrandError> {
        if self.stops > EXACT_STOPS {
            return self.solve_quickly();
        }
        Ok(self.tour(backtrack::best_order(self, &Rules::of(self)?)?, true))
    }

    /// A good order, however few the stops: the nearest stop first, then local improvement.
    pub fn solve_quickly(&self) -> Result<Tour, ErrandError> {
        let rules = Rules::of(self)?;
        let order = backtrack::first_order(self, &rules)?;
        Ok(self.tour(improve::improve(self, &rules, order), false))
    }

    fn tour(&self, mut order: Vec<usize>, exact: bool) -> Tour {
        let length = self.length(&order);
        order.extend(self.end.filter(|&end| end == 0));
        Tour { order, length, exact }
    }

    /// The distance to the next stop. After the last there is only the way home, on a round trip.
    #[inline]
    fn leg(&self, from: usize, to: Option<usize>) -> f64 {
        let to = to.or(self.end.filter(|&end| end == 0));
        to.map_or(0.0, |to| self.distances[from * self.stops + to].into())
    }

    fn length(&self, order: &[usize]) -> f64 {
        (0..order.len()).map(|place| self.leg(order[place], order.get(place + 1).copied())).sum()
    }
}
