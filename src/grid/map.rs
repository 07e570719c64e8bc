//! The grid itself: its cells, its links, and the edits to them.

use std::sync::Arc;

use glam::{IVec2, Vec2};
use serde::{Deserialize, Serialize};

use super::overlay::{Mark, Overlay, Stamp};
use super::{Area, GridError, Ground, Layer, Layout, Link, LinkId, MAX_SIDE, Storeys, Terrain, centre_of, require};

/// A rectangle of cells: baked terrain, with run-time blocks, doors and links laid over it.
///
/// Edits are clipped to the map, and cost in proportion to their area. A clone is cheap, since it
/// shares all that neither has edited since.
#[derive(Clone, Serialize, Deserialize)]
pub struct Grid {
    size: IVec2,
    pub(crate) terrain: Layer<Terrain>,
    pub(crate) table: Vec<Ground>,
    /// How many blocks cover each cell, so that overlapping ones lift independently.
    pub(crate) blocks: Layer<u16>,
    /// The keys of which one opens each cell.
    pub(crate) locks: Layer<u32>,
    pub(super) overlay: Overlay,
    pub(crate) heights: Option<Arc<[f32]>>,
    pub(crate) links: Vec<Option<Link>>,
    pub(crate) storeys: Option<Arc<Storeys>>,
    layout: Option<Layout>,
    changes: Vec<Area>,
    /// Rises with every edit.
    pub(crate) revision: u64,
    #[serde(skip)]
    pub(crate) owner: Owner,
}

/// The number of the `NavGrid` whose planners read a grid, or 0. A copy has none, so that a grid put in
/// the place of another is noticed.
#[derive(Default, PartialEq)]
pub(crate) struct Owner(pub u64);

impl Clone for Owner {
    fn clone(&self) -> Self {
        Self(0)
    }
}

impl Grid {
    /// Checks a size against the limits, before anything is allocated for it.
    pub fn check_size(width: u64, height: u64) -> Result<IVec2, GridError> {
        let allowed = 1..=u64::from(MAX_SIDE);
        if allowed.contains(&width) && allowed.contains(&height) {
            Ok(IVec2::new(width as i32, height as i32))
        } else {
            Err(GridError::Size(width, height))
        }
    }

    /// Open ground.
    pub fn new(width: u32, height: u32) -> Result<Self, GridError> {
        Self::from_fn(width, height, |_| Terrain::GROUND)
    }

    /// Asks `terrain` for every cell, row by row.
    pub fn from_fn(width: u32, height: u32, mut terrain: impl FnMut(IVec2) -> Terrain) -> Result<Self, GridError> {
        let size = Self::check_size(width.into(), height.into())?;
        let count = size.element_product() as usize;
        let mut cells = Layer::new(count, Terrain::GROUND);
        Area { min: IVec2::ZERO, max: size }
            .cells()
            .enumerate()
            .for_each(|(index, cell)| cells.set(index, terrain(cell)));
        Ok(Self {
            size,
            terrain: cells,
            table: (0..=u8::MAX).map(|id| Terrain(id).default_ground()).collect(),
            blocks: Layer::new(count, 0),
            locks: Layer::new(count, 0),
            overlay: Overlay::default(),
            heights: None,
            links: Vec::new(),
            storeys: None,
            layout: None,
            changes: Vec::new(),
            revision: 0,
            owner: Owner::default(),
        })
    }

    /// Width and height.
    #[inline]
    pub fn size(&self) -> IVec2 {
        self.size
    }

    /// All of the map.
    #[inline]
    pub fn area(&self) -> Area {
        Area { min: IVec2::ZERO, max: self.size }
    }

    /// Where its editor draws it, if it came from one.
    pub fn layout(&self) -> Option<Layout> {
        self.layout
    }

    /// With another [layout](Self::layout), or none.
    pub fn with_layout(self, layout: Option<Layout>) -> Self {
        Self { layout, ..self }
    }

    /// Whether it was [baked](crate::maps::level) from triangles. Its storeys then lie side by side, so ask a
    /// [`NavGrid`](crate::NavGrid) where a cell is in the world.
    #[inline]
    pub fn is_level(&self) -> bool {
        self.storeys.is_some()
    }

    /// Whether a cell stands for a place. In a level some have no floor, and some repeat another's.
    #[inline]
    pub fn is_original(&self, cell: IVec2) -> bool {
        self.storeys.as_ref().is_none_or(|storeys| storeys.floor(cell).is_some() && storeys.home(cell) == cell)
    }

    /// How many cells side by side the crowd takes for one. On a flat map a cell is about as wide as a body, and this
    /// is 1. A level's cells are much finer. It is a power of two.
    #[inline]
    pub(crate) fn grain(&self) -> i32 {
        self.storeys.as_ref().map_or(1, |storeys| storeys.measures.grain())
    }

    /// A point, and the same place on any other sheets.
    #[inline]
    pub(crate) fn copies(&self, point: Vec2) -> impl Iterator<Item = Vec2> + use<> {
        let cell = super::cell_of(point);
        let twins = self.storeys.as_ref().map_or_default(|storeys| storeys.twins(cell));
        std::iter::once(point).chain(twins.into_iter().map(move |twin| point + (twin - cell).as_vec2()))
    }

    /// Takes on the floors of a level, where they may have changed in some `areas`.
    pub(crate) fn set_storeys(&mut self, new: Storeys, areas: &[Area]) {
        for &area in areas {
            for cell in area.cells() {
                let index = (cell.y * self.size.x + cell.x) as usize;
                let had_floor = self.storeys.as_ref().is_some_and(|old| old.floor(cell).is_some());
                if had_floor != new.floor(cell).is_some() {
                    self.terrain[index] = if had_floor { Terrain::WALL } else { Terrain::GROUND };
                    self.blocks.set(index, 0);
                    self.locks.set(index, 0);
                }
            }
            self.touch(area);
        }
        self.storeys = Some(Arc::new(new));
    }

    /// Refuses a point that is off the map or not a number.
    pub fn check_point(&self, point: Vec2) -> Result<(), GridError> {
        let inside = point.cmpge(Vec2::ZERO).all() && point.cmplt(self.size.as_vec2()).all();
        inside.then_some(()).ok_or(GridError::Outside(point))
    }

    #[inline]
    fn index(&self, cell: IVec2) -> Option<usize> {
        self.area().contains(cell).then(|| (cell.y * self.size.x + cell.x) as usize)
    }

    /// A cell's baked terrain, whatever stands on it.
    #[inline]
    pub fn terrain(&self, cell: IVec2) -> Terrain {
        self.terrain_at(cell).copied().unwrap_or(Terrain::WALL)
    }

    #[inline]
    pub(crate) fn terrain_at(&self, cell: IVec2) -> Option<&Terrain> {
        self.index(cell).map(|index| &self.terrain[index])
    }

    /// The table's entry for a terrain.
    #[inline]
    pub fn ground(&self, terrain: Terrain) -> Ground {
        self.table[usize::from(terrain.0)]
    }

    /// Whether a run-time block or an obstacle covers a cell.
    pub fn is_blocked(&self, cell: IVec2) -> bool {
        self.has_block(cell) || self.marks(cell).any(|mark| mark == Mark::BLOCKED)
    }

    /// The keys of which any one opens the door on a cell; 0 where there is no door. Of several
    /// doors, which a body has to pass all of, this tells of one.
    pub fn lock(&self, cell: IVec2) -> u32 {
        let keys = |mark| if let Mark::Locked(keys @ 1..) = mark { Some(keys) } else { None };
        self.marks(cell).find_map(keys).unwrap_or_else(|| self.door(cell))
    }

    /// Whether one of the map's own [blocks](Self::block) covers a cell, whatever obstacle does.
    pub fn has_block(&self, cell: IVec2) -> bool {
        self.index(cell).is_some_and(|index| self.blocks[index] > 0)
    }

    /// The keys of the map's own [door](Self::set_door) on a cell, whatever obstacle covers it.
    pub fn door(&self, cell: IVec2) -> u32 {
        self.index(cell).map_or(0, |index| self.locks[index])
    }

    /// Whether a walker with the default profile may be in a cell.
    pub fn is_free(&self, cell: IVec2) -> bool {
        self.ground(self.terrain(cell)).cost.is_finite() && !self.is_blocked(cell) && self.lock(cell) == 0
    }

    /// Whether a cell stops a shot: a block, an obstacle, a door, or any impassable terrain but water.
    #[inline]
    pub fn stops_fire(&self, cell: IVec2) -> bool {
        let Some(index) = self.index(cell) else { return true };
        let terrain = self.terrain[index];
        terrain != Terrain::WATER && self.ground(terrain).cost.is_infinite()
            || self.blocks[index] > 0
            || self.locks[index] != 0
            || self.overlay.marks_at(index).any(|mark| matches!(mark, Mark::Locked(_) | Mark::Shut))
    }

    /// The links, with the ids that [`add_link`](Self::add_link) gave them.
    pub fn links(&self) -> impl Iterator<Item = (LinkId, &Link)> {
        (0..).zip(&self.links).filter_map(|(id, link)| Some((LinkId(id), link.as_ref()?)))
    }

    /// Changes the table's entry for a terrain.
    pub fn set_ground(&mut self, terrain: Terrain, ground: Ground) -> Result<(), GridError> {
        ground.check()?;
        self.table[usize::from(terrain.0)] = ground;
        self.touch(self.area());
        Ok(())
    }

    /// Gives every cell a height, in cells, which a [`Profile`](super::Profile) can make a cost or a cliff.
    pub fn set_heights(&mut self, height: impl FnMut(IVec2) -> f32) -> Result<(), GridError> {
        let heights: Arc<[f32]> = self.area().cells().map(height).collect();
        for &value in heights.iter() {
            require(value.abs() <= 1e6, "a height", value, "within ±1,000,000")?;
        }
        self.heights = Some(heights);
        self.touch(self.area());
        Ok(())
    }

    /// Sets the baked terrain of an area.
    pub fn paint(&mut self, area: Area, terrain: Terrain) {
        self.edit(area, |grid, index| grid.terrain[index] = terrain);
    }

    /// Lays a block over an area, leaving the terrain beneath as it is.
    pub fn block(&mut self, area: Area) {
        self.edit(area, |grid, index| grid.blocks[index] = grid.blocks[index].saturating_add(1));
    }

    /// Lifts one block from an area.
    pub fn unblock(&mut self, area: Area) {
        self.edit(area, |grid, index| grid.blocks[index] = grid.blocks[index].saturating_sub(1));
    }

    /// Opens an area: lifts every block, and turns impassable terrain to ground.
    pub fn clear(&mut self, area: Area) {
        self.edit(area, |grid, index| {
            grid.blocks.set(index, 0);
            if !grid.ground(grid.terrain[index]).cost.is_finite() {
                grid.terrain[index] = Terrain::GROUND;
            }
        });
    }

    /// Makes an area a door that admits only profiles with one of the bits of `keys`.
    /// Zero removes the door.
    pub fn set_door(&mut self, area: Area, keys: u32) {
        self.edit(area, |grid, index| grid.locks.set(index, keys));
    }

    /// Adds a ladder, teleporter or the like.
    pub fn add_link(&mut self, link: Link) -> Result<LinkId, GridError> {
        self.check_point(centre_of(link.from))?;
        self.check_point(centre_of(link.to))?;
        link.check()?;
        let slot = self.links.iter().position(Option::is_none).unwrap_or(self.links.len());
        self.links.resize(self.links.len().max(slot + 1), None);
        self.links[slot] = Some(link);
        self.touch_ends(link);
        Ok(LinkId(slot as u32))
    }

    /// Removes a link, whose id may then be given to another.
    pub fn remove_link(&mut self, id: LinkId) -> Option<Link> {
        let link = self.links.get_mut(id.0 as usize)?.take()?;
        self.touch_ends(link);
        Some(link)
    }

    /// The areas edited since they were last [taken](Self::take_changes).
    pub fn changes(&self) -> &[Area] {
        &self.changes
    }

    /// The areas edited since the last call, which planners of this grid must repair. A `NavGrid` takes its
    /// own at each tick, so there this only copies them.
    pub fn take_changes(&mut self) -> Vec<Area> {
        if self.owner.0 == 0 { self.drain_changes() } else { self.changes.clone() }
    }

    pub(crate) fn drain_changes(&mut self) -> Vec<Area> {
        std::mem::take(&mut self.changes)
    }

    /// Lays a stamp that is within the map, or lifts it. That is no change until its area is touched.
    pub(crate) fn stamp(&mut self, stamp: Stamp, laid: bool) {
        let (cells, width) = (self.area().count(), self.size.x);
        let indices = stamp.area().cells().map(|cell| (cell.y * width + cell.x) as usize);
        self.overlay.mark(stamp.mark, indices, cells, laid);
    }

    /// Whether an agent on one of some `layers` holds position on a cell.
    pub(crate) fn is_held(&self, cell: IVec2, layers: u8) -> bool {
        self.marks(cell).any(|mark| matches!(mark, Mark::Held(theirs) if theirs & layers != 0))
    }

    pub(crate) fn clear_overlay(&mut self) {
        self.overlay = Overlay::default();
    }

    #[inline]
    fn marks(&self, cell: IVec2) -> impl Iterator<Item = Mark> {
        self.index(cell).into_iter().flat_map(|index| self.overlay.marks_at(index))
    }

    fn edit(&mut self, area: Area, mut change: impl FnMut(&mut Self, usize)) {
        let area = area.intersection(self.area());
        let (width, storeys) = (self.size.x, self.storeys.clone());
        let mut change = |grid: &mut Self, cell: IVec2| change(grid, (cell.y * width + cell.x) as usize);
        let Some(storeys) = storeys else {
            area.cells().for_each(|cell| change(self, cell));
            return self.touch(area);
        };
        let floors = area.cells().filter(|&cell| storeys.floor(cell).is_some());
        let mut cells: Vec<_> = floors.flat_map(|cell| storeys.twins(cell).into_iter().chain([cell])).collect();
        cells.sort_unstable_by_key(|cell| (storeys.shift(centre_of(*cell)).as_ivec2().to_array(), cell.y, cell.x));
        cells.dedup();
        cells.iter().for_each(|&cell| change(self, cell));
        for on_a_sheet in cells.chunk_by(|&a, &b| storeys.sheet_round(centre_of(a)).contains(b)) {
            self.touch(on_a_sheet.iter().copied().map(Area::cell).reduce(Area::union).unwrap_or_default());
        }
    }

    fn touch_ends(&mut self, link: Link) {
        self.touch(Area::cell(link.from));
        self.touch(Area::cell(link.to));
    }

    pub(crate) fn touch(&mut self, area: Area) {
        self.revision += 1;
        match self.changes.last_mut() {
            _ if area.is_empty() => {}
            // A brush stroke or a sliding wall is one repair, not one for each step.
            Some(last) if last.union(area).count() <= 2 * (last.count() + area.count()) => *last = last.union(area),
            _ => self.changes.push(area),
        }
    }
}

impl std::fmt::Debug for Grid {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, "Grid({}×{})", self.size.x, self.size.y)
    }
}
