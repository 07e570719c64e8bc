//! Which part of a map is in view. Cells and the screen both have y running down.

use bevy::math::{IVec2, Vec2};
use bevy_egui::egui::{self, Pos2, Rect};
use throng::grid::Area;

/// Screen points a cell.
const ZOOMS: std::ops::RangeInclusive<f32> = 0.02..=160.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    /// The place in the middle of the viewport, in cells.
    pub centre: Vec2,
    /// Screen points a cell.
    pub zoom: f32,
    pub viewport: Rect,
}

impl Camera {
    /// Shows all of a map, with a small margin.
    pub fn fitting(size: IVec2, viewport: Rect) -> Self {
        let room = (Vec2::new(viewport.width(), viewport.height()) - 24.0).max(Vec2::ONE);
        let zoom = (room / size.as_vec2()).min_element().clamp(*ZOOMS.start(), *ZOOMS.end());
        Self { centre: size.as_vec2() / 2.0, zoom, viewport }
    }

    pub fn on_screen(&self, place: Vec2) -> Pos2 {
        self.viewport.center() + egui::Vec2::from(((place - self.centre) * self.zoom).to_array())
    }

    pub fn in_cells(&self, point: Pos2) -> Vec2 {
        self.centre + Vec2::from_array((point - self.viewport.center()).into()) / self.zoom
    }

    pub fn rect_of(&self, area: Area) -> Rect {
        Rect::from_min_max(self.on_screen(area.min.as_vec2()), self.on_screen(area.max.as_vec2()))
    }

    pub fn visible(&self) -> Area {
        Area::spanning(self.in_cells(self.viewport.min), self.in_cells(self.viewport.max))
    }

    /// Zooms, keeping what is under `anchor` there.
    pub fn zoom_at(&mut self, anchor: Pos2, factor: f32) {
        let held = self.in_cells(anchor);
        self.zoom = (self.zoom * factor).clamp(*ZOOMS.start(), *ZOOMS.end());
        self.centre += held - self.in_cells(anchor);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn camera() -> Camera {
        Camera::fitting(IVec2::new(200, 50), Rect::from_min_max(Pos2::new(300.0, 40.0), Pos2::new(1280.0, 720.0)))
    }

    #[test]
    fn a_fitted_map_is_all_in_view_with_its_first_row_on_top() {
        let map = camera().rect_of(Area::new(0, 0, 200, 50));
        assert!(map.is_positive() && camera().viewport.contains_rect(map));
        assert!(map.width() > 0.95 * camera().viewport.width());
    }

    #[test]
    fn zooming_keeps_the_cell_under_the_pointer() {
        let (mut camera, pointer) = (camera(), Pos2::new(500.0, 300.0));
        let before = camera.in_cells(pointer);
        for factor in [3.0, 1e9, 0.01] {
            camera.zoom_at(pointer, factor);
            assert!(camera.in_cells(pointer).distance(before) < 1e-2);
        }
    }
}
