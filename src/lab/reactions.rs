//! Monster reactions: bands of a value, compiled into the decision tree with the fewest expected
//! comparisons.
//!
//! As in a Huffman code, common cases sit near the root. But a comparison can only part the bands
//! below a bound from those above it, so they must stay in order: this is the optimal alphabetic
//! tree of Gilbert and Moore (1959).
//!
//! ```
//! use throng::lab::reactions::{Band, Reactions};
//!
//! let bands = [(10.0, 1.0, "finish"), (30.0, 1.0, "chase"), (100.0, 8.0, "call for help")];
//! let reactions = Reactions::new(bands.map(|(up_to, frequency, reaction)| Band { up_to, frequency, reaction }))?;
//! assert_eq!(*reactions.decide(25.0), "chase");
//! assert!(reactions.expected_comparisons() < reactions.chain_comparisons());
//! # Ok::<(), throng::lab::reactions::ReactionError>(())
//! ```

use std::ops::Range;

use serde::{Deserialize, Serialize, Serializer};

/// The most bands of one tree.
pub const MAX_BANDS: usize = 256;

/// The values above the bound of the band before, up to and including its own.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Band<R> {
    /// The highest value in the band. The last band also takes whatever is higher.
    pub up_to: f32,
    /// How often the value is in the band, on any scale.
    pub frequency: f32,
    /// What to do then.
    pub reaction: R,
}

/// Why bands were refused. They are counted from 1.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum ReactionError {
    /// There are none, or more than [`MAX_BANDS`].
    #[error("there are {0} bands, but there must be 1 to {MAX_BANDS}")]
    Size(usize),
    /// A bound is out of order or not a number.
    #[error("band {0} goes up to {1}, but each bound must be a number above the one before")]
    Bound(usize, f32),
    /// A frequency is negative or not finite.
    #[error("band {0} has the frequency {1}, but it must be a finite number, 0 or more")]
    Frequency(usize, f32),
    /// Every frequency is zero.
    #[error("at least one band must have a frequency above 0")]
    NeverOccurs,
}

/// A node of the decision tree.
#[derive(Clone, Debug, PartialEq)]
pub struct Decision {
    /// The bands that are still possible here; one, at a leaf.
    pub bands: Range<usize>,
    /// How many comparisons lead here.
    pub depth: usize,
    /// The share of all decisions that come this way.
    pub share: f64,
    /// What is asked here; nothing, at a leaf.
    pub test: Option<Test>,
}

/// The question `value <= bound`, and where in [`Reactions::nodes`] each answer leads.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Test {
    /// The bound of the highest band on the `yes` side.
    pub bound: f32,
    /// The node for values up to the bound.
    pub yes: usize,
    /// The node for the rest.
    pub no: usize,
}

/// Bands and their best decision tree. In a file it is just the list of bands.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(try_from = "Vec<Band<R>>")]
pub struct Reactions<R> {
    bands: Vec<Band<R>>,
    nodes: Vec<Decision>,
}

impl<R> Reactions<R> {
    /// Compiles bands that are given from the lowest to the highest.
    pub fn new(bands: impl Into<Vec<Band<R>>>) -> Result<Self, ReactionError> {
        let bands = bands.into();
        let shares = shares(&bands)?;
        let splits = best_splits(&shares);
        let node = |bands: Range<usize>, depth| Decision {
            share: shares[bands.clone()].iter().sum(),
            bands,
            depth,
            test: None,
        };
        let mut nodes = vec![node(0..bands.len(), 0)];
        // Each node's children join the end of the list, and so get their turn.
        for index in 0..2 * bands.len() - 1 {
            let Decision { bands: Range { start, end }, depth, .. } = nodes[index];
            if end - start > 1 {
                let split = splits[start][end];
                nodes[index].test = Some(Test { bound: bands[split - 1].up_to, yes: nodes.len(), no: nodes.len() + 1 });
                nodes.extend([node(start..split, depth + 1), node(split..end, depth + 1)]);
            }
        }
        Ok(Self { bands, nodes })
    }

    /// The reaction to a value.
    pub fn decide(&self, value: f32) -> &R {
        let mut node = &self.nodes[0];
        while let Some(Test { bound, yes, no }) = node.test {
            node = &self.nodes[if value <= bound { yes } else { no }];
        }
        &self.bands[node.bands.start].reaction
    }

    /// The mean number of comparisons that [`decide`](Self::decide) makes.
    pub fn expected_comparisons(&self) -> f64 {
        self.mean_over_leaves(|leaf| leaf.depth)
    }

    /// The same for an if-else chain that tries the bands from the lowest up, and leaves the last to `else`.
    pub fn chain_comparisons(&self) -> f64 {
        self.mean_over_leaves(|leaf| leaf.bands.end.min(self.bands.len() - 1))
    }

    fn mean_over_leaves(&self, comparisons: impl Fn(&Decision) -> usize) -> f64 {
        self.nodes.iter().filter(|node| node.test.is_none()).map(|leaf| leaf.share * comparisons(leaf) as f64).sum()
    }

    /// The bands, as they were given.
    pub fn bands(&self) -> &[Band<R>] {
        &self.bands
    }

    /// The tree, from the root down, level by level and left to right.
    pub fn nodes(&self) -> &[Decision] {
        &self.nodes
    }
}

/// Checks the bands, and scales their frequencies to add up to 1.
fn shares<R>(bands: &[Band<R>]) -> Result<Vec<f64>, ReactionError> {
    if !(1..=MAX_BANDS).contains(&bands.len()) {
        return Err(ReactionError::Size(bands.len()));
    }
    for (index, band) in bands.iter().enumerate() {
        if band.up_to.is_nan() || (index > 0 && band.up_to <= bands[index - 1].up_to) {
            return Err(ReactionError::Bound(index + 1, band.up_to));
        }
        if !(0.0..f32::INFINITY).contains(&band.frequency) {
            return Err(ReactionError::Frequency(index + 1, band.frequency));
        }
    }
    let total: f64 = bands.iter().map(|band| f64::from(band.frequency)).sum();
    let shares = bands.iter().map(|band| f64::from(band.frequency) / total);
    if total > 0.0 { Ok(shares.collect()) } else { Err(ReactionError::NeverOccurs) }
}

/// For each run of bands `start..end`, the first band on the high side of its best first comparison.
///
/// The best tree for a run is one comparison above the best trees for two shorter runs.
fn best_splits(shares: &[f64]) -> Vec<Vec<usize>> {
    let count = shares.len();
    let mut costs = vec![vec![0.0; count + 1]; count];
    let mut splits = vec![vec![0; count + 1]; count];
    for length in 2..=count {
        for start in 0..=count - length {
            let end = start + length;
            let choices = (start + 1..end).map(|split| (costs[start][split] + costs[split][end], split));
            let (below, split) =
                choices.fold((f64::INFINITY, 0), |best, next| if next.0 < best.0 { next } else { best });
            costs[start][end] = below + shares[start..end].iter().sum::<f64>();
            splits[start][end] = split;
        }
    }
    splits
}

impl<R> TryFrom<Vec<Band<R>>> for Reactions<R> {
    type Error = ReactionError;

    fn try_from(bands: Vec<Band<R>>) -> Result<Self, ReactionError> {
        Self::new(bands)
    }
}

impl<R: Serialize> Serialize for Reactions<R> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.bands.serialize(serializer)
    }
}
