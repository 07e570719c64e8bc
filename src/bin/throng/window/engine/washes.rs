//! The overlays that shade the map, worked out for the part that is in view.

use std::hash::BuildHasher;
use std::time::Instant;

use bevy::prelude::*;
use bevy_egui::egui::Color32;
use throng::grid::{Area, Profile, cell_of, centre_of};
use throng::search::Planner;
use throng::{Agent, Walker};

use super::Lens;
use super::overlays::chosen_planner;
use super::sandbox::{grid_of, with_grid};
use crate::window::draw::Wash;
use crate::window::palette;

/// A larger view is sampled more coarsely.
const MOST_SAMPLES: usize = 120_000;
/// Clearance is told apart up to this many cells.
const ROOMY: i32 = 8;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Shading {
    #[default]
    None,
    Costs,
    Clearance,
    Regions,
    Density,
}

#[derive(Default)]
pub(super) struct Washer {
    shading: Shading,
    basis: Option<Basis>,
    rest_until: Option<Instant>,
}

/// All that a shading of the map itself depends on.
#[derive(PartialEq)]
struct Basis {
    area: Area,
    grid: Entity,
    revision: u64,
    span: i32,
    profile: Profile,
}

impl Basis {
    fn of(world: &mut World, area: Area, selected: &[Entity]) -> Option<Self> {
        let (grid, _) = grid_of(world);
        let planner = chosen_planner(world, world.get(grid)?, selected)?;
        let (span, profile) = (planner.floor().span(), planner.floor().profile().clone());
        Some(Self { area, grid, revision: planner.revision(), span, profile })
    }
}

impl Washer {
    /// Shading gets at most a tenth of the thread's time.
    pub fn is_rested(&self, lens: &Lens) -> bool {
        self.shading != lens.overlays.shading || self.rest_until.is_none_or(|until| Instant::now() >= until)
    }

    /// `None` if the last one still holds.
    pub fn wash(&mut self, world: &mut World, lens: &Lens, selected: &[Entity]) -> Option<Option<Wash>> {
        let (began, shading, basis) = (Instant::now(), lens.overlays.shading, Basis::of(world, lens.area, selected));
        if shading != Shading::Density && shading == self.shading && basis == self.basis {
            return None;
        }
        let wash = wash(world, lens, selected);
        *self = Self { shading, basis, rest_until: Some(began + 10 * began.elapsed()) };
        Some(wash)
    }
}

fn wash(world: &mut World, lens: &Lens, selected: &[Entity]) -> Option<Wash> {
    let area = Some(lens.area.intersection(grid_of(world).1.area())).filter(|area| !area.is_empty())?;
    let side = (area.count() / MOST_SAMPLES).isqrt() as i32 + 1;
    let colour: fn(&Planner, IVec2) -> Option<Color32> = match lens.overlays.shading {
        Shading::None => return None,
        Shading::Density => return Some(density(world, area, side.max((12.0 / lens.zoom) as i32).max(3))),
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
    Some(Wash::of_squares(area, side, |square| {
        colour(planner, square * side).map_or(Color32::TRANSPARENT, |colour| colour.gamma_multiply(0.5))
    }))
}

/// The share of the ground that bodies cover.
fn density(world: &mut World, area: Area, side: i32) -> Wash {
    let squares = Wash::squares(area, side);
    let index = |square: IVec2| (square - squares.min).dot(IVec2::new(1, squares.size().x)) as usize;
    let mut covered = vec![0.0; squares.count()];
    for (agent, walker) in world.query::<(&Agent, &Walker)>().iter(world) {
        let square = cell_of(walker.position()) / side;
        if squares.contains(square) {
            covered[index(square)] += std::f32::consts::PI * agent.radius * agent.radius;
        }
    }
    Wash::of_squares(area, side, |square| {
        let share = (covered[index(square)] / (side * side) as f32).sqrt();
        palette::heat(share).gamma_multiply((5.0 * share).min(0.7))
    })
}
