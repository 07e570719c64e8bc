//! Crowd pathfinding and avoidance for Bevy.
//!
//! Spawn a [`NavGrid`], spawn [`Agent`]s and give them [`Destination`]s. The plugin finds their
//! routes under a budget, keeps them apart and out of walls, and moves their `Transform`s.
//!
//! # A first crowd
//!
//! ```
//! use bevy::{prelude::*, time::TimeUpdateStrategy};
//! use throng::prelude::*;
//!
//! let mut app = App::new();
//! app.add_plugins((MinimalPlugins, ThrongPlugin::default()));
//!
//! let mut grid = Grid::new(30, 20)?;
//! grid.paint(Area::new(15, 0, 1, 14), Terrain::WALL);
//! app.world_mut().spawn(NavGrid::new(grid));
//! for cell in Area::new(2, 2, 5, 5).cells() {
//!     let start = Transform::from_translation(cell.as_vec2().extend(0.0));
//!     app.world_mut().spawn((Agent::new(0.4, 5.0), start, Destination::point(vec2(24.0, 5.0))));
//! }
//!
//! // A game calls `app.run()`. This runs 30 seconds at once, a tick to each update.
//! app.insert_resource(TimeUpdateStrategy::FixedTimesteps(1));
//! (0..30 * 64).for_each(|_| app.update());
//! let world = app.world_mut();
//! assert!(world.query::<&AgentState>().iter(world).all(|&state| state == AgentState::Arrived));
//! # Ok::<(), throng::grid::GridError>(())
//! ```
//!
//! # The pieces
//!
//! | To | Use |
//! |---|---|
//! | Make a map | [`Grid`](grid::Grid) from a closure; [`maps`] for text, images and files |
//! | Bake a 3D level | [`maps::level`] for triangles and files; `meshes::Level` for Bevy's meshes |
//! | Put it in the world, edit it, ask about it | [`NavGrid`]; [`OnGrid`] where there are several |
//! | Add buildings of any shape, doors and ladders | [`Obstacle`], [`TimedDoor`], [`Link`](grid::Link) |
//! | Describe a unit | [`Agent`], with a [`Profile`](grid::Profile) of its costs and keys |
//! | Have it face, or drive like a vehicle | [`Facing`], [`RotateToFacing`], [`Handling`] |
//! | Give orders | [`Destination`], [`GroupOrder`] |
//! | Fight | [`Team`], [`Destination::within`], [`Destination::away_from`]; [`Nearby`] finds targets |
//! | Stop a unit | [`HoldPosition`], [`Paused`], or remove its [`Destination`] |
//! | See what it is doing | [`AgentState`], [`Velocity`], [`Journey`]; [`Walker::reason`] says why |
//! | React, with observers | [`OrderEnded`], [`LinkEntered`], [`DoorMoved`], [`Rejected`] |
//! | Knock it back, or let a player steer it | [`Push`], [`Steered`] |
//! | Move the body yourself | [`VelocityOnly`], [`Kinematic`] |
//! | Tune and measure | [`Settings`], [`PointOfInterest`], [`Stats`], [`PathScheduler`] |
//! | Save, roll back, and play in lockstep | [`snapshot`], [`state_hash`] |
//!
//! Agents, orders, obstacles and a [`NavGrid`]'s queries are in the world's units, and a *point* is
//! a `Vec2` of the two coordinates of the grid's [`Plane`], or [a translation](Point). A [`Grid`](grid::Grid), with its areas
//! and links, is in cells, and so are the modules that the plugin is built on: [`grid`], [`search`]
//! and [`avoidance`]. Those can also be used without an `App`.
//!
//! # The tick
//!
//! [`ThrongPlugin`] runs the stages of [`ThrongSystems`] once in each `FixedUpdate`. Give orders
//! from any schedule; in `FixedUpdate`, do so before [`ThrongSystems::Request`] and read the results
//! after [`ThrongSystems::Move`]. Events are triggered after the last stage.
//!
//! A goal in plain sight needs no search. Other searches run between ticks, and their routes are
//! collected in the next tick, or later if there is a queue. Budgets count work rather than time, so
//! the same orders at the same ticks give the same positions, however fast the machine is.
//!
//! # Cargo features
//!
//! The default feature builds the `throng` program, so a game sets `default-features = false`.
//!
//! | Feature | Adds |
//! |---|---|
//! | `formats` | Tiled, LDtk, PNG, glTF and OBJ in [`maps`] |
//! | `assets` | `formats`, and the `asset` module: maps through the asset server, with hot reload |
//! | `meshes` | The `meshes` module: levels baked from Bevy's meshes |
//! | `gizmos` | The `gizmos` module: debug drawing |
//! | `renderer` | `gizmos`, and just enough of Bevy to draw the examples in a window or a browser |
//! | `cli` | `formats`, and the `throng` program without its window |
//! | `sim` (default) | All of those, and the window |

mod agent;
#[cfg(feature = "assets")]
pub mod asset;
pub mod avoidance;
mod crowd;
mod entity_bits;
#[cfg(feature = "gizmos")]
pub mod gizmos;
pub mod grid;
pub mod lab;
pub mod maps;
#[cfg(feature = "meshes")]
pub mod meshes;
mod nearby;
mod orders;
mod path;
mod prefetch;
pub mod scenario;
mod scheduler;
pub mod search;
mod settings;
#[path = "save/mod.rs"]
pub mod snapshot;
mod tick;
mod world;

pub use agent::{
    AgentError, AgentState, Facing, Handling, HoldPosition, Kinematic, Outcome, Paused, Push, Reason, Rejected,
    RotateToFacing, Steered, Team, Velocity, VelocityOnly, Walker,
};
pub use avoidance::Drive;
pub use nearby::{Found, Hit, Nearby, Origin};
pub use orders::{Destination, Formation, GroupOrder, OrderEnded};
pub use path::{EndCrossing, Journey, LinkEntered};
pub use scheduler::{PathScheduler, Priority, SchedulerSettings, SchedulerTotals, SearchRecord};
pub use settings::{Settings, SettingsError};
pub use tick::{Avoidance, Stats, ThrongPlugin, ThrongSystems, state_hash};
pub use world::{
    Agent, AnyPoint, DoorMoved, DoorPhase, DoorState, MapAnchor, NavGrid, Obstacle, ObstacleShape, OnGrid, Plane,
    Point, PointOfInterest, TimedDoor,
};

/// What most games need.
pub mod prelude {
    #[cfg(feature = "assets")]
    pub use crate::asset::{MapAsset, MapAssetPlugin, MapHandle};
    #[cfg(feature = "gizmos")]
    pub use crate::gizmos::{ThrongGizmos, ThrongGizmosPlugin};
    pub use crate::grid::{Area, Grid, Ground, Link, Profile, Terrain};
    #[cfg(feature = "meshes")]
    pub use crate::meshes::{Level, LevelBaked, LevelPlugin, NotBaked};
    pub use crate::{
        Agent, AgentState, Destination, DoorMoved, DoorPhase, DoorState, Drive, EndCrossing, Facing, Formation,
        GroupOrder, Handling, HoldPosition, Kinematic, LinkEntered, MapAnchor, NavGrid, Nearby, Obstacle, OnGrid,
        OrderEnded, Outcome, Paused, Plane, PointOfInterest, Priority, Push, Rejected, RotateToFacing, Settings,
        Steered, Team, ThrongPlugin, ThrongSystems, TimedDoor, Velocity, VelocityOnly,
    };
}
