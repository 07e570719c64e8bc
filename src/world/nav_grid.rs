//! A grid as an entity in the world.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::planners::{Planners, Recipes};
use super::stamps::Stamps;
use super::{AnyPoint, Frame, MapAnchor, Placement, Plane, Point, Pose};
use crate::grid::{Area, Grid, GridError, Kind, MAX_RADIUS, cell_of, centre_of, require};
use crate::search::Planner;

/// A [`Grid`] that agents walk on. Spawn one, or one for each zone of a server.
///
/// It derefs to its grid, for reading and editing cells. Agents learn of an edit at the next tick, and
/// the queries here at once. A planner is prepared the first time that it is needed, which is why
/// queries take `&mut self`, but they never change the simulation.
///
/// The `Transform`s of its entity and of that one's parents move, turn and scale it; a level is only moved,
/// and turned about Y. A clone has its cells and its place, without the obstacles.
///
/// ```
/// use bevy::prelude::*;
/// use throng::prelude::*;
///
/// let mut grid = Grid::new(40, 30)?;
/// grid.block(Area::new(20, 0, 1, 30));
/// let mut map = NavGrid::new(grid).with_cell_size(2.0).on_plane(Plane::XZ);
/// assert!(!map.is_reachable(&Agent::default(), Vec2::new(5.0, 5.0), Vec2::new(75.0, 5.0)));
/// # Ok::<(), throng::grid::GridError>(())
/// ```
#[derive(Component, Reflect, Deref, DerefMut)]
#[reflect(opaque, Component, Clone, Serialize, Deserialize)]
pub struct NavGrid {
    #[deref]
    pub(super) grid: Grid,
    pub(crate) placement: Placement,
    /// That of its entity, and the frame that the two come to.
    pose: Pose,
    pub(crate) frame: Frame,
    pub(super) stamps: Stamps,
    pub(super) planners: Planners,
    recent_edits: Vec<Area>,
    /// Its place among the zones, once it has one.
    pub(super) zone: Option<u16>,
    /// What it has marked its grid with.
    mark: u64,
}

fn frame_of(grid: &Grid, placement: Placement, pose: Pose) -> Frame {
    placement.frame(grid).moved(if grid.is_level() { super::upright(pose) } else { pose })
}

impl Clone for NavGrid {
    fn clone(&self) -> Self {
        Self::placed(self.grid.clone(), self.placement, self.pose)
    }
}

impl NavGrid {
    /// On the XY plane. A map from an editor lies as it is drawn there, a pixel to a unit, with up along +Y.
    /// Any other has cells one unit wide, starting at the origin. A level lies where its triangles did.
    pub fn new(grid: Grid) -> Self {
        Self::placed(grid, default(), Pose::IDENTITY)
    }

    pub(crate) fn placed(mut grid: Grid, placement: Placement, pose: Pose) -> Self {
        static LAST_MARK: AtomicU64 = AtomicU64::new(0);
        let mark = LAST_MARK.fetch_add(1, Ordering::Relaxed) + 1;
        // It may be a copy of one that had obstacles on it. Those that remain are laid afresh.
        grid.clear_overlay();
        (grid.revision, grid.owner.0) = (0, mark);
        let frame = frame_of(&grid, placement, pose);
        Self {
            grid,
            placement,
            pose,
            frame,
            stamps: default(),
            planners: default(),
            recent_edits: default(),
            zone: None,
            mark,
        }
    }

    fn with_placement(mut self, placement: Placement) -> Self {
        self.placement = placement;
        self.set_pose(self.pose);
        self
    }

    fn by_hand(self, change: impl FnOnce(&mut Placement)) -> Self {
        let mut placement = Placement { anchor: None, ..self.placement };
        change(&mut placement);
        self.with_placement(placement)
    }

    /// Lays a map from an editor as it is drawn there, with this point of its picture at the origin.
    pub fn anchored(self, anchor: MapAnchor) -> Self {
        let placement = Placement { anchor: Some(anchor), ..self.placement };
        self.with_placement(placement)
    }

    /// Sets the side of a cell, in the world's units. This and the next three place a map by hand, whatever its
    /// editor says.
    pub fn with_cell_size(self, size: f32) -> Self {
        self.by_hand(|it| it.scale = Vec2::new(size, size * it.scale.y.signum()))
    }

    /// Sets the point at which the first cell's outer corner lies; on an infinite map, that of tile (0, 0).
    pub fn with_origin(self, origin: Vec2) -> Self {
        self.by_hand(|it| it.origin = origin)
    }

    /// Sets the plane.
    pub fn on_plane(self, plane: Plane) -> Self {
        self.by_hand(|it| it.plane = plane)
    }

    /// Makes rows run against the plane's second axis, so that on XY a map appears as in its file.
    pub fn with_rows_down(self) -> Self {
        self.by_hand(|it| it.scale.y = -it.scale.x)
    }

    /// The side of a cell, in the world's units. Where tiles are not square, radii, speeds and ranges are true
    /// along the map's width, and foreshortened as the tiles are.
    pub fn cell_size(&self) -> f32 {
        self.frame.cell_size
    }

    /// A world point, in cells. One that is far from any floor of a level comes out off the grid.
    #[inline]
    pub fn to_cells(&self, point: impl Point) -> Vec2 {
        let translation = point.into().translation(self.frame.plane);
        let on_plan = self.frame.in_cells(self.point_of(translation));
        let Some(storeys) = &self.storeys else { return on_plan };
        storeys.locate(on_plan, (translation.y - self.frame.elevation) / self.cell_size()).unwrap_or(Vec2::NEG_ONE)
    }

    /// A place given in cells, as a world point.
    #[inline]
    pub fn to_world(&self, cells: Vec2) -> Vec2 {
        self.frame.in_world(self.on_plan(cells))
    }

    /// The same as a translation: on the floor of a level, and with 0 for the third coordinate of a flat map.
    pub fn to_translation(&self, cells: Vec2) -> Vec3 {
        let translation = self.translation(self.to_world(cells));
        self.height_at(cells).map_or(translation, |height| translation.with_y(height))
    }

    #[inline]
    pub(crate) fn to_point<P: Point>(&self, cells: Vec2) -> P {
        P::pick(self.to_world(cells), || self.to_translation(cells))
    }

    #[inline]
    pub(crate) fn flat(&self, point: impl Point) -> Vec2 {
        self.point_of(point.into().translation(self.frame.plane))
    }

    /// A world `point` on the storey of a place in cells.
    pub(crate) fn on_storey_of(&self, anchor: Vec2, point: Vec2) -> AnyPoint {
        let Some(storeys) = &self.storeys else { return point.into() };
        let cells = self.frame.in_cells(point) + storeys.shift(anchor);
        let cells = if storeys.sheet_round(anchor).contains(cell_of(cells)) && storeys.floor(cell_of(cells)).is_some() {
            cells
        } else {
            anchor
        };
        self.translation(point).with_y(self.to_translation(cells).y).into()
    }

    /// Where a place given in cells is when seen from above, still in cells.
    #[inline]
    pub(crate) fn on_plan(&self, cells: Vec2) -> Vec2 {
        cells - self.shift(cells)
    }

    /// From there to its sheet.
    #[inline]
    pub(crate) fn shift(&self, cells: Vec2) -> Vec2 {
        self.storeys.as_ref().map_or(Vec2::ZERO, |storeys| storeys.shift(cells))
    }

    /// The height in the world of a level's floor at a place in cells.
    #[inline]
    pub(crate) fn height_at(&self, cells: Vec2) -> Option<f32> {
        self.height_of(self.storeys.as_ref()?.storey(cells).elevation())
    }

    #[inline]
    pub(crate) fn height_of(&self, elevation: f32) -> Option<f32> {
        Some(self.frame.elevation + elevation * self.headroom()?)
    }

    /// The height of the bodies that a level was baked for, in the world's units.
    #[inline]
    pub(crate) fn headroom(&self) -> Option<f32> {
        Some(self.storeys.as_ref()?.measures.headroom * self.cell_size())
    }

    /// The cell under a world point.
    pub fn cell_at(&self, point: impl Point) -> IVec2 {
        cell_of(self.to_cells(point))
    }

    /// The world point in the middle of a cell.
    pub fn cell_centre(&self, cell: IVec2) -> Vec2 {
        self.to_world(centre_of(cell))
    }

    /// The two coordinates of a translation that lie on its plane.
    #[inline]
    pub fn point_of(&self, translation: Vec3) -> Vec2 {
        self.frame.plane.point_of(translation)
    }

    /// Whether a world point is on the map.
    pub fn contains(&self, point: impl Point) -> bool {
        self.check_point(self.to_cells(point)).is_ok()
    }

    /// Refuses a point that is off the map, or that does not have two coordinates on a flat map and three in a level.
    pub fn check_place(&self, point: AnyPoint) -> Result<(), GridError> {
        match (point, self.is_level()) {
            (AnyPoint::Flat(point), false) => self.contains(point).then_some(()).ok_or(GridError::Outside(point)),
            (AnyPoint::Translation(point), true) => self.contains(point).then_some(()).ok_or(GridError::NoFloor(point)),
            (_, is_level) => Err(GridError::Dimensions(2 + u8::from(is_level))),
        }
    }

    /// A world point as a translation, with 0 for the third coordinate.
    pub fn translation(&self, point: Vec2) -> Vec3 {
        self.frame.plane.lifted(point)
    }

    /// The edits that the last tick applied. Later ones are in [`Grid::changes`].
    pub fn recent_edits(&self) -> &[Area] {
        &self.recent_edits
    }

    /// The planners of its agents, which work in cells.
    pub fn planners(&self) -> impl Iterator<Item = &Planner> {
        self.planners.classes.iter().map(|planner| &**planner)
    }

    pub(crate) fn radius_in_cells(&self, radius: f32) -> Result<f32, GridError> {
        let cells = radius / self.cell_size();
        require(cells > 0.0 && cells <= MAX_RADIUS, "the radius", radius, "above 0 and at most 16 cells")
            .map(|()| cells)
    }

    /// The number of the planner for a kind of body, prepared now if need be.
    pub(crate) fn class_of(&mut self, kind: Kind) -> Result<u16, GridError> {
        self.planners.class_of(&mut self.grid, kind)
    }

    #[inline]
    pub(crate) fn planner(&self, class: u16) -> &Planner {
        &self.planners.classes[usize::from(class)]
    }

    /// The share of its speed that a body of a class keeps at a place.
    #[inline]
    pub(crate) fn pace_at(&self, place: Vec2, class: u16) -> f32 {
        if self.planner(class).floor().profile().flies { 1.0 } else { self.ground(self.terrain(cell_of(place))).pace }
    }

    /// Where its entity is.
    pub(super) fn origin(&self) -> Vec3 {
        self.pose.translation.as_vec3()
    }

    pub(crate) fn zone(&self) -> u16 {
        self.zone.unwrap_or_default()
    }

    /// Repairs its agents' planners for the edits since the last tick, and returns those that opened a cell.
    pub(crate) fn apply_edits(&mut self) -> Vec<Area> {
        let openings = self.planners.openings(&self.grid);
        self.planners.move_doors(&mut self.grid, &std::mem::take(&mut self.stamps.moved_doors));
        self.recent_edits = self.planners.take_changes(&mut self.grid);
        for planner in self.planners.classes.iter_mut().filter(|_| !self.recent_edits.is_empty()) {
            Arc::make_mut(planner).repair(&self.grid, &self.recent_edits);
        }
        openings
    }

    /// Returns the frame that it had, if that has changed.
    pub(super) fn set_pose(&mut self, pose: Pose) -> Option<Frame> {
        let (old, new) = (self.frame, frame_of(&self.grid, self.placement, pose));
        // Turning it must not pass for a change of size.
        let is_as_large = (new.cell_size / old.cell_size - 1.0).abs() < 1e-5;
        self.frame = if is_as_large { Frame { cell_size: old.cell_size, ..new } } else { new };
        self.pose = pose;
        (self.frame != old).then_some(old)
    }

    /// One that shares its memory, and goes on exactly as this would.
    pub(crate) fn fork(&self) -> Self {
        let (mut grid, planners) = (self.grid.clone(), self.planners.clone());
        grid.owner.0 = self.grid.owner.0;
        Self { grid, planners, stamps: self.stamps.clone(), recent_edits: self.recent_edits.clone(), ..*self }
    }

    pub(crate) fn to_exact(&self) -> ExactGrid {
        let Self { grid, placement, pose, frame, stamps, recent_edits, zone, planners, .. } = self.fork();
        ExactGrid {
            recipes: planners.recipes(&grid, &stamps),
            grid,
            placement,
            pose,
            frame,
            stamps,
            recent_edits,
            zone,
        }
    }

    pub(crate) fn from_exact(exact: ExactGrid) -> Self {
        let ExactGrid { mut grid, placement, pose, frame, stamps, recent_edits, zone, recipes } = exact;
        let (planners, blank) = (Planners::from_recipes(&grid, recipes), Self::placed(grid.clone(), placement, pose));
        grid.owner.0 = blank.mark;
        Self { grid, frame, stamps, planners, recent_edits, zone, ..blank }
    }

    pub(crate) fn is_zone(&self, zone: u16) -> bool {
        self.zone == Some(zone) && self.grid.owner.0 == self.mark
    }

    /// Starts afresh if another grid has been assigned through `DerefMut`.
    pub(crate) fn notice_replacement(&mut self) {
        if self.grid.owner.0 != self.mark {
            let new = self.clone();
            let old = std::mem::replace(self, new);
            if old.frame == self.frame {
                self.foresee(&old.stamps.within(self.area()), true);
            }
        }
    }
}

/// A [`NavGrid`] without what can be worked out again.
#[derive(Serialize, Deserialize)]
pub(crate) struct ExactGrid {
    grid: Grid,
    placement: Placement,
    pose: Pose,
    frame: Frame,
    stamps: Stamps,
    recent_edits: Vec<Area>,
    zone: Option<u16>,
    recipes: Recipes,
}
