//! Entities that mark the cells under them: obstacles, doors and agents that hold position.

use bevy::ecs::lifecycle::HookContext;
use bevy::ecs::world::DeferredWorld;
use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::desk::Clock;
use super::nav_grid::Grids;
use super::walker::Mode;
use super::{HoldPosition, NavGrid, OnGrid, Walker};
use crate::grid::{Area, Grid, cell_of};

/// What a cell under an agent that holds position costs: dear enough for nearly any detour, but
/// open, so that a route through it tells the walker that there is no other way.
const HOLDER_TOLL: i16 = 400;

/// Blocks the cells under a rectangle for as long as it is there: a building, a gate, a moving wall.
///
/// The rectangle is centred on the `Transform`, and lies along the grid's axes.
#[derive(Component, Reflect, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[reflect(Component)]
#[require(Transform, Footprint)]
pub struct Obstacle {
    /// Width and depth, in the world's units.
    pub size: Vec2,
    /// Agents whose [`Profile`](crate::grid::Profile) has any of these keys may pass.
    pub keys: u32,
}

impl Obstacle {
    /// One that blocks everybody.
    pub fn new(size: Vec2) -> Self {
        Self { size, keys: 0 }
    }

    /// One that admits the holders of any of `keys`.
    pub fn door(size: Vec2, keys: u32) -> Self {
        Self { size, keys }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) enum Ink {
    Block,
    Door(u32),
    Toll(i16),
}

/// Something laid over an area of a grid, which can be lifted again.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Mark {
    pub zone: u16,
    pub area: Area,
    pub ink: Ink,
}

impl Mark {
    fn apply(self, grid: &mut Grid, laid: bool) {
        match (self.ink, laid) {
            (Ink::Block, true) => grid.block(self.area),
            (Ink::Block, false) => grid.unblock(self.area),
            (Ink::Door(keys), _) => grid.set_door(self.area, if laid { keys } else { 0 }),
            (Ink::Toll(toll), _) => grid.add_toll(self.area, if laid { toll } else { -toll }),
        }
    }
}

/// The mark that an entity has on its grid.
#[derive(Component, Clone, Default, Serialize, Deserialize)]
#[component(on_remove = lift_footprint)]
pub(super) struct Footprint(Option<Mark>);

fn lift_footprint(mut world: DeferredWorld, context: HookContext) {
    let mark = world.get::<Footprint>(context.entity).and_then(|footprint| footprint.0);
    if let Some(mut marks) = world.get_resource_mut::<Marks>() {
        marks.to_lift.extend(mark.map(|mark| (0, mark)));
    }
}

/// Marks that belong to no entity.
#[derive(Resource, Clone, Default, Serialize, Deserialize)]
pub(super) struct Marks {
    pub to_lay: Vec<Mark>,
    /// With the tick from which each is due.
    pub to_lift: Vec<(u64, Mark)>,
}

impl Marks {
    pub fn is_jam(&self, zone: u16, area: Area) -> bool {
        self.to_lift.iter().any(|(_, mark)| (mark.zone, mark.area) == (zone, area))
    }
}

type Marker<'a> =
    (&'a mut Footprint, &'a Transform, Option<&'a OnGrid>, Option<&'a Obstacle>, Option<&'a Walker>, Has<HoldPosition>);

pub(super) fn mark_grids(mut markers: Query<Marker>, mut grids: Grids, mut marks: ResMut<Marks>, clock: Res<Clock>) {
    let Marks { to_lay, to_lift } = &mut *marks;
    let lives = |mark: &Mark| !grids.zones.emptied.contains(&mark.zone);
    to_lay.retain(lives);
    to_lift.retain(|(_, mark)| lives(mark));
    let lifted = to_lift.extract_if(.., |&mut (due, _)| due <= clock.tick).map(|(_, mark)| (false, mark));
    let mut changes: Vec<(bool, Mark)> = lifted.chain(to_lay.drain(..).map(|mark| (true, mark))).collect();

    for (mut footprint, transform, on, obstacle, walker, holding) in &mut markers {
        let mark = match (obstacle, walker.filter(|walker| holding && walker.mode != Mode::Off && walker.layers != 0)) {
            (Some(obstacle), _) => grids.zone_of(on).and_then(|zone| obstacle.mark(zone, grids.get(zone)?, transform)),
            (None, walker) => walker.map(holder_mark),
        };
        let old = footprint.0.filter(lives);
        if old != mark {
            changes.extend(old.map(|old| (false, old)).into_iter().chain(mark.map(|new| (true, new))));
        }
        footprint.0 = mark;
    }
    // A cell has one lock, so lifting a door also lifts those that overlap it.
    let is_door = |mark: &Mark| matches!(mark.ink, Ink::Door(_));
    let lifted: Vec<Mark> =
        changes.iter().filter(|(laid, mark)| !laid && is_door(mark)).map(|&(_, mark)| mark).collect();
    if !lifted.is_empty() {
        let overlaps =
            |door: &Mark| lifted.iter().any(|it| it.zone == door.zone && !it.area.intersection(door.area).is_empty());
        changes.extend(
            markers
                .iter()
                .filter_map(|(footprint, ..)| footprint.0)
                .filter(is_door)
                .filter(overlaps)
                .map(|door| (true, door)),
        );
    }
    // Neighbouring changes merge into one repair, and the order must not depend on the query's.
    changes
        .sort_by_key(|&(laid, Mark { zone, area, ink })| (laid, zone, area.min.to_array(), area.max.to_array(), ink));
    for (laid, mark) in changes {
        if let Some(mut grid) = grids.get_mut(mark.zone) {
            mark.apply(&mut grid, laid);
        }
    }
}

impl Obstacle {
    fn mark(&self, zone: u16, grid: &NavGrid, transform: &Transform) -> Option<Mark> {
        let centre = grid.to_cells(grid.frame.point_of(transform.translation));
        // An edge that lies on the line between two cells does not claim the outer one.
        let half = (self.size.abs() / grid.cell_size() / 2.0 - 0.01).max(Vec2::ZERO);
        let ink = if self.keys == 0 { Ink::Block } else { Ink::Door(self.keys) };
        (centre + self.size).is_finite().then(|| Mark { zone, area: Area::spanning(centre - half, centre + half), ink })
    }
}

/// The cells in whose middle an ordinary body would bump into the holder.
fn holder_mark(walker: &Walker) -> Mark {
    let half = (walker.radius - 0.15).max(0.0);
    let area = Area::spanning(walker.position - half, walker.position + half);
    Mark { zone: walker.planner.zone, area, ink: Ink::Toll(HOLDER_TOLL) }
}

/// Whether an agent that holds position stands on a leg.
pub(super) fn is_held(grid: &NavGrid, [a, b]: [Vec2; 2]) -> bool {
    let samples = (a.distance(b) * 2.0) as u32 + 1;
    (0..=samples).any(|sample| grid.toll(cell_of(a.lerp(b, sample as f32 / samples as f32))) >= HOLDER_TOLL as u16)
}
