//! What the mouse does on the map.

use bevy::math::{IVec2, Vec2};
use bevy_egui::egui::{self, Color32, Painter, PointerButton, Pos2, Rect, Response, Stroke, StrokeKind};
use throng::Drive;
use throng::grid::{Area, Terrain, cell_of};

use super::camera::Camera;
use super::draw::colour_of;
use super::engine::{AgentTemplate, Brush, MoveOrder};
use super::palette;
use super::scene::Scene;

/// A press that moves less than this, in screen points, is a click.
const CLICK: f32 = 6.0;

#[derive(Clone, Copy, PartialEq)]
pub enum Tool {
    Select,
    Paint(Brush),
    Spawn,
}

impl Tool {
    /// In the order of their keys, each with its name and tooltip.
    pub const ALL: [(Self, &str, &str); 8] = [
        (Self::Select, "Select", "Click an agent, or drag a box. Then right-click to send them."),
        (Self::terrain(Terrain::WALL), "Wall", "Paints walls."),
        (Self::terrain(Terrain::ROAD), "Road", "Paints road, which routes prefer."),
        (Self::terrain(Terrain::SWAMP), "Swamp", "Paints swamp, which is slow and dear."),
        (Self::terrain(Terrain::WATER), "Water", "Paints water, which cannot be walked."),
        (Self::terrain(Terrain::GROUND), "Erase", "Paints plain ground, and takes doors away."),
        (Self::Paint(Brush::Door), "Door", "Paints a door, which only agents with a key may pass."),
        (Self::Spawn, "Spawn", "Adds idle agents."),
    ];

    const fn terrain(terrain: Terrain) -> Self {
        Self::Paint(Brush::Terrain(terrain))
    }
}

/// A button that is down on the map, with places in cells.
#[derive(Clone, Copy)]
struct Press {
    button: PointerButton,
    began: Vec2,
    last: Vec2,
    /// Where on the screen it began.
    pointer: Pos2,
}

impl Press {
    fn new(button: PointerButton, pointer: Pos2, camera: &Camera) -> Self {
        Self { button, began: camera.in_cells(pointer), last: camera.in_cells(pointer), pointer }
    }
}

pub struct Tools {
    pub tool: Tool,
    /// The side of the brush, in cells.
    pub size: i32,
    pub template: AgentTemplate,
    press: Option<Press>,
}

impl Default for Tools {
    fn default() -> Self {
        Self {
            tool: Tool::Select,
            size: 3,
            template: AgentTemplate { team: 1, radius: 0.4, has_key: true, drive: Drive::Legs },
            press: None,
        }
    }
}

/// The cells on a line, each sharing a side with the one before, so that a wall has no leak.
pub fn cells_along(from: Vec2, to: Vec2) -> Vec<IVec2> {
    let (mut cells, end) = (vec![cell_of(from)], cell_of(to));
    while let Some(&cell) = cells.last().filter(|&&cell| cell != end) {
        let towards = (end - cell).signum();
        let steps = [towards.with_y(0), towards.with_x(0)].into_iter().filter(|&step| step != IVec2::ZERO);
        let off_line = |next: &IVec2| (*next - cells[0]).as_i64vec2().perp_dot((end - cells[0]).as_i64vec2()).abs();
        cells.extend(steps.map(|step| cell + step).min_by_key(off_line));
    }
    cells
}

impl Tools {
    /// Goes through the frame's events one by one, so that a quick gesture on a slow frame is whole.
    pub fn use_on(&mut self, scene: &mut Scene, response: &Response, camera: &Camera) {
        let context = &response.ctx;
        if scene.orbit.is_some() {
            self.tool = Tool::Select;
        }
        let is_on_map =
            |at: Pos2| response.rect.contains(at) && context.layer_id_at(at).is_none_or(|it| it == response.layer_id);
        for event in context.input(|input| input.events.clone()) {
            match (event, self.press) {
                (egui::Event::PointerButton { pos, button, pressed: true, modifiers }, None) if is_on_map(pos) => {
                    self.press =
                        Some(Press::new(if modifiers.alt { PointerButton::Middle } else { button }, pos, camera));
                    self.drag(scene, camera.in_cells(pos));
                }
                (egui::Event::PointerMoved(pos), Some(Press { button: PointerButton::Middle, pointer, .. }))
                    if scene.orbit.is_some() && !context.input(|input| input.modifiers.shift) =>
                {
                    scene.turn(Vec2::from_array((pos - pointer).into()));
                    self.press = Some(Press::new(PointerButton::Middle, pos, &scene.view()));
                }
                (egui::Event::PointerMoved(pos), Some(_)) => self.drag(scene, scene.view().in_cells(pos)),
                (egui::Event::PointerButton { pressed: false, modifiers, .. }, Some(press)) => {
                    self.press = None;
                    self.release(scene, press, camera.zoom, modifiers.shift);
                }
                _ => {}
            }
        }
    }

    fn drag(&mut self, scene: &mut Scene, to: Vec2) {
        let Some(press @ Press { button, began, last, .. }) = self.press else { return };
        self.press = Some(Press { last: to, ..press });
        let (template, dabs) = (self.template, cells_along(last, to).into_iter().map(|cell| self.dab(cell)));
        match (button, self.tool) {
            (PointerButton::Middle, _) => {
                let view = scene.view();
                (scene.camera, scene.follow) = (Some(Camera { centre: view.centre + began - to, ..view }), false);
            }
            (PointerButton::Primary, Tool::Paint(brush)) => {
                let dabs: Vec<Area> = dabs.collect();
                scene.edit(move |sandbox| dabs.into_iter().for_each(|dab| sandbox.paint(dab, brush)));
            }
            (PointerButton::Primary, Tool::Spawn) => {
                let dabs: Vec<Area> = dabs.step_by(self.size as usize).chain([self.dab(cell_of(to))]).collect();
                scene.edit(move |sandbox| dabs.into_iter().for_each(|dab| sandbox.spawn(dab, template)));
            }
            _ => {}
        }
    }

    fn release(&self, scene: &Scene, Press { button, began, last, .. }: Press, zoom: f32, shift: bool) {
        let (is_click, tool) = (began.distance(last) * zoom < CLICK, self.tool);
        scene.engine.send(move |sandbox| match (button, tool) {
            (PointerButton::Primary, Tool::Select) if is_click => sandbox.select_at(began, 2.0 * CLICK / zoom, shift),
            (PointerButton::Primary, Tool::Select) => sandbox.select_within([began, last], shift),
            (PointerButton::Secondary, _) => {
                sandbox.order(MoveOrder { front: [began, if is_click { began } else { last }], queued: shift });
            }
            _ => sandbox.end_stroke(),
        });
    }

    fn dab(&self, cell: IVec2) -> Area {
        Area::new(cell.x - self.size / 2, cell.y - self.size / 2, self.size, self.size)
    }

    /// Shows the box, the front rank or the brush.
    pub fn paint(&self, painter: &Painter, camera: &Camera, pointer: Option<Pos2>) {
        let outline = |rect, colour: Color32| {
            painter.rect(rect, 0, colour.gamma_multiply(0.25), Stroke::new(1.0, palette::TEXT), StrokeKind::Outside);
        };
        let gesture = self.press.map(|press| (press.button, [press.began, press.last].map(|it| camera.on_screen(it))));
        let brush = pointer.map(|pointer| camera.rect_of(self.dab(cell_of(camera.in_cells(pointer)))));
        match (gesture, self.tool, brush) {
            (Some((PointerButton::Secondary, ends)), ..) => {
                painter.line_segment(ends, Stroke::new(2.0, palette::LIME));
                ends.into_iter().for_each(|end| _ = painter.circle_filled(end, 4.0, palette::LIME));
            }
            (Some((PointerButton::Primary, [a, b])), Tool::Select, _) => {
                outline(Rect::from_two_pos(a, b), palette::CHOSEN)
            }
            (_, Tool::Paint(Brush::Terrain(terrain)), Some(brush)) => outline(brush, colour_of(terrain, 1.0)),
            (_, Tool::Paint(Brush::Door), Some(brush)) => outline(brush, palette::AMBER),
            (_, Tool::Spawn, Some(brush)) => outline(brush, palette::nth(self.template.team.into())),
            _ => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stroke_is_unbroken_and_straight() {
        for to in Area::new(-9, -9, 19, 19).cells() {
            let cells = cells_along(Vec2::splat(0.5), to.as_vec2() + 0.5);
            assert_eq!((cells[0], cells[cells.len() - 1]), (IVec2::ZERO, to));
            assert!(cells.windows(2).all(|pair| pair[0].manhattan_distance(pair[1]) == 1));
            assert!(cells.iter().all(|cell| cell.perp_dot(to).pow(2) <= to.length_squared()));
        }
    }
}
