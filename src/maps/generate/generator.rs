//! Describes a level, checks the description, and picks the algorithm.

use rand::SeedableRng;
use serde::{Deserialize, Serialize};

use super::random::Random;
use super::{land, maze, rooms};
use crate::grid::{Area, Grid, GridError, Terrain, require};
use crate::maps::canvas::Canvas;

/// The sorts of level.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Kind {
    /// A maze of long, winding passages.
    Backtracker,
    /// A maze of many short dead ends.
    Prim,
    /// A maze of long, straight walls.
    Division,
    /// Rooms and pillared halls, joined by corridors.
    Rooms,
    /// Open land with roads, swamps, lakes and rocks.
    Terrain,
}

impl Kind {
    /// Every kind.
    pub const ALL: [Self; 5] = [Self::Backtracker, Self::Prim, Self::Division, Self::Rooms, Self::Terrain];

    /// Whether it is a maze, whose size is counted in rooms.
    pub fn is_maze(self) -> bool {
        !matches!(self, Self::Rooms | Self::Terrain)
    }
}

/// Describes a level. The same description gives the same grid on every machine.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Generator {
    /// The sort of level.
    pub kind: Kind,
    /// Width and height: a maze's in rooms, each a corridor wide with walls of one cell between
    /// them, and any other level's in cells.
    pub size: [u32; 2],
    /// Picks one level of all that fit the description.
    #[serde(default)]
    pub seed: u64,
    /// The width of passages and roads, 1 to 64 cells. Unless given, 1 in mazes and 4 elsewhere.
    #[serde(default)]
    pub corridor: Option<u32>,
    /// The share, 0 to 1, of the unneeded passages or roads that are made too.
    #[serde(default)]
    pub loops: f32,
}

/// The making of a level, to be watched step by step.
#[derive(Clone, Debug)]
pub struct Carving {
    /// The grid before the first stroke.
    pub start: Grid,
    /// Given to [`Grid::paint`] in order, these make the level.
    pub strokes: Vec<(Area, Terrain)>,
}

impl Generator {
    /// With seed 0, the usual corridors and no loops.
    pub fn new(kind: Kind, width: u32, height: u32) -> Self {
        Self { kind, size: [width, height], seed: 0, corridor: None, loops: 0.0 }
    }

    /// Makes the level.
    pub fn build(&self) -> Result<Grid, GridError> {
        let mut canvas = self.canvas()?;
        self.draw(&mut canvas);
        canvas.to_grid()
    }

    /// Records how [`build`](Self::build) makes the level.
    pub fn carve(&self) -> Result<Carving, GridError> {
        let mut canvas = self.canvas()?;
        let start = canvas.to_grid()?;
        canvas.strokes = Some(Vec::new());
        self.draw(&mut canvas);
        Ok(Carving { start, strokes: canvas.strokes.unwrap_or_default() })
    }

    fn corridor(&self) -> u32 {
        self.corridor.unwrap_or(if self.kind.is_maze() { 1 } else { 4 })
    }

    /// Checks the description, and makes what the level is drawn on.
    fn canvas(&self) -> Result<Canvas, GridError> {
        let corridor = self.corridor();
        require((1..=64).contains(&corridor), "the corridor width", corridor as f32, "1 to 64")?;
        require((0.0..=1.0).contains(&self.loops), "the share of loops", self.loops, "0 to 1")?;
        let shortest = self.size[0].min(self.size[1]);
        let [width, height] = if self.kind.is_maze() {
            require(shortest > 0, "a maze's side", 0.0, "at least 1 room")?;
            self.size.map(|rooms| u64::from(rooms) * u64::from(corridor + 1) + 1)
        } else {
            require(shortest >= corridor + 2, "a level's side", shortest as f32, "at least the corridor width plus 2")?;
            self.size.map(u64::from)
        };
        Canvas::new(width, height, if self.kind == Kind::Terrain { Terrain::GROUND } else { Terrain::WALL })
    }

    fn draw(&self, canvas: &mut Canvas) {
        let draw = match self.kind {
            Kind::Backtracker => maze::backtracker,
            Kind::Prim => maze::prim,
            Kind::Division => maze::division,
            Kind::Rooms => rooms::draw,
            Kind::Terrain => land::draw,
        };
        draw(canvas, self.corridor() as i32, self.loops, &mut Random::seed_from_u64(self.seed));
    }
}
