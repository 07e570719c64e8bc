//! Entities that mark the cells under them: obstacles, doors and agents that hold position.

use bevy::ecs::lifecycle::HookContext;
use bevy::ecs::world::DeferredWorld;
use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::desk::Desk;
use super::nav_grid::Grids;
use super::walker::Mode;
use super::{AgentError, HoldPosition, NavGrid, OnGrid, PointOfInterest, Walker};
use crate::grid::{Area, Grid, OverlayKind, cells_along, require};

/// What a cell under an agent that holds position costs: dear enough for nearly any detour, but
/// open, so that a route through it tells the walker that there is no other way.
const HOLDER_TOLL: i16 = 400;

/// A jam is marked for this many ticks. On average one may be marked in each interval, and a few at once.
const JAM_TICKS: u64 = 8;
const JAM_INTERVAL: u64 = 24;
const JAM_BURST: u64 = 4;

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

/// Something laid over an area of a grid, which can be lifted again.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
struct Mark {
    zone: u16,
    area: Area,
    ink: OverlayKind,
}

/// The mark that an entity has on its grid.
#[derive(Component, Clone, Default, PartialEq, Serialize, Deserialize)]
#[component(on_remove = lift_footprint)]
pub(super) struct Footprint(Option<Mark>);

fn lift_footprint(mut world: DeferredWorld, context: HookContext) {
    let mark = world.get::<Footprint>(context.entity).and_then(|footprint| footprint.0);
    if let Some(mut marks) = world.get_resource_mut::<Marks>() {
        marks.to_lift.extend(mark);
    }
}

/// Marks that belong to no entity.
#[derive(Resource, Clone, Default, Serialize, Deserialize)]
pub(super) struct Marks {
    to_lift: Vec<Mark>,
    jams: Vec<Jam>,
    rationed_until: u64,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
struct Jam {
    mark: Mark,
    laid: bool,
    until: u64,
}

impl Marks {
    /// Makes a jam dear for a few ticks, and says whether it is. Each costs two repairs of the
    /// planners, so they are rationed.
    pub fn mark_jam(&mut self, zone: u16, area: Area, toll: i16, now: u64) -> bool {
        if self.jams.iter().any(|jam| (jam.mark.zone, jam.mark.area) == (zone, area) && jam.until > now + 2) {
            return true;
        }
        let allowed = self.rationed_until < now + JAM_BURST * JAM_INTERVAL;
        if allowed {
            self.rationed_until = self.rationed_until.max(now) + JAM_INTERVAL;
            self.jams.push(Jam {
                mark: Mark { zone, area, ink: OverlayKind::Penalty(toll) },
                laid: false,
                until: now + JAM_TICKS,
            });
        }
        allowed
    }

    /// Lays and lifts the jams of one grid.
    pub fn update_jams(&mut self, zone: u16, grid: &mut Grid, now: u64) {
        self.jams.retain_mut(|jam| {
            let lasts = jam.until > now;
            if jam.mark.zone == zone && jam.laid != lasts {
                grid.mark(jam.mark.area, jam.mark.ink, lasts);
                jam.laid = lasts;
            }
            lasts || jam.laid
        });
    }
}

type Marker<'a> =
    (&'a mut Footprint, &'a Transform, Option<&'a OnGrid>, Option<&'a Obstacle>, Option<&'a Walker>, Has<HoldPosition>);

pub(super) fn mark_grids(mut markers: Query<Marker>, mut grids: Grids, mut marks: ResMut<Marks>) {
    let lives = |mark: &Mark| !grids.zones.emptied.contains(&mark.zone);
    marks.jams.retain(|jam| lives(&jam.mark));
    let mut changes: Vec<(bool, Mark)> = marks.to_lift.drain(..).filter(lives).map(|mark| (false, mark)).collect();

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
    let is_door = |mark: &Mark| matches!(mark.ink, OverlayKind::Door(_));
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
            grid.mark(mark.area, mark.ink, laid);
        }
    }
}

type Props<'a> = (Entity, &'a Transform, Has<OnGrid>, AnyOf<(&'a Obstacle, &'a PointOfInterest)>);
type Fresh = Or<(Changed<Obstacle>, Changed<PointOfInterest>)>;

/// Reports the new and changed obstacles and points of interest that can have no effect.
pub(super) fn check_props(props: Query<Props, Fresh>, grids: Query<(), With<NavGrid>>, mut desk: Desk) {
    for (entity, transform, has_grid, (obstacle, interest)) in props {
        let check = || {
            for side in obstacle.iter().flat_map(|obstacle| obstacle.size.to_array()) {
                require(side.is_finite(), "an obstacle's side", side, "a finite number")?;
            }
            interest
                .map_or(Ok(()), |it| require(it.radius >= 0.0, "the radius of interest", it.radius, "0 or more"))?;
            match transform.translation {
                place if !place.is_finite() => Err(AgentError::Position(place.xy())),
                _ if !has_grid && grids.iter().len() > 1 => Err(AgentError::WhichGrid),
                _ => Ok(()),
            }
        };
        if let Err(error) = check() {
            desk.reject(entity, error);
        }
    }
}

impl Obstacle {
    /// The cells that it covers.
    pub(super) fn area(&self, grid: &NavGrid, transform: &Transform) -> Option<Area> {
        let centre = grid.to_cells(grid.frame.point_of(transform.translation));
        // An edge that lies on the line between two cells does not claim the outer one.
        let half = (self.size.abs() / grid.cell_size() / 2.0 - 0.01).max(Vec2::ZERO);
        (centre + self.size).is_finite().then(|| Area::spanning(centre - half, centre + half))
    }

    fn mark(&self, zone: u16, grid: &NavGrid, transform: &Transform) -> Option<Mark> {
        let ink = if self.keys == 0 { OverlayKind::Block } else { OverlayKind::Door(self.keys) };
        Some(Mark { zone, area: self.area(grid, transform)?, ink })
    }
}

/// The cells in whose middle an ordinary body would bump into the holder.
fn holder_mark(walker: &Walker) -> Mark {
    let half = (walker.radius - 0.15).max(0.0);
    let area = Area::spanning(walker.position - half, walker.position + half);
    Mark { zone: walker.planner.zone, area, ink: OverlayKind::Penalty(HOLDER_TOLL) }
}

/// Whether an agent that holds position stands on a leg.
pub(super) fn is_held(grid: &NavGrid, leg: [Vec2; 2]) -> bool {
    cells_along(leg).any(|cell| grid.penalty(cell) >= HOLDER_TOLL as u16)
}
