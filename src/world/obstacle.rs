//! What a game puts on a grid besides agents.

use std::sync::Arc;

use bevy::prelude::*;
use glam::{DAffine2, DVec2};
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::Footprint;
use crate::grid::{Area, GridError, Outline, require};

/// An edge that is this near the line between two cells does not claim the outer one.
const SLACK: f64 = 0.01;

/// Blocks every cell that a shape overlaps, for as long as it is there: a building, a gate, a moving wall.
///
/// The shape is moved, turned and scaled by the `Transform`, and by those of its parents. In a level it blocks the
/// floor that it is on or just above.
#[derive(Component, Reflect, Clone, Debug, PartialEq, Serialize, Deserialize)]
#[reflect(Component, Clone)]
#[require(Transform, Footprint)]
pub struct Obstacle {
    /// Width and depth, in the world's units.
    pub size: Vec2,
    /// Agents whose [`Profile`](crate::grid::Profile) has any of these keys may pass.
    pub keys: u32,
    /// What fills that size.
    pub shape: ObstacleShape,
}

/// The shape of an [`Obstacle`], centred on its `Transform`.
// Snapshots store it, so its variants keep their names and meanings.
#[derive(Reflect, Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[reflect(opaque, Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum ObstacleShape {
    /// A rectangle.
    #[default]
    Box,
    /// A circle, or an ellipse if the sides differ.
    Circle,
    /// A rectangle whose shorter sides are half circles.
    Capsule,
    /// Its corners in order, whatever the size. It need not be convex.
    Polygon(Arc<[Vec2]>),
}

impl Obstacle {
    /// A box that blocks everybody.
    pub fn new(size: Vec2) -> Self {
        Self::door(size, 0)
    }

    /// A box that admits the holders of any of `keys`.
    pub fn door(size: Vec2, keys: u32) -> Self {
        Self { size, keys, shape: ObstacleShape::Box }
    }

    /// A disc.
    pub fn circle(radius: f32) -> Self {
        Self { shape: ObstacleShape::Circle, ..Self::new(Vec2::splat(2.0 * radius)) }
    }

    /// Two half circles that are `length` apart along the plane's second axis, as in Bevy's `Capsule2d`.
    pub fn capsule(radius: f32, length: f32) -> Self {
        Self { shape: ObstacleShape::Capsule, ..Self::new(vec2(0.0, length) + 2.0 * radius) }
    }

    /// From at least three corners, in order.
    pub fn polygon(corners: impl IntoIterator<Item = Vec2>) -> Self {
        Self { shape: ObstacleShape::Polygon(corners.into_iter().collect()), ..Self::new(Vec2::ZERO) }
    }

    /// Admitting the holders of any of `keys`.
    pub fn with_keys(self, keys: u32) -> Self {
        Self { keys, ..self }
    }

    pub(crate) fn check(&self) -> Result<(), GridError> {
        let check = |what, point: Vec2| {
            point.to_array().into_iter().try_for_each(|it| require(it.is_finite(), what, it, "a finite number"))
        };
        if let ObstacleShape::Polygon(corners) = &self.shape {
            require(corners.len() >= 3, "the number of an obstacle's corners", corners.len() as f32, "at least 3")?;
            corners.iter().try_for_each(|&corner| check("an obstacle's corner", corner))?;
        }
        check("an obstacle's side", self.size)
    }

    /// In its own space.
    pub(crate) fn outline(&self) -> Outline {
        let size = self.size.abs().as_dvec2();
        let centred = |outline: Outline| outline.moved(DAffine2::from_translation(-size / 2.0));
        match &self.shape {
            ObstacleShape::Box => centred(Outline::rectangle(size)),
            ObstacleShape::Circle => centred(Outline::ellipse(size)),
            ObstacleShape::Capsule => centred(Outline::capsule(size)),
            ObstacleShape::Polygon(corners) => {
                Outline { points: corners.iter().map(|corner| corner.as_dvec2()).collect(), closed: true }
            }
        }
    }

    /// The cells of a `map` that it covers, as areas that do not overlap.
    pub(crate) fn cells(&self, to_cells: DAffine2, map: Area) -> SmallVec<Area, 1> {
        let mut areas = SmallVec::<Area, 1>::new();
        if !to_cells.is_finite() || self.check().is_err() {
            return areas;
        }
        let [a, b] =
            [to_cells.x_axis * f64::from(self.size.x), to_cells.y_axis * f64::from(self.size.y)].map(DVec2::abs);
        if self.shape == ObstacleShape::Box && a.min(b).max_element().max(a.min_element()).max(b.min_element()) < SLACK
        {
            let (centre, half) = (to_cells.translation, ((a + b) / 2.0 - SLACK).max(DVec2::ZERO));
            let area = Area::spanning((centre - half).as_vec2(), (centre + half).as_vec2()).intersection(map);
            areas.extend((!area.is_empty()).then_some(area));
            return areas;
        }
        let (outline, mut runs) = (self.outline().moved(to_cells), Vec::new());
        let bounds = outline.bounds().intersection(map);
        for y in bounds.min.y..bounds.max.y {
            outline.cover_row(y, |run| runs.extend(Some(run.intersection(map)).filter(|run| !run.is_empty())));
            runs.sort_unstable_by_key(|run| run.min.x);
            runs.dedup_by(|next, run| (next.min.x <= run.max.x).then(|| *run = run.union(*next)).is_some());
            runs.drain(..).for_each(|run| add_row(&mut areas, run));
        }
        areas
    }
}

/// Adds a run of cells, to the last area if it lies just under that.
pub(super) fn add_row(areas: &mut SmallVec<Area, 1>, run: Area) {
    match areas.last_mut() {
        Some(above) if (above.min.x, above.max) == (run.min.x, run.max.with_y(run.min.y)) => above.max.y += 1,
        _ => areas.push(run),
    }
}

/// Turns on level of detail. Once there is any, walkers outside all of them are moved on every
/// eighth tick only, and pass through each other. They still keep out of walls, and arrive.
#[derive(Component, Reflect, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[reflect(Component)]
#[require(Transform)]
pub struct PointOfInterest {
    /// How far round its `Transform` agents get full care, in the world's units.
    pub radius: f32,
}

impl PointOfInterest {
    pub(crate) fn check(&self) -> Result<(), GridError> {
        require(self.radius >= 0.0, "the radius of interest", self.radius, "0 or more")
    }
}
