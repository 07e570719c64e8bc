//! What cells are made of, and what that means to each kind of unit.

use glam::IVec2;
use serde::{Deserialize, Serialize};

use super::{GridError, require};

/// A row of a grid's terrain table. Rows without a name here start out as plain ground.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Terrain(pub u8);

impl Terrain {
    /// Costs 1.
    pub const GROUND: Self = Self(0);
    /// Impassable.
    pub const WALL: Self = Self(1);
    /// Costs 0.5.
    pub const ROAD: Self = Self(2);
    /// Costs 5, and halves a walker's speed.
    pub const SWAMP: Self = Self(3);
    /// Impassable, unless a profile gives it a cost.
    pub const WATER: Self = Self(4);

    pub(super) fn default_ground(self) -> Ground {
        let (cost, pace) = match self {
            Self::WALL | Self::WATER => (f32::INFINITY, 1.0),
            Self::ROAD => (0.5, 1.0),
            Self::SWAMP => (5.0, 0.5),
            _ => (1.0, 1.0),
        };
        Ground { cost, pace }
    }
}

/// What a terrain does to routes and to walkers.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Ground {
    /// The cost of one cell's length of it: 0.1 to 100, or infinite for impassable.
    pub cost: f32,
    /// The share of its speed that a walker keeps on it: 0.01 to 1.
    pub pace: f32,
}

impl Ground {
    pub(super) fn check(self) -> Result<(), GridError> {
        check_cost(self.cost)?;
        require((0.01..=1.0).contains(&self.pace), "a terrain's pace", self.pace, "0.01 to 1")
    }
}

fn check_cost(cost: f32) -> Result<(), GridError> {
    let ok = (0.1..=100.0).contains(&cost) || cost == f32::INFINITY;
    require(ok, "a terrain's cost", cost, "0.1 to 100, or infinite")
}

/// How one kind of unit judges the map. Each distinct profile gets a planner of its own.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Profile {
    /// Costs that take the place of the table's.
    pub costs: Box<[(Terrain, f32)]>,
    /// The cost of each cell of height gained or lost.
    pub slope: f32,
    /// The greatest step in height between two cells side by side, if there is a limit. It keeps off
    /// the edge above a greater one.
    pub climb: Option<f32>,
    /// One bit for each team or key; see [`Grid::set_door`](super::Grid::set_door).
    pub keys: u32,
    /// Passes over everything on the map.
    pub flies: bool,
}

impl Profile {
    /// With its own cost for a terrain; infinite keeps it out.
    pub fn with_cost(mut self, terrain: Terrain, cost: f32) -> Self {
        self.costs = [&self.costs[..], &[(terrain, cost)]].concat().into();
        self
    }

    /// With more keys.
    pub fn with_keys(mut self, keys: u32) -> Self {
        self.keys |= keys;
        self
    }

    /// Unable to go up or down a step of more than this height, in cells.
    pub fn with_climb(self, height: f32) -> Self {
        Self { climb: Some(height), ..self }
    }

    /// Passing over everything on the map. Give a flyer [`layers`](crate::Agent::layers) of its own too.
    pub fn flying(self) -> Self {
        Self { flies: true, ..self }
    }

    /// Refuses costs that no search could use.
    pub fn check(&self) -> Result<(), GridError> {
        self.costs.iter().try_for_each(|&(_, cost)| check_cost(cost))?;
        let climb = self.climb.unwrap_or(0.0);
        require(climb >= 0.0, "the greatest climb", climb, "0 or more")?;
        require((0.0..=1000.0).contains(&self.slope), "the slope penalty", self.slope, "0 to 1000")
    }
}

/// A way between two cells that is not walked: a ladder, a jump, a teleporter.
// Snapshots store it, so its fields keep their names and meanings.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Link {
    /// Where it is entered.
    pub from: IVec2,
    /// Where it leads.
    pub to: IVec2,
    /// Whether it also leads back.
    pub two_way: bool,
    /// Its cost to a route, in cells of plain ground.
    pub cost: f32,
    /// How long a crossing takes.
    pub seconds: f32,
    /// How many may be on it at once, all going one way. The rest queue.
    #[serde(default = "Link::usual_capacity")]
    pub capacity: u32,
    /// Only the holders of any of these keys may take it, unless there are none.
    #[serde(default)]
    pub keys: u32,
    /// The widest body that may take it, in cells.
    #[serde(default = "Link::any_width")]
    pub max_width: u32,
}

impl Link {
    fn usual_capacity() -> u32 {
        1
    }

    fn any_width() -> u32 {
        u32::MAX
    }

    /// An instant link from one cell to another, for anybody, one at a time. It costs as much as one step.
    pub fn one_way(from: IVec2, to: IVec2) -> Self {
        let (capacity, max_width) = (Self::usual_capacity(), Self::any_width());
        Self { from, to, two_way: false, cost: 1.0, seconds: 0.0, capacity, keys: 0, max_width }
    }

    /// The same, in both directions.
    pub fn two_way(from: IVec2, to: IVec2) -> Self {
        Self { two_way: true, ..Self::one_way(from, to) }
    }

    pub(super) fn check(&self) -> Result<(), GridError> {
        require((0.0..=1e6).contains(&self.cost), "a link's cost", self.cost, "0 to 1,000,000")?;
        require(self.capacity > 0, "a link's capacity", 0.0, "at least 1")?;
        require(self.max_width > 0, "a link's greatest width", 0.0, "at least 1")?;
        require((0.0..=1e6).contains(&self.seconds), "a link's duration", self.seconds, "0 to 1,000,000")
    }
}

/// Names a [`Link`] within its grid.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct LinkId(pub u32);

impl LinkId {
    /// No link: in a level, the hop from a place to the same place elsewhere on the grid. Only routes in cells have it.
    pub const SEAM: Self = Self(u32::MAX);
}
