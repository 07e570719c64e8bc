//! The lab's level, twice over, with a search on each.

use bevy::math::Vec2;
use bevy_egui::egui::{self, Align2, FontId, Painter, PointerButton, Response, Sense, Stroke, Ui};
use throng::grid::{Terrain, cell_of, centre_of};

use super::race::Lab;
use crate::window::camera::Camera;
use crate::window::draw::{Gpu, MapLayer, Patch, RasterLayer};
use crate::window::palette::{self, CLOSED, KEPT, OPEN, ROUTE};
use crate::window::tools::cells_along;

/// What the pointer is doing while its button is down.
#[derive(Clone, Copy)]
enum Drag {
    End(usize),
    Drawing(Terrain, Vec2),
}

#[derive(Default)]
pub struct LabView {
    map: Option<MapLayer>,
    marks: [RasterLayer; 2],
    drag: Option<Drag>,
}

impl LabView {
    pub const LEGEND: [(egui::Color32, &str); 4] =
        [(OPEN, "frontier"), (CLOSED, "expanded"), (KEPT, "kept from the last plan"), (ROUTE, "route")];

    pub fn show(&mut self, ui: &mut Ui, lab: &mut Lab, gpu: &Gpu) {
        let halves: [egui::Rect; 2] = ui.max_rect().split_left_right_at_fraction(0.5).into();
        let cameras = halves.map(|half| Camera::fitting(lab.grid.size(), half.with_min_y(half.top() + 24.0)));
        let response = ui.allocate_rect(ui.max_rect(), Sense::drag());
        self.edit(&response, &cameras, lab);

        self.map.take_if(|map| map.size() != lab.grid.size());
        let map = self.map.get_or_insert_with(|| MapLayer::new(gpu, lab.grid.size()));
        if let Some(area) = lab.undrawn.take() {
            map.apply(gpu, &Patch::of(&lab.grid, area));
        }
        for ((camera, racer), marks) in cameras.iter().zip(&lab.racers).zip(&mut self.marks) {
            let painter = ui.painter_at(camera.viewport);
            map.paint(gpu, &painter, camera);
            let title = if lab.carver.is_some() { "Carving…" } else { racer.entry.name() };
            let above = camera.rect_of(lab.grid.area()).center_top() - egui::vec2(0.0, 5.0);
            ui.painter().text(above, Align2::CENTER_BOTTOM, title, FontId::proportional(17.0), palette::TEXT);
            if lab.carver.is_some() {
                continue;
            }
            marks.upload(ui.ctx(), racer.marks(&lab.planner));
            marks.paint(&painter, camera);
            for (corners, colour) in racer.triangles() {
                let corners = corners.map(|corner| camera.on_screen(corner));
                // The edges are drawn apart, since egui gives a sharp corner a long spike.
                let mut fill = egui::Mesh::default();
                corners.into_iter().for_each(|corner| fill.colored_vertex(corner, colour));
                fill.add_triangle(0, 1, 2);
                painter.add(fill);
                for side in 0..3 {
                    painter.line_segment(
                        [corners[side], corners[(side + 1) % 3]],
                        Stroke::new(0.6, KEPT.gamma_multiply(0.4)),
                    );
                }
            }
            for (place, parent, closed) in racer.portals(&lab.planner) {
                let (ends, colour) = ([place, parent.unwrap_or(place)], if closed { CLOSED } else { OPEN });
                painter
                    .line_segment(ends.map(|end| camera.on_screen(end)), Stroke::new(1.5, colour.gamma_multiply(0.6)));
                painter.circle_filled(camera.on_screen(place), 4.0, colour);
            }
            let route = racer.route.iter().flatten().map(|&point| camera.on_screen(point));
            painter.line(route.collect(), Stroke::new(2.5, ROUTE));
            ends(&painter, camera, lab);
        }
    }

    fn edit(&mut self, response: &Response, cameras: &[Camera; 2], lab: &mut Lab) {
        let origin = response.ctx.input(|input| input.pointer.press_origin());
        let held = response.dragged_by(PointerButton::Primary) && lab.carver.is_none();
        let (true, Some(origin), Some(pointer)) = (held, origin, response.interact_pointer_pos()) else {
            return self.drag = None;
        };
        let camera = &cameras[usize::from(origin.x > response.rect.center().x)];
        let drag = self.drag.unwrap_or_else(|| {
            let end = lab.ends.iter().position(|&end| camera.on_screen(centre_of(end)).distance(origin) < 13.0);
            let from = camera.in_cells(origin);
            let terrain = if lab.grid.is_free(cell_of(from)) { Terrain::WALL } else { Terrain::GROUND };
            end.map_or(Drag::Drawing(terrain, from), Drag::End)
        });
        let to = camera.in_cells(pointer);
        self.drag = Some(match drag {
            Drag::End(end) => {
                lab.move_end(end, cell_of(to));
                drag
            }
            Drag::Drawing(terrain, from) => {
                lab.draw(cells_along(from, to).into_iter(), terrain);
                Drag::Drawing(terrain, to)
            }
        });
    }
}

fn ends(painter: &Painter, camera: &Camera, lab: &Lab) {
    for (end, (letter, colour)) in lab.ends.into_iter().zip([("S", palette::TEAL), ("G", palette::CORAL)]) {
        let centre = camera.on_screen(centre_of(end));
        painter.circle(centre, 9.0, colour, Stroke::new(2.0, palette::VOID));
        painter.text(centre, Align2::CENTER_CENTER, letter, FontId::monospace(13.0), palette::VOID);
    }
}
