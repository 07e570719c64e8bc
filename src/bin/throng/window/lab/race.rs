//! The lab's level, and the race on it.

use bevy::math::IVec2;
use throng::grid::{Area, Grid, GridError, Profile, Terrain};
use throng::lab::search::Classic;
use throng::maps::generate::{Generator, Kind};
use throng::search::Planner;

use super::racer::{Entry, RADIUS, Racer};

/// How long a level takes to carve, whatever its size.
const CARVING_SECONDS: f32 = 4.0;
pub(super) const STEPS_PER_SECOND: f32 = 400.0;
/// The searches that race at first, left and right.
pub(super) const RIVALS: [Entry; 2] = [Entry::of(Classic::Astar), Entry::of(Classic::DstarLite)];

/// The choices from which a level is generated.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Recipe {
    pub kind: Kind,
    /// In cells, for mazes too.
    pub width: u32,
    pub corridor: u32,
    pub loops: f32,
    pub seed: u64,
}

impl Recipe {
    pub const DEFAULT: Self = Self { kind: Kind::Prim, width: 50, corridor: 3, loops: 0.25, seed: 1 };

    pub fn generator(self, size: [u32; 2]) -> Generator {
        let Self { kind, corridor, loops, seed, .. } = self;
        let size = size.map(|cells| if kind.is_maze() { (cells - 1) / (corridor + 1) } else { cells });
        Generator { kind, size, seed, corridor: Some(corridor), loops }
    }
}

/// A level in the making.
pub(super) struct Carver {
    strokes: std::vec::IntoIter<(Area, Terrain)>,
    per_second: f32,
}

pub struct Lab {
    pub(super) recipe: Recipe,
    pub(super) grid: Grid,
    /// The area that the view has yet to take up.
    pub(super) undrawn: Option<Area>,
    pub(super) carver: Option<Carver>,
    pub(super) planner: Planner,
    /// The start and the goal.
    pub(super) ends: [IVec2; 2],
    pub(super) racers: [Racer; 2],
    pub running: bool,
    pub(super) steps_per_second: f32,
    /// The part of a step that is left over from the last frame.
    owed: f32,
}

impl Lab {
    pub fn new() -> Result<Self, GridError> {
        let grid = Grid::new(1, 1)?;
        let (planner, ends) = (Planner::new(&grid, RADIUS, &Profile::default()), [IVec2::ZERO; 2]);
        let mut lab = Self {
            recipe: Recipe::DEFAULT,
            racers: RIVALS.map(|entry| Racer::new(entry, &planner, ends)),
            grid,
            undrawn: None,
            carver: None,
            planner,
            ends,
            running: true,
            steps_per_second: STEPS_PER_SECOND,
            owed: 0.0,
        };
        lab.carve().map(|()| lab)
    }

    /// Begins a new level, taller than it is wide, since two stand side by side.
    pub(super) fn carve(&mut self) -> Result<(), GridError> {
        let carving = self.recipe.generator([self.recipe.width, self.recipe.width * 5 / 4]).carve()?;
        let per_second = carving.strokes.len() as f32 / CARVING_SECONDS;
        self.carver = Some(Carver { strokes: carving.strokes.into_iter(), per_second });
        (self.undrawn, self.grid, self.running) = (Some(carving.start.area()), carving.start, true);
        Ok(())
    }

    pub fn pass_time(&mut self, seconds: f32) {
        if self.running {
            self.owed += seconds * self.carver.as_ref().map_or(self.steps_per_second, |carver| carver.per_second);
            self.step(self.owed as usize);
            self.owed = self.owed.fract();
        }
    }

    /// Takes some strokes of the carving, or else some expansions of both searches.
    pub fn step(&mut self, steps: usize) {
        let Some(mut carver) = self.carver.take() else {
            return self.racers.iter_mut().for_each(|racer| racer.advance(&self.planner, steps));
        };
        carver.strokes.by_ref().take(steps).for_each(|(area, terrain)| self.lay(area, terrain));
        self.carver = Some(carver).filter(|carver| carver.strokes.len() > 0);
        if self.carver.is_none() {
            self.grid.take_changes();
            self.planner = Planner::new(&self.grid, RADIUS, &Profile::default());
            self.ends = [1, 7].map(|eighths| {
                let free = self.grid.area().cells().filter(|&cell| self.grid.is_free(cell));
                free.min_by_key(|cell| cell.distance_squared(self.grid.size() * eighths / 8)).unwrap_or_default()
            });
            self.restart();
        }
    }

    pub fn restart(&mut self) {
        self.racers = self.racers.each_ref().map(|racer| Racer::new(racer.entry, &self.planner, self.ends));
    }

    fn lay(&mut self, area: Area, terrain: Terrain) {
        self.grid.paint(area, terrain);
        self.undrawn = Some(self.undrawn.map_or(area, |undrawn| undrawn.union(area)));
    }

    /// Paints cells, but for the ends, and has both searches plan again.
    pub(super) fn draw(&mut self, cells: impl Iterator<Item = IVec2>, terrain: Terrain) {
        for cell in cells {
            if !self.ends.contains(&cell) && self.grid.terrain(cell) != terrain {
                self.lay(Area::cell(cell), terrain);
            }
        }
        let changes = self.grid.take_changes();
        if let Some(edited) = changes.iter().copied().reduce(Area::union) {
            self.planner.repair(&self.grid, &changes);
            self.replan(edited);
        }
    }

    pub(super) fn move_end(&mut self, end: usize, cell: IVec2) {
        if self.grid.is_free(cell) && self.ends[end] != cell {
            self.ends[end] = cell;
            self.replan(Area::default());
        }
    }

    fn replan(&mut self, edited: Area) {
        self.racers.iter_mut().for_each(|racer| racer.replan(&self.planner, self.ends, edited));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::window::lab::racer::ALGORITHMS;

    #[test]
    fn every_level_ends_in_a_race_that_all_finish() -> Result<(), GridError> {
        let mut lab = Lab::new()?;
        for (kind, (algorithm, name)) in Kind::ALL.into_iter().cycle().zip(ALGORITHMS) {
            (lab.recipe.kind, lab.racers[0].entry.algorithm) = (kind, algorithm);
            lab.carve()?;
            (0..2).for_each(|_| lab.step(1_000_000));
            let least = lab.ends[0].as_vec2().distance(lab.ends[1].as_vec2());
            assert!(least > 10.0 && lab.racers.iter().all(|it| it.length() >= Some(least)), "{name} in {kind:?}");
        }
        Ok(())
    }

    #[test]
    fn after_a_wall_dstar_lite_finds_as_short_a_route_with_less_work() -> Result<(), GridError> {
        let mut lab = Lab::new()?;
        (0..2).for_each(|_| lab.step(1_000_000));
        let on_the_way = throng::grid::cell_of(lab.racers[1].route.as_ref().expect("it has ended")[3]);
        lab.draw([on_the_way].into_iter(), Terrain::WALL);
        lab.step(1_000_000);
        let [astar, dstar] =
            lab.racers.each_ref().map(|it| (it.length().expect("there is a way"), it.stats.expansions));
        assert!((astar.0 - dstar.0).abs() < 0.01 && dstar.1 * 2 < astar.1, "{astar:?} {dstar:?}");
        Ok(())
    }
}
