//! Bakes a level, or a part of one, in tiles that threads share.

use bevy::tasks::{AsyncComputeTaskPool, TaskPool};
use glam::{IVec2, Vec2, Vec3, Vec3Swizzles};

use super::leaps::{self, Leap};
use super::{BakeSettings, Triangle, navmesh, voxels};
use crate::grid::{Area, Columns, Grid, Storeys, Terrain, cell_of, centre_of};
use crate::maps::MapError;

/// The most cells that a level may measure along any axis.
pub const MAX_PLAN_SIDE: u32 = 3200;
/// The side of the square that a thread takes at a time.
const TILE: i32 = 64;
/// Beyond this many cells from the origin, an `f32` cannot tell where in a cell a point is.
const FURTHEST: f32 = 1e6;

/// Bakes a level, on Bevy's pool for background work.
pub fn bake(triangles: &[Triangle], settings: &BakeSettings) -> Result<Grid, MapError> {
    settings.check()?;
    let area = cells_under(bounds(triangles, settings)?, settings);
    let patch = Patch::of_area(triangles, area, settings);
    let storeys = Storeys::new(settings.measures(), area.min, &patch.floors_from(area.min));
    let storeys =
        storeys.ok_or_else(|| MapError::new("the level has too many storeys for its size: use larger cells"))?;
    if storeys.sheets().next().is_none() {
        return Err(MapError::new(format_args!(
            "the level has no walkable surface: nothing that faces up (+Y, corners anticlockwise) by {}° or less has \
             {} of headroom over a few cells of {}",
            settings.slope, settings.height, settings.cell_size
        )));
    }
    let mut grid = Grid::from_fn(storeys.size().x as u32, storeys.size().y as u32, |_| Terrain::WALL)?;
    let sheets: Vec<_> = storeys.sheets().map(|(area, _)| area).collect();
    patch.install(storeys, &sheets, &mut grid);
    grid.take_changes();
    Ok(grid)
}

/// The corners of the box round a level, which must be of a size that can be baked.
fn bounds(triangles: &[Triangle], settings: &BakeSettings) -> Result<[Vec3; 2], MapError> {
    let corners = triangles.as_flattened();
    if let Some(corner) =
        corners.iter().find(|it| !it.is_finite() || it.abs().max_element() > FURTHEST * settings.cell_size)
    {
        return Err(MapError::new(format_args!("the corner {corner} is not within 1,000,000 cells of the origin")));
    }
    let first = *corners.first().ok_or_else(|| MapError::new("the level has no triangles"))?;
    let [min, max] = corners.iter().fold([first; 2], |[min, max], &corner| [min.min(corner), max.max(corner)]);
    let (size, most) = (max - min, MAX_PLAN_SIDE as f32 * settings.cell_size);
    let fault = match size.max_element() {
        longest if longest > most => format!("at most {most} can be baked in cells of {}", settings.cell_size),
        longest if longest < settings.height => format!("a body is {} high", settings.height),
        _ => return Ok([min, max]),
    };
    let Vec3 { x, y, z } = size;
    Err(MapError::new(format_args!("the level measures {x:.2} × {y:.2} × {z:.2}, but {fault}: is its scale right?")))
}

fn cells_under([min, max]: [Vec3; 2], settings: &BakeSettings) -> Area {
    Area::spanning(min.xz() / settings.cell_size, max.xz() / settings.cell_size).grown(margin(settings))
}

/// How many cells round a triangle it can affect.
fn margin(settings: &BakeSettings) -> i32 {
    1 + widening(settings).map_or_else(|| leaps::outlook(settings), navmesh::outlook)
}

fn widening(settings: &BakeSettings) -> Option<i32> {
    settings.navmesh_radius.map(|radius| (radius / settings.cell_size) as i32)
}

/// A part of a level that has been baked again. Making it is most of the work, and needs no grid, so any thread can.
pub struct Patch {
    settings: BakeSettings,
    /// In cells from the level's origin. Tiles and leaps count from its first.
    area: Area,
    tiles: Vec<(Columns, Vec<Leap>)>,
}

impl Patch {
    /// Bakes all that lies above and below a box. `triangles` are the level as it now is, or at least all near there.
    pub fn bake(triangles: &[Triangle], corners: [Vec3; 2], settings: &BakeSettings) -> Result<Self, MapError> {
        settings.check()?;
        let (area, most) = (cells_under(corners, settings), MAX_PLAN_SIDE as i32 + 2 * margin(settings) + 1);
        if !corners.iter().all(|it| it.abs().cmple(Vec3::splat(FURTHEST * settings.cell_size)).all())
            || area.size().max_element() > most
        {
            return Err(MapError::new("the part to bake again is larger than any level, or too far from the origin"));
        }
        Ok(Self::of_area(triangles, area, settings))
    }

    fn of_area(triangles: &[Triangle], area: Area, settings: &BakeSettings) -> Self {
        let (margin, origin) =
            (margin(settings), (area.min.as_dvec2() * f64::from(settings.cell_size)).extend(0.0).xzy());
        let tiles = Area { min: IVec2::ZERO, max: (area.size() + TILE - 1) / TILE };
        let [low, high] = [area.min - margin, area.max + margin].map(|cell| cell.as_vec2() * settings.cell_size);
        let (mut in_cells, mut lists) = (Vec::new(), vec![Vec::new(); tiles.count()]);
        for triangle in triangles {
            let [min, max] = extent(triangle);
            if max.cmpge(low).all() && min.cmple(high).all() && triangle.iter().all(|corner| corner.is_finite()) {
                let triangle = triangle.map(|corner| (corner.as_dvec3() - origin).as_vec3() / settings.cell_size);
                let [min, max] = extent(&triangle);
                let touched = Area::spanning((min - margin as f32) / TILE as f32, (max + margin as f32) / TILE as f32);
                for tile in touched.intersection(tiles).cells() {
                    lists[(tile.y * tiles.max.x + tile.x) as usize].push(in_cells.len() as u32);
                }
                in_cells.push(triangle);
            }
        }
        let tiles = AsyncComputeTaskPool::get_or_init(TaskPool::default).scope(|scope| {
            for (tile, list) in tiles.cells().zip(&lists) {
                let cells = Area { min: tile * TILE, max: ((tile + 1) * TILE).min(area.size()) };
                let triangles = list.iter().map(|&index| &in_cells[index as usize]);
                scope.spawn(async move { bake_tile(triangles, cells, area.min, settings) });
            }
        });
        Self { settings: *settings, area, tiles }
    }

    /// On a plan that begins at a `corner`.
    fn floors_from(&self, corner: IVec2) -> Columns {
        let (area, across) = (self.area.moved(-corner), (self.area.size().x + TILE - 1) / TILE);
        Columns::new(area, |cell, floors| {
            let (cell, tile) = (cell - area.min, (cell - area.min) / TILE);
            floors.extend(self.tiles[(tile.y * across + tile.x) as usize].0.at(cell));
        })
    }

    /// Puts it into the level's grid, as an edit like any other.
    ///
    /// It is refused if the level was baked with other settings, or has grown more storeys than its grid has room
    /// for. Bake all of it again then.
    pub fn apply(&self, grid: &mut Grid) -> Result<(), MapError> {
        let old = grid.storeys.as_ref().filter(|old| old.measures == self.settings.measures());
        let old = old.ok_or_else(|| MapError::new("the grid is not a level that was baked with these settings"))?;
        let new = old.with_floors(&self.floors_from(old.corner));
        let (new, changed) =
            new.ok_or_else(|| MapError::new("the level has outgrown its grid: bake all of it again"))?;
        self.install(new, &changed, grid);
        Ok(())
    }

    fn install(&self, mut storeys: Storeys, changed: &[Area], grid: &mut Grid) {
        let (area, mut kept) = (self.area.moved(-storeys.corner), std::mem::take(&mut storeys.leaps));
        kept.retain(|&(id, link)| grid.links.get(id.0 as usize) == Some(&Some(link)));
        let starts_here = |start: Vec2| area.contains(cell_of(start - storeys.shift(start)));
        kept.extract_if(.., |(_, link)| starts_here(centre_of(link.from))).for_each(|(id, _)| _ = grid.remove_link(id));
        for leap in self.tiles.iter().flat_map(|tile| &tile.1) {
            let ends = leap.0.map(|(cell, height)| storeys.locate(centre_of(cell + area.min), height).map(cell_of));
            let is_kept = |end: usize| ends[end].filter(|&cell| storeys.floor(cell) == Some(leap.0[end].1));
            if let (Some(from), Some(to)) = (is_kept(0), is_kept(1)) {
                let link = leap.link([from, to], storeys.measures.headroom);
                kept.extend(grid.add_link(link).map(|id| (id, link)));
            }
        }
        storeys.leaps = kept;
        grid.set_storeys(storeys, changed);
    }
}

#[inline]
fn extent([a, b, c]: &Triangle) -> [Vec2; 2] {
    [a.xz().min(b.xz()).min(c.xz()), a.xz().max(b.xz()).max(c.xz())]
}

/// The `cells` count from the `first` of their patch.
fn bake_tile<'a>(
    triangles: impl Iterator<Item = &'a Triangle> + Clone,
    cells: Area,
    first: IVec2,
    settings: &BakeSettings,
) -> (Columns, Vec<Leap>) {
    let (gaps, measures) = (voxels::gaps(triangles, cells.grown(margin(settings)), settings), settings.measures());
    let (widening, has_leaps, mut leaps) = (widening(settings), leaps::outlook(settings) > 0, Vec::new());
    let floors = Columns::new(cells, |cell, floors| {
        if let Some(reach) = widening {
            return navmesh::widen(&gaps, cell, reach, measures, floors);
        }
        for gap in gaps.at(cell).iter().filter(|gap| voxels::is_floor(&gaps, cell, gap, measures)) {
            floors.push(gap.floor);
            if has_leaps {
                leaps.extend(leaps::from(&gaps, cell, first, gap, settings, measures));
            }
        }
    });
    (floors, leaps)
}
