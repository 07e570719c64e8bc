//! Why an errand cannot be run.

/// The most stops of an errand, its start included.
pub const MAX_STOPS: usize = 128;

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
