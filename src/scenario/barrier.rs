//! Buildings, moving walls and timed gates.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::Cells;
use super::error::{Checked, ensure, in_range, positive};
use crate::grid::{Area, Grid, direction};
use crate::{Obstacle, ObstacleShape};

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// An [`Obstacle`] that may slide, or come and go.
#[derive(Component, Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Barrier {
    /// The box that it fills at first. A polygon has none.
    #[serde(default, skip_serializing_if = "is_default")]
    pub area: Cells,
    /// What fills it, or a polygon's corners on the map.
    #[serde(default, skip_serializing_if = "is_default")]
    pub shape: ObstacleShape,
    /// How far it is turned about its middle, in degrees from +x towards +y.
    #[serde(default, skip_serializing_if = "is_default")]
    pub rotation: f32,
    /// The holders of any of these keys may pass.
    #[serde(default)]
    pub keys: u32,
    /// Makes it a [door](crate::TimedDoor) that takes this many seconds to open.
    #[serde(default)]
    pub opens_in: Option<f32>,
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
        if let ObstacleShape::Polygon(corners) = &self.shape {
            ensure(is_default(&self.area), "area", "a polygon's corners place it, so it takes none")?;
            ensure(corners.len() >= 3, "shape", "a polygon needs at least 3 corners")?;
            ensure(corners.iter().all(|corner| corner.is_finite()), "shape", "a polygon's corners must be numbers")?;
            self.bounds().on(grid, "shape")?;
        } else {
            self.area.on(grid, "area")?;
        }
        ensure(self.rotation.is_finite(), "rotation", "it must be a number")?;
        self.opens_in.map_or(Ok(()), |seconds| in_range("opens_in", seconds, 0.0..=1e6))?;
        if let Some(Slide { by, seconds }) = self.slide {
            let Cells(x, y, width, height) = self.bounds();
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
        Self { phase: phase as f32, ..self.clone() }
    }

    /// The cells round it before it is turned.
    fn bounds(&self) -> Cells {
        let ObstacleShape::Polygon(corners) = &self.shape else { return self.area };
        let [min, max] = [Vec2::min, Vec2::max].map(|pick| corners.iter().copied().reduce(pick).unwrap_or_default());
        Area { min: min.floor().as_ivec2(), max: max.ceil().as_ivec2() }.into()
    }

    /// Its obstacle, whose origin is its middle.
    pub(super) fn obstacle(&self) -> Obstacle {
        let obstacle = match &self.shape {
            ObstacleShape::Polygon(corners) => Obstacle::polygon(corners.iter().map(|corner| corner - self.middle())),
            shape => Obstacle { shape: shape.clone(), ..Obstacle::new(self.area.area().size().as_vec2()) },
        };
        obstacle.with_keys(self.keys)
    }

    fn middle(&self) -> Vec2 {
        let area = self.bounds().area();
        area.min.as_vec2() + area.size().as_vec2() / 2.0
    }

    /// Where it is at a time, unless it is open then.
    pub(super) fn place_at(&self, seconds: f64) -> Option<Transform> {
        let time = seconds + f64::from(self.phase);
        let shift = self.slide.map_or(Vec2::ZERO, |slide| {
            let share = 1.0 - (time / f64::from(slide.seconds) % 2.0 - 1.0).abs();
            (slide.by.as_dvec2() * share).round().as_vec2()
        });
        let closed = self.gate.is_none_or(|gate| time % f64::from(gate.closed + gate.open) < f64::from(gate.closed));
        let half_turn =
            if self.rotation == 0.0 { Vec2::X } else { direction(f64::from(self.rotation) / 2.0).as_vec2() };
        let rotation = Quat::from_xyzw(0.0, 0.0, half_turn.y, half_turn.x);
        closed.then(|| Transform::from_translation((self.middle() + shift).extend(0.0)).with_rotation(rotation))
    }
}
