//! Buildings, moving walls and timed gates.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::Cells;
use super::error::{Checked, ensure, positive};
use crate::Obstacle;
use crate::grid::{Area, Grid};

/// An [`Obstacle`] that may slide, or come and go.
#[derive(Component, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Barrier {
    /// Where it is at first.
    pub area: Cells,
    /// The holders of any of these keys may pass.
    #[serde(default)]
    pub keys: u32,
    /// Makes it move back and forth.
    pub slide: Option<Slide>,
    /// Makes it open and close.
    pub gate: Option<Gate>,
    /// How many seconds into its cycle it is at the start.
    #[serde(default)]
    pub phase: f32,
}

/// A movement there and back again.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Slide {
    /// How far, in cells.
    pub by: IVec2,
    /// How long one way takes.
    pub seconds: f32,
}

/// A cycle that begins with closing.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Gate {
    /// Seconds for which it is closed.
    pub closed: f32,
    /// Seconds for which it is open.
    pub open: f32,
}

impl Barrier {
    pub(super) fn check(&self, grid: &Grid) -> Checked {
        self.area.on(grid, "area")?;
        if let Some(Slide { by, seconds }) = self.slide {
            let Cells(x, y, width, height) = self.area;
            Cells(x.saturating_add(by.x), y.saturating_add(by.y), width, height).on(grid, "slide.by")?;
            positive("slide.seconds", seconds, 1e6)?;
        }
        if let Some(Gate { closed, open }) = self.gate {
            positive("gate.closed", closed, 1e6)?;
            positive("gate.open", open, 1e6)?;
        }
        // A capture adds the time that has passed, so there is no upper limit.
        let phase = self.phase;
        ensure(
            phase.is_finite() && phase >= 0.0,
            "phase",
            format_args!("it is {phase}, but must be finite and 0 or more"),
        )
    }

    /// The barrier that starts as this one is after some time.
    pub(super) fn after(&self, seconds: f64) -> Self {
        let time = seconds + f64::from(self.phase);
        // Whole cycles are dropped, since a small `f32` is more exact. Two cycles need never end together.
        let phase = match (self.slide, self.gate) {
            (None, None) => 0.0,
            (Some(slide), None) => time % (2.0 * f64::from(slide.seconds)),
            (None, Some(gate)) => time % f64::from(gate.closed + gate.open),
            (Some(_), Some(_)) => time,
        };
        Self { phase: phase as f32, ..*self }
    }

    /// The cells that it covers at a time, unless it is open then.
    pub(super) fn area_at(&self, seconds: f64) -> Option<Area> {
        let time = seconds + f64::from(self.phase);
        let shift = self.slide.map_or(IVec2::ZERO, |slide| {
            let share = 1.0 - (time / f64::from(slide.seconds) % 2.0 - 1.0).abs();
            (slide.by.as_dvec2() * share).round().as_ivec2()
        });
        let closed = self.gate.is_none_or(|gate| time % f64::from(gate.closed + gate.open) < f64::from(gate.closed));
        let Area { min, max } = self.area.area();
        closed.then(|| Area { min: min.saturating_add(shift), max: max.saturating_add(shift) })
    }

    /// The components that it has at a time, unless it is open then.
    pub(super) fn obstacle_at(&self, seconds: f64) -> Option<(Obstacle, Transform)> {
        self.area_at(seconds).map(|area| {
            let size = area.size().as_vec2();
            let centre = area.min.as_vec2() + size / 2.0;
            (Obstacle::door(size, self.keys), Transform::from_translation(centre.extend(0.0)))
        })
    }
}
