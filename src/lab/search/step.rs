//! What every search reports as it goes.

use crate::lab::graph::Node;

/// What a search knows of a node.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Mark {
    /// Nothing.
    Unseen,
    /// What D* Lite learnt before the last [`Search::replan`](super::Search::replan), and has not had to redo.
    Kept,
    /// It waits to be expanded.
    Frontier,
    /// It has been expanded.
    Visited,
}

/// What came of expanding one node.
pub(super) enum Step {
    Going,
    Found(Vec<Node>),
    Exhausted,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Counts {
    pub expansions: usize,
    pub frontier: usize,
}
