//! Cuts floors into sheets, and finds room for those on the grid. A part that has changed is laid again alone.

use glam::IVec2;

use super::chart::{Chart, DEEPEST};
use super::seams::SEAM;
use super::surface::{Columns, SIDES, Surface};
use super::{Measures, Sheet, Storeys, TILE, VOID};
use crate::grid::{Area, Layer, MAX_SIDE};

/// A place that no sheet has at this depth gets another.
const DEEP_ENOUGH: u8 = 16;
/// How many steps a sheet goes on over what others have, and how far one reaches that is made for a tight place.
const APRON: u32 = 32;
const PATCH: u32 = 40;
/// A floor with fewer cells, and no way off it, is left out.
const SMALLEST: usize = 16;
/// The least rows of tiles that are kept for sheets to come.
const SPARE_ROWS: i32 = 8;
/// The grid is wide enough for about this many sheets the size of the plan.
const MOST_STOREYS: i32 = 8;

/// What is known of each node of the surface that is being laid.
struct Cover {
    /// Its greatest depth, and the first sheet that has it so deep.
    homes: Vec<(u8, u16)>,
    /// Whether another sheet would be of no use to it.
    settled: Vec<bool>,
    /// Where on the grid there were sheets that are of no more use.
    released: Vec<Area>,
}

impl Cover {
    #[inline]
    fn is_shallow(&self, node: u32) -> bool {
        self.homes[node as usize].0 < DEEP_ENOUGH
    }
}

impl Storeys {
    /// Lays out the floors of a whole plan; `None` if they do not fit on a grid.
    pub fn new(measures: Measures, corner: IVec2, floors: &Columns) -> Option<Self> {
        let (plan, most) = (floors.area.grown(1).rounded_out(TILE).size(), MAX_SIDE as i32);
        let size = IVec2::new((plan.x * (1 + MOST_STOREYS * plan.y / most)).min(most), most);
        let cells = size.element_product() as usize;
        let mut storeys = Self {
            measures,
            corner,
            size,
            sheets: Vec::new(),
            tiles: vec![None; (size / TILE).element_product() as usize],
            stacks: Default::default(),
            heights: Layer::new(cells, VOID),
            depths: Layer::new(cells, 0),
            seams: Vec::new(),
            fingerprint: 0,
            leaps: Vec::new(),
        };
        let surface =
            Surface::new(Columns::new(floors.area.grown(1), |cell, all| all.extend(floors.at(cell))), measures.step);
        let homes = storeys.cover(&surface, floors.area)?.homes;
        storeys.seams = super::seams::between(&surface, &homes);
        storeys.seams.resize(storeys.seams.len() * 3 / 2 + 128, Default::default());
        let used = storeys.sheets().map(|(area, _)| area.max.y).max().unwrap_or(0);
        storeys.size.y = (used + (SPARE_ROWS * TILE).max((used / 4) & -TILE)).min(most);
        storeys.tiles.truncate((storeys.size / TILE).element_product() as usize);
        storeys.heights.truncate(storeys.size.element_product() as usize);
        storeys.depths.truncate(storeys.size.element_product() as usize);
        Some(storeys)
    }

    /// With other floors in an area of the plan, and the areas of the grid that may differ; `None` if there is no
    /// room for them.
    pub fn with_floors(&self, floors: &Columns) -> Option<(Self, Vec<Area>)> {
        let window = floors.area.grown(DEEPEST.into()).rounded_out(SEAM);
        let fill = |cell, heights: &mut Vec<f32>| {
            if floors.area.contains(cell) {
                return heights.extend(floors.at(cell));
            }
            let first = heights.len();
            self.column(cell)
                .iter()
                .for_each(|it| heights.extend(Some(it.height).filter(|it| !heights[first..].contains(it))));
        };
        let (surface, mut new) = (Surface::new(Columns::new(window.grown(1), fill), self.measures.step), self.clone());
        let Cover { homes, released, .. } = new.cover(&surface, floors.area)?;
        let mut changed = new.replace_seams(window, super::seams::between(&surface, &homes))?;
        // An old seam may be on a sheet that has gone.
        changed.iter_mut().for_each(|area| *area = area.intersection(Area { min: IVec2::ZERO, max: self.size }));
        changed.extend(released);
        for sheet in &new.sheets {
            let cells = sheet.area.intersection(surface.area()).moved(sheet.shift).cells();
            let differing = cells.filter(|&cell| self.floor(cell) != new.floor(cell));
            changed.extend(differing.map(Area::cell).reduce(Area::union));
        }
        Some((new, changed))
    }

    /// Gives every node a home, after the floors in an area have `changed`.
    fn cover(&mut self, surface: &Surface, changed: Area) -> Option<Cover> {
        self.fingerprint = surface.fingerprint(self.fingerprint);
        let (count, chart) = (surface.nodes.len(), &mut Chart::new(surface));
        let mut cover = Cover { homes: vec![(0, 0); count], settled: vec![false; count], released: Vec::new() };
        for sheet in 0..self.sheets.len() as u16 {
            if self.sheets[usize::from(sheet)].area.intersection(surface.area()).is_empty() {
                continue;
            }
            self.regrow(sheet, changed, surface, chart);
            match self.is_needed(sheet, surface, chart, &cover) {
                true => self.write(sheet, surface, chart, &mut cover),
                false => cover.released.push(self.release(sheet)),
            }
        }
        // From the ground up, so that sheets follow storeys and are cut on the stairs.
        let (mut nodes, rise) =
            ((0..count as u32).filter(|&it| cover.is_shallow(it)).collect::<Vec<_>>(), self.measures.headroom / 2.0);
        let storey = |node: u32| (surface.node(node).height / rise) as i16;
        nodes.sort_by_key(|&node| storey(node));
        for &seed in &nodes {
            if cover.homes[seed as usize].0 == 0 && !cover.settled[seed as usize] {
                grow_storey(chart, seed, storey, &cover);
                match chart.members.len() < SMALLEST && chart.depth(seed) == DEEPEST {
                    true => chart.members.iter().for_each(|&member| cover.settled[member as usize] = true),
                    false => self.add(surface, chart, &mut cover)?,
                }
            }
        }
        // Where stairs wind tightly, no sheet reaches far.
        let concerned = changed.grown(DEEP_ENOUGH.into());
        for seed in nodes.into_iter().filter(|&node| concerned.contains(surface.node(node).cell)) {
            if cover.is_shallow(seed) && !cover.settled[seed as usize] {
                chart.clear();
                chart.add(seed);
                chart.spread(0, PATCH, |_| true);
                chart.measure(|_| 1);
                let (old, new) = (cover.homes[seed as usize].0, chart.depth(seed));
                let helped =
                    chart.members.iter().filter(|&&member| 4 * chart.depth(member) >= 3 * new.min(DEEP_ENOUGH));
                helped.take((PATCH * PATCH) as usize).for_each(|&member| cover.settled[member as usize] = true);
                if 2 * new > 3 * old {
                    self.add(surface, chart, &mut cover)?;
                }
            }
        }
        Some(cover)
    }

    /// Takes a sheet's floors out of it and into a chart, which then grows over those that have `changed`.
    fn regrow(&mut self, sheet: u16, changed: Area, surface: &Surface, chart: &mut Chart) {
        let Sheet { area, shift } = self.sheets[usize::from(sheet)];
        chart.clear();
        let mut lost = Vec::new();
        for cell in area.intersection(surface.area()).cells() {
            let is_kept = |height| surface.find(cell, height).is_some_and(|node| chart.add(node));
            lost.extend(self.floor(cell + shift).is_some_and(|height| !{ is_kept }(height)).then_some(cell + shift));
        }
        let room = changed.intersection(area.grown(-1));
        chart.spread(0, u32::MAX, |node| room.contains(surface.node(node).cell));
        chart.measure(|node| self.depth(node.cell + shift).max(1));
        lost.into_iter().for_each(|cell| self.set(cell, VOID, 0));
    }

    /// Whether the sheets before it leave it anything to do, on its chart or beyond the surface.
    fn is_needed(&self, sheet: u16, surface: &Surface, chart: &Chart, cover: &Cover) -> bool {
        let Sheet { area, shift } = self.sheets[usize::from(sheet)];
        let is_home = |cell| self.floor(cell).is_some() && self.home(cell) == cell;
        chart.members.iter().any(|&member| cover.is_shallow(member))
            || area.cells().any(|cell| !surface.area().grown(-1).contains(cell) && is_home(cell + shift))
    }

    /// Frees its room for another, and returns that.
    fn release(&mut self, sheet: u16) -> Area {
        let Sheet { area, shift } = std::mem::take(&mut self.sheets[usize::from(sheet)]);
        area.moved(shift).cells().for_each(|cell| self.set(cell, VOID, 0));
        self.tiles.iter_mut().for_each(|tile| _ = tile.take_if(|it| *it == sheet));
        self.stacks.values_mut().for_each(|stack| stack.retain(|it| *it != sheet));
        area.moved(shift)
    }

    fn set(&mut self, cell: IVec2, height: f32, depth: u8) {
        let index = (cell.y * self.size.x + cell.x) as usize;
        self.heights.set(index, height);
        self.depths.set(index, depth);
    }

    fn write(&mut self, sheet: u16, surface: &Surface, chart: &Chart, cover: &mut Cover) {
        let shift = self.sheets[usize::from(sheet)].shift;
        for &member in &chart.members {
            let (node, depth, home) = (surface.node(member), chart.depth(member), &mut cover.homes[member as usize]);
            // Only one sheet has a place at the greatest depth, which so tells its home at a glance.
            let depth = if home.0 == DEEPEST { depth.min(DEEPEST - 1) } else { depth };
            self.set(node.cell + shift, node.height, depth);
            if (depth, home.1) > (home.0, sheet) {
                *home = (depth, sheet);
            }
        }
    }

    /// Puts a chart on a sheet that has a gap for it, or else on a new one.
    fn add(&mut self, surface: &Surface, chart: &Chart, cover: &mut Cover) -> Option<()> {
        let bounds = chart.bounds().grown(1);
        let has_gap = |&sheet: &u16| {
            let Sheet { area, shift } = self.sheets[usize::from(sheet)];
            let is_free = |cell| SIDES.into_iter().chain([IVec2::ZERO]).all(|side| self.floor(cell + side).is_none());
            area.union(bounds) == area && chart.nodes().all(|node| is_free(node.cell + shift))
        };
        let stack = self.stack(bounds.min).iter();
        let sheet = stack.copied().find(has_gap).or_else(|| self.new_sheet(bounds.rounded_out(TILE)))?;
        self.write(sheet, surface, chart, cover);
        Some(())
    }

    fn new_sheet(&mut self, area: Area) -> Option<u16> {
        let (on_plan, count) = (Area { min: area.min / TILE, max: area.max / TILE }, self.size / TILE);
        let index = |tile: IVec2| (tile.y * count.x + tile.x) as usize;
        let mut places = Area { min: IVec2::ZERO, max: count - on_plan.size() + 1 }.cells().map(|it| it - on_plan.min);
        let shift = places.find(|&shift| on_plan.moved(shift).cells().all(|tile| self.tiles[index(tile)].is_none()))?;
        let slot = self.sheets.iter().position(|sheet| sheet.area.is_empty()).unwrap_or(self.sheets.len());
        let sheet = u16::try_from(slot).ok()?;
        for tile in on_plan.cells() {
            self.tiles[index(tile + shift)] = Some(sheet);
            self.stacks.entry(tile).or_default().push(sheet);
        }
        self.sheets.resize(self.sheets.len().max(slot + 1), Sheet::default());
        self.sheets[slot] = Sheet { area, shift: shift * TILE };
        Some(sheet)
    }
}

/// Grows a chart over all that has no good home, one `storey` after another, and then by an apron.
fn grow_storey(chart: &mut Chart, seed: u32, storey: impl Fn(u32) -> i16, cover: &Cover) {
    chart.clear();
    let (mut higher, mut highest) = (vec![seed], storey(seed));
    while !higher.is_empty() {
        let first = chart.members.len();
        std::mem::take(&mut higher).into_iter().for_each(|node| _ = chart.add(node));
        chart.spread(first, u32::MAX, |node| {
            higher.extend((cover.is_shallow(node) && storey(node) > highest).then_some(node));
            cover.is_shallow(node) && storey(node) <= highest
        });
        highest += 1;
    }
    chart.spread(0, APRON, |_| true);
    chart.measure(|_| 1);
}
