//! What agents do of their own accord. Each behaviour only reads agents and gives them
//! [`Destination`](crate::Destination)s, as a game's own would.
//!
//! They give one result on every machine: each agent has dice of its own, and nothing depends on
//! the order of a query.

mod choice;
mod errands;
mod fighter;
mod hero;
mod monster;
mod mood;
mod patrol;
mod schedule;
mod wander;

pub use choice::{Behaviour, release};
pub use errands::{Errand, Errands, Stop};
pub use fighter::{Arms, Fighter};
pub use hero::Hero;
pub(super) use monster::Monster;
pub use monster::{MonsterReactions, Reaction, Senses};
pub use mood::Mood;
pub(super) use patrol::Patrol;
pub use patrol::Round;
pub(super) use schedule::systems;
pub(super) use wander::{Wander, wander_on};
