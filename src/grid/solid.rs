//! What stops a body just now: walls, and the doors that are shut. Searches know nothing of those, so a door moves
//! at no cost to any route.

use glam::{IVec2, Vec2};

use super::bits::WINDOW;
use super::{Area, Floor, Grid, Mark, cells_along};

impl Floor {
    /// Reads the doors of an area again, once its walls are known.
    pub(crate) fn refresh_doors(&mut self, grid: &Grid, area: Area) {
        let flies = self.profile().flies;
        let doors = grid.overlay.layers(|mark| mark == Mark::Shut).next().filter(|_| !flies);
        self.has_doors = doors.is_some();
        for y in area.min.y..area.max.y {
            let (mut solid, mut opaque) = (self.solid.row_mut(y), self.opaque.row_mut(y));
            for x in area.min.x..area.max.x {
                let index = (y * grid.size().x + x) as usize;
                solid.set(x, self.rows.get(x, y) || doors.is_some_and(|counts| counts[index] > 0));
                opaque.set(x, !flies && grid.stops_fire(IVec2::new(x, y)));
            }
        }
        self.bands[0].gather(&self.solid, area);
    }

    #[inline]
    pub(crate) fn has_solid(&self, area: Area) -> bool {
        self.solid.any(area)
    }

    pub(crate) fn is_solid_within(&self, point: Vec2, reach: f32) -> bool {
        let mut is_near = false;
        let near = Area::spanning(point - reach, point + reach);
        self.for_each_solid(near, |cell| is_near |= Area::cell(cell).distance(point) < reach);
        is_near
    }

    /// Visits the solid cells of an area.
    #[inline]
    pub(crate) fn for_each_solid(&self, area: Area, mut visit: impl FnMut(IVec2)) {
        let area = area.intersection(self.area().grown(1));
        for x in (area.min.x..area.max.x).step_by(WINDOW as usize) {
            let strip = Area { min: area.min.with_x(x), max: area.max.with_x(area.max.x.min(x + WINDOW)) };
            self.solid.for_each_set(strip, &mut visit);
        }
    }

    /// Whether another solid cell hides the face or corner that one turns to a `home` cell. That would only snag a
    /// body that slides past.
    #[inline]
    pub(crate) fn is_hidden(&self, cell: IVec2, home: IVec2) -> bool {
        let back = (home - cell).signum();
        back.x != 0 && self.solid.get(cell.x + back.x, cell.y) || back.y != 0 && self.solid.get(cell.x, cell.y + back.y)
    }

    /// Whether one lies in the square that reaches so far from a point.
    #[inline]
    pub(crate) fn has_shut_door_within(&self, point: Vec2, reach: f32) -> bool {
        let mut has_one = false;
        if self.has_doors {
            self.for_each_solid(Area::spanning(point - reach, point + reach), |cell| has_one |= !self.is_wall(cell));
        }
        has_one
    }

    /// How far along a line it meets a door that is shut.
    #[inline]
    pub(crate) fn shut_door_along(&self, from: Vec2, to: Vec2) -> Option<f32> {
        let is_door = |&(cell, _): &(IVec2, f32)| self.solid.get(cell.x, cell.y) && !self.is_wall(cell);
        let (_, share) = self.has_doors.then(|| cells_along([from, to]).find(is_door))??;
        Some(share * from.distance(to))
    }
}
