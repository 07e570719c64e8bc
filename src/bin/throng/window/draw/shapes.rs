//! What there is to draw, as plain data that any thread can make.

use bevy::math::{IVec2, Vec2};
use bevy_egui::egui::{Color32, ColorImage};
use bytemuck::{Pod, Zeroable};
use throng::grid::{Area, MAX_RADIUS};

use super::Shape;

/// One agent, in the 20 bytes that `crowd.wgsl` reads.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Instance {
    position: Vec2,
    /// Its last step, in 1/4096 of a cell.
    step: [i16; 2],
    heading: [i8; 2],
    /// In 1/2048 of a cell.
    radius: u16,
    colour: [u8; 3],
    /// The shape, and 128 if it is selected.
    look: u8,
}

impl Instance {
    #[inline]
    pub fn new(position: Vec2, step: Vec2, heading: Vec2, radius: f32) -> Self {
        Self {
            position,
            step: (step * 4096.0).as_i16vec2().into(),
            heading: (heading * 127.0).as_i8vec2().into(),
            radius: (radius.min(MAX_RADIUS) * 2048.0) as u16,
            ..Self::zeroed()
        }
    }

    #[inline]
    pub fn styled(self, shape: Shape, colour: Color32, selected: bool) -> Self {
        Self { colour: [colour.r(), colour.g(), colour.b()], look: shape as u8 | u8::from(selected) << 7, ..self }
    }

    pub fn radius(&self) -> f32 {
        f32::from(self.radius) / 2048.0
    }
}

/// A line with round ends, as `strokes.wgsl` reads it.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Stroke {
    ends: [Vec2; 2],
    colour: [u8; 4],
    /// In screen points.
    width: f32,
}

/// Lines and dots at places given in cells, with widths given in screen points.
#[derive(Default)]
pub struct Lines {
    pub(super) strokes: Vec<Stroke>,
}

impl Lines {
    /// What comes after this many is left out, so that an overlay cannot stall the window.
    const MOST: usize = 150_000;

    #[cfg(test)]
    pub fn stroke_count(&self) -> usize {
        self.strokes.len()
    }

    pub fn line(&mut self, ends: [Vec2; 2], width: f32, colour: Color32) {
        if self.strokes.len() < Self::MOST {
            self.strokes.push(Stroke { ends, colour: colour.to_array(), width });
        }
    }

    /// Moves every end, and drops the lines with one that is nowhere.
    pub fn project(&mut self, place: impl Fn(Vec2) -> Option<Vec2>) {
        self.strokes.retain_mut(|stroke| {
            place(stroke.ends[0]).zip(place(stroke.ends[1])).map(|ends| stroke.ends = ends.into()).is_some()
        });
    }

    pub fn dot(&mut self, place: Vec2, width: f32, colour: Color32) {
        self.line([place; 2], width, colour);
    }

    pub fn path(&mut self, points: &[Vec2], width: f32, colour: Color32) {
        points.windows(2).for_each(|leg| self.line([leg[0], leg[1]], width, colour));
    }
}

/// A translucent image to lay over an area of the map.
pub struct Raster {
    pub area: Area,
    pub image: ColorImage,
}

impl Raster {
    /// Asks for the colour of each square of `side` cells that touches `area`. The squares are
    /// numbered from the map's corner, so that they stay put as the view moves.
    pub fn of_squares(area: Area, side: i32, colour: impl FnMut(IVec2) -> Color32) -> Self {
        let squares = Self::squares(area, side);
        let size = [squares.size().x as usize, squares.size().y as usize];
        let area = Area { min: squares.min * side, max: squares.max * side };
        Self { area, image: ColorImage::new(size, squares.cells().map(colour).collect()) }
    }

    pub fn squares(area: Area, side: i32) -> Area {
        Area { min: area.min / side, max: (area.max + side - 1) / side }
    }
}
