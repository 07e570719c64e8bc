//! The map as a texture with one texel a cell: its colour, and in alpha whether it stands up.

use bevy::math::IVec2;
use bevy::render::render_resource::{Texture, TextureView};
use bevy_egui::egui::{Color32, Painter};
use throng::grid::{Area, Grid, Terrain};

use super::gpu::{Gpu, Program, View};
use crate::window::camera::Camera;
use crate::window::palette;

/// The texels of an area, row by row.
pub struct Patch {
    pub area: Area,
    texels: Vec<[u8; 4]>,
}

impl Patch {
    pub fn of(grid: &Grid, area: Area) -> Self {
        let area = area.intersection(grid.area());
        Self { area, texels: area.cells().map(|cell| texel(grid, cell)).collect() }
    }
}

/// `cost` decides for terrains that have no name.
pub fn colour_of(terrain: Terrain, cost: f32) -> Color32 {
    match terrain {
        Terrain::WALL => palette::WALL,
        Terrain::ROAD => palette::ROAD,
        Terrain::SWAMP => palette::SWAMP,
        Terrain::WATER => palette::WATER,
        _ if cost.is_infinite() => palette::WALL,
        Terrain::GROUND => palette::GROUND,
        _ => palette::GROUND.lerp_to_gamma(palette::nth(terrain.0.into()), 0.18),
    }
}

fn texel(grid: &Grid, cell: IVec2) -> [u8; 4] {
    let terrain = grid.terrain(cell);
    let colour = match colour_of(terrain, grid.ground(terrain).cost) {
        palette::WALL => palette::WALL,
        _ if grid.is_blocked(cell) => palette::BLOCK,
        _ if grid.lock(cell) != 0 => palette::of_keys(grid.lock(cell)).lerp_to_gamma(palette::GROUND, 0.35),
        colour => colour,
    };
    let stands = matches!(colour, palette::WALL | palette::BLOCK);
    let roughness = match colour {
        palette::SWAMP => 8,
        palette::WATER | palette::ROAD => 4,
        _ => 2,
    };
    let scrambled = (cell.x as u32).wrapping_mul(0x9e37_79b1) ^ (cell.y as u32).wrapping_mul(0x85eb_ca6b);
    let grain = (scrambled.wrapping_mul(0xc2b2_ae35) >> 24) as u8 % roughness;
    let [red, green, blue] = [colour.r(), colour.g(), colour.b()].map(|channel| channel.saturating_add(grain));
    [red, green, blue, if stands { u8::MAX } else { 0 }]
}

pub struct MapLayer {
    texture: Texture,
    view: TextureView,
    size: IVec2,
}

impl MapLayer {
    /// Blank until it is patched.
    pub fn new(gpu: &Gpu, size: IVec2) -> Self {
        let texture = gpu.map_texture(size);
        Self { view: texture.create_view(&Default::default()), texture, size }
    }

    pub fn size(&self) -> IVec2 {
        self.size
    }

    /// Uploads the patch's rectangle, and nothing else.
    pub fn apply(&self, gpu: &Gpu, patch: &Patch) {
        if !patch.area.is_empty() {
            gpu.write(&self.texture, patch.area, patch.texels.as_flattened());
        }
    }

    pub fn paint(&self, gpu: &Gpu, painter: &Painter, camera: &Camera) {
        let mut view = View::new(camera, painter);
        view.map_size = self.size.as_vec2();
        gpu.paint(painter, Program::Map, view, &self.view, None, 1);
    }
}
