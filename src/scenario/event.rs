//! Changes to the map, and pushes, that happen once.

use bevy::math::Vec2;
use serde::{Deserialize, Serialize};

use super::Cells;
use super::error::{Checked, amount, ensure, in_range};
use crate::Push;
use crate::grid::Grid;

/// A change to the map, or a push.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Event {
    /// When, in seconds.
    pub at: f32,
    /// Cells to block.
    pub block: Option<Cells>,
    /// Cells to open.
    pub clear: Option<Cells>,
    /// Whom to push, and how.
    #[serde(default)]
    pub push: Option<Shove>,
}

/// A [`Push`] for each agent in an area.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Shove {
    /// Where their centres are when it begins.
    pub area: Cells,
    /// How far it takes them.
    pub by: Vec2,
    /// How long that takes.
    pub seconds: f32,
    /// How.
    #[serde(default)]
    pub kind: ShoveKind,
}

/// The kinds of [`Push`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum ShoveKind {
    /// [`Push::knock_back`].
    #[default]
    KnockBack,
    /// [`Push::dash`].
    Dash,
    /// [`Push::drift`].
    Drift,
}

impl Shove {
    fn check(&self, grid: &Grid) -> Checked {
        self.area.on(grid, "push.area")?;
        in_range("push.by", self.by.length(), 0.0..=1e6)?;
        in_range("push.seconds", self.seconds, 1e-3..=1e6)
    }

    pub(super) fn push(&self) -> Push {
        match self.kind {
            ShoveKind::KnockBack => Push::knock_back(self.by, self.seconds),
            ShoveKind::Dash => Push::dash(self.by, self.seconds),
            ShoveKind::Drift => Push::drift(self.by / self.seconds, self.seconds),
        }
    }
}

impl Event {
    pub(super) fn check(&self, grid: &Grid) -> Checked {
        amount("at", self.at)?;
        let kinds = [self.block.is_some(), self.clear.is_some(), self.push.is_some()].into_iter().filter(|&it| it);
        ensure(kinds.count() == 1, "", "an event needs exactly one of `block`, `clear` and `push`")?;
        self.push.iter().try_for_each(|shove| shove.check(grid))?;
        self.block.map(|cells| cells.on(grid, "block")).transpose()?;
        self.clear.map(|cells| cells.on(grid, "clear")).transpose().map(drop)
    }
}
