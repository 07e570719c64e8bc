//! The planners of one grid: those that its agents walk by, and drafts that only answer queries.
//!
//! A planner's landmarks depend on every repair that it has had. So a query never makes or repairs
//! one that agents use, or peers that asked different questions would fall out of step.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::stamps::Stamps;
use crate::grid::{Area, Grid, GridError, Kind, require};
use crate::search::{Planner, Recipe};

/// Each holds a copy of the map, so more than this is surely a mistake.
const MOST_PLANNERS: usize = 1024;
/// A draft that nobody has asked during this many edits is dropped, and so is the oldest of too many.
const MOST_MISSED: usize = 1024;
const MOST_DRAFTS: usize = 64;

#[derive(Clone, Default)]
pub(super) struct Planners {
    /// One for each class of agent, all as of the last tick.
    pub classes: Vec<Arc<Planner>>,
    /// The grid as they last read it.
    basis: Option<Grid>,
    drafts: Vec<Draft>,
}

/// A planner whose answers depend on the present grid alone.
#[derive(Clone)]
struct Draft {
    planner: Arc<Planner>,
    /// The grid's revision when it last caught up, and how many of its changes were complete then.
    revision: u64,
    seen: usize,
    /// The changes that have been taken from the grid since.
    missed: Vec<Area>,
}

/// What a snapshot needs to build a grid's planners again.
#[derive(Serialize, Deserialize)]
pub(super) struct Recipes {
    /// Only if the grid has been edited since.
    basis: Option<Grid>,
    classes: Vec<Recipe>,
}

fn serves(planner: &Planner, kind: &Kind) -> bool {
    planner.floor().kind() == kind
}

fn is_as_last_read(grid: &Grid, stamps: &Stamps) -> bool {
    grid.changes().is_empty() && stamps.foreseen().next().is_none()
}

impl Planners {
    /// The number of the planner for an agent, which is prepared now if need be.
    pub fn class_of(&mut self, grid: &mut Grid, kind: Kind) -> Result<u16, GridError> {
        if let Some(class) = self.classes.iter().position(|planner| serves(planner, &kind)) {
            return Ok(class as u16);
        }
        let kinds = self.classes.len() + 1;
        require(
            kinds <= MOST_PLANNERS,
            "the number of sizes, profiles and layers on a grid",
            kinds as f32,
            "at most 1,024",
        )?;
        if self.classes.is_empty() {
            self.basis = None;
            self.take_changes(grid);
        }
        let draft = self.draft(grid, &Stamps::default(), kind)?;
        let mut planner = self.drafts.remove(draft).planner;
        Arc::make_mut(&mut planner).add_landmarks();
        self.classes.push(planner);
        Ok(self.classes.len() as u16 - 1)
    }

    /// A planner that has seen every edit.
    pub fn current(&mut self, grid: &Grid, stamps: &Stamps, kind: Kind) -> Option<&Planner> {
        let class = self.classes.iter().position(|planner| serves(planner, &kind));
        if let Some(class) = class.filter(|_| is_as_last_read(grid, stamps)) {
            return Some(&self.classes[class]);
        }
        let draft = self.draft(grid, stamps, kind).ok()?;
        let planner = &mut self.drafts[draft].planner;
        // Until the first edit, its landmarks too depend on the grid alone.
        if grid.revision == 0 {
            Arc::make_mut(planner).add_landmarks();
        }
        Some(planner)
    }

    /// The index of a draft that is up to date.
    fn draft(&mut self, grid: &Grid, stamps: &Stamps, kind: Kind) -> Result<usize, GridError> {
        let known = self.drafts.iter().position(|draft| serves(&draft.planner, &kind));
        if known.is_none() {
            kind.profile.check()?;
            let (planner, revision) = match self.classes.iter().find(|planner| serves(planner, &kind)) {
                Some(planner) => (planner.clone(), u64::MAX),
                None => (Arc::new(Planner::without_landmarks(grid, kind)), grid.revision),
            };
            self.drafts.drain(..usize::from(self.drafts.len() == MOST_DRAFTS));
            self.drafts.push(Draft { planner, revision, seen: 0, missed: stamps.foreseen().collect() });
        }
        let index = known.unwrap_or(self.drafts.len() - 1);
        self.drafts[index].catch_up(grid);
        Ok(index)
    }

    /// For an edit that is not among the grid's changes.
    pub fn outdate_drafts(&mut self, grid: &mut Grid, area: Area) {
        grid.revision += 1;
        self.drafts.iter_mut().for_each(|draft| draft.missed.push(area));
        self.drafts.retain(|draft| draft.missed.len() <= MOST_MISSED);
    }

    /// Tells all of the doors that have opened or shut, which needs no repair.
    pub fn move_doors(&mut self, grid: &mut Grid, areas: &[Area]) {
        if !areas.is_empty() {
            areas.iter().for_each(|&area| self.outdate_drafts(grid, area));
            self.classes.iter_mut().for_each(|planner| Arc::make_mut(planner).move_doors(grid, areas));
            self.basis = None;
        }
    }

    /// Those of the grid's changes that have freed a cell since the classes read it.
    pub fn openings(&self, grid: &Grid) -> Vec<Area> {
        let is_freed = |cell| grid.is_free(cell) && self.basis.as_ref().is_some_and(|basis| !basis.is_free(cell));
        grid.changes().iter().copied().filter(|area| area.cells().any(is_freed)).collect()
    }

    /// Takes the grid's changes, with which the caller is to repair the classes.
    pub fn take_changes(&mut self, grid: &mut Grid) -> Vec<Area> {
        let changes = grid.drain_changes();
        if !changes.is_empty() || self.basis.is_none() {
            self.basis = Some(grid.clone());
            self.drafts.retain_mut(|draft| {
                let unseen = changes.iter().skip(std::mem::take(&mut draft.seen));
                draft.missed.extend(unseen.filter(|_| draft.revision != grid.revision));
                let is_needless = self.classes.iter().any(|it| serves(it, draft.planner.floor().kind()));
                !is_needless && draft.missed.len() <= MOST_MISSED
            });
        }
        changes
    }

    pub fn recipes(&self, grid: &Grid, stamps: &Stamps) -> Recipes {
        let basis = self.basis.clone().filter(|_| !is_as_last_read(grid, stamps));
        Recipes { basis, classes: self.classes.iter().map(|planner| planner.recipe()).collect() }
    }

    pub fn from_recipes(grid: &Grid, Recipes { basis, classes }: Recipes) -> Self {
        let basis = basis.unwrap_or_else(|| grid.clone());
        let classes = classes.into_iter().map(|recipe| Arc::new(Planner::from_recipe(&basis, recipe))).collect();
        Self { classes, basis: Some(basis), drafts: Vec::new() }
    }
}

impl Draft {
    fn catch_up(&mut self, grid: &Grid) {
        if std::mem::replace(&mut self.revision, grid.revision) != grid.revision {
            self.missed.extend(grid.changes().iter().skip(self.seen));
            let planner = Arc::make_mut(&mut self.planner);
            planner.drop_landmarks();
            planner.repair(grid, &std::mem::take(&mut self.missed));
        }
        // The last may yet grow.
        self.seen = grid.changes().len().saturating_sub(1);
    }
}
