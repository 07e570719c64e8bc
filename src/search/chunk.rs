//! How the map is cut into chunks.
//!
//! A chunk is 16 spots a side, so that one of its rows is one SIMD vector. It shares its outermost
//! spots with its neighbours, so that crossing from one to the next takes no step of its own.

use glam::{IVec2, Vec2};

use crate::grid::{Area, Floor};

/// The side of a chunk.
pub(super) const SIDE: usize = 16;
/// The distance between two chunks' first spots.
pub(super) const STRIDE: i32 = SIDE as i32 - 1;

/// One bit for each spot of a chunk.
pub(super) type ChunkMask = [u16; SIDE];

/// The chunks of one map, numbered row by row.
#[derive(Clone, Copy)]
pub(super) struct Chunks {
    count: IVec2,
}

impl Chunks {
    pub fn covering(size: IVec2) -> Self {
        Self { count: ((size + STRIDE - 2) / STRIDE).max(IVec2::ONE) }
    }

    pub fn area(self) -> Area {
        Area { min: IVec2::ZERO, max: self.count }
    }

    #[inline]
    pub fn index(self, chunk: IVec2) -> usize {
        (chunk.y * self.count.x + chunk.x) as usize
    }

    #[inline]
    pub fn at(self, index: u32) -> IVec2 {
        IVec2::new((index % self.count.x as u32) as i32, (index / self.count.x as u32) as i32)
    }

    /// A chunk that holds a spot, or the nearest one.
    #[inline]
    pub fn of(self, spot: IVec2) -> IVec2 {
        (spot / STRIDE).clamp(IVec2::ZERO, self.count - 1)
    }

    /// Every chunk that holds one of the spots.
    pub fn touching(self, spots: Area) -> Area {
        Area { min: self.of(spots.min - 1), max: self.of(spots.max - 1) + 1 }
    }

    /// The spot nearest to `point` among those `within` an area that `candidates` marks in each chunk.
    pub fn nearest(
        self,
        floor: &Floor,
        point: Vec2,
        within: Area,
        mut candidates: impl FnMut(IVec2) -> ChunkMask,
    ) -> Option<IVec2> {
        let chunks = self.touching(within);
        let home = self.of(floor.spot_at(point)).min(chunks.max - 1).max(chunks.min);
        let (mut best, mut nearest) = (None, f32::INFINITY);
        for ring in 0..chunks.size().max_element() {
            if ((ring - 1) * STRIDE) as f32 > nearest {
                break;
            }
            for chunk in Area::cell(home).grown(ring).rim().filter(|&chunk| chunks.contains(chunk)) {
                let first = chunk * STRIDE;
                if point.distance(point.clamp(floor.centre(first), floor.centre(first + STRIDE))) >= nearest {
                    continue;
                }
                for spot in marked(candidates(chunk)).map(|local| first + local) {
                    let distance = point.distance(floor.centre(spot));
                    if distance < nearest && within.contains(spot) {
                        (best, nearest) = (Some(spot), distance);
                    }
                }
            }
        }
        best
    }
}

/// The spots of a chunk that a body fits on.
#[inline]
pub(super) fn fitting(floor: &Floor, chunk: IVec2) -> ChunkMask {
    std::array::from_fn(|y| floor.fits_row(chunk * STRIDE + IVec2::new(0, y as i32)))
}

/// The spots of a chunk that can be reached inside it from any of `sources`.
pub(super) fn connected(floor: &Floor, chunk: IVec2, sources: impl IntoIterator<Item = IVec2>) -> ChunkMask {
    let (fits, mut reached) = (fitting(floor, chunk), ChunkMask::default());
    for local in sources.into_iter().map(|spot| spot - chunk * STRIDE) {
        reached[local.y as usize] |= 1 << local.x;
    }
    // No diagonal step cuts a corner, so the four straight ones reach as much.
    loop {
        let row = |y: usize| reached.get(y).copied().unwrap_or(0);
        let grown = std::array::from_fn(|y| {
            (row(y) | row(y) << 1 | row(y) >> 1 | row(y + 1) | row(y.wrapping_sub(1))) & fits[y]
        });
        if std::mem::replace(&mut reached, grown) == grown {
            return reached;
        }
    }
}

/// The marked spots, counted from the chunk's first.
pub(super) fn marked(mask: ChunkMask) -> impl Iterator<Item = IVec2> {
    let rows = (0..).zip(mask).filter(|&(_, row)| row != 0);
    rows.flat_map(|(y, row)| (0..SIDE as i32).filter(move |x| row >> x & 1 != 0).map(move |x| IVec2::new(x, y)))
}
