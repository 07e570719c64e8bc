//! Work under a budget either finishes or pauses.

/// What became of work that was given a budget.
#[derive(Clone, Debug, PartialEq)]
pub enum Progress<T> {
    /// The budget ran out. Call again to go on.
    Paused,
    /// Finished.
    Done(T),
}
