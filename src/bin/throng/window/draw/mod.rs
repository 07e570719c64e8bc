//! Draws a map, a crowd and a sketch of lines, each with one draw call inside egui's pass.

mod atlas;
mod gpu;
mod map;
mod shapes;

use bevy::render::render_resource::{Buffer, TextureView};
use bevy_egui::egui::{Color32, Context, Painter, Rect, TextureHandle, TextureOptions, pos2};
use throng::grid::Area;

use super::camera::Camera;
pub use atlas::Shape;
pub use gpu::Gpu;
use gpu::{Program, View};
pub use map::{MapLayer, Patch, colour_of};
pub use shapes::{Figure, Sketch, Wash};

/// The radius, in pixels, below which nothing of a sprite could be made out.
const SMALLEST_SPRITE: f32 = 1.25;

/// A list of shapes in video memory.
#[derive(Default)]
struct Batch {
    buffer: Option<Buffer>,
    count: u32,
}

impl Batch {
    fn upload<T: bytemuck::Pod>(&mut self, gpu: &Gpu, items: &[T]) {
        self.count = items.len() as u32;
        if !items.is_empty() {
            gpu.fill(&mut self.buffer, bytemuck::cast_slice(items));
        }
    }

    fn paint(&self, gpu: &Gpu, painter: &Painter, program: Program, view: View, texture: &TextureView) {
        if let Some(buffer) = self.buffer.as_ref().filter(|_| self.count > 0) {
            gpu.paint(painter, program, view, texture, Some(buffer), self.count);
        }
    }
}

/// The agents of the last tick.
#[derive(Default)]
pub struct CrowdLayer {
    figures: Batch,
    mean_radius: f32,
    specks: Option<Buffer>,
}

impl CrowdLayer {
    pub fn upload(&mut self, gpu: &Gpu, figures: &[Figure]) {
        self.figures.upload(gpu, figures);
        let some = figures.iter().step_by(figures.len() / 64 + 1);
        self.mean_radius = some.clone().map(Figure::radius).sum::<f32>() / some.count().max(1) as f32;
    }

    /// Draws each agent `lag` of a step back, so that the crowd glides between ticks.
    pub fn paint(&mut self, gpu: &Gpu, painter: &Painter, camera: &Camera, lag: f32) {
        let mut view = View::new(camera, painter);
        // A sparse crowd is drawn larger than life, or it would be lost on a large map.
        let room_each = camera.viewport.area() / self.figures.count.max(1) as f32;
        view.least_radius = (0.13 * room_each.sqrt()).min(3.2) * painter.pixels_per_point();
        view.lag = lag;
        let radius = view.least_radius.max(self.mean_radius * view.scale);
        match &self.figures.buffer {
            Some(figures) if radius < SMALLEST_SPRITE => {
                gpu.scatter(view, figures, self.figures.count, &mut self.specks);
                gpu.paint(painter, Program::Specks, view, &gpu.atlas, self.specks.as_ref(), 1);
            }
            _ => self.figures.paint(gpu, painter, Program::Sprites, view, &gpu.atlas),
        }
    }
}

/// The lines and dots of overlays.
#[derive(Default)]
pub struct SketchLayer(Batch);

impl SketchLayer {
    pub fn upload(&mut self, gpu: &Gpu, sketch: &Sketch) {
        self.0.upload(gpu, &sketch.strokes);
    }

    pub fn paint(&self, gpu: &Gpu, painter: &Painter, camera: &Camera) {
        self.0.paint(gpu, painter, Program::Strokes, View::new(camera, painter), &gpu.atlas);
    }
}

/// Shading over the map.
#[derive(Default)]
pub struct WashLayer(Option<(Area, TextureHandle)>);

impl WashLayer {
    pub fn upload(&mut self, context: &Context, wash: Option<Wash>) {
        self.0 = wash.map(|wash| (wash.area, context.load_texture("wash", wash.image, TextureOptions::NEAREST)));
    }

    pub fn paint(&self, painter: &Painter, camera: &Camera) {
        if let Some((area, texture)) = &self.0 {
            let whole = Rect::from_min_max(pos2(0.0, 0.0), pos2(1.0, 1.0));
            painter.image(texture.id(), camera.rect_of(*area), whole, Color32::WHITE);
        }
    }
}
