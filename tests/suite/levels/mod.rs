//! Levels with storeys. They are built of boxes and ramps, so the true floors are known without any baking.

mod baking;
#[cfg(feature = "formats")]
pub mod files;
#[cfg(feature = "meshes")]
mod meshes;
mod random;
mod storeys;

use bevy::prelude::*;
use throng::grid::Grid;
use throng::maps::level::{self, BakeSettings, Triangle};
use throng::prelude::*;
use throng::scenario::{Scenario, Side, Solid};

use crate::game::Game;

/// A floor at a height, over x, z, width and depth.
fn slab(height: f32, [x, z, width, depth]: [f32; 4]) -> Solid {
    Solid::new(vec3(x, height - 0.25, z), vec3(x + width, height, z + depth))
}

fn ramp([low, high]: [f32; 2], [x, z, width, depth]: [f32; 4], side: Side) -> Solid {
    Solid { rises: Some(side), thickness: Some(0.25), ..Solid::new(vec3(x, low, z), vec3(x + width, high, z + depth)) }
}

/// A field of 60 by 30, and a deck 4 above its middle with a ramp at each end.
pub fn bridge() -> Vec<Solid> {
    vec![
        slab(0.0, [0.0, 0.0, 60.0, 30.0]),
        ramp([0.0, 4.0], [6.0, 12.0, 10.0, 6.0], Side::PlusX),
        slab(4.0, [16.0, 12.0, 28.0, 6.0]),
        ramp([0.0, 4.0], [44.0, 12.0, 10.0, 6.0], Side::MinusX),
    ]
}

fn castle() -> Vec<Solid> {
    Scenario::find("castle".as_ref()).unwrap().solids
}

pub fn triangles(solids: &[Solid]) -> Vec<Triangle> {
    solids.iter().flat_map(Solid::triangles).collect()
}

fn baked(solids: &[Solid]) -> Grid {
    level::bake(&triangles(solids), &BakeSettings::default()).unwrap()
}

/// The heights of the top and the bottom of a solid over a point.
fn extent(solid: &Solid, point: Vec2) -> Option<[f32; 2]> {
    let share = (point - solid.from.xz()) / (solid.to - solid.from).xz();
    let risen = match solid.rises {
        None => 1.0,
        Some(side) => [share.x, share.y, 1.0 - share.x, 1.0 - share.y][side as usize],
    };
    let top = solid.from.y.lerp(solid.to.y, risen);
    (share == share.clamp(Vec2::ZERO, Vec2::ONE)).then(|| [top, solid.thickness.map_or(solid.from.y, |it| top - it)])
}

/// Whether a point is on a floor, with nothing in the way of a body there.
fn stands(solids: &[Solid], point: Vec3) -> bool {
    let over = |at: Vec2| solids.iter().filter_map(move |solid| extent(solid, at));
    let is_free =
        |by: Vec2| over(point.xz() + 0.35 * by).all(|[top, bottom]| top < point.y + 0.6 || bottom > point.y + 1.3);
    // At a step it is somewhere between the two floors.
    let foot =
        [Vec2::ZERO, Vec2::X, Vec2::Y, -Vec2::X, -Vec2::Y].into_iter().flat_map(|by| over(point.xz() + 0.35 * by));
    let rises: Vec<_> = foot.map(|[top, _]| top - point.y).filter(|rise| rise.abs() < 0.6).collect();
    rises.iter().any(|&rise| rise > -0.05)
        && rises.iter().any(|&rise| rise < 0.05)
        && [Vec2::X, Vec2::Y, -Vec2::X, -Vec2::Y].map(is_free) == [true; 4]
}

impl Game {
    fn stand(&mut self, at: Vec3) -> Entity {
        self.spawn((Agent::default(), Transform::from_translation(at))).id()
    }

    fn march(&mut self, from: Vec3, to: Vec3) -> Entity {
        let agent = self.stand(from);
        self.give(agent, Destination::point(to))
    }

    fn translation(&self, agent: Entity) -> Vec3 {
        self.get::<Transform>(agent).unwrap().translation
    }

    /// Runs until all have arrived, and sees that each is always on a floor and never leaps.
    #[track_caller]
    fn until_arrived_on(&mut self, solids: &[Solid], most: f32, agents: &[Entity]) -> f32 {
        self.tick();
        let mut last: Vec<_> = agents.iter().map(|&agent| self.translation(agent)).collect();
        self.until(most, |game| {
            for (&agent, last) in agents.iter().zip(&mut last) {
                let now = game.translation(agent);
                assert!(stands(solids, now) && now.distance(*last) < 0.3, "from {last} to {now}");
                *last = now;
            }
            game.all_are(AgentState::Arrived, agents)
        })
    }
}

/// Points a metre apart, from a first.
fn block(first: Vec3, across: i32, deep: i32) -> impl Iterator<Item = Vec3> {
    Area::new(0, 0, across, deep).cells().map(move |it| first + vec3(it.x as f32, 0.0, it.y as f32))
}
