//! Draws the tiles and objects of a Tiled map as cells, one for each tile.

use glam::{DAffine2, DMat2, DVec2, IVec2, Vec2, Vec2Swizzles};

use super::model::{Layer, Map, Object};
use super::parts::Tiles;
use super::rule::{Mark, TileRule, WALL};
use crate::grid::Outline;
use crate::grid::{Area, Grid, Layout, MAX_SIDE, Terrain};
use crate::maps::MapError;
use crate::maps::canvas::Canvas;

/// How many cells the tiles and shapes of a map may cover in all, since a small file can claim
/// any number.
const MAX_WORK: u64 = 16 * (MAX_SIDE as u64).pow(2);
/// What a shape's corner costs in each row, counted in cells.
const CORNER_WORK: u64 = 16;
/// The side of a chunk of an infinite map, in tiles.
const CHUNK: i32 = 16;

pub(super) struct Painter<'a> {
    pub canvas: Canvas,
    pub drew_wall: bool,
    /// Whether it drew anything but ground.
    pub drew_terrain: bool,
    map: &'a Map,
    tiles: &'a Tiles,
    /// The tile that becomes cell (0, 0).
    origin: IVec2,
    work: u64,
}

impl<'a> Painter<'a> {
    /// An infinite map is cut down to the tiles of its `layers`.
    pub fn new(map: &'a Map, tiles: &'a Tiles, layers: impl Iterator<Item = &'a Layer>) -> Result<Self, MapError> {
        let canvas = Canvas::new(1, 1, Terrain::GROUND)?;
        let mut painter =
            Self { canvas, drew_wall: false, drew_terrain: false, map, tiles, origin: IVec2::ZERO, work: 0 };
        let mut used: Option<Area> = None;
        for layer in layers.filter(|_| map.infinite) {
            let include = |_: &mut Self, cell, _| {
                used = Some(used.unwrap_or(Area::cell(cell)).union(Area::cell(cell)));
                Ok(())
            };
            painter.each_tile(layer, include).map_err(|error| blame(layer, error))?;
        }
        let size = used.map_or([map.width, map.height].into(), |used| used.size().as_uvec2());
        painter.origin = used.unwrap_or_default().min;
        painter.canvas = Canvas::new(size.x.into(), size.y.into(), Terrain::GROUND)?;
        Ok(painter)
    }

    /// Draws a layer, shifted by `offset` pixels, with `fallback` for all that has no mark.
    pub fn layer(&mut self, layer: &Layer, offset: DVec2, fallback: Option<Mark>) -> Result<(), MapError> {
        // An isometric layer is shifted to look raised, and stays on the same ground.
        let shift = if self.is_isometric() { DVec2::ZERO } else { offset / self.cell_size() } - self.origin.as_dvec2();
        let to_cells = DAffine2::from_translation(shift) * DAffine2::from_scale(self.cell_size().recip());
        let (tiles, whole_shift) = (self.tiles, shift.round().as_ivec2());
        self.each_tile(layer, |painter, cell, gid| {
            let rule = tiles.rule(gid).map(|rule| &**rule);
            match (rule, effect(rule.and_then(|rule| rule.mark), fallback)) {
                (_, None) => {}
                (Some(rule), Some(terrain)) if painter.outgrows_cell(rule) => {
                    let (flip, size) = flip(gid, rule.size);
                    let corner = (cell.as_dvec2() + DVec2::Y) * painter.cell_size() - size.with_x(0.0) + rule.offset;
                    painter.shapes(&rule.shapes, to_cells * DAffine2::from_translation(corner) * flip, terrain)?;
                }
                (_, Some(terrain)) => painter.paint(Area::cell(cell.saturating_add(whole_shift)), terrain),
            }
            Ok(())
        })
        .and_then(|()| layer.objects.iter().try_for_each(|object| self.object(object, to_cells, fallback)))
        .map_err(|error| blame(layer, error))
    }

    fn object(&mut self, object: &Object, to_cells: DAffine2, fallback: Option<Mark>) -> Result<(), MapError> {
        let Some(terrain) = effect(object.mark(), fallback) else { return Ok(()) };
        let (Some(rule), Some(gid)) = (&object.tile, object.gid) else {
            return self.shapes(object.outline(self.to_screen()).as_slice(), to_cells, terrain);
        };
        let picture = rule.size.max(DVec2::ONE);
        let side = |given: Option<f64>, natural| given.filter(|&side| side > 0.0).unwrap_or(natural);
        let size = DVec2::new(side(object.width, picture.x), side(object.height, picture.y));
        let to_cells = to_cells * object.placement(self.to_screen());
        if self.is_isometric() {
            // The picture stands upright on the cell whose lowest corner is the middle of its lower edge.
            const FOOT: DVec2 = DVec2::new(0.5, 1.0);
            let foot = self.to_screen().inverse() * ((FOOT - rule.anchor.unwrap_or(FOOT)) * size);
            self.paint(Area::cell((to_cells.transform_point2(foot) - 0.5).floor().as_ivec2()), terrain);
            return Ok(());
        }
        let corner = DAffine2::from_translation(rule.offset - rule.anchor.unwrap_or(DVec2::Y) * picture);
        let to_cells = to_cells * DAffine2::from_scale(size / picture) * corner * flip(gid, picture).0;
        let whole = [Outline::rectangle(picture)];
        self.shapes(if rule.shapes.is_empty() { &whole } else { &rule.shapes }, to_cells, terrain)
    }

    fn shapes(&mut self, shapes: &[Outline], to_cells: DAffine2, terrain: Terrain) -> Result<(), MapError> {
        for shape in shapes.iter().map(|shape| shape.moved(to_cells)) {
            let bounds = shape.bounds().intersection(self.canvas.area());
            self.spend(CORNER_WORK * shape.points.len() as u64 * (bounds.size().y as u64 + 1))?;
            for y in bounds.min.y..bounds.max.y {
                let mut covered = 0;
                shape.cover_row(y, |run| {
                    covered += run.intersection(bounds).count() as u64;
                    self.paint(run, terrain);
                });
                self.spend(covered)?;
            }
        }
        Ok(())
    }

    /// Walls stay; otherwise the topmost terrain wins, as a bridge does over a river.
    fn paint(&mut self, area: Area, terrain: Terrain) {
        self.drew_wall |= terrain == Terrain::WALL;
        self.drew_terrain |= terrain != Terrain::GROUND;
        for cell in area.intersection(self.canvas.area()).cells() {
            if self.canvas.get(cell) != Terrain::WALL {
                self.canvas.paint(Area::cell(cell), terrain);
            }
        }
    }

    /// Visits the cell and gid of each tile of a layer.
    fn each_tile(
        &mut self,
        layer: &Layer,
        mut visit: impl FnMut(&mut Self, IVec2, u32) -> Result<(), MapError>,
    ) -> Result<(), MapError> {
        let whole =
            layer.data.as_ref().filter(|_| !self.map.infinite).map(|data| (0, 0, layer.width, layer.height, data));
        let chunks = layer.chunks.iter().map(|chunk| (chunk.x, chunk.y, chunk.width, chunk.height, &chunk.data));
        for (x, y, width, height, data) in whole.into_iter().chain(chunks) {
            let size = Grid::check_size(width.into(), height.into())?;
            let area = Area::new(x, y, size.x, size.y);
            self.spend(area.count() as u64)?;
            let gids = data.decode(&layer.encoding, &layer.compression, area.count()).map_err(MapError::new)?;
            area.cells().zip(gids).filter(|&(_, gid)| gid != 0).try_for_each(|(cell, gid)| visit(self, cell, gid))?;
        }
        Ok(())
    }

    fn spend(&mut self, work: u64) -> Result<(), MapError> {
        self.work += work;
        if self.work > MAX_WORK {
            return Err(MapError::new(format!("the map's tiles and shapes cover more than {MAX_WORK} cells in all")));
        }
        Ok(())
    }

    /// Whether a tile's shapes may lie outside its own cell.
    fn outgrows_cell(&self, rule: &TileRule) -> bool {
        !rule.shapes.is_empty() && !rule.fits_cell && !self.is_isometric() && rule.size.cmpgt(self.cell_size()).any()
    }

    pub fn layout(&self) -> Layout {
        let to_screen = self.to_screen() * DMat2::from_diagonal(self.cell_size());
        let top_corner = if self.is_isometric() { f64::from(self.map.height) * to_screen.x_axis.x } else { 0.0 };
        let on_screen = |tile: IVec2| (to_screen * tile.as_dvec2() + DVec2::X * top_corner).as_vec2();
        // An infinite map is drawn in whole chunks.
        let round = if self.map.infinite { CHUNK - 1 } else { 0 };
        let (min, max) = (self.origin & !round, self.origin.saturating_add(self.canvas.area().max + round) & !round);
        let corners = [min, min.with_x(max.x), min.with_y(max.y), max].map(on_screen);
        Layout {
            origin: on_screen(self.origin),
            column: to_screen.x_axis.as_vec2(),
            row: to_screen.y_axis.as_vec2(),
            picture: [Vec2::min, Vec2::max].map(|pick| corners.into_iter().fold(corners[0], pick)),
            first_tile: self.origin,
        }
    }

    /// From the pixels that objects are placed in.
    fn to_screen(&self) -> DMat2 {
        let across = f64::from(self.map.tilewidth) / f64::from(self.map.tileheight) / 2.0;
        if self.is_isometric() { DMat2::from_cols_array(&[across, 0.5, -across, 0.5]) } else { DMat2::IDENTITY }
    }

    fn is_isometric(&self) -> bool {
        self.map.orientation == "isometric"
    }

    /// In the pixels that objects are placed in.
    fn cell_size(&self) -> DVec2 {
        let width = if self.is_isometric() { self.map.tileheight } else { self.map.tilewidth };
        DVec2::new(width.into(), self.map.tileheight.into())
    }
}

/// The terrain that something with its `own` mark draws in a layer with the mark `fallback`.
fn effect(own: Option<Mark>, fallback: Option<Mark>) -> Option<Terrain> {
    match (own, fallback) {
        (Some(Mark::Harmless), _) | (_, Some(Mark::Harmless)) => None,
        (Some(Mark::Walkable), Some(WALL)) => None,
        // Any tile will do to mark the cells of a collision layer, also one of grass.
        (_, Some(WALL)) => Some(Terrain::WALL),
        (Some(Mark::Is(terrain)), _) | (None, Some(Mark::Is(terrain))) => Some(terrain),
        (Some(Mark::Walkable), _) | (None, Some(Mark::Walkable)) => Some(Terrain::GROUND),
        (None, None) => None,
    }
}

/// How the top bits of a gid flip a picture, and its size afterwards.
fn flip(gid: u32, size: DVec2) -> (DAffine2, DVec2) {
    let [across, down, diagonal] = [31, 30, 29].map(|bit| f64::from(gid >> bit & 1));
    let (swap, size) = match diagonal == 1.0 {
        true => (DAffine2::from_cols(DVec2::Y, DVec2::X, DVec2::ZERO), size.yx()),
        false => (DAffine2::IDENTITY, size),
    };
    let mirrored = DVec2::new(across, down);
    (DAffine2::from_translation(mirrored * size) * DAffine2::from_scale(1.0 - 2.0 * mirrored) * swap, size)
}

fn blame(layer: &Layer, error: MapError) -> MapError {
    MapError { line: layer.line, ..MapError::new(format!("layer {:?}: {}", layer.name, error.cause)) }
}
