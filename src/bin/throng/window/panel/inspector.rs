//! The card and the marks of the one selected agent.

use bevy::math::Vec2;
use bevy_egui::egui::{self, Align2, Painter, Pos2, RichText, Sense, Shape, Stroke, Ui};
use throng::avoidance::HalfPlane;

use crate::window::camera::Camera;
use crate::window::engine::Inspection;
use crate::window::palette;
use crate::window::theme::{fact, floating, legends, section};

pub fn card(ui: &Ui, it: &Inspection, follow: &mut bool) {
    floating(ui, "inspector", Align2::RIGHT_TOP, |ui| {
        ui.set_width(210.0);
        ui.spacing_mut().item_spacing.y = 3.0;
        ui.horizontal(|ui| {
            ui.label(RichText::new(format!("Agent {}", it.walker.id())).heading().color(palette::nth(it.team)));
            ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| ui.checkbox(follow, "Follow"));
        });
        fact(ui, "State", RichText::new(format!("{:?}", it.state)).color(palette::of_state(it.state)));
        fact(ui, "Reason", format!("{:?}", it.walker.reason()));
        fact(ui, "Speed", format!("{:.1} of {:.1}", it.walker.velocity().length(), it.agent.speed));
        fact(ui, "Radius", format!("{:.2}", it.agent.radius));
        fact(ui, "Without headway", format!("{:.1} s", it.journey.stalled()));
        if let Some((goals, priority)) = it.journey.request(&it.walker) {
            section(ui, "Request and route");
            let goal = match goals.points[..] {
                [goal] => format!("{:.1}, {:.1}", goal.x, goal.y),
                _ => format!("nearest of {}", goals.points.len()),
            };
            let route = it.journey.route();
            fact(ui, "Goal", goal);
            fact(ui, "Priority", format!("{priority:?}"));
            match it.journey.waiting_since() {
                Some(tick) => fact(ui, "Route", format!("asked for at tick {tick}")),
                None if route.waypoints.is_empty() => fact(ui, "Route", "none"),
                None => fact(ui, "Route", format!("{:?}, {:.0} cells", route.status, route.length())),
            };
            fact(ui, "Waypoints left", format!("{} of {}", it.journey.ahead().len(), route.waypoints.len()));
        }
        section(ui, "Velocity constraints");
        fact(ui, "Neighbours", it.neighbours.len().to_string());
        velocities(ui, it);
        legends(ui, [(palette::TEAL, "allowed"), (palette::MUTED, "wanted"), (egui::Color32::WHITE, "taken")]);
    });
}

/// Velocity space: what is left of the disc of possible velocities, once each neighbour has cut
/// off its half-plane.
fn velocities(ui: &mut Ui, it: &Inspection) {
    let (response, painter) = ui.allocate_painter(egui::vec2(ui.available_width(), 130.0), Sense::hover());
    let (middle, speed) = (response.rect.center(), it.agent.speed);
    let at = |velocity: Vec2| middle + egui::Vec2::from((velocity * 58.0 / speed).to_array());
    painter.rect_filled(response.rect, 5, palette::VOID);
    painter.circle_stroke(middle, 58.0, Stroke::new(1.0, palette::HOVER));

    let disc = (0..40).map(|step| speed * Vec2::from_angle(step as f32 * std::f32::consts::TAU / 40.0)).collect();
    let allowed = it.neighbours.iter().fold(disc, |shape: Vec<Vec2>, neighbour| cut(&shape, neighbour.allowed));
    let outline: Vec<Pos2> = allowed.into_iter().map(at).collect();
    painter.add(Shape::convex_polygon(outline, palette::TEAL.gamma_multiply(0.3), Stroke::NONE));
    for (index, neighbour) in it.neighbours.iter().enumerate() {
        let HalfPlane { normal, least } = neighbour.allowed;
        let ends = [-3.0, 3.0].map(|far| at(normal * least + normal.perp() * far * speed));
        painter.line_segment(ends, Stroke::new(1.2, palette::nth(index + 1)));
    }
    let wanted = (it.walker.aim() - it.walker.position()).normalize_or_zero() * speed;
    for (velocity, colour) in [(wanted, palette::MUTED), (it.walker.velocity(), egui::Color32::WHITE)] {
        painter.line_segment([middle, at(velocity)], Stroke::new(1.8, colour));
        painter.circle_filled(at(velocity), 3.0, colour);
    }
}

/// The part of a convex shape that is in a half-plane (Sutherland and Hodgman, 1974).
fn cut(shape: &[Vec2], plane: HalfPlane) -> Vec<Vec2> {
    let depth = |point: Vec2| plane.normal.dot(point) - plane.least;
    let edges = shape.iter().zip(shape.iter().cycle().skip(1));
    let corners = edges.flat_map(|(&a, &b)| {
        let crossing = (depth(a) * depth(b) < 0.0).then(|| a.lerp(b, depth(a) / (depth(a) - depth(b))));
        [(depth(a) >= 0.0).then_some(a), crossing]
    });
    corners.flatten().collect()
}

/// Rings each neighbour in the colour of its constraint.
pub fn marks(painter: &Painter, camera: &Camera, it: &Inspection, lag: f32) {
    let centre = camera.on_screen(it.place(lag));
    painter.circle_stroke(centre, it.agent.radius * camera.zoom + 9.0, Stroke::new(1.0, palette::TEXT));
    for (index, neighbour) in it.neighbours.iter().enumerate() {
        let (other, stroke) = (camera.on_screen(neighbour.position), Stroke::new(1.3, palette::nth(index + 1)));
        painter.circle_stroke(other, neighbour.radius * camera.zoom + 3.0, stroke);
        painter.line_segment([centre, other], Stroke::new(1.0, stroke.color.gamma_multiply(0.5)));
    }
}
