//! What every later release reads of a snapshot.
//!
//! These are written as MessagePack with named fields, and so are the names of the plain enums that
//! they use. A new field needs a default. None may be renamed, or change its meaning.

use std::sync::Arc;

use glam::{IVec2, Vec2, Vec3};
use serde::{Deserialize, Serialize};

use crate::grid::{Layout, Link, Storeys};
pub(super) use crate::tick::{Crossing, Progress};
use crate::{AgentState, AnyPoint, DoorState, Handling, MapAnchor, ObstacleShape, Plane, Priority, Push, Settings};

/// The place of an entity in [`World::entities`]; `None` for one that was gone.
pub(super) type Reference = Option<u32>;

/// Translation, rotation and scale.
pub(super) type Place = (Vec3, [f32; 4], Vec3);

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

#[derive(Serialize, Deserialize)]
pub(super) struct World {
    /// As in a settings file.
    pub settings: Settings,
    pub tick: u64,
    /// The highest id that an agent has had.
    pub last_id: u32,
    pub counts: Counts,
    pub entities: Vec<Entity>,
}

/// The scheduler's work since the start.
#[derive(Serialize, Deserialize)]
pub(super) struct Counts {
    pub requests: u64,
    pub searches: u64,
    pub expansions: u64,
    pub cache_hits: u64,
    pub in_sight: u64,
    /// How many routes were waited for 0, 1, 2… ticks.
    pub waits: Vec<u64>,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Entity {
    pub transform: Option<Place>,
    /// Where that came to, if it had a parent.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub in_world: Option<Place>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub grid: Option<Box<Grid>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub agent: Option<Agent>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub destination: Option<Destination>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub obstacle: Option<Obstacle>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub interest_radius: Option<f32>,
    /// Empty, or the one grid that it names.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub on_grid: Vec<Reference>,
    #[serde(skip_serializing_if = "is_default")]
    pub holds_position: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub paused: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub velocity_only: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub disabled: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub team: Option<u8>,
    #[serde(skip_serializing_if = "is_default")]
    pub kinematic: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub steered: Option<Vec2>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub pushes: Vec<Push>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub facing: Option<Vec2>,
    /// The axis that is turned that way.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub forward: Option<Vec3>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub handling: Option<Handling>,
    /// The seconds that it takes to open, and how far it has got.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub door: Option<(f32, DoorState)>,
}

/// Without its obstacles. Cells are listed row by row.
#[derive(Serialize, Deserialize)]
pub(super) struct Grid {
    pub size: IVec2,
    pub origin: Vec2,
    /// The side of a cell; negative in y where rows run against the axis.
    pub scale: Vec2,
    pub plane: Plane,
    /// If it has both, they place it instead.
    #[serde(default)]
    pub layout: Option<Layout>,
    #[serde(default)]
    pub anchor: Option<MapAnchor>,
    #[serde(with = "serde_bytes")]
    pub terrain: Vec<u8>,
    /// The cost and pace of each terrain.
    pub grounds: Vec<(f32, f32)>,
    /// How many blocks lie on a cell, and for how many cells that holds.
    pub blocks: Vec<(u16, u32)>,
    /// Likewise, the keys of doors.
    pub doors: Vec<(u32, u32)>,
    pub heights: Option<Vec<f32>>,
    #[serde(default)]
    pub storeys: Option<Arc<Storeys>>,
    /// By id.
    pub links: Vec<Option<Link>>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Obstacle {
    pub size: Vec2,
    pub keys: u32,
    #[serde(default, skip_serializing_if = "is_default")]
    pub shape: ObstacleShape,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Agent {
    pub id: u32,
    pub radius: f32,
    pub speed: f32,
    pub weight: f32,
    pub layers: u8,
    #[serde(default, skip_serializing_if = "is_default")]
    pub profile: Profile,
    pub state: AgentState,
    pub velocity: Vec2,
    /// Its position and velocity in cells.
    pub in_cells: (Vec2, Vec2),
    #[serde(default, skip_serializing_if = "is_default")]
    pub progress: Progress,
}

#[derive(Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Profile {
    /// Terrains, and what they cost.
    pub costs: Vec<(u8, f32)>,
    pub slope: f32,
    #[serde(default)]
    pub climb: Option<f32>,
    pub keys: u32,
    pub flies: bool,
}

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Destination {
    /// Those not yet passed.
    pub stops: Vec<Stop>,
    pub range: f32,
    pub top_speed: f32,
    pub priority: Priority,
    pub exact: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub least_range: f32,
    #[serde(default, skip_serializing_if = "is_default")]
    pub edge_to_edge: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub line_of_fire: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub tag: u32,
    #[serde(default, skip_serializing_if = "is_default")]
    pub facing: Vec2,
    #[serde(default, skip_serializing_if = "is_default")]
    pub faces_goal: bool,
}

#[derive(Serialize, Deserialize)]
pub(super) enum Stop {
    Point(AnyPoint),
    Nearest(Vec<AnyPoint>),
    Target(Reference),
    Targets(Vec<Reference>),
}

/// The game's data, with what it may know the entities by.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Game {
    /// In the `postcard` encoding.
    #[serde(with = "serde_bytes")]
    pub data: Vec<u8>,
    /// A number that only the world that was saved has.
    pub origin: u64,
    /// `Entity::to_bits` of each of [`World::entities`].
    pub entities: Vec<u64>,
    /// Those of them whose name no other entity had.
    pub names: Vec<(u32, String)>,
}
