//! Routes that know the traffic, after Chen et al., "Traffic Flow Optimisation for Lifelong Multi-Agent
//! Path Finding" (2024), and Treuille et al., "Continuum Crowds" (2006).
//!
//! Every few seconds a walker enters the next stretch of its route in a [`field`] of where routes run
//! and which way. If that stretch goes against others, it first looks for a cheaper one in a
//! [`window`] of cells round it. Going against a stream is dear and going with it nearly free, so
//! lanes and one-way doors emerge. Whole routes go round the [`jams`]. With nobody else about nothing is
//! dear, and the route stays the shortest.

mod costs;
mod field;
mod jams;
mod lattice;
mod review;
mod window;

pub(crate) use field::{Flows, TrafficField};
pub(crate) use jams::{HoldUp, Jams};
pub(crate) use review::{Reviews, Stretch, join_group};
