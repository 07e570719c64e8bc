//! The overlays that shade the map, worked out for the part that is in view.

use std::hash::BuildHasher;
use std::time::Instant;

use bevy::prelude::*;
use bevy_egui::egui::Color32;
use throng::grid::{Area, Profile, cell_of, centre_of};
use throng::search::Planner;
use throng::{Agent, Walker};

use super::queries::{chosen_planner, grid_of, with_grid};
use super::view::{Shading, View};
use crate::window::draw::Raster;
use crate::window::palette;

/// A larger view is sampled more coarsely.
const MOST_SAMPLES: usize = 120_000;
/// Clearance is told apart up to this many cells.
const ROOMY: i32 = 8;

#[derive(Default)]
pub(super) struct ShadingOverlay {
    shading: Shading,
    key: Option<CacheKey>,
    ready_at: Option<Instant>,
}

/// All that a shading of the map itself depends on.
#[derive(PartialEq)]
struct CacheKey {
    area: Area,
    grid: Entity,
    revision: u64,
    span: i32,
    profile: Profile,
}

impl CacheKey {
    fn of(world: &mut World, area: Area, selected: &[Entity]) -> Option<Self> {
        let (grid, _) = grid_of(world);
        let planner = chosen_planner(world, world.get(grid)?, selected)?;
        let (span, profile) = (planner.floor().span(), planner.floor().profile().clone());
        Some(Self { area, grid, revision: planner.revision(), span, profile })
    }
}

impl ShadingOverlay {
    /// Shading gets at most a tenth of the thread's time.
    pub fn is_ready(&self, view: &View) -> bool {
        self.shading != view.overlays.shading || self.ready_at.is_none_or(|time| Instant::now() >= time)
    }

    /// `None` if the last one still holds.
    pub fn update(&mut self, world: &mut World, view: &View, selected: &[Entity]) -> Option<Option<Raster>> {
        let (began, shading, key) = (Instant::now(), view.overlays.shading, CacheKey::of(world, view.area, selected));
        if shading != Shading::Density && shading == self.shading && key == self.key {
            return None;
        }
        let raster = shade(world, view, selected);
        *self = Self { shading, key, ready_at: Some(began + 10 * began.elapsed()) };
        Some(raster)
    }
}

fn shade(world: &mut World, view: &View, selected: &[Entity]) -> Option<Raster> {
    let area = Some(view.area.intersection(grid_of(world).1.area())).filter(|area| !area.is_empty())?;
    let side = (area.count() / MOST_SAMPLES).isqrt() as i32 + 1;
    let colour: fn(&Planner, IVec2) -> Option<Color32> = match view.overlays.shading {
        Shading::None => return None,
        Shading::Density => return Some(density(world, area, side.max((12.0 / view.zoom) as i32).max(3))),
        Shading::Costs => |planner, cell| {
            let floor = planner.floor();
            floor.fits(cell).then(|| palette::heat(0.25 * (1.0 + floor.cost(cell).log2())))
        },
        Shading::Clearance => |planner, cell| {
            let fits = |&margin: &i32| planner.floor().is_clear(centre_of(cell), centre_of(cell), margin as f32 + 0.4);
            let room = (0..=ROOMY).take_while(fits);
            room.last().map(|room| palette::heat(1.0 - room as f32 / ROOMY as f32))
        },
        Shading::Regions => |planner, cell| {
            planner.region(cell).map(|region| palette::nth(rustc_hash::FxBuildHasher.hash_one(region) as usize % 251))
        },
    };
    let (world, grid) = with_grid(world);
    let planner = chosen_planner(world, grid, selected)?;
    Some(Raster::of_squares(area, side, |square| {
        colour(planner, square * side).map_or(Color32::TRANSPARENT, |colour| colour.gamma_multiply(0.5))
    }))
}

/// The share of the ground that bodies cover.
fn density(world: &mut World, area: Area, side: i32) -> Raster {
    let squares = Raster::squares(area, side);
    let index = |square: IVec2| (square - squares.min).dot(IVec2::new(1, squares.size().x)) as usize;
    let mut covered = vec![0.0; squares.count()];
    for (agent, walker) in world.query::<(&Agent, &Walker)>().iter(world) {
        let square = cell_of(walker.position()) / side;
        if squares.contains(square) {
            covered[index(square)] += std::f32::consts::PI * agent.radius * agent.radius;
        }
    }
    Raster::of_squares(area, side, |square| {
        let share = (covered[index(square)] / (side * side) as f32).sqrt();
        palette::heat(share).gamma_multiply((5.0 * share).min(0.7))
    })
}
