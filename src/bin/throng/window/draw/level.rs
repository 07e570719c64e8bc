//! A 3D level with its crowd. egui's pass has no depth, so they are drawn into a picture first.

use bevy::math::{Mat4, UVec2, Vec3, vec4};
use bevy::render::render_resource::*;
use bevy_egui::egui::{Color32, Painter};
use bytemuck::{Pod, Zeroable};
use throng::NavGrid;
use throng::grid::Area;
use throng::maps::level::Triangle;

use super::gpu::{Gpu, PICTURE, Program, View};
use super::{Batch, Instance};
use crate::window::camera::Camera;
use crate::window::orbit::Orbit;
use crate::window::palette;

/// What a storage buffer of the least size that devices have can hold.
const MOST_FACES: usize = 3_000_000;
/// In cells: how far the walkable surface is drawn above the floor, and may be off it.
const LIFT: f32 = 0.25;
const TOLERANCE: f32 = 0.08;

/// A triangle, as `level.wgsl` reads it.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Face {
    corners: Triangle,
    colour: [u8; 4],
}

/// An agent, with the height of its floor.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Figure(pub Instance, pub f32);

/// All of a level that stands still.
pub struct Model {
    solids: Vec<Face>,
    surface: Vec<Face>,
}

impl Model {
    pub fn of(triangles: &[Triangle], grid: &NavGrid) -> Self {
        let faces = |colour: Color32| move |corners| Face { corners, colour: colour.to_array() };
        let surface = (0..grid.size().y).flat_map(|y| strips(grid, y)).flat_map(|[a, b, c, d]| [[a, b, c], [a, c, d]]);
        Self {
            solids: triangles.iter().copied().take(MOST_FACES).map(faces(palette::STONE)).collect(),
            surface: surface.take(MOST_FACES).map(faces(palette::WALKABLE)).collect(),
        }
    }

    /// With room for those who stand on top.
    pub fn bounds(&self) -> [Vec3; 2] {
        let corners = || self.solids.iter().chain(&self.surface).flat_map(|face| face.corners);
        let [min, max] = [Vec3::min, Vec3::max].map(|pick| corners().reduce(pick).unwrap_or_default());
        [min, max + Vec3::Y]
    }
}

/// The walkable cells of a row, as quadrilaterals that are each as long as the floor is straight.
fn strips(grid: &NavGrid, y: i32) -> Vec<[Vec3; 4]> {
    let (mut strips, size) = (Vec::<[Vec3; 4]>::new(), grid.cell_size());
    for cell in Area::new(0, y, grid.size().x, 1).cells().filter(|&cell| grid.is_free(cell) && grid.is_original(cell)) {
        let corner = |within: [f32; 2]| {
            grid.to_translation(cell.as_vec2() + bevy::math::Vec2::from(within)) + Vec3::Y * LIFT * size
        };
        let new @ [a, b, c, d] = [[0.001, 0.001], [0.001, 0.999], [0.999, 0.999], [0.999, 0.001]].map(corner);
        let goes_on = |[first, end]: [Vec3; 2], [start, last]: [Vec3; 2]| {
            let foreseen = end + (end - first) * (last.x - end.x) / (end.x - first.x);
            end.distance(start).max(foreseen.distance(last)) < TOLERANCE * size
        };
        match strips.last_mut() {
            Some(old) if goes_on([old[0], old[3]], [a, d]) && goes_on([old[1], old[2]], [b, c]) => {
                (old[2], old[3]) = (c, d)
            }
            _ => strips.push(new),
        }
    }
    strips
}

#[derive(Default)]
pub struct LevelLayer {
    solids: Batch,
    surface: Batch,
    figures: Batch,
    /// Its size, and its samples, their depths and what they come to.
    picture: Option<(UVec2, [TextureView; 3])>,
}

impl LevelLayer {
    pub fn upload(&mut self, gpu: &Gpu, model: &Model) {
        self.solids.upload(gpu, &model.solids);
        self.surface.upload(gpu, &model.surface);
    }

    pub fn upload_crowd(&mut self, gpu: &Gpu, figures: &[Figure]) {
        self.figures.upload(gpu, figures);
    }

    pub fn paint(
        &mut self,
        gpu: &Gpu,
        painter: &Painter,
        (camera, orbit): (&Camera, &Orbit),
        shows_surface: bool,
        lag: f32,
    ) {
        let (mut view, [min, max]) = (View::new(camera, painter), orbit.bounds);
        (view.projection, view.cut) = (Mat4::from(orbit.projection()).to_cols_array(), orbit.cut);
        view.heights = vec4(min.y, max.y, 2.0 * min.distance(max) + 40.0, 0.0).into();
        (view.lag, view.least_radius) = (lag, 1.5 * painter.pixels_per_point());
        let size = view.size();
        self.picture.take_if(|picture| picture.0 != size);
        let (_, targets) = self
            .picture
            .get_or_insert_with(|| (size, PICTURE.map(|(format, samples)| gpu.target(size, format, samples))));
        let surface = shows_surface.then_some((Program::Faces, &self.surface));
        let batches = [(Program::Figures, &self.figures), (Program::Faces, &self.solids)].into_iter().chain(surface);
        gpu.render(
            targets,
            view,
            batches.filter_map(|(program, batch)| Some((program, batch.buffer.as_ref()?, batch.count))),
        );
        gpu.paint(painter, Program::Picture, view, &targets[2], None, 1);
    }
}
