//! Builds a scenario's grid.

use super::error::{Blame, Checked, each, ensure};
use super::file::ONE_MAP;
use super::{Architecture, Scenario, ScenarioError};
use crate::grid::{Grid, Ground};
use crate::maps::level;
use crate::maps::{self, Selection};

impl Scenario {
    /// Its map, with everything on it that stands still.
    pub fn grid(&self) -> Result<Grid, ScenarioError> {
        self.unfolded()
            .and_then(|scenario| scenario.build_grid(scenario.architecture()?.as_ref()))
            .map_err(|error| error.locate(&self.origin))
    }

    pub(super) fn build_grid(&self, architecture: Option<&Architecture>) -> Checked<Grid> {
        let in_file = |error: maps::MapError| self.map.iter().fold(error, |error, file| error.in_file(file));
        let (key, mut grid) = match architecture {
            Some(Architecture { triangles, .. }) => {
                (self.map_key(), level::bake(triangles, &self.bake).map_err(in_file).blame(self.map_key())?)
            }
            None => self.bare_grid()?,
        };
        for (material, row) in &self.terrain {
            let old = grid.ground(material.terrain());
            let ground = Ground { cost: row.cost.unwrap_or(old.cost), pace: row.pace.unwrap_or(old.pace) };
            grid.set_ground(material.terrain(), ground).blame(format!("terrain.{material:?}").to_lowercase())?;
        }
        each("paint", &self.paint, |it| it.area.on(&grid, "area").map(|area| grid.paint(area, it.terrain.terrain())))?;
        // An editor may well be opened on solid rock, but nobody can be put there.
        if !self.groups.is_empty() && !grid.area().cells().any(|cell| grid.is_free(cell)) {
            let file = self.map.iter().map(|file| format!("{}: ", file.display())).collect::<String>();
            return Err(format!("{file}the map is all wall, so that agents have nowhere to stand")).blame(key);
        }
        each("door", &self.doors, |door| {
            ensure(door.keys != 0, "keys", "a door needs at least one key")?;
            door.area.on(&grid, "area").map(|area| grid.set_door(area, door.keys))
        })?;
        each("link", &self.links, |&link| grid.add_link(link.into()).map_err(ScenarioError::new))?;
        Ok(grid)
    }

    /// A bare map has no keys to name.
    pub(super) fn map_key(&self) -> &'static str {
        if self.origin.text.is_empty() || self.map.is_none() { "" } else { "map" }
    }

    /// The key that gives the map, and that map.
    fn bare_grid(&self) -> Checked<(&'static str, Grid)> {
        let selection = Selection { layer: self.layer.clone(), level: self.level.clone() };
        let stray = if self.layer.is_some() { "layer" } else { "level" };
        ensure(self.map.is_some() || selection == Selection::default(), stray, "it needs a `map` file")?;

        let (key, grid) = match (&self.map, &self.rows, self.size, &self.generator) {
            (Some(file), None, None, None) => (
                self.map_key(),
                maps::load_with(file, &selection).map(|grid| grid.with_layout(None)).map_err(ScenarioError::new),
            ),
            (None, Some(rows), None, None) => {
                let placed =
                    |error: maps::MapError| ScenarioError { line: error.line, ..ScenarioError::new(error.cause) };
                ("rows", maps::from_text(rows).map_err(placed))
            }
            (None, None, Some([width, height]), None) => ("size", Grid::new(width, height).map_err(ScenarioError::new)),
            (None, None, None, Some(generator)) => ("generator", generator.build().map_err(ScenarioError::new)),
            _ => return Err(ScenarioError::new(ONE_MAP)),
        };
        Ok((key, grid.map_err(|error| error.under(key))?))
    }
}
