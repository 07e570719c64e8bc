//! Joins the levels of a world into one map.

use glam::Vec2;

use crate::grid::{Area, Grid, Layout, Terrain};
use crate::maps::MapError;
use crate::maps::canvas::Canvas;

/// What lies between the levels is wall. `None` if they overlap, as on several depths.
pub(super) fn join(levels: &[Grid]) -> Option<Result<Grid, MapError>> {
    let layouts: Vec<Layout> = levels.iter().map(Grid::layout).collect::<Option<_>>()?;
    let origin = layouts.iter().map(|it| it.origin).reduce(Vec2::min)?;
    let area = |(level, layout): (&Grid, &Layout)| {
        let min = ((layout.origin - origin) / layout.column.x).round().as_ivec2();
        Area { min, max: min.saturating_add(level.size()) }
    };
    let areas: Vec<Area> = levels.iter().zip(&layouts).map(area).collect();
    // Levels that are not a whole number of cells wide may share one.
    let overlap = |a: &Area, b: &Area| {
        let shared = a.intersection(*b).size();
        shared.min_element() > 0 && (shared.min_element() > 1 || shared == a.size() || shared == b.size())
    };
    if areas.iter().enumerate().any(|(index, a)| areas[..index].iter().any(|b| overlap(a, b))) {
        return None;
    }
    let size = areas.iter().copied().reduce(Area::union)?.size();
    let picture = layouts.iter().map(|it| it.picture).reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])])?;
    let draw = || {
        let mut canvas = Canvas::new(size.x as u64, size.y as u64, Terrain::WALL)?;
        for (level, area) in levels.iter().zip(&areas) {
            level.area().cells().for_each(|cell| canvas.paint(Area::cell(area.min + cell), level.terrain(cell)));
        }
        Ok(canvas.to_grid()?.with_layout(Some(Layout { origin, picture, ..layouts[0] })))
    };
    Some(draw())
}
