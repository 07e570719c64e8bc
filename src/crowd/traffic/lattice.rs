//! A floor as the traffic sees it: in squares of the grid's [grain](crate::grid::Grid::grain), which are its units.

use bevy::prelude::*;

use crate::grid::{Area, Floor, cell_of, centre_of};

/// Its methods are those of a [`Floor`]. Where the grain is coarse, a spot is the middle of a square.
#[derive(Clone, Copy)]
pub(super) struct Lattice<'a>(pub &'a Floor);

impl Lattice<'_> {
    #[inline]
    pub fn unit(self) -> f32 {
        self.0.grain() as f32
    }

    #[inline]
    fn is_fine(self) -> bool {
        self.0.grain() == 1
    }

    /// The floor's own spot.
    #[inline]
    fn fine(self, spot: IVec2) -> IVec2 {
        if self.is_fine() { spot } else { spot * self.0.grain() + (self.0.grain() - self.0.span()).div_euclid(2) }
    }

    #[inline]
    pub fn span(self) -> i32 {
        if self.is_fine() { self.0.span() } else { 1 }
    }

    #[inline]
    pub fn area(self) -> Area {
        Area { min: IVec2::ZERO, max: self.0.area().max / self.0.grain() }
    }

    #[inline]
    pub fn spot_at(self, point: Vec2) -> IVec2 {
        if self.is_fine() { self.0.spot_at(point) } else { cell_of(point) }
    }

    /// The same for a body at a point, which may be between a wall and the nearest spot that it fits on.
    pub fn footing(self, point: Vec2) -> IVec2 {
        let own = self.spot_at(point);
        let is_open = |&spot: &IVec2| self.0.fits(self.fine(spot)) && self.is_clear(point, centre_of(spot), 0.0);
        let near = Area::cell(own).grown(1).cells().take_while(|_| !self.is_fine() && !self.0.fits(self.fine(own)));
        near.filter(is_open).min_by_key(|&spot| centre_of(spot).distance_squared(point).to_bits()).unwrap_or(own)
    }

    #[inline]
    pub fn centre(self, spot: IVec2) -> Vec2 {
        self.0.centre(self.fine(spot)) / self.unit()
    }

    #[inline]
    pub fn fits_row(self, first: IVec2) -> u16 {
        if self.is_fine() { self.0.fits_row(first) } else { self.0.fits_every(self.fine(first), self.0.grain()) }
    }

    #[inline]
    pub fn is_clear(self, a: Vec2, b: Vec2, radius: f32) -> bool {
        self.0.is_clear(a * self.unit(), b * self.unit(), radius * self.unit())
    }

    pub fn is_uniform_in(self, spots: Area) -> bool {
        self.0.is_uniform_in(Area { min: self.fine(spots.min), max: self.fine(spots.max) })
    }

    #[inline]
    pub fn cost(self, spot: IVec2) -> f32 {
        self.0.cost(self.fine(spot))
    }

    #[inline]
    pub fn level(self, spot: IVec2) -> f32 {
        self.0.level(self.fine(spot)) / self.unit()
    }

    /// Whether walls end the line through a point along an axis on both sides, within the `widest` passage.
    #[inline]
    pub fn is_in_a_passage(self, point: Vec2, axis: usize, widest: i32) -> bool {
        if self.is_fine() {
            return self.0.gap(cell_of(point), axis, widest).is_some();
        }
        [-1.0, 1.0].into_iter().all(|side| !self.is_clear(point, point + Vec2::AXES[axis] * side * widest as f32, 0.0))
    }
}
