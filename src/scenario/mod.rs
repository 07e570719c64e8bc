//! Scenario files, and running them with or without a window. Built on the public API alone.
//!
//! ```
//! use throng::scenario::{Scenario, Simulation};
//!
//! let scenario = Scenario::from_toml("size = [40, 30]\n[[group]]\ncount = 50\ngoal = [20, 15]")?;
//! let mut simulation = Simulation::new(&scenario)?;
//! (0..300).for_each(|_| simulation.tick());
//! println!("{:016x}", throng::state_hash(simulation.world()));
//! # Ok::<(), throng::scenario::ScenarioError>(())
//! ```

mod barrier;
pub mod behaviour;
mod capture;
mod cast;
mod defence;
mod dice;
mod dungeon;
mod error;
mod event;
mod file;
mod flashes;
mod gallery;
mod group;
mod level;
mod map;
mod member;
mod origin;
mod plugin;
mod save;
mod scatter;
mod scenery;
mod script;
mod simulation;
mod solid;
mod stage;
mod timetable;
mod unfold;

pub use barrier::{Barrier, Gate, Slide};
pub use behaviour::{Behaviour, Errands, Fighter, Hero, MonsterReactions, Mood, Reaction, release};
pub use cast::{MAX_AGENTS, add_wanderers, population, remove_newest, set_population, spawn_group};
pub use defence::Defence;
use dice::{Dice, Seed};
pub use dungeon::Dungeon;
pub use error::ScenarioError;
pub use event::{Event, Shove, ShoveKind};
pub use file::{Scenario, VERSION};
pub use flashes::Flashes;
pub use gallery::{Exhibit, gallery};
pub use group::{Group, GroupHandling, GroupProfile, Shape};
pub use level::Architecture;
pub use member::Member;
pub use origin::Origin;
pub use plugin::ScenarioPlugin;
pub use scenery::{Cells, Door, Material, Paint, Passage, TerrainRow};
pub use script::{Script, TICKS_PER_SECOND};
pub use simulation::Simulation;
pub use solid::{Side, Solid};
