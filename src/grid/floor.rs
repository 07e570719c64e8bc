//! A grid as one kind of body meets it.
//!
//! Clearance follows Harabor and Botea, "Hierarchical Path Planning for Multi-Size Agents in
//! Heterogeneous Environments" (2008): a body needs a free square of cells.

use std::sync::Arc;

use glam::{IVec2, Vec2, Vec2Swizzles};
use serde::{Deserialize, Serialize};

use super::bits::{BAND, Bits};
use super::paged::Layer;
use super::unevenness::Unevenness;
use super::{Area, Grid, Link, LinkId, MAX_RADIUS, Mark, Profile, Storeys, Terrain, cell_of, centre_of};

/// What a cell under an agent that holds position costs more: dear enough for most detours, but open.
const HOLDER_PENALTY: f32 = 400.0;

/// Makes each of `worst` the highest in its column of `rows`.
fn worst_of<'a>(worst: &mut [f32], rows: impl Iterator<Item = &'a [f32]>) {
    worst.fill(0.0);
    rows.for_each(|row| worst.iter_mut().zip(row).for_each(|(worst, &cost)| *worst = worst.max(cost)));
}

/// How far the ground falls from a cell to the lowest of the four beside it.
fn drop_beside(heights: &[f32], size: IVec2, cell: IVec2) -> f32 {
    let height = |cell: IVec2| heights[cell.clamp(IVec2::ZERO, size - 1).dot(IVec2::new(1, size.x)) as usize];
    IVec2::AXES.iter().map(|&step| height(cell) - height(cell + step).min(height(cell - step))).fold(0.0, f32::max)
}

/// All that tells one kind of body from another.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Kind {
    pub span: i32,
    pub profile: Profile,
    /// It meets those who hold position on these layers.
    pub layers: u8,
    /// Whether they are walls to it, rather than dear ground.
    pub shuns_holders: bool,
}

impl Kind {
    pub fn new(radius: f32, profile: &Profile, layers: u8) -> Self {
        Self { span: Floor::span_of(radius), profile: profile.clone(), layers, shuns_holders: false }
    }
}

/// A clearance map: where bodies of one size and profile can stand, and what it costs them.
///
/// Searches move between *spots*. A spot is a square of [`span`](Self::span) cells a side, named
/// by its first cell. An even span puts the body's centre on a corner of cells, so a gap of even
/// width is used to the full.
#[derive(Clone)]
#[doc(alias = "clearance map")]
pub struct Floor {
    size: IVec2,
    kind: Kind,
    /// Cells that this profile may not enter.
    pub(super) rows: Bits,
    /// The same, transposed, so that steep lines are as cheap as shallow ones.
    pub(super) columns: Bits,
    /// Both again, with several rows in one, so that a sweep crosses open ground in long strides.
    pub(super) bands: [Bits; 2],
    /// Cells that stop its fire.
    pub(super) opaque: Bits,
    /// Walls and shut doors, and whether there is any such door. The bands of rows have those too.
    pub(super) solid: Bits,
    pub(super) has_doors: bool,
    /// Spots that hold a wall.
    pub(super) shut: Bits,
    /// Spots where bodies cannot pass each other, and the same in bands.
    pub(super) narrow: Bits,
    pub(super) narrow_bands: Bits,
    /// Each spot's cost; 1 where it is shut.
    costs: Layer<f32>,
    uneven: Unevenness,
    heights: Option<Arc<[f32]>>,
    /// Between the spots at their ends.
    links: Vec<Option<Link>>,
    storeys: Option<Arc<Storeys>>,
    grain: i32,
    /// The spots at which routes change sheets, each on both. Their number is fixed.
    crossings: Vec<Option<[IVec2; 2]>>,
}

impl Floor {
    /// The length of a diagonal step: √2 to twelve binary places, so that sums of steps are exact
    /// and routes of equal length tie.
    pub const DIAGONAL: f32 = 5793.0 / 4096.0;

    /// The floor for bodies of `radius`, and for all others of the same span.
    pub fn new(grid: &Grid, radius: f32, profile: &Profile) -> Self {
        Self::of_kind(grid, Kind::new(radius, profile, u8::MAX))
    }

    pub(crate) fn of_kind(grid: &Grid, kind: Kind) -> Self {
        let size = grid.size();
        let banded = |size: IVec2| Bits::full(size.with_y((size.y + BAND - 1) / BAND));
        let mut floor = Self {
            size,
            kind,
            rows: Bits::full(size),
            columns: Bits::full(size.yx()),
            bands: [size, size.yx()].map(banded),
            opaque: Bits::full(size),
            solid: Bits::full(size),
            has_doors: false,
            shut: Bits::full(size),
            narrow: Bits::full(size),
            narrow_bands: banded(size),
            costs: Layer::new(size.element_product() as usize, 1.0),
            uneven: Unevenness::none(size),
            heights: None,
            links: Vec::new(),
            storeys: None,
            grain: grid.grain(),
            crossings: Vec::new(),
        };
        floor.refresh(grid, grid.area());
        floor
    }

    /// The side of the square that a body of `radius` needs.
    pub fn span_of(radius: f32) -> i32 {
        // The allowance forgives the rounding of a radius that came from other units.
        ((2.0 * radius.min(MAX_RADIUS) - 1e-4).ceil() as i32).max(1)
    }

    /// Reads an edited area of the grid again, and returns the spots that may have changed.
    pub fn refresh(&mut self, grid: &Grid, area: Area) -> Area {
        let Kind { profile: Profile { flies, keys, climb, .. }, layers, shuns_holders, .. } = self.kind;
        let mut table: Vec<f32> = grid.table.iter().map(|ground| ground.cost).collect();
        for &(terrain, cost) in &self.kind.profile.costs {
            table[usize::from(terrain.0)] = cost;
        }
        self.heights = grid.heights.clone().filter(|_| self.kind.profile.slope > 0.0 && !flies);
        self.storeys = grid.storeys.clone();
        let bars = |mark| match mark {
            Mark::Locked(lock) => !flies && lock & keys == 0,
            Mark::Held(theirs) => shuns_holders && theirs & layers != 0,
            Mark::Shut => false,
        };
        let barriers: Vec<_> = grid.overlay.layers(bars).collect();
        let holders: Vec<_> =
            grid.overlay.layers(|it| matches!(it, Mark::Held(theirs) if theirs & layers != 0)).collect();
        let cliffs = grid.heights.as_deref().zip(climb);

        let area = area.intersection(self.area());
        for y in area.min.y..area.max.y {
            let mut row = self.rows.row_mut(y);
            for x in area.min.x..area.max.x {
                let index = (y * self.size.x + x) as usize;
                let is_shut = table[usize::from(grid.terrain[index].0)].is_infinite()
                    || grid.blocks[index] > 0
                    || grid.locks[index] != 0 && grid.locks[index] & keys == 0
                    || cliffs.is_some_and(|(heights, climb)| drop_beside(heights, self.size, IVec2::new(x, y)) > climb);
                // Beyond the edge of a storey lies another sheet, where even a flyer must not stray.
                let is_void = grid.is_level() && grid.terrain[index] == Terrain::WALL;
                row.set(x, !flies && is_shut || is_void || barriers.iter().any(|counts| counts[index] > 0));
            }
        }
        for x in area.min.x..area.max.x {
            let mut column = self.columns.row_mut(x);
            (area.min.y..area.max.y).for_each(|y| column.set(y, self.rows.get(x, y)));
        }
        self.refresh_doors(grid, area);
        self.bands[1].gather(&self.columns, Area { min: area.min.yx(), max: area.max.yx() });

        let spots = Area { min: area.min - (self.kind.span - 1), ..area }.intersection(self.area());
        // A spot is as bad as its worst cell. Taking the worst along rows and then down columns makes
        // that linear in the span. Only the last `span` rows are kept.
        let (span, width) = (self.kind.span as usize, spots.size().x as usize);
        let (mut cells, mut rows) = (vec![0.0; width + span - 1], vec![0.0; width * span]);
        for y in (spots.min.y..spots.max.y + self.kind.span - 1).filter(|_| width > 0) {
            for (x, cost) in (spots.min.x..).zip(&mut cells) {
                let (cell, index) = (IVec2::new(x, y), self.index(IVec2::new(x, y)));
                let ground = || if flies { 1.0 } else { table[usize::from(grid.terrain[index].0)] };
                let penalty = || if holders.iter().any(|counts| counts[index] > 0) { HOLDER_PENALTY } else { 0.0 };
                *cost = if self.is_wall(cell) { f32::INFINITY } else { ground() + penalty() };
            }
            let row = &mut rows[y as usize % span * width..][..width];
            worst_of(row, cells.windows(width));
            if y - spots.min.y >= self.kind.span - 1 {
                worst_of(&mut cells[..width], rows.chunks(width));
                self.set_costs(IVec2::new(spots.min.x, y + 1 - self.kind.span), &cells[..width]);
            }
        }
        self.uneven.sum_up();
        self.find_narrows(spots);
        if let Some(storeys) = &grid.storeys {
            let mut crossings = std::mem::take(&mut self.crossings);
            storeys.find_crossings(self, spots, &mut crossings);
            self.crossings = crossings;
        }
        let on_spots = |link: Link| Some(Link { from: self.spot_for(link.from)?, to: self.spot_for(link.to)?, ..link });
        let admits = |link: &Link| (link.keys == 0 || link.keys & keys != 0) && link.max_width >= self.span() as u32;
        self.links = grid.links.iter().filter(|_| !flies).map(|slot| slot.filter(admits).and_then(on_spots)).collect();
        spots
    }

    /// The nearest spot from which the body can reach a cell.
    fn spot_for(&self, cell: IVec2) -> Option<IVec2> {
        let (own, point) = (cell - (self.span() - 1) / 2, centre_of(cell));
        if self.fits(own) {
            return Some(own);
        }
        let near = Area::cell(own).grown(self.span() / 2).cells();
        near.filter(|&spot| self.fits(spot) && self.is_clear(self.centre(spot), point, 0.0))
            .min_by_key(|&spot| self.centre(spot).distance_squared(point).to_bits())
    }

    /// Of the spots of a row from `first` on; infinite for those that are shut.
    fn set_costs(&mut self, first: IVec2, costs: &[f32]) {
        let (index, mut shut) = (self.index(first), self.shut.row_mut(first.y));
        for ((x, index), &cost) in (first.x..).zip(index..).zip(costs) {
            shut.set(x, cost.is_infinite());
            let (old, new) = (self.costs[index], if cost.is_infinite() { 1.0 } else { cost });
            if new != old {
                self.costs[index] = new;
                self.uneven.change(first.with_x(x), old, new);
            }
        }
    }

    #[inline]
    pub(super) fn index(&self, cell: IVec2) -> usize {
        (cell.y * self.size.x + cell.x) as usize
    }

    /// All of the map.
    #[inline]
    pub fn area(&self) -> Area {
        Area { min: IVec2::ZERO, max: self.size }
    }

    /// The side of a spot, in cells.
    #[inline]
    pub fn span(&self) -> i32 {
        self.kind.span
    }

    /// Whose floor it is.
    pub fn profile(&self) -> &Profile {
        &self.kind.profile
    }

    pub(crate) fn kind(&self) -> &Kind {
        &self.kind
    }

    /// Whether this profile is kept out of a cell.
    #[inline]
    pub fn is_wall(&self, cell: IVec2) -> bool {
        self.rows.get(cell.x, cell.y)
    }

    /// Whether this profile cannot shoot across a cell.
    #[inline]
    pub(crate) fn stops_fire(&self, cell: IVec2) -> bool {
        self.opaque.get(cell.x, cell.y)
    }

    /// Whether any cell of an area is a wall.
    #[inline]
    pub fn has_wall(&self, area: Area) -> bool {
        self.rows.any(area)
    }

    /// Whether any cell of an area stops its fire.
    pub(crate) fn has_cover(&self, area: Area) -> bool {
        self.opaque.any(area)
    }

    /// False only if no wall is within `reach`, at most 27, of a point on the map. Much quicker than
    /// a certain answer.
    #[inline(always)]
    pub(crate) fn may_have_wall(&self, point: Vec2, reach: f32) -> bool {
        self.bands[0].any_in_bands(point, reach)
    }

    /// Whether the body can stand on a spot.
    #[inline]
    pub fn fits(&self, spot: IVec2) -> bool {
        !self.shut.get(spot.x, spot.y)
    }

    /// Which of sixteen spots in a row, from `first` on, the body can stand on.
    #[inline]
    pub(crate) fn fits_row(&self, first: IVec2) -> u16 {
        !self.shut.window(first.x, first.y) as u16
    }

    /// The same for spots that are a `stride` of at most 16 apart.
    #[inline]
    pub(crate) fn fits_every(&self, first: IVec2, stride: i32) -> u16 {
        let quarter = |nth: i32| {
            let open = !self.shut.window(first.x + 4 * nth * stride, first.y);
            (0..4).fold(0, |bits, bit| bits | (open >> (bit * stride) & 1) << bit) << (4 * nth)
        };
        (0..4).fold(0, |bits, nth| bits | quarter(nth)) as u16
    }

    /// Where the centre of a body on a spot is.
    #[inline]
    pub fn centre(&self, spot: IVec2) -> Vec2 {
        spot.as_vec2() + self.kind.span as f32 / 2.0
    }

    /// The spot whose centre is nearest to a point, whether or not the body fits there.
    #[inline]
    pub fn spot_at(&self, point: Vec2) -> IVec2 {
        cell_of(point - (self.kind.span - 1) as f32 / 2.0)
    }

    /// Whether every step costs just its length.
    #[inline]
    pub fn is_uniform(&self) -> bool {
        self.uneven.area.is_empty() && self.heights.is_none()
    }

    /// Whether every step between the spots of an area does.
    #[inline]
    pub(crate) fn is_uniform_in(&self, spots: Area) -> bool {
        self.heights.is_none() && self.uneven.area.intersection(spots).is_empty()
    }

    /// No spot costs less than this.
    #[inline]
    pub fn cheapest(&self) -> f32 {
        self.uneven.cheapest
    }

    /// The cost of one cell's length on a spot: that of the worst ground under it.
    #[inline]
    pub fn cost(&self, spot: IVec2) -> f32 {
        self.cost_at(self.index(spot))
    }

    #[inline]
    pub(super) fn cost_at(&self, index: usize) -> f32 {
        self.costs.get(index).copied().unwrap_or(1.0)
    }

    /// How far a line can go towards a place beside one who holds position, before the ground counts as dear.
    #[inline]
    pub(crate) fn short_of_holder(&self, from: Vec2, place: Vec2) -> Vec2 {
        place.move_towards(from, 1.0 + self.span() as f32)
    }

    /// Whether height matters on this floor.
    #[inline]
    pub(crate) fn is_hilly(&self) -> bool {
        self.heights.is_some()
    }

    /// A spot's height, weighed so that a difference is the cost of the climb.
    #[inline]
    pub(crate) fn level(&self, spot: IVec2) -> f32 {
        let height = self.heights.as_ref().and_then(|heights| heights.get(self.index(spot + (self.kind.span - 1) / 2)));
        height.map_or(0.0, |height| height * self.kind.profile.slope)
    }

    /// The cost of one step in any of the eight directions, if it is open and cuts no corner.
    #[inline]
    pub fn step_cost(&self, from: IVec2, step: IVec2) -> Option<f32> {
        let to = from + step;
        let diagonal = step.x != 0 && step.y != 0;
        let open = self.fits(to) && (!diagonal || self.fits(from.with_x(to.x)) && self.fits(from.with_y(to.y)));
        let length = if diagonal { Self::DIAGONAL } else { 1.0 };
        open.then(|| match self.is_uniform() {
            true => length,
            false => (self.cost(from) + self.cost(to)) * (length / 2.0) + (self.level(to) - self.level(from)).abs(),
        })
    }

    #[inline]
    pub(crate) fn storeys(&self) -> Option<&Storeys> {
        self.storeys.as_deref()
    }

    /// See [`Grid::grain`].
    #[inline]
    pub(crate) fn grain(&self) -> i32 {
        self.grain
    }

    /// The cells of the sheet that a point is on. A flat map is all one.
    #[inline]
    pub(crate) fn sheet_round(&self, point: Vec2) -> Area {
        self.storeys().map_or(self.area(), |storeys| storeys.sheet_round(point))
    }

    /// Whether the distance between two points on the grid is their distance on the ground.
    #[inline]
    pub(crate) fn are_on_one_sheet(&self, one: Vec2, other: Vec2) -> bool {
        self.storeys().is_none_or(|storeys| storeys.sheet_round(one).contains(cell_of(other)))
    }

    /// The one cell that stands for a place, whichever sheet it is seen on.
    #[inline]
    pub(crate) fn home(&self, cell: IVec2) -> IVec2 {
        self.storeys().map_or(cell, |storeys| storeys.home(cell))
    }

    pub(crate) fn crossings(&self) -> &[Option<[IVec2; 2]>] {
        &self.crossings
    }

    /// Every way from sheet to sheet, as a link that costs nothing.
    pub(crate) fn seams(&self) -> impl Iterator<Item = (LinkId, Link)> {
        let ways = self.crossings.iter().flatten().flat_map(|&[a, b]| [Link::one_way(a, b), Link::one_way(b, a)]);
        ways.map(|link| (LinkId::SEAM, Link { cost: 0.0, ..link }))
    }

    /// One more than the highest link id.
    pub(crate) fn link_slots(&self) -> usize {
        self.links.len()
    }

    /// A link between the spots at its ends, if the body fits on both.
    pub(crate) fn link(&self, id: LinkId) -> Option<Link> {
        *self.links.get(id.0 as usize)?
    }

    /// Every link that the body can take, once for each direction.
    pub(crate) fn hops(&self) -> impl Iterator<Item = (LinkId, Link)> {
        let links = (0..self.links.len() as u32).filter_map(|id| Some((LinkId(id), self.link(LinkId(id))?)));
        links.flat_map(|(id, link)| {
            let back = link.two_way.then_some((id, Link { from: link.to, to: link.from, ..link }));
            std::iter::once((id, link)).chain(back)
        })
    }

    /// Heap bytes.
    pub fn memory(&self) -> usize {
        [&self.rows, &self.columns, &self.bands[0], &self.bands[1], &self.shut, &self.narrow, &self.narrow_bands]
            .map(Bits::memory)
            .iter()
            .sum::<usize>()
            + self.opaque.memory()
            + self.solid.memory()
            + self.costs.memory()
    }
}
