//! The part of a scenario that stands still: its map, terrain table, doors and links.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::ScenarioError;
use super::error::{Checked, ensure};
use crate::grid::{Area, Grid, Link, Terrain};
use crate::{AnyPoint, NavGrid};

/// How far from the origin an area may reach. An obstacle's edges are `f32`s, which are exact up to here.
const MAX_REACH: i32 = 1_000_000;

/// A rectangle of cells as a file gives it: x, y, width and height.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Cells(pub i32, pub i32, pub i32, pub i32);

impl From<Area> for Cells {
    fn from(area: Area) -> Self {
        Self(area.min.x, area.min.y, area.size().x, area.size().y)
    }
}

impl Cells {
    /// The same cells.
    pub fn area(self) -> Area {
        Area::new(self.0, self.1, self.2, self.3)
    }

    /// The part of it that is on a map, which must not be nothing.
    pub(super) fn on(self, grid: &Grid, key: &str) -> Checked<Area> {
        let (area, size) = (self.area().intersection(grid.area()), grid.size());
        ensure(!self.area().is_empty(), key, "its width and height must be at least 1")?;
        ensure(!area.is_empty(), key, format_args!("it is outside the map of {}×{} cells", size.x, size.y))?;
        let is_near = self.area().min.min_element() >= -MAX_REACH && self.area().max.max_element() <= MAX_REACH;
        ensure(is_near, key, format_args!("its edges must be within ±{MAX_REACH}"))?;
        Ok(area)
    }
}

/// A [`Terrain`] by its name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Material {
    /// [`Terrain::GROUND`].
    Ground,
    /// [`Terrain::WALL`].
    Wall,
    /// [`Terrain::ROAD`].
    Road,
    /// [`Terrain::SWAMP`].
    Swamp,
    /// [`Terrain::WATER`].
    Water,
}

impl Material {
    pub(super) const ALL: [Self; 5] = [Self::Ground, Self::Wall, Self::Road, Self::Swamp, Self::Water];

    /// Its row of the table.
    pub fn terrain(self) -> Terrain {
        [Terrain::GROUND, Terrain::WALL, Terrain::ROAD, Terrain::SWAMP, Terrain::WATER][self as usize]
    }
}

/// A change to a terrain's [`Ground`](crate::grid::Ground). What is left out stays as it is.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct TerrainRow {
    /// See [`Ground::cost`](crate::grid::Ground::cost).
    pub cost: Option<f32>,
    /// See [`Ground::pace`](crate::grid::Ground::pace).
    pub pace: Option<f32>,
}

/// A rectangle of one terrain.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Paint {
    /// Where.
    pub area: Cells,
    /// What.
    pub terrain: Material,
}

/// Cells that admit only some.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Door {
    /// Where.
    pub area: Cells,
    /// One bit for each key; any of them opens it.
    pub keys: u32,
}

/// A [`Link`], of which only the ends must be given.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Passage {
    /// The cell where it is entered.
    pub from: IVec2,
    /// The cell that it leads to.
    pub to: IVec2,
    /// Whether it also leads back.
    #[serde(default)]
    pub two_way: bool,
    /// Its cost to a route; 1 unless given.
    pub cost: Option<f32>,
    /// How long a crossing takes.
    #[serde(default)]
    pub seconds: f32,
    /// How many may be on it at once; 1 unless given.
    pub capacity: Option<u32>,
    /// The keys of which any opens it, if it needs one.
    pub keys: Option<u32>,
    /// The widest body that may take it, in cells.
    pub max_width: Option<u32>,
}

impl From<Passage> for Link {
    fn from(Passage { from, to, two_way, cost, seconds, capacity, keys, max_width }: Passage) -> Self {
        let usual = Self::one_way(from, to);
        Self {
            two_way,
            seconds,
            cost: cost.unwrap_or(usual.cost),
            capacity: capacity.unwrap_or(usual.capacity),
            keys: keys.unwrap_or(usual.keys),
            max_width: max_width.unwrap_or(usual.max_width),
            ..usual
        }
    }
}

impl From<Link> for Passage {
    fn from(Link { from, to, two_way, cost, seconds, capacity, keys, max_width }: Link) -> Self {
        let usual = Link::one_way(from, to);
        let [capacity, keys, max_width] =
            [(capacity, usual.capacity), (keys, usual.keys), (max_width, usual.max_width)]
                .map(|(value, usual)| (value != usual).then_some(value));
        Self { from, to, two_way, cost: Some(cost), seconds, capacity, keys, max_width }
    }
}

/// Refuses a point that is off the map or not a number.
pub(super) fn check_point(grid: &Grid, point: &Vec2) -> Checked {
    grid.check_point(*point).map_err(ScenarioError::new)
}

/// The same for a point that may be in a level.
pub(super) fn check_place(grid: &NavGrid, &place: &AnyPoint) -> Checked {
    grid.check_place(place).map_err(ScenarioError::new)
}
