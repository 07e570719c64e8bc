//! What combat code asks in every tick.

mod census;

use bevy::ecs::entity_disabling::Disabled;
use bevy::ecs::query::Allow;
use bevy::ecs::system::SystemParam;
use bevy::prelude::*;

use crate::agent::{Team, Walker};
use crate::grid::{Storey, cells_along};
use crate::world::{AnyPoint, NavGrid, OnGrid, Point};
pub(crate) use census::Census;
use census::{Entry, Party};

/// Finds the agents near a place, and what a shot would hit.
///
/// It only reads, so any number of systems can use it at once, and so can the closure of a `par_iter`. It knows agents
/// as the last tick left them, less those that have been despawned or disabled since. Its answers are in the world's
/// units, and the same on every machine. The first question after a tick sorts the crowd.
///
/// ```
/// use bevy::prelude::*;
/// use throng::prelude::*;
///
/// fn pick_targets(units: Query<(Entity, &Team, &AgentState)>, nearby: Nearby, mut commands: Commands) {
///     for (unit, &team, _) in units.iter().filter(|it| *it.2 == AgentState::Idle) {
///         if let Some(enemy) = nearby.nearest_enemy(unit, team, 12.0) {
///             commands.entity(unit).insert(Destination::entity(enemy.entity).within(5.0).in_line_of_fire());
///         }
///     }
/// }
/// ```
#[derive(SystemParam)]
pub struct Nearby<'w, 's> {
    census: Res<'w, Census>,
    all: Query<'w, 's, (Entity, &'static Walker), Allow<Disabled>>,
    present: Query<'w, 's, &'static Walker>,
    grids: Query<'w, 's, &'static NavGrid>,
}

/// Where a question to [`Nearby`] is asked from. It is made from an agent's `Entity`, from a point, or where there are
/// several grids from an [`OnGrid`] and a point. Nothing is found from one that is on no grid.
#[derive(Clone, Copy, Debug)]
pub struct Origin(Source);

#[derive(Clone, Copy, Debug)]
enum Source {
    Agent(Entity),
    Point(Option<OnGrid>, AnyPoint),
}

impl From<Entity> for Origin {
    fn from(agent: Entity) -> Self {
        Self(Source::Agent(agent))
    }
}

impl<P: Point> From<P> for Origin {
    fn from(point: P) -> Self {
        Self(Source::Point(None, point.into()))
    }
}

impl<P: Point> From<(OnGrid, P)> for Origin {
    fn from((grid, point): (OnGrid, P)) -> Self {
        Self(Source::Point(Some(grid), point.into()))
    }
}

/// An agent that [`Nearby`] has found.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Found {
    /// Who it is.
    pub entity: Entity,
    /// Its team.
    pub team: Option<Team>,
    /// Where its centre is.
    pub position: Vec2,
    /// The height of its floor in a level, and otherwise 0.
    pub height: f32,
    /// How far that is from the origin, through any floor.
    pub distance: f32,
    /// Its radius.
    pub radius: f32,
}

/// Where a [ray](Nearby::ray) ends.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Hit {
    /// The first point that it touches.
    pub point: Vec2,
    /// The height of the floor there in a level, and otherwise 0.
    pub height: f32,
    /// Whose body that is; `None` for a cell that [stops fire](crate::grid::Grid::stops_fire).
    pub agent: Option<Found>,
}

/// An origin, in cells.
struct Place<'a> {
    grid: &'a NavGrid,
    cells: Vec2,
    /// The same as seen from above.
    point: Vec2,
    elevation: f32,
    /// That of a level, or 0.
    headroom: f32,
    asker: Option<Entity>,
}

impl<'a> Place<'a> {
    #[inline]
    fn new(grid: &'a NavGrid, cells: Vec2, storey: Storey, asker: Option<Entity>) -> Self {
        let headroom = grid.storeys.as_ref().map_or(0.0, |storeys| storeys.measures.headroom);
        Self { grid, cells, point: cells - storey.shift(), elevation: storey.elevation(), headroom, asker }
    }

    #[inline]
    fn distance(&self, (position, entry): &(Vec2, Entry)) -> f32 {
        (*position - self.point).extend((entry.elevation - self.elevation) * self.headroom).length()
    }

    /// A straight way along the floor, in pieces on the grid, each with how far along it begins.
    fn pieces(&self, way: Vec2) -> impl Iterator<Item = ([Vec2; 2], f32)> {
        let in_level = self.grid.storeys.iter().flat_map(move |storeys| storeys.follow(self.cells, way));
        let pieces = in_level.chain((!self.grid.is_level()).then_some([self.cells, self.cells + way]));
        pieces.scan(0.0, |along, [a, b]| Some(([a, b], std::mem::replace(along, *along + a.distance(b)))))
    }

    /// The storey that such a way has got to after some distance.
    fn storey_along(&self, way: Vec2, distance: f32) -> Storey {
        let Some(storeys) = &self.grid.storeys else { return default() };
        let ([start, _], along) =
            self.pieces(way).take_while(|it| it.1 <= distance).last().unwrap_or(([self.cells; 2], 0.0));
        storeys.storey(start + way.normalize_or_zero() * (distance - along))
    }

    fn found(&self, party: &Party, it @ &(position, Entry { entity, radius, elevation, .. }): &(Vec2, Entry)) -> Found {
        let (size, team) = (self.grid.cell_size(), party.team.map(Team));
        let (distance, height) = (self.distance(it) * size, self.grid.height_of(elevation).unwrap_or_default());
        Found { entity, team, position: self.grid.frame.in_world(position), height, distance, radius: radius * size }
    }
}

impl Nearby<'_, '_> {
    /// The agents whose centres are within a radius, nearest first. An agent that asks is not among them.
    pub fn within(&self, origin: impl Into<Origin>, radius: f32) -> Vec<Found> {
        let Some(place) = self.place(origin.into()) else { return Vec::new() };
        let (reach, mut found) = (radius / place.grid.cell_size(), Vec::new());
        for party in self.parties(&place) {
            let near = party.agents.near(place.point, reach).filter(|it| place.distance(it) <= reach);
            found.extend(near.filter(|it| self.counts(&place, it.1)).map(|it| (it.1.id, place.found(party, it))));
        }
        found.sort_unstable_by_key(|&(id, it)| (it.distance.to_bits(), id));
        found.into_iter().map(|(_, it)| it).collect()
    }

    /// The nearest agent within a radius, which may be infinite, that is of a team other than `team`.
    pub fn nearest_enemy(&self, origin: impl Into<Origin>, team: Team, radius: f32) -> Option<Found> {
        let place = self.place(origin.into())?;
        let (mut best, mut nearest) = ((radius / place.grid.cell_size(), u32::MAX), None);
        for party in self.parties(&place).filter(|party| party.team.is_some_and(|theirs| theirs != team.0)) {
            party.agents.close_in(place.point, best.0, |it| {
                let rank = (place.distance(it), it.1.id);
                if rank < best && self.counts(&place, it.1) {
                    (best, nearest) = (rank, Some((party, *it)));
                }
                best.0
            });
        }
        nearest.map(|(party, it)| place.found(party, &it))
    }

    /// What a shot at a point meets first: a cell that stops fire, or the body of an agent that it `hits`. An agent
    /// that asks does not hit itself. In a level it follows the floor, and ends where that does.
    pub fn ray(&self, origin: impl Into<Origin>, to: impl Point, hits: impl Fn(&Found) -> bool) -> Option<Hit> {
        let place = self.place(origin.into())?;
        let (from, to) =
            (place.point, Some(place.grid.frame.in_cells(place.grid.flat(to))).filter(|to| to.is_finite())?);
        let (heading, length) = (to - from).normalize_and_length();
        let wall = place.pieces(to - from).find_map(|([a, b], along)| {
            cells_along([a, b]).find(|&(cell, _)| place.grid.stops_fire(cell)).map(|it| along + it.1 * a.distance(b))
        });
        let (mut best, mut agent) = ((wall.unwrap_or(length), u32::MAX), None);
        let end = from + heading * best.0;
        for party in self.parties(&place) {
            for it in party.agents.between(from.min(end) - party.agents.largest, from.max(end) + party.agents.largest) {
                let (along, beside) = (heading.dot(it.0 - from), heading.perp_dot(it.0 - from));
                let half = (it.1.radius * it.1.radius - beside * beside).sqrt();
                let rank = ((along - half).max(0.0), it.1.id);
                let is_level_with =
                    || (place.storey_along(to - from, rank.0).elevation() - it.1.elevation).abs() < Storey::APART;
                if along + half >= 0.0
                    && rank < best
                    && is_level_with()
                    && self.counts(&place, it.1)
                    && hits(&place.found(party, it))
                {
                    (best, agent) = (rank, Some(place.found(party, it)));
                }
            }
        }
        (wall.is_some() || agent.is_some()).then(|| {
            let height = place.grid.height_of(place.storey_along(to - from, best.0).elevation()).unwrap_or_default();
            Hit { point: place.grid.frame.in_world(from + heading * best.0), height, agent }
        })
    }

    /// The cells that an agent can get to for at most a cost, with what each costs, cheapest first. A unit's length of
    /// plain ground costs 1, and steps go between the middles of cells in eight directions.
    pub fn cells_within(&self, agent: Entity, cost: f32) -> Vec<(IVec2, f32)> {
        let (Some(Place { grid, cells: point, .. }), Ok(walker)) = (self.place(agent.into()), self.present.get(agent))
        else {
            return Vec::new();
        };
        let planner = grid.planners().nth(walker.body().planner.class.into());
        let mut cells = planner.map_or_default(|planner| planner.cells_within(point, cost / grid.cell_size()));
        cells.iter_mut().for_each(|(_, cost)| *cost *= grid.cell_size());
        cells
    }

    #[inline]
    fn place(&self, Origin(source): Origin) -> Option<Place<'_>> {
        match source {
            Source::Agent(agent) => {
                let walker = self.present.get(agent).ok().filter(|walker| walker.life().is_on_grid())?;
                let grid = self.grids.iter().find(|grid| grid.is_zone(walker.zone()))?;
                Some(Place::new(grid, walker.position(), walker.body().storey, Some(agent)))
            }
            Source::Point(on, point) => {
                let grid = on.map_or_else(|| self.grids.single().ok(), |on| self.grids.get(on.0).ok())?;
                let cells = Some(grid.to_cells(point))
                    .filter(|&it| it.is_finite() && (!grid.is_level() || grid.check_point(it).is_ok()))?;
                Some(Place::new(
                    grid,
                    cells,
                    grid.storeys.as_ref().map_or_default(|storeys| storeys.storey(cells)),
                    None,
                ))
            }
        }
    }

    #[inline]
    fn parties(&self, place: &Place) -> impl Iterator<Item = &Party> {
        let parties = self.census.parties(|| self.all.iter());
        let zone = Some(place.grid.zone()).filter(|&zone| place.grid.is_zone(zone));
        parties.iter().filter(move |party| Some(party.zone) == zone)
    }

    #[inline]
    fn counts(&self, place: &Place, entry: Entry) -> bool {
        Some(entry.entity) != place.asker && self.present.contains(entry.entity)
    }
}
