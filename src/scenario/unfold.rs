//! Unfolds a dungeon into an ordinary scenario, of rows, doors, links and errands.

use std::borrow::Cow;

use bevy::prelude::*;
use rand::SeedableRng;

use super::behaviour::{Errand, Stop};
use super::dungeon::{CORRIDOR, Level};
use super::error::{Blame, Checked, ensure, in_range};
use super::file::ONE_MAP;
use super::{Behaviour, Dice, Door, Dungeon, Group, Scenario};
use crate::grid::centre_of;
use crate::maps::to_text;
use crate::prelude::*;

/// The cells of rock between two levels.
const GAP: i32 = 2;
const GUARD_TEAM: u8 = 1;

impl Scenario {
    /// With its dungeon, if it has one, spelt out.
    pub(super) fn unfolded(&self) -> Checked<Cow<'_, Self>> {
        let Some(Dungeon { levels, guards }) = self.dungeon else { return Ok(Cow::Borrowed(self)) };
        ensure(self.rows.is_none(), "rows", ONE_MAP)?;
        in_range("dungeon.levels", levels, 1..=8)?;
        in_range("dungeon.guards", guards, 0.0..=0.5)?;
        let mut dice = Dice::seed_from_u64(self.seed);
        let levels: Checked<Vec<_>> = (0..levels).map(|number| Level::new(number, guards, &mut dice)).collect();
        self.with_levels(&levels.map_err(|error| error.under("dungeon"))?).map(Cow::Owned)
    }

    fn with_levels(&self, levels: &[Level]) -> Checked<Self> {
        let mut scenario = Self { dungeon: None, ..self.clone() };
        let height = levels.iter().map(|level| level.grid.size().y).max().unwrap_or_default();
        let mut width = 0;
        let mut place = |level: &Level| {
            let corner = IVec2::new(width, (height - level.grid.size().y) / 2);
            width += level.grid.size().x + GAP;
            corner
        };
        let corners: Vec<IVec2> = levels.iter().map(&mut place).collect();
        let mut grid = Grid::from_fn((width - GAP) as u32, height as u32, |_| Terrain::WALL).blame("dungeon")?;
        let (mut errands, mut guards) = (Vec::new(), Vec::new());

        for (number, (level, &corner)) in levels.iter().zip(&corners).enumerate() {
            for cell in level.grid.area().cells() {
                let terrain = if level.keys.contains(&cell) { Terrain::ROAD } else { level.grid.terrain(cell) };
                grid.paint(Area::cell(corner + cell), terrain);
            }
            for (key, door) in level.doors.iter().enumerate() {
                let area = Area { min: corner + door.min, max: corner + door.max }.into();
                scenario.doors.push(Door { area, keys: 1 << key });
            }
            let stairs = Link::one_way(corner + level.exit(), corners[(number + 1) % levels.len()] + level.entrance());
            scenario.links.push(stairs.into());
            let stops =
                (0..).zip(&level.keys).map(|(key, &cell)| Stop { at: centre_of(corner + cell), keys: 1 << key });
            errands.push(Errand { stops: stops.collect(), end: Some(centre_of(stairs.from)) });
            guards.extend(level.guards.iter().map(|&post| crate::AnyPoint::from(centre_of(corner + post))));
        }

        let first_room = Area::cell(corners[0] + levels[0].entrance()).grown(CORRIDOR / 2);
        for group in scenario.groups.iter_mut().filter(|it| it.behaviour == Some(Behaviour::Errands(Vec::new()))) {
            group.behaviour = Some(Behaviour::Errands(errands.clone()));
            group.area = group.area.or(group.count.map(|_| first_room.into()));
        }
        if !guards.is_empty() {
            scenario.groups.push(Group { starts: guards, hold: true, team: GUARD_TEAM, ..default() });
        }
        Ok(Self { rows: Some(to_text(&grid)), ..scenario })
    }
}
