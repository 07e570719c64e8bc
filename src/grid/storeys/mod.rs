//! Floors that lie above each other, on a grid that is flat.
//!
//! A level is cut into *sheets* that never overlap themselves, and those lie side by side on the grid with walls
//! between them. Two cells side by side on a sheet are always joined in the level too. Where a sheet is cut off, it
//! overlaps another by many cells, so each place has a sheet with all its surroundings: its *home*. All that looks at
//! the ground round a body therefore works as on a flat map, and a body changes sheets within an overlap, at a walk.
//!
//! The *plan* is the level seen from above, in cells. A sheet is a part of the plan, shifted.

mod chart;
mod laying;
mod seams;
mod surface;

use std::ops::RangeInclusive;

use glam::{I16Vec2, IVec2, Vec2, Vec3};
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::{Area, Layer, Link, LinkId, cell_of, cells_along, centre_of};
use crate::prefetch::prefetch;
use chart::DEEPEST;
use seams::Seam;
pub(crate) use surface::Columns;

/// Sheets are made of squares of this many cells.
const TILE: i32 = 16;
/// The height of a cell with no floor.
const VOID: f32 = f32::INFINITY;
/// A point means a floor that is within this share of a body's height, if there is one within some cells of it.
const CLOSE: (f32, i32) = (0.75, 4);
/// It is off the level if there is none within this many.
const FURTHEST: i32 = 16;
/// A floor above a point counts as this many times further than one below.
const OVERHEAD: f32 = 2.0;
/// A line is followed from sheet to sheet in pieces of this many cells.
const PIECE: f32 = 6.0;

/// The measures that a level was baked with.
// Snapshots store it and the next two, so their fields keep their names and meanings.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Measures {
    /// The side of a cell, in the level's units.
    pub cell_size: f32,
    /// In cells, as all heights are.
    pub headroom: f32,
    pub step: f32,
}

impl Measures {
    /// The side of the square that a body of its height usually needs, as a power of two.
    pub fn grain(self) -> i32 {
        (1 << ((0.8 * self.headroom) as u32).max(1).ilog2()).min(TILE)
    }
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
struct Sheet {
    /// On the plan. Its outermost cells stay void. Without any, it is a spare.
    area: Area,
    /// From the plan to the grid.
    shift: IVec2,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Storeys {
    pub measures: Measures,
    /// Where the plan begins, in cells from the level's origin.
    pub corner: IVec2,
    /// That of the grid.
    size: IVec2,
    sheets: Vec<Sheet>,
    /// The sheet on each tile of the grid, and those over each tile of the plan.
    tiles: Vec<Option<u16>>,
    stacks: FxHashMap<IVec2, SmallVec<u16, 8>>,
    heights: Layer<f32>,
    /// How many steps each cell is from where its sheet is cut off.
    depths: Layer<u8>,
    seams: Vec<Seam>,
    /// Differs whenever the floors do.
    pub fingerprint: u64,
    /// The links that were found by baking.
    pub leaps: Vec<(LinkId, Link)>,
}

/// Where a body is in a level that has several storeys. The default is for a flat map.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Storey {
    shift: I16Vec2,
    /// Of its floor, in the heights of a body.
    elevation: f32,
}

impl Storey {
    /// From the plan to its sheet.
    #[inline]
    pub(crate) fn shift(self) -> Vec2 {
        self.shift.as_vec2()
    }

    #[inline]
    pub(crate) fn elevation(self) -> f32 {
        self.elevation
    }

    /// The same for all on a sheet.
    #[inline]
    pub(crate) fn sheet(self) -> u32 {
        bytemuck::cast(self.shift)
    }

    /// Whether two bodies that are close on the plan are in each other's way.
    #[inline]
    pub(crate) fn meets(self, other: Self) -> bool {
        self.shift == other.shift || (self.elevation - other.elevation).abs() < Self::APART
    }

    /// Less than a whole body, since one that is under a ramp may be lower than the part beside it by no more.
    pub(crate) const APART: f32 = 0.6;
}

/// One sheet's copy of a place.
#[derive(Clone, Copy)]
struct Replica {
    sheet: u16,
    /// On the grid.
    cell: IVec2,
    height: f32,
    depth: u8,
}

impl Storeys {
    #[inline]
    fn index(&self, cell: IVec2) -> Option<usize> {
        Area { min: IVec2::ZERO, max: self.size }.contains(cell).then(|| (cell.y * self.size.x + cell.x) as usize)
    }

    pub fn size(&self) -> IVec2 {
        self.size
    }

    /// The height of a cell's floor, if it has one.
    #[inline]
    pub fn floor(&self, cell: IVec2) -> Option<f32> {
        Some(self.heights[self.index(cell)?]).filter(|&height| height != VOID)
    }

    #[inline]
    pub fn depth(&self, cell: IVec2) -> u8 {
        self.index(cell).map_or(0, |index| self.depths[index])
    }

    #[inline]
    fn sheet(&self, cell: IVec2) -> Option<&Sheet> {
        let tile = self.index(cell).map(|_| cell >> TILE.ilog2())?;
        Some(&self.sheets[usize::from(self.tiles[(tile.y * (self.size.x / TILE) + tile.x) as usize]?)])
    }

    /// From the plan to the sheet of a point on the grid.
    #[inline]
    pub fn shift(&self, point: Vec2) -> Vec2 {
        self.sheet(cell_of(point)).map_or(Vec2::ZERO, |sheet| sheet.shift.as_vec2())
    }

    /// The cells of the sheet that a point is on.
    #[inline]
    pub fn sheet_round(&self, point: Vec2) -> Area {
        self.sheet(cell_of(point)).map(|sheet| sheet.area.moved(sheet.shift)).unwrap_or_default()
    }

    /// The cells of each sheet, with its shift.
    pub fn sheets(&self) -> impl Iterator<Item = (Area, Vec2)> {
        self.sheets
            .iter()
            .filter(|sheet| !sheet.area.is_empty())
            .map(|sheet| (sheet.area.moved(sheet.shift), sheet.shift.as_vec2()))
    }

    /// The cells of the plan that hold all the sheets.
    fn plan(&self) -> Option<Area> {
        self.sheets.iter().map(|sheet| sheet.area).reduce(Area::union)
    }

    /// A flat box under all the floors, in the level's units.
    #[cfg(feature = "meshes")]
    pub fn bounds(&self) -> Option<[Vec3; 2]> {
        let plan = self.plan()?.moved(self.corner);
        Some([plan.min, plan.max].map(|it| Vec3::new(it.x as f32, 0.0, it.y as f32) * self.measures.cell_size))
    }

    /// The sheets that may have a floor over a cell of the plan.
    #[inline]
    fn stack(&self, on_plan: IVec2) -> &[u16] {
        self.stacks.get(&(on_plan >> TILE.ilog2())).map_or(&[], |stack| stack)
    }

    /// Every sheet's floor over a cell of the plan.
    #[inline]
    fn column(&self, on_plan: IVec2) -> SmallVec<Replica, 8> {
        let mut floors = SmallVec::new();
        for &sheet in self.stack(on_plan) {
            let cell = on_plan + self.sheets[usize::from(sheet)].shift;
            if let Some(height) = self.floor(cell) {
                floors.push(Replica { sheet, cell, height, depth: self.depth(cell) });
            }
        }
        floors
    }

    /// Whether another sheet may have the same place. It reads no cell, which is seldom in the processor's cache.
    #[inline]
    pub fn may_have_twins(&self, cell: IVec2) -> bool {
        self.sheet(cell).is_some_and(|sheet| self.stack(cell - sheet.shift).len() > 1)
    }

    #[inline]
    fn copies_of(&self, cell: IVec2) -> SmallVec<Replica, 8> {
        let Some((sheet, height)) = self.sheet(cell).zip(self.floor(cell)) else { return SmallVec::new() };
        let mut copies = self.column(cell - sheet.shift);
        copies.retain(|it| it.height == height);
        copies
    }

    /// The same place on each other sheet that has it.
    #[inline]
    pub fn twins(&self, cell: IVec2) -> SmallVec<IVec2, 4> {
        if !self.may_have_twins(cell) {
            return SmallVec::new();
        }
        self.copies_of(cell).iter().map(|copy| copy.cell).filter(|&twin| twin != cell).collect()
    }

    /// Whether two cells that are the same on the plan are the same place.
    #[inline]
    pub fn are_twins(&self, one: IVec2, other: IVec2) -> bool {
        self.floor(one).is_some_and(|height| self.floor(other) == Some(height))
    }

    /// The same place, on the sheet that has most of its surroundings.
    #[inline]
    pub fn home(&self, cell: IVec2) -> IVec2 {
        if self.depth(cell) == DEEPEST {
            return cell;
        }
        self.copies_of(cell).iter().min_by_key(|it| (u8::MAX - it.depth, it.sheet)).map_or(cell, |it| it.cell)
    }

    #[inline]
    pub fn at_home(&self, point: Vec2) -> Vec2 {
        point + (self.home(cell_of(point)) - cell_of(point)).as_vec2()
    }

    /// The very same place on the sheet of an `anchor`, if that has it.
    #[inline]
    pub fn on_sheet_of(&self, anchor: Vec2, point: Vec2) -> Option<Vec2> {
        let twin = point + (self.shift(anchor) - self.shift(point));
        (self.sheet_round(anchor).contains(cell_of(twin)) && self.are_twins(cell_of(point), cell_of(twin)))
            .then_some(twin)
    }

    /// A `point` as it lies on the sheet of an `anchor`, if that has its storey there. It may be in a wall.
    pub fn beside(&self, anchor: Vec2, point: Vec2) -> Option<Vec2> {
        let twin = point + (self.shift(anchor) - self.shift(point));
        let is_alike =
            |height: f32| (height / self.measures.headroom - self.storey(point).elevation).abs() < Storey::APART;
        (self.sheet_round(anchor).contains(cell_of(twin)) && self.height_near(twin).is_some_and(is_alike))
            .then_some(twin)
    }

    /// The place on the grid that a point of the plan means at some height. It may be in a wall beside a floor.
    pub fn locate(&self, on_plan: Vec2, height: f32) -> Option<Vec2> {
        let (own, tolerance) = (cell_of(on_plan), CLOSE.0 * self.measures.headroom);
        let gap = |copy: &Replica| (height - copy.height).max((copy.height - height) * OVERHEAD).abs();
        let nearest = |(heights, furthest): (RangeInclusive<f32>, i32)| {
            (0..=furthest).find_map(|ring| {
                let floors = Area::cell(own).grown(ring).rim().flat_map(|cell| self.column(cell));
                floors.filter(|it| heights.contains(&(it.height - height))).min_by(|a, b| gap(a).total_cmp(&gap(b)))
            })
        };
        let in_own = self.column(own).into_iter().filter(|it| gap(it) <= tolerance);
        if let Some(home) =
            in_own.min_by_key(|it| (gap(it).to_bits(), u8::MAX - it.depth, it.sheet)).filter(|_| on_plan.is_finite())
        {
            return Some(on_plan + (home.cell - own).as_vec2());
        }
        // One that is close, or else that which a body would fall on, or else any.
        let (below, above) = (-tolerance, tolerance / OVERHEAD);
        let searches = [(below..=above, CLOSE.1), (f32::MIN..=above, FURTHEST), (f32::MIN..=f32::MAX, FURTHEST)];
        let home = self.home(searches.into_iter().filter(|_| on_plan.is_finite()).find_map(nearest)?.cell);
        let point = on_plan + self.shift(centre_of(home));
        let is_beside = self.floor(cell_of(point)).is_none() && self.sheet_round(point).contains(home);
        Some(if is_beside || cell_of(point) == home { point } else { centre_of(home) })
    }

    /// The height of the floor under a point, which runs smoothly from cell to cell.
    #[inline]
    pub fn height(&self, point: Vec2) -> Option<f32> {
        let cell = cell_of(point);
        let own = self.floor(cell)?;
        // A cell has the height of its highest corner, so a corner has that of the lowest cell at it.
        let first = self.index(cell - 1)?;
        let row = |nth: usize| {
            let left = first + nth * self.size.x as usize;
            Vec2::new(self.heights[left], self.heights[left + 2]).min(Vec2::splat(self.heights[left + 1]))
        };
        let (here, lowest) = (row(1), Vec2::splat(own - 2.0 * self.measures.step));
        let (top, bottom) = (row(0).min(here).max(lowest), row(2).min(here).max(lowest));
        let within = point - cell.as_vec2();
        let across = top + (bottom - top) * within.y;
        Some(across.x + (across.y - across.x) * within.x)
    }

    /// Asks for what [`height`](Self::height) will read.
    #[inline]
    pub fn prefetch(&self, point: Vec2) {
        for row in -1..=1 {
            prefetch(self.index(cell_of(point) + IVec2::Y * row).map(|index| &self.heights[index]));
        }
    }

    /// The height under a point, or else that of a floor close by.
    pub fn height_near(&self, point: Vec2) -> Option<f32> {
        let sheet = self.sheet_round(point);
        let mut around = (1..=FURTHEST).flat_map(|ring| Area::cell(cell_of(point)).grown(ring).rim());
        self.height(point).or_else(|| around.find_map(|cell| self.floor(cell).filter(|_| sheet.contains(cell))))
    }

    /// A point of the grid as one of the level, in cells.
    pub fn in_space(&self, point: Vec2) -> Vec3 {
        let on_plan = point - self.shift(point);
        Vec3::new(on_plan.x, self.height_near(point).unwrap_or_default(), on_plan.y)
    }

    /// Where a body at a point is.
    #[inline]
    pub fn storey(&self, point: Vec2) -> Storey {
        let height = self.height(point).or_else(|| self.height_near(point)).unwrap_or_default();
        Storey { shift: self.shift(point).as_i16vec2(), elevation: height / self.measures.headroom }
    }

    /// A straight `way` from a point in short pieces, each on the home of its start. They mean nothing past a wall.
    pub fn follow(&self, from: Vec2, way: Vec2) -> impl Iterator<Item = [Vec2; 2]> {
        let count = (way.length() / PIECE) as u32 + 1;
        (0..count).scan(from, move |end, _| {
            let start = self.at_home(*end);
            *end = start + way / count as f32;
            Some([start, *end])
        })
    }

    /// After how many times its `way` a ray comes down on a floor. Both have the height as their third coordinate.
    pub fn pick(&self, origin: Vec3, way: Vec3) -> Option<f32> {
        let plan = self.plan()?;
        let pace = way.truncate().map(|it| if it == 0.0 { 1e-9 } else { it }).recip();
        let [near, far] = [plan.min, plan.max].map(|corner| (corner.as_vec2() - origin.truncate()) * pace);
        let (first, last) = (near.min(far).max_element().max(0.0), near.max(far).min_element());
        let ends = [first, last].map(|times| (origin + way * times).truncate());
        let mut cells = cells_along(ends).map(|(cell, share)| (cell, first + share * (last - first))).peekable();
        while let Some((cell, enters)) = cells.next().filter(|_| first <= last && way.z < 0.0) {
            let [high, low] = [enters, cells.peek().map_or(last, |it| it.1)].map(|times| origin.z + way.z * times);
            // It may strike the side of a step.
            let met = self
                .column(cell)
                .into_iter()
                .map(|it| it.height)
                .filter(|it| (low..=high + self.measures.step).contains(it));
            if let Some(height) = met.reduce(f32::max) {
                return Some(enters.max((height - origin.z) / way.z));
            }
        }
        None
    }

    /// The pieces of a line that other sheets have too, as they lie there.
    pub fn copies_along(&self, line: &[Vec2]) -> Vec<[Vec2; 2]> {
        let mut copies = Vec::new();
        for &[from, to] in line.array_windows() {
            let count = (from.distance(to) / PIECE) as u32 + 1;
            for nth in 0..count {
                let piece = [nth, nth + 1].map(|nth| from.lerp(to, nth as f32 / count as f32));
                let [first, last] = piece.map(cell_of);
                let shifts = self
                    .twins(first)
                    .into_iter()
                    .map(|twin| twin - first)
                    .filter(|&by| self.are_twins(last, last + by));
                copies.extend(shifts.map(|by| piece.map(|end| end + by.as_vec2())));
            }
        }
        copies
    }

    /// Every copy of the cells that can be walked to from a point without leaving an area of the plan, each with
    /// its cell on the plan.
    pub fn flood(&self, from: Vec2, within: Area) -> Vec<(IVec2, IVec2)> {
        let (own, step) = (cell_of(from - self.shift(from)), self.measures.step);
        let near = Area::cell(own)
            .grown(CLOSE.1)
            .cells()
            .filter(|&cell| self.sheet_round(from).contains(cell + cell_of(from) - own));
        let first = near.filter_map(|cell| Some((cell, self.floor(cell + cell_of(from) - own)?)));
        let mut open: Vec<_> = first.min_by_key(|&(cell, _)| cell.distance_squared(own)).into_iter().collect();
        let (within, mut seen, mut found) =
            (within.union(Area::cell(own).grown(CLOSE.1)), FxHashSet::default(), Vec::new());
        while let Some((cell, height)) = open.pop() {
            for next in [IVec2::ZERO, IVec2::X, IVec2::Y, -IVec2::X, -IVec2::Y].map(|by| cell + by) {
                let joined = self
                    .column(next)
                    .into_iter()
                    .filter(|it| within.contains(next) && (it.height - height).abs() <= step);
                for copy in joined.filter(|it| seen.insert(it.cell)) {
                    open.push((next, copy.height));
                    found.push((copy.cell, next));
                }
            }
        }
        found
    }
}
