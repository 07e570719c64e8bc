//! Terrain being drawn, before it is a grid.

use glam::IVec2;

use crate::grid::{Area, Grid, GridError, Terrain};

/// Unlike a [`Grid`] it keeps no account of changes, unless it is asked to record them.
pub(super) struct Canvas {
    area: Area,
    cells: Vec<Terrain>,
    /// Each stroke is added here, if there is a list.
    pub strokes: Option<Vec<(Area, Terrain)>>,
}

impl Canvas {
    pub fn new(width: u64, height: u64, background: Terrain) -> Result<Self, GridError> {
        let area = Area { min: IVec2::ZERO, max: Grid::check_size(width, height)? };
        Ok(Self { area, cells: vec![background; area.count()], strokes: None })
    }

    pub fn area(&self) -> Area {
        self.area
    }

    /// The place of one of its cells in row order.
    pub fn index(&self, cell: IVec2) -> usize {
        (cell.y * self.area.max.x + cell.x) as usize
    }

    pub fn get(&self, cell: IVec2) -> Terrain {
        if self.area.contains(cell) { self.cells[self.index(cell)] } else { Terrain::WALL }
    }

    pub fn paint(&mut self, area: Area, terrain: Terrain) {
        let area = area.intersection(self.area);
        if area.is_empty() {
            return;
        }
        for y in area.min.y..area.max.y {
            let first = self.index(area.min.with_y(y));
            self.cells[first..][..area.size().x as usize].fill(terrain);
        }
        if let Some(strokes) = &mut self.strokes {
            strokes.push((area, terrain));
        }
    }

    pub fn to_grid(&self) -> Result<Grid, GridError> {
        Grid::from_fn(self.area.max.x as u32, self.area.max.y as u32, |cell| self.cells[self.index(cell)])
    }
}
