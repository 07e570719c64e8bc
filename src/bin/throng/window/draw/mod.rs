//! Draws a map, a crowd and the lines of overlays, each with one draw call inside egui's pass; or a 3D level.

mod atlas;
mod gpu;
mod level;
mod map;
mod shapes;

use bevy::render::render_resource::{Buffer, TextureView};
use bevy_egui::egui::{Color32, Context, Painter, Rect, TextureHandle, TextureOptions, pos2};
use throng::grid::Area;

use super::camera::Camera;
pub use atlas::Shape;
pub use gpu::Gpu;
use gpu::{Program, View};
pub use level::{Figure, LevelLayer, Model};
pub use map::{MapLayer, Patch, colour_of};
pub use shapes::{Instance, Lines, Raster};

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
    instances: Batch,
    mean_radius: f32,
    points: Option<Buffer>,
}

impl CrowdLayer {
    pub fn upload(&mut self, gpu: &Gpu, instances: &[Instance]) {
        self.instances.upload(gpu, instances);
        let some = instances.iter().step_by(instances.len() / 64 + 1);
        self.mean_radius = some.clone().map(Instance::radius).sum::<f32>() / some.count().max(1) as f32;
    }

    /// Draws each agent `lag` of a step back, so that the crowd glides between ticks.
    pub fn paint(&mut self, gpu: &Gpu, painter: &Painter, camera: &Camera, lag: f32) {
        let mut view = View::new(camera, painter);
        // A sparse crowd is drawn larger than life, or it would be lost on a large map.
        let room_each = camera.viewport.area() / self.instances.count.max(1) as f32;
        view.least_radius = (0.13 * room_each.sqrt()).min(3.2) * painter.pixels_per_point();
        view.lag = lag;
        let radius = view.least_radius.max(self.mean_radius * view.scale);
        match &self.instances.buffer {
            Some(instances) if radius < SMALLEST_SPRITE => {
                gpu.scatter(view, instances, self.instances.count, &mut self.points);
                gpu.paint(painter, Program::Points, view, &gpu.atlas, self.points.as_ref(), 1);
            }
            _ => self.instances.paint(gpu, painter, Program::Sprites, view, &gpu.atlas),
        }
    }
}

/// The lines and dots of overlays.
#[derive(Default)]
pub struct LineLayer(Batch);

impl LineLayer {
    pub fn upload(&mut self, gpu: &Gpu, lines: &Lines) {
        self.0.upload(gpu, &lines.strokes);
    }

    pub fn paint(&self, gpu: &Gpu, painter: &Painter, camera: &Camera) {
        self.0.paint(gpu, painter, Program::Strokes, View::new(camera, painter), &gpu.atlas);
    }
}

/// Shading over the map.
#[derive(Default)]
pub struct RasterLayer(Option<(Area, TextureHandle)>);

impl RasterLayer {
    pub fn upload(&mut self, context: &Context, raster: Option<Raster>) {
        self.0 =
            raster.map(|raster| (raster.area, context.load_texture("raster", raster.image, TextureOptions::NEAREST)));
    }

    pub fn paint(&self, painter: &Painter, camera: &Camera) {
        if let Some((area, texture)) = &self.0 {
            let whole = Rect::from_min_max(pos2(0.0, 0.0), pos2(1.0, 1.0));
            painter.image(texture.id(), camera.rect_of(*area), whole, Color32::WHITE);
        }
    }
}
