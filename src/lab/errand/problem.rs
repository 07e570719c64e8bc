//! The stops of an errand, their distances and their rules.

use super::{ErrandError, MAX_STOPS};

/// Stops to visit once each, starting at stop 0.
#[derive(Clone, Debug, PartialEq)]
pub struct Errand {
    pub(super) stops: usize,
    pub(super) distances: Vec<f32>,
    pub(super) end: Option<usize>,
    pub(super) precedences: Vec<(usize, usize)>,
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

    /// The distance to the next stop. After the last there is only the way home, on a round trip.
    #[inline]
    pub(super) fn leg(&self, from: usize, to: Option<usize>) -> f64 {
        let to = to.or(self.end.filter(|&end| end == 0));
        to.map_or(0.0, |to| self.distances[from * self.stops + to].into())
    }

    pub(super) fn length(&self, order: &[usize]) -> f64 {
        (0..order.len()).map(|place| self.leg(order[place], order.get(place + 1).copied())).sum()
    }
}
